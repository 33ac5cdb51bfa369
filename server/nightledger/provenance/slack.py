"""Post a document to one of Slack's incoming webhooks."""

import html
import time
from collections.abc import Iterator

import httpx

from nightledger.errors import NightledgerError
from nightledger.policy.redaction import preview
from nightledger.report.document import Document, Heading, Item, Paragraph, plain, printable

# Slack cuts a message off at 40,000 characters.
_MAX_CHARS = 39_000
_MAX_WAIT_SECONDS = 60
_CHECK_THE_ADDRESS = "Check that SLACK_WEBHOOK_URL is an active webhook of a channel that is open."


def post(url: str, document: Document, title: str) -> None:
    """The address is the secret, so no message names it."""
    # With these three escaped and formatting off, nothing in the text can mention or link.
    text = html.escape("\n".join([title, *_lines(document)]), quote=False)
    if len(text) > _MAX_CHARS:
        text = text[:_MAX_CHARS].rpartition("\n")[0] + "\n… cut short; run `nightledger digest`."
    body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    response = _send(url, body)
    wait = response.headers.get("retry-after", "")
    if response.status_code == 429 and wait.isdecimal() and int(wait) <= _MAX_WAIT_SECONDS:
        time.sleep(int(wait))
        response = _send(url, body)
    # A wrong address may lead to a web page, which answers 200 as well.
    is_page = response.text.lstrip().startswith("<")
    if is_page or not response.is_success:
        is_passing = response.status_code == 429 or response.is_server_error
        raise NightledgerError(
            f"Slack answered {response.status_code} "
            f"{'with a web page' if is_page else preview(response.text)[:60]}. "
            + ("Try again later." if is_passing else _CHECK_THE_ADDRESS)
        )


def _send(url: str, body: dict[str, object]) -> httpx.Response:
    try:
        return httpx.post(url, json=body, timeout=30)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NightledgerError(
            f"Slack cannot be reached ({type(error).__name__}). Check the network and "
            "SLACK_WEBHOOK_URL."
        ) from None


def _lines(document: Document) -> Iterator[str]:
    for block in document:
        if isinstance(block, Heading):
            yield f"\n{printable(block.text)}"
        elif isinstance(block, Paragraph):
            yield plain(block.line)
        elif isinstance(block, Item):
            yield f"• {plain(block.line)}"
            yield from (f"    {plain(detail)}" for detail in block.details)
