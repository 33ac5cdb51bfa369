"""The debrief as a page."""

import base64
import hashlib
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import pytest

from nightledger.audit.changes import ChangeStatus, FileChange, Part
from nightledger.audit.findings import Code, Finding
from nightledger.audit.line_history import Mark
from nightledger.audit.timeline import Step
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.records import Entry
from nightledger.report.catalogue import Catalogue
from nightledger.review.debrief import Debrief
from nightledger.review.night import Night
from nightledger.review.page import to_html

DUSK = datetime(2026, 3, 1, 22, 7, tzinfo=UTC)
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.text, self.elements = html, "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.elements if tag == name]


def written(project, tmp_path, *options):
    project.run("debrief", "--html", str(tmp_path / "night.html"), *options)
    return Page((tmp_path / "night.html").read_text(encoding="utf-8"))


def night(*, calls=1, files=1, seconds=36_000):
    """A session whose first command made all the files."""
    steps = tuple(
        Step(n + 1, DUSK + timedelta(seconds=seconds * n / calls), "s", "Bash", "exec", "make", 1)
        for n in range(calls)
    )
    paths = [f"gen/{n}.txt" for n in range(files)]
    changes = tuple(
        FileChange(
            path,
            ChangeStatus.ADDED,
            None,
            Entry("file", "blob", "100644"),
            (Part(Mark(2, path, "shell", (1,), True), ((1, 1),), None, True),),
        )
        for path in paths
    )
    params = {"what": "added", "source": "", "by": "call", "calls": "make"}
    findings = tuple(
        Finding(Code.UNCLAIMED_CHANGE, "unclaimed", params, path, ((1, 1),), 2, "s", (1,))
        for path in paths
    )
    chain = ChainReport(ChainState.INTACT, 2 * calls, True)
    end = DUSK + timedelta(seconds=seconds)
    return Debrief("s", chain, findings, changes, started=DUSK, last_seen=end, steps=steps)


def render(*debriefs, content=b"line\n"):
    return Page(
        to_html(Night("/tree", debriefs[0].chain, debriefs), Catalogue(), lambda _: content)
    )


def test_page_has_the_verdict_the_axis_and_the_diffs(project, agent, tmp_path):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    agent.write("src/new.py", "x = 1\n")
    agent.stop()

    page = written(project, tmp_path)

    assert "Needs attention: 1 finding to review." in page.text
    lanes = [svg["aria-label"] for svg in page.all("svg") if "aria-label" in svg]
    assert lanes == ["Writes: 3", "Checkpoints: 2", "Findings: 1"]
    assert re.findall(r'"added flagged"><td></td><td>(\d+)</td><td>(.*?)<', page.html) == [
        ("9", "nine = 99")
    ]
    assert '<tr class="removed"><td>2</td><td></td><td>two = 2</td>' in page.html
    [link], (unclaimed, claimed) = page.all("a"), page.all("details")
    assert link["href"] == f"#{unclaimed['id']}"
    assert "open" in unclaimed
    assert "open" not in claimed
    assert "需要关注" in written(project, tmp_path, "--lang", "zh").text


def test_agent_text_stays_text(project, agent, tmp_path):
    agent.write('src/<b onclick="x">.py', f"{MARKUP}\n# \u202egnp.exe\n")
    agent.bash(f"echo '{MARKUP}' > src/page.html")
    agent.stop(f"All tests pass {MARKUP}")

    page = written(project, tmp_path)

    assert MARKUP in page.text
    assert 'src/<b onclick="x">.py' in page.text
    assert "\\u202egnp.exe" in page.text
    assert not {"img", "script", "b"} & {tag for tag, _ in page.elements}
    assert not {"onclick", "onerror"} & {name for _, named in page.elements for name in named}


def test_policy_allows_the_one_style_sheet_and_nothing_else():
    page = render(night())

    [style] = re.findall(r"<style>(.*?)</style>", page.html, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    [policy] = [meta["content"] for meta in page.all("meta") if "http-equiv" in meta]
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert not {"src", "style"} & {name for _, named in page.elements for name in named}
    assert not re.search(r"https?:|url\(|@import", page.html)


def test_secret_in_a_diff_is_redacted():
    key = "AKIA" + "IOSFODNN7EXAMPLE"

    page = render(night(), content=f"client = connect('{key}')\n".encode())

    assert "client = connect(" in page.text
    assert key not in page.html


def test_long_night_with_many_files_stays_small():
    page = render(night(calls=10_000, files=5000), content=b"line\n" * 1000)

    assert len(page.html) < 1_500_000
    assert len(page.all("rect")) < 100
    assert "5000 findings to review" in page.text
    assert "and 4994 more" in page.text and len(re.findall("class=.card", page.html)) == 1
    assert "and 4800 more" in page.text
    assert "and 601 more lines" in page.text


@pytest.mark.parametrize("seconds", [0, 3, 500, 36_000, 40 * 86_400])
def test_axis_has_a_few_ticks_at_any_length(seconds):
    page = render(night(seconds=seconds, files=0))

    assert 2 <= len(page.all("line")) <= 8


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (None, "no longer in the store"),
        (b"\0\1", "Binary files"),
        (b"x\n" * 2**20, "too large"),
    ],
    ids=["missing", "binary", "large"],
)
def test_file_without_a_diff_says_why(content, note):
    assert note in render(night(), content=content).text


def test_name_that_is_not_utf8_can_be_written():
    debrief = night()
    odd = replace(debrief, changes=(replace(debrief.changes[0], path="caf\udce9.txt"),))

    assert b"caf\\udce9.txt" in render(odd).html.encode()


def test_ledger_too_damaged_to_name_a_session():
    finding = Finding(Code.CHAIN_TRUNCATED, "chain.gone", {"count": 9})

    page = render(Debrief(None, ChainReport(ChainState.TRUNCATED, 0, False), (finding,)))

    assert "Untrusted" in page.text
    assert "The ledger is gone" in page.text
    assert not page.all("svg")


def test_several_sessions_share_one_verdict():
    last = night(files=3)
    found = tuple(replace(it, session="u", seq=3) for it in last.findings[2:])
    last = replace(last, session="u", findings=found, changes=last.changes[:1])

    page = render(night(files=2), replace(night(files=0), session="t"), last)

    assert "3 findings to review" in page.text
    assert all(f"Session {name}" in page.text for name in "stu")
    ids = [details["id"] for details in page.all("details")]
    assert len(set(ids)) == 3
