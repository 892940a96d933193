"""The requests that a set-up makes of each model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from studio.backends.registry import capabilities_of
from studio.core.prompts.template import variables
from studio.core.runs.request import Request
from studio.core.runs.run import AnswerSlot
from studio.core.setup.project import Case, Project, Prompt
from studio.kinds.registry import kind_of
from studio.running.answer_counts import repeat_count


def planned_requests(setup: Project, position: int) -> Iterator[tuple[Request, list[AnswerSlot]]]:
    """Yield one model's requests, each with the slots that its repeats fill."""
    model = setup.models[position]
    generates = capabilities_of(model).generates
    for s, scenario in enumerate(setup.scenarios):
        kind, repeats = kind_of(scenario), range(1, repeat_count(setup, scenario, model) + 1)
        for p, prompt in enumerate(scenario.prompts):
            for c, case in _in_cache_order(scenario.cases, prompt):
                if generates or model.name in case.answers:
                    request = kind.request(scenario, prompt, case, model)
                    if not generates:
                        given = kind.imported_answer(scenario, case, model.name)
                        request = replace(request, given=given, output_schema=None)
                    yield request, [AnswerSlot(s, p, position, c, repeat) for repeat in repeats]


def _in_cache_order(cases: Sequence[Case], prompt: Prompt) -> Iterator[tuple[int, Case]]:
    """Bring together the cases that start alike, so that a server finds that start in its cache."""
    first, groups = next(iter(variables([prompt])), ""), defaultdict(list)
    for at, case in enumerate(cases):
        groups[case.values.get(first)].append((at, case))
    return chain.from_iterable(groups.values())
