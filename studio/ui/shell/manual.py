"""The manual, under Help."""

import re
from collections.abc import Iterator
from pathlib import Path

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
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from studio.core.system.bundled import MANUAL
from studio.ui.theme import theme
from studio.ui.widgets.layout import GAP, MARGIN, row

PAGES = {
    "guide": "Guide",
    "kinds": "Labels, numbers and fields",
    "actions": "Actions",
    "results": "Reading results",
    "improve": "Improving a prompt",
    "fill": "Filling a sheet",
    "importing": "Importing and exporting",
    "files": "Pictures, documents and chats",
    "scoring": "Scoring",
    "checks": "Checks and the judge",
    "trusting-scores": "Trusting the scores",
    "models": "Models and servers",
    "multiple-choice": "Benchmarks",
    "troubles": "When things go wrong",
    "statistics": "Statistics",
    "formats": "Formats and limits",
    "command-line": "Command line",
}


class ManualWindow(QDialog):
    """Shows the manual in a window that stays open beside the main one."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Eval Studio manual")
        self._topics = QListWidget()
        self._topics.setAccessibleName("Topics")
        self._topics.addItems(list(PAGES.values()))
        self._topics.setFixedWidth(self._topics.sizeHintForColumn(0) + 2 * MARGIN)
        self._topics.currentRowChanged.connect(
            lambda at: self._show(list(PAGES)[at]) if at >= 0 else None
        )
        self._text = QTextBrowser(openLinks=False)
        self._text.setAccessibleName("Manual")
        self._text.anchorClicked.connect(self._follow)
        self.setLayout(row(self._topics, self._text, spacing=GAP, margin=GAP))
        self.resize(1020, 680)
        self.show()  # pictures are scaled to the room that there is
        self._topics.setCurrentRow(0)

    def _follow(self, link: QUrl) -> None:
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif (name := Path(link.path()).stem) in PAGES:
            self._topics.setCurrentRow(list(PAGES).index(name))
        elif name:
            self._topics.setCurrentRow(-1)
            self._show(name)
        for block in _blocks(self._text.document()):
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == link.fragment():
                top = self._text.document().documentLayout().blockBoundingRect(block).top()
                self._text.verticalScrollBar().setValue(round(top))

    def _show(self, name: str) -> None:
        source, document = (
            (MANUAL / f"{name}.md").read_text(encoding="utf-8"),
            self._text.document(),
        )
        document.setMarkdown(source)
        document.setDocumentMargin(MARGIN)
        room = (
            self._text.width() - 2 * MARGIN - 2 * self._text.verticalScrollBar().sizeHint().width()
        )
        scale = self.devicePixelRatioF()
        for path in re.findall(r"^!\[.*?\]\((.+?)\)", source, re.MULTILINE):
            picture = QImage(MANUAL / path).scaledToWidth(
                round((room - GAP) * scale), Qt.TransformationMode.SmoothTransformation
            )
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
        frame.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))
        table.setFormat(frame)
