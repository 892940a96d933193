"""The commands that `killing` kills. Each function puts a command's files into a folder."""

import csv
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from studio.core.setup.model import Settings
from studio.operations.improve.improvement import LEAST_BUDGET
from studio.store.project_file import ProjectFile
from tests.support.filling import messy_workbook, new_texts, team_project
from tests.support.improving import improved_in_one_transaction, inbox_project
from tests.support.mixed_project import mixed_project

PROJECT = "project.evalstudio"


class Command(NamedTuple):
    name: str
    files: tuple[str, ...] = ()  # in the folder, after the project
    options: tuple[str, ...] = ()
    output: str = ""  # the file that it writes

    def words(self, folder):
        paths = (str(folder / name) for name in (PROJECT, *self.files))
        return [self.name, *paths, *self.options, "--json"]


def run(folder, size):
    ProjectFile.create(folder / PROJECT, mixed_project(folder, size // 2, repeats=2)).close()
    return Command("run")


def fill_csv(folder, size):
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("No.", "text"), *enumerate(new_texts(8 * size))])
    return _fill(folder, size, "in.csv", "out.csv")


def fill_workbook(folder, size):
    messy_workbook(folder / "in.xlsx", new_texts(8 * size))
    return _fill(folder, size, "in.xlsx", "out.xlsx")


def _fill(folder, size, sheet, output):
    ProjectFile.create(folder / PROJECT, team_project(3 * size)).close()
    return Command("apply", (sheet, output), ("--model", "ollama:alpha"), output)


def improve(folder, size):
    """An earlier search has used some of the held-back cases, so this is the second attempt."""
    project = inbox_project(36 + 4 * size)
    warm = replace(project.models[0], settings=Settings(temperature=0.7))
    with closing(ProjectFile.create(folder / PROJECT, project.with_model(warm))) as file:
        assert improved_in_one_transaction(file, budget=LEAST_BUDGET).is_new
    models = ("--model", "ollama:alpha", "--rewriter", "ollama:beta")
    return Command("improve", options=(*models, "--budget", str(70 + 12 * size)))


JOBS = (run, fill_csv, improve, fill_workbook)
