"""Messages, tools and calls as OpenAI, ShareGPT and their relatives write them.

What has no counterpart here is counted in `left_out`, under words that can be shown to the user.
"""

import base64
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from studio.core.errors import InputError
from studio.core.setup.project import Message, Role
from studio.core.setup.tools import ExpectedCall, Tool
from studio.exchange.attachments import FileValue, picture_value
from studio.exchange.imported_project import as_list, as_map
from studio.exchange.tables.json_rows import as_text
from studio.kinds.tool_call.definitions import checked_tools, tool_from_json

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot", "bard", "bing"), "assistant"),
}
_TOOL_ROLES = ("tool", "function", "observation", "function_response", "ipython")
_READ_KEYS = {"role", "from", "content", "value", "parts", "images", "tool_calls", "function_call"}
_NONE = ("", "[]", "null")
TOOL_RESULTS = "the results of tools"


@dataclass(slots=True)
class Turn:
    role: Role
    text: str = ""
    pictures: list[str] = field(default_factory=list)  # addresses, or the data itself in base64
    calls: list[ExpectedCall] = field(default_factory=list)


def plain_json(value: object) -> Any:
    """Parse a text of JSON. Other values get real numbers in place of those kept as written."""
    try:
        return json.loads(as_text(value))
    except (ValueError, RecursionError):
        return None


def read_turns(messages: Iterable[object], left_out: Counter[str]) -> list[Turn]:
    turns = []
    for message in map(as_map, messages):
        speaker = as_text(message.get("role", message.get("from"))).lower()
        content = message.get("content", message.get("value", message.get("parts")))
        if speaker in _TOOL_ROLES:
            left_out[TOOL_RESULTS] += 1
        elif speaker == "function_call":  # ShareGPT gives a call a message of its own
            turns.append(Turn("assistant", calls=read_openai_calls(content, left_out)))
        elif speaker not in _ROLES:
            left_out[f"a message from “{speaker[:40]}”"] += 1
        else:
            turn = _turn(_ROLES[speaker], content, left_out)
            turn.pictures += map(as_text, as_list(message.get("images")))
            called = message.get("tool_calls") or message.get("function_call")
            turn.calls += read_openai_calls(called, left_out) if called else []
            others = (key for key in message if key not in _READ_KEYS and message[key])
            left_out.update(f"a message's “{key[:40]}”" for key in others)
            if turn.text.strip() or turn.pictures or turn.calls:
                turns.append(turn)
    return turns


def _turn(role: Role, content: object, left_out: Counter[str]) -> Turn:
    if not isinstance(content, list):
        return Turn(role, as_text(content))
    turn, texts = Turn(role), []
    for part in content:
        fields = as_map(part)
        kind = as_text(fields.get("type"))
        if not fields or (kind in ("", "text", "input_text", "output_text") and "text" in fields):
            texts.append(as_text(fields.get("text", part)))
        elif kind in ("image_url", "input_image", "image") and (address := _address(fields)):
            turn.pictures.append(address)
        elif kind == "tool_use":
            turn.calls += read_openai_calls(fields, left_out)
        else:
            left_out[
                TOOL_RESULTS if kind == "tool_result" else f"a part of type “{kind[:40]}”"
            ] += 1
    turn.text = "\n".join(texts)
    return turn


def _address(part: dict[str, Any]) -> str:
    given = part.get("image_url") or part.get("source") or part.get("image") or part
    if isinstance(given, dict):
        given = given.get("url") or given.get("data")
    return as_text(given)


def embedded_picture(address: str, name: str) -> FileValue | None:
    """Read a data URI or bare base64. For any other address return None: nothing is fetched."""
    data = address.partition("base64,")[2] if address.startswith("data:") else address
    try:
        content = base64.b64decode("".join(data.split()), validate=True)
    except ValueError:
        return None
    if not address.startswith("data:") and len(content) < 50:  # a word, which happens to fit
        return None
    return picture_value(name, content)


def read_openai_calls(given: object, left_out: Counter[str]) -> list[ExpectedCall]:
    """Each argument gets its one value as the only accepted one."""
    calls = []
    for call in as_list(plain_json(given)) or [None]:
        call = as_map(as_map(call).get("function", call))
        arguments: object = next(
            (call[k] for k in ("arguments", "input", "parameters") if call.get(k)), {}
        )
        if call.get("name") and isinstance(arguments := plain_json(arguments), dict):
            accepted = {name: [value] for name, value in arguments.items()}
            calls.append(ExpectedCall(as_text(call["name"]), accepted))
        else:
            left_out["a tool call that cannot be read"] += 1
    return calls


def read_openai_tools(given: object, left_out: Counter[str]) -> tuple[Tool, ...]:
    tools = {}
    for each in map(as_map, as_list(plain_json(given)) or [None] * (as_text(given) not in _NONE)):
        try:
            [tool] = checked_tools([tool_from_json(_without_nulls(each))])
            tools[tool.name] = tool
        except InputError as error:
            if as_map(each.get("function", each)).get("name"):
                left_out[f"a tool ({str(error)[:200]})"] += 1
            else:
                left_out[f"the tool “{as_text(each.get('type')) or 'without a name'}”"] += 1
    return checked_tools(list(tools.values()))


def _without_nulls(schema: dict[str, Any]) -> dict[str, Any]:
    """Parquet gives each row every key that any row has, with null where it had none."""
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in schema.items()
        if value is not None or key in ("default", "const")
    }


def as_history(turns: Iterable[Turn], left_out: Counter[str]) -> tuple[Message, ...]:
    """A case's earlier turns hold only text."""
    history = []
    for turn in turns:
        left_out.update(["tool calls in earlier turns"] * len(turn.calls))
        left_out.update(["pictures in earlier turns"] * len(turn.pictures))
        history += [Message(turn.role, turn.text)] if turn.text.strip() else []
    return tuple(history)
