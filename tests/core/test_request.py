from dataclasses import dataclass, replace

import pytest

from studio.backends.registry import capabilities_of
from studio.core.runs.request import ChatMessage, Image, Request
from studio.core.setup.attachments import Blob
from studio.core.setup.model import Model, Settings
from studio.core.setup.tools import Tool

MESSAGES = (ChatMessage("system", ("Be brief.",)), ChatMessage("user", ("Größe?",)))
REQUEST = Request("m", MESSAGES, Settings())
CONTINUATIONS = {"ask": (), "letter": (" A", " B"), "likelihood": (" yes", " no")}


@pytest.mark.parametrize(
    ("backend", "method", "released"),
    [
        ("ollama", "ask", "7d65880d92d18cb440b36946060e7531"),
        ("ollama", "letter", "c58b2a754c056aa94c23eeac92816c3e"),
        ("ollama", "likelihood", "ed864787aa237484cc90683490cd3415"),
        ("builtin", "ask", "e557f17c599c25bdb2c43aa9349f82f5"),
        ("builtin", "letter", "706b2404a33b0a0bb43346140972a1d0"),
        ("builtin", "likelihood", "0bff33782bed69e39563bfb7d0451b37"),
        ("openai", "ask", "fc56d5f45f54a54cdb0195051eb1ea7a"),
        ("openai", "letter", "088dbe1910e46fcfa7b4355c194c26f9"),
        ("openai", "likelihood", "a097e0d307ffa58b4449252ea2936bbc"),
        ("imported", "ask", "5156779e94519a9d4bdd5e166b45bc9a"),
        ("imported", "likelihood", "d732f7647985175b8f1fd3c8c6cb103f"),
    ],
)
def test_keys_and_seeds_are_those_of_the_released_formats(backend, method, released):
    can, given = capabilities_of(Model(f"{backend}:m")), "given" if backend == "imported" else None
    request = replace(
        REQUEST, repeat=2, method=method, continuations=CONTINUATIONS[method], given=given
    )
    assert request.key(can.engine, "v1", can.ignored_settings) == (released, 2)
    assert request.seed == 1109491657


def test_all_that_can_change_an_answer_changes_its_key():
    def ending_in(*parts):
        return replace(REQUEST, messages=(*MESSAGES, ChatMessage("user", parts)))

    requests = [
        REQUEST,
        replace(REQUEST, repeat=2),
        replace(REQUEST, settings=Settings(context=512)),
        replace(REQUEST, output_schema={"properties": {"reason": {}, "grade": {}}}),
        replace(REQUEST, output_schema={"properties": {"grade": {}, "reason": {}}}),
        replace(REQUEST, tools=(Tool("light", "Switches it", {}),)),
        replace(REQUEST, tools=(Tool("light", "Dims it", {}),)),
        ending_in("Look"),
        ending_in("Look", Image(Blob("1"), 512)),
        ending_in("Look", Image(Blob("1"), 256)),
        ending_in("Look", Image(Blob("2"), 512)),
    ]
    keys = [each.key("engine", "v1") for each in requests]
    keys += [REQUEST.key("other engine", "v1"), REQUEST.key("engine", "v2")]
    assert len(set(keys)) == len(keys)


def test_a_new_field_changes_no_key_until_it_is_used():
    @dataclass(frozen=True)
    class LaterSettings(Settings):
        top_k: int = 40

    @dataclass(frozen=True)
    class LaterRequest(Request):
        stop: tuple[str, ...] = ()

    later, before = LaterRequest("m", MESSAGES, LaterSettings()), REQUEST.key("engine", "v1")
    narrower = replace(later, settings=LaterSettings(top_k=5))
    assert later.key("engine", "v1") == narrower.key("engine", "v1", ["top_k"]) == before
    assert narrower.key("engine", "v1") != before
    assert replace(later, stop=(".",)).key("engine", "v1") != before
