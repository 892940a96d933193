import json
import subprocess
import sys

from studio.core.runs.thinking import split_thinking


def test_a_batch_gives_what_generate_and_single_answers_give():
    # In a process of its own, as torch stays out of the one with the window.
    command = [sys.executable, "-m", "tests.support.compare_sampling"]
    found = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    assert found == dict.fromkeys(("llama", "gpt2", "sliding window"), [True] * 5) | {
        "recurrent": None,
        "rows in little memory": 3,
        "own sampling": [True] * 3,
        "special marks": [["hm", "a"]] * 2,
    }


def test_a_schema_holds_any_model_after_its_thinking(downloaded, small_model):
    command = [sys.executable, "-m", "tests.support.held_sampling", downloaded(small_model)]
    found = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    assert "Untick “Allow only the right form”" in found.pop("refusal")
    assert list(found) == ["batched", "one by one"]
    for replies in found.values():
        assert replies["together"] == replies["alone"]
        assert len({text for text, _ in replies["together"]}) > 1
        for text, cut_off in replies["together"] + replies["not asked to think"]:
            assert (text, cut_off) == (json.dumps(json.loads(text), ensure_ascii=False), False)
            assert json.loads(text)["The label"] in ('27" screen', "café", "C:\\temp", "退款")
        for text, _ in replies["opens"] + replies["opened"]:
            assert text.startswith("[THINK]")
            assert list(json.loads(split_thinking(text)[1])) == ["The label", "sure"]
        assert replies["digits"] == [["3" * 20, False]]
        assert replies["short"][0][1]
        assert replies["stopped"] == [["aaa", False]]
