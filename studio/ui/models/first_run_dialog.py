"""Ticking the models for a project that was just made from a spreadsheet, and running it."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from studio.backends.base import CANNOT, ModelInfo
from studio.backends.registry import backend_class, capabilities_of, standard_servers
from studio.backends.servers import Server
from studio.core.badges import Badge
from studio.core.errors import StudioError
from studio.core.formatting import count, listing, when
from studio.core.prompts.case_messages import shows_pictures
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Scenario
from studio.scoring.recipe_entries import is_judged
from studio.ui.models.commands import choose_model_file
from studio.ui.models.model_row import ModelRow, RowState, titles_of
from studio.ui.models.sources import ABOUT_BITS
from studio.ui.scoring.judge import judge_options, judge_warning, suggested_judge
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary, server_of
from studio.ui.state.run_commands import RunCommands
from studio.ui.tasks import Failure
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import Dropdown, setting
from studio.ui.widgets.focus import reveal_focus, tab_before
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import GAP, STRETCH, Part, column, refill, scrolling
from studio.ui.widgets.notices import Notice


class FirstRunDialog(Dialog):
    def __init__(
        self, window: QWidget, document: Document, library: ModelLibrary, runs: RunCommands
    ) -> None:
        super().__init__(window, "Which models should try it?", 680)
        self.setMinimumHeight(min(560, window.height() - 40))
        self._document, self._library = document, library
        self._ticked: list[str] = []
        self._chosen_file = ""  # its spec, until the library has listed it as one that will do
        self._rows: dict[str, ModelRow] = {}
        self._list = column(label("Looking for models…", "muted"), spacing=2)
        self._problem = Notice(closable=True)
        self._pictures = shows_pictures(document.scenario)
        self._notes = label(look="small", wrap=True)
        self._judged, self._chosen_judge = is_judged(document.scenario), ""
        self._judge = Dropdown("Model that judges", self._choose_judge, max_width=300)
        self._judge.setPlaceholderText("Choose a model")
        self._judge_warning = Notice()
        about = "It decides the rules about meaning. The largest model is usually best."
        judge: list[Part] = [setting("The judge", about, self._judge), self._judge_warning]
        total = sum(case.enabled for case in document.scenario.cases)
        sample = document.project.sample
        about = "Tick two or more, to compare them. " + (
            f"They first try a sample of {sample} of your {total:,} cases."
            if sample
            else f"They try your {count(total, 'case')}."
        )
        about += when(self._pictures, " Models that cannot see pictures are not listed.")

        def run() -> None:
            self._store()
            runs.run(agreed=True)  # The sheet's dialog has said which values get no score.

        def look_further() -> None:
            self.reject()
            document.show_models()

        choose_file = partial(choose_model_file, self, self._add_file)
        self._file = Button("Use a model file…", choose_file, look="link")
        further = Button("Other models…", look_further, look="link")
        self.accepted.connect(run)
        self.rejected.connect(self._store)  # "Not now" puts off the run, and keeps the ticks.
        self.present(
            [
                scrolling(column(self._list, STRETCH)),
                self._problem,
                self._notes,
                *(judge if self._judged else []),
            ],
            "Run the sample" if sample else "Run",
            about=about,
            reject="Not now",
            extra=[self._file, further],
            grow=0,
        )
        library.changed.connect(self._draw)
        library.changed.connect(self._tick_chosen_file)
        library.refresh()
        self._draw()

    def _draw(self) -> None:
        library = self._library
        able = (info for info in library.offered if not self._pictures or _may_see(info))
        models = sorted(filter(_is_for_a_first_run, able), key=_order)
        titles: dict[str, str] = {}
        for _, specs in groupby((info.spec for info in models), server_of):
            titles |= titles_of(list(specs))
        if [info.spec for info in models] != list(self._rows):
            self._rows = {info.spec: self._row(info.spec) for info in models}
            refill(self._list, *self._with_headings(models))
            tab_before(self._file, self._rows.values())
            if self._rows:
                ticked_rows = [spec for spec in self._ticked if spec in self._rows]
                focused = ticked_rows[-1] if ticked_rows else models[0].spec
                self._rows[focused].tick.setFocus()
                QTimer.singleShot(0, self, partial(reveal_focus, self))  # once it is laid out
        for info in models:
            ticked = info.spec in self._ticked
            state = RowState(
                title=titles[info.spec],
                info=replace(info, removable=False),
                ticked=ticked,
                selected=False,
                mark=Badge(self._ticked.index(info.spec)) if ticked else None,
                trouble="",
                extra=False,
                downloadable=False,  # Run offers the downloads.
                leaves_computer=library.leaves_computer(info.spec),
            )
            self._rows[info.spec].display(state, idle=True)
        servers = (*standard_servers(), *library.servers.added)
        down = (server for server in servers if server.id in library.problems)
        absent = [_title(server) for server in down if not library.is_unused(server)]
        notes = (
            when(any(info.quantisation for info in models), ABOUT_BITS),
            when(absent, f"Not running: {listing(absent)}."),
        )
        show_text(self._notes, " ".join(filter(None, notes)))
        if self._judged:
            judge = self._chosen_judge or suggested_judge(library)
            self._judge.display(judge_options(library, (), judge), judge)
            ticked_models = list(map(Model, self._ticked))
            self._judge_warning.say(
                judge_warning(library, self._scenario, ticked_models), "warning"
            )
        lacks_judge = self._judged and not self._judge.value()
        self.accept_button.setEnabled(bool(self._ticked) and not lacks_judge)

    @property
    def _scenario(self) -> Scenario:
        scenario, judge = self._document.scenario, self._judge.value()
        return (
            replace(scenario, recipe=replace(scenario.recipe, judge=judge)) if judge else scenario
        )

    def _add_file(self, path: Path) -> None:
        def remember(specs: list[str]) -> None:
            if isValid(self):  # The dialog may have been closed while the file was read.
                self._problem.hide()
                self._chosen_file = specs[0]

        def failed(failure: Failure) -> None:
            if isValid(self) and isinstance(failure, StudioError):
                self._problem.say_error(failure)

        self._library.add_files([path], remember, failed)

    def _tick_chosen_file(self) -> None:
        """A model that has no row is not ticked, because it could not be unticked."""
        spec = self._chosen_file
        if not spec or (info := self._library.info(spec)) is None:
            return
        if spec in self._rows:
            self._chosen_file = ""
            self._problem.hide()
            self._tick(spec, True)
            return
        why = f"cannot be used: {info.trouble.lower()}" if info.trouble else CANNOT["pictures"]
        name = plain_name(Model(spec).name)
        self._problem.say(f"{name} {why}. Choose another model for this task.", "warning")

    def _choose_judge(self, spec: str) -> None:
        self._chosen_judge = spec
        self._draw()

    def _with_headings(self, models: list[ModelInfo]) -> list[Part]:
        parts: list[Part] = []
        last = ""
        for info in models:
            heading = _heading(info)
            if heading != last:
                parts += [*([GAP] if last else []), label(heading, "caption")]
            parts.append(self._rows[info.spec])
            last = heading
        return parts

    def _row(self, spec: str) -> ModelRow:
        def toggle() -> None:
            self._tick(spec, spec not in self._ticked)

        return ModelRow(partial(self._tick, spec), toggle)

    def _tick(self, spec: str, ticked: bool) -> None:
        self._ticked = [each for each in self._ticked if each != spec] + [spec] * ticked
        self._draw()

    def _store(self) -> None:
        project = self._document.project.with_scenario(self._scenario)
        models = tuple(Model(spec, settings=project.settings) for spec in self._ticked)
        if models:
            self._document.edit("tick models", replace(project, models=models))


def _may_see(info: ModelInfo) -> bool:
    """A server that the user added may not say what its models can do until a run asks it."""
    return "pictures" in info.features or bool(server_of(info.spec).address)


def _is_for_a_first_run(info: ModelInfo) -> bool:
    return not (info.trouble or (info.downloadable and backend_class(Model(info.spec)).advanced))


def _order(info: ModelInfo) -> tuple[bool, bool, bool, str, int]:
    """Those that are here come first, a server's before the built-in ones, and a small one before
    a large one."""
    model, server = Model(info.spec), server_of(info.spec)
    built_in, advanced = capabilities_of(model).loads_files, backend_class(model).advanced
    return info.downloadable, built_in, advanced, server.id, info.size or 0


def _heading(info: ModelInfo) -> str:
    if info.downloadable:
        return "To download. They need no other program"
    if capabilities_of(Model(info.spec)).loads_files:
        return "Already on this computer"
    return _title(server_of(info.spec))


def _title(server: Server) -> str:
    return server.address or backend_class(server).title
