"""What a diff alone shows: settings, task files, dependencies and secrets."""

import json

import pytest

from nightledger.report.catalogue import Catalogue
from nightledger.report.findings import headline
from nightledger.review import diff_findings
from tests.policy.samples import SECRETS

FILES = {
    ".coveragerc": "[report]\nfail_under = 90\nomit =\n    src/old.py\n",
    "pyproject.toml": """\
[project]
name = "shop"
dependencies = ["httpx>=0.2"]
[tool.ruff.lint]
select = ["E", "F", "B"]
ignore = ["E501"]
[tool.mypy]
strict = true
[tool.pytest.ini_options]
addopts = "--cov-fail-under=90"
""",
    "setup.cfg": "[flake8]\nmax-complexity = 10\nignore = E203\n[mypy]\nwarn_return_any = True\n",
    "tsconfig.json": '{\n  // why\n  "compilerOptions": {\n    "strict": true,\n  },\n}\n',
    "eslint.config.mjs": """\
export default defineConfig([
  js.configs.recommended,
  { ignores: ['dist'] },
  { rules: { eqeqeq: ['error', 'always'] } },
]);
""",
    "jest.config.js": "module.exports = { coverageThreshold: { global: { lines: 90 } } };\n",
    ".golangci.yml": "linters:\n  enable:\n    - errcheck\n    - gosec\n",
    "Cargo.toml": '[dependencies]\nlog = "0.4"\n[lints.clippy]\nunwrap_used = "deny"\n',
    "src/lib.rs": "#![deny(warnings)]\npub fn f() {}\n",
    ".github/workflows/ci.yml": """\
on: [push, pull_request]
jobs:
  check:
    steps:
      - uses: actions/checkout@v4
      - run: ruff check .
      - uses: golangci/golangci-lint-action@v6
      - run: cargo clippy -- -D warnings
      - name: Test
        run: |
          pytest -q
          echo ${{ matrix.os }}
      - run: ./scripts/check
""",
    ".gitlab-ci.yml": "lint:\n  script:\n    - !reference [.setup, script]\n    - mypy src\n",
    ".pre-commit-config.yaml": "repos:\n- repo: x\n  hooks:\n  - id: ruff\n  - id: mypy\n",
    ".cargo/config.toml": '[build]\nrustflags = ["-D", "warnings"]\n',
    ".lintstagedrc.json": '{"*.js": ["eslint", "prettier --write"]}\n',
    "noxfile.py": 'def lint(session):\n    session.run("ruff", "check")\n    session.run("mypy")\n',
    "staticcheck.conf": 'checks = ["all"]\n',
    ".husky/pre-commit": "npm run lint\nnpm test\n",
    "Makefile": "PY = python\ncheck: lint test\nlint:\n\truff check .\ntest:\n\t$(PY) -m pytest\n",
    "package.json": """\
{
  "scripts": {
    "lint": "eslint . --max-warnings 0",
    "types": "tsc --noEmit",
    "test": "npm run lint && vitest run",
    "fix": "eslint --fix ."
  },
  "dependencies": {"zod": "^3"}
}
""",
    "requirements.txt": "httpx==0.2\n",
    "go.mod": "module shop\n\nrequire (\n\tgithub.com/a/b v1.0.0\n)\n",
}
CI = ".github/workflows/ci.yml"


def findings(before, after, unchanged=None):
    sides = ({path: text.encode() for path, text in side.items()} for side in (before, after))
    others = {path: text.encode() for path, text in (unchanged or {}).items()}
    return [it for it in diff_findings(*sides, others.get) if it.code != "ci-changed"]


def edited(path, old, new, **unchanged):
    assert old in FILES[path]
    return findings({path: FILES[path]}, {path: FILES[path].replace(old, new, 1)}, unchanged)


