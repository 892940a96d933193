"""A hub with one small model, for downloads that start from nothing and for those that break."""

import hashlib
import threading

from tests.support.loopback import LoopbackServer

REPO = "example/tiny"
REVISION = "c0ffee" + "0" * 34


class ScriptedHub(LoopbackServer):
    def __init__(self):
        self.files = {
            "config.json": b"{}",
            "model.safetensors": bytes(3_000_000),
            "pytorch_model.bin": b"the same weights again",
            "modeling_custom.py": b"raise SystemExit",
            "onnx/config.json": b"{}",
            "tokenizer.json": b"[]",
        }
        self.models, self.datasets = {}, {}  # the files of each further one, by its name
        self.token = ""  # if there is one, no file is given without it
        self.fetched = []
        self.stall_on, self.stall_at = None, 0
        self.hang_up = False  # close the connection once, instead of stalling
        self.starts = {}
        self.stalled = threading.Event()

    def respond(self, exchange):
        path = exchange.path.partition("?")[0]
        repos = {REPO: self.files} | self.models | self.datasets
        repo = next((name for name in repos if name in path), None)
        files = repos.get(repo)
        signed_in = exchange.headers["Authorization"] == f"Bearer {self.token}"
        if path == "/api/whoami-v2":
            exchange.send_json({"name": "someone"}, 200 if signed_in else 401)
        elif self.token and not signed_in and "/resolve/" in path:
            exchange.begin(401, {"X-Error-Code": "GatedRepo", "Content-Length": 0})
        elif repo is None:
            exchange.begin(404, {"X-Error-Code": "RepoNotFound"})
        elif "/tree/" in path:
            exchange.send_json(
                [
                    {"type": "file", "path": name, "size": len(data), "oid": _hash(data)}
                    for name, data in files.items()
                ]
            )
        elif path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in files]
            exchange.send_json({"id": repo, "sha": REVISION, "siblings": siblings})
        else:
            name = path.partition("/resolve/")[2].partition("/")[2]
            self._send_file(exchange, name, files[name])

    def _send_file(self, exchange, name, data):
        start = int((exchange.headers["Range"] or "bytes=0-").removeprefix("bytes=").rstrip("-"))
        headers = {
            "X-Repo-Commit": REVISION,
            "ETag": _hash(data),
            "Content-Length": len(data) - start,
        }
        ranged = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"} if start else {}
        exchange.begin(206 if start else 200, headers | ranged)
        if exchange.command == "GET":
            self.fetched.append(name)
            self.starts[name] = start
            stalls = name == self.stall_on
            exchange.wfile.write(data[start : self.stall_at if stalls else None])
            if stalls and self.hang_up:
                self.stall_on, exchange.close_connection = None, True
            elif stalls:
                self.stalled.set()
                self.closing.wait(60)


def _hash(data):
    return hashlib.sha1(data).hexdigest()
