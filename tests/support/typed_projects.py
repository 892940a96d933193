"""Projects of labels, numbers and fields, with the replies that the scripted Ollama gives."""

import json
from dataclasses import replace

from studio.core.setup.answer_format import AnswerField, AnswerFormat
from studio.core.setup.model import Model
from studio.core.setup.project import Case
from studio.kinds.registry import KINDS
from tests.support.projects import echo_project, with_scenario
from tests.support.scripted_ollama import question, says

RECEIPT = AnswerFormat(
    "fields",
    fields=(AnswerField("company"), AnswerField("date", "date"), AnswerField("total", "number")),
    dates="day-first",
)


def typed_project(server, answer, rows, repeats=1, **prompt):
    """A row has what is expected, and then alpha's reply and perhaps beta's. A reply that is
    bytes is sent as it stands, and any other as JSON."""

    def reply(body):
        given = rows[int(question(body).split()[-1])][1 + ("beta" in body["model"])]
        return says(given.decode() if isinstance(given, bytes) else json.dumps(given))

    def case(n, expected):
        own = {"fields": expected} if isinstance(expected, dict) else {"expected": (expected,)}
        return Case(f"Case {n}", {"text": f"Text {n}"}, **own)

    server.reply = reply
    models = ("ollama:alpha", "ollama:beta")[: len(rows[0]) - 1]
    project = echo_project((), models, repeats, KINDS[answer.kind].default_recipe)
    return with_scenario(
        project,
        answer=answer,
        cases=tuple(case(n, row[0]) for n, row in enumerate(rows)),
        prompts=(replace(project.scenarios[0].prompts[0], **prompt),),
    )


def receipts(server, size=10, **options):
    """Alpha misreads the last two totals. Beta misreads every date, and every other company."""
    rows = []
    for n in range(size):
        right = {"company": f"Shop {n}", "date": "2026-01-03", "total": 1250.5}
        alpha = right | ({"total": 7} if n >= size - 2 else {})
        beta = right | {"date": "2026-03-01"} | ({"company": "<b>Cash</b>"} if n % 2 else {})
        rows.append((right | {"date": "03/01/2026", "total": "1,250.50"}, alpha, beta))
    return typed_project(server, RECEIPT, rows, **options)


def inbox(server, **options):
    """Alpha takes two of 20 for returns. Beta always says billing, which 10 are."""
    labels = ["billing"] * 10 + ["delivery"] * 6 + ["returns"] * 4
    rows = [(x, "returns" if n in (10, 11) else x, "billing") for n, x in enumerate(labels)]
    return typed_project(server, AnswerFormat("label"), rows, **options)


def quantised(server, **options):
    """The inbox with a smaller quantisation of alpha, which makes two mistakes of its own and
    avoids one of alpha's. Beta is the smallest."""
    project, sizes = inbox(server, **options), {"alpha:q8_0": 4, "alpha:q4_0": 2, "beta:latest": 1}
    server.models = {name: {"digest": name, "size": n * 10**8} for name, n in sizes.items()}
    server.loaded = [{"name": m, "size": n * 10**9, "size_vram": 10**9} for m, n in sizes.items()]
    usual, own = server.reply, {"Text 0": '"returns"', "Text 1": '"returns"', "Text 10": "delivery"}

    def reply(body):
        text = question(body)[question(body).rindex("Text") :]
        return says(own[text]) if "q4" in body["model"] and text in own else usual(body)

    server.reply = reply
    return replace(project, models=tuple(Model(f"ollama:{name}") for name in sizes))
