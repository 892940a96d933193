"""Says whether a prompt, with its documents, fits the context of each ticked model."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer

from studio.core.setup.project import Prompt
from studio.operations.run.context_fit import (
    ContextFit,
    document_tokens,
    fits_in_words,
    misfits_in_words,
    raising_contexts,
)
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary, ticked_generating
from studio.ui.widgets.notices import Notice


class ContextNotice(Notice):
    """It is hidden while the prompt sends no document."""

    def __init__(self, document: Document, library: ModelLibrary) -> None:
        super().__init__(stacked=True)
        self._document, self._library = document, library
        self._prompt, self._tokens = document.scenario.prompts[0], 0
        # Counting goes through a whole document, so it waits for a pause in the typing.
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._count)
        library.changed.connect(self._draw)

    def display(self, prompt: Prompt) -> None:
        if prompt.id != self._prompt.id:
            self._tokens = 0
        self._prompt = prompt
        self._pause.start()
        self._draw()

    def _count(self) -> None:
        prompt = self._prompt

        def keep(tokens: int) -> None:
            if tokens and not self._library.listed:
                self._library.refresh()  # The list of models says how much each can read.
            self._tokens = tokens if prompt.id == self._prompt.id else 0
            self._draw()

        work = partial(document_tokens, replace(self._document.scenario, prompts=(prompt,)))
        # The preview itself says what is wrong with a prompt that cannot be filled in.
        self._document.background.submit(work, keep, lambda _: keep(0), replaces="context")

    def _draw(self) -> None:
        if not self._tokens:
            self.say("")
            return
        fits = [
            ContextFit(model, self._tokens, info.context if info else None)
            for model in ticked_generating(self._document.project)
            for info in [self._library.info(model.spec)]
        ]
        if not (misfits := [each for each in fits if not each.fits]):
            sure = fits and all(each.context_limit for each in fits)
            self.say(fits_in_words(self._tokens, fits), "good" if sure else "info")
        elif edit := raising_contexts(misfits):
            do = partial(self._document.change, "raise the context size", edit.change)
            self.say(misfits_in_words(misfits), "warning", (edit.action, do))
        else:
            to_models = ("Go to Models", self._document.show_models)
            self.say(misfits_in_words(misfits), "warning", to_models)
