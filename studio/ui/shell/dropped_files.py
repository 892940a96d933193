"""Deciding whether dropped files are pictures and documents, and what to attach them to."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint

from studio.core.formatting import shortened
from studio.exchange.attachments import PICTURE_SUFFIXES
from studio.ui.attaching.sources import in_order, may_be_a_table, may_be_attached
from studio.ui.cases.page import CasesPage
from studio.ui.prompts.page import PromptsPage
from studio.ui.shell.workspace import Workspace
from studio.ui.widgets.dialogs import confirm


def show_drop_target(workspace: Workspace, paths: list[Path], at: QPoint) -> None:
    if isinstance(page := workspace.page, CasesPage) and len(paths) == 1 and may_be_attached(paths):
        page.show_drop_target(at)


def attach_dropped(workspace: Workspace, paths: list[Path], at: QPoint) -> None:
    """`at` is a point on the screen."""
    bench, page, sources = workspace.bench, workspace.page, in_order(paths)
    attacher, title = bench.attacher, f"Attach {shortened(paths[0].name, 26)}?"
    as_table = partial(bench.importer.import_dropped, paths[0]) if may_be_a_table(paths) else None
    case_id, variable = page.drop_target(at) if isinstance(page, CasesPage) else ("", "")
    first_photo = paths[0].suffix.lower() in PICTURE_SUFFIXES and not bench.document.scenario.cases
    attach: Callable[[], object]
    if isinstance(page, PromptsPage) and len(paths) == 1 and not first_photo:
        text = (
            "Attach it to the prompt if every case should come with it, as a policy or a price "
            "list does."
        )
        attach = partial(attacher.attach_to_prompt, sources, page.prompt.id)
        as_case = ("Add it as a case", partial(attacher.add_cases, sources))
        other = ("Import cases from it", as_table) if as_table else as_case
        confirm(page, title, text, "Attach to the prompt", attach, extra=other)
    elif as_table and case_id:
        text = "A text file can be this case's document, or a table of new cases."
        attach = partial(attacher.attach_to_case, sources, case_id, variable)
        confirm(page, title, text, "Attach", attach, extra=("Import cases from it", as_table))
    elif as_table:
        as_table()
    else:
        attacher.attach_to_case(sources, case_id, variable)
