"""The text encodings that a user can choose among, and their names in plain words."""

# By Python's own name for each. The command line takes any other that Python knows.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows)",
    "iso8859-2": "Central European (ISO)",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic (Windows)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC)",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}


def encoding_title(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding)


def encoding_options(current: str) -> list[tuple[str, str]]:
    return list((ENCODINGS | ({current: encoding_title(current)} if current else {})).items())


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf-")


def guess_note(encoding: str) -> list[str]:
    """For the command line. Only Unicode can be told from a file's bytes for certain."""
    if not encoding or is_unicode(encoding):
        return []
    return [
        f"Read in the encoding {encoding}, {encoding_title(encoding)}. If letters look wrong, "
        "choose another, such as --encoding cp1250 for Central European."
    ]
