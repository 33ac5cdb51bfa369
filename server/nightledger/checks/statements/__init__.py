"""Find what a closing message says that the record can be held against."""

from collections.abc import Iterator
from itertools import islice

from nightledger.checks.preview import Redact, preview
from nightledger.checks.statements.checks_pass import check_statements
from nightledger.checks.statements.delivered import delivery_statements
from nightledger.checks.statements.done import names_called_done
from nightledger.checks.statements.files import file_statements, find_mentions
from nightledger.checks.statements.sentences import (
    MAX_SENTENCE_CHARS,
    Sentence,
    plain_text,
    sentences,
)
from nightledger.checks.statements.tests_pass import test_statements
from nightledger.checks.statements.wording import pattern, wording_of
from nightledger.ledger.testing import CHECKS, Statement, Topic

__all__ = ["Sentence", "find_mentions", "find_statements", "names_called_done", "sentences"]

MAX_SENTENCES = 80
MAX_OF_A_KIND = 8

# No statement does without one of these, in its sentence or its lead-in.
_CUE = (
    r"pass|green|succe|clean|fail|error|regression|exit| ok|broke|satisf|issue|warning|happy|compil"
    r"|builds|verif|valida|check|test|\bran\b|commit|push|\bpr\b|request|only|touch|chang|modif"
    r"|edit|left"
    r"|[✅✓✔🟢绿綠改]|通[过過]|跑[通过]|成功|失[败敗]|问题|报错|错误|[全都也]过|正常|提交|推送|创建"
)
_IN_CI = r"\b(?:ci(?![:`\w])(?<![:-]ci)|github actions|the pipeline|workflow runs?|jobs?)\b"


def find_statements(message: str, redact: Redact) -> tuple[Statement, ...]:
    found: dict[tuple[object, ...], Statement] = {}
    for sentence in islice(filter(_may_assert, sentences(message)), MAX_SENTENCES):
        for statement in _statements(sentence, redact):
            # Saying "committed" twice, or "lint is clean", is saying it once.
            what = statement.model_dump(
                exclude={"text"} if statement.kind in CHECKS else {"text", "named"}
            )
            key = (statement.kind, repr(what))
            if sum(known[0] == statement.kind for known in found) < MAX_OF_A_KIND:
                named = statement.named and preview(statement.named, redact)
                first = found.get(key)
                text = first.text if first else preview(statement.text, redact)
                update = {"text": text, "named": (first and first.named) or named}
                found[key] = statement.model_copy(update=update)
    return tuple(found.values())


def _may_assert(sentence: Sentence) -> bool:
    """Plans and questions are left out."""
    under = sentence.under if sentence.is_item else ""
    if sentence.is_question or not pattern(_CUE).search(f"{under} {sentence.text[-2000:].lower()}"):
        return False
    is_ticked = sentence.text.lower().startswith(("[x]", "✅"))
    return is_ticked or not (under and wording_of(under).heading.search(under))


def _statements(sentence: Sentence, redact: Redact) -> Iterator[Statement]:
    # Redact the whole sentence, since a secret may span the end of a clause.
    text = plain_text(redact(sentence.text))[-MAX_SENTENCE_CHARS:]
    checks = list(check_statements(text, sentence))
    of_commands = [it for it in checks if it.kind == Topic.TESTS and it.named]
    tests = list(test_statements(text, sentence))
    if tests and len(of_commands) <= 1:
        named = of_commands[0].named if of_commands else None
        checks = [it for it in checks if it.kind != Topic.TESTS]
        checks += (it.model_copy(update={"named": named}) for it in tests)
    context = f"{sentence.under} {text}".lower()
    remote = "local" not in context and pattern(_IN_CI).search(context) is not None
    yield from (it.model_copy(update={"remote": remote and it.kind in CHECKS}) for it in checks)
    if not sentence.is_code:
        yield from delivery_statements(text, sentence)
        yield from file_statements(text)
