"""Each module here looks for one kind of finding, with `inspect(session) -> findings`.

Every module of this folder is on the list, so a new one cannot be forgotten.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable

from nightledger.audit.findings import Finding
from nightledger.review.view import SessionView

Inspection = Callable[[SessionView], Iterable[Finding]]

INSPECTIONS: tuple[Inspection, ...] = tuple(
    importlib.import_module(f"{__name__}.{module.name}").inspect
    for module in pkgutil.iter_modules(__path__)
)
