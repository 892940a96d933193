"""The commands that add a run: `run` and `rescore`."""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import replace

from studio.analysis.scores.run_data import RunData
from studio.backends.registry import checked_spec
from studio.cli.preparation import latest_run, meet_prerequisites, model_named, servers_for
from studio.cli.run_summary import run_summary
from studio.cli.terminal import BELOW_THRESHOLD, DONE, SOME_FAILED, StatusLine, say
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.formatting import count, listing
from studio.core.limits import MAX_CASES, require_between
from studio.core.setup.model_names import labels
from studio.core.setup.project import Project
from studio.operations.rescore import rescore as rescore_run
from studio.operations.rescore import rescored_setup
from studio.operations.run import record
from studio.operations.run.prepare import check_prerequisites, interrupted_run, prepare_run
from studio.running.answer_counts import answer_count
from studio.running.case_selection import runnable_part
from studio.store.project_file import ProjectFile


def run(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        setup = _setup(file, arguments)
        control, servers = JobControl(), servers_for(arguments, setup, arguments.model or ())
        meet_prerequisites(prepare_run(setup, servers, control), control)
        try:
            file.back_up_if_due()
        except StudioError as error:
            say(str(error))
        with closing(StatusLine()) as line:
            outcome = record.run(file, file.project, setup, servers, control, line.report)
        file.back_up_if_changed()
        data = RunData(file, file.runs.get(outcome.run_id), ())
        totals = {name: getattr(outcome, name) for name in ("generated", "reused", "failed")}
        summary = run_summary(data)
        found = {"run": outcome.run_id, **totals, "unscored": summary.unscored, **summary.data}
        for model, problem, times in file.runs.problems(outcome.run_id):
            say(f"{labels(setup.models)[model]}: {count(times, 'answer')} failed. {problem}")
    if outcome.scoring_error:
        say(f"The answers are stored, but not all are scored. {outcome.scoring_error}")
    elif summary.unscored:
        _say_unscored(summary.unscored)

    if arguments.json:
        print(json.dumps(found))
    else:
        print(f"Run {outcome.run_id}: " + ", ".join(f"{n:,} {name}" for name, n in totals.items()))
        print(summary.text)

    unchecked = arguments.check and summary.unrated
    if outcome.failed or outcome.scoring_error or summary.unscored or unchecked:
        return SOME_FAILED
    below = any(not result["passed"] for each in found["scenarios"] for result in each["results"])
    return BELOW_THRESHOLD if arguments.check and below else DONE


def rescore(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        parent, control = latest_run(file), JobControl()
        setup = replace(rescored_setup(parent.setup, file.project), models=())
        servers = servers_for(arguments, setup)
        meet_prerequisites(check_prerequisites(setup, servers, control), control)
        with closing(StatusLine()) as line:
            run_id = rescore_run(file, parent, file.project, control, line.report, servers)
        data = RunData(file, file.runs.get(run_id), ())
        print(f"Scored run {parent.run.id} again as run {run_id}, without asking a model.")
        summary = run_summary(data)
    print(summary.text)
    if summary.unscored:
        _say_unscored(summary.unscored)
    return SOME_FAILED if summary.unscored else DONE


def _say_unscored(answers: int) -> None:
    say(f"{count(answers, 'answer')} could not be scored. The window's Answers page says why.")


def _setup(file: ProjectFile, arguments: Namespace) -> Project:
    """The project as the options change it, for this run alone."""
    project = file.project
    settings = {
        name: value
        for name in ("temperature", "max_tokens")
        if (value := getattr(arguments, name)) is not None
    }
    plain = (
        not (settings or arguments.stop_when_clear or arguments.only_scorable)
        and (arguments.model, arguments.repeats, arguments.limit, arguments.sample) == (None,) * 4
    )
    if plain and (interrupted := interrupted_run(file, project)):
        setup = interrupted.setup
        names = listing(labels(setup.models))
        say(
            f"Finishing run {interrupted.run.id} as it began: "
            f"{count(answer_count(setup), 'answer')} of {names}."
        )
        return setup
    if arguments.limit is not None:
        require_between("--limit", arguments.limit, 1, MAX_CASES)
    if arguments.sample is not None:
        require_between("--sample", arguments.sample, 1, MAX_CASES)
        project = replace(project, sample=arguments.sample)
    project = replace(project, only_scorable=project.only_scorable or arguments.only_scorable)
    setup = runnable_part(project, arguments.limit)
    models = setup.models
    if arguments.model:
        specs = dict.fromkeys(map(checked_spec, arguments.model))
        models = tuple(replace(model_named(project, spec), ticked=True) for spec in specs)
    return replace(
        setup,
        models=tuple(replace(m, settings=replace(m.settings, **settings)) for m in models),
        repeats=project.repeats if arguments.repeats is None else arguments.repeats,
        stop_when_clear=project.stop_when_clear or arguments.stop_when_clear,
    )
