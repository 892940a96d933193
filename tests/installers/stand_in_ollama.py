"""Stands in for `ollama serve`. It starts a runner as Ollama does, and leaves `started.json`."""

import ctypes
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit


class NoModels(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"models": []}')


runner = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
has_window = os.name == "nt" and bool(ctypes.windll.kernel32.GetConsoleWindow())
facts = {"processes": [os.getpid(), runner.pid], "console_window": has_window}
Path("started.json").write_text(json.dumps(facts))
HTTPServer(("127.0.0.1", urlsplit(os.environ["OLLAMA_HOST"]).port), NoModels).serve_forever()
