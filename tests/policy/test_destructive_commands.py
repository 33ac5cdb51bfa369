"""The commands here are only announced to the rules. None is run."""

import pytest

from nightledger.policy.settings import Settings
from nightledger.policy.yaml_text import SettingsError, parse
from tests.policy.hooks import Trial, rule

HITS = {
    "delete-everything": [
        "rm ~ -rf",
        "rm --rec --force -- ${HOME:?}/",
        "rm -rf ROOT",
        "rm -rf ROOT/.git/",
        'rm -rf "$PWD"',
        'rm -rf "$(git rev-parse --show-toplevel)" "$(pwd)/.git"',
        "cd .. && rm -rf shop",
        "cd src; rm -R ../.git",
        "cd ~ && rm -rf *",
        "cd && rm -rf ./.*",
        "rm -rf .g*",
        "rm -rf {build,.git}",
        "rm -rf ../link/",
        'cd "$SOMEWHERE" && rm -rf .git',
        "for d in build ~; do rm -rf $d; done",
        "echo ~ | xargs rm -rf",
        "ls -A | xargs rm -rf",
        "find ~ -type f -delete",
        "find . -name .git -exec rm -rf {} +",
        "ssh prod 'sudo rm -rf /etc'",
        "rm -rf /home/$USER /nowhere",
        "rsync -a --delete /tmp/empty/ ~",
        "rsync --delete-after -e ssh -r a/ ROOT/",
        "source <(echo 'rm -rf ~')",
        "rm -rf ~root ~+",
        "trap 'rm -rf \"$PWD\"' EXIT",
        "rm -rf $(ls -A)",
        'rm -rf "$(realpath ..)"',
        "find ~ -type f | xargs rm",
        "rm -f .git/objects/pack/*",
        "echo 'open; rm -rf ~",
        "echo " + "x" * 300_000 + "\ncd ~\nrm -fr *",
    ],
    "overwrite-disk": [
        "cat a.img > /dev/sda",
        "sudo dd of=/dev/nvme0n1 if=a",
        "wipefs -a /dev/vdb",
        "cp a.iso /dev/sdb",
    ],
    "change-all-permissions": [
        "chmod 777 / -R",
        'sudo chown -hR me "$HOME"',
        "find / -exec chmod 777 {} +",
    ],
    "force-push": [
        "git -C 'my repo' push --force",
        "git --git-dir .git push -f",
        "git push origin main -uf",
        "git push -d origin main",
        "git push origin :refs/heads/master",
        "echo main | xargs git push --force origin",
        "eval 'git push -f'",
        "bash <<EOF\ngit push -f\nEOF",
        'sh -ec "cd $WHERE && git push -f" name',
        "git push \\\n  --force",
        "c='git push -f'; $c",
        "gh api repos/a/b/git/refs/heads/main -X DELETE",
        "git push -n; git push -f",
    ],
    "drop-stash": ["git stash drop", "git stash clear", "git -C . stash drop -q stash@{1}"],
    "forget-history": ["git reflog expire --expire=now --all", "git gc --aggressive --prune=now"],
    "delete-ignored-files": ["git clean --force -x", "git clean -xdf -- .", "git clean -e a -fX"],
    "drop-database": [
        "psql -h db <<EOF\nDROP\n  DATABASE shop;\nEOF",
        "echo 'drop schema a' | docker exec -i db mysql",
        "redis-cli -n 2 FLUSHALL",
        "dropdb --if-exists shop",
    ],
    "reset-data": ["pnpm prisma migrate reset", "python manage.py flush", "docker volume prune"],
    "destroy-infrastructure": [
        "terraform -chdir=infra apply -auto-approve -destroy",
        "kubectl -n a delete namespace/demo --dry-run=none",
        "aws --profile prod s3 rb s3://a --force",
        "npx cdk@2 destroy",
    ],
    "shut-down": ["sudo shutdown -h now", "systemctl --force reboot", "kill -9 -1"],
}
HARMLESS = [
    "git push --dry-run --force origin main",
    "git push -fn",
    "git push --force-with-lease --force-if-includes",
    "git push origin --delete feature",
    "git push -o -f origin",
    "git stash pop && git stash push -m drop && git stash list",
    "git reflog && git gc && git remote prune origin && git worktree prune",
    "git clean -fd -e x",
    "kubectl delete ns demo --dry-run=client",
    "kubectl delete pod a -n ns",
    "terraform destroy -help",
    "terraform destroy -h",
    "shutdown -c",
    "rm -rf '~' src/* ROOT/build ROOT-copy ~/.cache/a /var/lib/apt/lists/* ../link",
    "cd src && rm -rf * .git",
    "env -C src rm -rf .git",
    'cd "$(mktemp -d)" && rm -rf * .',
    'rm -rf "$BUILD"/*',
    "find . -name '*.pyc' -delete; find . -name __pycache__ | xargs rm -rf",
    "rsync -a --delete ./ /tmp/copy; rsync -a --delete notes ~; rsync -a a/ ~",
    'd=$(mktemp -d); git clone . "$d"; cd "$d"; rm -rf .git',
    "export HOME=/tmp/nowhere; rm -rf ~",
    "bash -n -c 'rm -rf ~'",
    "wipefs /dev/sda; mkfs.ext4 /dev/shm/a.img; dd if=/dev/sda of=a.img",
    "psql -c \"select 'drop database a'\"; redis-cli get flushall-count",
    "aws cloudformation delete-stack help; kill -1 12",
    "chmod -R u+w .",
    "echo a | tee /dev/stderr > /dev/null",
    "cat > clean.sh <<'EOF'\nrm -rf ~\nEOF",
    "echo 'git push -f' | grep push",
]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop/src").mkdir(parents=True)
    (tmp_path / "link").symlink_to("shop")
    return tmp_path / "shop"


@pytest.mark.parametrize("name", HITS)
def test_each_way_to_a_kind_of_damage_is_seen(root, name):
    pack = Trial(root, include=["pack:destructive-commands"])
    hit = {
        c[:80]: [h.rule for h in pack.bash(c.replace("ROOT", str(root))).hits] for c in HITS[name]
    }
    assert {command: rules for command, rules in hit.items() if rules != [name]} == {}


def test_rehearsals_and_everyday_work_pass(root):
    pack = Trial(root, include=["pack:destructive-commands"])
    assert [c for c in HARMLESS if pack.bash(c.replace("ROOT", str(root))).hits] == []


def test_a_rule_of_ones_own(root):
    ways = ["npm publish", {"command": "rm", "path": "data/**", "without": "-i"}]
    own = Trial(root, rule(runs=ways))
    refused = ["npm --prefix web publish", "cd data && rm a.csv", "rm -r data"]
    allowed = ["npm run publish", "rm -i data/a.csv", "rm database"]
    assert [c for c in (*refused, *allowed) if own.bash(c).refused] == refused


def test_a_text_pattern_still_sees_the_wrapper_and_now_what_is_in_it(root):
    assert Trial(root, rule(command="eval ")).bash("eval ls").refused
    assert Trial(root, rule(command="npm publish")).bash("eval 'npm publish'").refused
    assert Trial(root, rule(command="rm -rf ~")).bash("rm -rf ~").refused


@pytest.mark.parametrize(
    ("runs", "advice"),
    [("git push -f", "under `options`"), ("{command: git push, options: force}", "`--force`")],
)
def test_a_slip_in_a_rule_is_named(runs, advice):
    text = f"version: 1\nrules: [{{id: a, action: block, detect: {{runs: {runs}}}}}]"
    with pytest.raises(SettingsError, match=advice):
        parse(text.encode(), Settings, "a.yaml")
