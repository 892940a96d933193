"""The `improve` command."""

import json
from argparse import Namespace
from contextlib import closing

from studio.cli.preparation import (
    meet_prerequisites,
    model_named,
    named,
    require_models,
    servers_for,
)
from studio.cli.terminal import DONE, StatusLine, say
from studio.core.control import JobControl
from studio.core.errors import Cancelled
from studio.core.formatting import count
from studio.operations.improve import improve as operation
from studio.operations.improve.improvement import (
    USUAL_BUDGET,
    ImproveTask,
    added_prompt,
    usual_prompt,
    with_improved_prompt,
)
from studio.operations.improve.wording import conclusion
from studio.operations.run.prepare import check_prerequisites
from studio.store.project_file import ProjectFile


def improve(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        project = file.project
        scenario = named(project.scenarios, arguments.scenario, "scenario") or project.scenarios[0]
        if len(project.scenarios) > 1 and not arguments.scenario:
            say(f"Improving “{scenario.name}”. Use --scenario for another.")
        task = ImproveTask(
            scenario,
            named(scenario.prompts, arguments.prompt, "prompt") or usual_prompt(scenario),
            model_named(project, arguments.model),
            model_named(project, arguments.rewriter) if arguments.rewriter else None,
            USUAL_BUDGET if arguments.budget is None else arguments.budget,
        )
        operation.checked_split(file, task)
        specs = list(filter(None, (arguments.model, arguments.rewriter)))
        control, servers = JobControl(), servers_for(arguments, task.setup, specs)
        needed = check_prerequisites(task.setup, servers, control)
        # The rewriter only writes, so it need not be able to do what the scenario needs.
        needed.unsupported = {
            (spec, need): reason
            for (spec, need), reason in needed.unsupported.items()
            if spec == task.model.spec
        }
        require_models(needed)
        meet_prerequisites(needed, control)
        with closing(StatusLine()) as line:
            found = operation.improve(file, task, servers, control, line.report)
        if (proof := found.proof) is None:
            raise Cancelled
        added = None
        if proof.proved:
            scenario = with_improved_prompt(scenario, found)
            file.save(project.with_scenario(scenario))
            added = added_prompt(scenario, found)
        file.back_up_if_changed()

    for note in found.notes:
        say(note)
    if arguments.json:
        figures = {
            name: getattr(proof, name) for name in ("before", "after", "low", "high", "proved")
        }
        figures |= {
            "prompt": added and added.name,
            "held_back": len(proof.pairs),
            "generated": found.generated,
            "lookup": proof.lookup,
        }
        print(json.dumps(figures))
        return DONE
    print("\n".join(filter(None, conclusion(found))))
    print(f"Added the prompt “{added.name}”." if added else "No prompt was added.")
    print(f"{count(found.generated, 'new answer')}, {found.reused:,} reused.")
    return DONE
