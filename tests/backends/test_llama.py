"""The built-in llama.cpp: sharing its slots, and what its faults cost."""

import json
import re
import shutil
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
import psutil
import pytest

from studio.backends.http.connection import Connection
from studio.backends.llama import writing
from studio.backends.llama.backend import Llama
from studio.core.control import JobControl
from studio.core.errors import ModelUnresponsive, UnsupportedRequest
from studio.core.runs.answer import Status
from studio.core.runs.request import ChatMessage, Image, Request
from studio.core.setup.attachments import Blob
from studio.core.setup.model import Settings
from studio.core.setup.tools import Tool, ToolCall
from tests.support.files import picture
from tests.support.gguf_variants import altered
from tests.support.projects import echo_project

SETTINGS = Settings(0, max_tokens=4, context=256)
ANIMALS = ("cat", "dog", "fox", "owl", "cow", "bee")
CAPITALS = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo"}


@pytest.fixture(scope="module")
def llama():
    with closing(Llama()) as backend:
        yield backend


def request(model, text, *continuations, **more):
    method = "likelihood" if continuations else "ask"
    messages = (ChatMessage("user", (text,)),)
    asked = Request(str(model), messages, SETTINGS, continuations=continuations, method=method)
    return replace(asked, **more)


def answers(backend, requests, on_text=lambda piece: None):
    found = {}
    backend.respond(requests, JobControl(), on_text, found.__setitem__)
    return [found[at] for at in range(len(requests))]


def first_words(found):
    return [re.match(r"\w*", answer.text)[0] for answer in found]


def process_of(backend):
    return backend._runner.loaded.process


def test_questions_that_do_not_fit_together_get_the_values_that_they_get_alone(llama, small_gguf):
    options = (" a big animal.", " a big", " a small 🦊", " no<|im_end|>", " a big")
    asked = [request(small_gguf, f"{each} " * 60 + "\nIt is", *options) for each in ANIMALS[:4]]
    asked.append(request(small_gguf, "word " * 300, *options))
    *together, too_long = answers(llama, asked)
    assert too_long.status == Status.TOO_LONG
    assert len({answer.loglikelihoods for answer in together}) == 4
    alone = [answers(llama, [replace(asked[3], continuations=(each,))])[0] for each in options]
    expected = [answer.loglikelihoods[0] for answer in alone]
    assert together[3].loglikelihoods == pytest.approx(expected, abs=0.5)  # 8 bits round


def test_a_question_is_read_once_however_many_choices_it_has(llama, small_gguf, monkeypatch):
    read, post = [], Connection.post

    async def counted(connection, path, body):
        if "response_fields" not in body:
            return await post(connection, path, body)
        fields = [*body["response_fields"], "timings"]
        response = await post(connection, path, body | {"response_fields": fields})
        read.append(response.json()["timings"]["prompt_n"])
        return response

    monkeypatch.setattr(Connection, "post", counted)
    options = [f" the {each} is here" for each in ANIMALS]
    found = answers(llama, [request(small_gguf, f"{n} " * 20, *options) for n in "abc"])
    contexts = sum(answer.timing.prompt_tokens for answer in found)
    assert len(read) < sum(read) <= contexts + len(read)


@pytest.mark.parametrize("own", [False, True])
def test_a_files_own_sampling_applies_only_when_asked_for(small_gguf, tmp_path, own):
    greedy = altered(small_gguf, tmp_path / "greedy.gguf", {"general.sampling.top_k": 1})
    settings = replace(SETTINGS, temperature=2, own_sampling=own)
    asked = request(greedy, "Once upon a time,", completion=True, settings=settings)
    with closing(Llama()) as backend:
        found = answers(backend, [replace(asked, repeat=n) for n in range(1, 5)])
    assert (len({answer.text for answer in found}) == 1) == own


def test_requests_are_written_side_by_side_and_repeats_where_their_prompt_is(
    llama, small_gguf, monkeypatch
):
    slots, streamed = defaultdict(set), writing.streamed

    def noted(server, path, body, asked, on_text):
        slots[asked.messages].add(body["id_slot"])
        return streamed(server, path, body, asked, on_text)

    monkeypatch.setattr(writing, "streamed", noted)
    texts = [f"{each}, " * 25 + f"\nThe capital of {each} is the city of" for each in CAPITALS]
    asked = [request(small_gguf, t, repeat=n, completion=True) for t in texts for n in (1, 2, 3)]
    found = answers(llama, asked)
    assert first_words(found) == [city for city in CAPITALS.values() for _ in range(3)]
    assert [len(each) for each in slots.values()] == [1, 1, 1]
    assert len(set().union(*slots.values())) > 1


