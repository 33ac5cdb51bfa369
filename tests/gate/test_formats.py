"""Receipts and NightWatch's ledgers as files: the frozen samples, damage and limits."""

import codecs
import hashlib
import json
import re
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from nightledger.audit.branches.fingerprint import fingerprint
from nightledger.errors import NightledgerError
from nightledger.gate.verifying import caveats
from nightledger.ledger.nightwatch import read_nightwatch
from nightledger.ledger.receipt_file import MAX_BYTES, MAX_LINES, open_receipt, seal
from tests.gate.branches import RECEIPT, UNDECLARED, gate
from tests.harness.in_process import InProcessProject
from tests.harness.project import APP
from tests.harness.report import OUT_OF_SCOPE, Report

DATA = Path(__file__).parents[1] / "data"
SAMPLE = (DATA / "receipts/v1.jsonl").read_bytes()
LINES = SAMPLE.splitlines(keepends=True)
NIGHTWATCH = DATA / "nightwatch"
KEY = str(NIGHTWATCH / "signing.pub.pem")


@pytest.fixture
def folder(tmp_path, home):
    """No repository and no store."""
    return InProcessProject(tmp_path / "folder", home)


def test_the_frozen_receipt_still_vouches_after_its_base_has_moved(folder):
    folder.seed({"src/app.py": f"zero = 0\n{APP}", "src/old.py": "OBSOLETE = True\n"})
    folder.git("switch", "-qc", "work")
    folder.replace("src/app.py", "two = 2", "two = 22")
    folder.replace("src/app.py", "six = 6", "six = 66")
    folder.git("mv", "src/old.py", "src/kept.py")
    folder.write(".nightledger-receipts/work.jsonl", SAMPLE)
    folder.commit()
    report = Report(folder.json("attest", "--pubkey", str(DATA / "receipts/v1.pub.pem")))
    report.assert_flags(("declared-change", "src/app.py"))
    assert "Too long to edit" in report.message("declared-change")


def test_the_frozen_receipt_with_findings_still_reports_them(folder):
    folder.seed({"src/a.py": "import os\n"}).git("switch", "-qc", "work")
    folder.write("src/a.py", "import os  # noqa: F401\n")
    folder.write(RECEIPT, (DATA / "receipts/v1-findings.jsonl").read_bytes())
    folder.commit()
    key = ("--pubkey", str(DATA / "receipts/v1-findings.pub.pem"))
    assert folder.json("attest", *key)["passed"]
    found = folder.json("attest", "--strict", *key, status=1)["findings"]
    assert {(it["code"], it.get("kind"), it["severity"]) for it in found} == {
        ("shortcut", "check-silenced", "warning"),
        ("tests-unbacked", None, "warning"),
    }


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"".join(LINES[:-1]), "cut"),
        (SAMPLE[:-20], "unreadable"),
        (b"".join(LINES[1:]), "unreadable"),
        (b"".join([LINES[0], LINES[2], LINES[1]]), "misplaced"),
        (SAMPLE + LINES[-1], "misplaced"),
        (SAMPLE.replace(b'"shell"', b'"edit"'), "edited"),
        (SAMPLE.replace(b'"records":3', b'"records":2'), "edited"),
        (re.sub(rb',"sig":"[^"]*"', b"", SAMPLE), "unsigned"),
        (b"", "unreadable"),
        (b'{"v":1,"seq":0,"kind":"receipt","x":' + b"[" * 500_000, "unreadable"),
    ],
    ids=range(10),
)
def test_damage_is_named(data, fault):
    opened = open_receipt(data)
    assert (opened.receipt, opened.chain.damage.fault) == (None, fault)


def test_line_ends_and_a_byte_order_mark_are_no_damage():
    saved = codecs.BOM_UTF8 + SAMPLE.replace(b"\n", b"\r\n\r\n").rstrip()
    assert open_receipt(saved).receipt == open_receipt(SAMPLE).receipt is not None


def test_a_later_version_asks_for_an_update():
    with pytest.raises(NightledgerError, match="Update Nightledger"):
        open_receipt(SAMPLE.replace(b'{"v":1,', b'{"v":2,'))


def test_a_huge_receipt_is_refused(folder):
    folder.seed().git("switch", "-qc", "work")
    folder.write(".nightledger-receipts/big.jsonl", SAMPLE + b" " * MAX_BYTES)
    folder.write(".nightledger-receipts/long.jsonl", SAMPLE + b"\n" * MAX_LINES)
    folder.commit()
    assert folder.says("attest", status=1).count("limits of 32 MB and 50,000 lines") == 2
    said = folder.says("verify", "--ledger", ".nightledger-receipts/long.jsonl", status=1)
    assert "50,000 lines" in said


