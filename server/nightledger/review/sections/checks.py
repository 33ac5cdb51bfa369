"""How the person's own checks went under `debrief --verify`."""

from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document
from nightledger.review.debrief import Debrief
from nightledger.review.own_run_views import check_blocks, checks_json

RANK = 22


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    return check_blocks(debrief.checks, words)


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {"checks": checks_json(debrief.checks)}
