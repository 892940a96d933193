"""The tabs of the Results page, each a few charts."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.analysis.charts import (
    cases,
    choices,
    consistency,
    cost,
    fields,
    labels,
    mistakes,
    pairs,
    scores,
    sweeps,
)
from studio.analysis.charts.chart_types import blank
from studio.analysis.conclusions.answer_agreement import answer_agreement
from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.conclusions.pair_comparison import PairComparison
from studio.analysis.scores.caveats import failed_by_judge, flagged
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.label_counts import LabelCounts
from studio.core.setup.slices import EntrantId
from studio.kinds.registry import kind_of
from studio.ui.charts.card import ChartCard
from studio.ui.results.findings import FindingsCard
from studio.ui.state.review import Review
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, card, column, row

MOST_ENTRANTS_IN_HALF_A_PAGE = 4


def _by_rules_alone(figures: Figures) -> bool:
    """The rules are then on the first tab, and every score is 0 or 1, so Measures adds nothing."""
    return figures.scores.only_rules and bool(figures.scores.recipe.rules)


class ResultsTab(QWidget):
    """One tab of charts, in two columns that are stacked when the charts need the width."""

    title: ClassVar[str]

    @staticmethod
    def suits(figures: Figures) -> bool:
        return True

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self._assessment: Assessment | None = None
        self._halves = row(spacing=GAP)
        self._whole = column(self._halves, STRETCH, spacing=0)
        self.setLayout(self._whole)
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def fill(self, assessment: Assessment) -> None:
        raise NotImplementedError

    def new_card(self, *controls: QWidget, rows: int = 30) -> ChartCard:
        return ChartCard(self._review, *controls, rows=rows)

    def arrange(self, *halves: Sequence[QWidget]) -> None:
        for cards in halves:
            self._halves.addLayout(column(*cards, STRETCH, spacing=GAP))

    def display(self, assessment: Assessment) -> None:
        if assessment is not self._assessment:
            self._assessment = assessment
            self._lay_out(
                side_by_side=len(assessment.figures.entrants) <= MOST_ENTRANTS_IN_HALF_A_PAGE
            )
            self.fill(assessment)

    def refill(self) -> None:
        if self._assessment:
            self.fill(self._assessment)

    def _lay_out(self, *, side_by_side: bool) -> None:
        ways = QBoxLayout.Direction
        self._halves.setDirection(ways.LeftToRight if side_by_side else ways.TopToBottom)
        for at in range(self._halves.count()):
            self._halves.setStretch(at, int(side_by_side))


class OverviewTab(ResultsTab):
    title = "Overview"

    def build(self) -> None:
        self._tag = ""
        self._tags = Dropdown("Tag to group by", self._choose_tag, max_width=180)
        self._overall, self._prompts, self._scenarios = (self.new_card() for _ in range(3))
        self._parts = self.new_card()  # rules, fields, or kinds of mistake
        self._groups = self.new_card(self._tags, rows=12)
        self._confusions = self.new_card(rows=5)
        self._confusions.hide()
        self._findings = FindingsCard(self._review)
        self.arrange(
            (self._overall, self._findings),
            (self._parts, self._confusions, self._groups, self._prompts),
        )
        self._whole.insertWidget(1, self._scenarios)
        self._whole.setSpacing(GAP)

    def fill(self, assessment: Assessment) -> None:
        figures, weakest = assessment.figures, assessment.verdict.weakest
        flags = flagged(figures)
        if len(flags) > 4:
            flags[3:] = [f"{len(flags) - 3} more have such answers; Filter › Status finds them."]
        notes = filter(None, (*flags, failed_by_judge(figures)))
        self._overall.display(scores.overall(figures), "\n".join(notes))
        self._findings.display(assessment.findings)
        by_rule = scores.by_metric(figures) if _by_rules_alone(figures) else None
        self._parts.display(by_rule or fields.by_field(figures) or mistakes.by_mistake(figures))
        tags = figures.data.tags
        tag = tags.get(self._tag) or (weakest.tag if weakest else next(iter(tags.values()), None))
        self._tags.display(((name, name) for name in tags), tag and tag.name)
        self._tags.setVisible(len(tags) > 1)
        has_labels = LabelsTab.suits(figures) and figures.leader is not None
        if tag:
            self._groups.display_rows(lambda rows: cases.by_tag(figures, tag, rows))
        else:
            self._groups.display(None)
        self._review.tasks.submit(
            lambda: LabelCounts(figures, figures.leader or 0) if has_labels else None,
            self._draw_confusions,
            replaces="overview labels",
        )
        self._prompts.display(scores.by_prompt(figures))
        self._scenarios.display(scores.by_scenario(assessment.leaderboard, assessment.overall))

    def _draw_confusions(self, counts: LabelCounts | None) -> None:
        self._confusions.display_rows(
            lambda rows: labels.commonest_confusions(counts, rows) if counts else None
        )

    def _choose_tag(self, name: str) -> None:
        self._tag = name
        self.refill()


class CompareTab(ResultsTab):
    title = "Compare"

    @staticmethod
    def suits(figures: Figures) -> bool:
        return len(figures.entrants) > 1

    def build(self) -> None:
        self._chosen: list[EntrantId] = []
        self._shown: list[EntrantId] = []
        self._choices = [
            Dropdown(f"{place} to compare", partial(self._choose, side), max_width=340)
            for side, place in enumerate(("First", "Second"))
        ]
        self._headline = label(look="heading", wrap=True)
        self._explanation = label(look="muted", wrap=True)
        self._agreement = self.new_card()
        self._only = [self.new_card(rows=8) for _ in self._choices]
        choices = row(self._choices[0], label("against"), self._choices[1], STRETCH)
        summary = card(choices, column(self._headline, self._explanation, spacing=2), spacing=NEAR)
        self.arrange(self._only[:1], self._only[1:])
        self._whole.insertWidget(0, summary)
        self._whole.insertWidget(1, self._agreement)
        self._whole.setSpacing(GAP)

    def fill(self, assessment: Assessment) -> None:
        figures = assessment.figures
        wanted = (*map(figures.data.find, self._chosen), figures.leader, *figures.ranking)
        first, second, *_ = dict.fromkeys(n for n in wanted if n is not None)
        self._shown = [figures.entrants[n].id for n in (first, second)]
        for choice, who in zip(self._choices, self._shown, strict=True):
            choice.display(((e.id, e.name) for e in figures.entrants), who)
        self._lay_out(side_by_side=True)
        pair = PairComparison(figures, first, second)
        self._headline.setText(pair.headline)
        show_text(self._explanation, pair.explanation)
        self._agreement.display(table := pairs.agreement_table(pair))
        self._review.tasks.submit(
            partial(answer_agreement, figures, first, second),
            lambda found: self._agreement.display(table, f"They {found.in_words}" if found else ""),
            replaces="answer agreement",
        )
        for side, each in enumerate(self._only):
            each.display_rows(partial(pairs.only_one_passes, pair, side))

    def _choose(self, side: int, who: EntrantId) -> None:
        """Choosing the one that is on the other side swaps the two."""
        self._chosen = self._shown[::-1] if who in self._shown else list(self._shown)
        self._chosen[side] = who
        self.refill()


class CasesTab(ResultsTab):
    title = "Cases"

    def build(self) -> None:
        self._all, self._each = self.new_card(), self.new_card()
        self.arrange((self._all, self._each))

    def fill(self, assessment: Assessment) -> None:
        self._all.display(cases.all_cases(assessment.figures))
        self._each.display_rows(partial(cases.by_case, assessment.figures))


class ChoicesTab(ResultsTab):
    title = "Choices"

    @staticmethod
    def suits(figures: Figures) -> bool:
        return "choices" in kind_of(figures.scenario).result_sections

    def build(self) -> None:
        self._positions, self._lengths = self.new_card(), self.new_card()
        self.arrange((self._lengths, self._positions))

    def fill(self, assessment: Assessment) -> None:
        nothing = blank("Favoured positions", "No model has picked a choice yet.")
        self._positions.display(choices.favoured_positions(assessment.figures) or nothing)
        self._lengths.display(choices.normalisation(assessment.figures))


class LabelsTab(ResultsTab):
    title = "Labels"

    @staticmethod
    def suits(figures: Figures) -> bool:
        return bool(kind_of(figures.scenario).labels(figures.scenario))

    def build(self) -> None:
        self._who: EntrantId | None = None
        self._entrants = Dropdown("Model to look at", self._choose, max_width=380)
        self._each, self._confusions = self.new_card(rows=12), self.new_card(rows=8)
        self._matrix = self.new_card()
        for waiting in (self._each, self._confusions, self._matrix):
            waiting.hide()
        self.arrange((self._each,), (self._confusions,))
        self._whole.insertLayout(0, row(self._entrants, STRETCH))
        self._whole.insertWidget(2, self._matrix)
        self._whole.setSpacing(NEAR)

    def fill(self, assessment: Assessment) -> None:
        figures = assessment.figures
        entrant = next(
            (n for n in figures.ranking if figures.entrants[n].id == self._who), figures.ranking[0]
        )
        self._entrants.display(
            ((e.id, e.name) for e in figures.entrants), figures.entrants[entrant].id
        )
        self._entrants.setVisible(len(figures.entrants) > 1)
        self._lay_out(side_by_side=True)  # These charts are of one entrant, however many there are.
        count = partial(LabelCounts, figures, entrant)
        self._review.tasks.submit(count, self._draw, replaces="labels")

    def _draw(self, counts: LabelCounts) -> None:
        self._each.display_rows(partial(labels.by_label, counts))
        self._confusions.display_rows(partial(labels.commonest_confusions, counts))
        self._matrix.display(labels.confusion_matrix(counts))

    def _choose(self, who: EntrantId) -> None:
        self._who = who
        self.refill()


class SweepsTab(ResultsTab):
    title = "Settings"

    @staticmethod
    def suits(figures: Figures) -> bool:
        return bool(sweeps.swept(figures.run.frozen.setup))

    def build(self) -> None:
        self._cards = {setting: self.new_card() for setting in sweeps.TITLES}
        self.arrange(list(self._cards.values()))

    def fill(self, assessment: Assessment) -> None:
        figures = assessment.figures
        found = sweeps.swept(figures.run.frozen.setup)
        for setting, each in self._cards.items():
            its = found.get(setting)
            each.display(sweeps.against_setting(figures, setting, its) if its else None)


class MetricsTab(ResultsTab):
    title = "Measures"

    @staticmethod
    def suits(figures: Figures) -> bool:
        return not (figures.format.is_share or _by_rules_alone(figures))

    def build(self) -> None:
        self._metrics, self._spread = self.new_card(), self.new_card()
        self.arrange((self._metrics,), (self._spread,))

    def fill(self, assessment: Assessment) -> None:
        self._metrics.display(scores.by_metric(assessment.figures))
        self._spread.display(consistency.spread(assessment.figures))


class ConsistencyTab(ResultsTab):
    title = "Consistency"

    @staticmethod
    def suits(figures: Figures) -> bool:
        return consistency.adds_to_the_score(figures)

    def build(self) -> None:
        self._rates, self._wavering = self.new_card(), self.new_card()
        self.arrange((self._rates,), (self._wavering,))

    def fill(self, assessment: Assessment) -> None:
        self._rates.display(consistency.pass_rates(assessment.figures))
        self._wavering.display_rows(partial(consistency.wavering, assessment.figures))


class CostTab(ResultsTab):
    title = "Speed and memory"

    def build(self) -> None:
        self._measure = Dropdown("Measure of speed", lambda _: self.refill())
        self._measure.display(
            ((each, each.title) for each in cost.MEASURES.values() if each.timed),
            cost.MEASURES["answer"],
        )
        self._smallest = label(wrap=True)
        self._summary = card(self._smallest)
        self._sizes, self._times = self.new_card(), self.new_card(self._measure)
        self._table = self.new_card()
        self.arrange((self._sizes,), (self._times,))
        self._whole.insertWidget(0, self._summary)
        self._whole.insertWidget(2, self._table)
        self._whole.setSpacing(GAP)

    def fill(self, assessment: Assessment) -> None:
        figures, costs = assessment.figures, assessment.costs
        self._smallest.setText(assessment.smallest.text if assessment.smallest else "")
        self._summary.setVisible(assessment.smallest is not None)
        self._sizes.display(cost.against_quality(figures, costs, cost.size_measure(costs)))
        self._times.display(cost.against_quality(figures, costs, self._measure.value()))
        self._table.display(cost.cost_table(figures, costs))


TABS: tuple[type[ResultsTab], ...] = (
    OverviewTab,
    SweepsTab,
    CasesTab,
    ChoicesTab,
    LabelsTab,
    MetricsTab,
    ConsistencyTab,
    CompareTab,
    CostTab,
)
