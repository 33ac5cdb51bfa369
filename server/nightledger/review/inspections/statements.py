"""Something that the agent said of its tests, and that the recorded runs do not back."""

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
