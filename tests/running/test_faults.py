"""Each fault ends with a plain message, an intact file, and a run that can be finished."""

import itertools
import json
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import httpx
import psutil
import pytest

from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.setup.model import Model, Settings
from studio.core.setup.recipe import Recipe
from studio.core.system.bug_log import log_path
from studio.engine import hub
from studio.running.worker import SECONDS_BETWEEN_COMMITS
from studio.scoring.recipes import weighted
from studio.store.project_file import ProjectFile
from tests.support.killing import kill_again_and_again
from tests.support.loopback import free_port
from tests.support.projects import echo_project, run, standings_of
from tests.support.scripted_hub import REPO
from tests.support.scripted_ollama import HANG, ScriptedOllama, chunk, question, says

WORDS = [f"w{n}" for n in range(10)]


def problems(file):
    return " ".join(problem for _, problem, _ in file.runs.problems(file.runs.latest().run.id))


def assert_can_be_finished(file, server, kept):
    server.reply = lambda body: says(question(body))
    outcome = run(file)
    assert (outcome.reused, outcome.generated, outcome.failed) == (kept, 20 - kept, 0)
    assert standings_of(file, outcome.run_id)[0].passed == 20
    with closing(sqlite3.connect(file.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("SELECT count(*) FROM answers WHERE status = 'ok'").fetchone() == (20,)


def test_the_app_killed_at_any_moment(tmp_path, sized):
    counts = kill_again_and_again(tmp_path, kills=sized(8, 20), size=sized(4, 16))
    assert sum(each["while asking"] + each["while committing"] for each in counts.values()) > 1


def trickle(line):
    while True:
        time.sleep(0.02)
        yield line


@pytest.mark.parametrize(
    ("fault", "message", "asked"),
    [
        (lambda: [HANG], "took too long", 3),
        (lambda: [chunk("a"), HANG], "took too long", 3),
        (lambda: trickle(" "), "took too long", 3),
        (lambda: trickle(chunk("")), "took too long", 3),
        (lambda: itertools.repeat(chunk("a")), "did not stop", 3),
        (lambda: [chunk("a"), "\x00{]"], "not in the expected form", 15),
        (lambda: (500, "llama runner process has terminated: signal: killed"), "terminated", 15),
    ],
    ids=[
        "hangs",
        "hangs halfway",
        "trickles blanks",
        "trickles no text",
        "never stops",
        "malformed",
        "its model is killed",
    ],
)
def test_a_server_that_misbehaves(server, make_file, monkeypatch, fault, message, asked):
    monkeypatch.setattr("studio.backends.http.connection.PATIENT", httpx.Timeout(0.4))
    monkeypatch.setattr("studio.backends.http.streaming.SECONDS_BETWEEN_TOKENS", 0.4)
    server.reply = lambda body: says(question(body)) if len(server.chats) <= 5 else fault()
    file = make_file(echo_project(WORDS))
    assert (run(file).failed, len(server.chats)) == (15, 5 + asked)
    assert message in problems(file)
    assert_can_be_finished(file, server, kept=5)


def test_a_slow_first_load_is_not_a_time_out(server, make_file, monkeypatch):
    monkeypatch.setattr("studio.backends.http.connection.PATIENT", httpx.Timeout(0.4))
    respond, loaded = server.respond, threading.Event()

    def load_first(exchange):
        if exchange.path != "/api/tags" and not loaded.is_set():
            time.sleep(1)
            loaded.set()
        respond(exchange)

    server.respond = load_first
    assert run(make_file(echo_project(WORDS))).generated == 20


@contextmanager
def dying_ollama(monkeypatch, then):
    """It goes away in the middle of its sixth answer. `then` is called with it once it has."""
    server, dying = ScriptedOllama().__enter__(), threading.Event()
    monkeypatch.setenv("OLLAMA_HOST", server.address)
    monkeypatch.setattr("studio.running.worker.SECONDS_BETWEEN_RETRIES", 0.05)

    def reply(body):
        if len(server.chats) != 6:
            return says(question(body))
        server.stop_listening()
        dying.set()
        return [chunk("half")]

    server.reply = reply
    fate = threading.Thread(target=lambda: dying.wait(30) and then(server))
    fate.start()
    try:
        yield server
    finally:
        fate.join()
        server.__exit__()


@pytest.mark.parametrize("replaced", [False, True])
def test_ollama_killed_and_restarted_pauses_the_run(make_file, monkeypatch, replaced):
    file, waiting = make_file(echo_project(WORDS)), threading.Event()

    def restart(server):
        assert waiting.wait(30)
        server.models["alpha:latest"]["digest"] += "x" * replaced
        server.__enter__()

    with dying_ollama(monkeypatch, restart) as server:
        outcome = run(
            file, report=lambda p: "Ollama is not answering" in p.trouble and waiting.set()
        )
        if replaced:
            assert (outcome.failed, "was replaced during the run" in problems(file)) == (15, True)
        else:
            assert (outcome.generated, outcome.failed, len(server.chats)) == (20, 0, 21)
            assert_can_be_finished(file, server, kept=20)


def test_ollama_killed_for_good_ends_the_command_in_one_go(make_file, monkeypatch):
    file = make_file(echo_project(WORDS))
    with dying_ollama(monkeypatch, lambda server: None) as server:
        assert run(file, patience=0.2).failed == 15
        assert file.runs.problems(1) == [
            (
                0,
                f"Ollama is not answering at http://{server.address}. Start it, or check the "
                "address.",
                15,
            )
        ]
        assert_can_be_finished(file, server.__enter__(), kept=5)


def test_the_model_process_killed_then_all_works_without_a_network(
    make_file, small_model, downloaded, monkeypatch, own_engine
):
    downloaded("distilbert/distilroberta-base")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    project = echo_project(
        ["Say one word.", "Say two words."],
        repeats=1,
        recipe=Recipe(weighted({"bert-f": 1}), encoder="distilroberta-base"),
    )
    file = make_file(
        replace(project, models=(Model(f"builtin:{small_model}", settings=Settings(max_tokens=4)),))
    )
    killed = []

    def kill_the_first(progress):
        for child in () if killed else psutil.Process().children():
            with suppress(psutil.Error):
                if "studio.engine.child" in child.cmdline() and child.create_time() >= began - 1:
                    child.kill()
                    killed.append(child)

    began = time.time()
    outcome = run(file, report=kill_the_first)
    assert (outcome.failed, outcome.generated, outcome.scoring_error) == (1, 1, None)
    assert "most often for lack of memory" in problems(file)
    assert standings_of(file, 1)[0].scored == 1


def test_a_full_disk(server, make_file):
    file = make_file(echo_project(WORDS))

    def allow(pages):
        with file._connection.transaction() as db:
            db.execute(
                f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + pages}"
            )

    def reply(body):
        time.sleep(2 * SECONDS_BETWEEN_COMMITS)  # so that the answers are saved one by one
        return [chunk(thinking="x" * 8000), *says(question(body))]

    allow(12)
    server.reply = reply
    with pytest.raises(StudioError, match="the disk is full"):
        run(file)
    kept = len(file.runs.answer_ids(1))
    assert 0 < kept < len(server.chats) <= kept + 3
    allow(1000)
    assert_can_be_finished(file, server, kept)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ulimit to limit a file's size")
@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".jsonl", ".html", ".pdf", ".yaml"])
def test_an_export_that_finds_no_room_keeps_the_earlier_file(cli, tmp_path, suffix):
    cli("new", "p.evalstudio", "--from", "api-naming")
    (out := tmp_path / f"out{suffix}").write_text("earlier")
    done = subprocess.run(
        [
            "sh",
            "-c",
            f'ulimit -f 4; "$0" -B -m studio export p.evalstudio {out.name}',
            sys.executable,
        ],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert f"{out.name} cannot be written" in done.stderr
    assert (out.read_text(), list(tmp_path.glob(".*.part"))) == ("earlier", [])


@pytest.mark.usefixtures("removing_open_files")
def test_a_folder_that_vanishes_and_a_file_that_is_read_only(server, tmp_path, monkeypatch):
    (folder := tmp_path / "stick").mkdir()
    with closing(ProjectFile.create(folder / "p.evalstudio", echo_project(WORDS))) as file:

        def reply(body):
            if len(server.chats) == 6:
                while len(file.runs.answer_ids(1)) < 5:
                    time.sleep(0.01)
                shutil.rmtree(folder)
            return says(question(body))

        server.reply = reply
        with pytest.raises(StudioError, match="its folder was moved or deleted"):
            run(file)
        file.save_copy(tmp_path / "rescued.evalstudio", file.project)

    with closing(ProjectFile.open(tmp_path / "rescued.evalstudio")) as file:
        with file._connection.transaction() as db:
            db.execute("PRAGMA query_only = ON")  # permissions would not stop an administrator
        with pytest.raises(StudioError, match="read-only"):
            run(file)
    with closing(ProjectFile.open(tmp_path / "rescued.evalstudio")) as file:
        assert_can_be_finished(file, server, kept=5)


def test_no_network_during_a_download(empty_hub_cache):
    plan = hub.plan_download(REPO, JobControl())
    respond = empty_hub_cache.respond

    def vanish(exchange):
        if "safetensors" in exchange.path and exchange.command == "GET":
            empty_hub_cache.stop_listening()
        else:
            respond(exchange)

    empty_hub_cache.respond = vanish
    with pytest.raises(StudioError, match="Check the internet connection"):
        hub.download(plan, JobControl(), lambda done: None)
    assert hub.downloaded_folder(REPO) is None
    empty_hub_cache.respond = respond
    empty_hub_cache.__enter__()
    hub.download(hub.plan_download(REPO, JobControl()), JobControl(), lambda done: None)
    assert hub.downloaded_folder(REPO)


def test_two_commands_cannot_run_one_project_at_once(server, make_file):
    file, refusals = make_file(echo_project(WORDS)), []

    def reply(body):
        if len(server.chats) == 1:
            with (
                closing(ProjectFile.open(file.path)) as second,
                pytest.raises(StudioError) as refusal,
            ):
                run(second)
            refusals.append((second.open_elsewhere, "being run by another" in str(refusal.value)))
        return says(question(body))

    server.reply = reply
    run(file)
    assert (refusals, len(server.chats)) == ([(True, True)], 20)


def test_the_computer_is_kept_awake_for_as_long_as_the_run(server, make_file, monkeypatch):
    seen = []

    @contextmanager
    def awake(**how):
        seen.append(len(server.chats))
        yield
        seen.append(len(server.chats))

    monkeypatch.setattr("wakepy.keep.running", awake)
    run(make_file(echo_project(WORDS)))
    assert seen == [0, 20]


def test_an_unexpected_error_on_a_thread_is_logged_and_loses_nothing(
    server, make_file, cli, monkeypatch
):
    file = make_file(echo_project(WORDS))
    with monkeypatch.context() as patched:
        patched.setattr(
            "studio.running.worker.RequestWorker._take",
            lambda worker: (
                worker.assignment.requests.take_one() if len(server.chats) < 5 else 1 / 0
            ),
        )
        status, _, said = cli("run", file.path)
    assert (status, "Traceback" in said, str(log_path()) in said) == (70, False, True)
    assert "ZeroDivisionError" in log_path().read_text()
    assert_can_be_finished(file, server, kept=5)


def test_code_that_comes_with_a_model_is_never_run(make_file, tmp_path):
    (folder := tmp_path / "model").mkdir()
    classes = dict.fromkeys(("AutoConfig", "AutoModelForCausalLM"), "own.Thing")
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "model.safetensors").touch()
    assert run(make_file(echo_project(["a"], (f"builtin:{folder}",), 1))).failed == 1
    assert not (tmp_path / "ran").exists()
