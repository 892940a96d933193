"""The card for an Ollama server, which can also start Ollama and give it models."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from studio.backends.ollama.executable import installed_program
from studio.backends.ollama.program import DOWNLOAD_PAGE, start
from studio.backends.registry import is_here, owner_of_file
from studio.backends.servers import Server
from studio.core.errors import ServerUnreachable
from studio.core.formatting import when
from studio.core.setup.model import Model
from studio.ui.models.download_dialog import DownloadDialog
from studio.ui.models.server_card import ServerCard, ServerStatus
from studio.ui.models.sources import disk_used
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import STRETCH, Part, framed, row


class OllamaCard(ServerCard):
    def _footer(self) -> list[Part]:
        self._disk = ElidedLabel(look="small")
        self.after_rows = Button("Download a model…", self._download, icon="download-outline")
        self.final_button = Button(
            "Add a model file…", partial(self._commands.add_file, self._server), icon="file-outline"
        )
        self._buttons = framed(row(self.after_rows, self.final_button, STRETCH, self._disk))
        return [self._buttons]

    def display(self) -> None:
        super().display()
        self._buttons.setVisible(self._status(self._added).tone == "good")
        self._buttons.setEnabled(not self._job.busy)
        self._disk.setText(disk_used(self._library.listed.get(self._server.id, [])))

    def _download(self) -> None:
        here = is_here(self._server, self._library.servers)
        DownloadDialog(self, self._server, self._commands, here=here)

    def _status(self, server: Server | None) -> ServerStatus:
        status, library = super()._status(server), self._library
        unfinished = self._commands.unfinished(self._server)
        if status.tone == "good" and unfinished and not self._job.busy:
            return status._replace(
                notice=f"The download of {Model(unfinished).name} is not finished.",
                actions=(
                    ("Resume", partial(self._commands.download, unfinished)),
                    ("Never mind", partial(self._commands.forget_download, unfinished)),
                ),
            )
        down = isinstance(library.problems.get(self._server.id), ServerUnreachable)
        default_is_down = down and status.tone == "bad" and not self._server.address
        if not (default_is_down and is_here(self._server, library.servers)):
            return status
        if program := installed_program():
            launch = partial(start, program, library.servers.default_address)
            action = ("Start Ollama", partial(library.start_server, launch))
            borrowed = any(owner_of_file(Model(info.spec)) for info in library.offered)
            words = "Ollama is installed, but not running." + when(
                borrowed, " Until it is, its models are listed under “Built in”."
            )
            return ServerStatus("Stopped", "warning", words, (action,))
        return ServerStatus(
            "Not installed",
            "neutral" if library.is_unused(self._server) else "warning",
            "You do not need Ollama: the built-in models run without it. To use it anyway, "
            "install it and look again.",
            (("Open ollama.com", lambda: QDesktopServices.openUrl(QUrl(DOWNLOAD_PAGE))),),
        )
