import itertools
import json
import time
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import pytest

from studio.backends.builtin.backend import Builtin
from studio.backends.openai.backend import OpenAiCompatible
from studio.backends.registry import checked_spec
from studio.backends.servers import Server
from studio.core.control import JobControl
from studio.core.errors import (
    InputError,
    ModelUnresponsive,
    ServerUnreachable,
    StudioError,
    UnsupportedRequest,
)
from studio.core.runs.answer import Status
from studio.core.runs.request import ChatMessage, Request, chat_messages
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case
from studio.scoring import judge
from tests.support.projects import echo_project
from tests.support.scripted_ollama import HANG
from tests.support.scripted_openai import delta, streams

REQUEST = Request("org/alpha", (ChatMessage("user", ("hello",)),), Settings(), 7)


def ask(server, request=REQUEST):
    with closing(OpenAiCompatible(Server("openai", server.url))) as backend:
        return backend.answer(request, JobControl(), lambda piece: None)


def weighed(backend, method, requests):
    answers = {}
    with closing(backend):
        requests = [replace(each, method=method) for each in requests]
        backend.respond(requests, JobControl(), print, answers.__setitem__)
    return [answers[at] for at in sorted(answers)]


@pytest.mark.parametrize(
    ("reply", "status", "text", "thinking"),
    [
        ([": keep-alive", *streams("a\u2028b")], Status.OK, "a\u2028b", ""),
        ([delta(reasoning="hm"), *streams("a")], Status.OK, "a", "hm"),
        ([delta(reasoning_content="hm"), *streams("a")], Status.OK, "a", "hm"),
        ([delta(content="<thi"), *streams("nk>hm</think> a")], Status.OK, "a", "hm"),
        (streams("hm\n</think>a"), Status.OK, "a", "hm"),
        (streams("End with </think> here"), Status.OK, "End with </think> here", ""),
        ([delta(content="a"), delta("length")], Status.CUT_OFF, "a", ""),
        ([delta(reasoning="hm"), delta("length")], Status.EMPTY, "", "hm"),
        ((400, "This model's maximum context length is 2048 tokens."), Status.TOO_LONG, "", ""),
    ],
)
def test_statuses_and_thinking(openai, reply, status, text, thinking):
    openai.reply = lambda body: reply
    answer = ask(openai)
    assert (answer.status, answer.text, answer.thinking) == (status, text, thinking)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([delta(content="a")], "ended before"),
        ([delta(content="a"), {"error": {"message": "out of memory"}}], "out of memory"),
        ([delta(content="a"), HANG], "took too long"),
        (itertools.repeat(delta(content="a")), "did not stop"),
        (["<html>"], "not in the expected form"),
        (["data: {broken"], "not in the expected form"),
        ((302, "", {"Location": "/elsewhere"}), "Give the final address"),
    ],
)
def test_faults_name_their_cause(openai, reply, cause, monkeypatch):
    monkeypatch.setattr("studio.backends.http.streaming.SECONDS_BETWEEN_TOKENS", 1)
    openai.reply = lambda body: reply
    with pytest.raises(StudioError, match=cause):
        ask(openai)


def test_only_servers_that_are_known_to_take_them_get_further_settings(openai):
    ask(openai)
    openai.models[0]["owned_by"] = "someone"
    ask(openai)
    assert [("top_k" in chat, chat["seed"]) for chat in openai.chats] == [
        (True, REQUEST.seed),
        (False, REQUEST.seed),
    ]


@pytest.mark.parametrize("as_date", [False, True])
def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(openai, as_date):
    times, until = [], time.time() + 1

    def reply(body):
        times.append(time.time())
        wait = formatdate(until + 1, usegmt=True) if as_date else "1"
        return (429, "slow down", {"Retry-After": wait}) if len(times) == 1 else streams("a")

    openai.reply = reply
    assert ask(openai).text == "a"
    assert len(times) == 2
    assert times[1] >= until


