import subprocess
import sys

from studio.backends.ollama import program

SERVER = (
    "import subprocess, sys, time;"
    "runner = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']);"
    "print(runner.pid, flush=True); time.sleep(60)"
)


def test_stopping_ollama_stops_the_runners_that_it_leaves_behind(monkeypatch):
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        monkeypatch.setattr(program, "_started", [server])
        program.stop_started()
        # The runner shares this pipe, which therefore closes only when both have ended.
        assert server.communicate(timeout=20)[0] == b""
