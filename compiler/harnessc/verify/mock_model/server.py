"""The scripted model's server, on loopback."""

import json
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harnessc.verify.mock_model.apis import APIS, event_stream
from harnessc_targets.spec.probe import Json, ModelRequest, ToolCall


class MockModel(ThreadingHTTPServer):
    """Answers every request with what `answer` returns for it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer: Callable[[ModelRequest], ToolCall | None] = lambda request: None
        self.faults: list[BaseException] = []
        self._turns = 0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reply(self, path: str, body: Json) -> tuple[str, str] | None:
        """The content type and the text of the answer, or None if no API has this path."""
        api = next((api for api in APIS if api.path.search(path)), None)
        if api is None:
            return None
        request = api.read(path, body)
        with self._lock:
            self._turns += 1
            whole, events = api.answer(self.answer(request), f"call_{self._turns}", request.model)
        if body.get("stream") or "alt=sse" in path:
            return "text/event-stream", event_stream(events)
        return "application/json", json.dumps(whole)

    def handle_error(self, request: Any, client_address: Any) -> None:
        fault = sys.exception()
        if fault and not isinstance(fault, ConnectionError):
            self.faults.append(fault)

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_GET(self) -> None:
        self._send(("application/json", '{"data": [{"id": "mock"}]}') if self.path.endswith("/v1/models") else None)

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = None
        with suppress(ValueError):
            body = json.loads(content)
        self._send(self.server.reply(self.path, body) if isinstance(body, dict) else None)

    def _send(self, reply: tuple[str, str] | None) -> None:
        kind, text = reply or ("application/json", "{}")
        self.send_response(200 if reply else 404)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps the access log off the terminal."""
