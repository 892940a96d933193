"""Thinking marks, gpt-oss's levels and a model's own sampling, across the back ends."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from studio.backends.ollama.address import server_url
from studio.backends.ollama.backend import Ollama
from studio.backends.openai.backend import OpenAiCompatible
from studio.backends.servers import Server
from studio.core.control import JobControl
from studio.core.runs.request import ChatMessage, Request
from studio.core.setup.model import Settings
from tests.support.projects import echo_project
from tests.support.scripted_ollama import says
from tests.support.scripted_openai import streams

MESSAGES = (ChatMessage("user", ("hello",)),)
WHOLE_ANSWERS = (
    "<p>hi</thought> there",
    '{"quote": "<p>hi</think> there"}',
    "The closing tag is:\n</think>",
    "[think] about it first, then call Anna.",
)
HARMONY = "<|channel|>analysis<|message|>hm{}assistant<|channel|>final<|message|>a"


def ask(backend, name, **settings):
    with closing(backend):
        return backend.ask(Request(name, MESSAGES, Settings(**settings)), JobControl())


@pytest.mark.parametrize(
    ("reply", "thinking", "text"),
    [
        ("hm\n</think>\n\na", "hm", "a"),
        ("</think>a", "", "a"),
        ("<|channel>thought\nhm<channel|>a", "hm", "a"),
        ("hm<channel|>a", "hm", "a"),
        ("[THINK]hm[/THINK]a", "hm", "a"),
        (HARMONY.format("<|end|><|start|>"), "hm", "a"),
        (HARMONY.format(""), "hm", "a"),
        *((each, "", each) for each in WHOLE_ANSWERS),
        ("End with </think> here", "", "End with </think> here"),
        ('{"tag": "</think>"}', "", '{"tag": "</think>"}'),
    ],
)
def test_every_server_has_its_marks_read_alike(server, openai, reply, thinking, text):
    server.reply, openai.reply = lambda body: says(reply), lambda body: streams(reply)
    for answer in (
        ask(Ollama(), "alpha"),
        ask(OpenAiCompatible(Server("openai", openai.url)), "org/alpha"),
    ):
        assert (answer.thinking, answer.text) == (thinking, text)


def test_gpt_oss_on_ollama_gets_a_level_and_none_of_the_answers_made_without_one(server):
    server.capabilities = ["completion", "thinking"]
    server.models["alpha:latest"]["details"] = {"family": "gptoss"}
    for name in ("alpha", "beta"):
        for thinking in (False, True):
            ask(Ollama(), name, thinking=thinking)
    assert [chat["think"] for chat in server.chats] == ["low", "medium", False, True]
    with closing(Ollama()) as backend:
        assert backend.identity("alpha", JobControl()) != "a1"
        assert backend.identity("beta", JobControl()) == "b1"


@pytest.mark.parametrize("thinks", [False, True])
def test_comparing_thinking_on_a_model_that_has_none_is_pointed_out(server, cli, make_file, thinks):
    server.capabilities = ["completion", *["thinking"] * thinks]
    project = echo_project(repeats=1)
    model = project.models[0]
    thinking = replace(model, id="on", settings=replace(model.settings, thinking=True))
    status, _, errors = cli("run", make_file(replace(project, models=(model, thinking))).path)
    assert (status, "no thinking that can be switched" in errors) == (0, not thinks)


def test_own_sampling_leaves_top_k_and_the_penalties_to_the_model(server, openai):
    for own in (False, True):
        ask(Ollama(), "alpha", own_sampling=own)
        ask(OpenAiCompatible(Server("openai", openai.url)), "org/alpha", own_sampling=own)
    standard, own = (chat["options"].keys() for chat in server.chats)
    assert standard - own == {
        *("top_k", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty")
    }
    standard, own = (chat.keys() for chat in openai.chats)
    assert standard - own == {"top_k", "min_p", "repetition_penalty"}


def test_own_sampling_goes_through_project_text_and_has_its_own_answers(
    server, cli, make_file, tmp_path
):
    project = echo_project(repeats=1)
    model = project.models[0]
    own = replace(model, id="own", settings=replace(model.settings, own_sampling=True))
    cli("export", make_file(replace(project, models=(model, own))).path, "out.yaml")
    assert (tmp_path / "out.yaml").read_text().count("own-sampling") == 1
    cli("new", "again.evalstudio", "--from", "out.yaml")
    found = json.loads(cli("run", "again.evalstudio", "--json")[1])
    results = found["scenarios"][0]["results"]
    assert [each["settings"].get("own_sampling") for each in results] == [None, True]
    assert results[1]["label"].endswith("(own sampling)")
    assert (found["reused"], len(server.chats)) == (0, 2 * len(project.scenarios[0].cases))


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ('"127.0.0.1:1234"', "http://127.0.0.1:1234"),
        (" ' http://lab:1234 ' ", "http://lab:1234"),
        ('""', "http://127.0.0.1:11434"),
        ("::", "http://127.0.0.1:11434"),
        ("[::]:1234", "http://127.0.0.1:1234"),
        ("::1", "http://[::1]:11434"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert str(server_url()) == url
