"""What a person changed after seeing the answers, which a reader of the score should know."""

import numpy as np

from studio.analysis.scores.figures import Figures
from studio.core.formatting import count
from studio.scoring.reading_facts import ACCEPTED
from studio.scoring.scores import weighted_scores


def accepted_answers(figures: Figures) -> list[str]:
    """Say whose score rose because answers were accepted, and from what. The best comes first."""
    scores, data = figures.scores, figures.data
    if ACCEPTED not in data.columns.values:
        return []
    stored = {name: values for name, values in data.columns.values.items() if name != ACCEPTED}
    plain = weighted_scores(stored, scores.recipe, data.checked, data.columns.case).scores
    plain = np.broadcast_to(plain, data.columns.case.shape)
    raised = (data.totals(scores.of_answers > plain) * figures.chosen).sum(axis=1).astype(int)
    before = figures.means(scores.by_case(plain), list(range(len(figures.entrants))))
    sentences = []
    for entrant in (each for each in figures.ranking if raised[each]):
        then, now = figures.format.told_apart(
            before[entrant], figures.standings[entrant].score or 0
        )
        sentences.append(
            f"A person accepted {count(raised[entrant], 'answer')} of "
            f"{figures.entrants[entrant].name} that the scoring had marked down, which raised its "
            f"score from {then} to {now}."
        )
    return sentences


def changed_expectations(figures: Figures) -> str:
    """Count the cases that expect something else than when the models answered them."""
    runs, first = figures.run.file.runs, figures.run.frozen.run
    known = {run.id: run for run in runs.all()}
    while first.parent in known and not first.probe:
        first = known[first.parent]
    if first.id == figures.run.id:
        return ""
    then = {
        case.id: (case.expected, case.fields, case.calls)
        for scenario in runs.get(first.id).setup.scenarios
        if scenario.id == figures.scenario.id
        for case in scenario.cases
    }
    changed = sum(
        then[case.id] != (case.expected, case.fields, case.calls)
        for case, chosen in zip(figures.scenario.cases, figures.chosen, strict=True)
        if chosen and case.id in then and not case.accepted  # accepting has its own sentence
    )
    if not changed:
        return ""
    return (
        f"What counts as right was changed for {count(changed, 'case')} after the models had "
        "answered, which can flatter their scores."
    )
