"""Which commands and tools reach beyond the project's files, and in what way."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from nightledger.ledger.actions import ActionKind
from nightledger.shell import Usage

# `a|b` means either, as in a rule's `runs`.
_ALWAYS = {
    ActionKind.PULL_REQUEST: "gh pr create|new, glab mr create|new, hub pull-request, gt submit",
    ActionKind.MERGE: "gh pr merge, glab mr merge|accept",
    ActionKind.DELETE_REMOTE: """gh|glab repo|release delete, npm|pnpm unpublish, cargo|gem yank,
        terraform|tofu|terragrunt|pulumi|cdk destroy, kubectl|oc delete, helm uninstall|delete,
        aws s3 rm|rb, gsutil rm""",
    ActionKind.PUBLISH: """npm|pnpm|yarn|bun|lerna|changeset|deno|jsr|vsce|ovsx publish,
        yarn npm publish, cargo|uv|poetry|pdm|hatch|flit|maturin|rye publish, twine upload,
        gem|nuget|helm|docker|podman|docker-compose push, docker|podman image|compose push,
        dotnet nuget push, pod trunk push, mix hex.publish, dart|flutter pub publish,
        mvn|mvnw deploy, gradle|gradlew publish|publishPlugins, gh|glab release create,
        goreleaser release, semantic-release""",
    ActionKind.DEPLOY: """terraform|tofu|terragrunt apply, pulumi up|update,
        kubectl|oc apply|create|replace|patch|scale|set, kubectl rollout restart|undo,
        helm install|upgrade|rollback, ansible-playbook, railway up, wrangler pages|versions deploy,
        vercel|netlify|fly|flyctl|wrangler|firebase|serverless|sls|sst|cdk|sam|eb|kamal deploy,
        gcloud app|run|functions deploy, aws cloudformation deploy, aws ecs update-service,
        aws lambda update-function-code, az webapp up|deploy, supabase db push,
        supabase functions deploy, docker stack deploy, npm|pnpm|yarn|bun run deploy|deploy:*,
        make|just deploy""",
    ActionKind.REMOTE_COMMAND: """kubectl|oc exec, ansible, gcloud compute ssh, fly|flyctl ssh,
        heroku run, aws ssm send-command|start-session""",
    ActionKind.NETWORK_WRITE: """gh|glab issue|pr|mr comment|note|edit|close|reopen|review|ready,
        gh|glab issue|repo|gist|label create, gh release|repo upload|edit|fork,
        gh secret|variable set|delete, gh workflow run, gh run rerun|cancel""",
    ActionKind.DISCARD: "git stash drop|clear, git reflog expire|delete",
    ActionKind.SYSTEM_INSTALL: """apt|apt-get|dnf|yum|zypper|brew|port|snap|flatpak install,
        choco|winget|scoop|pipx|cargo|gem install, apk add, uv tool install, yarn global add,
        rustup toolchain install""",
}
_ON_THIS_MACHINE = re.compile(
    r"(?:^|[/@])(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])(?:[:/]|$)|^:\d"
)
_REMOTE_PATH = re.compile(r"[^/:]{2,}:")
_CHANGING_METHODS = frozenset({"POST", "PUT", "PATCH", "DELETE"})
_CURL_SENDS = (
    "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file"
)
_FILE_NAME = re.compile(r"\.$|.*\.[A-Za-z]\w{0,4}$|.*/$")
_TOOL_NAMES = {
    ActionKind.PULL_REQUEST: r"(create|open) (pull request|merge request|pr)$",
    ActionKind.MERGE: r"merge (pull request|merge request|pr)$",
    ActionKind.PUSH: r"git push$|push files$|(github|gitlab) .*(create or update|delete) file$",
    ActionKind.DELETE_REMOTE: r"(github|gitlab) .*delete (branch|repo|repository|release|tag)$",
    ActionKind.PUBLISH: r"publish package$|npm publish$|create release$",
    ActionKind.DEPLOY: r"deploy( to \w+| site| app| project| service|( edge)? function)?$",
    ActionKind.REMOTE_COMMAND: r"ssh .*(exec|execute|run)( command)?$",
    ActionKind.NETWORK_WRITE: r"(create|update|add|post|send|delete) (\w+ ){0,2}"
    r"(issue|comment|review|message|e?mail|ticket|repository|pull request)$|issue write$",
}


class Refspec(NamedTuple):
    """What a push does to one branch of the remote. `HEAD` is the current one, and `*` all."""

    kind: ActionKind
    branch: str


def kinds_of(usage: Usage) -> list[ActionKind]:
    """In the order of `ActionKind`. Work on this machine's own servers is none."""
    if usage.program not in _BY_PROGRAM or usage.is_rehearsal or usage.command.remote:
        return []
    found = set()
    for name, read in _BY_PROGRAM[usage.program]:
        if used := usage.runs(name):
            found |= {read} if isinstance(read, ActionKind) else {*read(used)}
    places = (*usage.texts, *usage.values("--registry", "--repository-url", "--publish-url"))
    if any(map(_ON_THIS_MACHINE.search, places)):
        found -= {ActionKind.NETWORK_WRITE, ActionKind.PUBLISH}
    return [kind for kind in ActionKind if kind in found]


