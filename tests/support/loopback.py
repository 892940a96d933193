"""An HTTP server on a free loopback port, for as long as its `with` block lasts."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server(ThreadingHTTPServer):
    request_queue_size = 64
    daemon_threads = False


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        size = int(self.headers.get("Content-Length", 0))
        with contextlib.suppress(ConnectionError):  # the client may have cancelled
            self.body = self.rfile.read(size)
            if len(self.body) == size:
                self.server.owner.respond(self)

    do_POST = do_DELETE = do_HEAD = do_GET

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
    port = 0  # any; after the first time, the same again

    def __enter__(self):
        self.closing = getattr(self, "closing", None) or threading.Event()
        self._servers = getattr(self, "_servers", [])
        self._server = Server(("127.0.0.1", self.port), Exchange)
        self.port = self._server.server_port
        self._server.owner = self
        self._servers.append(self._server)
        self.address = f"127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()
        return self

    def stop_listening(self):
        """Until it is entered again. Replies that are under way go on."""
        self._server.shutdown()
        self._server.socket.close()
        self._thread.join()

    def __exit__(self, *error):
        self.closing.set()
        self.stop_listening()
        for server in self._servers:
            server.server_close()
