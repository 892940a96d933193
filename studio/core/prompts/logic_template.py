"""Prompts with conditions and loops, as imported from Prompty and promptfoo.

Jinja's sandbox keeps a template away from Python, but not from using all the time and memory there
is. So only a part of the language is allowed: one without calls, assignments or multiplication.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from time import monotonic
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from studio.core.errors import InputError
from studio.core.limits import (
    MAX_PROMPT_CHARACTERS,
    MAX_TEMPLATE_SECONDS,
    MAX_TEMPLATE_STEPS,
    require_at_most,
)

_ALLOWED = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.List, nodes.Tuple),
    *(nodes.If, nodes.CondExpr, nodes.For, nodes.Getattr, nodes.Getitem, nodes.Slice),
    *(nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not, nodes.Neg),
    *(nodes.Filter, nodes.Test),
)
_TEXT_FILTERS = (
    *("upper", "lower", "title", "capitalize", "trim"),
    *("default", "d", "safe", "int", "string"),
)
_LIST_FILTERS = ("join", "length", "first", "last", "dump", "tojson")
_MOST_INDENT = 10
_LONGEST_SEPARATOR = 10


class _TruthyText(str):
    """Every value is text, yet `{% if formal %}` should fail for the text "false"."""

    def __bool__(self) -> bool:
        return self.strip().lower() not in ("", "false", "0")


@jinja2.pass_context
def _counted(context: Any, items: Iterable[object]) -> Iterator[object]:
    for item in items:
        if next(context["steps left"], None) is None:
            raise InputError(f"The prompt's loops pass the limit of {MAX_TEMPLATE_STEPS:,} steps.")
        if monotonic() > context["ends at"]:
            raise InputError(
                f"The prompt's loops take more than the limit of {MAX_TEMPLATE_SECONDS} seconds."
            )
        yield item


def _dump(value: object, indent: int = 0) -> str:
    """JSON as JavaScript writes it. Each pass can double a text, so its size is checked."""
    text = json.dumps(
        "" if isinstance(value, jinja2.Undefined) else value,
        ensure_ascii=False,
        indent=min(int(indent), _MOST_INDENT) or None,
        separators=(",", ": " if indent else ":"),
    )
    require_at_most("A value as JSON", len(text), MAX_PROMPT_CHARACTERS, "characters")
    return text


def _printed(value: object) -> str:
    """Lists and objects are written as JSON, and not as Python would spell them."""
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


_ENVIRONMENT = ImmutableSandboxedEnvironment(
    keep_trailing_newline=True, undefined=jinja2.ChainableUndefined, finalize=_printed
)
_ENVIRONMENT.globals.clear()
_ENVIRONMENT.filters |= {"counted": _counted, "dump": _dump, "tojson": _dump, "string": _printed}


@dataclass(frozen=True, slots=True)
class LogicTemplate:
    variables: tuple[str, ...]
    # If the template uses no logic, these are its texts and, each in a tuple, its variables' names.
    plain_parts: tuple[str | tuple[str], ...] | None
    _structured: frozenset[str]
    _compiled: jinja2.Template

    def fill(self, values: Mapping[str, str]) -> str:
        context: dict[str, object] = {"steps left": iter(range(MAX_TEMPLATE_STEPS))}
        context["ends at"] = monotonic() + MAX_TEMPLATE_SECONDS
        for name, text in values.items():
            context[name] = _structure(text) if name in self._structured else _TruthyText(text)
        pieces, size = [], 0
        try:
            for piece in self._compiled.generate(context):
                pieces.append(piece)
                if (size := size + len(piece)) > MAX_PROMPT_CHARACTERS:
                    raise InputError(
                        f"The prompt passes the limit of {MAX_PROMPT_CHARACTERS:,} characters."
                    )
        except (jinja2.TemplateError, TypeError, ValueError) as error:
            raise InputError(f"The prompt's template cannot be filled in: {error}.") from error
        return "".join(pieces)


def _structure(text: str) -> object:
    try:
        return json.loads(text) if text.lstrip().startswith(("[", "{")) else _TruthyText(text)
    except (ValueError, RecursionError):
        return _TruthyText(text)


@lru_cache(maxsize=256)
def logic_template(text: str) -> LogicTemplate:
    try:
        tree = _ENVIRONMENT.parse(text)
        for node in tree.find_all(nodes.Node):
            _require_allowed(node)
        free = meta.find_undeclared_variables(tree)
        names = dict.fromkeys(n.name for n in tree.find_all(nodes.Name) if n.name in free)
        plain_parts, structured = _plain_parts(tree), frozenset(_used_as_structures(tree))
        for loop in list(tree.find_all(nodes.For)):
            loop.iter = nodes.Filter(loop.iter, "counted", [], [], None, None, lineno=loop.lineno)
        compiled = _ENVIRONMENT.from_string(tree.set_environment(_ENVIRONMENT))  # type: ignore[arg-type]
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"The prompt's template has a fault in line {error.lineno}: {error.message}"
        ) from error
    except (RecursionError, SyntaxError):
        raise InputError("The prompt's template is nested too deeply.") from None
    return LogicTemplate(tuple(names), plain_parts, structured, compiled)


def _require_allowed(node: nodes.Node) -> None:
    what = "" if isinstance(node, _ALLOWED) else f"“{type(node).__name__.lower()}”"
    if isinstance(node, nodes.Filter) and not _is_allowed_filter(node):
        what = f"the filter “{node.name}” in this way"
    if what:
        raise InputError(
            f"The prompt's template uses {what} in line {node.lineno}, which is not supported. "
            "Columns, if, for and simple filters are."
        )


def _is_allowed_filter(node: nodes.Filter) -> bool:
    if node.name != "join":
        return node.name in (*_TEXT_FILTERS, *_LIST_FILTERS)
    return isinstance(node.node, nodes.Name | nodes.Getattr) and all(
        isinstance(separator, nodes.Const) and len(str(separator.value)) <= _LONGEST_SEPARATOR
        for separator in node.args
    )


def _used_as_structures(tree: nodes.Template) -> Iterator[str]:
    for node in tree.find_all((nodes.For, nodes.Getattr, nodes.Getitem, nodes.Filter)):
        subject = node.iter if isinstance(node, nodes.For) else node.node  # type: ignore[attr-defined]
        as_text = isinstance(node, nodes.Filter) and node.name in _TEXT_FILTERS
        if isinstance(subject, nodes.Name) and not as_text:
            yield subject.name


def _plain_parts(tree: nodes.Template) -> tuple[str | tuple[str], ...] | None:
    parts: list[str | tuple[str]] = []
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Name):
            parts.append((node.name,))
        elif isinstance(node, nodes.TemplateData | nodes.Const):
            parts.append(str(node.as_const(nodes.EvalContext(_ENVIRONMENT))))
        elif not isinstance(node, nodes.Output):
            return None
    return tuple(parts)
