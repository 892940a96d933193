"""Choosing the models to compare, their settings and the number of repeats."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent

from studio.backends.base import ModelInfo
from studio.backends.registry import backend_class, capabilities_of, standard_servers
from studio.backends.servers import Server
from studio.core.badges import Badge
from studio.core.formatting import when
from studio.core.ids import new_id
from studio.core.limits import MAX_REPEATS
from studio.core.runs.thinking import NOTHING_TO_SWITCH, ThinkingSwitch
from studio.core.setup.edits import with_shared_settings, with_sweep
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name, short_labels
from studio.core.setup.project import without
from studio.scoring.early_stopping import FOLDS
from studio.ui.models.cards import card_class
from studio.ui.models.commands import ModelCommands
from studio.ui.models.model_row import ModelRow, RowState, titles_of
from studio.ui.models.server_form import ServerForm
from studio.ui.models.settings_card import SettingsCard
from studio.ui.models.sources import SourceCard
from studio.ui.models.sweep_dialog import SWEEPS, ask_for_values
from studio.ui.page import Page
from studio.ui.state.library import server_of, ticked_generating
from studio.ui.widgets.buttons import Button, commit_typing
from studio.ui.widgets.fields import CheckBox, NumberField, setting
from studio.ui.widgets.focus import tab_after, tab_before
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import (
    MARGIN,
    ROOM,
    STRETCH,
    Part,
    card,
    column,
    framed,
    heading,
    refill,
    row,
    scrolling,
)

# A row's key is a spec and a position among the project's entries with that spec.
RowKey = tuple[str, int]
_ABOUT_SWITCHES = {
    "none": NOTHING_TO_SWITCH,
    "levels": "always thinks. With thinking off, it keeps that short.",
    "unknown": "may ignore this switch. After the run, see whether its answers show thinking.",
}
_NOTHING_WRITTEN = (
    "The models write nothing here: the app reads how likely they find each choice, which is the "
    "same every time."
)


class ModelsPage(Page):
    def __init__(self, commands: ModelCommands) -> None:
        super().__init__(commands.document)
        self._library, self._job = commands.library, commands.job
        self._selected: RowKey | None = None
        self._commands = commands
        commands.model_added.connect(self._add)
        servers = sorted(standard_servers(), key=self._is_absent)
        self._sources = {server.id: self._card(server) for server in servers}
        self._fixed = list(self._sources)
        self._added = column(spacing=ROOM)
        self._rows: dict[str, dict[RowKey, ModelRow]] = defaultdict(dict)
        self._stop = CheckBox("Stop when it is clear", self._set_stopping)
        self._about_stop = label(look="small", wrap=True)
        self._about_stop.setIndent(24)
        self._stopping = framed(column(self._stop, self._about_stop, spacing=1))
        self._repeats = NumberField("Repeats", 1, MAX_REPEATS, 1, self._set_repeats)
        self._settings = SettingsCard(
            self._store,
            select=self._select,
            share=self._share,
            duplicate=self._duplicate,
            remove=self._remove,
            sweep=self._sweep,
        )
        self._hint = card(
            heading(
                "Settings",
                "Tick two or more models to compare them. Each one's settings then show here.",
            )
        )
        about = "Answers vary, so each case is asked this many times and the scores are averaged."
        layout = row(spacing=ROOM, margin=MARGIN)
        others = heading(
            "Another server", "LM Studio, llama.cpp, vLLM, or Ollama on another computer."
        )
        add_server = Button(
            "Add a server…",
            partial(ServerForm, self, self.document, self._library),
            icon="server-plus",
        )
        self._shows_all = False
        self._more = Button("", self._toggle_more, look="link")
        self._adding = card(row(others, add_server, grow=0))
        first, *rest = self._sources.values()
        sources: list[Part] = [first, self._added, *rest, self._adding, row(self._more, STRETCH)]
        layout.addLayout(column(*sources, STRETCH, spacing=ROOM), 6)
        self._repeating = card(
            setting("Repeats", about, self._repeats),
            self._stopping,
        )
        self._asked_once = card(heading("Each case is asked once", _NOTHING_WRITTEN))
        options = (self._repeating, self._asked_once, self._settings, self._hint)
        layout.addLayout(column(*options, STRETCH, spacing=ROOM), 5)
        self.setLayout(column(scrolling(layout)))
        for signal in (self.document.changed, self._library.changed, self._job.changed):
            signal.connect(self.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._library.refresh()
        super().showEvent(event)

    def draw(self) -> None:
        project, entries = self.document.project, self._entries()
        titles = dict(zip(entries, short_labels(project.models), strict=True))
        if self._selected not in entries:
            self._selected = max(entries, key=lambda key: entries[key].ticked, default=None)
        self._follow_servers()
        offered = [info.spec for info in self._library.offered]
        for server_id, source in self._sources.items():
            specs = [spec for spec in offered if server_of(spec).id == server_id]
            self._draw_rows(server_id, specs, entries, titles)
            source.display()
        self._fold_sidelined()
        self._stop.setChecked(project.stop_when_clear)
        self._stopping.setVisible(project.stop_when_clear or project.repeats > FOLDS)
        few = project.stop_when_clear and project.repeats <= FOLDS
        self._about_stop.setText(
            f"This takes effect with more than {FOLDS} repeats. Try 20."
            if few
            else f"Asks {FOLDS} times, then only where answers vary and the ranking is open."
        )
        self._repeats.display(project.repeats)
        self._repeating.setVisible(writes := project.has_written_answers)
        self._asked_once.setVisible(not writes)
        selected = entries.get(self._selected) if self._selected else None
        self._settings.setVisible(selected is not None)
        self._hint.setVisible(selected is None)
        if self._selected and selected:
            self._settings.display(selected, titles, self._selected, writes=writes)

    def _is_absent(self, server: Server) -> bool:
        return not backend_class(server).is_installed() and self._library.is_unused(server)

    def _fold_sidelined(self) -> None:
        """Someone without Ollama or PyTorch models sees only the one card that they need."""
        foldable = [each for each in standard_servers() if capabilities_of(each).generates]
        unused = list(filter(self._library.is_unused, foldable))
        for server in foldable:
            self._sources[server.id].setVisible(self._shows_all or server not in unused)
        self._more.set_text(f"{'Fewer' if self._shows_all else 'More'} ways to run models")
        self._adding.setVisible(self._shows_all)

    def _toggle_more(self) -> None:
        self._shows_all = not self._shows_all
        self._fold_sidelined()

    def _card(self, server: Server) -> SourceCard:
        return card_class(server)(server, self._commands)

    def _follow_servers(self) -> None:
        """Keep a card for each server that the user has added or that the project names."""
        project = self.document.project
        specs = [
            *(model.spec for model in project.models),
            *(s.recipe.judge for s in project.scenarios),
        ]
        named = [*self._library.servers.added, *map(server_of, specs)]
        servers = {each.id: Server(each.backend, each.address) for each in named if each.address}
        if [*self._fixed, *servers] != list(self._sources):
            cards = {name: self._card(server) for name, server in servers.items()}
            self._sources = {name: self._sources[name] for name in self._fixed} | cards
            self._rows = defaultdict(dict, {name: self._rows[name] for name in self._fixed})
            refill(self._added, *cards.values())
            tab_after(self._sources[self._fixed[0]].final_button, cards.values())

    def _draw_rows(
        self,
        server_id: str,
        offered: list[str],
        entries: dict[RowKey, Model],
        titles: dict[RowKey, str],
    ) -> None:
        library, source = self._library, self._sources[server_id]
        own = [key for key in entries if server_of(key[0]).id == server_id]
        # An entry may leave out the ":latest" of the name that it is listed under.
        listed_as = {spec: (library.info(spec) or ModelInfo(spec)).spec for spec, _ in own}
        keys: list[RowKey] = []
        listed = (info.spec for info in library.listed.get(server_id, []))
        shown = (spec for spec in listed if spec in offered or spec in listed_as.values())
        names = titles_of(list(dict.fromkeys([*shown, *listed_as.values()])))
        for spec in names:
            keys += [key for key in own if listed_as[key[0]] == spec] or [(spec, 0)]
        if keys != list(self._rows[server_id]):
            self._rows[server_id] = {key: self._row(key) for key in keys}
            refill(source.rows, *self._rows[server_id].values())
            tab_before(source.after_rows, self._rows[server_id].values())
        for key, each in self._rows[server_id].items():
            model, info = entries.get(key), library.info(key[0])
            # An entry's title need only tell it from the project's others, and not from the list's.
            is_plain = titles.get(key) in (None, plain_name(Model(key[0]).name))
            state = RowState(
                title=names[key[0]] if is_plain and key[0] in names else titles[key],
                info=info,
                ticked=bool(model and model.ticked),
                selected=key == self._selected,
                mark=Badge(self.document.project.models.index(model)) if model else None,
                trouble=library.trouble(key[0]),
                extra=key[1] > 0,
                downloadable=library.lacks(key[0]) or bool(info and info.downloadable),
                leaves_computer=library.leaves_computer(key[0]),
            )
            each.display(state, idle=not self._job.busy)

    def _entries(self) -> dict[RowKey, Model]:
        entries: dict[RowKey, Model] = {}
        for model in self.document.project.models:
            entries[model.spec, sum(spec == model.spec for spec, _ in entries)] = model
        return entries

    @property
    def _model(self) -> Model:
        assert self._selected
        return self._entries()[self._selected]

    def _row(self, key: RowKey) -> ModelRow:
        def delete() -> None:
            if key[1]:
                self._select(key)
                self._remove()
            elif info := self._library.info(key[0]):
                self._commands.remove(info)

        download = partial(self._commands.download, key[0])
        find = partial(self._commands.find_moved_file, key[0])
        switch = partial(self._commands.switch_engine, key[0])
        tick, select = partial(self._tick, key), partial(self._select, key)
        return ModelRow(tick, select, download, delete, find, switch)

    def _select(self, key: RowKey) -> None:
        if key != self._selected and key in self._entries():
            commit_typing()
            self._selected = key
            self.draw()

    def _store(self, text: str, model: Model, merge: str = "") -> None:
        self.document.edit(
            text, self.document.project.with_model(model), merge=merge and merge + model.id
        )

    def _tick(self, key: RowKey, ticked: bool) -> None:
        # A new entry starts from the others' settings, so that the comparison is fair.
        others = ticked_generating(self.document.project)
        settings = others[0].settings if others else self.document.project.settings
        model = self._entries().get(key) or Model(key[0], settings=settings)
        self._selected = key
        self._store("tick model" if ticked else "untick model", replace(model, ticked=ticked))

    def _add(self, spec: str) -> None:
        self._tick((spec, 0), True)
        self._library.refresh()

    def _set_repeats(self, repeats: int) -> None:
        self.document.edit(
            "change repeats", replace(self.document.project, repeats=repeats), merge="repeats"
        )

    def _set_stopping(self, on: bool) -> None:
        self.document.edit(
            "change when to stop", replace(self.document.project, stop_when_clear=on)
        )

    def _sweep(self, setting: str) -> None:
        chosen = self._model

        def add_entries(values: Sequence[object], everyone: bool = False) -> None:
            project = self.document.project
            others = ticked_generating(project) if everyone else []
            self.document.edit(
                "try several settings", with_sweep(project, [chosen, *others], setting, values)
            )

        def try_thinking(switch: ThinkingSwitch) -> None:
            if switch != "none":
                add_entries((False, True))
            if remark := _ABOUT_SWITCHES.get(switch):
                self.document.messages.show(f"{plain_name(chosen.name)} {remark}", "info")

        if setting in SWEEPS:
            ask_for_values(self, chosen, setting, add_entries)
        else:
            self._library.find_thinking_switch(chosen, try_thinking)

    def _share(self) -> None:
        project = with_shared_settings(self.document.project, self._model)
        self.document.edit("use settings for all", project)
        varied = len({model.settings for model in project.models}) > 1
        aside = when(varied, ", apart from those that you are comparing")
        self.document.messages.show(f"All models now have these settings{aside}.", "good")

    def _duplicate(self) -> None:
        copy = replace(self._model, id=new_id(), label="", ticked=True)
        self._selected = (copy.spec, sum(spec == copy.spec for spec, _ in self._entries()))
        self._store("add model again", copy)

    def _remove(self) -> None:
        project, model = self.document.project, self._model
        self._selected = None
        self.document.edit(
            "remove model", replace(project, models=without(project.models, model.id))
        )
