"""What OpenAI-compatible servers declare of their models, and how they differ in what they take.

LM Studio, Foundry Local and OpenAI cannot be installed here, so their replies are scripted.
"""

from contextlib import closing
from dataclasses import replace

import pytest

from studio.backends.openai.backend import OpenAiCompatible
from studio.backends.servers import Server
from studio.core.control import JobControl
from studio.core.errors import ModelUnresponsive, StudioError
from studio.core.ids import digest
from studio.core.runs.answer import Status
from studio.core.runs.request import ChatMessage, Request
from studio.core.setup.model import Settings

NAME = "org/alpha"
REQUEST = Request(NAME, (ChatMessage("user", ("hello",)),), Settings())
CHAT = "/v1/chat/completions"


@pytest.fixture
def backend(openai):
    with closing(OpenAiCompatible(Server("openai", openai.url))) as opened:
        yield opened


def features(backend, name=NAME):
    return [each for each in ("pictures", "tools") if backend.has_feature(name, each, JobControl())]


def as_llama_cpp(server, **properties):
    server.models = [{"id": NAME, "owned_by": "llamacpp"}]
    server.pages["/props"] = properties


def as_lm_studio(server, listed_as=NAME, **capabilities):
    server.models = [
        {"id": name, "owned_by": "organization_owner"} for name in (listed_as, "nomic")
    ]
    model = {
        "key": NAME,
        "size_bytes": 5000,
        "capabilities": capabilities,
        "variants": [f"{NAME}@q4_k_m"],
        "loaded_instances": [{"id": "mine", "config": {}}],
    }
    server.pages["/api/v1/models"] = {"models": [model, {"key": "nomic", "capabilities": None}]}


def as_foundry(server, status=200):
    """It answers only for a model that is loaded. Returns the list of those."""
    loaded, name = [], "phi-4-generic-cpu:1"
    server.models = [{"id": name, "owned_by": "Microsoft"}]
    refusal = (400, f"Model not loaded: Model '{name}' must be loaded before inference")
    server.refusal = lambda body: None if loaded else refusal

    def load():
        loaded.extend([name] * (status == 200))
        return {"status": "loaded"}, status

    server.pages[f"/models/load/{name}"] = load
    server.pages[f"/models/unload/{name}"] = lambda: ({"status": loaded.pop()}, 200)
    return loaded


def as_reasoning_model(server):
    def refusal(body):
        if "max_tokens" in body:
            return 400, (
                "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
                "'max_completion_tokens' instead."
            )
        if body.get("temperature", 1) != 1:
            return 400, "Unsupported value: 'temperature' does not support 0.7 with this model."
        if "top_p" in body:
            return 400, "Unsupported parameter: 'top_p' is not supported with this model."
        if body["max_completion_tokens"] == 1:
            return 400, (
                "Could not finish the message because max_tokens or model output limit was reached."
            )
        return None

    server.models[0]["owned_by"], server.refusal = "system", refusal


@pytest.mark.parametrize(("sees", "calls"), [(True, False), (False, True)])
def test_llama_cpp_is_believed_without_a_trial(openai, backend, sees, calls):
    as_llama_cpp(openai, modalities={"vision": sees}, chat_template_caps={"supports_tools": calls})
    expected = ["pictures" if sees else "tools"]
    assert list(backend.models(JobControl())[0].features) == features(backend) == expected
    assert CHAT not in openai.paths


@pytest.mark.parametrize("name", [NAME, f"{NAME}@q4_k_m", "mine"])
def test_lm_studio_is_believed_under_each_name_of_a_model(openai, backend, name):
    as_lm_studio(openai, name, vision=False, trained_for_tool_use=True)
    assert features(backend, name) == ["tools"]
    assert CHAT not in openai.paths
    assert backend.size(name, JobControl()) == (5000 if name == NAME else None)


def test_lm_studio_may_give_tools_to_a_model_that_was_not_trained_for_them(openai, backend):
    as_lm_studio(openai, vision=False, trained_for_tool_use=False)
    assert features(backend) == ["tools"]


@pytest.mark.parametrize("page", [None, ["odd"], {"modalities": None}])
def test_a_server_that_declares_nothing_readable_gets_one_trial(openai, backend, page):
    as_llama_cpp(openai)
    openai.pages["/props"] = page
    assert features(backend) == features(backend) == ["pictures", "tools"]
    assert openai.paths.count(CHAT) == 4


def test_a_server_that_is_still_starting_is_asked_again_what_it_can_do(
    openai, backend, monkeypatch
):
    monkeypatch.setattr("studio.backends.http.connection.BACKOFF_SECONDS", (0.01,))
    as_llama_cpp(openai)
    replies = [({"modalities": {"vision": False}}, 200), ({"error": "Loading model"}, 503)]
    openai.pages["/props"] = replies.pop
    assert not backend.has_feature(NAME, "pictures", JobControl())


@pytest.mark.parametrize(("count", "able"), [(9, False), (None, True), (-1, True)])
def test_a_feature_that_adds_no_tokens_was_dropped_if_they_are_counted(
    openai, backend, count, able
):
    openai.prompt_tokens = lambda body: count
    assert bool(features(backend)) == able


