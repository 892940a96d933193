"""Reads, fills, reviews and saves a large workbook in the real window.

    xvfb-run -a .venv/bin/python -m tests.benchmarks.large_fill [FEW MANY]

An instant server takes 4 requests at a time. No two rows are equal, and each has eight columns.
A stall is the time between two ticks of a 5 ms timer. Other programs lengthen it, so it is also
given in processor time: of the window's thread, and of all threads, one of which may hold the GIL.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from openpyxl import Workbook, load_workbook
from PySide6.QtWidgets import QAbstractButton, QApplication

from studio.backends.servers import Server, Servers
from studio.core.setup.model import Model
from studio.store.project_file import ProjectFile
from studio.ui.app import keep_responsive
from studio.ui.fill.review_dialog import ReviewDialog
from studio.ui.preferences import Preferences
from studio.ui.shell.main_window import MainWindow
from tests.benchmarks.echo_server import echo_server
from tests.benchmarks.large_project import SIZES, megabytes, perform
from tests.support.filling import is_hard, team_project
from tests.support.improving import inbox_cases, topic_of

CLOCKS = (time.perf_counter, time.thread_time, time.process_time)
FILLER = "please thanks today again still order café week help why nobody answers".split()  # noqa: SIM905
TESTED_CASES, REVIEWED_ROWS = 120, 20


def longer(case):
    words = " ".join(random.Random(case.name).choices(FILLER, k=20))
    return replace(case, values={"text": f"{case.values['text']} {words}"})


def answer(text):
    return json.dumps("account" if is_hard(text) or "<" not in text else topic_of(text))


def write_workbook(path, size):
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Inbox")
    sheet.append(["No.", "Received", "From", "Channel", "Amount", "Open", "Team", "Text"])
    for n, case in enumerate(map(longer, inbox_cases(size, 1000))):
        day, text = date(2026, 1, 1) + timedelta(n % 365), case.values["text"]
        sheet.append([n, day, f"Customer {n}", case.tags["source"], n / 4, n % 2 == 0, None, text])
    book.save(path)


def measure(table, url):
    app = QApplication([])
    keep_responsive(app)
    preferences, project = Preferences(table.parent), team_project(TESTED_CASES)
    preferences.servers = Servers(added=(Server("openai", url, parallel=4),))
    window = MainWindow(preferences)
    window.resize(1280, 720)
    window.show()
    scenario = project.scenarios[0]
    scenario = replace(scenario, cases=tuple(map(longer, scenario.cases)))
    project = replace(project, scenarios=(scenario,), models=(Model(f"openai:alpha@{url}"),))
    ProjectFile.create(path := table.with_suffix(".evalstudio"), project).close()
    perform(window, [lambda: window.open_project(path)])
    perform(window, [lambda: window.bench.document.show_page("fill")])
    session = window.bench.fill

    def click(text):
        buttons = window.workspace.page.findChildren(QAbstractButton)
        return next(each for each in buttons if each.text().strip() == text).click

    def dialog():
        return next(each for each in window.findChildren(ReviewDialog) if each.isVisible())

    def confirm(rows):
        return [*[lambda: dialog().accept()] * rows, lambda: dialog().reject()]

    steps = {
        "read": [lambda: session.open(table)],
        "fill": [click("Fill")],
        "change the accuracy": [lambda: session.set_accuracy(0.98)],
        "review": [click("Review the marked rows"), *confirm(REVIEWED_ROWS)],
        "spot-check": [click("Spot-check"), *confirm(5)],
        "save": [lambda: session.save(table.with_name("filled.xlsx"))],
    }
    figures = {name: perform(window, actions, CLOCKS) for name, actions in steps.items()}
    filled = session.state.filled
    assert filled.counts["generated"] == len(filled.rows) + TESTED_CASES
    assert sum(row.checked for row in filled.rows) == REVIEWED_ROWS + 5
    print(json.dumps({"steps": figures, "megabytes": megabytes()}))
    window.quit_now()


def check_saved(path, size):
    book = load_workbook(path, read_only=True)
    _, *rows = book["Inbox"].values
    book.close()
    assert [json.dumps(row[6]) for row in rows] == [answer(row[7]) for row in rows]
    assert len(rows) == size


def compare(sizes):
    results = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, echo_server(answer=answer) as url:
            write_workbook(table := Path(folder, "inbox.xlsx"), size)
            command = [sys.executable, "-m", __spec__.name, table, url]
            results.append(json.loads(subprocess.check_output(command)))
            check_saved(Path(folder, "filled.xlsx"), size)
    small, large = (each["steps"] for each in results)
    print(f"| Step | Seconds at {sizes[0]:,} (processor) | At {sizes[1]:,} | Stalls there, ms |")
    for name, (wall, own, cpu) in large.items():
        print(
            f"| {name} | {small[name][0][0]:.1f} ({small[name][2][0]:.1f}) "
            f"| {wall[0]:.1f} ({cpu[0]:.1f}) "
            f"| {wall[1]:.0f} (window's thread {own[1]:.0f}, all threads {cpu[1]:.0f}) |"
        )
    for at, clock in ((0, "time"), (2, "processor time")):
        few, many = (sum(step[at][0] for step in steps.values()) for steps in (small, large))
        print(f"All steps: {many / few:.1f} times the {clock}, {few:.1f} s and {many:.1f} s")
    print("Peak memory: {:.0f} MB and {:.0f} MB".format(*(each["megabytes"] for each in results)))


if __name__ == "__main__":
    given = sys.argv[1:]
    if given and Path(given[0]).is_file():
        measure(Path(given[0]), given[1])
    else:
        compare([int(each) for each in given] or SIZES)
