"""A project with every kind of case, and a scripted model that can answer them all."""

import json
import random
from dataclasses import replace

from studio.core.setup.project import Case, Message
from studio.core.setup.recipe import Recipe
from studio.exchange.attachments import read_attachment
from studio.scoring.recipes import weighted
from tests.support.action_projects import FIVE, KITCHEN, ROWS, action_project, calls
from tests.support.files import scan, text_pdf
from tests.support.filling import team_project
from tests.support.improving import TOPICS
from tests.support.projects import echo_project, receipt_project, with_photos
from tests.support.scripted_ollama import chunk, done, question

CAPABILITIES = ["completion", "tools", "vision"]
# By these, a request shows that it holds a document or an earlier conversation.
DOCUMENT_TEXT, GREETING = "Refunds take", "Hello, is anyone there?"


def mixed_project(folder, size, repeats=1):
    """Each scenario has `size` different cases. The attached files are written to `folder`."""
    project = echo_project(
        [f"word {n}" for n in range(size)],
        ("ollama:alpha", "ollama:beta"),
        repeats,
        Recipe(weighted({"edit": 1, "exact": 1})),
    )
    plain, receipts = project.scenarios[0], receipt_project().scenarios[0]
    actions = action_project(rows=ROWS).scenarios[0]

    def like_plain(name, change):
        cases = tuple(change(n, case) for n, case in enumerate(plain.cases))
        return replace(plain, name=name, id=name, cases=cases)

    def tagged(n, case):
        return replace(case, wrong=("no",), tags={"kind": "ab"[n % 2]})

    def with_document(n, case):
        path = folder / f"{n}.pdf"
        text_pdf(path, f"{DOCUMENT_TEXT} {n} days.") if n % 5 else scan(path, (n, 0, 0), "blue")
        return read_attachment(path).put_in(case, "text")

    def with_turns(n, case):
        turns = (Message("user", GREETING), Message("assistant", f"Yes, at desk {n}."))
        return replace(case, history=turns * (1 + n % 4))

    def enlarged(scenario, name):
        few = scenario.cases
        cases = (
            Case(f"Case {n}", {"text": f"{c.values['text']} {n}"}, fields=c.fields, calls=c.calls)
            for n, c in zip(range(size), few * size, strict=False)
        )
        return replace(scenario, name=name, cases=tuple(cases))

    scenarios = (
        like_plain("Texts", tagged),
        replace(team_project(2 * size).scenarios[0], name="Labels"),
        enlarged(receipts, "Fields"),
        replace(with_photos(project, folder).scenarios[0], name="Pictures"),
        like_plain("Documents", with_document),
        like_plain("Conversations", with_turns),
        enlarged(actions, "Actions"),
    )
    return replace(project, scenarios=scenarios)


def mixed_reply(body):
    """It is the same for equal requests. Examples usually help, so Improve can prove a gain."""
    chance = random.Random(json.dumps(body, sort_keys=True))
    if body.get("tools") and chance.random() < 0.7:
        return calls(*chance.sample([FIVE, KITCHEN], chance.randint(1, 2)))
    examples = [each["content"] for each in body["messages"] if each["role"] == "assistant"]
    topics = [label for label, words in TOPICS.items() if any(w in question(body) for w in words)]
    sure = chance.random() < 0.8
    if examples and sure:
        text = examples[-1]
    elif topics and sure and body.get("logprobs"):  # so that a filled sheet has rows to trust
        text = json.dumps(topics[0])
    elif "format" in body:
        text = json.dumps(_example_of(body["format"], chance))
    else:
        text = question(body)[:40] + chance.choice(["", f" and {chance.randrange(10**6)}"])
    logprobs = [{"token": "x", "logprob": -0.01 if sure else -1.5}]
    return [chunk(text, logprobs=logprobs if body.get("logprobs") else None), done()]


def _example_of(schema, chance):
    if "anyOf" in schema:
        return _example_of(chance.choice(schema["anyOf"]), chance)
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if "properties" in schema:
        return {name: _example_of(each, chance) for name, each in schema["properties"].items()}
    if "items" in schema:
        return [_example_of(schema["items"], chance)]
    values = {"boolean": [True, False], "number": [3, 12.5], "integer": [3], "null": [None]}
    return chance.choice(values.get(str(schema.get("type")), ["Aldi", "2026-01-31", "Be brief."]))