def test_only_a_refusal_of_the_feature_itself_rules_it_out(openai, backend):
    openai.refusal = lambda body: (400, "out of memory")
    with pytest.raises(StudioError, match="out of memory"):
        features(backend)
    openai.refusal = lambda body: (400, "needs a tool parser") if "tools" in body else None
    assert features(backend) == ["pictures"]


def test_a_reasoning_model_gets_its_length_limit_under_the_other_name(openai, backend):
    as_reasoning_model(openai)
    assert features(backend) == ["pictures", "tools"]
    with pytest.raises(StudioError, match=r"^This model allows no choice.*Variety"):
        backend.ask(REQUEST, JobControl())
    neutral = replace(REQUEST, settings=Settings(temperature=1, top_p=1))
    assert backend.ask(neutral, JobControl()).text == "hello"
    assert openai.chats[0]["max_completion_tokens"] == 512
    openai.paths.clear()
    backend.ask(neutral, JobControl())
    assert openai.paths == [CHAT]


@pytest.mark.parametrize("first", ["trial", "warm_up", "ask"])
def test_foundry_loads_a_model_when_it_is_needed_and_unloads_it_after(openai, backend, first):
    loaded, request = as_foundry(openai), replace(REQUEST, model="phi-4-generic-cpu:1")
    if first == "trial":
        assert features(backend, request.model) == ["pictures", "tools"]
    else:
        getattr(backend, first)(request, JobControl())
    assert loaded == [request.model]
    backend.close()
    assert loaded == []


def test_a_model_that_the_user_loaded_on_foundry_stays_loaded(openai, backend):
    (loaded := as_foundry(openai)).append("theirs")
    assert backend.ask(replace(REQUEST, model="phi-4-generic-cpu:1"), JobControl()).text == "hello"
    backend.close()
    assert loaded == ["theirs"]


@pytest.mark.parametrize("status", [400, 404, 500])
def test_a_model_that_foundry_will_not_load_says_what_to_type(openai, backend, status):
    as_foundry(openai, status)
    with pytest.raises(ModelUnresponsive, match="foundry model run phi-4-generic-cpu:1"):
        backend.ask(replace(REQUEST, model="phi-4-generic-cpu:1"), JobControl())


@pytest.mark.parametrize(
    "said",
    [
        "The number of tokens to keep from the initial prompt is greater than the context length.",
        "Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)",
        "However, the model is loaded with context length of only 7866 tokens",
    ],
)
@pytest.mark.parametrize("in_the_stream", [False, True])
def test_lm_studios_words_for_a_long_prompt(openai, backend, said, in_the_stream):
    events = ["event: error", {"error": {"message": said}}]
    openai.reply = lambda body: events if in_the_stream else (400, said)
    assert backend.ask(REQUEST, JobControl()).status == Status.TOO_LONG


def check_switch(server, backend, switch, efforts, name=NAME):
    """Answers that earlier releases stored are in use only if no effort is sent."""
    for thinking in (False, True):
        backend.ask(Request(name, REQUEST.messages, Settings(thinking=thinking)), JobControl())
    assert backend.thinking_switch(name, JobControl()) == switch
    assert [chat.get("reasoning_effort") for chat in server.chats] == (efforts or [None, None])
    released = digest(server.url, name, None, None)
    assert (backend.identity(name, JobControl()) == released) == (not efforts)


@pytest.mark.parametrize(
    ("options", "switch", "efforts"),
    [
        (["off", "on"], "on-off", ["none", "medium"]),
        (["low", "medium", "high"], "levels", ["low", "medium"]),
        (["on"], "none", None),
        (None, "none", None),
    ],
)
def test_lm_studios_thinking_switch(openai, backend, options, switch, efforts):
    as_lm_studio(openai, reasoning=options and {"allowed_options": options})
    check_switch(openai, backend, switch, efforts)


@pytest.mark.parametrize(
    ("template", "switch", "efforts"),
    [
        ("{% if enable_thinking %}", "on-off", None),
        ("Reasoning: {{ reasoning_effort }}", "levels", ["low", "medium"]),
        ("{{ text.split('</think>')[-1] }}", "unknown", None),
        ("{{ text }}", "none", None),
    ],
)
def test_llama_cpps_thinking_switch(openai, backend, template, switch, efforts):
    as_llama_cpp(openai, chat_template=template)
    check_switch(openai, backend, switch, efforts)
    level = {"reasoning_effort": "low"} if efforts else {}
    assert openai.chats[0]["chat_template_kwargs"] == {"enable_thinking": False} | level


@pytest.mark.parametrize(
    ("owner", "name", "switch", "efforts"),
    [
        ("vllm", "openai/gpt-oss-20b", "levels", ["low", "medium"]),
        ("someone", "gpt-oss:20b", "levels", ["low", "medium"]),
        ("vllm", NAME, "unknown", None),
        ("someone", NAME, "none", None),
    ],
)
def test_other_servers_thinking_switch(openai, backend, owner, name, switch, efforts):
    openai.models = [{"id": name, "owned_by": owner}]
    check_switch(openai, backend, switch, efforts, name)
