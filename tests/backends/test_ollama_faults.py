import os
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from studio.backends.ollama.address import server_url
from studio.backends.ollama.backend import Ollama
from studio.core.control import JobControl
from studio.core.errors import Cancelled, InputError, StudioError
from studio.core.runs.answer import Status
from studio.core.runs.request import ChatMessage, Request
from studio.core.setup.model import Settings
from tests.support.scripted_ollama import HANG, ScriptedOllama, chunk, done, says

SEED = Request("", (ChatMessage("user", ("hello",)),), Settings(), 7).seed


def ask(control=None, on_text=lambda text: None, **settings):
    request = Request("alpha", (ChatMessage("user", ("hello",)),), Settings(**settings), 7)
    with closing(Ollama()) as backend:
        return backend.answer(request, control or JobControl(), on_text)


@pytest.mark.parametrize(
    ("reply", "status", "text", "thinking"),
    [
        ([chunk(" a"), chunk("b\n"), done()], Status.OK, "ab", ""),
        (says("a\x85b\u2028c"), Status.OK, "a\x85b\u2028c", ""),
        ([chunk("a"), done("length")], Status.CUT_OFF, "a", ""),
        ([chunk(thinking="hm"), chunk("a"), done()], Status.OK, "a", "hm"),
        (says("<think>hm</think>\n a"), Status.OK, "a", "hm"),
        (says("use <think> tags"), Status.OK, "use <think> tags", ""),
        ([chunk(thinking="hm"), done("length")], Status.EMPTY, "", "hm"),
        ([chunk("<think>hello"), done("length")], Status.EMPTY, "", "hello"),
        (says(" \n"), Status.EMPTY, "", ""),
        ((400, "the input length exceeds the context length"), Status.TOO_LONG, "", ""),
        ((400, "request (900 tokens) exceeds the available context size"), Status.TOO_LONG, "", ""),
        ([{"error": "the prompt is longer than the context length"}], Status.TOO_LONG, "", ""),
    ],
)
def test_statuses(server, reply, status, text, thinking):
    server.reply = lambda body: reply
    answer = ask()
    assert (answer.status, answer.text, answer.thinking) == (status, text, thinking)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([chunk("hello"), {"error": "runner died"}], "runner died"),
        ([chunk("hello")], "ended before the answer was complete"),
        ([], "ended before the answer was complete"),
        ([chunk("hello"), "{broken"], "not in the expected form"),
        (["[1, 2]"], "not in the expected form"),
        ((404, "model 'alpha' not found"), "not found"),
        ((500, "context deadline exceeded"), "deadline"),
        ([chunk("x" * 600_000)] * 2, "limit"),
    ],
)
def test_faults_name_their_cause(server, reply, cause):
    server.reply = lambda body: reply
    with pytest.raises(StudioError, match=cause):
        ask()


def test_a_server_that_is_down():
    with pytest.raises(StudioError, match=r"not answering at http://127\.0\.0\.1"):
        ask()


def test_every_setting_is_sent_and_cutting_is_forbidden(server):
    ask(temperature=0.3, top_p=0.5, max_tokens=9, context=512)
    [body] = server.chats
    assert (body["truncate"], body["shift"], body["think"]) == (False, False, False)
    sent = {"temperature": 0.3, "top_p": 0.5, "num_predict": 9, "num_ctx": 512, "seed": SEED}
    assert sent.items() <= body["options"].items()


@pytest.mark.parametrize(("capabilities", "sent"), [(["thinking"], True), (["completion"], False)])
def test_thinking_is_asked_only_of_models_that_have_it(server, capabilities, sent):
    server.capabilities = capabilities
    ask(thinking=True)
    assert server.chats[0]["think"] is sent


@pytest.mark.timeout(20)  # the server would stay silent for longer
@pytest.mark.parametrize("before", [[], [chunk("a")]])
def test_stop_ends_a_wait_for_a_silent_server(server, before):
    server.reply = lambda body: [*before, HANG]
    control = JobControl()
    stopper = threading.Thread(target=lambda: server.hanging.wait() and control.stop())
    stopper.start()
    with pytest.raises(Cancelled):
        ask(control)
    stopper.join()


def test_cloud_models_are_marked(server):
    server.models |= {
        "big:cloud": {},
        "big:1t-cloud": {},
        "renamed:1": {"remote_host": "elsewhere"},
    }
    with closing(Ollama()) as backend:
        leaving = {model.spec for model in backend.models(JobControl()) if model.leaves_computer}
    assert leaving == {"ollama:big:cloud", "ollama:big:1t-cloud", "ollama:renamed:1"}


def test_proxies_and_the_cloud_key_stay_out_of_it(server, monkeypatch):
    with ScriptedOllama() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.address}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("OLLAMA_API_KEY", "secret")
        assert ask(thinking=True).text == "hello"
    assert proxy.headers == []
    assert {headers["Authorization"] for headers in server.headers} == {None}


def test_odd_variables_do_not_break_the_import():
    odd = os.environ | {"OLLAMA_HOST": "127.0.0.1:port", "ALL_PROXY": "socks5://127.0.0.1:9"}
    odd["OLLAMA_API_KEY"] = "clé"
    code = "import os, studio.backends.ollama.backend; print(os.environ['OLLAMA_HOST'])"
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=odd).strip() == b"127.0.0.1:port"
    )


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost", "http://localhost:11434"),
        ("http://lab", "http://lab"),
        ("https://lab:8443", "https://lab:8443"),
        ("[::1]/a/", "http://[::1]:11434/a"),
        ("[::]:1234", "http://127.0.0.1:1234"),
        (":1234", "http://127.0.0.1:1234"),
        ("0.0.0.0:1234", "http://127.0.0.1:1234"),
        (" https://lab.example/ollama/ ", "https://lab.example/ollama"),
    ],
)
def test_addresses(typed, url):
    assert str(server_url(typed)) == url


@pytest.mark.parametrize(
    "typed", ["host:port", "ftp://host", "http://", "my computer", "host:99999"]
)
def test_bad_addresses(typed):
    with pytest.raises(InputError, match="not an address"):
        server_url(typed)
