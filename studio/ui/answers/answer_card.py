"""One answer, with its score and the metric values behind it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from studio.analysis.case_answers import Folded
from studio.core.answer import Status
from studio.core.recipe import Recipe
from studio.core.wording import told_apart
from studio.scoring.metrics import METRICS
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import Elided, Tone, badge, label, tip
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, add, column, row
from studio.ui.widgets.text import TextBlock

_STATUSES: dict[Status, tuple[str, Tone, str]] = {
    Status.CUT_OFF: ("Cut off", "warning", "It ran out of room, and is scored as it stands."),
    Status.EMPTY: ("Empty", "warning", "The model gave nothing, or only thinking. That scores 0."),
    Status.TOO_LONG: ("Prompt too long", "bad", "Not the model's fault, so it does not count."),
    Status.ERROR: ("Error", "bad", "Not the model's fault, so it does not count."),
}


class AnswerCard(QFrame):
    def __init__(self, folded: Folded, recipe: Recipe) -> None:
        super().__init__()
        self.setObjectName("inset")
        self.folded = folded
        answer, score = folded.answer, folded.score.total
        top = row(spacing=4)
        if score is not None:
            outcome: tuple[str, Tone] = ("Pass", "good") if folded.passed else ("Fail", "bad")
            add(
                top,
                badge(
                    f"{outcome[0]} {told_apart(score, recipe.threshold)[0]}",
                    outcome[1],
                    f"{score:.4f} against a pass mark of {recipe.threshold:.2f}",
                ),
            )
        elif not answer.status.failed:
            add(
                top,
                badge(
                    "Not scored",
                    "neutral",
                    "It is waiting to be scored, or its case has no expected answer.",
                ),
            )
        if answer.status in _STATUSES:
            add(top, badge(*_STATUSES[answer.status]))
        add(top, STRETCH)
        if folded.times > 1:
            add(
                top,
                badge(f"×{folded.times}", "neutral", f"{folded.times} repeats gave exactly this."),
            )

        layout = column(top, spacing=NEAR, margin=GAP)
        if answer.text or answer.problem:
            self.text = TextBlock(answer.text or answer.problem, "Answer")
            self.text.setProperty("large", bool(answer.text))
            add(layout, self.text)
        if answer.text and answer.problem:
            add(layout, label(answer.problem, "small", wrap=True))
        if answer.thinking:
            thinking = TextBlock(answer.thinking, "Thinking", most_lines=8)
            show = Button(
                "Thinking",
                lambda: thinking.setVisible(thinking.isHidden()),
                icon="thought-bubble-outline",
                look="link",
            )
            add(layout, row(show, STRETCH), thinking)
            thinking.hide()
        if folded.truncated:
            add(
                layout,
                label("Only the start of a long text was judged for meaning.", "small", wrap=True),
            )
        if score is not None:
            add(layout, _metric_values(folded, recipe))
        self.setLayout(layout)


def _metric_values(folded: Folded, recipe: Recipe) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(NEAR)
    grid.setVerticalSpacing(0)
    grid.setColumnStretch(0, 1)
    for line, (name, share) in enumerate(recipe.shares.items()):
        metric = METRICS[name]
        title = Elided(metric.title, "small")
        title.setToolTip(tip(f"{metric.full_title}. {metric.explanation}"))
        grid.addWidget(title, line, 0)
        for place, text in enumerate((f"{folded.score.metrics[name]:.2f}", f"× {share:.0%}"), 1):
            grid.addWidget(label(text, "small"), line, place, Qt.AlignmentFlag.AlignRight)
    return grid
