"""The base of the cards that list models, and the cards of the back ends without a server."""

from functools import partial
from pathlib import Path

from studio.backends.base import ModelInfo
from studio.backends.registry import backend_class
from studio.backends.servers import Server
from studio.core.formatting import file_size, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_name
from studio.engine.hub import repo_named
from studio.ui.models.commands import ModelCommands, choose_model_file
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import ask_text, choose_path
from studio.ui.widgets.labels import ElidedLabel, label, literal
from studio.ui.widgets.layout import NEAR, STRETCH, Card, Part, column, heading, row

ABOUT_BITS = "A 4-bit or 8-bit model is compressed: much smaller, and nearly as good."
ABOUT_FILES = (
    "A model file ends in .gguf. Choose one or drop it here, and it is used where it is. "
    + ABOUT_BITS
)


def disk_used(models: list[ModelInfo]) -> str:
    total = sum(info.size or 0 for info in models if info.removable)
    return when(total, f"{file_size(total)} on disk")


class SourceCard(Card):
    """A card with the models of one place where they run. The page fills `rows`."""

    # For the tab order: the button that follows the rows, and the card's last one.
    after_rows: Button
    final_button: Button

    def __init__(self, server: Server, commands: ModelCommands) -> None:
        super().__init__()
        self._document, self._library, self._job = commands.document, commands.library, commands.job
        self._server, self._commands, self._backend = server, commands, backend_class(server)
        self.rows = column(spacing=2)
        self.set_parts(*self._parts(), spacing=NEAR)

    def _parts(self) -> list[Part]:
        """Create the card's contents, from top to bottom."""
        raise NotImplementedError

    def display(self) -> None:
        """Draw all but the rows."""


class LlamaCard(SourceCard):
    def _parts(self) -> list[Part]:
        def use_file(path: Path) -> None:
            self._commands.use_files([path])

        self.after_rows = Button(
            "Use a model file…", partial(choose_model_file, self, use_file), icon="file-outline"
        )
        self._other = Button("Download another…", self._ask_for_page, icon="download-outline")
        self._disk = ElidedLabel(look="small")
        self.final_button = self._scoring = Button("", look="link")
        self._scoring_menu = self._scoring.with_menu()
        self._scoring_menu.aboutToShow.connect(self._list_scoring_models)
        return [
            heading(self._backend.title, self._backend.description),
            self.rows,
            row(self.after_rows, self._other, STRETCH, self._disk),
            label(ABOUT_FILES, "small", wrap=True),
            row(self._scoring, STRETCH),
        ]

    def display(self) -> None:
        self._disk.setText(disk_used(self._library.listed.get(self._server.id, [])))
        self._other.setEnabled(not self._job.busy)
        scoring = sum(info.size or 0 for info in self._library.scoring_models)
        self._scoring.set_text(f"Models for scoring take {file_size(scoring)}")
        self._scoring.setVisible(scoring > 0)
        self._scoring.setEnabled(not self._job.busy)

    def _list_scoring_models(self) -> None:
        self._scoring_menu.clear()
        for info in self._library.scoring_models:
            text = f"Delete {short_name(Model(info.spec).name)} ({file_size(info.size or 0)})…"
            self._scoring_menu.addAction(literal(text), partial(self._commands.remove, info))

    def _ask_for_page(self) -> None:
        ask_text(
            self,
            "Download from Hugging Face",
            "Paste the address of a model's page on huggingface.co that has GGUF, the format of "
            "model files, in its name. You get the compressed (4-bit) version, or else paste the "
            "address of the file that you want.",
            partial(self._commands.download_gguf, self._server),
            accept="Next",
        )


class BuiltinCard(SourceCard):
    def _parts(self) -> list[Part]:
        self.after_rows = self.final_button = add = Button("Add a model", icon="plus")
        menu = add.with_menu()
        menu.addAction("From Hugging Face…", self._ask_for_name)
        menu.addAction("A folder…", self._ask_for_folder)
        self._disk = ElidedLabel(look="small")
        top = heading(self._backend.title, self._backend.description)
        return [top, self.rows, row(add, STRETCH, self._disk)]

    def display(self) -> None:
        self._disk.setText(disk_used(self._library.listed.get(self._server.id, [])))

    def _ask_for_name(self) -> None:
        ask_text(
            self,
            "Add a model from Hugging Face",
            "Paste a chat model's name or the address of its page, such as "
            "HuggingFaceTB/SmolLM2-360M-Instruct.",
            lambda name: self._use(repo_named(name)),
            accept="Add",
        )

    def _ask_for_folder(self) -> None:
        choose_path(self, "A model's folder", Path.home(), lambda path: self._use(str(path)))

    def _use(self, name: str) -> None:
        self._commands.use(self._server.spec(name))


class ImportedCard(SourceCard):
    def _parts(self) -> list[Part]:
        show_cases = partial(self._document.show_page, "cases")
        self.after_rows = Button("See them in Cases", show_cases, look="link")
        top = heading(self._backend.title, self._backend.description)
        return [row(top, self.after_rows, grow=0), self.rows]

    def display(self) -> None:
        self.setVisible(self.rows.count() > 0)
