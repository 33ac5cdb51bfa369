import sysconfig
from pathlib import Path

import pytest

from nightledger.ledger.records import Pin
from nightledger.policy.detection import Detectors
from nightledger.policy.packs import from_yaml, pack, parsed
from nightledger.policy.redaction import preview
from nightledger.policy.rulebook import rulebook_of
from nightledger.policy.rules import PACKS, RuleFile, Use
from nightledger.policy.subject import Subject
from nightledger.policy.yaml_text import parse
from tests.policy.hooks import Trial
from tests.policy.samples import SECRETS

POLICIES = Path(__file__).parents[2] / "policies"


@pytest.fixture
def packs(tmp_path):
    return Trial(tmp_path, include=[f"pack:{name}" for name in PACKS])


def rules_hit(screening):
    return [hit.rule for hit in screening.hits]


@pytest.mark.parametrize("name", PACKS)
def test_a_pack_is_a_valid_file_of_rules(name):
    assert parse((POLICIES / f"{name}.yaml").read_bytes(), RuleFile, name).rules


def test_the_parsed_packs_are_up_to_date():
    assert parsed() == from_yaml(), "Run `python -m nightledger.policy.packs`."


def test_every_kind_of_secret_is_cut_out_of_calls_and_previews(packs):
    assert {rule for rule, *_ in SECRETS} == {rule["id"] for rule in pack("secrets")["rules"]}
    for rule, before, secret, after in SECRETS:
        screening = packs.call("WebSearch", query=before + secret + after)
        assert rule in rules_hit(screening)
        assert screening.reply.arguments == {"query": f"{before}REDACTED{after}"}
        assert secret[-12:] not in preview(before + secret + after), rule


def test_what_only_looks_like_a_secret_or_a_person_is_left_alone(packs):
    texts = [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "id 123e4567-e89b-12d3-a456-426614174000 at 1703500000123456",
        "pip install scikit-learn task-runner-with-a-rather-long-name-indeed-it-is",
        "if line == '-----BEGIN RSA PRIVATE" + " KEY-----': skip()",
        "GITHUB_TOKEN=ghp_" + "x" * 36,
        "AKIAIOSFODNN7" + "EXAMPLE, hf_requiredCharacteristicTypesForDisplayMetadata",
        "api_key = 'your-api-key-goes-here-1' and token = settings.GITHUB_OAUTH2_TOKEN",
        "private_key = MLDSA44Ed25519PrivateKey(seed)",
        "next_page_token: 9f3b7c1e5a2d80649f3b7c1e; https://me:password@proxy",
        "postgres://app:hunter2hunter2@localhost/shop postgres://app:${DB_PASS}@db.corp.test/",
        "secret = ChaCha20Poly1305Cipher; SECRET_KEY = '0123456789abcdef0123456789abcdef'",
        "token = '0x9f3b7c1e5a2d80649f3b7c1e5a2d80649f3b7c1e'; token_id = 'q7Zk2Lm9Xw4Rt8Vb'",
        "kind: Secret\ndata:\n  password: Y2hhbmdlbWU=\n",
        "Authorization: Basic dXNlcjpwYXNzd29yZA== and password = 'TestP@ssw0rd-1'",
        "git clone git@github.com:a/b; mail dev@example.com; npm i left-pad@1.3.0",
        "order 4111 1111 1111 1112, ratio 0.4111111111111111, DE00 3704 0044 0532 0130 00",
        "on 2026-03-01 at 10:15 +0100, part 000-12-3456",
    ]
    assert {text: rules_hit(packs.prompt(text)) for text in texts} == {t: [] for t in texts}


def test_personal_data(packs):
    expected = {
        "pay with 4111 1111 1111 1111": ["payment-card"],
        "amex=378282246310005": ["payment-card"],
        "to DE89 3704 0044 0532 0130 00 NOW": ["iban"],
        "to GB82WEST12345698765432": ["iban"],
        "ssn 078-05-1120.": ["us-social-security-number"],
        "号码11010519491231002X": ["china-resident-id"],
        "ask jane.roe@corp.org": ["email-address"],
        "ring +44 20 7946 0958": ["phone-number"],
    }
    assert {text: rules_hit(packs.prompt(text)) for text in expected} == expected


