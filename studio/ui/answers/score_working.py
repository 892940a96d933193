"""How an answer's score comes about."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from studio.analysis.case_answers import Folded
from studio.core.recipe import Recipe
from studio.core.wording import listing, when
from studio.scoring.metrics import METRICS
from studio.ui.widgets.labels import Elided, label, one_line, tip
from studio.ui.widgets.layout import NEAR, add, column, rule


class ScoreWorking(QWidget):
    def __init__(self, folded: Folded, recipe: Recipe) -> None:
        super().__init__()
        grid = QGridLayout()
        grid.setHorizontalSpacing(4)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(0, 1)
        right = Qt.AlignmentFlag.AlignRight
        for line, (name, share) in enumerate(recipe.shares.items()):
            metric, value = METRICS[name], folded.score.metrics[name] or 0
            title = Elided(metric.title, "small")
            title.setToolTip(tip(f"{metric.full_title}. {metric.explanation}"))
            grid.addWidget(title, line, 0)
            for place, text in enumerate(
                (f"{value:.2f} ×", f"{share:.0%}", f"= {value * share:.2f}"), 1
            ):
                grid.addWidget(label(text, "small"), line, place, right)
        grid.addWidget(label("Score", "caption"), len(recipe.shares), 0)
        grid.addWidget(label(f"{folded.score.total:.2f}", "caption"), len(recipe.shares), 3, right)

        layout = column(rule(), grid, spacing=4)
        layout.setContentsMargins(0, 0, 4, NEAR)
        lines = [f"Cleaned up: “{one_line(folded.cleaned)}”"] * (
            folded.cleaned != folded.answer.text and bool(folded.matched)
        )
        references = dict.fromkeys(folded.matched.values()) if folded.cleaned else {}
        for text in references:
            metrics = [
                METRICS[name].title.lower() for name, its in folded.matched.items() if its == text
            ]
            lines.append(
                f"Matched: “{one_line(text)}”"
                + when(len(references) > 1, f" for {listing(metrics)}")
            )
        add(layout, *(label(line, "small", wrap=True) for line in lines))
        self.setLayout(layout)
