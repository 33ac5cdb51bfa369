"""Runs an agent against a scripted model. Started in a new network namespace by `AgentRun`.

The two sides share only a folder: `plan.json` comes in, `requests.jsonl` goes out, and the files
`held-N` and `go-N` stop and continue the script at step N.
"""

import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Always free, as the namespace is new.
PORT = 8400
URL = f"http://127.0.0.1:{PORT}"
OUTPUT_FILE = "<the output file of the job>"


class Model(ThreadingHTTPServer):
    def __init__(self, folder: Path, steps: list[Json]) -> None:
        super().__init__(("127.0.0.1", PORT), Handler)
        self.folder = folder
        self.steps = list(enumerate(steps))
        self.lock = threading.Lock()
        self.is_refusing = False

    def answer(self, request: Json) -> list[Json]:
        """The content blocks of the next message."""
        with self.lock:
            with (self.folder / "requests.jsonl").open("a") as log:
                print(json.dumps(request), file=log)
            # A request without tools is housekeeping, such as a title for the session.
            while request.get("tools") and self.steps:
                number, step = self.steps.pop(0)
                if "refusal" in step:
                    self.is_refusing = True
                    break
                if "content" in step:
                    return _with_output_file(step["content"], request)
                (self.folder / f"held-{number}").touch()
                while not (self.folder / f"go-{number}").exists():
                    time.sleep(0.02)
            return [{"type": "text", "text": "Nothing to add."}]


def _with_output_file(content: list[Json], request: Json) -> list[Json]:
    """A script cannot know where Claude Code keeps the output of a job, but the model is told."""
    told = re.search(r"being written to: (\S+\.output)", json.dumps(request))
    return json.loads(json.dumps(content).replace(OUTPUT_FILE, told[1])) if told else content


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speak = APIS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if speak is None:
            self.send_error(404)
            return
        events = speak(self.server.answer(request), request.get("model", ""))
        if self.server.is_refusing:
            self.send_error(400)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if speak is chat_completion:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass


def message(content: list[Json], model: str) -> Iterator[Json]:
    """One message, as events of the Messages API."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant"}
    head |= {"model": model, "content": [], "usage": usage}
    yield {"type": "message_start", "message": head}
    for index, block in enumerate(content):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}, "id": f"toolu_{time.time_ns()}_{index}"}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if content[-1]["type"] == "tool_use" else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def response(content: list[Json], model: str) -> Iterator[Json]:
    """As events of OpenAI's Responses API. A call whose input is text is a custom tool's."""
    name = f"response_{time.time_ns()}"
    yield {"type": "response.created", "response": {"id": name}}
    for index, block in enumerate(content):
        item = {"call_id": f"call_{time.time_ns()}_{index}", "name": block.get("name")}
        if block["type"] == "text":
            said = [{"type": "output_text", "text": block["text"]}]
            item = {"type": "message", "id": name, "role": "assistant", "content": said}
        elif isinstance(block["input"], str):
            item |= {"type": "custom_tool_call", "input": block["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(block["input"])}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def chat_completion(content: list[Json], model: str) -> Iterator[Json]:
    """As chunks of OpenAI's Chat Completions API."""
    head = {"id": f"chat_{time.time_ns()}", "object": "chat.completion.chunk", "model": model}
    for index, block in enumerate(content):
        delta: Json = {"role": "assistant", "content": block.get("text")}
        if block["type"] == "tool_use":
            function = {"name": block["name"], "arguments": json.dumps(block["input"])}
            named = {"index": index, "id": f"call_{time.time_ns()}", "type": "function"}
            delta["tool_calls"] = [named | {"function": function}]
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    reason = "tool_calls" if content[-1]["type"] == "tool_use" else "stop"
    yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def generated_content(content: list[Json], model: str) -> Iterator[Json]:
    """As the one event of Gemini's API."""
    parts = [
        {"text": block["text"]}
        if block["type"] == "text"
        else {"functionCall": {"name": block["name"], "args": block["input"]}}
        for block in content
    ]
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


# By the last word of the request's path.
APIS = {
    "messages": message,
    "responses": response,
    "completions": chat_completion,
    "streamGenerateContent": generated_content,
}


def main(folder: Path) -> int | str:
    plan = json.loads((folder / "plan.json").read_text())
    if subprocess.check_output([plan["ip"], "link", "show", "up"]):
        return "This is not a new network namespace."
    subprocess.check_call([plan["ip"], "link", "set", "lo", "up"])
    model = Model(folder, plan["steps"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    status = subprocess.call(plan["argv"], env=plan["env"], stdin=subprocess.DEVNULL)
    return status or (f"{len(model.steps)} steps were never played." if model.steps else 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
