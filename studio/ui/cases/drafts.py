"""“Suggest more cases”: a model's drafts, which wait for the user to accept them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from studio.core.cases import edits as case_edits
from studio.core.cases.columns import CaseColumn, with_cells
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.formatting import count
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels
from studio.core.setup.project import Case, Prompt
from studio.kinds.registry import kind_of
from studio.operations.draft_cases import draft_cases
from studio.running.progress import Progress, ProgressCallback
from studio.ui.cases.table_model import column_title
from studio.ui.state.document import Document
from studio.ui.state.preflight import Preflight
from studio.ui.tasks import Failure
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox, Dropdown, NumberField, ignore
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import NEAR, STRETCH, Card, Part, add, column, row, scrolling
from studio.ui.widgets.notices import Notice
from studio.ui.widgets.text import TextField


class _DraftView(Card):
    def __init__(
        self, number: int, case: Case, field_names: list[str], on_tick: Callable[[], object]
    ) -> None:
        super().__init__()
        self._case = case
        self.tick = CheckBox("", lambda _: on_tick())
        self.tick.setAccessibleName(f"Accept draft {number}")
        self._values = {
            name: TextField(f"{name} of draft {number}", ignore) for name in case.values
        }
        self._expected: dict[CaseColumn, TextField] = {}
        right = column(spacing=2)
        for each in [CaseColumn("field", n) for n in field_names] or [CaseColumn("expected")]:
            title = column_title(each)
            self._expected[each] = TextField(f"{title} of draft {number}", ignore, "None yet")
            self._expected[each].display(each.text(case) or "")
            add(right, ElidedLabel(title, "caption"), self._expected[each])
        add(right, STRETCH)
        left = column(spacing=2)
        for name, field in self._values.items():
            field.display(case.values[name])
            add(left, ElidedLabel(name, "caption"), field)
        add(left, STRETCH)
        layout = row(column(self.tick, STRETCH), margin=NEAR)
        layout.addLayout(left, 3)
        layout.addLayout(right, 2)
        self.setLayout(layout)

    def case(self) -> Case:
        values = {name: field.text() for name, field in self._values.items()}
        cells = {each: field.text().strip() for each, field in self._expected.items()}
        return with_cells(replace(self._case, values=values), cells)


class DraftsDialog(Dialog):
    def __init__(
        self,
        window: QWidget,
        document: Document,
        preflight: Preflight,
        prompt: Prompt,
        models: list[Model],
    ) -> None:
        super().__init__(window, "Suggest more cases", 780)
        self._document, self._job, self._messages = document, preflight.job, document.messages
        self._preflight, self._prompt = preflight, prompt
        self._drafts: list[Case] = []  # The drafting thread appends to this.
        self._views: list[_DraftView] = []
        self._model = Dropdown("Model that drafts")
        first = next((model for model in models if model.ticked), models[0])
        self._model.display(zip(models, short_labels(models), strict=True), first)
        self._wanted = NumberField("Number of drafts", 1, 50, 1, ignore)
        self._wanted.display(5)
        self._draft_button = Button("Draft", self._start_or_stop, icon="creation-outline")
        self._notice = Notice()
        self._list = column()
        self._all = Button("Tick all", self._tick_all, look="link")
        about = (
            "A model drafts cases from your prompt and the cases that you have. Its answers may "
            "well be wrong: correct them, and tick the drafts to keep. They are tagged "
            "model-drafted."
        )
        controls = row(
            label("Model", "muted"),
            self._model,
            label("How many", "muted"),
            self._wanted,
            self._draft_button,
            STRETCH,
        )
        self.setMinimumHeight(540)
        parts: list[Part] = [controls, self._notice, scrolling(column(self._list, STRETCH))]
        self.present(parts, "Add", about=about, extra=[self._all], grow=2)
        self.accepted.connect(self._add)
        self.finished.connect(self._job.stop)
        self._job.progressed.connect(self._draw)
        self._job.changed.connect(self._draw)
        self._draw()

    def _ticked(self) -> list[_DraftView]:
        return [view for view in self._views if view.tick.isChecked()]

    def _draw(self) -> None:
        names = kind_of(self._document.scenario).field_names(self._document.scenario)
        for case in self._drafts[len(self._views) :]:
            self._views.append(_DraftView(len(self._views) + 1, case, names, self._draw))
            self._list.addWidget(self._views[-1])
        job = self._job
        self._draft_button.set_text(
            "Stop" if job.busy else "Draft more" if self._views else "Draft"
        )
        if job.busy:
            self._notice.say(job.progress.summary)
        elif self._notice.property("kind") == "info":
            self._notice.say("")
        self._all.setVisible(bool(self._views))
        self.accept_button.set_text(f"Add {count(len(self._ticked()), 'case')}")
        self.accept_button.setEnabled(bool(self._ticked()))

    def _tick_all(self) -> None:
        for view in self._views:
            view.tick.setChecked(True)
        self._draw()

    def _start_or_stop(self) -> None:
        if self._job.busy:
            self._job.stop()
        else:
            model = self._model.value()
            start = partial(self._start, model, int(self._wanted.value()))
            self._preflight.with_models([model], start, self._show_failure)

    def _start(self, model: Model, wanted: int) -> None:
        scenario = self._document.scenario
        scenario = replace(scenario, cases=(*scenario.cases, *self._drafts))
        prompt, drafts = self._prompt, self._drafts
        backends, before = self._preflight.library.open_backends(), len(drafts)

        def work(control: JobControl, report: ProgressCallback) -> None:
            with backends.in_use:
                backend = backends.of(model)
                for case in draft_cases(
                    scenario, prompt, model, backend, wanted, control, Random()
                ):
                    drafts.append(case)
                    report(Progress("drafting", len(drafts) - before, wanted))

        def done(_: None) -> None:
            if isValid(self) and len(drafts) - before < wanted:
                text = (
                    f"The model came up with only {len(drafts) - before} that are new. A larger "
                    "model drafts better."
                )
                self._notice.say(text, "warning")

        self._job.start("Drafting", work, done, self._show_failure)

    def _show_failure(self, failure: Failure) -> None:
        if isValid(self) and isinstance(failure, StudioError):
            self._notice.say_error(failure)

    def _add(self) -> None:
        accepted = tuple(view.case() for view in self._ticked())
        self._document.edit_cases(
            "add drafted cases", lambda cases: case_edits.merged_in(cases, accepted)
        )
        self._messages.show(
            f"Added {count(len(accepted), 'case')} at the end, tagged model-drafted.", "good"
        )
