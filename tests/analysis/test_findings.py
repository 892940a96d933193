import numpy as np

from studio.analysis.answers.word_diff import unshared_words
from studio.analysis.conclusions.assessment import assess
from tests.support.made_up import made_up

GROUPS = "a" * 30 + "b" * 10


def found(in_a_and_b, times=1, **how):
    noise = np.random.default_rng(0).normal(0, 0.01, (len(in_a_and_b), 40))
    scores = np.tile(np.repeat(in_a_and_b, [30, 10], axis=1) + noise, times)
    figures = made_up(scores[:, None, :, None], GROUPS * times, **how)
    return {f.kind: f for f in assess(figures).findings}


def test_a_weak_group_opens_its_cases_and_suggests_rewording():
    weak = found([[0.9, 0.3]])["weak"]
    assert weak.text.startswith("A does clearly worse on “g: b” than elsewhere: 0.30 on 10 cases")
    assert sorted(weak.drill_down().case_ids) == [str(n) for n in range(30, 40)]
    assert weak.reword == "P0"


def test_a_flip_is_found_only_where_the_rival_is_ahead():
    assert "flips on “g: b”: B clearly beats A" in found([[0.9, 0.6], [0.6, 0.8]])["flip"].text
    assert "flip" not in found([[0.9, 0.6], [0.6, 0.6]])


def test_the_fastest_model_that_is_close_enough_is_named():
    scores = [[0.9, 0.9], [0.88, 0.88], [0.5, 0.5]]
    assert "could be up to 0.10 behind" in found(scores, seconds=[4, 2, 1])["fast"].text
    fast = found(scores, times=4, seconds=[4, 2, 1])["fast"]
    assert (
        fast.text
        == "B is the fastest that scores within 0.05 of A: 2.0 s per answer against 4.0 s."
    )
    far_behind = found([[0.9, 0.9], [0.5, 0.5], [0.5, 0.5]], seconds=[4, 1, 1])["fast"]
    assert "No faster model comes within 0.05" in far_behind.text
    assert "fast" not in found([[0.9, 0.9], [0.5, 0.5]])


def test_closeness_that_may_be_luck_is_said_to_be_so():
    scores = np.array([[1, 1, 1, 1, 0, 1], [1, 1, 1, 1, 1, 0]])[:, None, :, None]
    [fast] = assess(made_up(scores, seconds=[4, 1])).findings
    assert "could be up to" in fast.text


def test_a_smaller_model_would_do_only_where_it_passes_and_is_close():
    sizes = [4 * 10**9, 10**9]
    on_ten_cases = found([[0.9, 0.9], [0.5, 0.89]], sizes=sizes)["small"]
    assert "g: b" not in on_ten_cases.text
    small = found([[0.9, 0.9], [0.5, 0.89]], times=2, sizes=sizes)["small"]
    assert "The smaller B (1.0 GB against 4.0 GB) may do for “g: b”" in small.text
    assert "would do" in found([[0.9, 0.9], [0.9, 0.1]], times=2, sizes=sizes)["small"].text
    assert "small" not in found([[0.8, 0.4], [0.5, 0.4]], sizes=sizes)


def test_words_are_compared_within_identifiers_and_in_any_script():
    def marked(text, other):
        return [text[start:end] for start, end in unshared_words(text, other)]

    assert marked("deleteUserCalendar", "add_user_calendar") == ["delete"]
    assert marked("The red, old car.", "the car") == ["red, old"]
    assert marked("我喜欢猫", "我喜欢狗") == ["猫"]


def test_no_smaller_model_is_recommended_on_the_luck_of_small_groups():
    scores = np.random.default_rng(0).random((2, 1, 171, 1)) < np.reshape([0.9, 0.6], (2, 1, 1, 1))
    figures = made_up(scores, [str(n % 57) for n in range(171)], sizes=[4 * 10**9, 10**9])
    [only] = assess(figures).findings
    assert only.text.endswith("at 4.0 GB on disk. No smaller one scored high enough.")
    assert "which may be chance" in assess(figures).verdict.text
