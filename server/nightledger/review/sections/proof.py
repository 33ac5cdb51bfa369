"""Which of the agent's changes its tests notice, as `prove` found."""

from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document
from nightledger.review.debrief import Debrief
from nightledger.review.own_run_views import proof_json, proof_summary

RANK = 24


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    return proof_summary(debrief.proof, words)


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {"proof": proof_json(debrief.proof) if debrief.proof else None}
