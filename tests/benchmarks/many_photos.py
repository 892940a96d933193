"""Imports 1,000 photos in the real window, opens the project again, and scrolls through them.

    xvfb-run -a .venv/bin/python -m tests.benchmarks.many_photos

A stall is the time between two ticks of a 5 ms timer.
"""

import tempfile
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from studio.store.project_file import ProjectFile
from studio.ui.app import keep_responsive
from tests.benchmarks.large_project import keys, megabytes, perform
from tests.support.driven_window import driven_window
from tests.support.projects import echo_project

PHOTOS = 1000


def write_photos(folder):
    """Each has the same 3 megapixels, and other bytes after them so that the files differ."""
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), dtype=np.uint8)
    jpeg = BytesIO()
    Image.fromarray(noise).resize((2048, 1536)).save(jpeg, "JPEG")
    folder.mkdir()
    for number in range(PHOTOS):
        (folder / f"{number}.jpg").write_bytes(jpeg.getvalue() + str(number).encode())
    print(f"{PHOTOS:,} photos of {jpeg.tell() / 1000:.0f} kB")


def measure(user, folder):
    window, path = user.window, folder / "photos.evalstudio"

    def step(name, actions):
        [(seconds, stall)] = perform(window, actions)
        print(f"| {name} | {seconds:.2f} | {stall:.0f} |", flush=True)

    user.open(ProjectFile.create(path, echo_project((), models=())))
    window.bench.importer.import_table(folder / "photos")
    button = user.find(f"Import {PHOTOS:,} cases")
    print("| Step | Seconds | Longest stall, ms |")
    step("Import the folder", [button.click])
    user.choose("Close Project")
    user.settle(300)
    step("Open the project", [lambda: window.open_project(path)])
    user.click("Cases")
    user.click_cell(0, 0)
    user.settle()
    assert sum(len(case.pictures) for case in user.scenario.cases) == PHOTOS
    bar = user.page.grid.verticalScrollBar()
    rows = range(0, bar.maximum(), 3)
    step("Scroll to the end, three rows at a time", [lambda n=n: bar.setValue(n) for n in rows])
    jumps = (bar.maximum() * n // 60 for n in range(60, -1, -1))
    step("Scroll back, in 60 jumps", [lambda n=n: bar.setValue(n) for n in jumps])
    step("Go down 100 cases by key, with each in the form", keys(*["Down"] * 100))
    print(f"Peak memory: {megabytes():.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, driven_window(Path(name)) as user:
        keep_responsive(QApplication.instance())
        write_photos(Path(name, "photos"))
        measure(user, Path(name))