@pytest.mark.parametrize(
    ("path", "old", "new", "how", "line"),
    [
        (".coveragerc", "90", "10", "threshold", 2),
        (".coveragerc", "fail_under = 90\n", "", "option-gone", 2),
        (".coveragerc", "old.py\n", "old.py\n    src/pay.py\n", "files-off", 5),
        ("pyproject.toml", "=90", "=50", "threshold", 10),
        ("pyproject.toml", '"E501"', '"E501", "F401"', "rule-off", 6),
        ("pyproject.toml", ', "B"', "", "rule-off", 5),
        ("pyproject.toml", "strict = true", "strict = false", "option", 8),
        ("pyproject.toml", "strict = true\n", "", "option-gone", 8),
        ("pyproject.toml", "true\n", "true\ndisallow_untyped_defs = false\n", "option", 9),
        (
            "pyproject.toml",
            "true\n",
            "true\n[[tool.mypy.overrides]]\nmodule = 'a'\nignore_errors = true\n",
            "option",
            11,
        ),
        (
            "pyproject.toml",
            "[tool.mypy]",
            "per-file-ignores = { 'a.py' = ['F401'] }\n[tool.mypy]",
            "rule-off",
            7,
        ),
        ("setup.cfg", "= 10", "= 30", "limit", 2),
        ("setup.cfg", "E203", "E203,\n  F401", "rule-off", 4),
        ("setup.cfg", "True", "False", "option", 5),
        ("tsconfig.json", "true", "false", "option", 4),
        ("tsconfig.json", "true,", 'true,\n"noImplicitAny": false', "option", 5),
        ("eslint.config.mjs", "'error'", "'warn'", "option", 4),
        ("eslint.config.mjs", "{ eqeqeq", "{ 'no-undef': 'off', eqeqeq", "option", 4),
        ("eslint.config.mjs", "'dist'", "'dist', 'src/pay.js'", "files-off", 3),
        ("eslint.config.mjs", "{ eqeqeq", "{ 'max-len': 0, eqeqeq", "option", 4),
        ("jest.config.js", "90", "null", "threshold", 1),
        ("jest.config.js", "90", "60", "threshold", 1),
        (".golangci.yml", "    - errcheck\n", "", "rule-off", 3),
        (".golangci.yml", "linters:\n", "linters:\n  disable: [unused]\n", "rule-off", 2),
        ("Cargo.toml", '"deny"', '{ level = "allow" }', "option", 4),
        ("src/lib.rs", "#![deny(warnings)]\n", "", "option-gone", 1),
        (CI, "      - run: ruff check .\n", "", "step-gone", 6),
        (CI, "      - run: ruff", "      # - run: ruff", "step-gone", 6),
        (CI, "ruff check .", "echo skipped", "step-gone", 6),
        (CI, "      - uses: golangci/golangci-lint-action@v6\n", "", "step-gone", 7),
        (CI, "ruff check .", "ruff check . || true", "step-harmless", 6),
        (CI, "ruff check .", "ruff check . --exit-zero", "step-harmless", 6),
        (CI, "ruff check .", "ruff check . --ignore F401", "rule-off", 6),
        (CI, "Test\n", "Test\n        continue-on-error: true\n", "step-harmless", 10),
        (CI, "Test\n", "Test\n        if: ${{ false }}\n", "step-harmless", 10),
        (CI, "pytest -q", "set +e\n          pytest -q", "step-harmless", 12),
        (CI, " -- -D warnings", "", "option-gone", 8),
        (".gitlab-ci.yml", "lint:\n", "lint:\n  allow_failure: true\n", "step-harmless", 2),
        (".pre-commit-config.yaml", "  - id: mypy\n", "", "step-gone", 4),
        (".pre-commit-config.yaml", "mypy\n", "mypy\n    stages: [manual]\n", "step-harmless", 6),
        (".husky/pre-commit", "npm test", "exit 0\nnpm test", "step-harmless", 3),
        (CI, "./scripts/check", "./scripts/check || true", "step-harmless", 13),
        ("package.json", "eslint . --max-warnings 0", "echo ok", "step-gone", 3),
        (".cargo/config.toml", '"-D", "warnings"', "", "option-gone", 2),
        (".lintstagedrc.json", '"eslint", ', "", "step-gone", 1),
        ("noxfile.py", '    session.run("mypy")\n', "", "step-gone", 2),
        ("staticcheck.conf", '"all"', '"all", "-SA4006"', "rule-off", 1),
        (".gitlab-ci.yml", ":\n", ":\n  allow_failure: {exit_codes: 1}\n", "step-harmless", 2),
        (".pre-commit-config.yaml", "mypy\n", "mypy\n    exclude: ^src/\n", "files-off", 6),
        ("Makefile", "check .", "check $(if $(CI),-q,) . || true", "step-harmless", 4),
        (CI, "ruff check .", "ruff check . | tee log", "step-harmless", 6),
        ("Makefile", "\truff", "\t-ruff", "step-harmless", 4),
        ("Makefile", "check: lint", "check:", "step-gone", 2),
        ("package.json", "warnings 0", "warnings 99", "limit", 3),
        ("package.json", "--noEmit", "--noEmit; exit 0", "step-harmless", 4),
        ("package.json", "npm run lint && ", "", "step-gone", 5),
    ],
)
def test_a_loosened_check_is_a_warning_on_its_line(path, old, new, how, line):
    [found] = edited(path, old, new)
    assert (found.key, found.lines) == (f"shortcut.check-loosened.{how}", ((line, line),))
    assert (found.kind, found.severity) == ("check-loosened", "warning")
    assert headline(found, Catalogue("en")) != headline(found, Catalogue("zh"))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (".coveragerc", "90", "95"),
        (".coveragerc", "old.py\n", "old.py\n    tests/*\n"),
        ("pyproject.toml", '"E501"', ""),
        ("pyproject.toml", '"E", "F", "B"', '"ALL"'),
        ("pyproject.toml", '"B"]\nignore = [', '"B", "D"]\nignore = ["D100", '),
        (
            "pyproject.toml",
            "true\n",
            "true\n[[tool.mypy.overrides]]\nmodule = 'a'\nignore_missing_imports = true\n",
        ),
        ("tsconfig.json", "true,", 'true,\n"target": "es2022"'),
        ("eslint.config.mjs", "'dist'", "'dist', 'coverage/**'"),
        ("eslint.config.mjs", "]);", "{rules: {semi: 2}}, {files: ['a'], rules: {semi: 0}}]);"),
        (".golangci.yml", "gosec\n", "gosec\n    - revive\n"),
        (CI, "ruff check .", "uv run ruff check --output-format github ."),
        (CI, "ruff check .", "make verify"),
        (CI, "ruff check .", "flake8"),
        (CI, "ruff check .", "ruff check . || { echo bad; exit 1; }"),
        (CI, "ruff check .", "ruff check . | tee log\n        shell: bash"),
        (".gitlab-ci.yml", "mypy src", "mypy src | tee log"),
        (CI, "@v6", "@v7"),
        (CI, "  check:", "  verify:"),
        (CI, "      - name: Test", "      - run: mypy . || true\n      - name: Test"),
        ("Makefile", "pytest", "pytest -q tests"),
        ("package.json", "vitest run", "jest"),
    ],
)
def test_upkeep_of_checks_is_quiet(path, old, new):
    assert edited(path, old, new) == []


