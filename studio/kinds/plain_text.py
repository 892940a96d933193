"""Joining a conversation into one text for a model to continue, as the leaderboard did."""

from collections.abc import Sequence

from studio.core.setup.project import Message, user_message

_AFTER = {"system": "\n\n", "user": "", "assistant": "\n\n"}


def as_plain_text(messages: Sequence[Message]) -> Message:
    *opening, question = messages
    parts = (f"{' ' * (m.role == 'assistant')}{m.content}{_AFTER[m.role]}" for m in opening)
    return user_message("".join(parts) + question.content, messages)
