"""The files and texts that a prompt sends with every case."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.core.prompts.file_variables import with_shared_variable_used, without_shared_value
from studio.core.prompts.template import placeholder, variables
from studio.core.setup.project import Prompt
from studio.ui.attaching.attacher import Attacher
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.file_card import FileCard
from studio.ui.widgets.labels import ElidedLabel, label, tip
from studio.ui.widgets.layout import STRETCH, column, framed, refill, row


class SharedFiles(QWidget):
    def __init__(self, document: Document, attacher: Attacher) -> None:
        super().__init__()
        self._document, self._attacher = document, attacher
        self._prompt = document.scenario.prompts[0]
        self._built: list[tuple[str, bool]] = []  # each variable, and whether the prompt uses it
        self._cards: dict[str, FileCard] = {}
        self._list = column()
        attach = Button("Attach a file…", self._choose, icon="paperclip", look="link")
        attach.setToolTip(tip("A PDF, a Word or text file, or a picture."))
        about = ElidedLabel("The same for every case, such as a policy", "small")
        self.setLayout(column(self._list, row(attach, about, STRETCH), spacing=4))

    def display(self, prompt: Prompt) -> None:
        self._prompt, scenario, used = prompt, self._document.scenario, variables([prompt])
        if (wanted := [(name, name in used) for name in scenario.values]) != self._built:
            self._built, self._cards = wanted, {}
            refill(self._list, *(self._block(name, is_used) for name, is_used in wanted))
        for name, card in self._cards.items():
            file = scenario.files.get(name)
            card.display(name, scenario.values[name], file, scenario.picture_size)

    def _block(self, name: str, is_used: bool) -> QWidget:
        self._cards[name] = card = FileCard(
            partial(self._choose, name), partial(self._remove, name), start_characters=0
        )
        about = f"Fills in {placeholder(name)} for every case" if is_used else "Not in this prompt"
        top = row(label("Attached", "strong"), ElidedLabel(about, "small"), grow=1)
        if not is_used:
            top.addWidget(Button("Use it here", partial(self._use, name), look="link"))
        top.addStrut(30)
        return framed(column(top, card, spacing=0))

    def _choose(self, variable: str = "") -> None:
        self._attacher.choose_for_prompt(self._prompt.id, variable)

    def _use(self, name: str) -> None:
        change = partial(with_shared_variable_used, prompt=self._prompt, name=name)
        self._document.change_scenario("use attached file", change)

    def _remove(self, name: str) -> None:
        change = partial(without_shared_value, name=name)
        self._document.change_scenario("remove attached file", change)
