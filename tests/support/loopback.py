"""An HTTP server on a free loopback port, for as long as its `with` block lasts."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with contextlib.suppress(ConnectionError):  # the client may have cancelled
            self.server.owner.respond(self)

    do_POST = do_HEAD = do_GET

    def begin(self, status=200, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, data, status=200):
        self.begin(status)
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, *arguments):
        pass


class LoopbackServer:
    def __enter__(self):
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
        self._server.owner = self
        self._server.daemon_threads = False
        self.address = f"127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()
