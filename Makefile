PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --prefer-binary --constraint .ci/constraints.txt
# All but the quick tests wait for their processes much of the time.
WORKERS ?= $(shell $(PYTHON) -c 'import os; print(os.cpu_count() + 1)')
PYTEST = $(BIN)/pytest -n $(WORKERS) --maxprocesses 8 --dist worksteal
NODE_MODULES := vscode-client/node_modules/.package-lock.json

.PHONY: demo quick test advice platforms lint bench fuzz vsix dist

demo: .venv/installed
	@$(BIN)/nightledger demo

quick: WORKERS = auto
quick: .venv/dev
	$(PYTEST) -m "not slow"

test: .venv/dev
	$(PYTEST)

advice: .venv/dev
	$(PYTEST) -p tests.harness.advice tests/scenarios tests/review

platforms: .venv/dev
	.ci/install-rigs
	$(PYTEST) -m heavy
	NIGHTLEDGER_TEST_AS_MAC=1 $(PYTEST) tests/scenarios

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python -m tests.benchmarks

fuzz: .venv/fuzz
	$(BIN)/python -m tests.fuzz $(FUZZ)

vsix: .venv/dev $(NODE_MODULES)
	npm run package --prefix vscode-client

dist: .venv/dev $(NODE_MODULES)
	rm -rf dist
	.ci/dist dist

$(NODE_MODULES): vscode-client/package-lock.json
	npm ci --prefix vscode-client --no-audit --no-fund

.venv/installed: pyproject.toml .ci/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Nightledger needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	@touch $@

.venv/fuzz: .venv/dev
	$(INSTALL) --editable '.[fuzz]'
	@touch $@
