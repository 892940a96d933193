"""A test's variables: lists that stand for several tests, files, and variables within variables."""

from collections.abc import Container, Iterator, Mapping
from functools import cache
from itertools import product
from math import prod
from pathlib import Path

from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, MAX_TEXT_CHARACTERS, require_at_most
from studio.core.prompts.logic_template import logic_template
from studio.core.prompts.template import VARIABLE
from studio.core.setup.attachments import Attachment
from studio.exchange.attachments import PICTURE_SUFFIXES, FileValue, read_attachment
from studio.exchange.files import WrongEncoding, read_text, with_plain_newlines
from studio.exchange.promptfoo.sources import Sources, is_file
from studio.exchange.tables.json_rows import as_text

_MOST_LEVELS = 5  # as in promptfoo


class VariableReader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._file = cache(self._read_file)
        self._made = 0

    def combinations(
        self, given: Mapping[str, object], *, expand: bool
    ) -> Iterator[tuple[dict[str, str], dict[str, Attachment]]]:
        """Yield the values and the files of each test that the variables stand for."""
        options = {name: self._alternatives(value, expand) for name, value in given.items()}
        self._made += prod(map(len, options.values()))
        require_at_most(self._sources.path.name, self._made, MAX_CASES, "tests or more")
        for combination in product(*options.values()):
            chosen = dict(zip(options, combination, strict=True))
            files = {n: each.file for n, each in chosen.items() if isinstance(each, FileValue)}
            texts = {n: v.text if isinstance(v, FileValue) else v for n, v in chosen.items()}
            yield _with_variables_filled(texts, files), files

    def _alternatives(self, value: object, expand: bool) -> list[str | FileValue]:
        """A list of texts stands for one test with each of them, as does a pattern of files."""
        if expand and isinstance(value, list) and value and type(value[0]) is str:
            return [each for item in value for each in self._alternatives(item, expand=False)]
        text = as_text(value)
        if not is_file(text):
            return [text]
        if self._sources.is_code(text):
            return [""]
        return list(map(self._file, self._sources.files(text)))

    def _read_file(self, file: Path) -> str | FileValue:
        suffix = file.suffix.lower()
        if suffix in (*PICTURE_SUFFIXES, ".pdf", ".docx"):
            found = read_attachment(file)
            self._sources.notes += [f"{file.name}: {found.file.note}"] * bool(found.file.note)
            return found
        if suffix in (".yaml", ".yml"):
            return as_text(self._sources.data(file))
        try:
            return with_plain_newlines(read_text(file)).strip()
        except WrongEncoding:
            self._sources.left_out[f"the file {file.name}, which is no text or picture"] = 1
            return ""


def _with_variables_filled(values: dict[str, str], files: Container[str]) -> dict[str, str]:
    """Braces that name no other variable are the value's own text, as is all of a document."""
    done: dict[str, str] = {}

    def filled(name: str, waiting: tuple[str, ...]) -> str:
        text = values[name]
        if name in done or "{{" not in text or name in files or len(waiting) >= _MOST_LEVELS:
            return done.get(name, text)
        named = (n for n in values if n in text and n not in (name, *waiting))
        done[name] = _filled(name, text, {n: filled(n, (*waiting, name)) for n in named})
        return done[name]

    return {name: filled(name, ()) for name in values}


def _filled(name: str, text: str, others: Mapping[str, str]) -> str:
    try:
        template = logic_template(text)
        if template.variables and set(template.variables) <= others.keys():
            return template.fill(others)
    except InputError:
        pass
    size = sum(len(others.get(used, "")) for used in VARIABLE.findall(text))
    require_at_most(f"Filled in, the column “{name}”", size, MAX_TEXT_CHARACTERS, "characters")
    return VARIABLE.sub(lambda use: others.get(use[1], use[0]), text)
