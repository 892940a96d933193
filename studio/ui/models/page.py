"""Choosing the models to compare, their settings and the number of repeats."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent

from studio.core.ids import new_id
from studio.core.limits import MAX_REPEATS
from studio.core.marks import Mark
from studio.core.model import IMPORTED, Model, short_labels, short_name
from studio.core.project import without
from studio.ui.models.model_row import ModelRow, RowState
from studio.ui.models.settings_card import SettingsCard
from studio.ui.models.sources import BuiltinCard, ImportedCard, OllamaCard, SourceCard
from studio.ui.shell.page import Page
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.buttons import commit_typing
from studio.ui.widgets.fields import Number, setting
from studio.ui.widgets.layout import (
    MARGIN,
    ROOM,
    STRETCH,
    card,
    column,
    heading,
    refill,
    row,
    scrolling,
    tab_after,
)

# A row is a spec, and which of the project's entries for it: the first, the second, …
RowKey = tuple[str, int]


class ModelsPage(Page):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._library = bench.library
        self._selected: RowKey | None = None
        self._sources: dict[str, SourceCard] = {
            "ollama": OllamaCard(self._library),
            "builtin": BuiltinCard(self._add),
            IMPORTED: ImportedCard(partial(self.document.show_page, "cases")),
        }
        self._rows: dict[str, dict[RowKey, ModelRow]] = {name: {} for name in self._sources}
        self._repeats = Number("Repeats", 1, MAX_REPEATS, 1, self._set_repeats)
        self._settings = SettingsCard(
            self._store,
            select=self._select,
            share=self._share,
            duplicate=self._duplicate,
            remove=self._remove,
        )
        self._hint = card(
            heading(
                "Settings",
                "Tick two or more models to compare them. Each one's settings then show here.",
            )
        )
        about = "Answers vary, so each case is asked this many times and the scores are averaged."
        layout = row(spacing=ROOM, margin=MARGIN)
        layout.addLayout(column(*self._sources.values(), STRETCH, spacing=ROOM), 6)
        repeats = card(setting("Repeats", about, self._repeats))
        layout.addLayout(column(repeats, self._settings, self._hint, STRETCH, spacing=ROOM), 5)
        self.setLayout(column(scrolling(layout)))
        for signal in (self.document.changed, self._library.changed, bench.job.changed):
            signal.connect(self.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._library.refresh()
        super().showEvent(event)

    def draw(self) -> None:
        project, entries = self.document.project, self._entries()
        titles = dict(zip(entries, short_labels(project.models), strict=True))
        if self._selected not in entries:
            self._selected = max(entries, key=lambda key: entries[key].ticked, default=None)
        for backend, source in self._sources.items():
            listed = [(info.spec, 0) for info in self._library.listed.get(backend, [])]
            keys = sorted(
                dict.fromkeys(listed + [key for key, m in entries.items() if m.backend == backend]),
                key=lambda key: listed.index((key[0], 0)) if (key[0], 0) in listed else len(listed),
            )
            if keys != list(self._rows[backend]):
                self._rows[backend] = {key: self._row(key) for key in keys}
                refill(source.rows, *self._rows[backend].values())
                tab_after(source.last_button, self._rows[backend].values())
            for key, each in self._rows[backend].items():
                model = entries.get(key)
                state = RowState(
                    title=titles.get(key) or short_name(Model(key[0]).name),
                    info=self._library.info(key[0]),
                    ticked=bool(model and model.ticked),
                    selected=key == self._selected,
                    mark=Mark(project.models.index(model)) if model else None,
                    trouble=self._library.trouble(key[0]),
                )
                each.display(state, idle=not self.bench.job.busy)
            source.display()
        self._repeats.display(project.repeats)
        selected = entries.get(self._selected) if self._selected else None
        self._settings.setVisible(selected is not None)
        self._hint.setVisible(selected is None)
        if self._selected and selected:
            self._settings.display(selected, titles, self._selected)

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
        download = partial(self.bench.download, Model(key[0]).name)
        return ModelRow(partial(self._tick, key), partial(self._select, key), download)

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
        others = [
            model.settings
            for model in self.document.project.models
            if model.ticked and model.backend != IMPORTED
        ]
        model = self._entries().get(key) or Model(
            key[0], settings=others[0] if others else self.document.project.settings
        )
        self._selected = key
        self._store("tick model" if ticked else "untick model", replace(model, ticked=ticked))

    def _add(self, spec: str) -> None:
        self._tick((spec, 0), True)
        self._library.refresh()

    def _set_repeats(self, repeats: int) -> None:
        self.document.edit(
            "change repeats", replace(self.document.project, repeats=repeats), merge="repeats"
        )

    def _share(self) -> None:
        project = self.document.project
        models = tuple(replace(model, settings=self._model.settings) for model in project.models)
        self.document.edit("use settings for all", replace(project, models=models))
        self.bench.said.emit("All models now have these settings.", "good")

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
