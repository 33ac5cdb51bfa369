"""Commands with which a person looks at a change and settles it."""

import re

from nightledger.audit.findings import Finding
from nightledger.errors import NightledgerError
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import LinesOption, Numbers, One, Strings, Text
from nightledger.names import short_name
from nightledger.report.as_json import Json
from nightledger.report.catalogue import count_of
from nightledger.review import accepting, originals, settings_edits
from nightledger.review.accept_views import review_json
from nightledger.review.line_review import accept_lines
from nightledger.review.night import night_of
from nightledger.store.store import Store


async def accept(
    call: CommandCall,
    *,
    path: Strings = (),
    lines: LinesOption = None,
    seq: Numbers = (),
    all: bool = False,
    session: Text = None,
) -> Json:
    paths, seqs = call.relative(path), seq
    if all and (paths or seqs):
        raise NightledgerError("Say what to accept: some paths, `seq`, or else `all`.")
    if not (paths or seqs or all or lines or session):
        session = await call.folder.work(lambda store: store.find_session(None))
        name = short_name(session)
        question = f"This accepts all that session {name} did. Mark it as reviewed?"
        if not await call.confirm(question, "Mark as reviewed"):
            return review_json([], call.words)
    if lines and len(paths) != 1:
        raise NightledgerError("`lines` needs one `path`.")

    def record(store: Store) -> list[Finding]:
        if lines:
            return accept_lines(store, paths[0], lines, session)
        return accepting.accept(store, paths, seqs, session)

    cleared = await call.folder.work(record)
    call.say(f"Accepted. This cleared {count_of(len(cleared), 'finding')}.")
    return review_json(cleared, call.words)


async def original(call: CommandCall, *, path: One, session: Text = None) -> Json:
    path = call.file(path)
    return {"text": await call.folder.work(lambda it: originals.original_text(it, session, path))}


async def show_diff(
    call: CommandCall, *, path: Strings = (), session: Text = None, line: int | None = None
) -> Json:
    """Of the whole night, unless a session is named. It opens at `line` of the file."""
    paths, night = call.relative(path), call.folder.picture.night

    def made(store: Store) -> str:
        return originals.net_diff(store, night_of(store, session) if session else night, paths)

    if diff := await call.folder.work(made):
        call.show("changes.diff", diff, line and _row_for(diff, line))
    else:
        call.say("The agents have left no change there.")
    return {"diff": diff}


async def trust_named_writes(call: CommandCall) -> Json:
    await call.folder.work(settings_edits.trust_named_writes)
    call.say("From now on, a command claims the files that it plainly names as its targets.")
    return {"shell_writes": "named"}


async def add_to_scope(call: CommandCall, *, path: One) -> Json:
    path = call.file(path)
    glob = await call.folder.work(lambda store: settings_edits.add_to_scope(store, path))
    call.say(f"Added {glob} to the scope.")
    return {"glob": glob}


async def treat_as_generated(call: CommandCall, *, path: One) -> Json:
    path = call.file(path)
    glob = await call.folder.work(lambda store: settings_edits.treat_as_generated(store, path))
    call.say(f"Changes to {glob} now count as generated.")
    return {"glob": glob}


def _row_for(diff: str, line: int) -> int:
    """Where the part of a diff begins that has this line of the new file."""
    heads = (re.match(r"@@ -\S+ \+(\d+)", row) for row in diff.split("\n"))
    return max((at for at, head in enumerate(heads) if head and int(head[1]) <= line), default=0)
