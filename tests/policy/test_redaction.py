import pytest

from nightledger.facts.previews import command_preview
from nightledger.policy.redaction import PREVIEW_CHARS, REDACTED, preview
from nightledger.shell.parsing import parse

BODY = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hd3Jf5Gs0PyAe2Ui"
PLAIN = "swordfish"


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + "Q7ZK2LM9XW4RT8VB",
        "ghp_" + "a" * 36,
        "github_pat_" + "a" * 40,
        "glpat-" + "a" * 20,
        "xoxb-" + "1" * 20,
        "sk-ant-api03-" + "a" * 40,
        "sk_live_" + "a" * 24,
        "AIza" + "a" * 35,
        "npm_" + "a" * 36,
        "hf_" + "a" * 34,
        "eyJ" + "a" * 12 + "." + "b" * 12 + "." + "c" * 12,
        BODY,
    ],
)
def test_a_token_goes_wherever_it_stands(token):
    assert preview(f"deploy {token} now") == f"deploy {REDACTED} now"


@pytest.mark.parametrize(
    "command",
    [
        "export API_KEY=%s",
        "DB_PASSWORD='%s and more' make migrate",
        "tool --token %s",
        "tool --client-secret=%s",
        "curl -H 'Authorization: Bearer %s' localhost",
        "curl -H 'X-Api-Key: %s' localhost",
        "curl -u admin:%s localhost",
        """curl -d '{"password":"%s"}' localhost""",
        "psql postgres://app:%s@localhost/db",
        "mysql -uroot -p%s shop",
        "docker login -u me -p %s",
        "aws configure set aws_secret_access_key %s",
        "echo '-----BEGIN RSA PRIVATE KEY-----\n%s",
    ],
)
def test_a_secret_goes_by_where_it_stands(command):
    assert PLAIN not in preview(command % PLAIN)


@pytest.mark.parametrize(
    "command",
    [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "pytest tests/test_tokenizer.py::TestParseUTF8HeadersWithLongContinuationLines",
        "sed -i 's/nine = 9/nine = 99/' src/app.py",
        "grep -rn token src",
        "mkdir -p build && echo $GITHUB_TOKEN | wc -c",
        "npm install task-runner-with-a-rather-long-name",
    ],
)
def test_ordinary_commands_stay_whole(command):
    assert preview(command) == command


@pytest.mark.parametrize("padding", [PREVIEW_CHARS - 15, 1990])
def test_no_cut_leaves_half_a_token(padding):
    text = preview(" " * 5 + "x" + " " * padding + "ghp_" + "z" * 36)

    assert "zz" not in text
    assert len(text) <= PREVIEW_CHARS


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (f"echo COLOUR={PLAIN} >> .env", "echo … > .env"),
        (f"cat > api/.env.local <<EOF\nCOLOUR={PLAIN}\nEOF", "cat > api/.env.local"),
        (f"sed -i s/red/{PLAIN}/ .env && make", "sed … .env && make"),
        (f"echo {PLAIN} | tee -a .env", "echo … | tee … .env"),
        (f"python -c \"open('.env', 'a').write('{PLAIN}')\"", "python …"),
        ("source .env && pytest -q", "source .env && pytest -q"),
        ("grep -rn process.env src", "grep -rn process.env src"),
    ],
)
def test_what_goes_into_an_env_file_is_not_shown(command, shown):
    assert command_preview(command, parse(command, "/project")) == shown
