"""The dependencies that a manifest gained, where they come from, and whether they are locked."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nightledger.checks.changed_file import ChangedFile, once_per_file
from nightledger.checks.configs.documents import Document, document, items, line_of, strings, table

_LOCKFILES = {
    "package.json": (
        "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock deno.lock"
    ),
    "pyproject.toml": "uv.lock poetry.lock pdm.lock pylock.toml",
    "Pipfile": "Pipfile.lock",
    "Cargo.toml": "Cargo.lock",
    "go.mod": "go.sum",
}
_REMOTE = r"(?:git|hg|svn|bzr)[+@:]|(?:https?|ssh|ftp)://|(?:github|gitlab|bitbucket):"
_REQUIREMENT = r"[A-Za-z0-9][\w.-]*(?=\s*(?:$|[\[(<>=!~;@\\]|--))"


class Dependency(NamedTuple):
    """It `is_remote` if it comes from a URL or a git address, and not from a registry."""

    name: str
    is_remote: bool = False
    # A lockfile need not list it: it is the project's own, or for others to install.
    is_exempt: bool = False


@once_per_file
def new_dependencies(file: ChangedFile) -> Sequence[Dependency]:
    """One that was there and now comes from an address counts as new."""
    return _beyond(_listed(file.path, file.new or ""), _listed(file.path, file.old or ""))


@once_per_file
def lost_dependencies(file: ChangedFile) -> Sequence[Dependency]:
    return _beyond(_listed(file.path, file.old or ""), _listed(file.path, file.new or ""))


def line_naming(file: ChangedFile, name: str) -> int:
    naming = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    return line_of(file.new or "", next(filter(naming.search, file.added.split("\n")), name))


def _beyond(these: list[Dependency], others: list[Dependency]) -> list[Dependency]:
    known = {_identity(it) for it in others}
    known |= {(name, False) for name, _ in known}
    # A manifest may list a name, and give its source in another place.
    by_name = {_identity(it)[0]: it for it in sorted(these, key=lambda it: it.is_remote)}
    return [it for it in by_name.values() if _identity(it) not in known]


def lockfile_without(name: str, manifest: str, read: Callable[[str], str | None]) -> str | None:
    """The nearest lockfile of a manifest, if none of those beside it lists the name."""
    folder, base = posixpath.split(manifest)
    names = _LOCKFILES.get(base, "").split()
    if base.endswith(".in"):
        names = [base.removesuffix(".in") + ".txt"]
    words = "[-_.]".join(map(re.escape, re.split("[-_.]", name)))
    listed = re.compile(rf"(?im)(?:^|[\s\"'/]){words}(?:[\"'@:=\[]| v\d|$)")
    while names:
        paths = (posixpath.join(folder, it) for it in names)
        if locks := {path: text for path in paths if (text := read(path)) is not None}:
            # A lockfile further up counts only if it covers this folder as part of a workspace.
            member = posixpath.dirname(manifest)[len(folder) :].strip("/")
            covers = not member or any(
                _lists_member(it, member, manifest, read) for it in locks.values()
            )
            return (
                next(iter(locks))
                if covers and not any(map(listed.search, locks.values()))
                else None
            )
        if not folder or base not in ("package.json", "pyproject.toml", "Cargo.toml"):
            break
        folder = posixpath.dirname(folder)
    return None


def _lists_member(lock: str, member: str, manifest: str, read: Callable[[str], str | None]) -> bool:
    own = re.search(r"(?m)^name *= *(\"[^\"]+\")", read(manifest) or "")
    return member in lock or bool(own and own[1] in lock)


def _listed(path: str, text: str) -> list[Dependency]:
    name = path.rpartition("/")[2]
    if name == "go.mod":
        return list(_go(text))
    if name.endswith((".txt", ".in")):
        return list(_requirements(text.split("\n")))
    read = {"package.json": _npm, "Cargo.toml": _cargo}.get(name, _python)
    return list(read(document(path, text)))


def _identity(dependency: Dependency) -> tuple[str, bool]:
    return re.sub(r"[-_.]+", "-", dependency.name.lower()), dependency.is_remote


def _requirements(lines: Sequence[str]) -> Iterator[Dependency]:
    for line in lines:
        line = re.sub(r"^(?:-e|--editable)[ =]+|(?:^|\s)#.*", "", line.strip()).strip()
        if re.match(_REMOTE, line):
            egg = re.search(r"egg=([\w.-]+)", line)
            last = (
                re.split(r"[?#]|/archive/", line)[0]
                .rstrip("/")
                .rpartition("/")[2]
                .partition("@")[0]
            )
            yield Dependency(egg[1] if egg else last.removesuffix(".git"), is_remote=True)
        elif name := re.match(_REQUIREMENT, line):
            yield Dependency(name[0], re.search(_REMOTE, line.partition("@")[2]) is not None)


def _python(content: Document) -> Iterator[Dependency]:
    """From pyproject.toml, setup.cfg or a Pipfile."""
    project, tools = table(content, "project"), table(content, "tool")
    lists = [
        project.get("dependencies"),
        *table(project, "optional-dependencies").values(),
        *table(content, "dependency-groups").values(),
        *table(tools, "pdm", "dev-dependencies").values(),
        table(tools, "uv").get("dev-dependencies"),
        table(content, "options").get("install_requires"),
        *table(content, "options.extras_require").values(),
    ]
    texts = (entry for group in lists for entry in items(group) if isinstance(entry, str))
    listed = _requirements([line for text in texts for line in text.split("\n")])
    yield from (it for it in listed if it.name != project.get("name"))
    for it in _requirements(list(strings(table(content, "build-system").get("requires")))):
        yield Dependency(it.name, it.is_remote, is_exempt=True)
    poetry = table(tools, "poetry")
    groups = [table(it, "dependencies") for it in (poetry, *table(poetry, "group").values())]
    groups += (table(poetry, "dev-dependencies"), table(tools, "uv", "sources"))
    groups += (table(content, "packages"), table(content, "dev-packages"))
    for group in groups:
        yield from (_specified(name, spec) for name, spec in group.items() if name != "python")


def _specified(name: str, spec: object) -> Dependency:
    sources = [table(it) for it in items(spec)]
    is_remote = any(
        re.match(_REMOTE, str(it.get(key))) for it in sources for key in ("url", "file")
    )
    is_remote = is_remote or any("git" in it for it in sources)
    return Dependency(name, is_remote, any("path" in it or "workspace" in it for it in sources))


def _npm(package: Document) -> Iterator[Dependency]:
    for group in ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies"):
        for name, version in table(package, group).items():
            spec = str(version)
            is_remote = bool(
                re.match(_REMOTE, spec) or re.fullmatch(r"\w[\w.-]*/[\w.-]+(?:#.*)?", spec)
            )
            is_own = spec.startswith(("workspace:", "file:", "link:", "."))
            yield Dependency(name, is_remote, is_own or group == "peerDependencies")


def _cargo(manifest: Document) -> Iterator[Dependency]:
    holders = [manifest, table(manifest, "workspace"), *table(manifest, "target").values()]
    names = ("dependencies", "dev-dependencies", "build-dependencies")
    groups = [table(holder, name) for holder in holders for name in names]
    for group in (*groups, *map(table, table(manifest, "patch").values())):
        yield from (
            _specified(str(table(it).get("package", name)), it) for name, it in group.items()
        )


def _go(text: str) -> Iterator[Dependency]:
    """What `go mod tidy` marks as indirect is another module's choice."""
    block = ""
    for line in text.split("\n"):
        words = line.partition("//")[0].split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
            continue
        verb, *rest = [block, *words] if block else words or [""]
        if verb == "require" and rest and "// indirect" not in line:
            is_local = re.search(rf"{re.escape(rest[0])}(?: \S+)? => [./]", text) is not None
            yield Dependency(rest[0].strip('"'), is_exempt=is_local)
        elif verb == "replace" and "=>" in rest[:-1]:
            # Another module stands in for this one, as a fork does.
            stand_in = rest[rest.index("=>") + 1]
            if stand_in != rest[0] and not stand_in.startswith((".", "/")):
                yield Dependency(stand_in, is_remote=True)
