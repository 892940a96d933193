"""What the user chooses before a search: the model, the prompt, how long, and a rewriter."""

from functools import partial

from PySide6.QtCore import Signal

from studio.core.errors import InputError
from studio.core.formatting import count, duration, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels
from studio.core.setup.project import find
from studio.operations.improve.improve import checked_split
from studio.operations.improve.improvement import USUAL_BUDGET, ImproveTask, usual_prompt
from studio.operations.improve.split import Split
from studio.operations.run.readiness import SetupProblem, setup_problems
from studio.ui.improve.commands import ImproveCommands
from studio.ui.scoring.judge import judge_options
from studio.ui.state.library import generating, ticked_generating
from studio.ui.state.preflight import Preflight
from studio.ui.state.review import Review
from studio.ui.tasks import Failure
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action
from studio.ui.widgets.fields import Dropdown, captioned, setting
from studio.ui.widgets.fold import Fold
from studio.ui.widgets.labels import label, show_text, tip
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, Card, column, framed, row
from studio.ui.widgets.notices import Notice

BUDGETS = {150: "Quick", USUAL_BUDGET: "Normal", 1500: "Thorough"}
SLOWER_WITH_EXAMPLES = 2  # a rough figure, since they make each request longer


class SetupCard(Card):
    model_changed = Signal()

    def __init__(self, review: Review, preflight: Preflight, commands: ImproveCommands) -> None:
        super().__init__()
        self._review, self._document, self._commands = review, review.document, commands
        self._library, self._job = preflight.library, preflight.job
        self._chosen_model = self._chosen_prompt = ""
        self._checked: object = None
        self._ready = False
        self._paces: dict[tuple[str, str], float] = {}
        self._model = Dropdown("Model to improve for", self.choose_model)
        self._prompt = Dropdown("Prompt to start from", self._choose_prompt)
        self._budget = Dropdown("How long to spend")
        self._rewriter = Dropdown("Rewriter", lambda _: self.display())
        about = "A larger model that reads wrong answers and rewrites the instructions."
        self._rewriter_part = framed(setting("Rewriter", about, self._rewriter))
        self._fold = Fold("More options", "", self.display)
        self._start = Button("Improve", self._improve, icon="auto-fix", look="primary")
        self._start.setAccessibleName("Start improving")
        self._all = Button("Improve all ticked models", self._improve_all, look="link")
        self._all.setToolTip(tip("Each gets its own best prompt, so that the comparison is fair."))
        self._prompt_part = captioned("Start from", self._prompt)
        self._split = label(look="small", wrap=True)
        self._notice = Notice()
        choices = row(
            captioned("Model", self._model),
            self._prompt_part,
            captioned("How long", self._budget),
            STRETCH,
            column(STRETCH, self._start),
            spacing=GAP,
        )
        more = row(self._fold, self._all, grow=0)
        self.set_parts(choices, self._split, self._notice, more, self._rewriter_part, spacing=NEAR)

    @property
    def model(self) -> Model | None:
        """The chosen one, or else the latest run's leader, or else the first that is ticked."""
        models, figures = tuple(generating(self._document.project.models)), self._review.now.figures
        leads = figures and figures.leader is not None and figures.entrants[figures.leader].id.model
        usual = next(iter(ticked_generating(self._document.project) or models), None)
        return find(models, self._chosen_model) or find(models, leads or "") or usual

    def choose_model(self, model_id: str) -> None:
        self._chosen_model = model_id
        self.model_changed.emit()

    def display(self) -> None:
        project, scenario, model = self._document.project, self._document.scenario, self.model
        models, task = generating(project.models), self._task(model) if model else None
        self._model.display(
            zip((m.id for m in models), short_labels(models), strict=True), model and model.id
        )
        self._prompt.display(((p.id, p.name) for p in scenario.prompts), task and task.prompt.id)
        self._prompt_part.setVisible(len(scenario.prompts) > 1)
        self._budget.display(
            ((n, self._length(n)) for n in BUDGETS), self._budget.value() or USUAL_BUDGET
        )
        rewriter = self._rewriter.value() or ""
        self._rewriter.display(
            [("", "None"), *judge_options(self._library, models, rewriter)], rewriter
        )
        self._rewriter_part.setVisible(self._fold.is_open or bool(rewriter))
        self._all.setVisible(len(ticked_generating(project)) > 1)
        if task is None:
            self._refuse("Choose a model first.", ("Go to Models", self._document.show_models))
        elif (inputs := (scenario, task.prompt.id, rewriter, self._job.busy)) != self._checked:
            self._checked = inputs
            self._check(task)
        self._enable()

    def _enable(self) -> None:
        for button in (self._start, self._all):
            button.setEnabled(self._ready and not self._job.busy)
        # The choice of model stays, since it also decides whose result is on view.
        for choice in (self._prompt, self._budget, self._rewriter):
            choice.setEnabled(self._commands.running is None)

    def _task(self, model: Model) -> ImproveTask:
        scenario, spec = self._document.scenario, self._rewriter.value()
        prompt = find(scenario.prompts, self._chosen_prompt) or usual_prompt(scenario)
        budget = self._budget.value() or USUAL_BUDGET
        return ImproveTask(scenario, prompt, model, Model(spec) if spec else None, budget)

    def _length(self, answers: int) -> str:
        pace = self.model and self._paces.get((self.model.spec, self._document.scenario.id))
        if not pace:
            return f"{BUDGETS[answers]}: {answers:,} answers"
        return f"{BUDGETS[answers]}: about {duration(answers * pace * SLOWER_WITH_EXAMPLES)}"

    def _check(self, task: ImproveTask) -> None:
        file, submit = self._document.file, self._document.background.submit

        def done(found: tuple[Split, dict[tuple[str, str], float]]) -> None:
            split, self._paces = found
            self._ready = True
            unused = len(task.scenario.cases) - len(split.searched) - len(split.held_back)
            show_text(
                self._split,
                f"Ideas are tried on up to {count(len(split.searched), 'case')}. Another "
                f"{len(split.held_back):,} are held back for the final test."
                + when(unused, f" Not used: {count(unused, 'case')}, such as copies."),
            )
            leaves = task.rewriter and self._library.leaves_computer(task.rewriter.spec)
            self._notice.say(
                when(leaves, "Cases leave this computer to be read by the rewriter."), "warning"
            )
            self.display()

        def failed(failure: Failure) -> None:
            if isinstance(failure, InputError):
                refuse = partial(self._refuse_for, str(failure))
                submit(lambda: setup_problems(task.setup), refuse, replaces="improve")
            else:
                self._document.messages.show_failure(failure)

        submit(
            lambda: (checked_split(file, task), file.runs.seconds_per_answer()),
            done,
            failed,
            replaces="improve",
        )

    def _refuse_for(self, why: str, problems: list[SetupProblem]) -> None:
        if problems and problems[0].blocks:
            self._refuse(why, ("Show me", partial(self._document.show_problem, problems[0])))
        else:
            self._refuse(why, ("Go to Cases", partial(self._document.show_page, "cases")))

    def _refuse(self, why: str, remedy: Action) -> None:
        self._ready = False
        self._split.hide()
        self._notice.say(why, "warning", remedy)
        self._enable()

    def _choose_prompt(self, prompt_id: str) -> None:
        self._chosen_prompt = prompt_id
        self.display()

    def _improve(self) -> None:
        if model := self.model:
            self._commands.start([self._task(model)])

    def _improve_all(self) -> None:
        self._commands.start(list(map(self._task, ticked_generating(self._document.project))))