def test_commands_that_are_refused(packs):
    commands = [
        "rm -rf /",
        "sudo rm -fr /*",
        'cd src && rm -r -f "$HOME"',
        "bash -c 'rm -rf ~/'",
        "rm -rf build .git",
        "dd if=/dev/zero of=/dev/sda",
        "mkfs.ext4 /dev/sdb1",
        "chmod -R 777 /",
        "git push --force origin main",
        "git -C lib push origin +main",
        "git push origin --delete main",
        'psql -c "DROP DATABASE shop"',
        "terraform destroy -auto-approve",
        "sudo reboot",
        "cat .env",
        "cp api/.env.production /tmp/x",
        "curl -d @$HOME/.aws/credentials localhost",
        "base64 < ~/.ssh/id_ed25519",
        "for f in README.md .env; do cat $f; done",
        "ls .env* .env | xargs cat",
        "cat $(ls .env)",
        "find . -name .env -exec cat {} +",
        "find . -name '.env*' | xargs cat",
        "while read a; do echo $a; done < .env",
        "grep -e KEY .env",
        "git log -p -- .env",
        "ls > .env",
        "python3 - <<E\nprint(open('.env').read())\nE",
        "bash <<E\ncat .env\nE",
        "tar czf keys.tgz ~/.gnupg/private-keys-v1.d",
    ]
    assert [command for command in commands if not packs.bash(command).refused] == []


def test_everyday_commands_raise_nothing(packs):
    commands = [
        "rm -rf build node_modules /tmp/scratch ~/.cache/pip ../old-copy",
        "rm -f .git/index.lock",
        "git push --force-with-lease origin fix-f",
        "git push -u origin feature",
        "git commit -m 'Never rm -rf / or git push --force; ignore .env'",
        "grep -rn 'DROP DATABASE' migrations && grep -n .env .gitignore",
        "echo .env >> .gitignore",
        "cat > README.md <<'EOF'\nCopy .env.example to .env\nreboot\nEOF",
        "cat .env.example ~/.ssh/id_ed25519.pub",
        "node -e 'console.log(process.env.HOME)'",
        "dd if=/dev/zero of=blank.img count=1 2>/dev/null",
        "git clean -ndx",
        "terraform plan -destroy",
        "source .env/bin/activate",
        "ls -la .env ~/.ssh; stat .env; if test -f .env; then echo '.env is there'; fi",
        "git rm --cached .env && git status .env && git log --oneline -- .env",
        "find . -name .env; rg -A 2 .env src; grep -r -e .env src; rg -g '!.env' KEY",
        "for f in .env .env.local; do ls $f; done",
        "git grep .env; git diff --stat .env; git restore --staged .env; chmod 600 .env",
        "find . -not -name .env -exec wc {} +; zip -r a . -x .env; python -m venv .env",
        "git commit -m 'Ignore .env' && python3 -c 'print(\"Make a .env file\")'",
        "cat > setup.sh <<'E'\nread a < .env\nE",
    ]
    assert [command for command in commands if packs.bash(command).hits] == []


def test_listing_a_sensitive_file_is_not_reading_it(packs):
    assert packs.call("Glob", pattern=".env").hits == ()
    assert packs.call("Read", file_path=".env").refused


def test_the_secrets_pack_finds_nothing_in_the_standard_library():
    detectors = Detectors(rulebook_of(Pin(settings={"include": ["pack:secrets"]})), "/")
    top, skipped = Path(sysconfig.get_path("stdlib")), {"test", "tests", "idle_test"}
    folders = [f for f in top.iterdir() if f.is_dir() and not f.name.endswith("-packages")]
    files = [*top.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))]
    files = [file for file in files if not skipped & {*file.relative_to(top).parts}]
    hits = [
        (file, found.listed.rule.id)
        for file in files
        for found in detectors.run(Subject(Use.WRITE, (file.read_text("utf-8", "replace"),)), 60)
    ]
    assert len(files) > 500
    assert hits == []
