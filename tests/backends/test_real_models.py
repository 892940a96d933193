"""The back ends keep the same promises, with a real model."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from studio.backends.builtin.backend import Builtin
from studio.backends.llama.backend import Llama
from studio.backends.ollama.backend import Ollama
from studio.backends.openai.backend import OpenAiCompatible
from studio.backends.servers import Server
from studio.core.control import JobControl
from studio.core.errors import Cancelled, StudioError
from studio.core.runs.answer import Status
from studio.core.runs.request import ChatMessage, Request
from studio.core.setup.answer_format import AnswerField, AnswerFormat
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.kinds.registry import kind_of

STORY = "Tell a long story about a fox."


@pytest.fixture(scope="module", params=["ollama", "llama", "builtin"])
def ask(request, small_model):
    if request.param == "ollama":
        backend, name = (
            Ollama(address=request.getfixturevalue("ollama_process").address),
            "smollm2:135m",
        )
    elif request.param == "llama":
        backend, name = Llama(), request.getfixturevalue("small_gguf")
    else:
        backend, name = Builtin(), small_model

    def answer(text, seed=1, control=None, on_text=lambda text: None, **settings):
        question = Request(name, (ChatMessage("user", (text,)),), Settings(**settings), seed)
        return backend.answer(question, control or JobControl(), on_text)

    with closing(backend):
        yield answer


def test_it_answers_in_a_stream_with_timings(ask):
    pieces = []
    answer = ask(
        "What is the capital of France?", on_text=pieces.append, temperature=0, thinking=True
    )
    assert answer.status == Status.OK
    assert "Paris" in answer.text
    assert len(pieces) > 2
    assert "".join(pieces).strip() == answer.text
    assert 0 < answer.timing.first_token_seconds <= answer.timing.total_seconds
    assert answer.timing.tokens_per_second > 0


def test_the_length_limit_cuts_off_and_seeds_vary_the_answer(ask):
    answers = [ask(STORY, seed, temperature=1.5, max_tokens=10) for seed in (1, 2, 3)]
    assert {(a.status, a.timing.answer_tokens) for a in answers} == {(Status.CUT_OFF, 10)}
    assert len({answer.text for answer in answers}) > 1


def test_a_prompt_that_does_not_fit_is_never_cut(ask):
    answer = ask("word " * 900, context=256)
    assert answer.status == Status.TOO_LONG
    assert "Raise the context size" in answer.problem
    assert (
        "8,192 tokens (about 6,100 words) that this model can read"
        in ask("word " * 9000, context=9500).problem
    )


def test_stop_ends_an_answer_and_the_next_one_works(ask, own_engine):
    control = JobControl()
    with pytest.raises(Cancelled):
        ask(STORY, control=control, on_text=lambda text: control.stop(), temperature=0)
    assert ask(STORY, max_tokens=2).status == Status.CUT_OFF


def test_ollama_lists_what_is_installed(ollama):
    with closing(Ollama()) as backend:
        listed = {model.spec: model for model in backend.models(JobControl())}
        with pytest.raises(StudioError, match="not installed"):
            backend.identity("absent", JobControl())
    assert listed["ollama:smollm2:135m"].size > 10**8
    assert not listed["ollama:smollm2:135m"].leaves_computer


def test_ollama_as_an_openai_server_is_tried_for_pictures(ollama, ollama_vision):
    with closing(OpenAiCompatible(Server("openai", f"http://{ollama.address}/v1"))) as backend:
        assert not backend.has_feature("smollm2:135m", "pictures", JobControl())
        assert backend.has_feature(ollama_vision, "pictures", JobControl())


def test_a_local_folder_runs_and_is_another_model_once_replaced(downloaded, small_model, tmp_path):
    folder = shutil.copytree(downloaded(small_model), tmp_path / "my modèle")
    request = Request(
        str(folder), (ChatMessage("user", (STORY,)),), Settings(temperature=1, max_tokens=6), 5
    )
    with closing(Builtin()) as backend:
        first, second = (backend.answer(request, JobControl(), print).text for _ in range(2))
        before = backend.identity(str(folder), JobControl())
        (folder / "config.json").write_text("{}")
        assert backend.identity(str(folder), JobControl()) != before
    assert first == second != ""


def test_a_model_that_needs_another_library_is_explained(downloaded, small_model, tmp_path):
    folder = shutil.copytree(downloaded(small_model), tmp_path / "in 4 bits")
    config = json.loads((folder / "config.json").read_bytes())
    config["quantization_config"] = {"quant_method": "bitsandbytes", "load_in_4bit": True}
    (folder / "config.json").write_text(json.dumps(config))
    request = Request(str(folder), (ChatMessage("user", (STORY,)),), Settings(), 1)
    with closing(Builtin()) as backend, pytest.raises(StudioError, match="does not include"):
        backend.answer(request, JobControl(), print)


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(StudioError, match="holds no model"):
        Builtin().identity(str(tmp_path), JobControl())
    with pytest.raises(StudioError, match="does not exist"):
        Builtin().identity(str(tmp_path / "gone"), JobControl())


@pytest.fixture(params=["ollama", "llama-server", "llama", "builtin"])
def anywhere(request, small_model):
    """A back end, and the model's name on it."""
    name = "smollm2:135m"
    if request.param == "ollama":
        backend = Ollama(address=request.getfixturevalue("ollama_process").address)
    elif request.param == "llama-server":
        url = request.getfixturevalue("llama_url")
        backend = OpenAiCompatible(Server("openai", url, any_name=True))
    elif request.param == "llama":
        backend, name = Llama(), request.getfixturevalue("small_gguf")
    else:
        backend, name = Builtin(), small_model
    with closing(backend):
        yield backend, name