def test_answers_that_overfill_the_cache_together_are_written_alone(llama, small_gguf):
    # Each digit is a token, which is far more than is estimated.
    texts = ["12" * 65 + f"\nThe capital of {each} is the city of" for each in ("France", "Italy")]
    found = answers(llama, [request(small_gguf, text, completion=True) for text in texts])
    assert first_words(found) == ["Paris", "Rome"]


def test_it_calls_a_tool_and_refuses_a_model_that_cannot(llama, tools_gguf, small_gguf):
    city = {"type": "object", "properties": {"city": {"type": "string"}}}
    tool = Tool("weather", "Get the weather", city)
    more = {"tools": (tool,), "settings": Settings(0, max_tokens=40)}
    [answer] = answers(llama, [request(tools_gguf.file, "What is the weather in Oslo?", **more)])
    assert answer.calls == (ToolCall("weather", {"city": "Oslo"}),)
    with pytest.raises(UnsupportedRequest, match="cannot call actions"):
        answers(llama, [request(small_gguf, "What is the weather in Oslo?", **more)])


@pytest.mark.full
def test_it_sees_a_picture(llama, vision_gguf, tmp_path):
    # As it comes, the projector enlarges a picture to several tiles, which is slow.
    one_tile = {"clip.vision.preproc_image_size": 512}
    altered(vision_gguf.projector, tmp_path / vision_gguf.projector.name, one_tile)
    model = shutil.copy(vision_gguf.file, tmp_path)
    blob = Blob("blue").bind_source(lambda _: picture(tmp_path / "a.png", "blue").read_bytes())
    message = ChatMessage("user", (Image(blob, 40), "What colour is this? Say one word."))
    asked = Request(model, (message,), Settings(0, max_tokens=3))
    assert first_words(answers(llama, [asked])) == ["Blue"]


def test_it_listens_on_loopback_and_wants_its_key(llama, small_gguf):
    answers(llama, [request(small_gguf, "Hi")])
    process = process_of(llama)
    assert httpx.URL(process.address).host == "127.0.0.1"
    reply = httpx.post(f"{process.address}/completion", json={"prompt": "Hi"}, trust_env=False)
    assert reply.status_code == 401
    assert process.key not in " ".join(psutil.Process(process.pid).cmdline())


def test_a_killed_child_is_replaced_once_and_then_explained(llama, small_gguf):
    story = request(small_gguf, "Tell a long story.", settings=replace(SETTINGS, max_tokens=30))
    killed = set()

    def kill(most):
        if len(killed) < most and (pid := process_of(llama).pid) not in killed:
            killed.add(pid)
            psutil.Process(pid).kill()

    [answer] = answers(llama, [story], lambda piece: kill(1))
    assert (len(killed), answer.timing.answer_tokens) == (1, 30)
    with pytest.raises(ModelUnresponsive, match=r"stopped unexpectedly.*lack of memory"):
        answers(llama, [story], lambda piece: kill(3))


def test_files_that_cannot_be_loaded_cost_a_plain_message_and_not_the_run(
    small_gguf, tmp_path, make_file, cli
):
    whole = Path(small_gguf).read_bytes()
    for name, data in (("header", whole[:5000]), ("half", whole[: 10**7]), ("end", whole[:-500])):
        (tmp_path / f"{name}.gguf").write_bytes(data)
    altered(small_gguf, tmp_path / "novel.gguf", {"general.architecture": "novel"})
    altered(small_gguf, tmp_path / "huge.gguf", {"llama.attention.key_length": 10**7})
    altered(small_gguf, tmp_path / "deeper.gguf", {"llama.block_count": 31})
    expected = {
        **dict.fromkeys(("header", "half", "end"), "is damaged, or its download is not complete"),
        "novel": "has the architecture “novel”, which the built-in llama.cpp does not know",
        "huge": "GB of memory, and",
        "deeper": "llama.cpp cannot load deeper",
    }
    specs = [f"llama:{tmp_path / name}.gguf" for name in expected] + [f"llama:{small_gguf}"]
    file = make_file(echo_project(["Hi"], specs, 1))
    status, out, _ = cli("run", file.path, "--max-tokens", 2, "--json")
    assert (status, json.loads(out)["failed"]) == (3, len(expected))
    *failed, good = (result.answer for result in file.runs.results(file.runs.latest()))
    for answer, words in zip(failed, expected.values(), strict=True):
        assert words in answer.problem
    assert good.text
