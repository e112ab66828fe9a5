"""A proxy in front of a real server, which loses or refuses the requests that it is told to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOST = "lost"


class Relay(ThreadingHTTPServer):
    """Each of `faults` befalls one request: LOST drops the server's answer, and a status stands in for the server."""

    def __init__(self, server, *faults):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/behind/a/prefix"
        self.target = server.http
        self.faults = list(faults)
        self.requests = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        self.server.requests += 1
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            return self.answer(fault, {"Retry-After": "1"} if fault == 429 else {}, b"<h1>A proxy's page</h1>")
        _, prefix, path = self.path.partition("/behind/a/prefix")
        if not prefix:
            return self.answer(404, {}, b"")
        response = self.server.target.request(self.command, path, content=body, headers=dict(self.headers))
        if fault != LOST:
            self.answer(response.status_code, response.headers, response.content)

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
