"""The files that Nightledger keeps at the top of a project."""

SETTINGS_FILE = ".nightledger.yaml"
RECEIPTS_FOLDER = ".nightledger-receipts"
# The project's files that hold a person's word, and that Nightledger writes for them.
BASELINE_FILE, OUTCOMES_FILE = ".nightledger-baseline.json", "DECISION_OUTCOMES.md"


def short_name(session: str | None) -> str:
    """Codex's and OpenCode's ids begin with the time, so sessions of one minute begin alike."""
    name = session or "?"
    begins_with_time = name.startswith("ses_") or name[13:15] == "-7"
    return name[: 13 if begins_with_time else 8]
