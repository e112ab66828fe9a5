"""An operator's booking endpoint, whose behaviour each request chooses through its `metadata`."""

import contextlib
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.service.processes import PATIENCE, wait_until


class Operator(ThreadingHTTPServer):
    """`metadata` may hold `answer` (JSON or text), `code`, `hold` (wait for `release`) and `drop`."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/book"
        self.posts = defaultdict(list)
        self.gates = defaultdict(threading.Event)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def wait_for(self, session):
        return wait_until(lambda: self.posts[session], "the booking to be posted")[0]

    def release(self, session):
        self.gates[session].set()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        action = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        gate, wishes = self.server.gates[action["session_id"]], action["metadata"]
        self.server.posts[action["session_id"]].append(action | {"headers": dict(self.headers)})
        if wishes.get("hold"):
            gate.wait(PATIENCE)
        if wishes.get("drop"):
            return
        answer = wishes.get("answer", {"status": "confirmed", "reference": "OP-4711"})
        body = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(wishes.get("code", 200))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
