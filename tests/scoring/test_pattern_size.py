import pytest

from studio.core.errors import InputError
from studio.scoring.pattern_size import compiled, written_out_size


def test_repeats_that_follow_each_other_are_not_taken_for_nested_ones():
    pattern = compiled(r"(\d{1,3}){4}-(\w){20}-(\w){20}-(\w){20}-(\w){12}")
    assert pattern.fullmatch("-".join(["1234", "a" * 20, "b" * 20, "c" * 20, "d" * 12]))


@pytest.mark.parametrize(
    ("pattern", "size"),
    [
        ("(a){20}(b){30}", 50),
        ("((ab){3}c){10}", 70),
        (r"(\)[)(]\p{Lu}){5}", 15),
        (r"\{999999\}[{9999}]", 9),
        ("a{1,999999}", 1),
    ],
)
def test_the_size_is_that_of_the_pattern_written_out(pattern, size):
    assert written_out_size(pattern, 1000) == size


@pytest.mark.parametrize(
    "pattern",
    [
        "((a{99}){99}){99}",
        "a{60000}b{60000}",
        f"({'ab' * 500}){{200}}",
        r"((a{99}[(]){99}\(){99}",
        "(?x)((a{99}) {99} # (\n) {99}",
        "((a{99})(?#c){99})(?#c){99}",
        "a{00000000000200000}",
    ],
    ids=range(7),
)
def test_a_pattern_that_is_too_large_written_out_is_refused(pattern):
    with pytest.raises(InputError, match="over 100,000"):
        compiled(pattern)
