"""The wait for a run, each part beside a peer:

    xvfb-run -a python -m tests.benchmarks.speed [PART…] [--bert-score PYTHON]

PYTHON is an environment with bert-score 0.3.13 and transformers 4.57. `ollama` must be on the PATH.
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

import httpx

import studio
from studio.backends.builtin.backend import Builtin
from studio.backends.ollama.replies import chat_body
from studio.backends.servers import Server, Servers
from studio.core.control import JobControl
from studio.core.ids import new_id
from studio.core.runs.answer import Measurement
from studio.core.setup.model import Model, Settings
from studio.core.system.bundled import EXAMPLES
from studio.engine import hub
from studio.exchange.project_text.reader import read_project
from studio.operations.run import record
from studio.operations.run.requests import planned_requests
from studio.scoring.comparer import BATCH_SIZE, CleanedTexts, TextComparer
from studio.scoring.metrics import RAW_BERTSCORES
from studio.scoring.recipes import PRESETS
from studio.store.project_file import ProjectFile
from tests.benchmarks import speed_peers as peers
from tests.benchmarks.echo_server import echo_server
from tests.support.gguf_models import converted
from tests.support.projects import EXACT, echo_project, reference, run
from tests.support.real_ollama import CHATML, ONE_THREAD, RealOllama

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LATENCY = 0.05
folder = Path(tempfile.mkdtemp())


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run_time(project, servers):
    with closing(ProjectFile.create(folder / f"{new_id()}.evalstudio", project)) as file:
        return timed(
            lambda: record.run(file, project, project, servers, JobControl(), lambda _: None)
        )


def example(name, spec, cases, repeats, **settings):
    project = read_project(EXAMPLES / name / "project.yaml").project
    free_text = next(each for each in project.scenarios if each.answer.kind == "text")
    scenario = replace(free_text, cases=free_text.cases[:cases], recipe=EXACT)
    return replace(
        project,
        scenarios=(scenario,),
        models=(Model(spec, settings=Settings(**settings)),),
        repeats=repeats,
    )


def ollama(_):
    project = example("support-inbox", "ollama:small", 20, 3, max_tokens=40)
    bodies = [
        chat_body(replace(request, repeat=slot.repeat), False)
        for request, slots in planned_requests(project, 0)
        for slot in slots
    ]
    with RealOllama(folder) as real, httpx.Client(timeout=60, trust_env=False) as http:
        real.import_model("small", hub.downloaded_folder(SMALL))

        def bare():
            for body in bodies:
                http.post(f"http://{real.address}/api/chat", json=body).raise_for_status()

        def afresh(measure, *arguments):
            """So that neither side finds the other's prompt in the cache."""
            other = {"messages": [{"role": "system", "content": "Hi"}], "stream": False}
            http.post(f"http://{real.address}/api/chat", json=bodies[0] | other)
            return measure(*arguments)

        servers = Servers(real.address)
        pairs = [(afresh(run_time, project, servers), afresh(timed, bare)) for _ in range(7)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(
        f"Ollama, {len(bodies)} answers: {ours:.2f} s against {theirs:.2f} s: "
        f"{median(a / b for a, b in pairs):.3f}×, from {sorted(round(a / b, 2) for a, b in pairs)}"
    )


def llama(_):
    """Run it with OMP_NUM_THREADS=1, because that is what Ollama's copy of the model is given."""
    file = converted(SMALL)
    project = example("support-inbox", f"llama:{file}", 20, 5, max_tokens=40)
    bodies = [
        chat_body(replace(request, model="small", repeat=slot.repeat), False) | {"stream": False}
        for request, slots in planned_requests(project, 0)
        for slot in slots
    ]

    def ours():
        with closing(ProjectFile.create(folder / f"{new_id()}.evalstudio", project)) as made:
            seconds = timed(lambda: run(made))
            timings = [each.answer.timing for each in made.runs.results(made.runs.latest())]
        loading = sum(each.load_seconds or 0 for each in timings)
        return seconds - loading, sum(each.answer_tokens for each in timings)

    with RealOllama(folder) as real, httpx.Client(timeout=60, trust_env=False) as http:
        real.create("small", f"FROM {file}\n{CHATML}{ONE_THREAD}")

        def bare():
            url = f"http://{real.address}/api/chat"
            http.post(url, json=bodies[0] | {"messages": [{"role": "system", "content": "Hi"}]})
            began = time.perf_counter()
            tokens = sum(http.post(url, json=body).json()["eval_count"] for body in bodies)
            return time.perf_counter() - began, tokens

        (seconds, tokens), (theirs, their_tokens) = ours(), bare()
    print(
        f"llama.cpp, {len(bodies)} answers: {seconds:.1f} s for {tokens} tokens, against "
        f"{theirs:.1f} s for {their_tokens}: {theirs / seconds:.2f}×"
    )


def parallel(_):
    with echo_server(LATENCY) as url:
        project = echo_project([f"w{n}" for n in range(400)], (f"openai:alpha@{url}",), repeats=5)
        servers = Servers(added=(Server("openai", url, parallel=8),))
        taken, ideal = median(run_time(project, servers) for _ in range(3)), 2000 * LATENCY / 8
    print(
        f"8 at a time, 2,000 answers: {taken:.2f} s against an ideal {ideal:.2f} s: "
        f"{ideal / taken:.1%}"
    )


def builtin(_):
    for name, settings in (
        ("api-naming", {"max_tokens": 48}),
        ("support-inbox", {"max_tokens": 40, "temperature": 0.3}),
        ("support-inbox", {"max_tokens": 40}),
    ):
        project = example(name, f"builtin:{SMALL}", 2, 20, **settings)
        asked = [request for request, _ in planned_requests(project, 0)]
        with closing(Builtin()) as engine:

            def ask(request, repeats=20):
                requests = [replace(request, repeat=n + 1) for n in range(repeats)]
                engine.respond(requests, JobControl(), lambda _: None, lambda *_: None)

            ours = 0
            for each in asked:
                ask(replace(each, messages=each.messages[-1:]), 1)  # so that no start is cached
                ours += timed(lambda each=each: ask(each))
        theirs = peers.in_child(
            sys.executable,
            "generate",
            str(hub.downloaded_folder(SMALL)),
            [chat_body(each, False) for each in asked],
        )
        print(
            f"Built in, {name}, {settings}: {ours:.2f} s against {theirs:.2f} s: "
            f"{theirs / ours:.1f}×"
        )


def bertscore(arguments):
    recipe = PRESETS["identifier"].recipe
    rows = [
        CleanedTexts.of(row["answer"], row["expected"], recipe)
        for row in reference("sampled-answers.jsonl")
    ]
    with closing(TextComparer(JobControl())) as measurer:
        found, distinct = {}, list(dict.fromkeys(rows))

        def score(some):
            for at in range(0, len(some), BATCH_SIZE):
                found.update(
                    measurer.complete(
                        dict.fromkeys(some[at : at + BATCH_SIZE], Measurement()),
                        set(RAW_BERTSCORES),
                    )
                )

        loading = timed(lambda: score([CleanedTexts("warm", ("up",), recipe.encoder)]))
        ours = median(timed(lambda: score(distinct)) for _ in range(3))
    peer = peers.in_child(
        arguments.bert_score, "bert_score", [(row.answer, row.expected) for row in rows]
    )
    off = max(
        abs(found[row].values["bert-f-raw"] - value)
        for row, value in zip(rows, peer["values"], strict=True)
    )
    print(
        f"BERTScore: {ours:.2f} s (and {loading:.1f} s to load). One call: {peer['one']:.2f} s, "
        f"{peer['one'] / ours:.1f}×. "
        f"A call each: {peer['each']:.1f} s, {peer['each'] / ours:.0f}×. Values within {off:.0e}"
    )


def window(_):
    compileall.compile_dir(Path(studio.__file__).parent, quiet=1)  # as an install does

    def start(code):
        return timed(lambda: subprocess.run([sys.executable, "-c", code], check=True))

    pairs = [
        (start(peers.UNTIL_SHOWN + peers.OUR_WINDOW), start(peers.UNTIL_SHOWN + peers.BARE_WINDOW))
        for _ in range(15)
    ]
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(f"Window: {ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f}×")


def stalls(_):
    command = [sys.executable, "-m", "tests.benchmarks.stalls", str(folder)]
    print("Longest stalls in a run, ms:", json.loads(subprocess.check_output(command)))


if __name__ == "__main__":
    parts = {
        each.__name__: each
        for each in (ollama, llama, parallel, builtin, bertscore, window, stalls)
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--bert-score", default=sys.executable)
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given)
