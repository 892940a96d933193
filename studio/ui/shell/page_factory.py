"""Builds each page, and hands it the objects of the workbench that it uses."""

from collections.abc import Callable
from functools import partial

from studio.ui.answers.page import AnswersPage
from studio.ui.audit.page import AuditPage
from studio.ui.cases.page import CasesPage
from studio.ui.fill.page import FillPage
from studio.ui.history.page import HistoryPage
from studio.ui.improve.page import ImprovePage
from studio.ui.models.page import ModelsPage
from studio.ui.page import Page
from studio.ui.prompts.page import PromptsPage
from studio.ui.rate.page import RatePage
from studio.ui.results.page import ResultsPage
from studio.ui.results.use_model import UseModelDialog
from studio.ui.review.page_frame import RunPageFrame
from studio.ui.scoring.fit_dialog import FitWeightsDialog
from studio.ui.scoring.page import ScoringPage
from studio.ui.shell.pages import PAGES
from studio.ui.shell.workbench import Workbench


def build_page(name: str, bench: Workbench) -> Page:
    window, document, runs = bench.window, bench.document, bench.runs
    frame = partial(RunPageFrame, runs, bench.exporter, PAGES[name].icon)
    fit_weights = partial(FitWeightsDialog, window, bench.tester, bench.preflight)
    use_model = partial(
        UseModelDialog, window, bench.library, bench.job, bench.exporter, bench.fill.use
    )
    builders: dict[str, Callable[[], Page]] = {
        "prompts": lambda: PromptsPage(document, bench.library, bench.attacher, bench.exporter),
        "cases": lambda: CasesPage(
            document, bench.preflight, bench.attacher, bench.importer, bench.exporter
        ),
        "scoring": lambda: ScoringPage(runs, bench.tester, bench.preflight, fit_weights),
        "models": lambda: ModelsPage(bench.models),
        "results": lambda: ResultsPage(frame(), use_model),
        "answers": lambda: AnswersPage(frame()),
        "rate": lambda: RatePage(frame(), fit_weights),
        "history": lambda: HistoryPage(frame()),
        "audit": lambda: AuditPage(runs, bench.tester),
        "improve": lambda: ImprovePage(bench.review, bench.preflight, bench.fill.use),
        "fill": lambda: FillPage(bench.fill),
    }
    return builders[name]()
