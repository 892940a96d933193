"""Pairing a reply's calls with the expected ones, in any order, and naming what is wrong."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from studio.core.cases.call_text import ANYTHING, LEFT_OUT, format_accepted, format_value
from studio.core.setup.tools import ExpectedCall, Tool, ToolCall
from studio.kinds.base import ComparedValue
from studio.kinds.tool_call.values import TYPE_WORDS, has_declared_type, json_type, same_argument
from studio.scoring.reading_facts import MISSED_CALL, NEEDLESS_CALL, WRONG_ACTION, WRONG_ARGUMENTS


class Pair(NamedTuple):
    expected: ExpectedCall | None
    given: ToolCall | None
    mistake: str = ""  # the name of its fact, or "" if the call is right
    arguments: Sequence[ComparedValue] = ()  # if both are calls of the same tool


def compared_arguments(
    expected: ExpectedCall, given: ToolCall, tool: Tool, lenient: bool
) -> list[ComparedValue]:
    if isinstance(given.arguments, str):
        return [ComparedValue("arguments", "a JSON object", given.arguments, False)]
    arguments, schemas, required = given.arguments, tool.arguments, tool.required

    def compared(name: str) -> ComparedValue:
        # An argument that the case does not name must be left out, unless the tool needs it.
        accepted: list[Any] = expected.arguments.get(name) or [ANYTHING if name in required else ""]
        value, words = arguments.get(name), format_accepted(accepted)
        if name not in arguments:
            return ComparedValue(name, words, LEFT_OUT, "" in accepted and name not in required)
        read = format_value(value)
        if value in (None, ""):
            optional = "" in accepted and (value == "" or name not in required)
            return ComparedValue(name, words, read, optional or value in accepted)
        if not has_declared_type(value, schemas.get(name)):
            return ComparedValue(name, words, f"{read} (as {TYPE_WORDS[json_type(value)]})", False)
        right = any(same_argument(value, each, lenient=lenient) for each in accepted if each != "")
        return ComparedValue(name, words, read, right)

    return list(map(compared, dict.fromkeys([*expected.arguments, *arguments, *required])))


def match_calls(
    expected: Sequence[ExpectedCall],
    given: Sequence[ToolCall],
    tools: Mapping[str, Tool],
    *,
    lenient: bool,
) -> list[Pair]:
    """As many calls as possible are paired as right. The expected ones come first, in order."""
    compared = [
        {
            at: compared_arguments(wanted, call, tools[wanted.name], lenient)
            for at, call in enumerate(given)
            if call.name == wanted.name
        }
        for wanted in expected
    ]
    faults = [{at: sum(not v.right for v in its) for at, its in row.items()} for row in compared]
    partner = _maximum_bipartite_matching(
        [[at for at, n in row.items() if not n] for row in faults]
    )
    nearest_first = sorted((n, e, g) for e, row in enumerate(faults) for g, n in row.items())
    for _, wanted_at, given_at in nearest_first:
        if wanted_at not in partner and given_at not in partner.values():
            partner[wanted_at] = given_at
    spare = iter([call for at, call in enumerate(given) if at not in partner.values()])

    def pairs() -> Iterator[Pair]:
        for at, wanted in enumerate(expected):
            if (other := partner.get(at)) is not None:
                mistake = WRONG_ARGUMENTS if faults[at][other] else ""
                yield Pair(wanted, given[other], mistake, compared[at][other])
            else:
                call = next(spare, None)
                yield Pair(wanted, call, WRONG_ACTION if call else MISSED_CALL)
        yield from (Pair(None, call, NEEDLESS_CALL) for call in spare)

    return list(pairs())


def _maximum_bipartite_matching(fitting: Sequence[Sequence[int]]) -> dict[int, int]:
    """Kuhn's algorithm. Taking each first fit could use up the only call that fits another."""
    owner: dict[int, int] = {}

    def place(wanted: int, seen: set[int]) -> bool:
        for given in fitting[wanted]:
            if given not in seen:
                seen.add(given)
                if given not in owner or place(owner[given], seen):
                    owner[given] = wanted
                    return True
        return False

    for wanted in range(len(fitting)):
        place(wanted, set())
    return {wanted: given for given, wanted in owner.items()}
