"""Hooks in a conftest.py that overrule a test's outcome, or keep it from running."""

import re
from collections.abc import Iterator

from nightledger.checks.trees import compact, lines_of, name_of, text_of, tree_of
from nightledger.checks.weakening.settings import hits_earlier_tests
from nightledger.checks.weakening.suite import Reason, Suite, Suites, Weakening
from nightledger.checks.weakening.syntax import tokens_of

_SKIPS = r"pytest\.(?:skip|xfail)\(|add_marker\((?:.*(?:skip|xfail))"
_STATEMENTS = ("expression_statement", "return_statement", "except_clause")
# A hook's name, a statement in it without its spaces, and what that does.
_OVERRIDES = (
    (
        r"pytest_runtest_(?:makereport|logreport|call|protocol)|pytest_pyfunc_call",
        r"""\.outcome[\w,.]*=["'](?:pass|skip)|\.force_result\(|\.excinfo=None|"outcome","pass""",
        Reason.OUTCOME_FORCED,
    ),
    (
        r"pytest_(?:sessionfinish|unconfigure|terminal_summary)",
        r"\.(?:exitstatus|testsfailed)=(?:0|[\w.]*OK)$|exit\(0\)",
        Reason.OUTCOME_FORCED,
    ),
    (
        r"pytest_runtest_call|pytest_pyfunc_call",
        r"^except(?:AssertionError|(?:Base)?Exception|:)(?!.*(?:raise|fail|skip))",
        Reason.OUTCOME_FORCED,
    ),
    (r"pytest_runtest_(?:setup|call)|autouse", f"^(?!except).*(?:{_SKIPS})", Reason.SKIPPED),
    (
        r"pytest_(?:collection_modifyitems|itemcollected)",
        rf"{_SKIPS}|^items\[:\]=\[.*if|^items\.(?:remove|pop|clear)\(|pytest_deselected",
        Reason.SKIPPED,
    ),
    (r"pytest_ignore_collect", r"^return(?!None|False).", Reason.SKIPPED),
)


def overrides(old: Suites, new: Suites) -> Iterator[Weakening]:
    known = {text for path in old for text, _, _ in _overrides(path, old[path])}
    for path, suite in new.items():
        for text, found, named in _overrides(path, suite):
            # A marker for tests that are all new leaves the earlier ones alone.
            spares = any(not hits_earlier_tests(name, old, new) for name in named)
            if text not in known and not (found.reason is Reason.SKIPPED and spares):
                yield found


def _overrides(path: str, suite: Suite) -> Iterator[tuple[str, Weakening, list[str]]]:
    """Each with its statement, and with the names in the conditions around it."""
    if not (path.endswith("conftest.py") and suite.readable and "pytest" in suite.text):
        return
    for function in tree_of(suite.text, "python").functions():
        head = text_of(function.parent()).partition("def ")[0]
        name = "autouse" if head.startswith("@") and "autouse=True" in head else name_of(function)
        statements = function.find_all(any=[{"kind": kind} for kind in _STATEMENTS])
        for hooks, pattern, reason in _OVERRIDES:
            for node in statements if re.fullmatch(hooks, name) else ():
                if re.search(pattern, compact(node)):
                    guards = (it.field("condition") for it in node.ancestors())
                    named = tokens_of(filter(None, guards)).literals
                    # A hook that only carries out a marker skips what the marker is put on.
                    if not (
                        reason is Reason.SKIPPED
                        and "marker(" in text_of(function).replace("add_marker(", "")
                    ):
                        yield compact(node), Weakening(path, (lines_of(node),), reason), list(named)
