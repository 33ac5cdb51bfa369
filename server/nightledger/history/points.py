"""Restore points. Any record is one; a checkpoint is a record with a label."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from nightledger.errors import NightledgerError
from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.ledger.times import parse_time
from nightledger.policy.redaction import preview
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.report.as_json import Json, time_json
from nightledger.report.catalogue import date_and_time
from nightledger.report.document import Document, Paragraph, Table, span
from nightledger.store.pruned import check_restorable, first_restorable
from nightledger.store.store import Store
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class Checkpoint:
    """`turn` counts the session's turns, at the end of one."""

    seq: int
    time: datetime
    label: str
    session: str | None
    turn: int | None
    restorable: bool


def list_checkpoints(store: Store, prefix: str | None) -> list[Checkpoint]:
    """Those of one session, or with no prefix all of this worktree's."""
    first = first_restorable(store)
    turns: Counter[str | None] = Counter()
    found = []
    records = (
        store.session_records(store.find_session(prefix))
        if prefix
        else reversed(list(store.with_facts("checkpoint", kinds=[Kind.TURN_START])))
    )
    for record in records:
        turns[record.session] += record.kind == Kind.TURN_START and not record.facts.synthetic
        if label := record.facts.checkpoint:
            turn = turns[record.session] if record.kind == Kind.TURN_END else None
            found.append(
                Checkpoint(
                    record.seq,
                    parse_time(record.ts),
                    label,
                    record.session,
                    turn,
                    record.seq >= first,
                )
            )
    return found


def checkpoints_json(checkpoints: Sequence[Checkpoint]) -> Json:
    return {
        "checkpoints": [asdict(point) | {"time": time_json(point.time)} for point in checkpoints]
    }


def checkpoints_document(checkpoints: Sequence[Checkpoint]) -> Document:
    if not checkpoints:
        return [Paragraph(span("There is no checkpoint yet. `nightledger checkpoint` makes one."))]
    rows = [
        [
            span(point.seq, "strong"),
            span(date_and_time(point.time)),
            span((point.session or "")[:8]),
            span(
                point.label
                + (f" (turn:{point.turn})" if point.turn else "")
                + ("" if point.restorable else ", pruned")
            ),
        ]
        for point in checkpoints
    ]
    return [Table(rows, ("Record", "Time", "Session", "Label"))]


def make_checkpoint(project: Project, label: str | None) -> tuple[int, str]:
    label = preview(label or "") or "checkpoint"
    if record_number(label) is not None or turn_number(label) is not None:
        raise NightledgerError(f"The label {label!r} would be read as a number. Add a word to it.")
    draft = Draft(kind=Kind.CHECKPOINT, facts=Facts(checkpoint=label))
    return remote.send(project, RecorderCommand(draft=draft)).seq, label


def session_at(store: Store, prefix: str | None, point: str | int | None) -> str:
    """The session that is named, else that of the record that the point names, else the default."""
    seq = record_number(str(point))
    if prefix is None and seq is not None:
        record = next(store.records(seq), None)
        if record and record.seq == seq:
            named = (name for change in record.facts.changes for name in change.cause.sessions)
            if session := record.session or next(named, None):
                return session
    return store.find_session(prefix)


def resolve_point(store: Store, session: str | None, point: str) -> int:
    """A record's number, `turn:N` for the end of a session's Nth turn, or a checkpoint's label."""
    seq = _find_point(store, session, point)
    check_restorable(store, seq)
    return seq


def start_point(store: Store, session: str | None, point: str | None) -> int:
    """The point that is given, or else the session's start."""
    if point is not None:
        return resolve_point(store, session, point)
    seq = max(store.audit(session or "").first_seq, 0)
    check_restorable(store, seq)
    return seq


def _find_point(store: Store, session: str | None, point: str) -> int:
    seq, turn = record_number(point), turn_number(point)
    if seq is not None:
        if seq > store.last_seq:
            raise NightledgerError(f"There is no record {seq}. `nightledger log` lists them.")
        return seq
    if session and turn is not None:
        ends = store.audit(session).turn_ends
        if turn not in ends:
            raise NightledgerError(
                f"The session has no finished turn {turn}. `nightledger checkpoints` lists them."
            )
        return ends[turn]
    label = preview(point)
    for record in store.with_facts("checkpoint"):
        if record.facts.checkpoint == label and record.session in (None, session):
            return record.seq
    gone = ", or it was pruned" if first_restorable(store) else ""
    raise NightledgerError(
        f"{point!r} is not a record's number, `turn:N` or a checkpoint's label{gone}. "
        "`nightledger checkpoints` lists the points."
    )


def record_number(point: str) -> int | None:
    return int(point.lstrip("#")) if re.fullmatch(r"#?[0-9]{1,15}", point) else None


def turn_number(point: str) -> int | None:
    match = re.fullmatch(r"turn[:= ]?([0-9]{1,9})", point.lower())
    return int(match[1]) if match else None
