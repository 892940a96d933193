"""Looking for the expected answer inside a reply."""

import pytest

from studio.scoring.inclusion import contains_expected

LONG = "The parcel left on Monday. " * 20


@pytest.mark.parametrize(
    ("reply", "expected", "value"),
    [
        ("It is 7 Euros.", "7 euros", 1),
        ("It is Paris, of course", "Paris.", 1),
        ("No, you cannot.", "No", 1),
        ("首都是北京。", "北京", 1),
        (f"Well. {LONG}", LONG, 1),
        ("Within 15 days.", "5 days", 0),
        ("Within 2.5 days.", "5 days", 0),
        ("It is not 5 days.", "5 days", 0),
        ("Yes, there is no problem.", "No", 0),
        ("A Parisian town", "Paris", 0),
        ("Anything", "", 0),
        ("", "Paris", 0),
    ],
)
def test_only_whole_words_that_are_not_denied_count(reply, expected, value):
    assert contains_expected(reply, expected) == value
