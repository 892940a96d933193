"""The button beside Run that chooses how many of the cases a run takes."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QActionGroup

from studio.core.limits import MAX_CASES
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import NumberField, ignore, setting

USUAL_SAMPLES = (20, 50, 100, 300, 1000)


class CaseMenuButton(Button):
    def __init__(self, document: Document) -> None:
        super().__init__("", look="link")
        self._document = document
        self._menu = self.with_menu()
        self._menu.aboutToShow.connect(self._fill)
        self._sizes = QActionGroup(self)
        document.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        project = self._document.project
        most = max(len(scenario.cases) for scenario in project.scenarios)
        whole = "Cases with a score" if project.only_scorable else "All cases"
        self.set_text(f"A sample of {project.sample:,}" if 0 < project.sample < most else whole)
        self.setAccessibleName("Cases to run")
        self.setVisible(most > 1)

    def _fill(self) -> None:
        project = self._document.project
        most = max(len(scenario.cases) for scenario in project.scenarios)
        sizes = sorted(size for size in {0, *USUAL_SAMPLES, project.sample} if size < most)
        self._menu.clear()
        for size in sizes:
            title = f"A sample of {size:,}" if size else "All cases"
            action = self._menu.addAction(title, partial(self._set_sample, size))
            action.setCheckable(True)
            action.setChecked(size == (project.sample if project.sample < most else 0))
            self._sizes.addAction(action)
        self._menu.addAction("A sample of another size…", self._ask_for_size)
        self._menu.addSeparator()
        scorable = self._menu.addAction("Only cases that can be scored", self._toggle_scorable)
        scorable.setCheckable(True)
        scorable.setChecked(project.only_scorable)

    def _set_sample(self, size: int) -> None:
        self._document.edit("change sample", replace(self._document.project, sample=size))

    def _toggle_scorable(self) -> None:
        project = self._document.project
        changed = replace(project, only_scorable=not project.only_scorable)
        self._document.edit("change cases to run", changed)

    def _ask_for_size(self) -> None:
        dialog, size = Dialog(self, "Run a sample"), NumberField("Cases", 1, MAX_CASES, 1, ignore)
        size.display(self._document.project.sample or USUAL_SAMPLES[0])

        def store() -> None:
            size.interpretText()
            self._set_sample(round(size.value()))

        dialog.accepted.connect(store)
        about = "Drawn evenly over labels and groups. Answers so far are reused."
        dialog.present([setting("Cases of each task", about, size)], "OK")
        size.setFocus()
        size.selectAll()
