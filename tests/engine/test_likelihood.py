"""Tiny models with random weights, made and checked in a process of their own, as torch must be."""

import json
import subprocess
import sys
from pathlib import Path

from studio.engine import hub


def test_every_architecture_gets_the_values_of_a_pass_for_each_choice(small_model):
    command = [
        sys.executable,
        "-m",
        "tests.support.compare_architectures",
        hub.downloaded_folder(small_model),
    ]
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, cwd=Path(__file__).parents[2]
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {
        "llama": [True, True],
        "gpt2": [True, True],
        "sliding window": [True, True],
        "alibi": [False, True],
        "recurrent": [False, True],
    }
