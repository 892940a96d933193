"""A scenario's cases: the grid, its tools, and the form beside it."""

from bisect import bisect_right

from PySide6.QtCore import QModelIndex, QPoint
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QBoxLayout, QSplitter, QStackedWidget, QWidget

from studio.core.formatting import count
from studio.core.prompts.file_variables import any_pictures
from studio.operations.run.readiness import SetupProblem
from studio.ui.attaching.attacher import Attacher
from studio.ui.cases.drafts import DraftsDialog
from studio.ui.cases.find_bar import FindBar
from studio.ui.cases.form import CaseForm
from studio.ui.cases.grid import CaseGrid
from studio.ui.cases.grid_menus import GridMenus
from studio.ui.cases.table_model import CaseTableModel
from studio.ui.cases.try_case_panel import TryCasePanel
from studio.ui.importing.exporter import Exporter
from studio.ui.importing.importer import Importer
from studio.ui.page import Page
from studio.ui.prompts.picture_size import PictureSizeButton
from studio.ui.state.document import Document
from studio.ui.state.library import generating
from studio.ui.state.preflight import Preflight
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import GAP, MARGIN, NEAR, STRETCH, add, column, framed, row
from studio.ui.widgets.notices import EmptyState


class CasesPage(Page):
    def __init__(
        self,
        document: Document,
        preflight: Preflight,
        attacher: Attacher,
        importer: Importer,
        exporter: Exporter,
    ) -> None:
        super().__init__(document)
        self._preflight, self._attacher = preflight, attacher
        self._importer, self._exporter = importer, exporter
        self.table = CaseTableModel(self.document)
        self.grid = CaseGrid(self.table)
        self._actions = GridMenus(attacher, importer, self.grid)
        self._find = FindBar(self.grid)
        self.form = CaseForm(self.table, attacher, TryCasePanel(document, preflight))
        self.form.setMinimumWidth(290)
        self._count = ElidedLabel(look="small")
        self._problems = Button("", self._next_problem, icon="alert-outline", look="link")
        self._suggest = Button("Suggest more cases…", self._draft, icon="creation-outline")

        self._picture_size = PictureSizeButton(document)
        status = row(self._count, self._picture_size, self._problems, grow=0)
        status.addStrut(28)
        splitter = QSplitter(handleWidth=GAP)
        splitter.addWidget(framed(column(self._find, self.grid, status, spacing=4, grow=1)))
        splitter.addWidget(self.form)
        splitter.setCollapsible(0, False)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([690, 350])
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty_state())
        self._stack.addWidget(framed(column(self._tools(), splitter, spacing=GAP, grow=1)))
        self.setLayout(column(self._stack, margin=(MARGIN, GAP, MARGIN, NEAR)))
        for keys in (QKeySequence.StandardKey.Find, QKeySequence("Ctrl+H")):
            QShortcut(keys, self, self._find.begin)
        self.document.changed.connect(self.redraw)
        for signal in (self.grid.moved, self.table.refreshed, preflight.job.changed):
            signal.connect(self._draw_form_and_status)

    def _tools(self) -> QBoxLayout:
        bring = Button("Import, export", icon="swap-vertical")
        menu = bring.with_menu()
        menu.addAction("Import a spreadsheet or other table…", self._importer.choose_table)
        menu.addAction("Import a folder of documents…", self._importer.choose_folder)
        menu.addAction("Add a case for each picture or document…", self._attacher.choose_for_cases)
        menu.addSeparator()
        menu.addAction("Export the cases…", self._exporter.export_cases)
        edit, columns = Button("Edit", icon="pencil-outline"), Button("Column", icon="table-column")
        self._actions.fill_edit_menu(edit.with_menu())
        self._actions.fill_column_menu(columns.with_menu())
        search = Button("Find and replace", self._find.begin, icon="magnify", look="icon")
        return row(
            Button("Add case", self._actions.rows.add, icon="plus"),
            bring,
            edit,
            columns,
            search,
            STRETCH,
            self._suggest,
        )

    def _empty_state(self) -> EmptyState:
        empty = EmptyState("table")
        empty.say(
            "No cases yet",
            "A case is one question to put to the models, with an answer that you would accept. "
            "Twenty or more give results that you can trust. You can drop a spreadsheet, "
            "pictures, documents or a folder here.",
            ("Import a spreadsheet…", self._importer.choose_table),
        )
        paste = Button("Paste copied cells", self._actions.cells.paste)
        QShortcut(QKeySequence.StandardKey.Paste, empty, self._actions.cells.paste)
        files = Button("Add pictures or documents…", self._attacher.choose_for_cases)
        add(empty.buttons, files, paste, Button("Type the first case", self._actions.rows.add))
        return empty

    def draw(self) -> None:
        self.table.sync()
        if self._stack.currentIndex() != bool(self.table.cases):
            self._stack.setCurrentIndex(bool(self.table.cases))
            (self.grid if self.table.cases else self).setFocus()

    def initial_focus(self) -> QWidget:
        return self.grid

    def show_problem(self, problem: SetupProblem) -> None:
        ids = [case.id for case in self.table.cases]
        if problem.item_id in ids:
            self._go_to_problem(ids.index(problem.item_id))

    def drop_target(self, at: QPoint) -> tuple[str, str]:
        """The id of the case and the variable at this point of the screen. Either may be empty."""
        if (cell := self._value_cell_at(at)) is not None:
            return self.table.case_at(cell.row()).id, self.table.columns[cell.column()].name
        widget = self.childAt(self.mapFromGlobal(at))
        return (
            self.form.drop_target(widget) if widget and self.form.isAncestorOf(widget) else ("", "")
        )

    def show_drop_target(self, at: QPoint) -> None:
        if (cell := self._value_cell_at(at)) is not None:
            self.grid.go_to(cell.row(), cell.column())

    def _value_cell_at(self, at: QPoint) -> QModelIndex | None:
        viewport = self.grid.viewport()
        point = viewport.mapFromGlobal(at)
        cell = self.grid.indexAt(point)
        on_cell = viewport.isVisible() and viewport.rect().contains(point) and cell.isValid()
        return cell if on_cell and self.table.columns[cell.column()].kind == "value" else None

    def _position(self) -> int | None:
        row = self.grid.currentIndex().row()
        return self.table.positions[row] if 0 <= row < len(self.table.positions) else None

    def _draw_form_and_status(self) -> None:
        table = self.table
        self.form.display(self._position())
        self._find.follow_table()
        parts = [count(len(table.cases), "case")]
        if table.search:
            parts.append(f"{len(table.positions):,} found")
        if table.survey.switched_off:
            parts.append(f"{table.survey.switched_off:,} switched off")
        self._count.setText(" · ".join([*parts, "Type in a cell or paste. Esc leaves the table"]))
        self._problems.set_text(f"{len(table.survey.problem_rows):,} to look at")
        self._problems.setVisible(bool(table.survey.problem_rows))
        self._picture_size.display(table.has_pictures or any_pictures([table.scenario]))
        self._suggest.setVisible("choice" not in table.answer_columns and not table.has_pictures)
        self._suggest.setEnabled(not self._preflight.job.busy)

    def _next_problem(self) -> None:
        problem_rows, here = self.table.survey.problem_rows, self._position()
        self._go_to_problem(
            problem_rows[
                bisect_right(problem_rows, -1 if here is None else here) % len(problem_rows)
            ]
        )

    def _go_to_problem(self, position: int) -> None:
        self.table.show_all()
        case = self.table.cases[min(position, len(self.table.cases) - 1)]
        cells = (at for at, each in enumerate(self.table.columns) if self.table.problem(case, each))
        self.grid.setFocus()
        self.grid.go_to(position, next(cells, 0))

    def _draft(self) -> None:
        if models := generating(self.document.project.models):
            DraftsDialog(self, self.document, self._preflight, self.form.prompt, models)
        else:
            self._preflight.ask_for_a_model()
