"""Starting the Ollama program on this computer."""

import atexit
import os
import subprocess
import time
from contextlib import closing, suppress

import psutil

from studio.backends.ollama import catalogue
from studio.backends.ollama.backend import Ollama
from studio.core.control import JobControl
from studio.core.errors import ServerUnreachable, StudioError
from studio.core.system.folders import data_folder

DOWNLOAD_PAGE = "https://ollama.com/download"
SECONDS_TO_START = 60
_started: list[subprocess.Popen[bytes]] = []


def start(program: str, address: str, control: JobControl) -> None:
    """Start Ollama and wait until it answers. It runs until the app ends."""
    log = data_folder() / "ollama.log"
    with closing(Ollama(address=address)) as backend:
        connection = backend.connection
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("wb") as output:
                process = subprocess.Popen(
                    [program, "serve"],
                    env=os.environ | {"OLLAMA_HOST": str(connection.url)},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise StudioError(f"Ollama could not be started: {error.strerror}.") from error
        _started.append(process)
        deadline = time.monotonic() + SECONDS_TO_START
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(ServerUnreachable):
                connection.run(lambda: catalogue.installed_models(connection), control)
                return
            control.sleep(0.2)
    raise StudioError(
        "Ollama did not start. The details hold what it said.",
        log.read_text(encoding="utf-8", errors="replace")[-4000:],
    )


@atexit.register
def stop_started() -> None:
    while _started:
        process = _started.pop()
        # Windows ends Ollama without warning, which would leave its models' processes in memory.
        runners = psutil.Process(process.pid).children() if process.poll() is None else []
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        for runner in runners:
            with suppress(psutil.NoSuchProcess):
                runner.kill()
