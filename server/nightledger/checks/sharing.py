"""A line has one output. Give each summary in it to the command that printed it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nightledger.checks.deliveries import DeliveryCommand
from nightledger.checks.formats import Tally, read_tallies
from nightledger.checks.plans import CheckPlan, add_announced, shows_old_output
from nightledger.checks.tools import TOOLS, WRAPPER, Tool
from nightledger.ledger.testing import Topic
from nightledger.shell import Flow, Script, View

# Of a program that is not known to check anything, only the ends of the output are read.
_GLANCE_CHARS = 8000


@dataclass
class LineStep:
    """One command of the line that may have made checks. `status` is its own, if that is known."""

    plan: CheckPlan
    delivery: DeliveryCommand | None
    flow: Flow
    status: int | None
    view: View
    tallies: list[Tally] = field(default_factory=list)

    @property
    def has_printed(self) -> bool:
        return any(tally.tool is not WRAPPER for tally in self.tallies)

    def tallies_of(self, kind: Topic) -> list[Tally]:
        return [
            tally
            for tally in self.tallies
            if kind in tally.tool.kinds or (tally.tool is WRAPPER and self.is_to_blame(kind))
        ]

    def is_to_blame(self, kind: Topic) -> bool:
        """Whether the command's failure is a failure of this kind of check."""
        named = self.plan.check.kinds
        if self.plan.check.tool.kinds or named == (kind,) or kind is Topic.SCRIPT:
            return True
        return self.plan.pure and [*self.plan.kinds] == [kind]

    def may_print(self, tool: Tool) -> bool:
        own = self.plan.check.tool
        return own is tool or (own.delegates and own.language in (None, tool.language))


def share_output(steps: Sequence[LineStep], script: Script, text: str) -> None:
    seen = [step for step in steps if step.view is not View.NONE]
    if shows_old_output(script):
        seen = [step for step in seen if step.plan.kinds]
    if not seen:
        return
    if not any(step.plan.kinds for step in seen) and len(text) > 2 * _GLANCE_CHARS:
        text = f"{text[:_GLANCE_CHARS]}\n{text[-_GLANCE_CHARS:]}"
    # What no command is named for is put down to the likeliest script, or else to a hook.
    scripts = sorted(
        (step for step in seen if step.plan.check.tool.delegates),
        key=lambda step: (not step.plan.open_ended, bool(step.plan.kinds), not step.delivery),
    )
    if len(seen) == 1 or (scripts and not any(step.plan.kinds for step in seen)):
        for step in scripts[:1]:
            add_announced(step.plan, text)
    echoed = "\n".join(
        " ".join(command.argv[1:])
        for command in script.commands
        if command.program in ("echo", "printf")
    )[:2000]
    # A script in any language may start any test runner.
    tools = [
        tool
        for tool in TOOLS
        if tool.output
        and ((scripts and Topic.TESTS in tool.kinds) or any(it.may_print(tool) for it in seen))
    ]
    tallies = read_tallies(text, [*tools, WRAPPER], echoed.__contains__)
    groups: dict[tuple[int, ...], list[Tally]] = {}
    for tally in tallies:
        if takers := _takers(tally, seen, scripts):
            members = tuple(at for at, step in enumerate(seen) if any(step is it for it in takers))
            groups.setdefault(members, []).append(tally)
    for members, group in groups.items():
        _deal([seen[at] for at in members], group)


def _takers(tally: Tally, seen: Sequence[LineStep], scripts: Sequence[LineStep]) -> list[LineStep]:
    tool = tally.tool
    if tool is WRAPPER:
        checking = [step for step in seen if step.plan.kinds or step.plan.open_ended]
        return checking if len(checking) == 1 else []
    kind = tool.kinds[0]
    of_kind = [step for step in seen if kind in step.plan.kinds and step.may_print(tool)]
    if of_kind:
        return [
            step for step in of_kind if tool in step.plan.tools or not step.plan.tools
        ] or of_kind
    # A compiler's complaint may be any tool's, so only a line of its own shows that a tool ran.
    is_telling = tally.counted or tally.verdict or (kind is Topic.TESTS and tally.failures)
    is_own = tool.output is not None and bool(tool.output.ok) and kind is not Topic.TESTS
    if not (is_telling or (is_own and tally.failing)):
        return []
    if any(step.plan.check.tool is tool for step in seen):
        return []
    for step in scripts:
        # Tests may print anything.
        if kind is Topic.TESTS or (
            step.may_print(tool) and Topic.TESTS not in step.plan.check.kinds
        ):
            step.plan.kinds[kind] = None
            return [step]
    return []


def _deal(steps: Sequence[LineStep], tallies: Sequence[Tally]) -> None:
    if len(steps) == 1:
        steps[0].tallies += tallies
    elif len(tallies) <= len(steps) and Topic.TESTS in tallies[0].tool.kinds:
        for step, tally in zip(steps, tallies, strict=False):
            step.tallies.append(tally)
    else:
        # Nothing marks where one run's summaries end, so keep the verdict and drop the numbers.
        failing = [tally for tally in tallies if tally.failing]
        names = [name for tally in failing for name in tally.failures]
        if failing or any(tally.passed or tally.verdict for tally in tallies):
            for step in steps:
                if step.status != 0:
                    tool = (failing or tallies)[0].tool
                    step.tallies.append(Tally(tool, verdict=not failing, failures=names))
