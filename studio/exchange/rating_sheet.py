"""The blind workbook that a colleague fills in, and the grades that come back in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.utils.units import pixels_to_points
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from studio.core.errors import InputError
from studio.core.formatting import folded
from studio.core.setup.attachments import Picture
from studio.exchange.files import replacing
from studio.exchange.tables import read_sheet
from studio.exchange.tables.writing import EXCEL_CELL_CHARACTERS, escaped_for_excel
from studio.exchange.thumbnails import thumbnails

GRADES = {
    "Good": "You would use it as it is.",
    "Acceptable": "It has small flaws, and would still do.",
    "Bad": "It is wrong, breaks a rule, or would have to be done again.",
}
EMPTY_ANSWER = "(no answer)"

_TASK, _QUESTION, _EXPECTED = "What was asked for", "Question", "An example of a good answer"
_ANSWER, _GRADE, _COMMENT, _CODE = "Answer", "Grade", "Comment", "Code"
_EMU_A_PIXEL = 9525  # a drawing's unit of length
_PICTURES, _PICTURE_SIDE = "Pictures", 260
_WIDTHS = {
    _PICTURES: 39,
    _TASK: 32,
    _QUESTION: 38,
    _EXPECTED: 26,
    _ANSWER: 52,
    _GRADE: 13,
    _COMMENT: 26,
    _CODE: 13,
}
_GRADE_COLOURS = ("CDEBD3", "E4EEF9", "F8D7D4")
_LINE_POINTS, _TALLEST_ROW_POINTS = 15, 409
_MOST_TASK_CHARACTERS_IN_A_ROW = 400
_CUT = " … (the rest does not fit in a cell)"
_HOW_TO_RATE = (
    "Read each answer on the sheet “Answers”, and choose a grade from the list beside it. A "
    "comment is welcome, but not needed.",
    "The answers were drawn at random and shuffled, and nothing shows whose they are. Judge each "
    "by itself, even where a question comes up again.",
    "If you run out of time, stop anywhere. Please do not skip only the hard ones.",
    "You may sort and filter the rows. Leave the column “Code” as it is, save the file and send it "
    "back.",
)


@dataclass(frozen=True, slots=True)
class SheetRow:
    code: str
    task: str  # the user's instructions and rules
    question: str
    expected: str
    answer: str
    pictures: Sequence[Picture] = ()


class FilledRow(NamedTuple):
    """The cells of a row as they came back. `answer` is None if that column was deleted."""

    place: str  # such as "row 7"
    code: str
    answer: str | None
    grade: str
    comment: str


def write_rating_sheet(rows: Sequence[SheetRow], path: Path) -> None:
    book = Workbook()
    book.properties.creator = "Eval Studio"
    # The answers come first, because saving as CSV keeps only the sheet on view.
    answers = book.worksheets[0]
    answers.title = "Answers"
    _add_answers(answers, rows)
    _add_guide(book.create_sheet("How to rate"), list(dict.fromkeys(row.task for row in rows)))
    for sheet in book.worksheets:
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.page_setup.fitToPage = True
    with replacing(path) as draft:
        book.save(packed := BytesIO())
        draft.write_bytes(packed.getvalue())


def as_shown(answer: str) -> str:
    """Return the text that stands for an answer in its cell."""
    if len(answer) > EXCEL_CELL_CHARACTERS:
        return answer[: EXCEL_CELL_CHARACTERS - len(_CUT)] + _CUT
    return answer if answer.strip() else EMPTY_ANSWER


def _add_answers(sheet: Worksheet, rows: Sequence[SheetRow]) -> None:
    columns = {
        _TASK: [_brief(row.task) for row in rows],
        _PICTURES: [" " * bool(row.pictures) for row in rows],
        _QUESTION: [row.question for row in rows],
        _EXPECTED: [row.expected for row in rows],
        _ANSWER: [as_shown(row.answer) for row in rows],
        _GRADE: [""] * len(rows),
        _COMMENT: [""] * len(rows),
        _CODE: [row.code for row in rows],
    }
    columns = {n: texts for n, texts in columns.items() if any(texts) or n in (_GRADE, _COMMENT)}
    widths = [_WIDTHS[name] for name in columns]
    for number, texts in enumerate([tuple(columns), *zip(*columns.values(), strict=True)], 1):
        _add_row(sheet, number, texts, widths)
    if _PICTURES in columns:
        _add_pictures(sheet, rows, list(columns).index(_PICTURES))
    edge = Side("thin", color="D0D4DA")
    for name, (header, *cells) in zip(columns, sheet.columns, strict=True):
        header.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
        header.fill = PatternFill("solid", fgColor="2F4B7C")
        for cell in cells:
            cell.border = Border(edge, edge, edge, edge)
            if name in (_GRADE, _COMMENT):
                cell.fill = PatternFill("solid", fgColor="FFF9E5")
            elif name in (_TASK, _CODE):
                cell.font = Font(name="Calibri", size=10, color="5F6670")

    letter = get_column_letter(list(columns).index(_GRADE) + 1)
    grades = f"{letter}2:{letter}{len(rows) + 1}"
    choices = DataValidation(
        type="list",
        formula1=f'"{",".join(GRADES)}"',
        allow_blank=True,
        showInputMessage=True,
        promptTitle="Would you accept this answer?",
        prompt="\n".join(f"{grade}: {meaning}" for grade, meaning in GRADES.items()),
        # Only a warning, because Excel would refuse "good" in lower case, which reads back well.
        showErrorMessage=True,
        errorStyle="warning",
        error="Choose Good, Acceptable or Bad.",
    )
    choices.add(grades)
    sheet.add_data_validation(choices)
    for grade, colour in zip(GRADES, _GRADE_COLOURS, strict=True):
        style = DifferentialStyle(fill=PatternFill("solid", bgColor=colour))
        rule = Rule("cellIs", operator="equal", formula=[f'"{grade}"'], dxf=style)
        sheet.conditional_formatting.add(grades, rule)
    sheet.auto_filter.ref, sheet.freeze_panes = sheet.dimensions, "A2"
    selection = sheet.sheet_view.selection[0]
    selection.activeCell = selection.sqref = f"{letter}2"
    sheet.print_title_rows = "1:1"


def _add_pictures(sheet: Worksheet, rows: Sequence[SheetRow], column: int) -> None:
    """A row's pictures share its cell, and are anchored so that they move when rows are sorted."""
    for number, row in enumerate(rows, 1):
        left = 4
        for small in thumbnails(row.pictures, _PICTURE_SIDE // (len(row.pictures) or 1)):
            corners = (
                AnchorMarker(column, x * _EMU_A_PIXEL, number, y * _EMU_A_PIXEL)
                for x, y in ((left, 4), (left + small.width, 4 + small.height))
            )
            image = Image(BytesIO(small.picture.data))
            image.anchor = TwoCellAnchor("twoCell", *corners)
            sheet.add_image(image)
            line, left = sheet.row_dimensions[number + 1], left + small.width + 4
            line.height = max(line.height or 0, pixels_to_points(small.height + 8))


def _brief(task: str) -> str:
    if len(task) <= _MOST_TASK_CHARACTERS_IN_A_ROW:
        return task
    return f"{task[:_MOST_TASK_CHARACTERS_IN_A_ROW]}… (see the sheet “How to rate”)"


def _add_guide(sheet: Worksheet, tasks: Sequence[str]) -> None:
    sections = {
        "How to rate": _HOW_TO_RATE,
        "The grades": [f"{grade}: {meaning}" for grade, meaning in GRADES.items()],
        _TASK: [part for task in tasks for part in task.split("\n\n") if part.strip()],
    }
    number = 1
    for title, texts in sections.items():
        if texts:
            for at, text in enumerate((title, *dict.fromkeys(texts)), number):
                _add_row(sheet, at, [text], [110])
            sheet.cell(number, 1).font = Font(name="Calibri", size=13, bold=True, color="2F4B7C")
            number = sheet.max_row + 2
    sheet.sheet_view.showGridLines = False


def _add_row(sheet: Worksheet, number: int, texts: Sequence[str], widths: Sequence[int]) -> None:
    """Write wrapped text, in a row that is tall enough for it."""
    lines = 1
    for place, (text, width) in enumerate(zip(texts, widths, strict=True), 1):
        cell = sheet.cell(number, place, escaped_for_excel(text) or None)
        if text:
            cell.data_type = "s"  # or a text that starts with = would be a formula
        # Text format keeps typed comments text, but Excel shows over 255 characters in it as ####.
        cell.number_format = "General" if len(text) > 255 else "@"
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        sheet.column_dimensions[cell.column_letter].width = width
        lines = max(lines, sum(ceil(len(line) / width) or 1 for line in text.split("\n")))
    sheet.row_dimensions[number].height = min(_TALLEST_ROW_POINTS, lines * _LINE_POINTS + 8)


def read_rating_sheet(path: Path, encoding: str = "") -> list[FilledRow]:
    """Read the rows below the header, in any table format and with the columns in any order."""
    known = {folded(name) for name in _WIDTHS}
    sheet = read_sheet(path, lambda name: folded(name) in known, encoding=encoding)
    rows = [(number, [str(cell or "") for cell in cells]) for number, cells in sheet.rows]
    needed = {folded(_CODE), folded(_GRADE)}
    # Sorting without a header can leave it anywhere among the rows.
    header = next((cells for _, cells in rows if needed <= set(map(folded, cells))), None)
    if header is None:
        raise InputError(
            f"{path.name} is not a rating sheet, or has lost its column “{_GRADE}” or “{_CODE}”. "
            "Use the workbook that was written for the colleague, with both columns."
        )
    names = list(map(folded, header))
    for name in (_CODE, _GRADE):
        if names.count(folded(name)) > 1:
            raise InputError(
                f"{path.name} has two columns “{name}”. Each colleague needs a copy of their own."
            )
    found = []
    for number, cells in (row for row in rows if row[1] != header):
        if sheet.ragged_is_fault and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{path.name}, line {number}, has more cells than the header has names. Text that "
                "holds the separator needs quotation marks around it."
            )
        named = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
        code, grade, comment = (named.get(folded(n), "").strip() for n in (_CODE, _GRADE, _COMMENT))
        place = f"{'row' if sheet.sheet_names else 'line'} {number}"
        found.append(FilledRow(place, code, named.get(folded(_ANSWER)), grade, comment))
    return found
