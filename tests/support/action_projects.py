"""A small project that expects tool calls, and a scripted Ollama that makes them."""

from dataclasses import replace

from studio.core.cases.call_text import calls_in_cell
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case
from studio.core.setup.recipe import Recipe
from studio.core.setup.tools import Tool
from tests.support.projects import check, echo_project, with_scenario
from tests.support.scripted_ollama import chunk, done, question, says


def tool(name, required=(), **properties):
    schemas = {key: {"type": it} if isinstance(it, str) else it for key, it in properties.items()}
    parameters = {"type": "object", "properties": schemas, "required": list(required)}
    return Tool(name, name.replace("_", " ").capitalize(), parameters)


LIGHT = tool("set_light", ["room", "on"], room="string", on="boolean", level="integer")
TIMER = tool("set_timer", ["minutes"], minutes="number", label="string")
KITCHEN = ("set_light", {"room": "kitchen", "on": True})
FIVE = ("set_timer", {"minutes": 5})
# What is asked, what is expected, and what "alpha" replies: calls, or a text.
ROWS = [
    ("Right", "set_light(room=kitchen, on=yes); set_timer(minutes=5)", [FIVE, KITCHEN]),
    ("Quiet", "(nothing)", "You are welcome."),
    ("Action", "set_timer(minutes=5)", [KITCHEN]),
    ("Arguments", "set_light(room=hall | the hall, on=yes)", [KITCHEN]),
    ("Missed", "set_timer(minutes=5)", "I cannot."),
    ("Needless", "(nothing)", [FIVE]),
]


def calls(*made):
    listed = [{"function": {"name": name, "arguments": given}} for name, given in made]
    return [chunk(message={"role": "assistant", "content": "", "tool_calls": listed}), done()]


def action_project(server=None, rows=ROWS, models=("ollama:alpha",)):
    if server:
        replies = {text: reply for text, _, reply in rows}
        server.capabilities = ["completion", "tools"]
        server.reply = lambda body: (
            says(reply) if isinstance(reply := replies[question(body)], str) else calls(*reply)
        )
    cases = tuple(Case(text, {"text": text}, calls=calls_in_cell(cell)) for text, cell, _ in rows)
    project = echo_project((), models, 1, Recipe((check("tool-call"),)))
    answer = AnswerFormat("tool-call")
    return with_scenario(project, cases=cases, answer=answer, tools=(LIGHT, TIMER))


def with_case(project, **changes):
    first, *rest = project.scenarios[0].cases
    return with_scenario(project, cases=(replace(first, **changes), *rest))
