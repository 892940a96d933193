"""The commands and their options."""

import argparse
from pathlib import Path

from studio import __version__

# Each is the function of its name in the module given here.
COMMANDS = {
    "new": "files",
    "cases": "files",
    "export": "files",
    "models": "models",
    "run": "run",
    "rescore": "run",
    "compare": "compare",
    "probe": "compare",
    "score": "score",
    "audit": "audit",
    "ratings": "ratings",
    "improve": "improve",
    "apply": "apply",
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="eval-studio",
        description="Find out which local language model is best at your task. "
        "Without a command, or with only a project's path, the window opens.",
        epilog="Exit status: 0 done; 1 a score under its threshold, with --check; 2 bad input; "
        "3 some answers failed.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name not in ("cases", "models", "score"):
            added.add_argument("project", type=Path, metavar="PROJECT")
        return added

    new = command("new", "Make a project file.")
    new.add_argument(
        "--from",
        dest="source",
        help="project YAML, a .prompty file, a promptfoo config, a harness log or an "
        "example's name; with --benchmark, its original files",
    )
    new.add_argument(
        "--benchmark",
        choices=("mmlu", "arc", "hellaswag", "truthfulqa", "gsm8k", "bfcl"),
        action="append",
        help="a public benchmark; may be repeated",
    )
    new.add_argument("--shots", type=int, metavar="N", help="solved examples before each question")
    new.add_argument(
        "--sample", type=int, metavar="N", help="only N questions, drawn evenly from the subjects"
    )
    new.add_argument(
        "--cases", type=Path, metavar="TABLE", help="take the scenario's cases from this table"
    )

    new.add_argument(
        "--table",
        type=Path,
        metavar="SHEET",
        help="start from this spreadsheet, working out the kind of answer and a first prompt",
    )
    for flag, purpose in (("--ask", "go to the model"), ("--expect", "hold the right answers")):
        new.add_argument(
            flag, nargs="+", action="extend", metavar="COLUMN", help=f"the columns that {purpose}"
        )
    new.add_argument("--instructions", metavar="TEXT", help="what to do, in a sentence")
    new.add_argument(
        "--kind",
        choices=("label", "number", "fields", "text", "tool-call"),
        help="instead of the guess",
    )
    new.add_argument(
        "--dates", choices=("day-first", "month-first"), help="where the dates do not show it"
    )
    new.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="where the numbers do not show it"
    )

    cases = command("cases", "Print a table's cases as they are read, one JSON object a line.")
    cases.add_argument("table", type=Path, metavar="TABLE", help="or a folder of documents")
    for reads_a_table in (new, cases):
        reads_a_table.add_argument(
            "--sheet", default="", metavar="NAME", help="which sheet of a workbook"
        )

    models = command("models", "List the models that can be run or downloaded, with their specs.")
    models.add_argument("--json", action="store_true", help="print them as a JSON list")

    run = command("run", "Run a project, or finish its interrupted run.")
    run.add_argument(
        "--model",
        action="append",
        metavar="SPEC",
        help="llama:PATH_OR_HUB_FILE, ollama:NAME, builtin:HUB_ID_OR_PATH or openai:NAME@BASE_URL, "
        "instead of the ticked models; may be repeated",
    )
    run.add_argument("--repeats", type=int, metavar="N", help="answers for each case, 1 to 100")
    run.add_argument(
        "--stop-when-clear",
        action="store_true",
        help="spend repeats only where they could change the ranking",
    )
    fewer = run.add_mutually_exclusive_group()
    fewer.add_argument(
        "--sample",
        type=int,
        metavar="N",
        help="only N cases of each scenario, drawn evenly over labels and groups",
    )
    fewer.add_argument("--limit", type=int, metavar="N", help="only each scenario's first N cases")
    run.add_argument(
        "--only-scorable", action="store_true", help="leave out cases that would get no score"
    )
    run.add_argument("--temperature", type=float, metavar="T", help="for every model, 0 to 2")
    run.add_argument("--max-tokens", type=int, metavar="N", help="the length limit of an answer")
    run.add_argument(
        "--check", action="store_true", help="exit 1 if a score is under its threshold"
    )
    run.add_argument("--json", action="store_true", help="print the results as one JSON object")

    rescore = command("rescore", "Score the latest run again, by today's answers and recipes.")
    compare = command("compare", "Say what changed between two runs, and whether it is luck.")
    probe = command("probe", "Ask the latest run's questions in ways that should not matter.")
    compare.add_argument("runs", type=int, nargs="*", metavar="RUN", help="by default the last two")
    for each in (compare, probe):
        each.add_argument("--json", action="store_true", help="print the results as a JSON list")

    improve = command("improve", "Search for a better prompt, and prove it on held-back cases.")
    improve.add_argument("--model", required=True, metavar="SPEC", help="the model to improve for")
    improve.add_argument("--rewriter", metavar="SPEC", help="a model that rewrites instructions")
    improve.add_argument("--scenario", metavar="NAME", help="by default the first")
    improve.add_argument("--prompt", metavar="NAME", help="to start from; by default the first")
    improve.add_argument(
        "--budget", type=int, metavar="ANSWERS", help="the most to ask for; 400 by default"
    )
    improve.add_argument("--json", action="store_true", help="print the result as one JSON object")

    apply = command("apply", "Fill a sheet with a model's answers, and mark the doubtful rows.")
    apply.add_argument("table", type=Path, metavar="SHEET", help="or a folder of documents")
    apply.add_argument("out", type=Path, metavar="OUT", help="the new file")
    apply.add_argument("--scenario", metavar="NAME", help="by default the first")
    apply.add_argument("--model", metavar="SPEC", help="or lookup; by default the latest leader")
    apply.add_argument("--prompt", metavar="NAME", help="by default the model's best")
    apply.add_argument("--sheet", default="", metavar="NAME", help="which sheet of a workbook")
    apply.add_argument(
        "--accuracy", type=float, default=0.95, metavar="SHARE", help="wanted of unmarked rows"
    )
    apply.add_argument("--skip-labelled", action="store_true", help="do not ask about those rows")
    apply.add_argument("--json", action="store_true", help="print the counts as one JSON object")

    for each in (run, rescore, probe, improve, apply):
        each.add_argument(
            "--parallel", type=int, metavar="N", help="requests at a time to each server"
        )
        each.add_argument(
            "--allow-server",
            action="append",
            default=[],
            metavar="URL",
            help="agree to use a server that the project names; may be repeated",
        )
        each.add_argument(
            "--key-variable",
            default="",
            metavar="NAME",
            help="the environment variable with the key for the servers named here",
        )

    score = command("score", "Score a table of answers and expected answers.")
    score.add_argument("answers", type=Path, metavar="ANSWERS")
    score.add_argument(
        "--metric", action="append", required=True, metavar="NAME[=WEIGHT]", help="may be repeated"
    )
    score.add_argument(
        "--cleanup", action="append", default=[], metavar="NAME", help="may be repeated"
    )
    score.add_argument(
        "--encoder", default="roberta-large", metavar="NAME", help="what BERTScore reads with"
    )

    audit = command("audit", "Look for flaws in a project's cases.")
    audit.add_argument("--json", action="store_true", help="print the findings as a JSON list")

    ratings = command("ratings", "Write a blind sheet for a colleague to rate, or read it back.")
    way = ratings.add_mutually_exclusive_group(required=True)
    way.add_argument("--out", type=Path, metavar="SHEET", help="the .xlsx workbook to write")
    way.add_argument("--in", dest="filled", type=Path, metavar="SHEET", help="a filled sheet")
    ratings.add_argument(
        "--count", type=int, metavar="N", help="answers to draw; by default 20 a model"
    )
    ratings.add_argument("--rater", metavar="NAME", help="who filled the sheet")

    for reads_a_table in (new, cases, apply, score, ratings):
        reads_a_table.add_argument(
            "--encoding",
            default="",
            metavar="NAME",
            help="of a table in a text file, such as cp1250, instead of the guess",
        )

    export = command(
        "export",
        "Write the latest run as .jsonl, .csv, .xlsx, .html or .pdf, or the project as .yaml.",
    )
    export.add_argument("out", type=Path, metavar="OUT")
    return parser
