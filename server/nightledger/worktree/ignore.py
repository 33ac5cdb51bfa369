"""Which paths git ignores, and whether the rule that says so is new."""

import os
from collections.abc import Sequence
from pathlib import Path

from nightledger.system.files import Signature, read_regular, signature_of
from nightledger.worktree.git import GitPipe
from nightledger.worktree.project import Project

_MAX_RULE_BYTES = 2**20
# A question this long fits any pipe, so asking can never block on an unread answer.
_QUESTION_BYTES = 8000

# For each file of rules: its signature, and its lines.
IgnoreFiles = dict[str, tuple[Signature, tuple[str, ...]]]


class IgnoreRules:
    def __init__(self, project: Project, files: IgnoreFiles, trusted: IgnoreFiles | None) -> None:
        self.files = files
        # The rules as a person left them. None until there has been a first scan.
        self.trusted = trusted
        # What git tracks in spite of the rules, with the folders above it.
        self.forced: frozenset[str] = frozenset()
        self._project = project
        self._git = project.git()
        self._oracle = GitPipe(
            self._git, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"
        )
        self._outer: list[str] = []
        self._config: object = None
        self._index: object = None

    def trust(self) -> None:
        if self.trusted != self.files:
            self.trusted = dict(self.files)

    def outer_rules_changed(self) -> bool:
        """Look at the rules that lie outside the project's own .gitignore files."""
        repository = self._project.repository
        config = (repository and signature_of(f"{repository.common_dir}/config"),)
        moved = False
        if config != self._config:
            outer, self._config = self._outer_files(), config
            moved, self._outer = self._outer not in ([], outer), outer
            self._oracle.close()
        return any([moved, *(self.file_changed(path) for path in self._outer)])

    def forced_changed(self) -> bool:
        repository = self._project.repository
        index = repository and signature_of(f"{repository.git_dir}/index")
        if index == self._index:
            return False
        self._index = index
        listed = self._git.ask("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        paths = [Path(path) for path in (listed or "").split("\0") if path]
        forced = frozenset(part.as_posix() for path in paths for part in (path, *path.parents))
        changed, self.forced = forced != self.forced, forced
        return changed

    def file_changed(self, path: str) -> bool:
        """Take in one file of rules as it is now."""
        signature = signature_of(path)
        if signature == self.files.get(path, (None,))[0]:
            return False
        if signature is None:
            del self.files[path]
        else:
            self.files[path] = (signature, _lines(path))
        self._oracle.close()
        self._index = None
        return True

    def ignoring(self, paths: Sequence[str]) -> dict[str, bool]:
        """The paths that are ignored, each with whether a new rule does that."""
        ignored = {}
        pending = [os.fsencode(f"./{path}\0") for path in paths if path not in self.forced]
        while pending:
            question = bytearray()
            while pending and len(question) < _QUESTION_BYTES:
                question += pending.pop()
            self._oracle.send(bytes(question))
            fields = [os.fsdecode(f) for f in self._oracle.read_fields(4 * question.count(0))]
            for source, pattern, path in zip(fields[::4], fields[2::4], fields[3::4], strict=True):
                if pattern and not pattern.startswith("!"):
                    ignored[path[2:]] = self._is_new(source, pattern)
        return ignored

    def hides_itself(self, folder: str) -> bool | None:
        """For a folder whose own .gitignore is just `*`, as caches have: whether that is news."""
        location = f"{self._project.root}/{folder}"
        source = f"{location}/.gitignore"
        if folder in self.forced or self.files.get(source, (None, ()))[1] != ("*",):
            return None
        is_cache = any(os.path.exists(f"{location}/{n}") for n in ("CACHEDIR.TAG", "pyvenv.cfg"))
        return not is_cache and self._is_new(source, "*")

    def close(self) -> None:
        self._oracle.close()

    def _is_new(self, source: str, pattern: str) -> bool:
        repository = self._project.repository
        path = os.path.normpath((repository.top if repository else self._project.root) / source)
        if path not in self.files:
            # On Windows, the observer's names for these files mix both separators.
            path = next((name for name in self.files if os.path.normpath(name) == path), path)
        if self.trusted is None or path not in self.files:
            return False
        return pattern.strip() not in self.trusted.get(path, (None, ()))[1]

    def _outer_files(self) -> list[str]:
        config_home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        personal = self._git.ask("config", "--type=path", "core.excludesFile")
        files = [self._project.root / (personal or config_home / "git" / "ignore")]
        if repository := self._project.repository:
            above = [p for p in self._project.root.parents if p.is_relative_to(repository.top)]
            files += [repository.exclude_file, *(folder / ".gitignore" for folder in above)]
        return [os.path.normpath(file) for file in files]


def _lines(path: str) -> tuple[str, ...]:
    try:
        text = os.fsdecode(read_regular(path, _MAX_RULE_BYTES) or b"").removeprefix("\ufeff")
    except OSError:
        return ()
    return tuple(rule for line in text.split("\n") if (rule := line.strip()) and rule[0] != "#")
