"""Whole-answer likelihood beside lm-evaluation-harness 0.4.13: same model, rows and threads.

    .venv/bin/python -m tests.benchmarks.likelihood DATA HARNESS_PYTHON [TASK…]

DATA holds the original files in mmlu/, arc/ and truthfulqa/. HARNESS_PYTHON is an interpreter that
has lm-eval installed. torch and the harness compute in 32 bits, and llama.cpp on an 8-bit file.
Loading is left out on all sides. Our time is a whole run's, with every answer committed to a
project file; the harness's is its `loglikelihood` call alone.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WORK = {
    "mmlu": ("mmlu/test/astronomy_test.csv", 32),
    "truthfulqa": ("truthfulqa/mc_task.json", 12),
    "arc": ("arc/ARC-Challenge-Test.jsonl", 3),
}


def harness():
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model = HFLM(MODEL, device="cpu", dtype="float32", batch_size=1)
    pairs = [("Warm", " up"), *json.load(sys.stdin)]
    first, *requests = (Instance("loglikelihood", {}, tuple(pair), 0) for pair in pairs)
    model.loglikelihood([first], disable_tqdm=True)
    began = time.perf_counter()
    values = [value for value, _ in model.loglikelihood(requests, disable_tqdm=True)]
    print(json.dumps([time.perf_counter() - began, values]))


def ours(project, folder):
    from contextlib import closing

    from studio.store.project_file import ProjectFile
    from tests.support.projects import run

    ticks = []
    with closing(ProjectFile.create(folder / "p.evalstudio", project)) as file:
        run(file, report=lambda progress: ticks.append((progress.done, time.perf_counter())))
        answers = [result.answer for result in file.runs.results(file.runs.get(1))]
    # The clock starts with the first answer's arrival, plus the time that its own pass took.
    first = next(at for done, at in ticks if done)
    own = next(each.timing for each in answers if each.timing.load_seconds).total_seconds
    first_pass = own * sum(answer.timing.total_seconds == own for answer in answers)
    values = [value for answer in answers for value in answer.loglikelihoods]
    return ticks[-1][1] - first + first_pass, values


def main(data, python, *tasks):
    from studio.core.setup.model import Model
    from studio.core.setup.project import Project
    from studio.exchange.benchmarks import read_benchmark
    from studio.operations.run.requests import planned_requests
    from studio.running.case_selection import runnable_part
    from tests.support.gguf_models import converted

    specs = {"torch": f"builtin:{MODEL}", "llama.cpp": f"llama:{converted(MODEL)}"}
    for name in tasks or WORK:
        source, rows = WORK[name]
        scenario = read_benchmark(name, Path(data, source))
        projects = {
            engine: runnable_part(Project(name, (scenario,), (Model(spec),)), rows)
            for engine, spec in specs.items()
        }
        pairs = [
            (request.messages[0].text, option)
            for request, _ in planned_requests(projects["torch"], 0)
            for option in request.continuations
        ]
        done = subprocess.run(
            [python, __file__], input=json.dumps(pairs), capture_output=True, text=True, check=True
        )
        theirs, expected = json.loads(done.stdout.splitlines()[-1])
        print(f"{name}: {rows} questions, {theirs:.1f} s in the harness", flush=True)
        for engine, project in projects.items():
            with tempfile.TemporaryDirectory() as folder:
                seconds, values = ours(project, Path(folder))
            worst = max(abs(a - b) for a, b in zip(values, expected, strict=True))
            ratio = f"{theirs / seconds:.1f}×"
            print(f"  {engine}: {seconds:.1f} s, {ratio}, values within {worst:.4f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else harness()
