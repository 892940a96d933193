"""MMLU (Hendrycks et al., 2021), from its CSV files or the hub's copy."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from studio.core.setup.project import Case, Message
from studio.exchange.benchmarks.dataset_files import (
    Row,
    cases_from,
    csv_rows,
    files_in,
    question,
    rows_of,
)
from studio.exchange.benchmarks.definition import Benchmark, BenchmarkCases
from studio.exchange.benchmarks.sampling import require_examples
from studio.scoring.leaderboard_tasks import LEADERBOARD


def _rows(path: Path) -> list[Row]:
    if path.suffix == ".parquet":
        return [{"subject": path.parent.name, **row} for row in rows_of(path)]
    subject = re.sub(r"_(test|dev|val)$", "", path.stem)
    lines = csv_rows(path)
    for row, cells in enumerate(lines, 1):
        if cells[5:] not in (["A"], ["B"], ["C"], ["D"]):
            raise ValueError(
                f"row {row} is not a question, four choices and the right one's letter"
            )
    return [
        {"subject": subject, "question": text, "choices": choices, "answer": "ABCD".index(letter)}
        for text, *choices, letter in lines
    ]


def _cases(paths: list[Path]) -> list[Case]:
    numbers: Counter[str] = Counter()

    def case(row: Row, at: int) -> Case:
        subject = row["subject"].replace("_", " ")
        numbers[subject] += 1
        values = {"subject": subject, "question": row["question"].strip()}
        name, tags = f"{subject} {numbers[subject]}", {"subject": row["subject"]}
        return question(name, values, row["choices"], [row["answer"]], tags=tags)

    return cases_from(paths, case, _rows)


def read(source: Path, shots: int) -> BenchmarkCases:
    hub = ("all/{}-*.parquet", "*/{}-*.parquet")
    tests = (
        "test/*_test.csv",
        "*_test.csv",
        "data/test/*_test.csv",
        *(p.format("test") for p in hub),
    )
    cases = _cases(files_in(source, *tests, scored=True))
    if not shots:
        return BenchmarkCases(cases)
    devs = ("dev/*_dev.csv", "../dev/*_dev.csv", "*_dev.csv", "data/dev/*_dev.csv", "dev-*.parquet")
    examples = _cases(files_in(source, *devs, *(p.format("dev") for p in hub)))
    of_subject = defaultdict(list)
    for at, example in enumerate(examples):
        of_subject[example.tags["subject"]].append(at)
    for subject in dict.fromkeys(case.tags["subject"] for case in cases):
        require_examples(shots, len(of_subject[subject]), f"dev/{subject}_dev.csv")
    return BenchmarkCases(
        [replace(c, shots=tuple(of_subject[c.tags["subject"]][:shots])) for c in cases], examples
    )


MMLU = Benchmark(
    title="MMLU",
    about="Exam questions in 57 subjects, from arithmetic to law. The model sees four lettered "
    "choices, and every subject counts equally.",
    credit="Hendrycks et al., MIT licence",
    size=LEADERBOARD["mmlu"].questions,
    messages=(
        Message(
            "system",
            "The following are multiple choice questions (with answers) about {{subject}}.",
        ),
        Message("user", "{{question}}\nAnswer:"),
    ),
    read=read,
    several_files=True,
    repo="cais/mmlu",
    hub_files=(
        ("all/test-*.parquet", "*/test-*.parquet"),
        ("all/dev-*.parquet", "*/dev-*.parquet"),
    ),
    tokens=(115, 0),
    openings=(57, 550),
    average_by="subject",
)
