"""A prompt's options in words, for where two prompts are compared or one leaves the app."""

from collections.abc import Iterator

from studio.core.formatting import count
from studio.core.setup.project import Prompt
from studio.kinds.base import AnswerKind


def options_in_words(kind: AnswerKind, prompt: Prompt) -> Iterator[str]:
    """Yield a phrase that follows “This prompt” for each option that is on."""
    if kind.can_be_held and prompt.hold:
        yield "allows only the right form"
    if kind.gives_reasons(prompt):
        yield "lets it give its reasons first"
    yield from per_question_options(kind, prompt)
    if prompt.greedy:
        yield "is always answered without variety"


def per_question_options(kind: AnswerKind, prompt: Prompt) -> Iterator[str]:
    """The options that look up solved cases for each question."""
    if prompt.nearest_examples and kind.takes_examples:
        yield f"puts {count(prompt.nearest_examples, 'similar solved case')} before each question"
    if prompt.nearest_labels and kind.offers_labels:
        most = max(prompt.nearest_labels, prompt.nearest_examples)
        yield f"offers only the labels of {count(most, 'similar case')}"


def differing_options(
    kind: AnswerKind, prompt: Prompt, other: Prompt
) -> Iterator[tuple[bool, str]]:
    """Yield the options that only one of the two has, each with whether that is `prompt`."""
    ours, theirs = (list(options_in_words(kind, each)) for each in (prompt, other))
    yield from ((True, words) for words in ours if words not in theirs)
    yield from ((False, words) for words in theirs if words not in ours)


def lost_on_export(kind: AnswerKind, prompt: Prompt) -> str:
    if not (options := list(per_question_options(kind, prompt))):
        return ""
    return (
        f"This prompt {' and '.join(options)}. A copy, a prompt file or an Ollama model cannot do "
        "that, so it will probably score lower than in the test. Fill a sheet can."
    )
