"""Findings about the record itself."""

from nightledger.audit.findings import Code, Finding
from nightledger.ledger.chain import ChainReport, ChainState, Fault
from nightledger.ledger.records import Gap

_CODES = {
    Fault.CUT: Code.CHAIN_TRUNCATED,
    Fault.UNSIGNED: Code.SIGNATURE_INVALID,
    Fault.FOREIGN_KEY: Code.SIGNATURE_INVALID,
}


def chain_findings(chain: ChainReport) -> list[Finding]:
    if damage := chain.damage:
        key = f"chain.{damage.fault}" if chain.records else "chain.gone"
        params = {"seq": damage.seq, "count": damage.missing}
        return [Finding(_CODES.get(damage.fault, Code.CHAIN_BROKEN), key, params, seq=damage.seq)]
    if chain.state is ChainState.UNKNOWN and chain.records:
        return [Finding(Code.RECORDING_GAP, "chain.no-tip")]
    return []


def gap_finding(gap: Gap, seq: int | None, session: str | None) -> Finding:
    """`seq` is None for events that still wait in the spool."""
    params: dict[str, str | int] = {"reason": gap.reason.rstrip("."), "count": gap.events}
    if not gap.spilled:
        return Finding(Code.RECORDING_GAP, "gap.missing", params, seq=seq, session=session)
    key = "gap.waiting" if seq is None else "gap.spilled"
    return Finding(Code.EVENTS_SPILLED, key, params, seq=seq, session=session)