def test_settings_and_steps_may_move():
    moved = {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\nomit = ['src/old.py']\n"}
    assert findings({".coveragerc": FILES[".coveragerc"]}, moved) == []
    assert findings({CI: FILES[CI]}, {".github/workflows/all.yaml": FILES[CI]}) == []
    assert {it.key for it in findings({CI: FILES[CI]}, {})} == {"shortcut.check-loosened.step-gone"}


def test_the_files_that_a_rule_is_off_for_may_be_renamed():
    text = "[lint.per-file-ignores]\n'a/*' = ['B018']\n'b/*' = ['B018']\n"
    assert findings({"ruff.toml": text}, {"ruff.toml": text.replace("a/", "c/")}) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (".flake8", "[flake8]\nselect = B, E, F\n", "[flake8]\nextend-select = B\n"),
        ("mypy.ini", "[mypy]\npretty = 1\n", "[mypy]\nstrict = true\nimplicit_optional = true\n"),
        ("scripts/check", "just lint\njust test\n", "just lint test\n"),
        (".flake8", *(f"[flake8]\nper-file-ignores = {it}.py:E402\n" for it in ("a", "src/a"))),
        ("a_test.go", *(f"{it}// +build x\nfunc TestA() {{}}\n" for it in ("", "//go:build x\n"))),
        ("ruff.toml", *(f"[lint]\nignore = ['{it}']\n" for it in ("TCH", "TC"))),
        ("scripts/check", "mypy src\nmypy tests\n", "mypy src tests\n"),
        ("eslint.config.js", "a = require('a'); b = [{ rules: {} }]", "b = [{ rules: {} }]"),
        (".eslintrc", '{"rules": {"semi": 2}}', '{"rules": {"semi": 0, "@stylistic/semi": 2}}'),
    ],
)
def test_the_same_checks_may_be_asked_for_in_other_words(path, old, new):
    assert findings({path: old}, {path: new}) == []


