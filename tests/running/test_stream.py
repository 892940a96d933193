import sqlite3
import time
from contextlib import closing
from dataclasses import replace

from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.runs.request import ChatMessage, Image, Request
from studio.core.setup.attachments import Blob
from studio.core.setup.model import Model
from studio.running.stream import AnswerStream
from studio.running.worker import SECONDS_BETWEEN_COMMITS, WorkerChannels
from tests.support.projects import echo_project
from tests.support.scripted_ollama import says

MODEL = Model("ollama:alpha")


def saying(*parts):
    return Request(MODEL.name, (ChatMessage("user", parts),), MODEL.settings)


def collect(file, requests, receive, report=lambda progress: None):
    stream = AnswerStream(file, [MODEL], Servers(), WorkerChannels(JobControl(), 0))
    source = [(request, {1: row}) for row, request in enumerate(requests)]
    stream.collect(lambda model: source, receive, report)


def answers_to(file, requests):
    collect(file, requests, (found := []).extend)
    return sorted(found, key=lambda each: each.tag)


def test_any_requests_are_answered_once_and_leave_history_alone(server, make_file):
    file, requests = make_file(echo_project()), [saying("a"), saying("b"), saying("a")]
    first = answers_to(file, requests)
    assert [(each.answer.text, each.reused) for each in first] == [
        ("a", False),
        ("b", False),
        ("a", True),
    ]
    held = replace(requests[0], output_schema={"type": "string"})
    second = answers_to(file, [*requests, held])
    assert [each.reused for each in second] == [True, True, True, False]
    assert [chat.get("format") for chat in server.chats] == [None, None, {"type": "string"}]
    assert file.runs.all() == []


def test_a_part_that_the_back_end_would_drop_fails_that_request_alone(server, make_file):
    requests = [saying("Look", Image(Blob("1"), 512)), saying("b")]
    picture, text = answers_to(make_file(echo_project()), requests)
    assert (picture.answer.problem, text.answer.text) == ("alpha cannot see pictures.", "b")
    assert len(server.chats) == 1


def test_fast_answers_share_commits_and_are_on_the_disk_before_they_are_reported(
    server, make_file, monkeypatch
):
    monkeypatch.setattr("studio.running.worker.ANSWERS_BEFORE_GROUPING", 10)
    file, commits, counts = make_file(echo_project()), [], []

    def report(progress):
        with closing(sqlite3.connect(file.path)) as other:
            counts.append(
                (progress.done, *other.execute("SELECT count(*) FROM answers").fetchone())
            )

    collect(file, [saying(str(n)) for n in range(60)], commits.append, report)
    assert all(reported == stored for reported, stored in counts)
    assert counts[-1] == (60, 60)
    assert len(commits) < 60


def test_slow_answers_never_get_more_than_one_ahead_of_a_slow_disk(server, make_file):
    saved, unsaved = [], []

    def reply(body):
        unsaved.append(len(server.chats) - 1 - len(saved))
        time.sleep(2 * SECONDS_BETWEEN_COMMITS)
        return says("a")

    def write_slowly(answers):
        time.sleep(8 * SECONDS_BETWEEN_COMMITS)
        saved.extend(answers)

    server.reply = reply
    collect(make_file(echo_project()), [saying(str(n)) for n in range(5)], write_slowly)
    assert max(unsaved) == 1
