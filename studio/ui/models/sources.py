"""The cards that list each back end's models, with what is particular to that back end."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFrame, QLineEdit

from studio.engine.hub import repo_named
from studio.ui.state.library import Library
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import ask_text, choose_path
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import NEAR, ROOM, STRETCH, column, heading, row
from studio.ui.widgets.notices import Notice


class SourceCard(QFrame):
    last_button: Button

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.rows = column(spacing=2)

    def display(self) -> None:
        """Draw all but the rows."""


class OllamaCard(SourceCard):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._address = QLineEdit(library.servers.ollama)
        self._address.setAccessibleName("Ollama's address")
        self._address.setPlaceholderText(library.default_ollama_address)
        self._address.returnPressed.connect(self._connect)
        self._address.editingFinished.connect(self._connect_if_changed)
        self.notice = Notice()
        self.last_button = refresh = Button("Refresh", self._connect, icon="refresh")
        self.setLayout(
            column(
                heading("Ollama", "A free program from ollama.com that runs models quickly."),
                row(label("Address", "muted"), self._address, refresh),
                self.notice,
                self.rows,
                spacing=NEAR,
                margin=ROOM,
            )
        )

    def display(self) -> None:
        library = self._library
        if problem := library.problems.get("ollama"):
            self.notice.say(f"{problem} The built-in models below work without it.", "warning")
        elif "ollama" not in library.listed:
            self.notice.say("Looking for Ollama…")
        elif not library.listed["ollama"]:
            self.notice.say("Ollama has no models yet. Download one in Ollama, then press Refresh.")
        else:
            self.notice.say("")

    def _connect(self) -> None:
        self._library.connect_to(
            replace(self._library.servers, ollama=self._address.text().strip())
        )

    def _connect_if_changed(self) -> None:
        if self._address.text().strip() != self._library.servers.ollama:
            self._connect()


class BuiltinCard(SourceCard):
    def __init__(self, add: Callable[[str], object]) -> None:
        super().__init__()
        self._add = add
        by_name = Button("Add from Hugging Face…", self._ask_for_name, icon="plus")
        self.last_button = folder = Button(
            "Add a folder…", self._ask_for_folder, icon="folder-outline"
        )
        about = "Needs no other program. A model is downloaded once, after you have seen its size."
        self.setLayout(
            column(
                heading("Built in", about),
                self.rows,
                row(by_name, folder, STRETCH),
                spacing=NEAR,
                margin=ROOM,
            )
        )

    def _ask_for_name(self) -> None:
        ask_text(
            self,
            "Add a model from Hugging Face",
            "Paste a chat model's name or the address of its page, such as "
            "HuggingFaceTB/SmolLM2-360M-Instruct.",
            lambda name: self._add(f"builtin:{repo_named(name)}"),
            accept="Add",
        )

    def _ask_for_folder(self) -> None:
        choose_path(
            self, "A model's folder", Path.home(), lambda path: self._add(f"builtin:{path}")
        )


class ImportedCard(SourceCard):
    def __init__(self, show_cases: Callable[[], object]) -> None:
        super().__init__()
        self.last_button = Button("See them in Cases", show_cases, look="link")
        about = "Answers that came in with the cases. They are scored once each, like any model's."
        title = row(heading("Answered elsewhere", about), self.last_button, grow=0)
        self.setLayout(column(title, self.rows, spacing=NEAR, margin=ROOM))

    def display(self) -> None:
        self.setVisible(self.rows.count() > 0)
