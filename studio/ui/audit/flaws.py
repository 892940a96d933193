"""What each check found in the cases, with a way to each case."""

from functools import partial

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QBoxLayout, QFrame, QListView

from studio.analysis.audit import Check, Flaw
from studio.core.wording import count
from studio.running.readiness import Gap
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import Glyph, label, one_line
from studio.ui.widgets.layout import GAP, ROOM, STRETCH, column, heading, refill, row


class FlawsCard(QFrame):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setObjectName("card")
        self._bench = bench
        self._list = column(label("Looking through the cases…", "muted"), spacing=GAP)
        title = heading("Flaws in the cases", "What could make a score mislead. No model is asked.")
        self.setLayout(column(title, self._list, spacing=GAP, margin=ROOM))

    def display(self, checks: dict[str, Check], flaws: list[Flaw]) -> None:
        failed = {flaw.check for flaw in flaws}
        found = [self._entry(checks[flaw.check].title, flaw.message, flaw) for flaw in flaws]
        passed = [
            self._entry(c.title, c.passed) for name, c in checks.items() if name not in failed
        ]
        refill(self._list, *found, *passed)

    def _entry(self, title: str, text: str, flaw: Flaw | None = None) -> QBoxLayout:
        sign = Glyph("alert-outline", "warning") if flaw else Glyph("check", "good")
        top = row(label(title, "strong"), STRETCH)
        if flaw:
            show = Button(
                f"See the {count(len(flaw.cases), 'case')}",
                partial(self._list_cases, title, flaw),
                look="link",
            )
            show.setAccessibleName(f"Cases of “{title}”")
            top.addWidget(show)
            sign.setFixedHeight(28)
        words = column(top, label(text, "" if flaw else "small", wrap=True), spacing=0)
        return row(column(sign, STRETCH), words, grow=1)

    def _list_cases(self, title: str, flaw: Flaw) -> None:
        dialog, bench = Dialog(self, title, 760), self._bench
        texts = (
            f"{c.name[:80]}: {max(c.values.values(), key=len, default='')[:200]}"
            for c in flaw.cases
        )
        names = QListView(uniformItemSizes=True)
        names.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        names.setModel(QStringListModel([one_line(text, 110) for text in texts], names))
        names.setAccessibleName("Cases found")
        names.setMinimumHeight(320)
        names.setCurrentIndex(names.model().index(0, 0))
        names.doubleClicked.connect(dialog.accept)
        dialog.accepted.connect(
            lambda: bench.show_gap(
                Gap("cases", "", item_id=flaw.cases[names.currentIndex().row()].id)
            )
        )
        dialog.present(
            [label(flaw.message, "muted", wrap=True), names],
            "Go to this case",
            reject="Close",
            grow=1,
        )
        names.setFocus()
