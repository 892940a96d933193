"""A run records the memory that its models took, and says when it is loading one."""

import json
import time
from contextlib import closing
from dataclasses import replace

import pytest

from studio.backends.ollama.backend import Ollama
from studio.core.control import JobControl
from studio.core.errors import Cancelled
from studio.core.runs.run import MemoryUse
from studio.core.setup.model import Model, Settings
from studio.exchange.answers.recorded import add_recorded_run
from studio.exchange.attachments import read_attachment
from studio.operations.rescore import rescore
from tests.support.files import picture
from tests.support.gguf_folders import write
from tests.support.projects import echo_project, json_lines, run, with_scenario
from tests.support.scripted_ollama import HANG, question, says

BOTH = ("ollama:alpha", "ollama:beta")
ALPHA = {(0, "ask"): MemoryUse(4000, 1000)}


def loaded(name="alpha", size=4000, **more):
    return {"name": f"{name}:latest", "size": size, "size_vram": 1000} | more


def memory_of(file, **how):
    return file.runs.get(run(file, **how).run_id).memory


def test_a_run_that_reuses_or_rescores_answers_knows_what_they_took(server, make_file):
    server.loaded = [loaded()]
    file = make_file(echo_project(models=BOTH))
    assert memory_of(file) == ALPHA
    server.loaded, asked = [], len(server.chats)
    assert memory_of(file) == ALPHA
    file.runs.delete(1)
    assert memory_of(file) == ALPHA
    assert len(server.chats) == asked
    rescore(file, file.runs.latest(), file.project, JobControl(), lambda progress: None)
    assert file.runs.latest().memory == ALPHA


def test_another_context_size_or_version_is_measured_anew(server, make_file):
    server.loaded = [loaded()]
    file = make_file(project := echo_project())
    run(file)
    server.loaded = [loaded(size=9000)]
    roomy = replace(project, models=(Model("ollama:alpha", settings=Settings(context=8192)),))
    assert memory_of(file, project=roomy)[0, "ask"].total == 9000
    assert memory_of(file, project=project) == ALPHA
    server.loaded, server.models["alpha:latest"] = [], {"digest": "a2"}
    assert memory_of(file) == {}
    assert file.runs.get(1).memory == ALPHA


def test_a_job_with_pictures_leaves_the_figure_for_texts_alone(server, make_file, tmp_path):
    server.loaded, server.capabilities = [loaded()], ["completion", "vision"]
    file = make_file(texts := echo_project(["Hi"], repeats=1))
    run(file)
    server.loaded = [loaded(size=9000)]
    name, photo = read_attachment(picture(tmp_path / "red.png"))
    case = replace(texts.scenarios[0].cases[0], values={"text": name}, files={"text": photo})
    assert memory_of(file, project=with_scenario(texts, cases=(case,)))[0, "ask"].total == 9000
    assert memory_of(file, project=texts) == ALPHA


def test_a_model_that_finished_before_a_stop_keeps_its_figure(server, make_file):
    server.loaded, control = [loaded()], JobControl()
    server.reply = lambda body: [HANG] if body["model"] == "beta" else says(question(body))
    file = make_file(echo_project(models=BOTH))
    with pytest.raises(Cancelled):
        run(file, control=control, report=lambda _: server.hanging.is_set() and control.stop())
    server.loaded, server.reply = [], lambda body: says(question(body))
    assert memory_of(file) == ALPHA


@pytest.mark.parametrize(
    ("listed", "use"),
    [
        ([loaded(size_vram=0)], MemoryUse(4000, 0)),
        ([loaded(size_vram=None)], MemoryUse(4000, None)),
        ([loaded(size_vram=5000)], MemoryUse(4000, None)),
        ([loaded(size=0)], None),
        ([loaded(size=2**64 - 1)], None),
        ([loaded(size="much")], None),
        ("nonsense", None),
    ],
)
def test_what_ollama_does_not_say_stays_unknown(server, make_file, listed, use):
    server.loaded = listed
    file = make_file(echo_project(repeats=1))
    assert run(file).failed == 0
    assert file.runs.latest().memory_use(0, 0) == use


def test_memory_goes_out_with_the_answers_and_comes_back(server, make_file, cli, tmp_path):
    server.loaded = [loaded(size_vram=0)]
    run(file := make_file(echo_project(models=BOTH, repeats=1)))
    cli("export", file.path, "out.jsonl")
    lines = json_lines((tmp_path / "out.jsonl").read_text())
    assert (lines[0]["memory"], lines[0]["memory_on_gpu"]) == (4000, 0)
    assert "memory" not in lines[-1]
    add_recorded_run(file, tmp_path / "out.jsonl")
    assert file.runs.latest().memory == {(0, "ask"): MemoryUse(4000, 0)}


def test_ollama_gives_back_its_memory_only_before_our_own_child_loads(server, make_file, tmp_path):
    file = make_file(echo_project(["Hi"], BOTH, 1))
    run(file)
    assert server.unloaded == []
    specs = (BOTH[0], f"llama:{write(tmp_path / 'm.gguf')}", BOTH[1])
    run(file, project=echo_project(["Ho"], specs, 1))
    assert server.unloaded == [{"model": "alpha", "keep_alive": 0}]


def test_real_models_take_more_than_their_files_and_the_log_says_when_they_load(
    ollama, small_gguf, make_file, cli
):
    # Ollama lists the model under this name, if this one loads their file first.
    ollama.create("twin", "FROM smollm2:135m\nSYSTEM Be brief.")
    with closing(Ollama()) as backend:
        backend.unload("smollm2:135m", JobControl())
    twin = make_file(echo_project(["Hi"], ("ollama:twin",), 1))
    assert cli("run", twin.path, "--max-tokens", 2)[0] == 0

    file = make_file(echo_project(["Hi"], ("ollama:smollm2:135m", f"llama:{small_gguf}"), 1))
    status, out, log = cli("run", file.path, "--max-tokens", 2, "--json")
    assert (status, json.loads(out)["generated"]) == (0, 2)
    frozen = file.runs.latest()
    for model, size in enumerate(frozen.sizes):
        assert size < frozen.memory_use(model, 0).total < 10 * size
    assert "loading SmolLM2-135M" in log
    # Ollama was told to make room for llama.cpp, which it does in its own time.
    with closing(Ollama()) as backend:
        deadline = time.monotonic() + 60
        while backend.memory_use("smollm2:135m", "ask", JobControl()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
