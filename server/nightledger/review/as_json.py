"""The night as JSON. These fields are a public interface: add to them, and never change one."""

from nightledger.report.as_json import Json, verdict_json
from nightledger.report.catalogue import Catalogue
from nightledger.review.debrief import Debrief
from nightledger.review.night import Coverage, Night
from nightledger.review.sections import SECTIONS


def debrief_json(debrief: Debrief, words: Catalogue) -> Json:
    data = {"session": debrief.session, **verdict_json(debrief.chain, debrief.findings, words)}
    for section in SECTIONS.values():
        data |= section.fields(debrief, words)
    return data


def night_json(night: Night, words: Catalogue) -> Json:
    """`verdict` and `findings` cover the night, and the fields beside them the default session."""
    if night.coverage is Coverage.SESSION:
        found = verdict_json(night.chain, night.findings, words)
        return debrief_json(night.default, words) | found
    chosen = night.default
    sessions: list[Json] = [
        debrief_json(it, words) | {"worktree": folder} for folder, it in night.by_worktree
    ]
    whole = verdict_json(night.chain, night.findings, words) | {"sessions": sessions}
    if night.coverage is Coverage.PERIOD:
        changes = [{**c, "session": it["session"]} for it in sessions for c in it["changes"]]
        return {"session": chosen.session, "changes": changes} | whole
    default = next(data for data, it in zip(sessions, night.sessions, strict=True) if it is chosen)
    return {name: value for name, value in default.items() if name != "worktree"} | whole
