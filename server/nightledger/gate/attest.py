"""The gate: does anything vouch for what this branch changes?"""

import contextlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nightledger.audit.branches import gate
from nightledger.audit.branches.gate import GateDecision
from nightledger.audit.findings import Code, Finding, in_report_order
from nightledger.audit.record_findings import chain_findings
from nightledger.errors import NightledgerError
from nightledger.gate.verifying import head_beside, read_given
from nightledger.gate.vouching import vouch
from nightledger.ledger import nightwatch, receipt_file
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.deltas import REGULAR, Delta
from nightledger.ledger.files import chain_id, ledger_files
from nightledger.ledger.keys import read_public_key
from nightledger.ledger.receipt import Receipt
from nightledger.policy.globs import glob_problem
from nightledger.policy.settings import Settings
from nightledger.review import further_findings
from nightledger.store import pull_request
from nightledger.store.pull_request import Brought, Key
from nightledger.store.store import Store
from nightledger.system.files import read_regular
from nightledger.worktree.branch import Base, Checkout, NoBaseError
from nightledger.worktree.commits import commits_in
from nightledger.worktree.project import Project
from nightledger.worktree.uncommitted import on_disk

_NO_CHAIN = ChainReport(ChainState.UNKNOWN, 0)


@dataclass(frozen=True)
class AttestRequest:
    """The command line's options."""

    folder: Path
    ledger: Path | None = None
    base: str | None = None
    changed: Sequence[str] = ()
    scope: Sequence[str] = ()
    pubkey: Path | None = None
    strict: bool = False


@dataclass(frozen=True)
class Attested:
    """`prefix` leads from the repository's top to the project, for tools that need such paths."""

    decision: GateDecision
    root: Path
    prefix: str = "."


def attest(request: AttestRequest) -> Attested:
    if not request.folder.is_dir():
        raise NightledgerError(f"There is no folder {request.folder}. Check --root.")
    for glob in request.scope:
        if problem := glob_problem(glob):
            raise NightledgerError(f"--scope: the glob {glob!r} {problem}.")
    given = read_given(request.ledger, receipt_file.MAX_BYTES) if request.ledger else None
    if given and chain_id(given.partition(b"\n")[0]):
        raise NightledgerError(
            f"{request.ledger} is a ledger, which holds no content. Give --ledger the receipt that "
            "`nightledger receipt` writes, or leave it out where the store is."
        )
    try:
        with pull_request.checkout_around(request.folder, request.base) as (checkout, base):
            decision = _Gate(request, checkout, base).decide(given)
            decision = replace(decision, base=base.name, head=base.head, strict=request.strict)
            return Attested(decision, checkout.root, checkout.to_top("."))
    except NoBaseError:
        # Paths are all that NightWatch's ledgers speak of, so a list of them is enough.
        if request.base or not (request.changed and given and _is_nightwatch(given)):
            raise
    assert request.ledger
    settings = Settings(scope=tuple(request.scope))
    paths = [os.path.normpath(path) for path in request.changed]
    decision = _by_nightwatch(request.ledger, given, paths, settings, _keys(request, settings))
    return Attested(replace(decision, strict=request.strict), request.folder)


