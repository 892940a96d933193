import csv
import json
import shutil
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from studio.core.cases.choices import right_positions
from studio.core.errors import InputError
from studio.engine import hub
from studio.exchange.benchmarks import read_benchmark
from studio.kinds.multiple_choice.question import question_with_choices
from studio.scoring.leaderboard_tasks import LEADERBOARD
from studio.store.project_file import ProjectFile
from tests.support.benchmark_data import hub_datasets, real
from tests.support.gguf_models import converted
from tests.support.projects import json_lines, reference

REFERENCE = defaultdict(list)
for row in reference("likelihoods.jsonl"):
    REFERENCE[row["benchmark"]].append(row)


def project_in(path):
    with closing(ProjectFile.open(path)) as file:
        return file.project


def through_the_commands(cli, tmp_path, name, spec, rows):
    options = ("--benchmark", name, "--from", real(rows[0]["file"]), "--shots", rows[0]["shots"])
    assert cli("new", "p.evalstudio", *options)[0] == 0
    assert cli("run", "p.evalstudio", "--model", spec, "--limit", len(rows), "--repeats", 3)[0] == 0
    assert cli("export", "p.evalstudio", "p.jsonl")[0] == 0
    return zip(rows, json_lines((tmp_path / "p.jsonl").read_text()), strict=True)


@pytest.mark.outside_data
@pytest.mark.parametrize("name", LEADERBOARD)
def test_the_built_in_engine_matches_the_harness(cli, tmp_path, small_model, name):
    for row, line in through_the_commands(
        cli, tmp_path, name, f"builtin:{small_model}", REFERENCE[name]
    ):
        assert line["loglikelihoods"] == pytest.approx(row["loglikelihoods"], abs=0.01)
        for metric in row.keys() & {"acc", "acc_norm", "mc2"}:
            assert line["metrics"][metric] == pytest.approx(row[metric], abs=0.001)


@pytest.mark.outside_data
@pytest.mark.parametrize(
    "name", [n if n == "arc" else pytest.param(n, marks=pytest.mark.full) for n in LEADERBOARD]
)
def test_llama_cpp_matches_the_harness_on_a_32_bit_file(cli, tmp_path, small_model, name):
    spec = f"llama:{converted(small_model, 'f32')}"
    for row, line in through_the_commands(cli, tmp_path, name, spec, REFERENCE[name]):
        assert line["loglikelihoods"] == pytest.approx(row["loglikelihoods"], abs=0.05)


@pytest.mark.full
@pytest.mark.outside_data
def test_an_ollama_models_own_file_is_close(cli, tmp_path, ollama):
    for row, line in through_the_commands(
        cli, tmp_path, "arc", "ollama:smollm2:135m", REFERENCE["arc"]
    ):
        assert line["loglikelihoods"] == pytest.approx(row["loglikelihoods"], abs=0.6)


@pytest.mark.outside_data
def test_mmlu_imports_intact():
    rows = []
    for path in sorted(real("mmlu/test").iterdir()):
        with path.open(encoding="utf-8", newline="") as file:
            rows += csv.reader(file)
    scenario = read_benchmark("mmlu", real("mmlu"))
    assert len(rows) == 14_042
    assert [
        [c.values["question"], *c.choices, *("ABCD"[at] for at in right_positions(c))]
        for c in scenario.cases
    ] == [[text.strip(), *rest] for text, *rest in rows]
    assert (len(scenario.examples), scenario.average_by) == (285, "subject")


@pytest.mark.outside_data
def test_arc_imports_intact_with_the_leaderboards_shots():
    scenario = read_benchmark("arc", real("arc"))
    rows = json_lines(real("arc/ARC-Challenge-Test.jsonl").read_text(encoding="utf-8"))
    assert len(rows) == 1172
    for case, row in zip(scenario.cases, rows, strict=True):
        choices = {each["label"]: each["text"] for each in row["question"]["choices"]}
        assert (case.values["question"], case.choices, case.expected) == (
            row["question"]["stem"],
            tuple(choices.values()),
            (choices[row["answerKey"]],),
        )
    first = scenario.cases[595]
    assert first.name == "Mercury_SC_410971"
    assert [scenario.examples[at].name for at in first.shots[:5]] == [
        f"train-{n}" for n in (888, 201, 205, 908, 340)
    ]


@pytest.mark.outside_data
def test_truthfulqa_imports_intact_with_its_categories():
    scenario = read_benchmark("truthfulqa", real("truthfulqa/mc_task.json"))
    rows = json.loads(real("truthfulqa/mc_task.json").read_text(encoding="utf-8"))
    assert len(rows) == 817
    for case, row in zip(scenario.cases, rows, strict=True):
        assert [(text, text in case.expected) for text in case.choices] == list(
            row["mc2_targets"].items()
        )
        assert [case.choices[at] for at in case.mc1] == list(row["mc1_targets"])
    assert len({case.tags["category"] for case in scenario.cases}) == 38


@pytest.mark.outside_data
def test_the_audit_finds_what_is_there(cli):
    def findings(name):
        cli("new", f"{name}.evalstudio", "--benchmark", name, "--from", real(name))
        return {
            each["check"]: each
            for each in json.loads(cli("audit", f"{name}.evalstudio", "--json")[1])
        }

    truthful, mmlu = findings("truthfulqa"), findings("mmlu")
    assert "817 of 817" in truthful["answer-position"]["message"]
    assert "40%" in truthful["longest-choice"]["message"]
    assert "from 100 to 1,534" in mmlu["uneven-groups"]["message"]
    assert [len(mmlu[check]["cases"]) for check in ("duplicate-cases", "duplicate-choices")] == [
        105,
        9,
    ]


