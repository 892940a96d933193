"""Killing commands at random moments: python -m tests.support.killing KILLS [SEED]

Each command is first run undisturbed. Copies of its folder are then killed a few times each and
finished, and must end up the same.
"""

import io
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

from studio.cli import main
from studio.running.worker import SECONDS_BETWEEN_COMMITS
from tests.support.killed_jobs import JOBS, PROJECT
from tests.support.mixed_project import CAPABILITIES, mixed_reply
from tests.support.scripted_ollama import ScriptedOllama
from tests.support.stored_rows import COMPARABLE, KEPT, stored_rows

PARALLEL = 2
SECONDS_AN_ANSWER = 0.025
# For each connection, the group of answers on its way and the one being written.
MOST_UNSAVED = 2 * PARALLEL * math.ceil(2 * SECONDS_BETWEEN_COMMITS / SECONDS_AN_ANSWER)
# When a kill comes, and how often. The last two are after the last answer.
MOMENTS = {"starting": 1, "asking": 4, "committing": 3, "finishing": 2, "writing a file": 2}
MOST_KILLS_A_COPY = 9


def kill_again_and_again(folder, kills, seed=0, size=16):
    """Share the kills among the commands. Return, for each, the counts of what happened."""
    rng, counts = random.Random(seed), {}
    for number, job in enumerate(JOBS):
        (original := folder / job.__name__).mkdir()
        with _serving(folder):
            command = job(original, size)
        expected = JobCopy(command, original, "undisturbed").finish()
        share = len(range(number, kills, len(JOBS)))
        seen = counts[job.__name__] = Counter()
        while left := share - seen["kills"]:
            copy = JobCopy(command, original, f"copy {seen['copies']}", expected)
            for moment in _moments(rng, min(left, rng.randint(2, MOST_KILLS_A_COPY))):
                seen.update(copy.kill(moment, rng))
            copy.finish()
            seen["copies"] += 1
    return counts


def _moments(rng, kills):
    late = list(MOMENTS)[-2:]
    chosen = rng.choices(list(MOMENTS), list(MOMENTS.values()), k=kills)
    return sorted(chosen, key=lambda moment: (moment in late, moment == late[-1]))


@contextmanager
def _serving(home, seconds_an_answer=0):
    """Each start gets a server of its own, which counts only the requests of that start."""
    with ScriptedOllama() as server:
        server.capabilities = CAPABILITIES
        server.reply = lambda body: time.sleep(seconds_an_answer) or mixed_reply(body)
        variables = {
            "OLLAMA_HOST": server.address,
            "EVAL_STUDIO_HOME": str(home),
            "WAKEPY_FAKE_SUCCESS": "1",
        }
        with patch.dict(os.environ, variables):
            yield server


class JobCopy:
    """A command in a copy of its folder. `expected` is a copy that finished undisturbed."""

    def __init__(self, command, original, name, expected=None):
        self._command, self._original, self._expected = command, original, expected
        self._root = original.with_name(f"{original.name} {name}")
        self._folder = shutil.copytree(original, self._root / "work")
        self._words = [*command.words(self._folder), "--parallel", str(PARALLEL)]
        self._journal = self._folder / f"{PROJECT}-journal"
        self._start_up = 1.0
        self.rows = stored_rows(self._folder / PROJECT)

    def kill(self, moment, rng):
        """Start the command and kill it. Yield words for what happened."""
        with (
            _serving(self._root / "home", SECONDS_AN_ANSWER) as server,
            subprocess.Popen(
                [sys.executable, "-m", "studio", *self._words],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            ) as process,
        ):
            try:
                self._wait_for(moment, rng, server, process)
            finally:
                status = process.poll()
                process.kill()
            errors = process.stderr.read().decode(errors="replace")
        assert status in (None, 0), errors
        unsaved = self._check(len(server.chats))
        assert unsaved <= MOST_UNSAVED, f"{unsaved} answers have to be asked for again"
        if status is None:
            yield from ("kills", f"while {moment}")
            yield from ["in a commit"] * self._journal.exists()
            yield from ["with a file half written"] * bool(self._drafts())
            yield from ["answers asked twice"] * unsaved

    def finish(self):
        """Run the command to its end. That is done in this process, which saves starting one."""
        with (
            _serving(self._root / "home") as server,
            redirect_stdout(io.StringIO()) as printed,
            redirect_stderr(io.StringIO()) as errors,
        ):
            assert main(self._words) == 0, errors.getvalue()
        assert self._check(len(server.chats)) == 0, "An answer was asked for and not stored"
        self.result = json.loads(printed.getvalue())
        for varying in ("run", "generated", "reused", "scenarios"):  # Scenarios hold times.
            self.result.pop(varying, None)
        if expected := self._expected:
            for name in COMPARABLE:
                assert self.rows[name] == expected.rows[name], f"The kills changed the {name}"
            assert self.result == expected.result, "The kills changed what the command says"
        wanted = {each.name for each in self._original.iterdir()} | {self._command.output} - {""}
        strays = {each.name for each in self._folder.iterdir()} ^ wanted
        strays |= {str(each.relative_to(self._root)) for each in self._drafts()}
        assert not strays, f"Stray or missing files: {strays}"
        return self

    def output(self):
        """The bytes of the written file, or of a workbook's parts, since its zip holds times."""
        path = self._folder / self._command.output
        if not path.is_file():
            return None
        if path.suffix != ".xlsx":
            return path.read_bytes()
        with ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def _check(self, asked):
        """Check what must hold at any moment. Return how many answers asked for are not stored."""
        before, self.rows = self.rows, stored_rows(self._folder / PROJECT)
        for name in KEPT:
            assert before[name] <= self.rows[name], f"Some {name} were lost or changed"
        assert self.rows["unfinished runs"].total() <= 1, "A run was begun again"
        for own in (each for each in self._original.iterdir() if each.name != PROJECT):
            assert (self._folder / own.name).read_bytes() == own.read_bytes(), f"{own} changed"
        if self._expected:
            assert self.output() in (None, self._expected.output()), "The output is not whole"
        return asked - (self.rows["answers"].total() - before["answers"].total())

    def _wait_for(self, moment, rng, server, process):
        def until(condition):
            while not condition() and process.poll() is None:
                assert time.monotonic() - began < 120, "The command hangs"
                time.sleep(0.0005)

        began = time.monotonic()
        if moment == "starting":
            time.sleep(rng.uniform(0.5, 1.1) * self._start_up)
            return
        until(lambda: server.headers)
        self._start_up = time.monotonic() - began
        left = self._expected.rows["answers"].total() - self.rows["answers"].total()
        early = moment in ("asking", "committing")
        after = round(left * rng.random() ** 2) if early else left
        until(lambda: len(server.chats) >= after)
        if moment == "asking":
            time.sleep(rng.uniform(0, SECONDS_AN_ANSWER))
        elif moment == "committing":
            until(self._journal.exists)
            time.sleep(rng.uniform(0, 0.002))
        elif moment == "finishing":
            time.sleep(rng.uniform(0, 0.15))
        else:
            before = self._written_files()
            until(lambda: self._written_files() - before)
            time.sleep(rng.choice([0, 0.002]))

    def _written_files(self):
        folders = (self._folder, *self._root.glob("home/backups/*"))
        return {each for folder in folders for each in folder.iterdir()} - {self._journal}

    def _drafts(self):
        return [each for each in self._written_files() if each.name.startswith(".")]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        happened = kill_again_and_again(Path(scratch), *map(int, sys.argv[1:]))
    for job, counts in happened.items():
        print(f"{job}:", ", ".join(f"{number} {what}" for what, number in sorted(counts.items())))
