"""The Improve page's charts: the ideas that were tried, and each model before and after."""

from collections.abc import Sequence

from studio.analysis.charts.chart_types import Bar, BarChart, ChartElement, Heading
from studio.analysis.scores.score_format import score_format
from studio.core.badges import MODEL_COLOURS, Badge
from studio.core.formatting import count, when
from studio.core.setup.model_names import short_labels
from studio.operations.improve.improvement import Improvement
from studio.operations.improve.search import TriedIdea
from studio.operations.improve.wording import comparison_in_words

_PALE = 1  # a badge's second prompt has a paler colour
# On a dark ground, a pale bar would stand out more than the winner's.
_GREY = Badge(len(MODEL_COLOURS) - 1)


def ideas_chart(found: Improvement, colour: int) -> BarChart:
    unit = score_format(found.searched)

    def state(each: TriedIdea) -> str:
        if not each.cases:
            return "not tried" if found.proof else "not tried yet"
        cases = count(each.cases, "case")
        if each.dropped:
            return f"dropped after {cases}"
        return when(each.best and found.proof, "the best, ") + f"on {cases}"

    def bar(each: TriedIdea) -> Bar:
        about = f"{each.idea.title}\n{unit.exact(each.score)}, {state(each)}."
        return Bar(_GREY if each.dropped else Badge(colour), each.score, ChartElement(about))

    return BarChart(
        title="Ideas tried",
        about="Weak ideas are dropped early. The best may have been lucky, so it is tested again.",
        rows=[Heading(each.idea.short_title, note=state(each)) for each in found.tried],
        bars=[[bar(each)] for each in found.tried],
        format=unit,
    )


def models_chart(results: Sequence[tuple[Improvement, int]]) -> BarChart | None:
    """Each result comes with its model's colour. There is no chart of a single model."""
    tested = [(found, found.proof, colour) for found, colour in results if found.proof]
    if len(tested) < 2:
        return None
    unit = score_format(tested[0][0].searched)

    def bar(score: float, badge: Badge, moment: str) -> Bar:
        text = f"{unit.short(score)} {moment}"
        return Bar(badge, score, ChartElement(f"{unit.exact(score)} {moment}."), text=text)

    names = short_labels([found.task.model for found, _, _ in tested])
    return BarChart(
        title="Each model with its own best prompt",
        conclusion=comparison_in_words([found for found, _, _ in tested]),
        about="On the held-back cases. Choose a model above to see its prompt.",
        rows=[
            Heading(name, Badge(colour), "gain proved" if proof.proved else "no gain proved")
            for name, (_, proof, colour) in zip(names, tested, strict=True)
        ],
        bars=[
            [
                bar(proof.before, Badge(colour, _PALE), "before"),
                bar(proof.after, Badge(colour), "after"),
            ]
            for _, proof, colour in tested
        ],
        format=unit,
    )