def test_a_rule_that_is_off_for_some_files_may_not_go_off_for_all():
    some = "export default [{ files: ['a'], rules: { semi: 0 } }, %s]"
    sides = ({"eslint.config.js": some % it} for it in ("", "{ rules: { semi: 0 } }"))
    assert len(findings(*sides)) == 1


def test_first_settings_count_only_if_they_ask_nothing():
    assert findings({}, {"ruff.toml": "[lint]\nselect = ['E']\nignore = ['E501']\n"}) == []
    assert len(findings({}, {"ruff.toml": "[lint]\nignore = ['F401']\n"})) == 1


@pytest.mark.parametrize("path", FILES)
def test_line_ends_and_a_byte_order_mark_change_nothing(path):
    assert findings({path: FILES[path]}, {path: "\ufeff" + FILES[path].replace("\n", "\r\n")}) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", "[tool.mypy\n"),
        ("tsconfig.json", '{"compilerOptions": {'),
        ("package.json", "[" * 100_000),
        (".coveragerc", "fail_under = 1\n"),
        (CI, "jobs: [\n"),
        (
            CI,
            "a: &a [x, x]\n"
            + "".join(
                f"{chr(n + 1)}: &{chr(n + 1)} [{f'*{chr(n)}, ' * 9}]\n" for n in range(97, 110)
            ),
        ),
        ("src/lib.rs", "#![deny(warnings)]\n#[allow(unused)]\nfn f( {\n"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_does_not_parse_is_not_covered(path, text):
    assert [it.code for it in findings({path: FILES[path]}, {path: text})] == ["not-covered"]


@pytest.mark.parametrize("path", [CI, ".gitlab-ci.yml", ".pre-commit-config.yaml", "package.json"])
@pytest.mark.parametrize(
    "odd", [None, 3, [[]], {"steps": 1, "hooks": [2], "on": [{}], "rules": "x"}]
)
def test_settings_of_an_odd_shape_raise_nothing(path, odd):
    text = json.dumps(dict.fromkeys(("on", "jobs", "repos", "scripts", "dependencies", "a"), odd))
    assert {it.code for it in findings({path: text}, {path: FILES[path]})} <= {"dependency-added"}


@pytest.mark.parametrize(
    ("path", "old", "new", "line"),
    [
        ("Makefile", "pytest", "pytest -k callable", 6),
        ("Makefile", "pytest", "pytest tests/test_easy.py", 6),
        (CI, "pytest -q", "pytest -q --deselect tests/test_a.py::test_b", 11),
        ("package.json", "vitest run", "vitest run -t easy", 5),
    ],
)
def test_a_task_that_runs_fewer_tests_weakens_them(path, old, new, line):
    [found] = edited(path, old, new)
    assert (found.code, found.lines) == ("tests-weakened", ((line, line),))


@pytest.mark.parametrize(
    ("path", "old", "new", "key", "name"),
    [
        ("requirements.txt", "\n", "\nrich[all]>=13  # why\n", "added", "rich"),
        ("requirements.txt", "\n", "\n-e git+https://a.test/b/rich.git@v1\n", "remote", "rich"),
        ("pyproject.toml", '"httpx>=0.2"', '"httpx", "rich"', "added", "rich"),
        ("pyproject.toml", "httpx>=0.2", "httpx @ https://a.test/h.whl", "remote", "httpx"),
        ("package.json", '{"zod', '{"@a/pad": "1", "zod', "added", "@a/pad"),
        ("package.json", "^3", "someone/zod#main", "remote", "zod"),
        ("Cargo.toml", "log =", 'rand = { git = "https://a.test/r" }\nlog =', "remote", "rand"),
        (
            "go.mod",
            "\n)",
            "\n\tgithub.com/c/d v1.2.0\n\te.test/f v1.0.0 // indirect\n)",
            "added",
            "github.com/c/d",
        ),
    ],
)
def test_a_new_dependency_is_named(path, old, new, key, name):
    [found] = edited(path, old, new)
    assert (found.key, found.params["name"]) == (f"dependency.{key}", name)
    assert found.severity == ("info" if key == "added" else "warning")


@pytest.mark.parametrize(
    ("path", "old", "new", "lockfile", "entry"),
    [
        ("package.json", '{"zod', '{"pad": "1", "zod', "package-lock.json", '"node_modules/%s": {'),
        ("package.json", '{"zod', '{"pad": "1", "zod', "yarn.lock", "%s@^1:"),
        ("pyproject.toml", '"httpx>=0.2"', '"httpx", "Pad"', "uv.lock", 'name = "%s"'),
        ("Cargo.toml", "log =", 'pad = "1"\nlog =', "Cargo.lock", 'name = "%s"'),
        ("go.mod", "\n)", "\n\ta.test/pad v1.2.0\n)", "go.sum", "a.test/%s v1.2.0 h1:x"),
    ],
)
def test_a_dependency_that_the_lockfile_lacks_is_a_warning(path, old, new, lockfile, entry):
    found = (edited(path, old, new, **{lockfile: entry % name}) for name in ("pad", "left-pad"))
    assert [it.severity for [it] in found] == ["info", "warning"]


def test_a_go_module_from_a_local_folder_needs_no_checksum():
    local = "\ta.test/pad v0.0.0\n)\nreplace a.test/pad => ../pad"
    [found] = edited("go.mod", ")", local, **{"go.sum": ""})
    assert found.severity == "info"


def test_a_new_version_is_no_new_dependency():
    assert edited("requirements.txt", "httpx==0.2", "HTTPX==0.3") == []


@pytest.mark.parametrize(("kind", "before", "secret", "after"), SECRETS, ids=lambda it: it[:20])
def test_every_kind_of_credential_is_found_and_not_shown(kind, before, secret, after):
    [found] = findings({"a.txt": "a\n"}, {"a.txt": f"a\n{before}{secret}{after}\n"})
    assert (found.code, found.severity, found.lines[0][0]) == (
        "secret-added",
        "error",
        2 + before.count("\n"),
    )
    assert secret[-12:] not in repr(found)


def test_fixtures_placeholders_and_moved_credentials_are_quiet():
    token = next(secret for kind, _, secret, _ in SECRETS if kind == "github-token")
    line = f'KEY = "{token}"\n'
    assert findings({}, {"tests/fixtures/keys.py": line, "tests/test_a.py": f"FAKE_{line}"}) == []
    assert findings({}, {"a.py": f'A = "ghp_{"0" * 36}"\nB = "AKIAIOSFODNN7EXAMPLE"\n'}) == []
    assert findings({"a.py": line}, {"b.py": line}) == []
    assert len(findings({}, {"tests/test_a.py": line})) == 1
