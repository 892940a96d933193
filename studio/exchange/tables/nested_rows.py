"""Records that hold several questions each, as in SQuAD, where a passage has a list of them."""

from collections.abc import Iterator
from typing import Any

from studio.core.formatting import folded, unused_name
from studio.exchange.tables.header_row import IsKnown

_QUESTION_KEYS = {"question", "query", "prompt", "input"}
_ANSWER_KEYS = {"answer", "answers", "expected", "label", "target", "output", "ideal"}
_MOST_LEVELS = 5


def unnested(item: object, is_known: IsKnown, found: set[str]) -> Iterator[object]:
    """Yield a record for each question in the item, with the values around it, or else the item.

    The keys that held the questions are added to `found`.
    """
    if not isinstance(item, dict) or (key := _key_of_questions(item, is_known)) is None:
        yield item
        return
    for inner in item[key]:
        outer = {
            unused_name(f"outer {name}", [*item, *inner]) if name in inner else name: value
            for name, value in item.items()
            if name != key
        }
        if _is_question(inner):
            found.add(key)
            yield outer | inner
        else:
            yield from unnested(outer | inner, is_known, found)


def _is_question(item: dict[str, Any]) -> bool:
    return not _QUESTION_KEYS.isdisjoint(map(folded, item))


def _key_of_questions(item: dict[str, Any], is_known: IsKnown, level: int = 1) -> str | None:
    """A record with a question or an answer of its own is one row, whatever examples it lists.
    So is one whose list the prompt names as a variable."""
    lists = {
        key: value
        for key, value in item.items()
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
    }
    if not lists or level > _MOST_LEVELS or _is_question(item):
        return None
    if not _ANSWER_KEYS.isdisjoint(map(folded, item)):
        return None
    keys = [
        key
        for key, inner in lists.items()
        if not is_known(key)
        and any(
            _is_question(each) or _key_of_questions(each, is_known, level + 1) for each in inner
        )
    ]
    return keys[0] if len(keys) == 1 else None


def with_answer_texts(item: dict[str, Any]) -> dict[str, Any]:
    """SQuAD gives each answer with its place in the passage. The texts are what is expected."""
    answers = item.get("answers")
    if isinstance(answers, dict) and isinstance(answers.get("text"), list):
        texts = answers["text"]
    elif isinstance(answers, list) and all(isinstance(a, dict) and "text" in a for a in answers):
        # Answers that are marked right or wrong are choices, and not all expected.
        if any(
            each.keys() - {"text", "answer_start", "answer_end", "answer_id"} for each in answers
        ):
            return item
        texts = [each["text"] for each in answers]
    else:
        return item
    others = {key: value for key, value in item.items() if key != "answers"}
    return others | {unused_name("expected", others): list(dict.fromkeys(map(str, texts)))}
