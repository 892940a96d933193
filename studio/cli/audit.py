"""The `audit` command."""

import json
from argparse import Namespace
from contextlib import closing

from studio.analysis import audit as checks
from studio.cli.terminal import DONE
from studio.core.wording import some_of
from studio.store.project_file import ProjectFile


def audit(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        found = [(each, flaw) for each in file.project.scenarios for flaw in checks.audit(each)]
    findings = [
        {
            "check": flaw.check,
            "scenario": scenario.name,
            "message": flaw.message,
            "cases": [case.name for case in flaw.cases],
        }
        for scenario, flaw in found
    ]
    if arguments.json:
        print(json.dumps(findings))
        return DONE
    for scenario, flaw in found:
        print(f"{scenario.name} · {flaw.check}: {flaw.message}")
        print(f"  Cases: {some_of([case.name for case in flaw.cases], 8)}")
    if not found:
        print("No findings.")
    return DONE
