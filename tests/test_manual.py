"""The manual's labels and links are real, and the README lists the pages as Help does."""

import ast
import re

import pytest

from studio.core.system.bundled import MANUAL
from studio.ui.shell.manual import SECTIONS, anchor_of, title_of

README = MANUAL.parent / "README.md"
PAGES = sorted([README, *MANUAL.glob("*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
# The window puts these together from parts.
COMPOSED = {"More ways to run models", "Fills in"}


def prose(page):
    return re.sub(r"```.*?```|`[^`\n]+`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))


@pytest.fixture(scope="module")
def texts_in_the_source():
    sources = (MANUAL.parent / "studio").rglob("*.py")
    return COMPOSED | {
        node.value.replace("&", "")
        for source in sources
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }


@each_page
def test_what_is_in_bold_stands_in_the_window(page, texts_in_the_source):
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(prose(page).split()))
    labels = {label for path in bold for label in path.split(" › ")}
    assert labels - texts_in_the_source == set()


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE)
            assert anchor in map(anchor_of, headings), path


def test_every_picture_is_shown():
    shown = {page.parent / path for page in PAGES for path, _ in links(page)}
    assert set((MANUAL / "images").iterdir()) - shown == set()


def test_the_readme_and_help_list_every_page_in_the_same_order():
    names = [name for section in SECTIONS.values() for name in section]
    listed = re.findall(r"^\| \[(.+?)\]\(docs/(.+?)\.md\)", prose(README), re.MULTILINE)
    assert listed == [(title_of(name), name) for name in names]
    assert sorted(names) == sorted(page.stem for page in MANUAL.glob("*.md"))
