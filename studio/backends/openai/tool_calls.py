"""Reading tool calls, which an OpenAI-compatible server streams in pieces."""

import json
from typing import Any

from pydantic import BaseModel

from studio.core.runs.written_calls import tool_call
from studio.core.setup.tools import ToolCall


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class CallPiece(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function = _Function()


class StreamedCalls:
    """Puts tool calls together from their pieces."""

    def __init__(self) -> None:
        self._pieces: list[tuple[list[str], list[str]]] = []  # of each call's name and arguments
        self._places: dict[int | None, tuple[int, str | None]] = {}  # with its id, by index

    def add(self, piece: CallPiece) -> str:
        """Return the piece's text. Some servers give every call the same index, or none."""
        name, arguments = piece.function.name or "", piece.function.arguments or ""
        place, call_id = self._places.get(piece.index, (None, None))
        if place is not None and name and piece.id and piece.id == call_id:
            name = "" if name == "".join(self._pieces[place][0]) else name  # said in each piece
        elif place is None or (
            name and (piece.id or piece.index is None or self._has_begun(place))
        ):
            place = len(self._pieces)
            self._places[piece.index] = (place, piece.id)
            self._pieces.append(([], []))
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self._pieces[place][0].append(name)
        self._pieces[place][1].append(text)
        return name + text

    def _has_begun(self, place: int) -> bool:
        """Whether its arguments have begun, after which a name can only start another call."""
        return any(self._pieces[place][1])

    @property
    def whole(self) -> list[ToolCall]:
        return [tool_call("".join(name), "".join(text)) for name, text in self._pieces]
