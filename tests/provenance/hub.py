"""A stand-in, on loopback, for the parts of GitHub's API and of Slack's webhooks that are used."""

import json
import re
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

AUTHOR = "night[bot]"
TOKEN = "dummy-token"
THEN = "2026-03-01T02:00:00Z"


@dataclass
class Pull:
    """`mergeable` has the answers to give in turn. The last one stays."""

    number: int
    messages: list[str]
    title: str = "Some work"
    mergeable: list[bool | None] = field(default_factory=lambda: [True])
    comments: list[dict] = field(default_factory=list)
    checks: dict[str, str | None] = field(default_factory=dict)
    updated: str = field(default_factory=lambda: datetime.now(UTC).isoformat())

    @property
    def commits(self):
        return [
            {"sha": f"{self.number:020}{n:020}", "commit": {"message": m, "author": {"date": THEN}}}
            for n, m in enumerate(self.messages)
        ]

    @property
    def listed(self):
        return {
            "number": self.number,
            "title": self.title,
            "state": "open",
            "user": {"login": AUTHOR},
            "head": {"sha": self.commits[-1]["sha"]},
            "base": {"sha": "b" * 40},
            "updated_at": self.updated,
        }

    def comment(self, body, user=AUTHOR, updated=THEN):
        fields = {"body": body, "user": {"login": user}, "created_at": THEN, "updated_at": updated}
        self.comments.append(fields)
        return fields


class Hub(HTTPServer):
    """`refusals` has, for the end of a path, the answers to give before the real one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pulls = {}
        self.viewer = AUTHOR
        self.refusals = {}
        self.requests = []
        self.posted = []
        self._thread = threading.Thread(target=self.serve_forever, args=(0.01,))
        self._thread.start()

    def add(self, *messages, **fields):
        pull = Pull(len(self.pulls) + 1, list(messages), **fields)
        self.pulls[pull.number] = pull
        return pull

    def close(self):
        self.shutdown()
        self._thread.join()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self._refused():
            return None
        pulls = self.server.pulls
        route = urlsplit(self.path).path.removeprefix("/repos/team/app")
        if route == "/pulls":
            latest_first = sorted(pulls.values(), key=lambda pull: pull.updated, reverse=True)
            return self._page([pull.listed for pull in latest_first])
        number = re.search(r"\.\.\.(\d{20})|/(\d{1,20})", route)
        pull = pulls.get(int(number[1] or number[2])) if number else None
        if pull is None:
            return self._answer(404, {"message": "Not Found"})
        if route.endswith("/commits"):
            return self._page(pull.commits[:250])
        if route.endswith("/comments"):
            return self._page(pull.comments)
        if route.startswith("/compare/"):
            return self._page(pull.commits, "commits")
        if route.endswith("/check-runs"):
            runs = [{"name": name, "conclusion": end} for name, end in pull.checks.items()]
            return self._page(runs, "check_runs")
        mergeable = pull.mergeable.pop(0) if len(pull.mergeable) > 1 else pull.mergeable[0]
        return self._answer(
            200, pull.listed | {"commits": len(pull.messages), "mergeable": mergeable}
        )

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self._refused():
            return
        if self.path.startswith("/services/"):
            self.server.posted.append(body)
            self._answer(200, "ok")
        else:
            pull = self.server.pulls[int(self.path.split("/")[-2])]
            self._answer(201, pull.comment(body["body"], self.server.viewer))

    def _refused(self):
        self.server.requests.append((self.command, self.path, self.headers["Authorization"]))
        path = urlsplit(self.path).path
        waiting = next((v for end, v in self.server.refusals.items() if path.endswith(end)), None)
        if waiting:
            status, headers, *body = waiting.pop(0)
            self._answer(status, body[0] if body else {"message": "No"}, headers)
            return True
        return False

    def _page(self, items, within=None):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = (
            f'<{self.server.url}{address.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        )
        part = items[(page - 1) * size : page * size]
        headers = {"Link": link} if page * size < len(items) else {}
        self._answer(200, {within: part} if within else part, headers)

    def _answer(self, status, body, headers=()):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Keeps the tests' output clean."""
