"""Choosing a model for Ollama to download."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.backends.memory import memory_fit
from studio.backends.ollama.installing import RECOMMENDED, name_in
from studio.backends.servers import Server
from studio.core.formatting import file_size
from studio.ui.models.commands import ModelCommands
from studio.ui.models.model_row import memory_badge
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import LineField
from studio.ui.widgets.labels import badge, label
from studio.ui.widgets.layout import Part, add, column, row, rule


class DownloadDialog(Dialog):
    """`here` says that the server is on this computer, so that its memory is known."""

    def __init__(
        self, window: QWidget, server: Server, commands: ModelCommands, *, here: bool
    ) -> None:
        super().__init__(window, "Download a model", 600)
        self._library = commands.library
        self._server = server
        self._name = LineField(
            "Name of the model", self._check, "Such as mistral:7b, or the address of its page"
        )
        about = "Ollama fetches it from ollama.com. You can stop a download, and go on later."
        other = column(
            label(
                "Any other from ollama.com/library, or a page of model files on huggingface.co",
                "caption",
            ),
            self._name,
            spacing=4,
        )
        offers = [self._offer(name, *facts, here=here) for name, facts in RECOMMENDED.items()]
        self.accepted.connect(lambda: commands.download(server.spec(name_in(self._name.text()))))
        self.present([*offers, rule(), other], "Download", about=about)
        self._check("")
        self._name.setFocus()

    def _offer(self, name: str, size: int, about: str, *, here: bool) -> Part:
        line = row(
            column(
                label(name, "strong"),
                label(f"{about} · about {file_size(size)}", "small"),
                spacing=0,
            ),
            grow=0,
        )
        if here:
            add(line, badge(*memory_badge(*memory_fit(size))))
        installed = self._library.info(self._server.spec(name)) is not None
        button = Button("Installed" if installed else "Download", partial(self._choose, name))
        button.setAccessibleName(f"Download {name}")
        button.setEnabled(not installed)
        add(line, button)
        return line

    def _choose(self, name: str) -> None:
        self._name.setText(name)
        self.accept()

    def _check(self, text: str) -> None:
        self.accept_button.setEnabled(len(name_in(text).split()) == 1)
