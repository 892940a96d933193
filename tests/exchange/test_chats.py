"""Files with a whole conversation in each row."""

import base64
import json
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from studio.core.setup.project import Case, Message
from studio.core.setup.tools import ExpectedCall, Tool
from studio.exchange.cases.reader import read_cases
from studio.exchange.cases.writer import export_cases
from studio.exchange.project_text.reader import read_project
from studio.exchange.project_text.writer import case_data, write_project
from studio.kinds.registry import kind_of
from studio.kinds.switching import notes_on_actions, with_imported_cases, with_kind
from studio.store.project_file import ProjectFile
from tests.support.action_projects import action_project
from tests.support.files import picture as picture_file
from tests.support.projects import echo_project

CHAT = Path(__file__).parent / "misread" / "chat.jsonl"
EARLIER = (Message("user", "Where is my parcel?"), Message("assistant", "What is its number?"))
LIGHT = Tool("light", "Switch", {"type": "object", "properties": {"level": {"type": "integer"}}})
TOOLS = [
    {
        "type": "function",
        "function": {"name": "light", "description": "Switch", "parameters": LIGHT.parameters},
    }
]
CALL = {"id": "1", "function": {"name": "light", "arguments": '{"level": 3}'}}


def chat(*texts, system=None, **more):
    roles = ("user", "assistant") * len(texts)
    opening = [{"role": "system", "content": system}] if system else []
    turns = (
        each if isinstance(each, dict) else {"role": role, "content": each}
        for role, each in zip(roles, texts, strict=False)
    )
    return {"messages": [*opening, *turns], **more}


