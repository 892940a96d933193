"""Laying a report out on A4 pages. Qt does that with the system's fonts, so any script prints."""

import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QApplication

from studio.exchange.files import replacing

_DOTS_AN_INCH = 96  # as in a browser, so that the template's sizes mean the same
_MARGIN = 56


def write_pdf(page: str, title: str, path: Path) -> None:
    if QApplication.instance() is None:  # fonts need one; on Linux there may be no screen
        QApplication(["eval-studio", *(["-platform", "offscreen"] * (sys.platform == "linux"))])
    QEventLoop()  # lets a thread that Qt did not start have the timers that a layout uses
    written = QBuffer()
    written.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(written)
    writer.setTitle(title)
    writer.setCreator("Eval Studio")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_DOTS_AN_INCH)
    size = QSizeF(writer.width() - 2 * _MARGIN, writer.height() - 2 * _MARGIN)

    font = QFont()
    font.setPixelSize(11)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document = QTextDocument(documentMargin=0, useDesignMetrics=True)
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setPageSize(size)
    document.setHtml(page)
    _keep_together(document)

    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.translate(_MARGIN, _MARGIN)
        for number in range(document.pageCount()):
            if number:
                writer.newPage()
            _paint_page(painter, document, number)
            painter.setPen(QColor("#596273"))
            font.setPixelSize(10)
            painter.setFont(font)
            foot = QRectF(0, size.height() + 16, size.width(), 20)
            words = f"Page {number + 1} of {document.pageCount()}"
            painter.drawText(foot, Qt.AlignmentFlag.AlignRight, words)
    with replacing(path) as draft:
        draft.write_bytes(written.data().data())


def _keep_together(document: QTextDocument) -> None:
    """Move a heading to the next page if what follows it would be split and need not be."""
    blocks = map(document.findBlockByNumber, range(document.blockCount()))
    headings = [block for block in blocks if block.blockFormat().headingLevel() > 1]
    # A heading right below another stays with it.
    starts = [each for each in headings if not each.previous().blockFormat().headingLevel()]
    area, height = document.documentLayout().blockBoundingRect, document.pageSize().height()
    for heading, following in zip(starts, [*starts[1:], None], strict=True):
        top = area(heading).top()
        bottom = area(following.previous() if following else document.lastBlock()).bottom()
        room = height - top % height
        if bottom - top > room and (bottom - top < 0.8 * height or room < 0.25 * height):
            moved = heading.blockFormat()
            moved.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(heading).setBlockFormat(moved)
            document.markContentsDirty(0, document.characterCount())  # or Qt drops later text


def _paint_page(painter: QPainter, document: QTextDocument, number: int) -> None:
    size = document.pageSize()
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(QColor("white"))  # not the window's, which may be dark
    context.clip = QRectF(0, number * size.height(), size.width(), size.height())
    painter.save()
    painter.translate(0, -context.clip.top())
    painter.setClipRect(context.clip)
    document.documentLayout().draw(painter, context)
    painter.restore()