def test_verify_reads_a_receipt(folder):
    folder.write("whole.jsonl", SAMPLE)
    folder.write("cut.jsonl", b"".join(LINES[:-1]))
    resigned = seal(open_receipt(SAMPLE).receipt, ec.generate_private_key(ec.SECP256R1()))
    folder.write("other.jsonl", resigned)
    key = ("--pubkey", str(DATA / "receipts/v1.pub.pem"))
    Report(folder.json("verify", "--ledger", "whole.jsonl", *key)).assert_clean()
    assert folder.json("verify", "--ledger", "cut.jsonl", status=1)["chain"]["state"] == "truncated"
    folder.run("verify", "--ledger", "other.jsonl", *key, status=1)
    assert caveats(folder / "other.jsonl") == ["verify.no-key"]


_TEXT = st.lists(st.sampled_from([b"a\n", b"b\n", b"\n", b"}\n"]), max_size=6).map(b"".join)


@given(before=_TEXT, after=_TEXT, heads=st.tuples(_TEXT, _TEXT), tails=st.tuples(_TEXT, _TEXT))
def test_a_digest_ignores_what_lies_beyond_the_neighbours(before, after, heads, tails):
    digests = {
        fingerprint(*(b"%sfirst\n%slast\n%s" % (head, text, tail) for text in (before, after)))
        for head, tail in zip(heads, tails, strict=True)
    }
    assert len(digests) == 1


def test_verify_reads_nightwatch(folder):
    for name in ("signed", "unsigned"):
        report = folder.json("verify", "--ledger", str(NIGHTWATCH / f"{name}.jsonl"))
        assert report["chain"] == {"state": "intact", "records": 12, "signed": False}
    signed = NIGHTWATCH / "signed.jsonl"
    assert folder.json("verify", "--ledger", str(signed), "--pubkey", KEY)["chain"]["signed"]
    assert caveats(signed, Path(KEY)) == ["gate.nightwatch"]
    folder.run("verify", "--ledger", str(NIGHTWATCH / "unsigned.jsonl"), "--pubkey", KEY, status=1)

    text = signed.read_text()
    folder.write("copy.head.json", (NIGHTWATCH / "signed.head.json").read_text())
    damaged = [
        ("truncated", "".join(text.splitlines(keepends=True)[:-1])),
        ("broken", text.replace("src/calc.py", "src/evil.py")),
        ("broken", text.replace('"seq":3,', '"seq":3,"added":1,')),
        ("broken", text + "[" * 100_000),
    ]
    for state, content in damaged:
        folder.write("copy.jsonl", content)
        assert folder.json("verify", "--ledger", "copy.jsonl", status=1)["chain"]["state"] == state


def test_nightwatch_may_have_cut_an_emoji_in_half():
    body = rf'{{"meta":{{"n":1,"text":"é\ud83c"}},"prev":"{"0" * 64}","seq":0,"v":1}}'
    record = json.loads(body.replace('"n":1', '"n":1.0'))
    line = json.dumps(record | {"hash": hashlib.sha256(body.encode()).hexdigest()})
    assert read_nightwatch(line.encode(), [], None).chain.state == "intact"


def test_nightwatch_vouches_for_paths_only(folder):
    options = ("--ledger", str(NIGHTWATCH / "signed.jsonl"), "--pubkey", KEY, "--scope", "src/**")
    assert "paths only" in folder.says("attest", *options, "--changed", "src/calc.py")
    report = Report(folder.json("attest", *options, "--changed", "scripts/run.sh", status=1))
    report.assert_flags((UNDECLARED, "scripts/run.sh"), (OUT_OF_SCOPE, "scripts/run.sh"))


def test_a_nightwatch_ledger_needs_a_trusted_key_like_any_other(project):
    project.git("switch", "-q", "main")
    project.run("trust", "--pubkey", KEY)
    project.commit()
    project.git("switch", "-qc", "work")
    project.write("src/calc.py", "x = 1\n")
    for name, status in (("signed", 0), ("unsigned", 1)):
        for suffix in (".jsonl", ".head.json"):
            project.write(f"run{suffix}", (NIGHTWATCH / f"{name}{suffix}").read_bytes())
        project.commit()
        report = gate(project, "--ledger", "run.jsonl", status=status)
        assert ("signature-invalid" in report.codes) == bool(status)