def written(path, *rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def data_uri():
    Image.new("RGB", (8, 8), "red").save(content := BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()


@pytest.fixture
def started(cli):
    def scenario(*rows, options=()):
        status, _, said = cli(
            "new", "p.evalstudio", "--table", written(Path("a.jsonl"), *rows), *options
        )
        assert status == 0, said
        file = ProjectFile.open(Path("p.evalstudio"))
        file.close()
        return file.project.scenarios[0], said

    return scenario


def sent(scenario, case=0):
    question = kind_of(scenario).question(scenario, scenario.prompts[0], scenario.cases[case])
    return [(message.role, message.content) for message in question.messages]


def test_a_chat_is_earlier_turns_a_question_and_an_expected_answer():
    [case], _ = read_cases(CHAT)
    assert (case.history, case.values, case.expected) == (
        EARLIER,
        {"question": "It is 4471."},
        ("It arrives on Monday.",),
    )
    assert read_cases(CHAT, ["text"])[0][0].values == {"text": "It is 4471."}
    # A prompt that goes through the messages itself gets them as they are.
    looped = read_cases(CHAT, ["messages"])[0][0].values["messages"]
    assert json.loads(looped) == json.loads(CHAT.read_text())["messages"]


def test_other_spellings_of_the_same_chat(tmp_path):
    messages = json.loads(CHAT.read_text())["messages"]
    speakers = {"user": "human", "assistant": "gpt"}
    share_gpt = [{"from": speakers[m["role"]], "value": m["content"]} for m in messages]
    in_parts = [m | {"content": [{"type": "text", "text": m["content"]}]} for m in messages]
    cell = json.dumps(messages).replace('"', '""')
    for name, text in (
        ("a.json", json.dumps([{"conversations": share_gpt}], indent=1)),
        ("a.json", json.dumps({"messages": in_parts}, indent=1)),
        ("a.json", json.dumps(messages)),
        ("a.jsonl", json.dumps({"prompt": messages[:3], "completion": messages[3:]})),
        ("a.jsonl", json.dumps({"input": messages[:3], "expected": messages[3]["content"]})),
        (
            "a.jsonl",
            json.dumps(
                {
                    "history": messages[:2],
                    "question": "It is 4471.",
                    "answer": "It arrives on Monday.",
                }
            ),
        ),
        ("a.csv", f'messages\n"{cell}"\n'),
    ):
        (tmp_path / name).write_text(text)
        [case], _ = read_cases(tmp_path / name)
        assert replace(case, id="") == replace(read_cases(CHAT)[0][0], id="")


def test_a_shared_system_message_becomes_the_prompt(started):
    scenario, _ = started(
        chat("a", "b", "c", "Yes, at noon.", system="Be kind."), chat("c", "No.", system="Be kind.")
    )
    assert scenario.prompts[0].messages[0] == Message("system", "Be kind.")
    assert sent(scenario) == [
        ("system", "Be kind."),
        ("user", "a"),
        ("assistant", "b"),
        ("user", "c"),
    ]
    assert (scenario.answer.kind, scenario.cases[0].values) == ("text", {"question": "c"})


def test_different_system_messages_stay_with_their_cases(started):
    scenario, _ = started(chat("q", "a", system="Be {{brief}}."), chat("q", "b c"))
    assert sent(scenario) == [("system", "Be {{brief}}."), ("user", "q")]
    assert sent(scenario, 1) == [("user", "q")]


def test_a_prompt_that_would_not_send_the_system_message_is_remarked_on(tmp_path):
    _, notes = read_cases(written(tmp_path / "a.jsonl", chat("q", "a", system="S")), ["text"])
    assert "To send “instructions” as well" in " ".join(notes)


def test_a_label_beside_the_chat_can_be_what_is_expected(started):
    rows = (chat("hi", "hello", f"q{n}", label=("billing", "other")[n % 2]) for n in range(4))
    scenario, _ = started(*rows, options=("--ask", "question", "--expect", "label"))
    assert (scenario.answer.kind, len(scenario.cases[1].history)) == ("label", 2)


def test_calls_become_expected_calls_and_an_answer_in_words_expects_none(tmp_path):
    called = {"role": "assistant", "content": None, "tool_calls": [CALL]}
    result = {"role": "tool", "tool_call_id": "1", "content": "ok"}
    share_gpt = [
        {"from": "human", "value": "Dim"},
        {"from": "function_call", "value": '{"name": "light", "arguments": {"level": 3}}'},
    ]
    rows = (
        chat("Dim", called, tools=TOOLS),
        chat("Dim", called, result, "Done", tools=TOOLS),
        {"messages": share_gpt, "tools": json.dumps([TOOLS[0]["function"]])},
        chat("Hello", "Hi", tools=TOOLS),
    )
    cases, notes = read_cases(written(tmp_path / "a.jsonl", *rows))
    assert [c.calls for c in cases] == [(ExpectedCall("light", {"level": [3]}),)] * 3 + [()]
    assert all(case.tools == (LIGHT,) for case in cases)
    assert notes[-1] == (
        "Left out of the chats: the results of tools (1) and messages after the expected calls (1)."
    )


def chats_with_calls(tmp_path):
    called = {"role": "assistant", "content": "On it.", "tool_calls": [CALL]}
    rows = (chat("Dim", called, tools=TOOLS), chat("Thanks", "You are welcome.", tools=TOOLS))
    return read_cases(written(tmp_path / "a.jsonl", *rows), ["text"])[0]


@pytest.mark.parametrize("project", [action_project(), echo_project()])
def test_imported_calls_are_kept_and_make_the_scenario_one_of_actions(tmp_path, project):
    scenario = with_imported_cases(project.scenarios[0], chats_with_calls(tmp_path))
    assert [c.calls for c in scenario.cases] == [(ExpectedCall("light", {"level": [3]}),), ()]
    assert (scenario.answer.kind, list(scenario.recipe.shares)) == ("tool-call", ["tool-call"])


def test_imported_calls_are_set_aside_among_expected_texts(tmp_path):
    project, new = echo_project(), chats_with_calls(tmp_path)
    [before] = project.scenarios
    after = with_imported_cases(before, before.cases + new)
    assert "only if the kind of answer is Actions" in notes_on_actions(before, after, new)[0]
    assert with_kind(after, "tool-call").cases[-2].calls == new[0].calls
    write_project(project.with_scenario(after), tmp_path / "p.yaml")
    read = read_project(tmp_path / "p.yaml")
    assert (read.project.scenarios[0], "sent only with" in read.notes[0]) == (after, True)


def test_a_tool_that_a_project_could_not_hold_is_listed(tmp_path):
    tools = [{"name": "set timer"}, {"name": "light", "inputSchema": LIGHT.parameters}]
    [case], notes = read_cases(written(tmp_path / "a.jsonl", chat("q", "a", tools=tools)))
    assert case.tools == (replace(LIGHT, description=""),)
    assert "“set timer”: Use only letters" in notes[-1]


@pytest.mark.parametrize("named", [{"image": "a.jpg"}, {"images": ["a.jpg"]}])
def test_a_picture_that_is_named_beside_the_chat_is_sent(started, named):
    picture_file(Path("a.jpg"))
    scenario, _ = started(chat("<image>\nHi", "Hello", "Which colour?", "It is red.", **named))
    *earlier, last = (
        kind_of(scenario).question(scenario, scenario.prompts[0], scenario.cases[0]).messages
    )
    assert (earlier[0].content, last.content, len(last.pictures)) == ("Hi", "Which colour?", 1)


def test_pictures_in_the_question_are_attached_and_the_rest_is_listed(started):
    def asking(*parts):
        return {"role": "user", "content": [{"type": "text", "text": "What?"}, *parts]}

    def picture(url):
        return {"type": "image_url", "image_url": {"url": url}}

    scenario, said = started(
        chat(asking(picture(data_uri())), "Red."),
        chat(asking(picture("https://example.invalid/a.png")), "Blue."),
        chat(asking({"type": "input_audio"}), "Noise.", "Thanks"),
        {"messages": [{"role": "assistant", "content": "Hello"}]},
    )
    [message] = kind_of(scenario).conversation(scenario, scenario.prompts[0], scenario.cases[0])
    assert (message.content, [each.width for each in message.pictures]) == ("What?", [8])
    assert (sent(scenario, 1), len(scenario.cases)) == ([("user", "What?")], 2)
    for words in (
        "1 row with a picture that is only named, and is not in the file: 2.",
        "1 row without a message from the user: 4.",
        "“input_audio” (1)",
        "messages after the last answer (1)",
    ):
        assert words in said


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl"])
def test_exported_cases_bring_their_conversations_back(tmp_path, name):
    calls = (ExpectedCall("light", {"level": [3, ""]}),)
    cases = (
        Case("A", {"q": "a"}, ("b",), history=(*EARLIER, Message("system", ' "x"\r\n'))),
        Case("B", {"q": "b"}, tools=(LIGHT,), calls=calls),
        Case("C", {"q": "c"}, calls=()),
    )
    if name == "a.jsonl":
        cases = cases[:1]
        written(tmp_path / name, *map(case_data, cases))
    else:
        export_cases(cases, tmp_path / name)
    back = read_cases(tmp_path / name)[0]
    assert [replace(c, id="") for c in back] == [replace(c, id="") for c in cases]
