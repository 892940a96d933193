"""Caveats that a score does not show by itself, such as answers that were cut off."""

from collections.abc import Sequence

import numpy as np

from studio.analysis.scores.figures import Figures
from studio.backends.base import inability_in
from studio.backends.registry import capabilities_of
from studio.core.formatting import count, when
from studio.core.runs.answer import Status
from studio.core.runs.run import split_versions
from studio.kinds.registry import kind_of
from studio.scoring.judge import judge_name

MOST_PROBLEMS = 3


def flags(figures: Figures, entrant: int) -> str:
    """Describe the caveats in one sentence without a full stop, or return "" if there are none."""
    standing, who = figures.standings[entrant], figures.entrants[entrant]
    kind, model = kind_of(figures.scenario), figures.run.frozen.setup.models[who.model]
    held = kind.can_be_held and figures.scenario.prompts[who.prompt].hold
    off_schema = standing.off_schema if held and capabilities_of(model).generates else 0
    # In a blended recipe, the other entries can still give an unreadable answer some score.
    blended = kind.right_or_wrong and not figures.format.is_share
    outcome = "counted as wrong" if figures.format.is_share else "scored 0"
    lost = when(not standing.missing, " and left out")
    failed = sum(n for status, n in standing.statuses.items() if status.failed)
    demand = "rule" if figures.scores.recipe.rules else "must-pass check"
    counts = {
        "cut off for lack of room": standing.statuses.get(Status.CUT_OFF, 0),
        f"empty and {outcome}": standing.statuses.get(Status.EMPTY, 0),
        "too long to be judged whole for meaning": standing.truncated,
        kind.unreadable_words + when(not blended, f" and {outcome}"): standing.unreadable,
        "not in the answer's form, so the server does not seem to enforce it": off_schema,
        "had a letter outside the model's top 20": standing.letters_missing,
        f"broke a {demand} and scored 0": standing.failed_must_pass,
        f"without a score{lost}"
        if figures.run.frozen.run.finished
        else "not scored yet": standing.unscored,
        f"{_why_unanswered(figures, who.model) if failed else ''}{lost}": failed,
    }
    found = [f"{number:,} {what}" for what, number in counts.items() if number]
    if standing.missing and standing.cases:
        found.append(
            f"{count(standing.missing, 'case')} with no score counted as {figures.format.failure}"
        )
    answers = count(sum(standing.statuses.values()), "answer")
    counted = when(found, f"of {answers}, {'; '.join(found)}")
    identity, versions = split_versions(figures.run.frozen.identities[who.model])
    outdated = figures.scenario.method == "likelihood" and identity and not versions
    earlier = when(outdated, capabilities_of(model).old_likelihood_caveat)
    return "; ".join(filter(None, [counted, earlier]))


def _why_unanswered(figures: Figures, model: int) -> str:
    """A model is never sent a request that needs an ability which it lacks."""
    inabilities = [inability_in(why) for at, why, _ in figures.data.problems if at == model]
    if not any(inabilities):
        return "failed"
    return "not asked" if all(inabilities) else "failed or not asked"


def flagged(figures: Figures) -> list[str]:
    """A sentence for each entrant that has something flagged."""
    found = ((figures.entrants[n].name, flags(figures, n)) for n in figures.ranking)
    return [f"{name}: {words}." for name, words in found if words]


def failed_by_judge(figures: Figures) -> str:
    """Say so if most failures rest on the judge's opinion."""
    scores = figures.scores
    judged = [n for n, e in scores.recipe.entries.items() if e.counts and e.metric == "judge"]
    if not judged:
        return ""
    scored = figures.chosen[figures.data.columns.case] & ~np.isnan(scores.of_answers)
    failed = scored & ~scores.passing
    marked_down = failed & np.any([scores.values[name] < 1 for name in judged], axis=0)
    by_judge, in_all = int(marked_down.sum()), int(failed.sum())
    return when(
        by_judge > in_all / 2,
        f"The judge, {judge_name(figures.scenario)}, marked down {by_judge:,} of the "
        f"{count(in_all, 'failed answer')}. A judge can be wrong, so read some of them.",
    )


def failure_reasons(figures: Figures, problems: Sequence[tuple[int, str, int]]) -> list[str]:
    """Say why answers failed, given rows of a model's position, a reason and a count."""
    lines = []
    for model, problem, times in problems[:MOST_PROBLEMS]:
        name, answers = figures.run.labels[model], count(times, "answer")
        lines.append(
            f"{name} {inability}, so it gets no score for {answers}."
            if (inability := inability_in(problem))
            else f"{name}: {answers} failed. {problem[:400]}"
        )
    if rest := sum(times for _, _, times in problems[MOST_PROBLEMS:]):
        lines.append(f"{rest:,} more failed; the Answers page says why.")
    return lines
