"""Pictures and tool calls on the built-in llama.cpp, and one request's faults in a batch."""

import shutil
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

import httpx
import pytest

from studio.backends.llama import runner
from studio.backends.llama.backend import Llama
from studio.backends.llama.catalogue import describe
from studio.backends.llama.failures import not_loaded, stopped
from studio.backends.llama.files import ModelFiles
from studio.core.control import JobControl
from studio.core.errors import ConnectionDropped, ModelUnresponsive
from studio.core.runs.answer import Answer, Status
from studio.core.runs.request import ChatMessage, Image
from studio.core.setup.attachments import Blob
from studio.core.setup.model import Settings
from studio.core.setup.tools import ToolCall
from studio.engine.gguf_file import GgufHeader
from studio.engine.gpu_layers import ALL_LAYERS, layers_on_card
from studio.engine.llama_process import LoadingFailed
from tests.backends.test_llama import answers, process_of, request
from tests.support.action_projects import tool
from tests.support.files import picture
from tests.support.gguf_folders import write
from tests.support.projects import echo_project, run

TIMER = tool("set_timer", ["minutes"], minutes="integer")


def about_a_picture(model, colour, folder):
    data = picture(folder / f"{colour}.png", colour).read_bytes()
    parts = (
        Image(Blob(colour).bind_source(lambda _: data), 40),
        "What colour is this? Say one word.",
    )
    return request(model, "", messages=(ChatMessage("user", parts),))


def test_smolvlm_sees_a_picture_even_when_other_slots_have_filled_the_cache(vision_gguf, tmp_path):
    model = shutil.copy(vision_gguf.file, tmp_path)
    shutil.copy(vision_gguf.projector, tmp_path)
    with closing(Llama()) as llama:
        blue = about_a_picture(model, "blue", tmp_path)
        llama.warm_up(blue, JobControl())
        process = process_of(llama)
        httpx.post(
            f"{process.address}/completion",
            json={"prompt": [100] * 225, "id_slot": 0, "n_predict": 1},
            headers={"Authorization": f"Bearer {process.key}"},
            trust_env=False,
            timeout=300,
        ).raise_for_status()
        served = llama._runner.loaded
        with patch.object(served, "empty_cache", wraps=served.empty_cache) as emptied:
            refused, seen = answers(llama, [request(model, "Hi", tools=(TIMER,)), blue])
    assert (seen.text.strip(" .").lower(), emptied.call_count) == ("blue", 1)
    assert "cannot call actions" in refused.problem


def test_a_models_parameters_include_its_projectors(vision_gguf, tmp_path):
    model = shutil.copy(vision_gguf.file, tmp_path)
    shutil.copy(vision_gguf.projector, tmp_path)
    assert describe(model).parameters == pytest.approx(256e6, rel=0.01)


def test_granite_calls_a_tool_when_probabilities_are_asked_for_too(tools_gguf, tmp_path):
    timer = request(tools_gguf.file, "Set a timer for 12 minutes.", tools=(TIMER,), logprobs=True)
    asked = [
        about_a_picture(tools_gguf.file, "red", tmp_path),
        replace(timer, settings=Settings(0, max_tokens=40, context=512)),
    ]
    with closing(Llama()) as llama:
        refused, called = answers(llama, asked)
    assert called.calls == (ToolCall("set_timer", {"minutes": 12}),)
    assert "cannot see pictures" in refused.problem


def test_a_request_that_crashes_the_process_does_not_fail_the_others(tmp_path, monkeypatch):
    class Process:
        has_ended = False

        def __init__(self, options, control):
            self.options, self.close, self.last_words = options, str, lambda: "exit status -11"

    def work(model, requests, control, on_answer):
        for at, each in enumerate(requests):
            if each.messages[0].text == "bad":
                raise ConnectionDropped("")
            on_answer(at, Answer(Status.OK, each.messages[0].text))

    monkeypatch.setattr(runner, "LlamaProcess", Process)
    asked = [
        request("m", "a"),
        *(request("m", "bad", repeat=n) for n in range(5)),
        request("m", "b"),
    ]
    files, found = ModelFiles(write(tmp_path / "m.gguf")), {}
    with pytest.raises(ModelUnresponsive, match="crashed on this model"):
        runner.LlamaRunner().answer(work, files, asked, JobControl(), found.__setitem__)
    assert {at: answer.text for at, answer in found.items()} == {0: "a", 6: "b"}


def test_a_model_that_does_not_load_is_not_tried_for_every_batch(tmp_path, make_file, monkeypatch):
    loads = []

    def fail(options, control):
        loads.append(options)
        raise LoadingFailed("failed to allocate buffer")

    monkeypatch.setattr(runner, "LlamaProcess", fail)
    specs = (f"llama:{write(tmp_path / 'm.gguf')}",)
    assert run(make_file(echo_project(list(map(str, range(100))), specs, 1))).failed == 100
    assert len(loads) == 2  # to warm up, and for the first batch


def test_a_failure_is_given_its_own_cause():
    newer = "E gguf_init_from_reader: tensor 'blk.0.x' has invalid ggml type 99"
    assert "compressed in a way" in str(not_loaded("m", GgufHeader({}, {}), newer))
    assert "lacks an instruction" in str(stopped("exit status -4\n"))
    assert "lack of memory" in str(stopped("std::bad_alloc\nexit status -6\n"))


@pytest.mark.parametrize(("free", "layers"), [(12, ALL_LAYERS), (5, 16), (0, 0)])
def test_a_graphics_card_gets_the_layers_that_it_has_room_for(free, layers):
    assert layers_on_card(32, 8 * 2**30, free * 2**30) == layers
