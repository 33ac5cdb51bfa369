"""What `watch` prints: each piece of news on a line of its own."""

from collections.abc import Iterator

from nightledger.names import short_name
from nightledger.report.as_json import Json, finding_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Span, plain
from nightledger.report.entries import entries_of, entry_messages, entry_title
from nightledger.report.findings import verdict_line
from nightledger.review.watching import News


def news_json(news: News, words: Catalogue) -> Iterator[Json]:
    yield from (finding_json(finding, words) for finding in news.findings)
    for end in news.turn_ends:
        yield {
            "event": "turn-end",
            "session": end.session,
            "seq": end.seq,
            "time": end.ts,
            "verdict": news.night.verdict,
            "findings": news.night.counts,
        }


def news_lines(news: News, words: Catalogue) -> Iterator[str]:
    for entry in entries_of(news.findings):
        said = (span for line in entry_messages(entry, words, 1) for span in (Span("  "), *line))
        yield plain([*entry_title(entry, words, with_session=True), *said])
    verdict = list(verdict_line(news.night.findings, words))
    for end in news.turn_ends:
        yield words.text("watch.turn-end", session=short_name(end.session), verdict=verdict)