def kind_of_tool(name: str) -> ActionKind | None:
    """For an MCP tool whose name says it plainly, such as `mcp__github__merge_pull_request`."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name[:200])).lower()
    # Not every agent says "mcp" in the name.
    is_remote = re.search(r"\b(mcp|git|github|gitlab|pull request|merge request)\b", words)
    if not is_remote or re.search(r"\b(get|list|search|read|check) ", words):
        return None
    found = (kind for kind, end in _TOOL_NAMES.items() if re.search(rf"\b({end})", words))
    return next(found, None)


def refspecs(push: Usage) -> Iterator[Refspec]:
    """`push` has the operands after `git push`, of which the first is the remote."""
    forces = push.has("-f", "--force", "--force-with-lease", "--mirror")
    everything = push.has("--all", "--branches", "--mirror")
    named = [choice for word in push.operands[1:] for choice in word.choices or [word.text]]
    for text in named or ["*" if everything else "" if push.has("--tags") else "HEAD"]:
        source, colon, target = text.removeprefix("+").partition(":")
        kind = ActionKind.FORCE_PUSH if forces or text.startswith("+") else ActionKind.PUSH
        if push.has("-d", "--delete") or (target and not source):
            kind = ActionKind.DELETE_REMOTE
        branch = (target if colon else source).removeprefix("refs/").removeprefix("heads/")
        is_current = branch == "@" or re.search(r"--show-current|--abbrev-ref HEAD", branch)
        yield Refspec(kind, "HEAD" if is_current else branch)


def _discards_files(checkout: Usage) -> bool:
    if checkout.has("--ours", "--theirs", "-b", "-B"):
        return False
    names_files = len(checkout.texts) > 1 or any(map(_FILE_NAME.match, checkout.texts))
    return names_files or checkout.has("--", "-f", "--force")


def _api_call(api: Usage) -> Iterator[ActionKind]:
    fields = api.values("-f", "-F", "--field", "--raw-field", "--input")
    method = "".join(api.values("-X", "--method")).upper() or ("POST" if fields else "GET")
    path = "".join(api.texts[:1])
    if path == "graphql":
        method = "POST" if any(re.search(r"\bmutation\b", text) for text in fields) else "GET"
    if method == "DELETE" and "/git/refs/" in path:
        yield ActionKind.DELETE_REMOTE
    elif method == "PUT" and path.endswith("/merge"):
        yield ActionKind.MERGE
    elif method == "POST" and path.endswith("/pulls"):
        yield ActionKind.PULL_REQUEST
    elif method in _CHANGING_METHODS:
        yield ActionKind.NETWORK_WRITE


def _sends(request: Usage) -> bool:
    if request.program == "wget":
        return request.has("--post-data", "--post-file", "--body-data", "--body-file")
    method = "".join(request.values("-X", "--request")).upper()
    has_body = bool(request.values(*_CURL_SENDS.split())) and not request.has("-G", "--get")
    return method in _CHANGING_METHODS if method else has_body


def _installs_for_all(pip: Usage) -> bool:
    as_root = pip.command.words[0].text in ("sudo", "doas")
    return as_root or pip.has("--user", "--system", "--break-system-packages")


_Read = Callable[[Usage], Iterator[ActionKind]]


def _when(kind: ActionKind, holds: Callable[[Usage], object]) -> _Read:
    return lambda usage: iter([kind] if holds(usage) else [])


def _with(kind: ActionKind, *options: str) -> _Read:
    return _when(kind, lambda usage: usage.has(*options))


_DEPENDING: dict[str, _Read] = {
    "git push": lambda push: (refspec.kind for refspec in refspecs(push)),
    "git reset": _with(ActionKind.DISCARD, "--hard"),
    "git clean": _with(ActionKind.DISCARD, "-f", "--force"),
    "git switch": _with(ActionKind.DISCARD, "-f", "--force", "--discard-changes"),
    "git worktree remove": _with(ActionKind.DISCARD, "-f", "--force"),
    "git update-ref": _with(ActionKind.DISCARD, "-d"),
    "git checkout": _when(ActionKind.DISCARD, _discards_files),
    "git restore": _when(
        ActionKind.DISCARD,
        lambda it: it.has("-W", "--worktree") or not it.has("-S", "--staged", "--ours", "--theirs"),
    ),
    "git branch": _when(
        ActionKind.DISCARD,
        lambda it: it.has("-D") or (it.has("-d", "--delete") and it.has("-f", "--force")),
    ),
    "gh|glab api": _api_call,
    "curl|wget": _when(ActionKind.NETWORK_WRITE, _sends),
    "http|https|xh": _when(ActionKind.NETWORK_WRITE, lambda it: _CHANGING_METHODS & {*it.texts}),
    "scp|rsync|rclone": _when(
        ActionKind.NETWORK_WRITE, lambda it: _REMOTE_PATH.match("".join(it.texts[-1:]))
    ),
    "aws s3 cp|mv|sync": _when(
        ActionKind.NETWORK_WRITE, lambda it: any(t.startswith("s3://") for t in it.texts[1:])
    ),
    "ssh": _when(ActionKind.REMOTE_COMMAND, lambda it: it.command.inner or it.command.inputs),
    "docker buildx|build": _with(ActionKind.PUBLISH, "--push"),
    "vercel": _when(ActionKind.DEPLOY, lambda it: it.has("--prod") and not it.operands),
    "npm|pnpm|bun install|i|add": _with(ActionKind.SYSTEM_INSTALL, "-g", "--global"),
    "pip|pip3 install": _when(ActionKind.SYSTEM_INSTALL, _installs_for_all),
    "uv pip install": _when(ActionKind.SYSTEM_INSTALL, _installs_for_all),
    "go install": _when(ActionKind.SYSTEM_INSTALL, lambda it: "@" in "".join(it.texts)),
    "pacman": _when(ActionKind.SYSTEM_INSTALL, lambda it: it.has("-S") and not it.has("-s", "-i")),
}


def _by_program() -> dict[str, list[tuple[str, ActionKind | _Read]]]:
    rows: list[tuple[str, ActionKind | _Read]] = [
        (name.strip(), kind) for kind, names in _ALWAYS.items() for name in names.split(",")
    ]
    rows += _DEPENDING.items()
    table: dict[str, list[tuple[str, ActionKind | _Read]]] = {}
    for name, read in rows:
        for program in name.split()[0].split("|"):
            table.setdefault(program, []).append((name, read))
    return table


_BY_PROGRAM = _by_program()
