"""The commands here are only parsed."""

import pytest

from nightledger.facts.action_kinds import kind_of_tool
from nightledger.facts.actions import action_steps
from nightledger.shell import parse

KINDS = {
    "push": ["git push", "git -C 'a b' push -u origin fix 2>&1 | tail -3", "git push --tags"],
    "force-push": ["git push origin +a", "git push --force-with-lease=a:b", "eval 'git push -uf'"],
    "delete-remote": ["git push origin :a", "git push -d origin a", "gh release delete v1 -y"],
    "pull-request": ["gh -R a/b pr create --fill", "gh api repos/a/b/pulls -f title=x"],
    "merge": ["gh pr merge 7 --squash", "gh api -X PUT repos/a/b/pulls/7/merge"],
    "publish": ["pnpm --filter a publish", "python -m twine upload dist/*", "cargo +beta publish"],
    "deploy": ["npx vercel@latest --prod", "kubectl -n a apply -f b", "pnpm wrangler deploy"],
    "remote-command": ["ssh -p 2 host 'apt-get install a && git push'", "ssh host < a.sh"],
    "network-write": [
        "curl -sX POST https://a.example/b",
        "curl https://a.example --data @b",
        "gh api graphql -f query='mutation { a }'",
        "gh pr comment 7 -b 'see http://localhost:3000'",
        "scp -r dist host:/srv",
    ],
    "discard": [
        "git reset --hard",
        "git checkout -- src",
        "git checkout a.py",
        "git restore .",
        "git clean -fd",
        "git branch | xargs git branch -D",
    ],
    "system-install": ["sudo apt-get -y install a", "npm i -g a", "curl -L a.example | sudo sh"],
}
NONE = [
    "git push --dry-run; npm publish --dry-run; gh pr create --help",
    "git commit -m 'npm publish'; echo git push; cat <<E\ngit push\nE",
    "git checkout -b a origin/a; git checkout release/1.2; git restore --staged a; git merge a",
    "git stash; git stash pop; git branch -d a; git reset HEAD~",
    "gh pr view; gh api repos/a/b; gh api graphql -f query='{ a }'; gh api -X GET a -f b=c",
    "curl -sG -d a=b https://a.example; curl -X POST localhost:3000/a; scp host:a .",
    "npm publish --registry http://localhost:4873; npm install; pip install a; go install ./...",
    "docker exec a apt-get install b; ssh -T git@a.example; kubectl get pods",
]


def steps(line):
    return list(action_steps(parse(line, "/project")))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_as_it_is_spelt(kind):
    found = {line: [step.kind for step in steps(line)] for line in KINDS[kind]}
    assert {line: kinds for line, kinds in found.items() if kinds != [kind]} == {}


def test_what_reaches_nothing():
    assert [step.usage.command.argv for line in NONE for step in steps(line)] == []


@pytest.mark.parametrize(
    ("line", "exit_code", "output", "outcomes"),
    [
        ("npm test && npm publish", 1, "1 failing", [None]),
        ("npm publish", 1, "", ["failed"]),
        ("npm publish | tail", 0, "npm error code E403", ["failed"]),
        ("npm publish; echo ok", 0, "ok", ["unknown"]),
        ("make && npm publish && false", 1, "+ pad@1.0.0", ["done"]),
        ("git push || git push -f", 0, "", ["unknown", None]),
    ],
)
def test_how_an_action_ended(line, exit_code, output, outcomes):
    assert [step.outcome(exit_code, output) for step in steps(line)] == outcomes


def test_the_names_of_tools():
    kinds = {
        "mcp__github__create_pull_request": "pull-request",
        "github-mcp-server-merge_pull_request": "merge",
        "mcp__github__push_files": "push",
        "mcp__slack__slack_post_message": "network-write",
        "MCP:createJiraIssue": "network-write",
        "mcp__vercel__deploy_to_vercel": "deploy",
        "mcp__netlify__get_deploy": None,
        "mcp__deploy__status": None,
        "mcp__filesystem__delete_file": None,
        "SendMessage": None,
    }
    assert {name: kind_of_tool(name) for name in kinds} == kinds
