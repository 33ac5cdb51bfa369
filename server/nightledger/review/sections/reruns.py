"""How the recorded tests went when `debrief --verify` ran them again."""

from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item
from nightledger.review.debrief import Debrief
from nightledger.review.step_views import run_json, run_line

RANK = 20


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    return [Item(run_line(run, words)) for run in debrief.reruns]


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {"reruns": [run_json(run) for run in debrief.reruns]}
