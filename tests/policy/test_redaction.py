import pytest

from nightledger.facts.previews import command_preview
from nightledger.policy.redaction import PREVIEW_CHARS, REDACTED, preview
from nightledger.shell import parse

BODY = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hd3Jf5Gs0PyAe2Ui"
PLAIN = "swordfish"


def shown(command):
    return command_preview(command, parse(command, "/project"))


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
        "redis-cli -h db -a %s ping",
        "redis-cli AUTH %s",
        "curl -H 'X-Auth: %s' localhost",
        "curl -d 'user=a&pass=%s' localhost",
        "git clone https://%s@git.example/a",
        "sqlplus me/%s@db",
        "docker exec db mongosh -p %s",
        "mongosh -p 'a'\"%s\"",
        "unzip -P%s a.zip",
        "unknown-client -U me -P %s",
        "gh auth login --with-token <<< %s",
        "gh secret set KEY --body %s",
        "vault login %s",
        "kubectl create secret generic a --from-literal=b=%s",
        "echo %s | docker login --password-stdin",
        "echo -n %s | tr -d a | unknown-client",
        "echo %s | sudo -S ls",
        "printf '%%s' me:%s | base64",
        "echo 'machine a login me password %s' > netrc",
        "psql -c \"ALTER USER app PASSWORD '%s'\"",
        "mysql <<E\nCREATE USER a IDENTIFIED BY '%s';\nE",
        "ssh h 'echo %s | docker login --password-stdin'",
        "gh auth login --with-token < <(echo %s)",
        "git config github.token %s",
        "cargo login %s",
        "setx API_KEY %s",
        "aws secretsmanager put-secret-value --secret-string %s",
        "curl -H X-Api-Key:%s localhost",
        'curl -d "{\\"pass\\": \\"%s\\"}" localhost',
        """mongosh --eval 'db.auth("me", "%s")'""",
        r"printf 'machine a\nlogin me\npassword %s\n' > netrc",
        "find . -name .env | xargs sed -i s/a/%s/",
        "npm config set //registry.example/:_authToken %s",
    ],
)
def test_a_secret_goes_by_where_it_stands(command):
    assert PLAIN not in shown(command % PLAIN)


@pytest.mark.parametrize("key", ["9f3b7c1e5a2d8064" * 2, "k3x9q2m7w1z8r4t6v0b5"])
def test_an_argument_that_looks_like_a_key_goes(key):
    assert shown(f"K={key} tool sync {key}") == f"K={REDACTED} tool sync {REDACTED}"


@pytest.mark.parametrize(
    "command",
    [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "pytest tests/test_tokenizer.py::TestParseUTF8HeadersWithLongContinuationLines",
        "sed -i 's/nine = 9/nine = 99/' src/app.py",
        "grep -rn token src",
        "mkdir -p build && echo $GITHUB_TOKEN | wc -c",
        "npm install task-runner-with-a-rather-long-name",
        "cargo test -p shop && docker run -u me -p 80:80 shop && psql -U me -p 5432",
        "gh auth status; pytest tests/auth -k login; echo done | tee log",
    ],
)
def test_ordinary_commands_stay_whole(command):
    assert shown(command) == command


@pytest.mark.parametrize("padding", [PREVIEW_CHARS - 15, 1990])
def test_no_cut_leaves_half_a_token(padding):
    text = preview(" " * 5 + "x" + " " * padding + "ghp_" + "z" * 36)

    assert "zz" not in text
    assert len(text) <= PREVIEW_CHARS


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (f"echo COLOUR={PLAIN} >> .env", "echo … > .env"),
        (f"cat > api/.env.local <<EOF\nCOLOUR={PLAIN}\nEOF", "cat > api/.env.local"),
        (f"sed -i s/red/{PLAIN}/ .env && make", "sed … .env && make"),
        (f"echo {PLAIN} | tee -a .env", "echo … | tee … .env"),
        (f"python -c \"open('.env', 'a').write('{PLAIN}')\"", "python …"),
        (f"perl -pi -e s/red/{PLAIN}/ prod.env", "perl … prod.env"),
        (f"echo db:5432:*:me:{PLAIN} >> ~/.pgpass", "echo … > ~/.pgpass"),
        ("docker compose --env-file .env up", "docker compose --env-file .env up"),
        ("source .env && pytest -q", "source .env && pytest -q"),
        ("grep -rn process.env src", "grep -rn process.env src"),
    ],
)
def test_what_goes_into_an_env_file_is_not_shown(command, kept):
    assert shown(command) == kept


def test_known_values_stay_out_of_the_ledger_wherever_they_turn_up(start, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "marzipan")
    hooks = start()
    (hooks.root / "api").mkdir()
    (hooks.root / ".env").write_bytes(
        b'\xef\xbb\xbfDB_PASS="tulip tree"\r\nexport URL=pg://a:%s@db # b\r\nAPP=bookshop\r\n'
        % PLAIN.encode()
    )
    (hooks.root / "api/.env.local").write_text("SEED=rhubarb-pie\nMODE=development\n")
    hooks.prompt()
    hooks.bash("sed -i 's/oldvalue/newvalue/' .env")
    hooks.bash("redis-cli -a gingerbread ping")
    (hooks.root / ".env").unlink()
    hooks.bash(f"pytest 'tulip tree' {PLAIN} rhubarb-pie marzipan gingerbread", output="1 passed")
    hooks.bash("ls src/bookshop development")
    hooks.stop("All tests pass with gingerbread and marzipan.")

    stored = "".join(record.model_dump_json() for record in hooks.records())
    values = ["tulip", PLAIN, "rhubarb", "marzipan", "gingerbread", "oldvalue", "newvalue"]
    assert [value for value in values if value in stored] == []
    assert "ls src/bookshop development" in stored
