"""The `ratings` command: a blind rating sheet, out and back."""

from argparse import Namespace
from contextlib import closing

from studio.analysis.calibration.rating_summary import rating_summary
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.standings import Scores
from studio.cli.preparation import latest_run
from studio.cli.terminal import DONE
from studio.core.errors import InputError
from studio.operations.ask_colleague import write_sheet
from studio.operations.read_ratings import read_ratings
from studio.store.project_file import ProjectFile


def ratings(arguments: Namespace) -> int:
    if arguments.out and arguments.rater is not None:
        raise InputError("--rater goes with --in. Any number of colleagues can rate one sheet.")
    if arguments.out and arguments.encoding:
        raise InputError("--encoding goes with --in.")
    if arguments.filled and arguments.count is not None:
        raise InputError("--count goes with --out.")
    if arguments.filled and arguments.rater is None:
        raise InputError("--in needs --rater NAME, to say whose ratings these are.")
    with closing(ProjectFile.open(arguments.project)) as file:
        if arguments.out:
            print(write_sheet(file, latest_run(file), arguments.out, arguments.count).text)
        else:
            print(read_ratings(file, arguments.filled, arguments.rater, arguments.encoding).text)
            _print_summaries(file)
    return DONE


def _print_summaries(file: ProjectFile) -> None:
    if (frozen := file.runs.latest()) is None or not frozen.run.finished:
        return
    run = RunData(file, frozen, ())
    for position, scenario in enumerate(frozen.setup.scenarios):
        if summary := rating_summary(Figures(Scores(run.scenario(position)))):
            print(f"{scenario.name}, run {run.id}:", *summary.sentences, sep="\n  ")
