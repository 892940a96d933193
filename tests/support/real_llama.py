"""A real llama-server on a free loopback port."""

import contextlib
import subprocess
import time

import httpx

from tests.support.loopback import free_port


@contextlib.contextmanager
def llama_server(model_file, log, context=2048, projector=None):
    """Yields the address."""
    port = free_port()
    command = [
        "llama-server",
        "-m",
        model_file,
        "--offline",
        "--port",
        str(port),
        "-c",
        str(context),
        *(("--mmproj", projector) if projector else ()),
    ]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [*command, "--host", "127.0.0.1", "-np", "1", "-t", "1"], stdout=output, stderr=output
        ) as process,
    ):
        try:
            while process.poll() is None:
                with contextlib.suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                time.sleep(0.1)
            assert process.poll() is None, log.read_text()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
