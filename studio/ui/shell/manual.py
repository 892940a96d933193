"""The manual, under Help."""

import re
from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from studio.core.system.bundled import MANUAL
from studio.ui.theme import theme
from studio.ui.widgets.layout import GAP, MARGIN, row

SECTIONS = {
    "Guide": ("guide", "guide-invoices", "guide-sorting", "guide-replies"),
    "Reference": (
        *("set-up", "importing", "files", "kinds", "scoring", "checks", "actions"),
        *("multiple-choice", "models", "results", "trusting-scores", "improve", "fill"),
        *("troubles", "words"),
    ),
    "For developers": (
        *("command-line", "formats", "other-tools", "backends", "methods", "statistics"),
        *("trials", "performance", "installers", "architecture"),
    ),
}


def title_of(name: str) -> str:
    return _source(name).partition("\n")[0].removeprefix("# ")


def anchor_of(heading: str) -> str:
    """What a link calls a heading, by GitHub's rule."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _source(name: str) -> str:
    return (MANUAL / f"{name}.md").read_text(encoding="utf-8")


class ManualWindow(QDialog):
    """Shows the manual in a window that stays open beside the main one."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Eval Studio manual")
        self._topics = QListWidget()
        self._topics.setAccessibleName("Topics")
        self._pages: dict[int, str] = {}  # by row
        for section, names in SECTIONS.items():
            self._add_heading(section)
            for name in names:
                self._pages[self._topics.count()] = name
                self._topics.addItem(title_of(name))
        self._topics.setFixedWidth(self._topics.sizeHintForColumn(0) + 2 * MARGIN)
        self._topics.currentRowChanged.connect(
            lambda at: self._show(self._pages[at]) if at in self._pages else None
        )
        self._text = QTextBrowser(openLinks=False)
        self._text.setAccessibleName("Manual")
        self._text.anchorClicked.connect(self._follow)
        self.setLayout(row(self._topics, self._text, spacing=GAP, margin=GAP))
        self.resize(1160, 680)
        self.show()  # pictures are scaled to the room that there is
        self._topics.setCurrentRow(min(self._pages))

    def _add_heading(self, text: str) -> None:
        heading, font = QListWidgetItem(text, self._topics), self._topics.font()
        font.setBold(True)
        heading.setFont(font)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)

    def _follow(self, link: QUrl) -> None:
        rows = {f"{name}.md": at for at, name in self._pages.items()}
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif link.path() in rows:
            self._topics.setCurrentRow(rows[link.path()])
        elif link.path():
            QDesktopServices.openUrl(QUrl.fromLocalFile(MANUAL / link.path()))
        for block in _blocks(self._text.document()):
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == link.fragment():
                top = self._text.document().documentLayout().blockBoundingRect(block).top()
                self._text.verticalScrollBar().setValue(round(top))

    def _show(self, name: str) -> None:
        source, document = _source(name), self._text.document()
        document.setMarkdown(source)
        document.setDocumentMargin(MARGIN)
        room = (
            self._text.width() - 2 * MARGIN - 2 * self._text.verticalScrollBar().sizeHint().width()
        )
        scale = self.devicePixelRatioF()
        for path in re.findall(r"^!\[.*?\]\((.+?)\)", source, re.MULTILINE):
            picture = QImage(MANUAL / path)
            width = round(min(room - GAP, picture.width()) * scale)
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(scale)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(path), picture)
        _add_spacing(document)
        self._text.moveCursor(QTextCursor.MoveOperation.Start)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _add_spacing(document: QTextDocument) -> None:
    """Add spacing and table borders by hand, because Qt's Markdown takes no style sheet."""
    for block in _blocks(document):
        cursor, look = QTextCursor(block), block.blockFormat()
        if not (cursor.currentTable() or look.nonBreakableLines()):
            look.setTopMargin(MARGIN if look.headingLevel() > 1 else 4)
            look.setBottomMargin(6)
        look.setNonBreakableLines(False)
        cursor.setBlockFormat(look)
    for table in (
        each for each in document.rootFrame().childFrames() if isinstance(each, QTextTable)
    ):
        frame = table.format()
        frame.setBorderCollapse(True)
        frame.setBorder(1)
        frame.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        frame.setBorderBrush(theme().colour("border"))
        frame.setCellPadding(6)
        frame.setTopMargin(6)
        frame.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))
        table.setFormat(frame)
