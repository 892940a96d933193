"""What colleagues made of the answers: the estimates, how far they agree, and their grades."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.analysis.answers.case_titles import case_title
from studio.analysis.calibration.agreement import Agreement
from studio.analysis.calibration.rating_summary import RatingSummary
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import percent
from studio.core.formatting import listing, when
from studio.core.runs.rating import USER_AS_RATER
from studio.ui.rate.colleague_commands import ColleagueCommands
from studio.ui.state.review import Review
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, Part, card, column, heading, refill, row
from studio.ui.widgets.notices import Notice
from studio.ui.widgets.plain_table import PlainTable

_MOST_ROWS_ON_VIEW = 8


class ColleaguesView(QWidget):
    def __init__(self, review: Review, commands: ColleagueCommands) -> None:
        super().__init__()
        self._review, self._commands = review, commands
        self._shown: RatingSummary | None = None
        self._parts = column(spacing=GAP)
        self.setLayout(self._parts)

    def display(self, figures: Figures, summary: RatingSummary) -> None:
        if summary is self._shown:
            return
        self._shown = summary
        read = Button("Read a filled sheet…", self._commands.read, icon="tray-arrow-down")
        within = when(figures.slice, f" Only cases count where {self._review.slice_description}.")
        refill(
            self._parts,
            row(label(summary.who_rated + within, "heading", wrap=True), read, grow=0),
            self._estimates(figures, summary),
            self._agreement(summary),
            self._answers(figures, summary),
            STRETCH,
        )

    def _estimates(self, figures: Figures, summary: RatingSummary) -> QWidget:
        parts: list[Part] = [
            heading(
                "How many answers people would accept",
                "The share of all its answers that would be rated good or acceptable, estimated "
                "from the randomly drawn ratings and the scores.",
            )
        ]
        if summary.ranking_difference:
            parts.append(notice := Notice())
            notice.say(summary.ranking_difference.text, "warning")
        if summary.estimates:
            headers = ("Model", "Acceptable", "Likely range", "Rated cases", "Score")
            rows = [
                (
                    e.name,
                    percent(e.share),
                    e.likely,
                    f"{e.cases:,}",
                    figures.score_in_words(e.entrant),
                )
                for e in summary.estimates
            ]
            parts.append(_fitted(PlainTable("Acceptable answers", headers, rows, *range(5))))
        parts += [label(each, "muted", wrap=True) for each in summary.caveats]
        return card(*parts, spacing=NEAR)

    def _agreement(self, summary: RatingSummary) -> QWidget:
        headers = ("Rater", "Accepted", "Agrees with the score", "Agrees with the others")
        rows = [
            (r.name, f"{r.accepted:,} of {r.rated:,}", _short(r.with_score), _short(r.with_others))
            for r in summary.raters
        ]
        columns = 4 if summary.between_raters else 3
        table = PlainTable(
            "Raters", headers[:columns], [r[:columns] for r in rows], *range(columns)
        )
        forget = [
            Button(f"Forget {r.name}…", partial(self._commands.forget, r.name), look="link")
            for r in summary.raters
            if r.name != USER_AS_RATER
        ]
        return card(
            heading(
                "How far they agree",
                "Two agree when both accept an answer or both reject it. Kappa takes out chance: 0 "
                "is no better than chance, and 1 is full agreement.",
            ),
            *(label(each, wrap=True) for each in summary.agreement_in_words),
            _fitted(table),
            row(STRETCH, *forget),
            spacing=NEAR,
        )

    def _answers(self, figures: Figures, summary: RatingSummary) -> QWidget:
        scenario = figures.scenario
        answers = sorted(
            summary.answers, key=lambda each: (not each.disputed, not each.commented, each.case)
        )
        rows = [
            (
                case_title(scenario, scenario.cases[each.case]),
                listing(figures.entrants[n].name for n in each.entrants),
                each.text,
                {True: "Passes", False: "Fails", None: "–"}[each.passes],
                ", ".join(f"{r.rater or USER_AS_RATER}: {r.rating}" for r in each.ratings),
                "\n".join(f"{r.rater}: {r.comment}" for r in each.ratings if r.comment),
            )
            for each in answers
        ]
        headers = ("Case", "Model", "Answer", "Score", "Grades", "Comments")
        table = _fitted(PlainTable("Rated answers", headers, rows, 0, 1, 2, 4, 5))

        def show_case(at: int, _column: int) -> None:
            answer = answers[at]
            case = np.array([answer.case])
            self._review.open(figures.drill_down_to("A rated answer", case, answer.entrants[0]))

        table.cellActivated.connect(show_case)
        about = (
            "Those on which anyone differs from another rater or from the score come first. "
            "Double-click one to open its case."
        )
        return card(heading("The rated answers", about), table, spacing=NEAR)


def _short(found: Agreement | None) -> str:
    return percent(found.share) if found else "–"


def _fitted(table: PlainTable) -> PlainTable:
    """Make the table as tall as its rows, so that the page scrolls rather than a short table."""
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignVCenter)
    table.ensurePolished()
    rows = min(table.rowCount(), _MOST_ROWS_ON_VIEW) * table.verticalHeader().defaultSectionSize()
    header = table.horizontalHeader().sizeHint().height()
    table.setFixedHeight(header + rows + 2 * table.frameWidth())
    return table