def test_a_server_that_stays_busy_is_given_up_on(openai, monkeypatch):
    monkeypatch.setattr("studio.backends.http.connection.BACKOFF_SECONDS", (0.01, 0.02))
    for reply, kind, words, tries in (
        ((429, "busy"), ModelUnresponsive, "stays too busy", 3),
        ((503, "busy", {"Retry-After": "86400"}), ModelUnresponsive, "asks to wait", 4),
        ((503, "Loading model"), ServerUnreachable, "is not ready", 7),
    ):
        openai.reply = lambda body, reply=reply: reply
        with pytest.raises(kind, match=words):
            ask(openai)
        assert len(openai.chats) == tries


@pytest.mark.parametrize(
    ("names", "failed"),
    [(["large.gguf"], 0), (["mine"], 0), (["small.gguf"], 3), (["large.gguf", "mine"], 3)],
)
def test_llama_cpp_never_answers_under_another_models_name(openai, cli, make_file, names, failed):
    openai.models = [{"id": "/models/large.gguf", "owned_by": "llamacpp"}]
    options = [word for name in names for word in ("--model", f"openai:{name}@{openai.url}")]
    out = cli("run", make_file(echo_project(repeats=1)).path, *options, "--json")[1]
    assert json.loads(out)["failed"] == failed


def test_a_key_given_as_a_variables_name_is_not_stored(openai, cli, make_file):
    file = make_file(echo_project())
    said = cli("run", file.path, "--model", openai.spec, "--key-variable", "gsk_secret")[2]
    assert "is not set" in said
    assert b"gsk_secret" not in file.path.read_bytes() + said.encode()


@pytest.mark.parametrize("tokenises", [True, False])
def test_likelihood_by_echo_sums_the_continuations_tokens(openai, tokenises):
    openai.tokenises = tokenises
    request = replace(
        REQUEST, messages=(ChatMessage("user", ("Q: x ",)),), continuations=("ab", "c")
    )
    [answer] = weighed(OpenAiCompatible(Server("openai", openai.url)), "likelihood", [request])
    assert answer.loglikelihoods == (-4 - 5 - 6, -4 - 5)  # the context's last space goes with them


def test_an_echo_that_is_accepted_and_ignored_is_not_taken_for_support(openai):
    openai.echoes = False
    request, server = (
        replace(REQUEST, continuations=(" A", " B", " C")),
        Server("openai", openai.url),
    )
    with pytest.raises(UnsupportedRequest, match="does not report"):
        weighed(OpenAiCompatible(server), "likelihood", [request])
    assert weighed(OpenAiCompatible(server), "letter", [request])[0].loglikelihoods == (
        -1,
        -2,
        None,
    )


def test_a_key_is_sent_and_is_kept_nowhere(openai, cli, make_file, monkeypatch, tmp_path):
    openai.key, file = "sk-right", make_file(echo_project(repeats=1))
    command, said = ["run", file.path, "--model", openai.spec], []
    monkeypatch.setenv("OPENAI_API_KEY", "sk-right")  # meant for somebody else
    for key, status, words in (
        (None, 3, "wants a key"),
        ("sk-wrong", 3, "refused the key"),
        ("sk-right", 0, ""),
    ):
        monkeypatch.setenv("LAB_KEY", key or "")
        said += cli(*command, *["--key-variable", "LAB_KEY"] * bool(key))
        assert (said[-3], words in said[-1]) == (status, True)
    for name in ("out.jsonl", "out.yaml", "out.html"):
        cli("export", file.path, name)
    assert "sk-" not in str(said)
    assert [
        path
        for path in tmp_path.iterdir()
        if b"sk-wrong" in path.read_bytes() or b"sk-right" in path.read_bytes()
    ] == []


