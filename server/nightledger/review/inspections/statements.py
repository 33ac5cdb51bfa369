"""Something that the agent said of its work, and that the record contradicts or does not back.

Also tests that were left failing, whatever it said.
"""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.checks.judging import Problem
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    problems = session.judgement.problems
    return session.unreviewed(problem_finding(problem, session.id) for problem in problems)


def problem_finding(problem: Problem, session: str) -> Finding:
    return Finding(
        Code(problem.code), problem.key, problem.params, seq=problem.seq, session=session
    )
