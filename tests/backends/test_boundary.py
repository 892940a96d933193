"""Outside studio/backends, code asks what a back end can do, and never what it is called."""

import ast
import re
from pathlib import Path

import pytest

import studio
from studio.backends.registry import BACKENDS

# A string that is a back end's name, starts a spec with it, or lists it in a regular expression.
NAME = re.compile(rf"\(?({'|'.join(BACKENDS)})($|[:|])")
EXCEPTIONS = {
    "cli/arguments.py": "The help text shows how specs are written.",
    "core/setup/model.py": "Core splits specs, and two kinds of spec never hold an address.",
    "exchange/promptfoo/providers.py": "promptfoo's format names its providers.",
    "exchange/prompty/reader.py": "Prompty's format names its providers.",
    "exchange/prompty/writer.py": "Prompty's format names its providers.",
    "ui/models/cards.py": "This is the table of the back ends that have a card of their own.",
    "ui/preferences.py": "Users' preferences hold the default server under the key “ollama”.",
}


def names_a_backend(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(str(text)) if NAME.match(text):
                return True
            case ast.Compare(left, _, others) if any(
                isinstance(side, ast.Attribute) and side.attr in ("backend", "engine")
                for side in (left, *others)
            ):
                return True
    return False


def test_only_the_listed_files_name_a_backend():
    root = Path(studio.__file__).parent
    found = {
        path.relative_to(root).as_posix()
        for path in root.rglob("*.py")
        if not path.is_relative_to(root / "backends")
        and names_a_backend(path.read_text(encoding="utf-8"))
    }
    assert found == set(EXCEPTIONS)


@pytest.mark.parametrize(
    "source",
    [
        "model.backend != SOME_NAME",
        "spec.startswith('builtin:')",
        "Server('openai')",
        "f'imported:{name}'",
    ],
)
def test_the_scan_notices(source):
    assert names_a_backend(source)
