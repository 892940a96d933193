"""Takes the manual's pictures: python -m docs.screenshots FOLDER [PART…]

It does the guide's three jobs in the real window, on the sheets in docs/samples, and opens an
example for the reference pages. The Ollama at OLLAMA_HOST must have the two models below. FOLDER
keeps the projects, so that their answers are reused the next time.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QTableView

from studio.core.system.bundled import EXAMPLES
from studio.ui.theme import theme
from tests.support.driven_window import Waiter, driven_window
from tests.support.user import User

IMAGES, SAMPLES = Path(__file__).parent / "images", Path(__file__).parent / "samples"
MODELS = ("smollm2:135m", "smollm2:360m")
RULES = (
    "At most 60 words",
    'Include "{{Customer}}"',
    'Include "sorry" or "apologize"',
    "No bullet points",
)
PATIENCE = 3600  # seconds


def invoices(user: User, folder: Path) -> None:
    user.drop(SAMPLES / "invoices.csv")
    user.sees("24 cases")
    sheet = top_rows(user.find("Preview", QTableView), 4)
    save(user, "start")
    user.click("Next: choose models")
    tick_models(user)
    save(user, "choose-models")
    run(user, folder)
    save(user, "results")
    verdict = [user.find(chart).grab() for chart in ("Overall", "Field by field")]
    go_to(user, "Answers")
    save(user, "answers")
    go_to(user, "Cases")
    save(user, "cases")
    go_to(user, "Models")
    save(user, "models")
    fill(user)
    save(user, "fill")
    table = next(each for each in user.page.findChildren(QTableView) if each.isVisible())
    steps = {
        "Drop in your spreadsheet": [sheet],
        "See which model is best": verdict,
        "Get the sheet back, filled in": [top_rows(table, 3)],
    }
    write(overview(steps), "overview")


def messages(user: User, folder: Path) -> None:
    user.drop(SAMPLES / "messages.csv")
    user.fill("What should the model do?", "Say which team should handle the customer's message.")
    user.click("Next: choose models")
    tick_models(user)
    run(user, folder)
    save(user, "sorting")
    go_to(user, "Improve")
    user.pick("Model to improve for", MODELS[1])
    user.pick("How long to spend", "Quick")
    work(user, "Start improving")
    save(user, "improve")
    if user.all_named("Add it"):
        user.click("Add it")
    user.click("Fill a sheet with it")
    fill(user)
    save(user, "marked-rows")
    user.click("Review the marked rows")
    save(user, "review")


def replies(user: User, folder: Path) -> None:
    user.drop(SAMPLES / "complaints.csv")
    user.pick("Use Customer as", "Goes in")
    user.pick("Use Complaint as", "Goes in")
    user.fill("What should the model do?", "You work in a shop. Reply to the customer's complaint.")
    user.click("Next: the rules")
    user.fill("Rules", "\n".join(RULES))
    save(user, "rules")
    user.click("Next: choose models")
    tick_models(user)
    user.click("Other models…")
    user.fill("Length limit", "100\n")
    user.click("Use for all models")
    run(user, folder)
    save(user, "rule-by-rule")
    go_to(user, "Answers")
    save(user, "replies")
    go_to(user, "Rate")
    user.click("Ask a colleague…")
    save(user, "colleague")


def documents(user: User, folder: Path) -> None:
    user.drop(SAMPLES / "complaints.csv")
    user.pick("Use Customer as", "Not sent")
    user.pick("Use Complaint as", "Goes in")
    user.fill("What should the model do?", "Reply to the complaint, following the shop's policy.")
    user.click("Next: the rules")
    user.fill("Rules", RULES[0])
    user.click("Next: choose models")
    tick_models(user)
    user.click("Not now")
    user.click("Attach a file…")
    user.give_path(SAMPLES / "policy.txt")
    user.sees("It is sent with every case")
    save(user, "document")


def scoring(user: User, folder: Path) -> None:
    user.window.open_project(EXAMPLES / "api-naming" / "project.yaml")
    user.wait_until(lambda: user.window.workspace and user.window.bench.review.loaded)
    theme().set_appearance("dark")
    go_to(user, "Scoring")
    user.wait_until(lambda: not user.window.bench.tester.working, PATIENCE)
    save(user, "scoring")


def tick_models(user: User) -> None:
    for name in MODELS:
        user.click(name)


def go_to(user: User, page: str) -> None:
    user.choose(page)
    user.settle(PATIENCE)


def run(user: User, folder: Path) -> None:
    """Run the new project's copy in `folder`, which may have its answers from an earlier time."""
    if user.dialog:
        user.click("Not now")
    document = user.window.bench.document
    new, sheet = document.file.path, user.window.preferences.sheet_of(document.scenario.id)
    user.window.close_project()
    if not (kept := folder / new.name).exists():
        shutil.copy(new, kept)
    user.window.open_project(kept)
    user.wait_until(lambda: user.window.workspace)
    assert sheet
    user.window.preferences.remember_sheet(user.scenario.id, sheet)
    document, unimproved = user.window.bench.document, user.scenario.prompts[:1]
    scenario = replace(user.scenario, prompts=unimproved)
    document.edit("delete prompt", user.project.with_scenario(scenario))
    user.settle(PATIENCE)
    if not document.file.runs.all():
        work(user, "Run")
    go_to(user, "Results")


