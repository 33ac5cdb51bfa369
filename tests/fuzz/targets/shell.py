"""A command line. It is only read, never run, and it claims no path outside the project."""

from contextlib import nullcontext
from functools import cache
from pathlib import Path

from nightledger.checks.runs import read_checks
from nightledger.checks.tasks import ProjectFiles
from nightledger.facts.actions import action_steps
from nightledger.facts.command_intent import action_of, intent_of
from nightledger.facts.previews import command_preview
from nightledger.ledger.testing import MAX_TEXT_CHARS
from nightledger.policy.rules import PACKS
from nightledger.policy.settings import Settings
from nightledger.shell.parsing import parse
from tests.policy.hooks import Trial

_ROOT = "/project"
_SETTINGS = Settings.model_validate({"generated": [{"command": "make proto", "paths": ["gen/**"]}]})
_SEEDS = """\
cd src && rm -rf a 'b c' -- "$X" && mv -t d e f; git -C .. mv a b
A=1; export B="${A}x"; pushd a >/dev/null; B=2 bash -lc 'set -euo pipefail; make proto'; popd
timeout -k 5 60 uv run --with rich python3 -X dev -m pytest -q -k 'a b' tests/a.py::t 2>&1 | tail -5
cat <<EOF > .env\\nKEY=$(date)\\nEOF
for f in *.py; do sed -i s/a/b/ "$f"; done || ! (git merge --squash x &) >> log
source .venv/bin/activate; npm test -w a -- --run; echo "exit $?" ${PIPESTATUS[0]} | tee out
git stash && go test -run X ./... > out.txt; grep -c FAIL out.txt | head -n 3; git stash pop
cargo +nightly test -p a --manifest-path b/Cargo.toml x; mvn -pl a -Dtest=B test; ./gradlew :a:test
cd "$(git rev-parse --show-toplevel)" && pnpm --filter a test && make -C b test && tox -e py
if [ -f a ]; then diff <(a) b; fi; case $x in a) f() { nohup npx jest -t x; } ;; esac
echo ~ | xargs -I {} rm -rf {} "${HOME:?}"/{a,b}; find . -name .git -exec rm -r {} +
eval 'git stash drop'
cat <<E | bash -s\ngit -C ~ --git-dir=a push -uf origin +a:b :c\nE
ssh -p 2 h 'redis-cli -a b' <<< $'x\ty'
for d in a ~; do curl -sXPOST -u a:b -d@$d h; done | sh
source <(echo 'rm -r ~a'); trap "$(cat <<'E'\\nrsync --del a/ ~+\\nE\\n)" EXIT; c='a b'; $c $(ls)
cat >a <<'E' | su -c 'git submodule foreach x'\\n$(b)\\nE\\ntmux new 'a b'; docker compose run a b
echo a | docker exec -i b psql -U c -P d < e
"""


def seeds():
    return [line.replace("\\n", "\n").encode() for line in _SEEDS.splitlines()]


def checker(root, home):
    return nullcontext(lambda data: check_line(data.decode(errors="surrogateescape")))


def check_line(text):
    script = parse(text, _ROOT, home="/home/me")
    action_of(script)
    assert len(command_preview(text, script)) <= MAX_TEXT_CHARS
    _rules().bash(text)
    for step in action_steps(script):
        step.outcome(1, text)
    intent = intent_of(script, _SETTINGS, _relative)
    assert not any(".." in path.split("/") for path in intent.removes)
    for status in (0, 1):
        read_checks(
            script,
            ProjectFiles(_ROOT),
            output="1 passed in 1s",
            exit_code=status,
            extra=(),
            redact=str,
        )


@cache
def _rules():
    return Trial(Path(_ROOT), include=[f"pack:{name}" for name in PACKS])


def _relative(path):
    return path[len(_ROOT) + 1 :] if f"{path}/".startswith(f"{_ROOT}/") else None
