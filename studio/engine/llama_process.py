"""Starting, watching and stopping the child process in which llama.cpp serves one model."""

import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass

import psutil

from studio.core.control import JobControl
from studio.core.errors import Cancelled
from studio.engine.peak_memory import peak_memory

# -P: never import from whatever folder the app was started in.
_PYTHON = (sys.executable, "-P", "-m")


@dataclass(frozen=True, slots=True, kw_only=True)
class LlamaOptions:
    model: str
    projector: str
    adapters: tuple[str, ...]
    context: int  # tokens, for all the slots together
    slots: int
    full_window_cache: bool  # layers with a sliding window cache every token
    layers: int
    repack: bool  # rearranging the weights for the processor takes seconds, and speeds up answers
    least_memory: int  # the model is not loaded unless this many bytes are free


class NotEnoughMemory(Exception):
    def __init__(self, free: int) -> None:
        super().__init__(free)
        self.free = free


class LoadingFailed(Exception):
    """The process ended before it served. The message is the end of its log."""


class LlamaProcess:
    """A running server. Making one loads the model, and returns when that is done."""

    def __init__(self, options: LlamaOptions, control: JobControl) -> None:
        self.options, self._resources = options, ExitStack()
        self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        server = (*_PYTHON, "studio.engine.child.llama_server", json.dumps(asdict(options)))
        self._supervisor = self._resources.enter_context(
            subprocess.Popen(
                [*_PYTHON, "studio.engine.child.supervisor", *server],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        )
        assert self._supervisor.stdin
        assert self._supervisor.stdout
        try:
            with control.interruptible(self._supervisor.stdin.close):
                line = self._supervisor.stdout.readline()
            if control.stopped:
                raise Cancelled
            if not line.endswith(b"\n"):
                raise LoadingFailed(self.log)
            if "free_memory" in (reply := json.loads(line)):
                raise NotEnoughMemory(reply["free_memory"])
        except BaseException:
            self.close()
            raise
        self.address: str = reply["address"]
        self.key: str = reply["key"]
        self.pid: int = reply["pid"]
        self.on_gpu: int = reply["on_gpu"]  # bytes

    @property
    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()[-4000:].decode(errors="replace")

    def last_words(self) -> str:
        """The log of a process that is ending, with its exit status if that comes in time."""
        with suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(2)
        return self.log

    @property
    def memory(self) -> int | None:
        """The most bytes that the process has taken, on a GPU and off it, unless it has gone."""
        try:
            resident = peak_memory(self.pid)
        except psutil.Error:
            return None
        # A Mac's GPU uses the process's own memory, which must not count twice.
        return max(resident, self.on_gpu) if sys.platform == "darwin" else resident + self.on_gpu

    @property
    def has_ended(self) -> bool:
        return self._supervisor.poll() is not None

    def close(self) -> None:
        """This closes the supervisor's input, and waits until the memory has been given back."""
        self._resources.close()
