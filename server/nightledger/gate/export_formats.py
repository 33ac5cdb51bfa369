"""A receipt's content in other tools' formats."""

from collections.abc import Mapping

from nightledger.ledger.receipt import Receipt, ReceiptFile, ReceiptPart, ReceiptSession
from nightledger.ledger.records import WRITTEN_OR_GENERATED, Origin
from nightledger.report.as_json import Json
from nightledger.report.document import printable

IN_TOTO_PAYLOAD = "application/vnd.in-toto+json"

_PROVIDERS = {"claude": "anthropic", "gpt": "openai", "gemini": "google"}


def in_toto_statement(receipt: Receipt, sha256: Mapping[str, str], commit: str | None) -> Json:
    """`commit` is given if it has all the changes. `sha256` has the files whose bytes are known."""
    subjects: list[Json] = [{"name": "HEAD", "digest": {"gitCommit": commit}}] if commit else []
    for file in receipt.files:
        if file.after:
            known = {"sha256": sha256[file.path]} if file.path in sha256 else {}
            digest = {"gitBlob": file.after.id} | known
            subjects.append({"name": printable(file.path), "digest": digest})
    files = [file.model_dump(exclude_defaults=True) for file in receipt.files]
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": subjects,
        "predicateType": "urn:nightledger:receipt:v1",
        "predicate": receipt.summary.model_dump(exclude_defaults=True) | {"files": files},
    }


def trace_record(receipt: Receipt, identifier: str, commit: str | None, prefix: str) -> Json:
    """Agent Trace 0.1.0. Its paths start at the repository's top, which `prefix` leads from."""
    summary = receipt.summary
    sessions = {session.id: session for session in summary.sessions}
    folder = "" if prefix == "." else f"{prefix}/"
    return {
        "version": "0.1.0",
        "id": identifier,
        "timestamp": summary.created,
        **({"vcs": {"type": "git", "revision": commit}} if commit else {}),
        "tool": {"name": "nightledger", "version": summary.version},
        "files": [
            {"path": folder + file.path, "conversations": conversations}
            for file in receipt.files
            if (conversations := _conversations(file, sessions))
        ],
        "metadata": {"nightledger": {"base": summary.base, "sessions": list(sessions)}},
    }


def _conversations(file: ReceiptFile, sessions: Mapping[str, ReceiptSession]) -> list[Json]:
    return [
        {
            "contributor": _contributor(part, sessions),
            "ranges": [{"start_line": first, "end_line": last} for first, last in part.lines],
        }
        for part in file.parts
        if part.lines
    ]


def _contributor(part: ReceiptPart, sessions: Mapping[str, ReceiptSession]) -> Json:
    """An idle change need not be a person's: an agent that is not recorded looks the same."""
    if part.origin not in WRITTEN_OR_GENERATED:
        return {"type": "human" if part.origin == Origin.HUMAN else "unknown"}
    model = next((sessions[name].model for name in part.sessions if name in sessions), None)
    if model is None:
        return {"type": "ai"}
    provider = _PROVIDERS.get(model.partition("-")[0])
    return {"type": "ai", "model_id": f"{provider}/{model}" if provider else model}
