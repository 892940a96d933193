"""An OpenAI-compatible server that answers 50 ms after a request arrives, in its own process."""

import json
import multiprocessing
import time
from contextlib import contextmanager

from tests.support import loopback
from tests.support.scripted_ollama import question
from tests.support.scripted_openai import streams

LATENCY = 0.05


def _reply(kind, chunks):
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nTransfer-Encoding: chunked\r\n\r\n"
    return (head + "".join(f"{len(each):x}\r\n{each}\r\n" for each in (*chunks, ""))).encode()


class _Exchange(loopback.Exchange):
    protocol_version = "HTTP/1.1"  # connections stay open, as on real servers
    disable_nagle_algorithm = True

    def parse_request(self):
        self.due = time.perf_counter() + LATENCY
        return super().parse_request()

    def do_GET(self):
        self.wfile.write(_reply("application/json", [json.dumps({"data": [{"id": "alpha"}]})]))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        *events, end = streams(question(body))
        lines = [*(f"data: {json.dumps(event)}" for event in events), end]
        reply = _reply("text/event-stream", [f"{line}\n\n" for line in lines])
        time.sleep(max(0, self.due - time.perf_counter()))
        self.wfile.write(reply)


@contextmanager
def slow_server():
    """Gives its address."""
    with loopback.Server(("127.0.0.1", 0), _Exchange) as server:
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever)
        process.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            process.kill()