def fill(user: User) -> None:
    go_to(user, "Fill a sheet")
    work(user, "Fill")
    user.sees(" filled, ")


def work(user: User, button: str) -> None:
    job = user.window.bench.job
    user.click(button)
    Waiter().wait(1000)
    user.settle(PATIENCE)
    user.wait_until(lambda: not job.busy, PATIENCE)


def save(user: User, name: str) -> None:
    """Save a picture of the dialog, or else of the window."""
    if user.window.workspace:
        user.window.bench.messages.clear()  # A message may name the project's folder.
    Waiter().wait(700)
    user.settle(PATIENCE)
    write((user.dialog or user.window).grab().toImage(), name)


def write(image: QImage, name: str) -> None:
    """A palette of 256 colours takes about a third of the bytes."""
    picture = ImageQt.fromqimage(image).convert("RGB")
    few = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    few.save(IMAGES / f"{name}.png", optimize=True)


def top_rows(table: QTableView, rows: int) -> QPixmap:
    Waiter().wait(700)
    corner = table.viewport().geometry()
    return table.grab(QRect(0, 0, corner.right(), corner.top() + table.rowViewportPosition(rows)))


def overview(steps: dict[str, list[QPixmap]]) -> QImage:
    """The README's picture: some parts of the window for each step, under its caption."""
    margin, caption = 16, 44
    width = max(sum(part.width() + margin for part in parts) for parts in steps.values()) + margin
    heights = {title: caption + max(map(QPixmap.height, parts)) for title, parts in steps.items()}
    height = sum(heights.values()) + margin
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(theme().colour("window"))
    font, top = QApplication.font(), 0
    font.setPixelSize(20)
    font.setBold(True)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.setPen(theme().colour("accent"))
        for number, (title, parts) in enumerate(steps.items(), 1):
            place = QRect(margin, top + 4, width, caption)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, f"{number}. {title}")
            left = margin
            for part in parts:
                painter.drawPixmap(left, top + caption, part)
                left += part.width() + margin
            top += heights[title]
    return image


PARTS = {each.__name__: each for each in (invoices, messages, replies, documents, scoring)}

if __name__ == "__main__":
    kept_in = Path(sys.argv[1]).absolute()
    kept_in.mkdir(parents=True, exist_ok=True)
    for part_name in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch, driven_window(Path(scratch)) as driver:
            theme().set_appearance("light")
            PARTS[part_name](driver, kept_in)
