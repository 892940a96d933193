"""Talking to the child process, one JSON object a line in each direction."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import IO, Any

from studio.core.control import JobControl
from studio.core.errors import Cancelled, ModelUnresponsive, StudioError
from studio.core.runs.run import MemoryUse


class Engine:
    """Runs jobs in a child process. Stopping a job kills the child; the next job starts another."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._resources = contextlib.ExitStack()
        self._log: IO[bytes]

    def memory_use(self, control: JobControl) -> MemoryUse | None:
        return MemoryUse(*self.call("memory", {}, control)) if self._child else None

    def call(
        self,
        job: str,
        arguments: dict[str, Any],
        control: JobControl,
        on_event: Callable[[Any], None] = lambda event: None,
    ) -> Any:
        child = self._child or self._start()
        assert child.stdin
        assert child.stdout
        with control.interruptible(child.kill), contextlib.suppress(OSError):
            child.stdin.write(json.dumps({"job": job, "arguments": arguments}).encode() + b"\n")
            child.stdin.flush()
            while (line := child.stdout.readline()).endswith(b"\n"):
                reply = json.loads(line)
                if "result" in reply:
                    return reply["result"]
                if "error" in reply:
                    raise StudioError(reply["error"], reply["details"])
                try:
                    on_event(reply["event"])
                except BaseException:
                    self.close()  # the rest of this job's replies must not reach the next
                    raise
        self._log.seek(0)
        details = self._log.read()[-4000:].decode(errors="replace")
        self.close()
        if control.stopped:
            raise Cancelled
        raise ModelUnresponsive(
            "The app's background process stopped unexpectedly, most often for lack of memory. "
            "Close other programs or choose a smaller model.",
            details,
        )

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child = None
        with contextlib.suppress(OSError):  # a request may still wait in the dead child's pipe
            self._resources.close()

    def _start(self) -> subprocess.Popen[bytes]:
        self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._child = self._resources.enter_context(
            subprocess.Popen(
                # -P: never import from whatever folder the app was started in.
                [sys.executable, "-P", "-m", "studio.engine.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        )
        return self._child
