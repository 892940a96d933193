"""Who wins, overall, by metric and case by case."""

from PySide6.QtWidgets import QGridLayout

from studio.analysis.flags import flags
from studio.core.wording import count
from studio.ui.results.charts import case_groups, charted_cases, metric_groups, overall_groups
from studio.ui.shell.review_page import ReviewPage
from studio.ui.state.review import Figures
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.bar_chart import BarChart
from studio.ui.widgets.labels import Elided, label
from studio.ui.widgets.layout import (
    GAP,
    MARGIN,
    NEAR,
    ROOM,
    STRETCH,
    card,
    column,
    heading,
    refill,
    row,
    scrolling,
)
from studio.ui.widgets.marks import Mark, Swatch
from studio.ui.widgets.notices import Notice


class ResultsPage(ReviewPage):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(
            bench, "chart-bar", "After a run, this page shows which model did best, and where."
        )
        self.headline = label(look="title", wrap=True)
        self._explanation = label(look="muted", wrap=True)
        self.status = Notice()
        self.failures = Notice()
        self.overall = BarChart("Overall scores", 18)
        self.by_metric = BarChart("Scores by metric")
        self.by_case = BarChart("Scores by case", clickable=True)
        self.by_case.bar_clicked.connect(self._open_case)
        self._flags = label(look="small", wrap=True)
        self._case_note = label(look="small", wrap=True)
        self._legend = column()
        self._legend_entries: list[tuple[Mark, str]] = []

        words = column(self.headline, self._explanation, spacing=2)
        top = row(words, column(self.run_choice, STRETCH), spacing=ROOM, grow=0)
        overall = card(
            heading(
                "Overall",
                "The thin line shows where the score likely lies on other such cases (95%).",
            ),
            self.overall,
            self._flags,
            spacing=NEAR,
        )
        by_metric = card(
            label("What the score is made of", "heading"), self.by_metric, spacing=NEAR
        )
        by_case = card(
            column(label("Case by case", "heading"), self._case_note, spacing=2),
            self._legend,
            self.by_case,
            spacing=NEAR,
        )
        charts = row(spacing=ROOM)
        charts.addLayout(column(overall, by_metric, STRETCH, spacing=ROOM), 1)
        charts.addLayout(column(by_case, STRETCH), 1)
        content = column(
            top, self.status, self.failures, charts, spacing=GAP, margin=MARGIN, grow=3
        )
        self.set_content(column(scrolling(content)))

    def draw_figures(self, figures: Figures) -> None:
        scenario, review = figures.scenario, self.review
        if self.bench.running and not figures.frozen.run.finished:
            self.headline.setText("Paused" if self.bench.job.paused else "Running")
            self._explanation.setText(
                "The scores fill in as answers arrive. The verdict comes at the end."
            )
        else:
            self.headline.setText(
                figures.verdict.headline if figures.frozen.run.finished else "No verdict yet"
            )
            self._explanation.setText(figures.verdict.explanation)
        self._draw_status(figures)
        self._draw_failures(figures)
        self.overall.display(
            overall_groups(review, figures, figures.standings), scenario.recipe.threshold
        )
        self.by_metric.display(metric_groups(review, figures))
        self.by_case.display(case_groups(review, figures), scenario.recipe.threshold)
        notes = [f"{figures.name(s)}: {found}." for s in figures.standings if (found := flags(s))]
        self._flags.setText("\n".join(notes))
        self._flags.setVisible(bool(notes))
        shown, scored = len(charted_cases(figures)), len(figures.hardest_first)
        which = "Hardest first" if shown == scored else f"The {shown} hardest of {scored:,}"
        self._case_note.setText(f"{which}. Click a case to read its answers.")
        self._draw_legend(figures)

    def _draw_status(self, figures: Figures) -> None:
        now, run, bench = self.review.now, figures.frozen.run, self.bench
        latest = run == now.runs[0]
        if bench.job.busy:
            self.status.say("")
        elif not latest:
            back = ("Show the latest", lambda: self.review.show_run(None))
            self.status.say(
                "This is an earlier run, with its prompts, cases and scoring as they were then.",
                "info",
                back,
            )
        elif not run.finished:
            self.status.say(
                "This run is unfinished, so its scores cover only some of the answers.",
                "warning",
                ("Finish it", bench.run),
            )
        elif now.scoring_changed:
            text = (
                "The scoring or the expected answers have changed since this run. Re-scoring "
                "asks no model."
            )
            self.status.say(text, "warning", ("Re-score", bench.rescore))
        elif now.questions_changed:
            self.status.say(
                "The prompts, cases or models have changed since this run.",
                "info",
                ("Run again", bench.run),
            )
        elif run.recorded:
            self.status.say(
                "Recorded results: these models really gave these answers, on another computer. "
                "Run asks them on yours."
            )
        else:
            self.status.say("")

    def _draw_failures(self, figures: Figures) -> None:
        lines = [
            f"{figures.labels[model]}: {count(times, 'answer')} failed and did not count. "
            f"{problem[:400]}"
            for model, problem, times in figures.problems[:4]
        ]
        if rest := sum(times for _, _, times in figures.problems[4:]):
            lines.append(f"{rest:,} more failed; the Answers page says why.")
        self.failures.say(
            "\n".join(lines), "bad", None if self.bench.job.busy else ("Try again", self.bench.run)
        )

    def _draw_legend(self, figures: Figures) -> None:
        entries = [
            (self.review.mark(figures, s.model, s.prompt), figures.name(s))
            for s in figures.standings
        ]
        if entries != self._legend_entries:
            self._legend_entries = entries
            across = 2 if max(len(name) for _, name in entries) < 26 else 1
            grid = QGridLayout()
            grid.setHorizontalSpacing(GAP)
            grid.setVerticalSpacing(4)
            for position, (mark, name) in enumerate(entries):
                grid.addLayout(row(Swatch(mark), Elided(name), grow=1), *divmod(position, across))
            refill(self._legend, grid)

    def _open_case(self, group: int, mark: Mark) -> None:
        if figures := self.review.now.figures:
            self.review.case_id = figures.scenario.cases[charted_cases(figures)[group]].id
            self.review.prompt = mark.prompt or 0
            self.document.show_page("answers")
