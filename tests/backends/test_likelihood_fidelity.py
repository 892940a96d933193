"""Likelihoods are those of the model that was asked for, or else are refused."""

from contextlib import closing
from pathlib import Path

import pytest

from studio.analysis.scores.caveats import flags
from studio.backends.builtin.backend import Builtin
from studio.backends.llama.backend import Llama
from studio.backends.llama.files import ModelFiles
from studio.backends.ollama import backend as ollama_backend
from studio.backends.ollama.backend import Ollama
from studio.backends.ollama.loglikelihoods import TOLERANCE, mean_difference
from studio.core.control import JobControl
from studio.core.errors import UnsupportedRequest
from studio.core.runs.request import ChatMessage, Request
from studio.core.setup.model import Settings
from tests.support.gguf_variants import ROPE_SCALED, altered, random_adapter
from tests.support.projects import choice_project, choosing, figures_of, run, with_scenario
from tests.support.real_ollama import ONE_THREAD

QUESTION = (ChatMessage("user", ("Which gas do plants take in?\nA. Helium\nB. Air\nAnswer:",)),)
WITH_START = {"tokenizer.ggml.add_bos_token": True}


def scored(backend, name, method="likelihood"):
    request = Request(str(name), QUESTION, Settings(), continuations=(" A", " B"), method=method)
    with closing(backend):
        return backend.ask(request, JobControl())


@pytest.fixture(scope="module")
def plain(small_gguf):
    return scored(Llama(), small_gguf)


@pytest.mark.parametrize("variant", ["rope", "adapter"])
def test_a_variant_agrees_with_ollama_and_is_refused_if_its_change_is_lost(
    ollama, small_gguf, plain, variant, tmp_path, monkeypatch
):
    if variant == "rope":
        lines = f"FROM {altered(small_gguf, tmp_path / 'rope.gguf', ROPE_SCALED)}\n"
    else:
        lines = f"FROM {small_gguf}\nADAPTER {random_adapter(tmp_path / 'adapter.gguf')}\n"
    ollama.create(variant, lines + ONE_THREAD)
    try:
        pairs = zip(
            scored(Ollama(), variant, "letter").loglikelihoods,
            ours := scored(Ollama(), variant).loglikelihoods,
            strict=True,
        )
        assert max(abs(theirs - own) for theirs, own in pairs if theirs) < 0.3
        assert ours != pytest.approx(plain.loglikelihoods, abs=0.3)
        unchanged = ModelFiles(Path(small_gguf))
        monkeypatch.setattr(ollama_backend, "readable_files", lambda *_, local: unchanged)
        with pytest.raises(UnsupportedRequest, match="would score a different model"):
            scored(Ollama(), variant)
    finally:
        with closing(Ollama()) as backend:
            backend.remove(variant, JobControl())


def test_the_rounding_of_a_four_bit_model_is_not_taken_for_another_model():
    """These came from SmolLM2-1.7B at Q4_K_M, the last with its positions halved."""
    words = (" blue", " yellow", " book", " green", " red")
    ollamas, ours, scaled = (
        [dict(zip(words, values, strict=True))]
        for values in (
            (-3.62, -3.13, -2.83, -1.30, -0.55),
            (-3.44, -3.84, -3.14, -1.74, -0.35),
            (-2.33, -2.12, -1.03, -2.43, -1.70),
        )
    )
    assert mean_difference(ollamas, ours) < TOLERANCE < mean_difference(ollamas, scaled)


@pytest.mark.parametrize(
    ("change", "words"),
    [(ROPE_SCALED, "rope scaling"), ({"llama.rope.dimension_count": 32}, "partial rotary")],
)
def test_torch_refuses_a_file_that_it_would_run_as_another_model(
    small_gguf, tmp_path, change, words
):
    with pytest.raises(UnsupportedRequest, match=f"{words}.*Run it on llama.cpp"):
        scored(Builtin(), altered(small_gguf, tmp_path / "changed.gguf", change))


@pytest.mark.parametrize("engine", [Llama, pytest.param(Builtin, marks=pytest.mark.full)])
def test_the_start_token_is_added_once_where_the_file_asks_for_it(
    small_gguf, plain, tmp_path, engine
):
    path = altered(small_gguf, tmp_path / "start.gguf", WITH_START)
    completion = Request(str(path), QUESTION, Settings(max_tokens=1), completion=True)
    with closing(engine()) as backend:
        answers = [backend.ask(completion, JobControl()), scored(backend, path)]
    assert {answer.timing.prompt_tokens for answer in answers} == {plain.timing.prompt_tokens + 1}


def test_likelihoods_of_the_earlier_route_are_flagged_and_not_reused(
    ollama, make_file, monkeypatch
):
    project = choice_project(1, ("ollama:smollm2:135m",))
    file = make_file(with_scenario(project, answer=choosing("likelihood")))
    with monkeypatch.context() as released:
        released.setattr(Ollama, "computation_versions", lambda *_: {})
        run(file)
    assert [run(file).generated for _ in range(2)] == [1, 0]
    assert "made by transformers" in flags(figures_of(file, 1), 0)
    assert flags(figures_of(file, 2), 0) == ""
