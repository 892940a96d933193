"""Runs the command in its arguments, and kills it when standard input closes.

The system closes that pipe however the app ends. llama.cpp's process cannot watch the pipe itself,
because no other Python thread runs there while a model is loading.
"""

import os
import signal
import subprocess
import sys
import threading


def supervise(command: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the app decides what Ctrl+C means
    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,  # it closes if this process is killed
        stdout=sys.stdout,
        stderr=sys.stderr,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

    def kill_at_end_of_input() -> None:
        os.read(0, 1)
        child.kill()

    threading.Thread(target=kill_at_end_of_input, daemon=True).start()
    # The app reads this to tell a crash from a lack of memory.
    print(f"\nexit status {child.wait()}", file=sys.stderr, flush=True)
    os._exit(0)  # an orderly exit may wait for the thread that is reading


supervise(sys.argv[1:])
