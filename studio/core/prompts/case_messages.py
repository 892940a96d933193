"""Filling a prompt in for a case: with its values, those of the scenario, and their pictures."""

import re
from collections.abc import Iterable, Iterator, Sequence

from studio.core.errors import InputError
from studio.core.formatting import quoted
from studio.core.prompts.template import render, variables
from studio.core.setup.attachments import Attachment
from studio.core.setup.project import Case, Message, PictureMessage, Prompt, Scenario

_EDGE = "\ufffc"  # Unicode's stand-in for an object in a text


def case_variables(scenario: Scenario, prompts: Iterable[Prompt] | None = None) -> list[str]:
    """The variables that each case must fill in. By default, those of all the prompts."""
    used = variables(scenario.prompts if prompts is None else prompts)
    return [name for name in used if name not in scenario.values]


def attached_files(scenario: Scenario) -> Iterator[Attachment]:
    """The files that the prompts use."""
    used = set(variables(scenario.prompts))
    for files in (scenario.files, *(case.files for case in scenario.cases if case.files)):
        yield from (file for name, file in files.items() if name in used)


def shows_pictures(scenario: Scenario) -> bool:
    return any(file.pictures for file in attached_files(scenario))


def case_messages(scenario: Scenario, prompt: Prompt, case: Case) -> tuple[Message, ...]:
    case = scenario.with_shared_values(case)
    # A marker stands for each picture while the text is filled in, to show where it was used.
    markers = {n: f"{_EDGE}{_number(f)}{_EDGE}" for n, f in case.files.items() if f.pictures}
    if not markers:
        return render(prompt, case.values)
    files = {marker: case.files[name] for name, marker in markers.items()}
    messages = _with_pictures(render(prompt, case.values | markers), files)
    # What is left of a marker must not be sent. The user's own texts may have its edge too.
    own = (*case.values.values(), *(message.content for message in prompt.messages))
    if any(_EDGE in m.content for m in messages) and not any(_EDGE in text for text in own):
        raise InputError(
            f"{quoted(list(markers), 'or')} is a picture, which that filter cannot take."
        )
    return messages


def _number(file: Attachment) -> str:
    """Only digits, so that a filter such as `upper` leaves a marker as it is."""
    return str(int(file.content.digest, 16))


def _with_pictures(
    messages: Sequence[Message], files: dict[str, Attachment]
) -> tuple[Message, ...]:
    """Only the user's messages can hold pictures, so those of others go to the user's next one."""
    marker = re.compile("|".join(files))
    used = list(dict.fromkeys(found for each in messages for found in marker.findall(each.content)))
    # The text must be able to tell several apart, but a file's name could give the answer away.
    names = {each: f"[picture {n}]" if len(used) > 1 else "" for n, each in enumerate(used, 1)}
    filled: list[Message] = []
    sent = 0
    for at, message in enumerate(messages):
        text = marker.sub(lambda found: names[found[0]], message.content)
        text = text if text == message.content else text.strip()
        so_far = {found for each in messages[: at + 1] for found in marker.findall(each.content)}
        if message.role == "user" and len(so_far) > sent:
            filled.append(_showing(text, (files[each] for each in used[sent : len(so_far)])))
            sent = len(so_far)
        elif text:
            filled.append(Message(message.role, text))
    rest = [_showing("", (files[each] for each in used[sent:]))] if used[sent:] else []
    return (*filled, *rest)


def _showing(text: str, files: Iterable[Attachment]) -> Message:
    return PictureMessage("user", text, tuple(p for file in files for p in file.pictures))
