"""Answers that were produced elsewhere and came in with the cases."""

from collections.abc import Callable

from studio.core.answer import Answer, Timing
from studio.core.control import Control
from studio.models.backend import ModelInfo, Request, finished_answer


class Imported:
    def models(self, control: Control) -> list[ModelInfo]:
        return []

    def identity(self, name: str, control: Control) -> str:
        return name

    def size(self, name: str, control: Control) -> int | None:
        return None

    def answer(self, request: Request, control: Control, on_text: Callable[[str], None]) -> Answer:
        return finished_answer(request.given or "", "", False, Timing(), request.settings)

    def close(self) -> None:
        pass
