"""The Improve page: one button that searches for a better prompt, and says if the gain is real."""

from collections.abc import Callable
from functools import partial

from studio.core.formatting import count, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Prompt
from studio.operations.improve.improvement import Improvement, added_prompt
from studio.operations.improve.wording import Conclusion, conclusion
from studio.operations.run.readiness import SetupProblem
from studio.ui.charts.card import ChartCard
from studio.ui.improve.charts import ideas_chart, models_chart
from studio.ui.improve.commands import ImproveCommands
from studio.ui.improve.result_cards import ChangedCasesCard, DifferenceCard
from studio.ui.improve.setup_card import SetupCard
from studio.ui.page import Page
from studio.ui.state.preflight import Preflight
from studio.ui.state.review import Review
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import GAP, MARGIN, STRETCH, column, row, scrolling
from studio.ui.widgets.notices import Notice

_PURPOSE = Conclusion(
    "Improve my prompt",
    "With a small model, the prompt often matters more than the model. This tries ideas such as "
    "showing it similar solved cases, and tests the best on cases that the search never saw. Your "
    "own prompt stays as it is.",
)
_CARRY_ON = "Press Improve to carry on; the answers so far are reused."


class ImprovePage(Page):
    def __init__(
        self, review: Review, preflight: Preflight, fill_with: Callable[[Model, Prompt], object]
    ) -> None:
        super().__init__(review.document)
        self._job, self._fill_with = preflight.job, fill_with
        self.commands = ImproveCommands(self.document, preflight)
        self._setup = SetupCard(review, preflight, self.commands)
        self._followed: object = None
        self._drawn: list[Improvement | None] = []
        self._headline = label(look="title", wrap=True)
        self._explanation = label(look="muted", wrap=True)
        self._next_step, self._lookup, self._notes = Notice(), Notice(), Notice()
        self._ideas, self._models = ChartCard(review), ChartCard(review)
        self._difference, self._changed = DifferenceCard(), ChangedCasesCard()
        halves = row(spacing=GAP)
        halves.addLayout(column(self._ideas, STRETCH), 2)
        halves.addWidget(self._difference, 1)
        content = column(
            column(self._headline, self._explanation, spacing=4),
            *(self._next_step, self._lookup, self._notes),
            *(self._setup, self._models, halves, self._changed),
            STRETCH,
            spacing=GAP,
            margin=MARGIN,
        )
        self.setLayout(column(scrolling(content)))
        sources = (self.document, review, self._job, preflight.library, self.commands)
        for signal in (*(each.changed for each in sources), self._setup.model_changed):
            signal.connect(self.redraw)

    def draw(self) -> None:
        running, results = self.commands.running, self.commands.results
        if running and running is not self._followed:
            self._followed = running
            self._setup.choose_model(running.model.id)  # which draws the page
            return
        self._setup.display()
        model = self._setup.model
        found = results.get(model.id) if model else None
        under_way = bool(found and running and found.task is running)
        words = (
            _progress(found) if found and under_way else conclusion(found) if found else _PURPOSE
        )
        self._headline.setText(words.headline)
        show_text(self._explanation, words.explanation)
        self._lookup.say(words.lookup)
        self._notes.say(" ".join(found.notes) if found else "", "warning")
        self._draw_next_step(None if under_way else found)
        self._draw_cards(found, results)

    def _draw_cards(self, found: Improvement | None, results: dict[str, Improvement]) -> None:
        shown = [found, *results.values()]
        if list(map(id, shown)) == list(map(id, self._drawn)):
            return
        self._drawn = shown
        colours = {each.id: at for at, each in enumerate(self.document.project.models)}
        self._ideas.display(ideas_chart(found, colours[found.task.model.id]) if found else None)
        listed = [(each, colours[model]) for model, each in results.items() if model in colours]
        self._models.display(models_chart(listed))
        self._difference.display(found)
        self._changed.display(found)

    def _draw_next_step(self, found: Improvement | None) -> None:
        document, commands = self.document, self.commands
        if not (found and found.is_new):
            self._next_step.say(when(found and not found.proof, _CARRY_ON))
            return
        add = partial(commands.add, found)
        test = (
            None
            if found.proof or self._job.busy
            else ("Test it now", partial(commands.prove, found))
        )
        if added := added_prompt(document.scenario, found):
            show = partial(document.show_problem, SetupProblem("prompts", "", item_id=added.id))
            text = f"Added as the prompt “{added.name}”. The next run tests it beside yours."
            fill = ("Fill a sheet with it", partial(self._fill_with, found.task.model, added))
            self._next_step.say(text, "good", ("Open the prompt", show), test or fill)
        elif found.proof:
            title = "Add it" if found.proved or found.proof.promising else "Add it anyway"
            text = "To use the new prompt, add it to the task. Your own stays as it is."
            self._next_step.say(text, "info", (title, add))
        else:
            self._next_step.say(_CARRY_ON, "info", test, ("Add it untested", add))


def _progress(found: Improvement) -> Conclusion:
    best = when(found.is_new, f"Best so far: {found.best.title}. ")
    cases = count(found.test_size, "held-back case")
    return Conclusion(
        f"Improving the prompt for {found.task.model.label or plain_name(found.task.model.name)}…",
        f"{best}At the end, the best idea and your prompt are tested on {cases}. You can stop, and "
        "carry on later.",
    )