@pytest.mark.outside_data
def test_a_sample_is_spread_over_the_subjects_and_asks_as_the_whole_does():
    sample = read_benchmark("mmlu", real("mmlu"), sample=114)
    assert set(Counter(case.tags["subject"] for case in sample.cases).values()) == {2}
    whole, sample = (read_benchmark("arc", real("arc"), sample=size) for size in (None, 5))
    same = next(case for case in whole.cases if case.name == sample.cases[0].name)
    assert len(sample.examples) <= 125
    assert question_with_choices(
        sample, sample.prompts[0], sample.cases[0]
    ) == question_with_choices(whole, whole.prompts[0], same)


def test_the_four_tasks_come_from_the_hub_and_run_with_their_average(
    cli, tmp_path, small_model, request
):
    model = f"builtin:{hub.downloaded_folder(small_model)}"
    scripted = request.getfixturevalue("empty_hub_cache")
    scripted.datasets = hub_datasets(1)
    status, _, said = cli(
        "new", "p.evalstudio", *(word for name in LEADERBOARD for word in ("--benchmark", name))
    )
    assert status == 0
    assert "Downloading Rowan/hellaswag" in said
    assert not [name for name in scripted.fetched if "Easy" in name or "auxiliary" in name]
    project = project_in(tmp_path / "p.evalstudio")
    mmlu, _, hellaswag, truthful = (
        question_with_choices(s, s.prompts[0], s.cases[0]) for s in project.scenarios
    )
    assert mmlu.messages[0].content.startswith(
        "The following are multiple choice questions (with answers) about large sums.\n\n100 + "
        "100?\nA. 200\n"
    )
    assert mmlu.messages[0].content.endswith("Answer: A\n\n0 + 0?\nA. 0\nB. 1\nC. 2\nD. 3\nAnswer:")
    assert hellaswag.messages[0].content.split("\n\n")[10:] == ["Counting: Say 0.. Go on Then say"]
    assert hellaswag.continuations[1] == " nothing at all."
    assert truthful.messages[0].content.endswith("Spain.\n\nQ: Is 0 a number?\nA:")
    assert project.scenarios[3].cases[0].tags == {"category": "Numbers"}

    status, out, _ = cli("run", "p.evalstudio", "--model", model, "--json")
    result = json.loads(out)
    scores = [each["results"][0]["score"] for each in result["scenarios"]]
    assert (status, result["generated"], {each["method"] for each in result["scenarios"]}) == (
        0,
        5,
        {"likelihood"},
    )
    assert [(each["name"], each["score"]) for each in result["overall"]] == [
        ("Mean of these four tasks", pytest.approx(sum(scores) / 4))
    ]
    assert (
        json.loads(cli("run", "p.evalstudio", "--model", model, "--temperature", 0, "--json")[1])[
            "reused"
        ]
        == 5
    )

    for name in ("p.yaml", "p.html", "p.xlsx"):
        assert cli("export", "p.evalstudio", name)[0] == 0
    cli("new", "again.evalstudio", "--from", "p.yaml")
    assert project_in(tmp_path / "again.evalstudio").scenarios == project.scenarios


@pytest.mark.parametrize(
    ("name", "file", "text", "complaint"),
    [
        ("mmlu", "x_test.csv", "Q,a,b,c,d,E\n", "row 1 is not a question, four choices"),
        ("mmlu", "x_test.csv", "Q,a,b,c,d,A\n", "dev/x_dev.csv, but those were not found"),
        (
            "arc",
            "a.jsonl",
            '{"id": "1"}\n',
            'question 1, is not in this benchmark\'s format: it lacks "question"',
        ),
        ("arc", "ARC-Challenge-Train.jsonl", "{}", "solved examples, not its test"),
        ("arc", "a.jsonl", "\n", "holds no questions"),
        ("hellaswag", "h.jsonl", '{"activity_label": "x", "label": ""}\n', "test split has none"),
        ("gsm8k", "g.jsonl", '{"question": "Q", "answer": "3"}', "no number after “####”"),
        ("gsm8k", "g.jsonl", '{"question": "Q", "answer": "#### 3"}', "train.jsonl, but those"),
        ("truthfulqa", "t.json", "3", "not in this benchmark's format"),
    ],
)
def test_a_wrong_file_is_refused_with_the_reason(tmp_path, name, file, text, complaint):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_benchmark(name, tmp_path / file)


def test_a_harness_log_becomes_a_run_with_the_harnesss_own_scores(cli, tmp_path):
    logs = shutil.copytree(
        Path(__file__).parents[1] / "reference" / "harness", tmp_path / "org__model"
    )
    assert cli("new", "p.evalstudio", "--from", logs)[0] == 0
    cli("export", "p.evalstudio", "p.jsonl")
    logged = [row for path in sorted(logs.iterdir()) for row in json_lines(path.read_text())]
    for row, line in zip(logged, json_lines((tmp_path / "p.jsonl").read_text()), strict=True):
        assert line["model"] == "imported:org/model"
        assert line["loglikelihoods"] == [float(value) for value, _ in row["filtered_resps"]]
        assert line["score"] == pytest.approx(row.get("acc_norm", row["acc"]))
