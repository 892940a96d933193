"""The “Worth knowing” card: findings besides the verdict, each with a link to act on it."""

from dataclasses import replace

from PySide6.QtWidgets import QFrame

from studio.analysis.conclusions.findings import Finding
from studio.core.setup.edits import prompt_copy
from studio.core.setup.project import find
from studio.operations.run.readiness import SetupProblem
from studio.ui.state.review import Review
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.focus import tab_after
from studio.ui.widgets.labels import IconLabel, label
from studio.ui.widgets.layout import NEAR, STRETCH, Card, column, row

AT_FIRST, AT_MOST = 4, 30
_ICONS = {
    "weak": ("trending-down", "bad"),
    "flip": ("swap-vertical", "warning"),
    "fast": ("speedometer", "accent_text"),
    "small": ("feather", "accent_text"),
    "alike": ("approximately-equal", "accent_text"),
    "rank": ("podium", "accent_text"),
    "seen": ("eye-outline", "warning"),
    "rated": ("account-multiple-outline", "accent_text"),
    "lookup": ("content-copy", "accent_text"),
    "reword": ("pencil-outline", "warning"),
}


class _FindingRow(QFrame):
    """One finding. Rows are reused, because making widgets is slower than the statistics."""

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._document, self._review = review.document, review
        self._finding = Finding("weak", "")
        self._icon_label, self._words = IconLabel(), label(wrap=True)
        self._see = Button("See the answers", self._open, look="link")
        self._reword = Button("Duplicate the prompt to reword it", self._duplicate, look="link")
        self._words.setIndent(7)
        words = column(self._words, row(self._see, self._reword, STRETCH, spacing=0), spacing=0)
        self.setLayout(row(column(self._icon_label, STRETCH), words, spacing=2, grow=1))

    def display(self, finding: Finding) -> None:
        self._finding = finding
        self._icon_label.set_icon(*_ICONS[finding.kind])
        self._words.setText(finding.text)
        self._see.setVisible(finding.drill_down is not None)
        self._reword.setVisible(find(self._document.scenario.prompts, finding.reword) is not None)

    def _open(self) -> None:
        if self._finding.drill_down:
            self._review.open(self._finding.drill_down())

    def _duplicate(self) -> None:
        document = self._document
        scenario = document.scenario
        if prompt := find(scenario.prompts, self._finding.reword):
            copy = prompt_copy(scenario, prompt)
            document.show_page("prompts")
            document.edit_scenario(
                "duplicate prompt", replace(scenario, prompts=(*scenario.prompts, copy))
            )
            self._document.show_problem(SetupProblem("prompts", "", scenario.id, copy.id))


class FindingsCard(Card):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self._most = AT_FIRST
        self._findings: list[Finding] = []
        self._entries: list[_FindingRow] = []
        self._list = column(spacing=NEAR)
        self._more = Button("", self._show_all, look="link")
        title = label("Worth knowing", "heading")
        self.set_parts(title, self._list, row(self._more, STRETCH), spacing=NEAR)

    def display(self, findings: list[Finding]) -> None:
        self._findings, shown = findings, findings[: self._most]
        while len(self._entries) < len(shown):
            self._entries.append(_FindingRow(self._review))
            self._list.addWidget(self._entries[-1])
            if (before := self._more.previousInFocusChain()) and before.window() is self.window():
                tab_after(before, self._entries[-1:])
        for at, entry in enumerate(self._entries):
            if at < len(shown):
                entry.display(shown[at])
            entry.setVisible(at < len(shown))
        left = len(findings[:AT_MOST]) - len(shown)
        self._more.set_text(f"Show {left} more")
        self._more.setVisible(left > 0)
        self.setVisible(bool(findings))

    def _show_all(self) -> None:
        self._most = AT_MOST
        self.display(self._findings)
