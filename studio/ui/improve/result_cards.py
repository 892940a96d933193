"""The improved prompt as a difference from the old one, and the cases that it fixed and broke."""

from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTextEdit

from studio.analysis.answers.case_titles import case_title
from studio.analysis.scores.score_format import RIGHT, ScoreFormat, score_format
from studio.core.formatting import count, listing
from studio.core.setup.project import Scenario
from studio.kinds.prompt_options import differing_options
from studio.kinds.registry import kind_of
from studio.operations.improve.evaluator import ScoredAnswer
from studio.operations.improve.improvement import Improvement
from studio.ui.theme import theme
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import NEAR, Card
from studio.ui.widgets.plain_table import PlainTable
from studio.ui.widgets.prompt_difference import show_difference
from studio.ui.widgets.text import wrap_quickly

MOST_ROWS_ON_VIEW = 10
SHORT_ANSWER = 25  # characters; a column of such answers leaves its spare room to the case


class DifferenceCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self._found: Improvement | None = None
        self._options = label(wrap=True)
        self._legend = label(look="small", wrap=True)
        self._view = QTextEdit(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        wrap_quickly(self._view)
        self._view.setAccessibleName("Differences")
        self._view.setProperty("look", "bare")
        self._view.setMinimumHeight(120)
        self._view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        title = label("What is different", "heading")
        self.set_parts(title, self._options, self._legend, self._view, spacing=NEAR, grow=3)
        theme().changed.connect(self._draw)

    def display(self, found: Improvement | None) -> None:
        self._found = found if found and found.is_new else None
        self._draw()

    def _draw(self) -> None:
        self.setVisible(self._found is not None)
        if self._found is None:
            return
        old, new = self._found.task.prompt, self._found.best.prompt
        options = list(differing_options(kind_of(self._found.searched), new, old))
        changes = [words if is_new else f"no longer {words}" for is_new, words in options]
        show_text(self._options, f"The new prompt {listing(changes)}." if changes else "")
        reworded = show_difference(self._view, old, new)
        self._legend.setText(
            "Underlined words are new, and struck-out ones are gone."
            if reworded
            else "Its wording is the same:"
        )


class ChangedCasesCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self._summary = label(look="small", wrap=True)
        headers = ("", "Case", "Expected", "Before", "After")
        self._table = PlainTable("Cases that changed", headers, (), 1, 2, 3, 4)
        self.set_parts(
            label("Cases that changed", "heading"), self._summary, self._table, spacing=NEAR
        )

    def display(self, found: Improvement | None) -> None:
        proof = found.proof if found and found.is_new else None
        self.setVisible(proof is not None)
        if not (found and proof):
            return
        scenario, kind = found.searched, kind_of(found.searched)
        unit = score_format(scenario)
        rows = [
            (
                change,
                case_title(scenario, old.case, 200),
                "; ".join(kind.expected_in_words(scenario, old.case)),
                _answer_text(scenario, old, unit),
                _answer_text(scenario, new, unit),
            )
            for change, pairs in (("Broken", proof.broken), ("Fixed", proof.fixed))
            for old, new in pairs
        ]
        self._summary.setText(
            f"Of {count(len(proof.pairs), 'held-back case')}, it fixed {len(proof.fixed):,} and "
            f"broke {len(proof.broken):,}."
        )
        self._table.display(rows)
        modes = QHeaderView.ResizeMode
        for place in (2, 3, 4):
            short = all(len(each[place]) <= SHORT_ANSWER for each in rows)
            mode = modes.ResizeToContents if short else modes.Stretch
            self._table.horizontalHeader().setSectionResizeMode(place, mode)
        self._table.setColumnHidden(2, not any(each[2] for each in rows))
        self._table.setVisible(bool(rows))
        lines = (
            min(len(rows), MOST_ROWS_ON_VIEW) * self._table.verticalHeader().defaultSectionSize()
        )
        self._table.setFixedHeight(lines + self._table.horizontalHeader().sizeHint().height() + 4)


def _answer_text(scenario: Scenario, scored: ScoredAnswer, unit: ScoreFormat) -> str:
    if scored.answer.status.failed:
        return scored.answer.problem
    text = kind_of(scenario).accepted_form(scenario, scored.case, scored.answer)
    return text if unit == RIGHT else f"{unit.short(scored.score.total)} · {text}"
