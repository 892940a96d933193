"""The smallest model that is good enough, the Pareto front, and agreement of quantisations."""

import json
from dataclasses import replace

import numpy as np
import pytest

from studio.analysis.charts.cost import MEASURES, against_quality, cost_table, size_measure
from studio.analysis.conclusions.answer_agreement import quantisation_agreements
from studio.analysis.conclusions.assessment import assess
from studio.analysis.conclusions.recommendation import recommendation
from studio.core.setup.model import Model, Settings
from studio.core.setup.quantisation import are_quantisations_of_one
from studio.exchange.report.page import report_page
from tests.support.made_up import made_up
from tests.support.projects import figures_of, run
from tests.support.scripted_ollama import question, says
from tests.support.typed_projects import quantised

GB = 10**9


def assessed(means, cases=200, **how):
    """Each model is right on the first of the cases, as many as its mean says."""
    scores = np.arange(cases) < cases * np.reshape(means, (-1, 1))
    return assess(made_up(scores[:, None, :, None], **how))


def ringed(assessment, measure):
    chart = against_quality(assessment.figures, assessment.costs, MEASURES[measure])
    names = (each.text for each in chart.legend)
    told = "A ring means that no other is both higher and further" in chart.about
    assert told == any(point.ringed for (point,) in chart.series)
    return "".join(name for name, (point,) in zip(names, chart.series, strict=True) if point.ringed)


def test_the_smallest_that_passes_is_named_by_its_memory_and_not_its_file():
    found = assessed(
        [0.98, 0.95, 0.9, 0.3], memory=[8 * GB, 2 * GB, 3 * GB, GB], sizes=[4, 3, 2, 1]
    )
    assert found.findings[0].text == (
        "B is the smallest that is good enough: it scores 0.95 in 2.0 GB of memory, and A 0.98 in "
        "8.0 GB. It is safely above the pass mark of 0.80."
    )
    assert recommendation(found).reason.endswith("B is the smallest that is good enough.")


def test_a_pass_that_could_be_luck_is_said_to_be_so_and_not_recommended():
    found = assessed([0.98, 0.81], memory=[8 * GB, 2 * GB])
    assert found.smallest.text.endswith("though that could be luck.")
    assert recommendation(found).signal == "go"
    assert "smallest" not in recommendation(found).reason


@pytest.mark.parametrize(
    ("means", "memory", "words"),
    [
        (
            [0.9, 0.5],
            [4 * GB, GB],
            "at 4.0 GB of memory. No smaller one scored high enough.",
        ),
        ([0.9, 0.85], [GB, 4 * GB], "at 1.0 GB of memory, and also scores highest."),
        ([0.9, 0.85, 0.5], [1.02 * GB, GB, 4 * GB], "A is the smallest"),
        ([0.95, 0.9, 0.5], [None, 2 * GB, GB], "and A 0.95. It is safely"),
        ([0.95, 0.9, 0.5], [None, 2 * GB, GB], "The size of A is not known."),
        ([0.7, 0.5], [4 * GB, GB], None),
        ([0.9, 0.9], [GB, GB], None),
        ([0.9, 0.9], [GB, None], None),
    ],
)
def test_what_is_said_of_the_smallest(means, memory, words):
    smallest = assessed(means, memory=memory).smallest
    assert words in smallest.text if words else smallest is None


def test_a_run_that_has_no_memory_goes_by_the_files():
    found = assessed([0.95, 0.9], sizes=[4 * GB, GB], seconds=1)
    assert "0.90 in 1.0 GB on disk" in found.smallest.text
    assert size_measure(found.costs).title == "Size on disk"
    assert "Memory" not in [each.text for each in cost_table(found.figures, found.costs).columns]


def test_a_ring_marks_what_nothing_beats_on_both():
    found = assessed(
        [0.9, 0.9, 0.7, 0.5], memory=[4 * GB, 2 * GB, 3 * GB, GB], seconds=[1, 3, 1, 2]
    )
    assert ringed(found, "memory") == "BD"
    assert ringed(found, "answer") == "A"
    assert ringed(found, "rate") == "B"  # where more is better