class _Gate:
    def __init__(self, request: AttestRequest, checkout: Checkout, base: Base) -> None:
        self._request, self._checkout, self._base = request, checkout, base
        settings = pull_request.base_settings(checkout, base)
        self._settings = settings.model_copy(update={"scope": request.scope or settings.scope})
        self._keys = _keys(request, settings)
        self._committed = checkout.committed(base)

    def decide(self, given: bytes | None) -> GateDecision:
        checkout, ledger = self._checkout, self._request.ledger
        if ledger and given and _is_nightwatch(given):
            return self._by_nightwatch(ledger, given)
        if ledger and given is not None:
            named = Brought(self._path_holding(ledger, given), receipt_file.open_receipt(given))
            # With nothing committed yet, a pass would say nothing.
            deltas = self._committed or [
                delta for delta in on_disk(checkout, self._base) if delta.path != self._path(ledger)
            ]
            return self._by_receipts([named, *self._beside(named)], deltas)
        if brought := pull_request.receipts_in(checkout, self._committed):
            return self._by_receipts(brought, self._committed)
        project = Project.at(checkout.root)
        if ledger_files(project.ledger):
            return self._by_store(project)
        return self._without_receipt()

    def _without_receipt(self) -> GateDecision:
        deltas = self._chosen(self._committed)
        if not gate.needs_receipt(self._settings.require_receipt, *self._branch_and_authors()):
            return GateDecision("not-required", _NO_CHAIN, (), len(deltas))
        findings = gate.receipt_findings(deltas, (), self._settings, self._checkout.read_small)
        return GateDecision("none", _NO_CHAIN, self._completed([*findings], deltas), len(deltas))

    def _completed(
        self, findings: Sequence[Finding], deltas: Sequence[Delta], receipts: Sequence[Receipt] = ()
    ) -> tuple[Finding, ...]:
        further = further_findings(
            self._checkout, self._base, deltas, receipts, self._settings, findings
        )
        return in_report_order((*findings, *further))

    def _beside(self, named: Brought) -> list[Brought]:
        """A branch that is stacked on another brings that one's receipt too."""
        others = [delta for delta in self._committed if delta.path != named.path]
        return pull_request.receipts_in(self._checkout, others)

    def _by_receipts(self, brought: Sequence[Brought], deltas: Sequence[Delta]) -> GateDecision:
        deltas = self._chosen(deltas, pull_request.sound(brought))
        chain, findings = pull_request.judge_receipts(
            self._checkout, deltas, brought, self._settings, self._keys
        )
        completed = self._completed(findings, deltas, pull_request.sound(brought))
        return GateDecision("receipt", chain, completed, len(deltas))

    def _by_store(self, project: Project) -> GateDecision:
        """What a receipt would say if it were written now, uncommitted work included."""
        with contextlib.closing(Store(project)) as store:
            store.catch_up()
            chain, findings = store.chain, chain_findings(store.chain)
            if chain.damage:
                return GateDecision("store", chain, tuple(findings), len(self._committed))
            vouched = vouch(store, self._checkout, self._base)
        states = [
            self._chosen(deltas, [vouched.receipt])
            for deltas in (vouched.on_disk, vouched.committed)
        ]
        for deltas in states:
            found = gate.receipt_findings(
                deltas, [vouched.receipt], self._settings, self._checkout.read_small
            )
            known = {(finding.key, finding.path) for finding in findings}
            findings += [f for f in found if (f.key, f.path) not in known]
        changed = {delta.path: delta for deltas in reversed(states) for delta in deltas}
        completed = self._completed(findings, [*changed.values()], [vouched.receipt])
        return GateDecision("store", chain, completed, len(changed))

    def _by_nightwatch(self, ledger: Path, data: bytes) -> GateDecision:
        own = {self._path_holding(ledger, data)}
        sidecar = ledger.with_suffix(".head.json")
        head = read_regular(sidecar, 200)
        if head and nightwatch.parse_head(head):
            own.add(self._path_holding(sidecar, head))
        deltas = [delta for delta in self._chosen(self._committed) if delta.path not in own]
        paths = [delta.path for delta in deltas]
        decision = _by_nightwatch(ledger, data, paths, self._settings, self._keys)
        return replace(decision, findings=self._completed(decision.findings, deltas))

    def _path(self, file: Path) -> str:
        return self._relative(file.parent.resolve() / file.name)

    def _relative(self, path: Path) -> str:
        """As git spells it. On Windows, another drive has no relative path."""
        root = self._checkout.root
        return Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()

    def _path_holding(self, file: Path, data: bytes) -> str | None:
        """The file's path in the branch, if the last commit has these very lines there."""
        path = self._path(file)
        blob = next((delta.after for delta in self._committed if delta.path == path), None)
        held = self._checkout.read_small(blob) if blob and blob.mode == REGULAR else None
        same = held is not None and held.replace(b"\r", b"") == data.replace(b"\r", b"")
        return path if same else None

    def _chosen(self, deltas: Sequence[Delta], receipts: Sequence[Receipt] = ()) -> Sequence[Delta]:
        """With --changed: those paths and where they were moved from, as committed or on disk."""
        if not self._request.changed:
            return deltas
        known = {d.path: d for d in (*on_disk(self._checkout, self._base), *deltas)}
        root = self._checkout.root
        paths = dict.fromkeys(self._relative(root / name) for name in self._request.changed)
        files = (file for receipt in receipts for file in receipt.files if file.path in paths)
        paths |= {file.source: None for file in files if file.source and file.source in known}
        return [known.get(path, Delta(path, None, None)) for path in paths]

    def _branch_and_authors(self) -> tuple[str | None, list[str]]:
        commits = commits_in(self._checkout.git, f"{self._base.fork}..{self._base.head}")
        authors = [name for commit in commits for name in commit.authors]
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
            authors.append(str(event["pull_request"]["user"]["login"]))
        return os.environ.get("GITHUB_HEAD_REF") or self._checkout.branch(), authors


def _keys(request: AttestRequest, settings: Settings) -> list[Key]:
    if request.pubkey:
        return list(read_public_key(request.pubkey).values())
    return pull_request.trusted_keys(settings)


def _is_nightwatch(data: bytes) -> bool:
    return len(data) <= receipt_file.MAX_BYTES and nightwatch.looks_like_nightwatch(data)


def _by_nightwatch(
    ledger: Path, data: bytes, paths: Sequence[str], settings: Settings, keys: Sequence[Key]
) -> GateDecision:
    imported = nightwatch.read_nightwatch(data, keys, head_beside(ledger))
    findings = [Finding(Code.NOT_COVERED, "gate.nightwatch")]
    findings += gate.damage_findings(imported.chain, None)
    if not keys:
        findings.append(pull_request.unchecked_key(None))
    if imported.last_test_failed:
        findings.append(gate.failing_tests())
    for path in paths:
        if path in imported.paths:
            findings += gate.out_of_scope(path, settings.scope)
        else:
            findings += gate.undeclared(path, "unnamed", settings)
    return GateDecision("nightwatch", imported.chain, in_report_order(findings), len(paths))
