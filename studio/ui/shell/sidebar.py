"""The workflow as a list of pages, with a tick beside each that is ready."""

from PySide6.QtWidgets import QFrame

from studio.core.setup.model_names import plain_name
from studio.ui.shell.pages import PAGES
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary
from studio.ui.state.run_forecast import RunForecast
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, IconLabel, label, tip
from studio.ui.widgets.layout import GAP, NEAR, ROOM, STRETCH, add, column, row


class Sidebar(QFrame):
    def __init__(self, document: Document, library: ModelLibrary, forecast: RunForecast) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._document, self._library, self._forecast = document, library, forecast
        self.setFixedWidth(max(176, self.fontMetrics().averageCharWidth() * 24))
        self._name = ElidedLabel(look="heading")
        self._name.setContentsMargins(10, NEAR, 0, 0)
        self.buttons: dict[str, Button] = {}
        self._states: dict[str, IconLabel] = {}
        layout = column(self._name, spacing=2, margin=GAP)
        section = ""
        for name, entry in PAGES.items():
            if entry.section != section:
                section = entry.section
                caption = label(section.upper(), "caption")
                caption.setContentsMargins(10, ROOM, 0, 4)
                add(layout, caption)
            add(layout, self._button(name))
        add(layout, STRETCH)
        self.setLayout(layout)
        for source in (document, forecast, library):
            source.changed.connect(self._draw)
        document.page_changed.connect(self._draw)
        self._draw()

    def _button(self, name: str) -> Button:
        entry = PAGES[name]
        button = Button(
            f" {entry.title}",
            lambda: self._document.show_page(name),
            icon=entry.icon,
            look="nav",
        )
        button.setAccessibleName(entry.title)
        button.setCheckable(True)
        self.buttons[name] = button
        if entry.section == "Set up":
            self._states[name] = IconLabel(size=16)
            button.setLayout(row(STRETCH, self._states[name], margin=NEAR))
        return button

    def _draw(self) -> None:
        document = self._document
        self._name.setText(document.project.name)
        for name, button in self.buttons.items():
            button.setChecked(name == document.page)
        problems: dict[str, str] = {
            problem.part: problem.message
            for problem in self._forecast.now.setup_problems
            if problem.scenario_id in ("", document.scenario.id)
        }
        for model in document.project.models:
            if model.ticked and (trouble := self._library.trouble(model.spec)):
                problems.setdefault("models", f"{plain_name(model.name)}: {trouble.lower()}.")
        for name, state in self._states.items():
            missing = problems.get(name, "")
            state.set_icon(*(("circle-outline", "warning") if missing else ("check", "good")))
            self.buttons[name].setToolTip(tip(missing))
            self.buttons[name].setAccessibleDescription(missing or "Ready")
