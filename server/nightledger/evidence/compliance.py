"""Hold a project's files against the manifest, and against the reviews in its ledger."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from nightledger.errors import NightledgerError
from nightledger.evidence import files
from nightledger.evidence.manifest import (
    BaselineDifference,
    Compliance,
    differences,
    read_manifest,
)
from nightledger.evidence.predicates import Measurement, Predicate, measure
from nightledger.facts.paths import is_named
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Review
from nightledger.names import BASELINE_FILE
from nightledger.store.store import Store
from nightledger.worktree.project import Project

_HOW_TO_PIN = "Pin some files with `nightledger baseline pin PATH…`."


def check_baseline(
    store: Store, measuring: Callable[[Predicate], Measurement] | None = None
) -> Compliance:
    """This only reads. The ledger has the declarations."""
    project = store.project
    try:
        pins = read_manifest(project.root)
    except files.AbsentError as error:
        return Compliance(problem=files.UnreadableError(BASELINE_FILE, error.problem, _HOW_TO_PIN))
    except files.UnreadableError as error:
        return Compliance(problem=error, is_damaged=True)
    if not pins:
        return Compliance(problem=files.UnreadableError(BASELINE_FILE, "pins no file", _HOW_TO_PIN))
    found = list(differences(pins, measuring or functools.partial(measure, project)))
    with contextlib.suppress(NightledgerError, OSError):
        found = list(_with_reviews(store, found)) if found else found
    return Compliance(len(pins), tuple(found))


def reviewed_contents(project: Project, paths: Sequence[str]) -> dict[str, str]:
    """For a review of some paths: the pinned files there that differ, each with a keyed digest."""
    try:
        pins = {
            name: it for name, it in read_manifest(project.root).items() if is_named(name, paths)
        }
    except files.UnreadableError:
        return {}
    found = differences(pins, functools.partial(measure, project))
    return {difference.path: load_keys().digest(difference.content) for difference in found}


def _with_reviews(
    store: Store, found: Sequence[BaselineDifference]
) -> Iterator[BaselineDifference]:
    """A damaged ledger excuses nothing, as the review may be what was forged."""
    records = () if store.chain.damage else store.with_facts("review")
    reviews: list[Review] = [record.facts.review for record in records if record.facts.review]
    keys = load_keys() if reviews else None
    for difference in found:
        digest = keys and keys.digest(difference.content)
        fitting = [review for review in reviews if review.baselines.get(difference.path) == digest]
        yield replace(difference, review=max(fitting, key=lambda it: it.accepted, default=None))
