"""What a project file holds, read with SQLite alone."""

import shutil
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

# Once such a row is stored, it must stay as it is.
KEPT = {
    "answer rows": "SELECT * FROM answers",
    "results": 'SELECT run_id, scenario, prompt, model, "case", repeat, answer_id FROM results',
    "scores": "SELECT * FROM run_metrics",
    "finished runs": "SELECT id FROM runs WHERE finished",
    "prompt rows": "SELECT * FROM prompts",
    "cases": "SELECT * FROM cases",
    "attachments": "SELECT * FROM attachments",
    "held-back cases": "SELECT * FROM case_splits",
    "attempts": "SELECT * FROM final_tests",
}
# These leave out ids and times, so they are equal whenever the same work has been finished.
COMPARABLE = {
    "answers": "SELECT request, repeat, status, text, calls, lowest_logprob FROM answers",
    "latest run": """SELECT scenario, model, "case", repeat, status, answer, json(metrics)
        FROM run_answers WHERE run_id = (SELECT max(id) FROM runs)""",
    "unfinished runs": "SELECT 1 FROM runs WHERE NOT finished",
    "prompts": "SELECT name, messages, reasons, nearest_examples, greedy, made_from FROM prompts",
} | {name: KEPT[name] for name in ("cases", "attachments", "held-back cases", "attempts")}


def stored_rows(path):
    """Check that the file is whole, and return the rows of each query by its name.

    It reads a copy, so that rolling back an interrupted commit is left to the app.
    """
    with tempfile.TemporaryDirectory() as scratch:
        for each in path.parent.glob(f"{path.name}*"):
            shutil.copy(each, scratch)
        with closing(sqlite3.connect(Path(scratch, path.name))) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
            return {name: Counter(db.execute(sql)) for name, sql in (KEPT | COMPARABLE).items()}
