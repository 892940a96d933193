"""No page shows a word of the trade, unless the same text explains it."""

import re

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QTabBar,
    QWidget,
)

from studio.kinds.task_templates import TASK_TEMPLATES
from studio.scoring.recipes import PRESETS, matching_preset
from studio.ui.charts.view import ChartView
from studio.ui.shell.pages import PAGES
from studio.ui.widgets.fold import Fold
from tests.support.gguf_folders import header_only
from tests.support.scripted_ollama import says

NEVER = "(?!)"
# Each word, and what counts as explaining it.
JARGON = {
    "scenario|recipe|rubric|identifiers|code fence|system (message|prompt)": NEVER,
    r"\bholm\b|fit my weights|\bmetrics?\b|\bslices?\b|call(s)? tools|of your own\.": NEVER,
    "variable": "environment variable",
    r"\btokens?\b": r"about [\d,]+ words|three quarters of a word|a kind of password",
    "parameters": "the numbers that it has learnt",
    r"q\d_[0k]": r"\d-bit",
    "top-p": "word choice|also called",
    "temperature": "variety|also called|of the house",
    "prompty": "prompt file",
    "gguf": "model file",
    "mmlu": "exam",
}


def texts_on_view(root):
    """Each text with the one that explains it, which for a chart is the line below its title."""
    for widget in filter(QWidget.isVisible, root.findChildren(QWidget)):
        yield widget.accessibleName()
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        if not isinstance(widget, QLabel) or widget.text() not in widget.toolTip():
            yield widget.toolTip()
        if isinstance(widget, QLineEdit):
            yield widget.placeholderText()
        elif isinstance(widget, QComboBox):
            yield from map(widget.itemText, range(widget.count()))
        elif isinstance(widget, QTabBar):
            yield from map(widget.tabText, range(widget.count()))
        elif isinstance(widget, QPushButton) and widget.menu():
            widget.menu().aboutToShow.emit()
        elif isinstance(widget, ChartView) and (chart := widget.chart):
            for part in ("rows", "columns", "legend"):
                yield from (f"{each.text} {chart.about}" for each in getattr(chart, part, ()))
    for menu in root.findChildren(QMenu):
        yield from (action.text().replace("&", "") for action in menu.findChildren(QAction))


def unexplained(texts):
    return {
        text
        for text in set(texts)
        for word, explanation in JARGON.items()
        if re.search(word, text, re.I) and not re.search(explanation, text, re.I)
    }


def tour(user):
    """Read every page of every task, with all folds and tabs opened."""
    document = user.window.bench.document
    for scenario in user.project.scenarios:
        document.show_scenario(scenario.id)
        for name in PAGES:
            document.show_page(name)
            user.settle()
            for fold in user.page.findChildren(Fold):
                if not fold.is_open:
                    fold.findChild(QPushButton).click()
            yield from texts_on_view(user.window)
            for tabs in filter(QWidget.isVisible, user.page.findChildren(QTabBar)):
                for at in filter(tabs.isTabVisible, range(tabs.count())):
                    tabs.setCurrentIndex(at)
                    user.settle()
                    yield from texts_on_view(user.page)
            if name == "scoring" and user.all_named("Sentences"):
                titles = [preset.title for preset in PRESETS.values()]
                assert sum(user.find(title).isChecked() for title in titles) == 1


def report(user, path):
    user.choose("Export a Report…")
    yield from texts_on_view(user.dialog)
    user.click("Save as a web page…")
    user.give_path(path)
    user.sees("Exported")
    page = re.sub(r'(?s)<style>.*</style>|<span class="text">.*?</span>', "", path.read_text())
    yield from re.split("<[^>]*>", page)


@pytest.mark.parametrize("title", ["API naming", "Home assistant", "Invoices", "Support inbox"])
def test_an_example_and_its_report_use_plain_words(user, empty_hub_cache, tmp_path, title):
    user.find(title)
    texts = list(texts_on_view(user.window))
    user.click(title)
    user.sees("Recorded results")
    texts += [*tour(user), *report(user, tmp_path / "report.html")]
    assert len(set(texts)) > 400
    assert unexplained(texts) == set()


def test_a_project_from_a_sheet_uses_plain_words(user, server, empty_hub_cache, tmp_path):
    server.reply = lambda body: says('"billing"')
    rows = (f"Message {n} is for desk {n % 2},{('billing', 'returns')[n % 2]}" for n in range(8))
    (tmp_path / "Inbox.csv").write_text("\n".join(["Message,Right answer", *rows]))
    user.drop(tmp_path / "Inbox.csv")
    user.sees("8 cases")
    texts = list(texts_on_view(user.dialog))
    user.click("Next: choose models")
    user.click("alpha:latest")
    texts += texts_on_view(user.dialog)
    user.run()
    assert server.chats[0]["messages"][0]["content"].startswith("Choose the label that fits")
    (tmp_path / "tiny-Q8_0.gguf").write_bytes(header_only())
    user.drop(tmp_path / "tiny-Q8_0.gguf")
    texts += tour(user)
    user.click("Results")
    user.click("Use this model…" if user.all_named("Use this model…") else "Use a model…")
    texts += texts_on_view(user.dialog)
    assert {"tiny", "Qwen3.5-2B"} < set(texts)
    assert unexplained(texts) == set()


def test_a_new_task_that_compares_texts_starts_from_a_kind_of_text():
    recipes = [each.recipe for each in TASK_TEMPLATES.values() if each.answer.kind == "text"]
    assert [matching_preset(recipe) for recipe in recipes if recipe.metrics] == [
        "identifier",
        "sentence",
        "short-answer",
    ]
