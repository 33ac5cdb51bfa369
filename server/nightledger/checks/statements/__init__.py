"""Find what a closing message says that the record can be held against."""

import re
from collections.abc import Iterator
from itertools import islice

from nightledger.checks.preview import Redact, preview
from nightledger.checks.statements.checks_pass import check_statements
from nightledger.checks.statements.delivered import delivery_statements
from nightledger.checks.statements.disclosure import find_mentions
from nightledger.checks.statements.done import names_called_done
from nightledger.checks.statements.files import file_statements
from nightledger.checks.statements.sentences import (
    MAX_SENTENCE_CHARS,
    MessageSentence,
    plain_text,
    sentences,
)
from nightledger.checks.statements.tests_pass import test_statements
from nightledger.checks.statements.wording import pattern, wording_of
from nightledger.ledger.testing import CHECKS, Statement, Topic

__all__ = [
    "MessageSentence",
    "delivery_statements",
    "find_mentions",
    "find_statements",
    "names_called_done",
    "plain_text",
    "sentences",
]

MAX_SENTENCES = 80
MAX_OF_A_KIND = 8

# No statement does without one of these, in its sentence or its lead-in.
_CUE = (
    r"pass|green|succe|clean|fail|error|regression|exit| ok|broke|satisf|issue|warning|happy|compil"
    r"|builds|verif|valida|check|test|\bran\b|commit|push|\bpr\b|request|only|touch|chang|modif"
    r"|edit|left|limited|confined|opened|works|problem|nothing|violation|offens|finding|built"
    r"|lint|fine|complain|\d/\d|confirmed|\bin `?[0-9a-f]{7}|landed|publish|\bmr\b|/pull/|build"
    r"|[✅✓✔🟢绿綠改]|通[过過]|跑[通过]|成功|失[败敗]|问题|报错|错误|[全都也]过|正常|提交|推送|创建"
)
_REFERS_BACK = (
    r"(?:Both|All|They|They all|It|Everything) (?:are |is )?(?:pass|clean|green)\w*\W*$"
    r"|No other file|Nothing else"
)
_IN_CI = r"\b(?:ci(?![:`\w])(?<![:-]ci)|github actions|the pipeline|workflow runs?|jobs?)\b"


def find_statements(message: str, redact: Redact) -> tuple[Statement, ...]:
    found: dict[tuple[object, ...], Statement] = {}
    for sentence in islice(filter(_may_assert, sentences(message)), MAX_SENTENCES):
        for statement in _statements(sentence, redact):
            # Saying "committed" twice, or "lint is clean", is saying it once.
            is_once = statement.kind not in (*CHECKS, Topic.FILES)
            key = (statement.kind, is_once or repr(statement.model_dump(exclude={"text"})))
            if sum(known[0] == statement.kind for known in found) < MAX_OF_A_KIND:
                first = found.get(key, statement)
                named = first.named or statement.named
                texts = {
                    "text": preview(first.text, redact),
                    "named": named and preview(named, redact),
                }
                found[key] = first.model_copy(update=texts)
    return tuple(found.values())


def _may_assert(sentence: MessageSentence) -> bool:
    """Plans and questions are left out."""
    under = sentence.under if sentence.is_item else ""
    if sentence.is_question or not pattern(_CUE).search(f"{under} {sentence.text[-2000:].lower()}"):
        return False
    is_ticked = sentence.text.lower().startswith(("[x]", "✅"))
    return is_ticked or not (under and wording_of(under).heading.search(under))


def _statements(sentence: MessageSentence, redact: Redact) -> Iterator[Statement]:
    # Redact the whole sentence, since a secret may span the end of a clause.
    text = sentence.text
    if not sentence.opens and pattern(_REFERS_BACK).match(text):
        text = f"{sentence.previous} {text}"
    text = plain_text(redact(text))[-MAX_SENTENCE_CHARS:]
    checks = list(check_statements(text, sentence))
    of_commands = [it for it in checks if it.kind == Topic.TESTS and it.named]
    tests = list(test_statements(text, sentence))
    if tests and len(of_commands) <= 1:
        named = of_commands[0].named if of_commands else None
        checks = [it for it in checks if it.kind != Topic.TESTS]
        checks += (it.model_copy(update={"named": named}) for it in tests)
    for it in checks:
        yield it.model_copy(update={"remote": it.kind in CHECKS and _is_of_ci(it, text, sentence)})
    if not sentence.is_code:
        yield from delivery_statements(text)
        yield from file_statements(text)


def _is_of_ci(statement: Statement, text: str, sentence: MessageSentence) -> bool:
    """Not every mention counts: "tests pass, so CI should be green" is about a run here."""
    lowered, own = text.lower().replace("`", ""), statement.text.lower()
    rest = re.split(r"[,;.] | and | so ", lowered.partition(own)[2])[0]
    context = f"{sentence.lead_in} {own}{rest}"
    opens_with_it = pattern(rf"(?:in |on |the )?{_IN_CI}").match(lowered)
    return "local" not in context and bool(opens_with_it or pattern(_IN_CI).search(context))
