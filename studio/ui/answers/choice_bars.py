"""Each choice's probability as a bar, with the right ones and the model's picks marked."""

from PySide6.QtWidgets import QProgressBar, QWidget

from studio.core.badges import Badge
from studio.core.runs.answer import Answer
from studio.core.setup.project import Case, Scenario
from studio.kinds.multiple_choice.picks import shown_choices
from studio.ui.widgets.labels import IconLabel, badge, label, tip
from studio.ui.widgets.layout import NEAR, STRETCH, add, column, row


class ChoiceBars(QWidget):
    def __init__(self, scenario: Scenario, case: Case, answer: Answer, model_badge: Badge) -> None:
        super().__init__()
        self.choices = choices = shown_choices(answer, case, scenario.answer.multiple_choice)
        self.setStyleSheet(f"QProgressBar::chunk {{ background: {model_badge.colour} }}")
        layout = column(spacing=1, margin=(0, 0, 4, 0))
        for choice in choices:
            share = choice.probability
            sign = IconLabel("check" if choice.right else "", "good", 14)
            sign.setToolTip(tip("A right choice" if choice.right else ""))
            percent = (
                "not in the top 20" if share is None else "<1%" if share < 0.005 else f"{share:.0%}"
            )
            words = row(
                sign,
                label(f"{choice.letter}. {choice.text[:400]}", wrap=True),
                label(percent, "small"),
                spacing=4,
                grow=1,
            )
            bar = QProgressBar(textVisible=False, maximum=1000, value=round((share or 0) * 1000))
            bar.setAccessibleName(f"Probability of {choice.letter}")
            if choice.loglikelihood is not None:
                bar.setToolTip(tip(f"Log-likelihood {choice.loglikelihood:.3f}"))
            picks = [
                badge("Likeliest", "info", "This pick counts for “Right choice”.")
            ] * choice.picked
            if choice.picked_for_its_length:
                picks.append(
                    badge(
                        "Likeliest for its length",
                        "info",
                        "This pick counts when allowing for length.",
                    )
                )
            marks = [row(14, *picks, STRETCH, spacing=4)] if picks else []
            add(layout, words, *marks, 2, row(18, bar, spacing=0), NEAR)
        self.setLayout(layout)
