"""The commands that read and write files: `new`, `cases` and `export`."""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import replace

from studio.cli.terminal import DONE, say
from studio.core.errors import InputError
from studio.core.template import variables
from studio.core.wording import count
from studio.exchange import exports
from studio.exchange.case_table import read_cases
from studio.exchange.project_yaml import case_data
from studio.exchange.sources import READERS, create_project, read_source
from studio.store.project_file import ProjectFile


def new(arguments: Namespace) -> int:
    if arguments.project.suffix.lower() in READERS:
        raise InputError(f"{arguments.project.name} names a text file. End it in .evalstudio.")
    source = read_source(arguments.source)
    if arguments.cases:
        scenario, *others = source.project.scenarios
        if others:
            raise InputError(f"--cases needs a source with one scenario, not {len(others) + 1}.")
        table, notes = read_cases(arguments.cases, variables(scenario.prompts), arguments.sheet)
        source.project = source.project.with_scenario(replace(scenario, cases=table))
        source.recorded = None
        source.notes += notes
    create_project(arguments.project, source).close()
    for note in source.notes:
        say(note)
    total = sum(len(scenario.cases) for scenario in source.project.scenarios)
    say(f"Made {arguments.project} with {count(total, 'case')}.")
    return DONE


def cases(arguments: Namespace) -> int:
    table, notes = read_cases(arguments.table, sheet=arguments.sheet)
    for note in notes:
        say(note)
    for case in table:
        print(json.dumps(case_data(case)))
    return DONE


def export(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        exports.export(file, arguments.out)
    return DONE