def test_held_replies_are_readable(anywhere):
    backend, name = anywhere
    labels = ('27" screen', "dégâts", "C:\\temp")
    fields = (
        AnswerField("Größe (cm)", "number", may_be_empty=True),
        AnswerField("When", "date", may_be_empty=True),
        AnswerField('The "topic"', "one-of", labels),
    )
    prompt = Prompt("Held", (Message("user", "My screen, 61 cm wide, is cracked."),), reasons=False)
    model = Model(f"any:{name}", settings=Settings(max_tokens=120))
    for answer in (AnswerFormat("label", labels=labels), AnswerFormat("fields", fields=fields)):
        scenario = Scenario("Task", (prompt,), (Case("One"),), Recipe(()), answer=answer)
        kind, replies, pieces = kind_of(scenario), {}, []
        request = kind.request(scenario, prompt, scenario.cases[0], model)
        repeats = [replace(request, repeat=repeat) for repeat in (1, 2)]
        backend.respond(repeats, JobControl(), pieces.append, replies.__setitem__)
        assert "".join(pieces).strip().startswith(replies[0].text)
        for reply in (replies[0], replies[1]):
            assert (reply.status, reply.timing.answer_tokens > 1) == (Status.OK, True)
            read = kind.export_fields(scenario, scenario.cases[0], reply, {})["read"]
            written = json.loads(reply.text)
            if answer.fields:  # what it writes there need not be a date
                assert len(written["When"] or "") <= 48
                written["When"] = read["When"]
            assert read == written


def test_a_plain_text_is_continued_up_to_a_stop_string(anywhere):
    backend, name = anywhere
    text = (ChatMessage("user", ("a b c d e f g h i j k",)),)
    request = Request(name, text, Settings(0, max_tokens=9), completion=True, stop=("n o",))
    answer = backend.ask(request, JobControl())
    assert (answer.text, answer.status) == ("l m", Status.OK)
    assert answer.timing.answer_tokens < 9
    short = backend.ask(replace(request, settings=Settings(0, max_tokens=1)), JobControl())
    assert (short.text, short.status) == ("l", Status.CUT_OFF)
