"""Reading the number formats of a workbook's cell styles, and adding styles."""

from copy import deepcopy

from openpyxl.styles.numbers import BUILTIN_FORMATS

from studio.exchange.filled_sheet.package import MAIN, Element

GENERAL = "0"
SHORT_DATE = "14"  # the number format that follows the reader's own region


class CellStyles:
    """A style is named by its position, and a number format by its id, both as the XML has them."""

    def __init__(self, root: Element | None) -> None:
        self.root, self.changed = root, False
        self._styles: list[Element] = []
        self._codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        self._added: dict[tuple[str, str], str] = {}
        if root is not None:
            self._styles = root.findall(f"{MAIN}cellXfs/{MAIN}xf")
            for each in root.iterfind(f"{MAIN}numFmts/{MAIN}numFmt"):
                self._codes[each.get("numFmtId")] = each.get("formatCode")

    def format_of(self, style: str) -> str:
        known = int(style) < len(self._styles)
        return str(self._styles[int(style)].get("numFmtId", GENERAL)) if known else GENERAL

    def code(self, number_format: str) -> str:
        return self._codes.get(number_format, "General")

    def with_format(self, style: str, number_format: str) -> str | None:
        """Return a style that differs only by its number format, or None if there are no styles."""
        if int(style) >= len(self._styles):
            return None
        if self.format_of(style) == number_format:
            return style
        if (style, number_format) not in self._added:
            new, listed = deepcopy(self._styles[int(style)]), self._styles[0].getparent()
            new.attrib.update({"numFmtId": number_format, "applyNumberFormat": "1"})
            listed.append(new)
            self._added[style, number_format] = str(len(self._styles))
            self._styles.append(new)
            listed.set("count", str(len(self._styles)))
            self.changed = True
        return self._added[style, number_format]
