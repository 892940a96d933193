"""The search for a better prompt. It is given only the cases that are not held back."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from studio.core.cases.copies import copy_key
from studio.core.prompts.case_messages import shows_pictures
from studio.core.prompts.template import variables
from studio.core.runs.answer import Status
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Case, Prompt
from studio.kinds.registry import kind_of
from studio.operations.improve import ideas, rewriter
from studio.operations.improve.evaluator import Evaluator, no_answers_error
from studio.operations.improve.halving import (
    FIRST_ROUND_CASES,
    Candidate,
    score_on,
    successive_halving,
)
from studio.operations.improve.ideas import Idea

FIRST_ROUND_SHARE = 0.5  # of the answers, at most; it limits the number of ideas
REWRITING_SHARE = 0.4
REWRITES_A_ROUND = 3
ANSWERS_A_REWRITING_ROUND = 120
OWN_REPLIES_TRIED, OWN_REPLIES_KEPT = 10, 3
_WHY_NO_CALLS = "they would teach the model to write a call instead of making it"


class TriedIdea(NamedTuple):
    idea: Idea
    score: float | None
    cases: int
    dropped: bool
    best: bool


class Search:
    """`best` is the leader so far at any time, so that a stopped search has a result."""

    def __init__(
        self, evaluator: Evaluator, original: Prompt, on_change: Callable[[], object]
    ) -> None:
        self._evaluator, self._on_change = evaluator, on_change
        self._scenario, self._model = evaluator.scenario, evaluator.model
        self.original = self.best = Candidate(Idea(original))
        self._candidates = [self.original]
        # The cases that ideas are scored on. One that becomes a fixed example is taken out.
        self._cases = list(self._scenario.cases)
        self._examples: list[Case] = []
        self.notes: list[str] = []

    @property
    def tried(self) -> tuple[TriedIdea, ...]:
        def summary(each: Candidate) -> TriedIdea:
            points = [answer.points for answer in each.answers.values()]
            score = sum(points) / len(points) if points else None
            return TriedIdea(each.idea, score, len(points), each.dropped, each is self.best)

        return tuple(map(summary, self._candidates))

    @property
    def made_from(self) -> tuple[str, ...]:
        """The copy keys of the cases that were an example, or were used to choose."""
        original = self.original.idea.prompt
        scored = (each.case for one in self._candidates for each in one.answers.values())
        cases = {case.id: case for case in (*scored, *self._examples)}.values()
        # A key depends on the prompt's variables, and a rule that is spelt out can add one.
        variable_lists = {tuple(variables([each])) for each in (original, self.best.idea.prompt)}
        keys = {copy_key(case, used) for used in variable_lists for case in cases}
        return tuple(sorted(keys.union(original.made_from)))

    def run(self, answers: int, rewriting_model: Model | None) -> None:
        budget = self._evaluator.budget
        end, for_rewriting = budget.spent + answers, int(answers * REWRITING_SHARE)
        first_end = end - (for_rewriting if rewriting_model else 0)
        self._check_that_it_answers()
        most = int((first_end - budget.spent) * FIRST_ROUND_SHARE) // FIRST_ROUND_CASES
        self._race(self._ideas(most), first_end)
        if rewriting_model:
            rounds = max(1, (end - budget.spent) // ANSWERS_A_REWRITING_ROUND)
            for left in range(rounds, 0, -1):
                self._rewrite(rewriting_model, budget.spent + (end - budget.spent) // left)

    def _check_that_it_answers(self) -> None:
        score_on(self.original, self._cases[:2], self._evaluator, self._on_change)
        answers = [each.answer for each in self.original.answers.values()]
        if all(each.status == Status.ERROR for each in answers):
            raise no_answers_error(self._model, answers[-1].problem)

    def _ideas(self, most: int) -> list[Idea]:
        """The likeliest to help come first, since ties and a small budget favour those."""
        scenario, model = self._scenario, self._model
        settings = ideas.settings_ideas(scenario, self.original.idea.prompt, model)
        base = settings[-1]
        instructions = list(ideas.instruction_ideas(scenario, base))
        if (pictures := shows_pictures(scenario)) or not kind_of(scenario).takes_examples:
            why = "the cases have pictures" if pictures else _WHY_NO_CALLS
            self._note(f"No examples were tried, since {why}.")
            return [*settings[:0:-1], *instructions]
        nearest = list(ideas.nearest_ideas(scenario, base, model))
        fixed = self._with_fixed_examples(base, "") if nearest else self._with_own_replies(base)
        ordered = [*nearest[:1], *fixed, *settings[:0:-1], *instructions, *nearest[1:]]
        if fixed and nearest and len(ordered) + 1 < most:
            ordered += self._with_fixed_examples(base, ", another set")
        return ordered[: max(1, most - 1)]

    def _with_fixed_examples(self, base: Idea, suffix: str) -> list[Idea]:
        most = len(self._scenario.cases) // 6
        found = ideas.fixed_examples(self._scenario, base, self._model, self._cases[::-1], most)
        if found is None:
            return []
        cases, idea = found
        self._set_aside(cases)
        return [idea._replace(changes=(*idea.changes[:-1], idea.changes[-1] + suffix))]

    def _with_own_replies(self, base: Idea) -> list[Idea]:
        if not kind_of(self._scenario).compares_texts:
            return []
        tried = self._cases[-min(OWN_REPLIES_TRIED, len(self._cases) // 3) :]
        self._evaluator.activity = "collecting its best replies"
        replies = [
            e for e in self._evaluator.score(base.prompt, tried) if e.answer.status == Status.OK
        ]
        best = sorted(replies, key=lambda each: -each.points)[:OWN_REPLIES_KEPT]
        self._set_aside(tried)
        pairs = [(each.case, each.answer.text) for each in best if each.points]
        return list(filter(None, [ideas.own_examples(self._scenario, base, self._model, pairs)]))

    def _set_aside(self, cases: Iterable[Case]) -> None:
        ids = {case.id for case in cases}
        self._examples += [case for case in self._cases if case.id in ids]
        self._cases = [case for case in self._cases if case.id not in ids]

    def _race(self, challengers: Iterable[Idea], end: int) -> None:
        known, new = [each.idea.prompt for each in self._candidates], []
        for idea in challengers:
            if idea.prompt not in known:
                known.append(idea.prompt)
                new.append(Candidate(idea))
        self._candidates += new
        self._on_change()
        answers = end - self._evaluator.budget.spent
        self._lead(
            successive_halving(
                [self.best, *new],
                self._cases,
                answers,
                self._evaluator,
                self._on_change,
                self._lead,
            )
        )

    def _lead(self, candidate: Candidate) -> None:
        self.best = candidate
        self._on_change()

    def _rewrite(self, model: Model, end: int) -> None:
        best, name, each_reads = self.best, plain_name(model.name), rewriter.FAILURES_SHOWN
        if (end - self._evaluator.budget.spent) // (REWRITES_A_ROUND + 1) <= FIRST_ROUND_CASES:
            self._note(f"There were too few answers left for {name} to rewrite the instructions.")
            return
        score_on(best, self._cases[:FIRST_ROUND_CASES], self._evaluator, self._on_change)
        scored = [best.answers[case.id] for case in self._cases if case.id in best.answers]
        failures = [each for each in scored if each.points < 1 and not each.answer.status.failed]
        failures = sorted(failures, key=lambda each: each.points)[: each_reads * REWRITES_A_ROUND]
        if not failures:
            self._note(f"No wrong answer was left for {name} to learn from.")
            return
        groups = list(
            filter(None, (failures[n::REWRITES_A_ROUND] for n in range(REWRITES_A_ROUND)))
        )
        prompt = best.idea.prompt
        requests = [rewriter.rewriting_request(model, self._scenario, prompt, g) for g in groups]
        self._evaluator.activity = f"{name} is rewriting the instructions"
        replies = self._evaluator.ask(model, requests)
        prompts = list(filter(None, (rewriter.rewritten(prompt, reply) for reply in replies)))
        if not prompts:
            self._note(f"{name} wrote no instructions that could be used. {replies[0].problem}")
        # The rewrites were made from these failures and would score too well on them, so they
        # are asked last.
        read = {each.case.id for each in failures}
        self._cases.sort(key=lambda case: case.id in read)
        stem = "instructions by "
        kept = tuple(change for change in best.idea.changes if not change.startswith(stem))
        earlier = sum(any(stem in words for words in c.idea.changes) for c in self._candidates)
        self._race(
            (
                Idea(each, (*kept, f"{stem}{name}, no. {number}"))
                for number, each in enumerate(prompts, earlier + 1)
            ),
            end,
        )

    def _note(self, text: str) -> None:
        self.notes = list(dict.fromkeys([*self.notes, text.strip()]))
