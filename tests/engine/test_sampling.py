import json
import subprocess
import sys


def test_a_batch_gives_what_generate_and_single_answers_give():
    # In a process of its own, as torch stays out of the one with the window.
    command = [sys.executable, "-m", "tests.support.compare_sampling"]
    found = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    assert found == dict.fromkeys(("llama", "gpt2", "sliding window"), [True] * 5) | {
        "recurrent": None,
        "rows in little memory": 3,
    }
