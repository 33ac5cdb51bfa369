"""Each module here is one section of what is reported about a session.

It has `blocks(debrief, words)` for the text, under the words of `heading.MODULE`, and
`fields(debrief, words)` for the JSON. `RANK` places it. It is never cut short here: the report
does that where it must. Every module of this folder is on the list.
"""

import importlib
import pkgutil
from typing import Protocol, cast

from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document
from nightledger.review.debrief import Debrief

# Sections of this rank and above are detail. A night of several sessions has them only in full.
DETAIL = 50


class ReportSection(Protocol):
    RANK: int

    def blocks(self, debrief: Debrief, words: Catalogue) -> Document: ...

    def fields(self, debrief: Debrief, words: Catalogue) -> Json: ...


_FOUND = {
    module.name: cast(ReportSection, importlib.import_module(f"{__name__}.{module.name}"))
    for module in pkgutil.iter_modules(__path__)
}
SECTIONS = dict(sorted(_FOUND.items(), key=lambda item: item[1].RANK))
