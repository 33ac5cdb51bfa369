from datetime import date, timedelta

from lsprotocol import types

from tests.harness.project import APP
from tests.lsp.editor import editing

LOG, FILE, MANIFEST = "DECISION_LOG.md", "src/app.py", ".nightledger-baseline.json"


async def test_a_due_decision_is_a_hint_with_the_four_outcomes(project):
    old, new = (date.today() - timedelta(days) for days in (30, 10))
    project.write(LOG, f"# Log\n\n## {old} — Use SQLite\n\n## {new} — Drop IE\n")
    async with editing(project) as editor:
        await editor.shows(("decision-due", LOG))
        [hint] = editor.at(LOG)
        assert hint.severity == types.DiagnosticSeverity.Hint and "30-day" in hint.message
        assert editor.lines(LOG) == [(3, 3)]
        editor.open(LOG)
        editor.type(LOG, "New\n\n" + project.read(LOG))
        await editor.until(lambda: editor.lines(LOG) == [(5, 5)])
        assert await editor.actions(LOG, 7) == {}
        outcomes = [title.rpartition(": ")[2] for title in await editor.actions(LOG, 5)]
        assert outcomes == ["HELD", "DRIFTED", "REVERSED", "STILL UNCLEAR"]

        await editor.fix(LOG, 5, "Record the 30-day check: STILL UNCLEAR")
        await editor.shows()
        assert project.read("DECISION_OUTCOMES.md").endswith("): STILL UNCLEAR\n")


async def test_a_mismatch_shows_until_it_is_put_back_accepted_or_pinned(project):
    project.run("baseline", "pin", FILE)
    async with editing(project) as editor:
        for content, fix in (("a", None), ("b", "Accept this difference"), ("c", "Pin this")):
            project.write(FILE, content)
            await editor.shows(("baseline-mismatch", FILE))
            if fix:
                await editor.fix(FILE, 1, fix)
            else:
                project.write(FILE, APP)
            await editor.shows()
        assert project.run("baseline", "check").stdout == "COMPLIANT\n"
        project.write(MANIFEST, "{")
        await editor.shows(("baseline-mismatch", MANIFEST))