def test_a_share_of_a_batchs_time_is_not_compared_with_the_wait_for_one_answer():
    scores = np.ones((2, 1, 50, 1))
    alike = assess(made_up(scores, seconds=[3, 1], backends=("llama", "llama")))
    mixed = assess(made_up(scores, seconds=[3, 1], backends=("ollama", "llama")))
    assert (ringed(alike, "answer"), ringed(mixed, "answer")) == ("B", "")
    assert [any("faster" in f.text for f in each.findings) for each in (alike, mixed)] == [1, 0]
    assert "cannot be compared" in cost_table(mixed.figures, mixed.costs).about


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/m/SmolLM2-1.7B-Instruct-Q8_0.gguf", "a/b/SmolLM2-1.7B-Instruct.Q4_K_M.gguf", True),
        ("smollm2:1.7b", "smollm2:1.7b-instruct-fp16", True),
        ("gemma3:4b-it-q8_0", "gemma-3-4b-it-UD-IQ3_XXS.gguf", True),
        ("HuggingFaceTB/SmolLM3-3B", "SmolLM3-3B-q4_K_M.gguf", True),
        ("hf.co/x/Qwen3-4B-GGUF:Q4_K_M", "mlx-community/Qwen3-4B-8bit", True),
        ("Qwen2.5-0.5B-Q4_0.gguf", "Qwen2.5-0.5B-Instruct-Q8_0.gguf", False),
        ("smollm2:1.7b", "smollm2:1.7b-base-q8_0", False),
        ("qwen3:1.7b-q4_K_M", "qwen3:17b-q8_0", False),
        ("qwen3:4b-q8_0", "Qwen3-4B-Q8_0.gguf", False),
        ("/one/unsloth.Q4_K_M.gguf", "/two/unsloth.Q8_0.gguf", False),
        ("/llama/ggml-model-q4_0.gguf", "/mistral/ggml-model-f16.gguf", False),
        ("/llama/ggml-model-q4_0.gguf", "/llama/ggml-model-f16.gguf", True),
        ("a/q4_0.gguf", "b/q8_0.gguf", False),
    ],
)
def test_quantisations_are_known_by_their_names(one, other, same):
    assert are_quantisations_of_one(one, other) == are_quantisations_of_one(other, one) == same


def test_the_command_line_and_the_report_say_what_each_costs(server, make_file, cli):
    file = make_file(quantised(server))
    [found] = json.loads(cli("run", file.path, "--json")[1])["scenarios"]
    assert found["smallest_good_enough"] == "ollama:alpha:q4_0"
    pair = ["ollama:alpha:q8_0", "ollama:alpha:q4_0"]
    assert found["quantisations"] == [{"labels": pair, "agreement": pytest.approx(0.85)}]
    assert (found["results"][0]["memory"], found["results"][0]["memory_on_gpu"]) == (4 * GB, GB)
    text, page = cli("run", file.path)[1], report_page(file, file.runs.latest())
    assert "Memory: alpha:q8_0 4.0 GB (25% on a GPU), alpha:q4_0 2.0 GB (50% on a GPU)" in text
    for each in (text, page):
        assert "alpha:q4_0 is the smallest that is good enough: it gets 85% in 2.0 GB" in each
        assert "They give the same answer on 85% of the cases (17 of 20). Some of the" in each
    assert "Quality against memory" in page


def test_repeats_show_how_much_a_model_differs_from_itself(server, make_file):
    project, seeds = quantised(server, repeats=2), {}

    def reply(body):
        """The answer depends on the seed alone."""
        seen = seeds.setdefault(question(body), {})
        at = seen.setdefault(body["options"]["seed"], len(seen))
        return says('"billing"' if at or question(body).endswith(tuple("02468")) else '"returns"')

    server.reply = reply
    file = make_file(project)
    [found] = quantisation_agreements(figures_of(file, run(file).run_id))
    assert found.in_words == (
        "give the same answer 50% of the time. Two repeats of alpha:q8_0 agree 50% of the time."
    )


def test_quantisations_with_other_settings_are_not_compared(server, make_file):
    project = quantised(server)
    cold = Model(project.models[1].spec, settings=Settings(temperature=0))
    file = make_file(replace(project, models=(project.models[0], cold)))
    assert quantisation_agreements(figures_of(file, run(file).run_id)) == []


def test_always_giving_the_commonest_answer_is_not_good_enough(server, make_file):
    project = quantised(server)
    [scenario] = project.scenarios
    easy = replace(scenario, recipe=replace(scenario.recipe, threshold=0.4))
    file = make_file(replace(project, scenarios=(easy,)))
    found = assess(figures_of(file, run(file).run_id))
    assert found.figures.standings[2].reaches(0.4)
    assert found.smallest.entrant == 1
