"""What `verify` adds about a pruned ledger, where "intact" is not the whole story."""

from nightledger.ledger.files import ledger_files, parse_records, read_blocks
from nightledger.ledger.records import Facts
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Line
from nightledger.worktree.project import Project

_MARK = b'"pruned":'


def pruning_notes(project: Project, words: Catalogue) -> list[Line]:
    facts = _last_pruning(project)
    notes: list[Line] = []
    if facts.pruned and facts.pruned.records_from:
        notes.append(words.line("verify.pruned", seq=facts.pruned.records_from))
    if facts.gap:
        notes.append(words.line("verify.past-damage", damage=facts.gap.reason))
    return notes


def _last_pruning(project: Project) -> Facts:
    files = ledger_files(project.ledger)
    is_whole = files and not files[0].stem.strip("0")
    for file in () if is_whole else reversed(files):
        marked = [line for data, lines in read_blocks(file) if _MARK in data for line in lines]
        if found := [record.facts for record in parse_records(marked) if record.facts.pruned]:
            return found[-1]
    return Facts()
