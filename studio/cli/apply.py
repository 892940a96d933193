"""The `apply` command."""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import replace

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.standings import Scores
from studio.cli.preparation import (
    meet_prerequisites,
    model_named,
    named,
    require_models,
    servers_for,
)
from studio.cli.terminal import DONE, SOME_FAILED, StatusLine, say
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import count
from studio.core.limits import require_between
from studio.core.setup.model import Model
from studio.core.setup.project import Prompt, Scenario
from studio.exchange.filled_sheet.source import check_target, read_source, write_filled
from studio.exchange.tables.encodings import guess_note
from studio.operations.fill import task as tasks
from studio.operations.fill.fill import fill
from studio.operations.fill.leader import LOOKUP, leader_of
from studio.operations.fill.reviewing import marks_in_words, promise_in_words
from studio.operations.run.prepare import check_prerequisites
from studio.store.project_file import ProjectFile


def apply(arguments: Namespace) -> int:
    require_between("--accuracy", arguments.accuracy, 0.5, 1)
    with closing(ProjectFile.open(arguments.project)) as file:
        scenarios = file.project.scenarios
        scenario = tasks.prepared(named(scenarios, arguments.scenario, "scenario") or scenarios[0])
        model, prompt = _chosen(file, scenario, arguments)
        source = read_source(
            arguments.table, tasks.headings_to_find(scenario), arguments.sheet, arguments.encoding
        )
        check_target(source, arguments.out)
        columns = tasks.matched_columns(source, scenario, prompt)
        task = tasks.FillTask(source, scenario, prompt, model, columns, arguments.skip_labelled)
        tasks.check_task(task)
        notes = [] if arguments.encoding else guess_note(source.sheet.encoding)
        notes += [*source.table.notes, source.losses(arguments.out.suffix.lower())]
        for note in filter(None, notes):
            say(note)
        specs = [arguments.model] if model and arguments.model else []
        control, servers = JobControl(), servers_for(arguments, task.setup, specs)
        needed = check_prerequisites(task.setup, servers, control)
        require_models(needed)
        meet_prerequisites(needed, control)
        with closing(StatusLine()) as line:
            filled = replace(
                fill(file, task, servers, control, line.report), accuracy=arguments.accuracy
            )
    write_filled(source, filled.columns, arguments.out)

    counts, review = filled.counts, sum(bool(row.review) for row in filled.rows)
    trust = f"{promise_in_words(filled)} {marks_in_words(filled)}"
    if arguments.json:
        say(trust)
        totals = {name: counts[name] for name in ("generated", "reused", "failed")}
        print(json.dumps({"rows": len(filled.rows), **totals, "review": review}))
    else:
        print(f"Wrote {count(len(filled.rows), 'row')} to {arguments.out}.\n{trust}")
    if counts["failed"]:
        say(f"{count(counts['failed'], 'answer')} failed. The same command asks for them again.")
    return SOME_FAILED if counts["failed"] else DONE


def _chosen(
    file: ProjectFile, scenario: Scenario, arguments: Namespace
) -> tuple[Model | None, Prompt]:
    """What the options leave open is taken from the latest run that has the scenario."""
    runs = (RunData(file, file.runs.get(run.id), ()) for run in file.runs.all() if not run.probe)
    having = ((run, run.position_of(scenario.id)) for run in runs)
    figures = next(
        (Figures(Scores(run.scenario(at))) for run, at in having if at is not None), None
    )
    spec = arguments.model
    given = model_named(file.project, spec) if spec not in (None, LOOKUP) else None
    prompt = named(scenario.prompts, arguments.prompt, "prompt")
    leader = leader_of(figures, scenario, given, prompt)
    first = next((each for each in scenario.prompts if each.enabled), scenario.prompts[0])
    prompt = prompt or (leader[1] if leader else first)
    if spec is not None:
        return given, prompt
    if leader is None:
        raise InputError("No run has a leader yet. Run the project first, or name a --model.")
    return leader[0], prompt
