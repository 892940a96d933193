"""The time and the peak memory of ten ARC questions by likelihood, loading included.

    .venv/bin/python -m tests.benchmarks.quantised DATA FILE.gguf [EARLIER_CHECKOUT]

The file is given to an Ollama of our own, and scored there by this checkout and by the earlier one.
Memory is the most that the command, its children and Ollama held together.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from studio.store.project_file import ProjectFile
from tests.support.real_ollama import RealOllama

COMMAND = (sys.executable, "-c", "import sys, studio.cli; sys.exit(studio.cli.main(sys.argv[1:]))")


def memory_of_children():
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return total


def measure(checkout, data, spec, project):
    questions = ("--benchmark", "arc", "--shots", "0")
    source = Path(data, "arc", "ARC-Challenge-Test.jsonl").absolute()
    make = [*COMMAND, "new", project, *questions, "--from", source]
    subprocess.run(make, cwd=checkout, check=True, capture_output=True)
    run, began, peak = ("run", project, "--model", spec, "--limit", "10"), time.perf_counter(), 0
    with subprocess.Popen([*COMMAND, *run], cwd=checkout, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory_of_children())
            time.sleep(0.2)
    seconds = time.perf_counter() - began
    with closing(ProjectFile.open(project)) as file:
        frozen = file.runs.latest()
        first = next(iter(file.runs.results(frozen))).answer
    print(f"{checkout}: {seconds:.0f} s, {peak / 1e9:.2f} GB at peak, of which {frozen.memory}")
    print("The first question:", first.loglikelihoods or first.problem, flush=True)


def main(data, gguf, *earlier):
    with tempfile.TemporaryDirectory() as folder, RealOllama(Path(folder)) as ollama:
        ollama.create("model", f"FROM {Path(gguf).absolute()}")
        for at, checkout in enumerate((Path(__file__).parents[2], *earlier)):
            project = Path(folder, f"{at}.evalstudio")
            measure(checkout, data, f"ollama:model@http://{ollama.address}", project)


if __name__ == "__main__":
    main(*sys.argv[1:])
