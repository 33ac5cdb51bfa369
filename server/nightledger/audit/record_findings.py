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
    if chain.lost_end:
        return [Finding(Code.RECORDING_GAP, "chain.lost-end")]
    if chain.unchecked and not chain.signed:
        first, last = chain.unchecked[-1]
        return [Finding(Code.RECORDING_GAP, "chain.other-home", {"first": first, "last": last})]
    if chain.state is ChainState.UNKNOWN and chain.records:
        return [Finding(Code.RECORDING_GAP, "chain.no-tip")]
    return []


def handover_findings(chain: ChainReport) -> list[Finding]:
    """One at each record where a known key took over from one that is not."""
    return [
        Finding(Code.RECORDING_GAP, "chain.handover", {"first": first, "last": last}, seq=last + 1)
        for first, last in (chain.unchecked if chain.signed else chain.unchecked[:-1])
    ]


def gap_finding(gap: Gap, seq: int | None, session: str | None) -> Finding:
    """`seq` is None for events that still wait in the spool."""
    params: dict[str, str | int] = {"reason": gap.reason.rstrip("."), "count": gap.events}
    if not gap.spilled:
        return Finding(Code.RECORDING_GAP, "gap.missing", params, seq=seq, session=session)
    key = "gap.waiting" if seq is None else "gap.spilled"
    return Finding(Code.EVENTS_SPILLED, key, params, seq=seq, session=session)
