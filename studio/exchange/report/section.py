"""What the report shows for one scenario."""

from dataclasses import dataclass

from studio.analysis.answers.report_examples import ExampleAnswer, ExampleCase, example_cases
from studio.analysis.audit import audit
from studio.analysis.charts import (
    cases,
    choices,
    consistency,
    cost,
    fields,
    labels,
    mistakes,
    scores,
    sweeps,
)
from studio.analysis.charts.chart_types import BarChart, Chart
from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.conclusions.recommendation import Recommendation, recommendation
from studio.analysis.conclusions.weak_points import (
    WeakPoint,
    failures_in_words,
    weak_points,
    weakest_in_words,
)
from studio.analysis.history.other_runs import probe_comparisons
from studio.analysis.scores.caveats import failed_by_judge, failure_reasons, flagged
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.label_counts import LabelCounts
from studio.analysis.scores.overrides import accepted_answers, changed_expectations
from studio.analysis.scores.rule_wording import Criterion, criteria, is_rule, rule_title
from studio.core.formatting import count, quoted, when
from studio.core.setup.project import find
from studio.exchange.cases.named_files import unattached_file
from studio.exchange.report.ratings import RatingsPart, ratings_part
from studio.kinds.registry import kind_of

MOST_GROUPS, MOST_CASES, MOST_TAGS = 60, 12, 6
MOST_LABELS, MOST_CONFUSIONS = 30, 10


@dataclass(frozen=True, slots=True)
class Section:
    assessment: Assessment
    recommendation: Recommendation
    overall: BarChart
    # These three are about the leader.
    failures: str
    weakest: str
    weak_points: list[WeakPoint]
    overrides: list[str]
    failed_by_judge: str
    ratings: RatingsPart | None
    criteria: list[Criterion]
    rules: list[str]
    charts: list[Chart]
    cautions: list[str]
    has_failed_answers: bool
    examples: list[ExampleCase]
    doubts: list[str]

    @property
    def figures(self) -> Figures:
        return self.assessment.figures

    @property
    def worst(self) -> tuple[ExampleCase, ExampleAnswer] | None:
        """The leader's first failed answer among the examples, which start with its worst case."""
        leader = self.figures.entrants[self.figures.leader or 0]
        answers = ((example, answer) for example in self.examples for answer in example.answers)
        return next(
            ((e, a) for e, a in answers if a.entrant == leader and not a.group.passed), None
        )


def section(assessment: Assessment) -> Section:
    figures, leader = assessment.figures, assessment.figures.leader
    entries = [entry for entry in figures.scenario.recipe.metrics if entry.counts]
    problems = figures.data.problems
    return Section(
        assessment,
        recommendation(assessment),
        scores.overall(figures),
        failures="" if leader is None else failures_in_words(figures, leader),
        weakest=weakest_in_words(figures, assessment.verdict),
        weak_points=[] if leader is None else weak_points(figures, leader),
        overrides=[*accepted_answers(figures), *filter(None, [changed_expectations(figures)])],
        failed_by_judge=failed_by_judge(figures),
        ratings=ratings_part(figures, assessment.ratings) if assessment.ratings else None,
        criteria=criteria(figures.scenario),
        rules=[rule_title(entry) for entry in entries if is_rule(entry)],
        charts=[] if leader is None else _charts(assessment),
        cautions=[
            *(f"{d.text} {d.advice}" for d in assessment.diagnoses),
            *failure_reasons(figures, problems),
            *flagged(figures),
            *_switched_off(figures),
        ],
        has_failed_answers=bool(problems),
        examples=example_cases(figures),
        doubts=_doubts(figures),
    )


def _switched_off(figures: Figures) -> list[str]:
    """A run keeps no record of such cases, so this goes by the project as it is now."""
    now = find(figures.run.file.project.scenarios, figures.scenario.id)
    cases_now, in_run = now.cases if now else (), {case.id for case in figures.scenario.cases}
    if not (off := [case for case in cases_now if not case.enabled and case.id not in in_run]):
        return []
    variables = {name for case in cases_now for name in case.files}
    files = [text for case in off for name in variables if (text := unattached_file(case, name))]
    return [
        f"This run leaves out {count(len(off), 'case')} that {'are' if off[1:] else 'is'} switched "
        f"off.{when(files, f' No file is attached for {quoted(sorted(files))}.')}"
    ]


def _charts(assessment: Assessment) -> list[Chart]:
    figures, costs = assessment.figures, assessment.costs
    tags = [
        tag for tag in figures.data.tags.values() if 1 < len(tag.groups) < figures.data.shape[1]
    ]
    swept = sweeps.swept(figures.run.frozen.setup)
    charts: list[Chart | None] = [
        fields.by_field(figures),
        mistakes.by_mistake(figures),
        _by_criterion(figures),
        scores.by_prompt(figures),
        *(sweeps.against_setting(figures, *each) for each in swept.items()),
        *_label_charts(figures),
        *(cases.by_tag(figures, tag, MOST_GROUPS) for tag in tags[:MOST_TAGS]),
        choices.favoured_positions(figures),
        choices.normalisation(figures),
        None if figures.scenario.benchmark else cases.by_case(figures, MOST_CASES),
        consistency.pass_rates(figures) if consistency.adds_to_the_score(figures) else None,
    ]
    if any(each.seconds for each in costs):
        for measure in (cost.size_measure(costs), cost.MEASURES["answer"]):
            against = cost.against_quality(figures, costs, measure)
            # The table says enough about two entrants, or about several prompts of one model.
            differ = len({point.x for (point,) in against.series}) > 1
            charts.append(against if len(against.series) > 2 and differ else None)
        charts.append(cost.cost_table(figures, costs))
    return [chart for chart in charts if chart]


def _by_criterion(figures: Figures) -> Chart | None:
    entries = [entry for entry in figures.scenario.recipe.metrics if entry.counts]
    if len(entries) < 2:
        return None
    return scores.by_metric(figures)


def _label_charts(figures: Figures) -> list[Chart | None]:
    if figures.leader is None or not kind_of(figures.scenario).labels(figures.scenario):
        return []
    counts = LabelCounts(figures, figures.leader)
    return [
        labels.by_label(counts, MOST_LABELS),
        labels.commonest_confusions(counts, MOST_CONFUSIONS),
        labels.confusion_matrix(counts),
    ]


def _doubts(figures: Figures) -> list[str]:
    """List the audit's and the probes' findings that need no scoring model."""
    probed = probe_comparisons(figures, figures.run.file.runs.all()).values()
    return [
        *(flaw.message for flaw in audit(figures.scenario)),
        *(
            f"{each.after.run.frozen.run.title}: {each.movement}"
            for each in probed
            if each.score_changes
        ),
    ]
