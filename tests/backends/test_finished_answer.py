"""What is said of a reply that was cut off."""

import pytest

from studio.backends.base import finished_answer, inability_in, too_long, trained_context_in
from studio.core.runs.answer import Timing


@pytest.mark.parametrize("piece", ["13 ", "0", "The total is on the last line of the receipt.\n"])
def test_more_room_is_not_advised_for_a_reply_that_loops(piece):
    text = '{"address": "05 31 ' + piece * 400 + piece[:1]
    assert "repeated itself" in finished_answer(text, "", True, Timing()).problem
    assert finished_answer(text, "", False, Timing()).problem == ""


@pytest.mark.parametrize("text", ["ha ha ha", " ".join(f"Step {n}." for n in range(99))])
def test_more_room_is_advised_for_other_replies(text):
    assert "Raise that" in finished_answer(text, "", True, Timing()).problem


def test_problems_that_were_stored_in_earlier_words_are_still_understood():
    assert inability_in("m cannot call tools where it runs.") == "cannot call actions where it runs"
    assert (
        trained_context_in("It is longer than the 2,048 tokens that this model can read.") == 2048
    )
    assert trained_context_in(too_long(1024, 8192).problem) == 8192
    assert trained_context_in(too_long(8192, 8192).problem) == 8192