def test_a_projects_server_is_contacted_only_once_it_is_allowed(openai, cli, make_file):
    file = make_file(echo_project(models=(openai.spec,)))
    status, _, said = cli("run", file.path)
    assert (status, openai.paths) == (2, [])
    assert f"--allow-server {openai.url}" in said
    report = json.loads(cli("run", file.path, "--allow-server", openai.address, "--json")[1])
    assert report["scenarios"][0]["results"][0]["score"] == 1


def test_specs_have_one_spelling_and_hold_no_secret():
    for typed in ("LAB:8000", "http://lab:8000/v1/", "http://lab:8000/v1/chat/completions"):
        assert checked_spec(f"openai:a/b@q4@{typed}") == "openai:a/b@q4@http://lab:8000/v1"
    assert Model("builtin:/a@http://b").address == ""
    for spec, cause in (
        ("openai:a", "lacks its server"),
        ("openai:a@http://me:secret@lab", "password"),
        ("openai:a@ftp://lab", "not a server"),
    ):
        with pytest.raises(InputError, match=cause) as refusal:
            checked_spec(spec)
        assert "secret" not in str(refusal.value)


def test_generation_and_likelihood_on_a_real_llama_server(llama_url, small_model, cli, make_file):
    project = echo_project(["What is the capital of France?", "word " * 900], repeats=1)
    spec = f"openai:smollm2@{llama_url}"
    assert (
        cli(
            "run",
            make_file(project).path,
            "--model",
            spec,
            "--temperature",
            0,
            "--max-tokens",
            12,
        )[0]
        == 3
    )
    cli("export", "project 0.evalstudio", "out.jsonl")
    short, long = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert ("Paris" in short["answer"], short["tokens_per_second"] > 0, long["status"]) == (
        True,
        True,
        "too-long",
    )

    server = Server("openai", llama_url, any_name=True)
    with closing(OpenAiCompatible(server)) as backend:
        messages = judge.judge_messages("It is polite.", Case("", {"q": "Hi"}), [], "Hello!")
        reply = backend.answer(
            Request(
                "any",
                chat_messages(messages),
                judge.SETTINGS,
                output_schema=judge.OUTPUT_SCHEMA,
            ),
            JobControl(),
            lambda piece: None,
        )
    assert judge.read_grade(reply).value is not None

    context = (ChatMessage("user", ("Question: Which gas do plants take in?\nAnswer:",)),)
    request = Request(
        small_model,
        context,
        Settings(),
        0,
        continuations=(" carbon dioxide", " carbon monoxide", " helium"),
    )
    served, exact = (
        weighed(each, "likelihood", [request])[0] for each in (OpenAiCompatible(server), Builtin())
    )
    assert served.loglikelihoods == pytest.approx(exact.loglikelihoods, abs=0.4)  # it has 8 bits


@pytest.mark.parametrize(
    ("status", "said", "advice"),
    [
        (400, "'response_format.type' must be 'text'", "This server cannot limit"),
        (500, "Failed to parse grammar", "This server cannot limit"),
        (422, "Extra inputs are not permitted", "This server may be unable to limit"),
    ],
)
def test_a_server_that_refuses_a_schema_says_what_to_switch_off(openai, status, said, advice):
    openai.reply = lambda body: (status, said)
    with pytest.raises(StudioError, match=f"^{advice}.*right form” on the Prompts page.*{said}"):
        ask(openai, replace(REQUEST, output_schema={"type": "string"}))
    with pytest.raises(StudioError, match=r"^The server reported"):
        ask(openai)


def test_a_server_that_cannot_continue_a_text_says_so(openai):
    with pytest.raises(StudioError, match="has no /completions"):
        ask(openai, replace(REQUEST, completion=True, stop=(":",)))


def test_a_connection_that_closes_before_the_reply_is_tried_once_more(openai):
    replies = iter([None, streams("Hello"), None, None])
    openai.reply = lambda body: next(replies)
    assert ask(openai).text == "Hello"
    with pytest.raises(StudioError, match="broke off"):
        ask(openai)
    assert len(openai.chats) == 4
