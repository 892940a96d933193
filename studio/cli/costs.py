"""What the models of a scenario took in memory and time, as the command line prints it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from studio.analysis.conclusions.answer_agreement import (
    about_quantisations,
    quantisation_agreements,
)
from studio.analysis.conclusions.smallest_model import smallest_good_enough
from studio.analysis.diagnosis.diagnosis import Diagnosis
from studio.analysis.scores.cost import costs
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import percent
from studio.core.formatting import file_size
from studio.core.runs.run import MemoryUse
from studio.core.setup.model_names import labels


class CostSummary(NamedTuple):
    of_scenario: dict[str, Any]  # for --json, as is the next
    of_results: list[dict[str, Any]]
    sentences: list[str]


def cost_summary(figures: Figures, diagnoses: Sequence[Diagnosis]) -> CostSummary:
    taken, agreements = costs(figures), quantisation_agreements(figures)
    smallest = smallest_good_enough(figures, taken, diagnoses)
    names = labels(figures.run.frozen.setup.models)
    label_of = [names[entrant.model] for entrant in figures.entrants]
    of_scenario = {
        "smallest_good_enough": smallest and label_of[smallest.entrant],
        "quantisations": [
            {"labels": [label_of[each.first], label_of[each.second]], "agreement": each.share}
            for each in agreements
        ],
    }
    of_results = [
        {
            "seconds": each.seconds,
            "memory": each.memory and each.memory.total,
            "memory_on_gpu": each.memory and each.memory.on_gpu,
        }
        for each in taken
    ]
    measured = {
        figures.run.labels[entrant.model]: each.memory
        for entrant, each in zip(figures.entrants, taken, strict=True)
        if each.memory
    }
    memory = ", ".join(f"{name} {_in_words(use)}" for name, use in measured.items())
    sentences = [
        memory and f"Memory: {memory}.",
        smallest.text if smallest else "",
        *map(about_quantisations, agreements),
    ]
    return CostSummary(of_scenario, of_results, list(filter(None, sentences)))


def _in_words(use: MemoryUse) -> str:
    on_gpu = f" ({percent(use.on_gpu / use.total)} on a GPU)" if use.on_gpu else ""
    return file_size(use.total) + on_gpu
