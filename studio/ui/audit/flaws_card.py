"""Lists the flaws that the audit found, with links to the cases that have them."""

from functools import partial

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QBoxLayout, QListView

from studio.analysis.answers.case_titles import values_in_brief
from studio.analysis.audit import WRONG_ANSWER_PASSES, AuditCheck, AuditFinding
from studio.analysis.conclusions.verdict_wording import ROUND_NUMBERS
from studio.core.formatting import count
from studio.operations.run.readiness import SetupProblem
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import IconLabel, label, one_line
from studio.ui.widgets.layout import GAP, STRETCH, Card, column, heading, refill, row

_FAILED = ("alert-outline", "warning")
_PASSED = ("check", "good")
_PENDING = ("timer-sand", "muted")


class FlawsCard(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._list = column(label("Looking through the cases…", "muted"), spacing=GAP)
        title = heading("Flaws in the cases", "What could make a score mislead.")
        self.set_parts(title, self._list)

    def display(
        self, checks: dict[str, AuditCheck], flaws: list[AuditFinding], pending: dict[str, str]
    ) -> None:
        """`pending` maps each check that has no outcome yet to the reason."""
        failed = {flaw.check for flaw in flaws}
        found = [
            self._entry(checks[f.check].title, f.message, _FAILED, f)
            for f in flaws
            if f.check in checks
        ]
        others = [
            self._entry(
                check.title,
                pending.get(name, check.passed),
                _PENDING if name in pending else _PASSED,
            )
            for name, check in checks.items()
            if name not in failed
        ]
        refill(self._list, *self._few_cases(), *found, *others)

    def _few_cases(self) -> list[QBoxLayout]:
        """Without this, a page of ticks would seem to vouch for a handful of cases."""
        cases = sum(case.enabled for case in self._document.scenario.cases)
        if not 0 < cases < ROUND_NUMBERS[0]:
            return []
        text = (
            f"With {count(cases, 'case')}, each one moves the score by up to {1 / cases:.0%}. "
            f"Add more, until there are at least {ROUND_NUMBERS[0]}."
        )
        return [self._entry("Few cases", text, _FAILED)]

    def _entry(
        self, title: str, text: str, look: tuple[str, str], flaw: AuditFinding | None = None
    ) -> QBoxLayout:
        sign, top = IconLabel(*look), row(label(title, "strong"), STRETCH)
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
        if flaw and flaw.check == WRONG_ANSWER_PASSES:
            mend = Button(
                "Mend it on the Scoring page",
                partial(self._document.show_page, "scoring"),
                look="link",
            )
            words.addLayout(row(mend, STRETCH))
        return row(column(sign, STRETCH), words, grow=1)

    def _list_cases(self, title: str, flaw: AuditFinding) -> None:
        dialog = Dialog(self, title, 760)
        texts = (
            f"{c.name[:80]}: {max(values_in_brief(c), key=len, default='')[:200]}"
            for c in flaw.cases
        )
        names = QListView(uniformItemSizes=True)
        names.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        names.setModel(QStringListModel([one_line(text, 110) for text in texts], names))
        names.setAccessibleName("Cases found")
        names.setMinimumHeight(320)
        names.setCurrentIndex(names.model().index(0, 0))
        dialog.accepted.connect(
            lambda: self._document.show_problem(
                SetupProblem("cases", "", item_id=flaw.cases[names.currentIndex().row()].id)
            )
        )
        dialog.present_list(flaw.message, names, "Go to this case")
