"""promptfoo configs must ask and pass what they would in promptfoo, or say what is left out."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.setup.tools import ExpectedCall, Tool
from studio.exchange.project_import import read_source
from studio.exchange.project_text.writer import write_project
from studio.kinds.registry import kind_of
from studio.running.measurer import InMemoryCache, Measurer
from studio.scoring.scores import score_of
from tests.support.scripted_ollama import says

FILES = Path(__file__).parent / "misread" / "promptfoo"


@pytest.fixture
def read(tmp_path):
    def source(text, **beside):
        for name, content in {"config.yaml": text, **beside}.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        return read_source(str(tmp_path / "config.yaml"))

    return source


def fault(name):
    return read_source(str(FILES / f"{name}.yaml"))


def question(source, prompt=0, case=0, scenario=0):
    its = source.project.scenarios[scenario]
    return kind_of(its).question(its, its.prompts[prompt], its.cases[case])


def sent(source, **which):
    return [(message.role, message.content) for message in question(source, **which).messages]


def passes(source, reply):
    """Whether the reply passes each case."""
    [scenario] = source.project.scenarios
    with closing(Measurer(InMemoryCache(), Servers(), JobControl())) as measurer:
        found = measurer.measure_texts(scenario, [(case, reply) for case in scenario.cases])
    return [
        score_of(each, scenario.recipe, case).passes(scenario.recipe.threshold)
        for each, case in zip(found, scenario.cases, strict=True)
    ]


def test_an_object_is_compared_as_json():
    source = fault("equals-object")
    assert passes(source, '{"n":2,"city":"Oslo"}') == [True]
    for wrong in ('{"city":"Oslo","n":"2"}', '{"city":"Oslo","n":2,"x":1}', "Oslo"):
        assert passes(source, wrong) == [False]


def test_each_test_keeps_its_own_comparison_and_threshold(cli, server, read):
    server.reply = lambda body: says("color")
    cli("new", "p.evalstudio", "--from", FILES / "own-thresholds.yaml")
    report = json.loads(cli("run", "p.evalstudio", "--model", "ollama:alpha", "--json")[1])
    assert report["scenarios"][0]["results"][0]["score"] == 1
    assert [chat["options"]["temperature"] for chat in server.chats[-2:]] == [0, 0]
    assert passes(fault("own-thresholds"), "colr") == [False, True]
    assert passes(fault("own-thresholds"), "col") == [False, False]
    source = read(
        'prompts: ["{{q}}"]\ntests: file://t.csv',
        **{"t.csv": "q,__expected\na,rouge-n(0.4):red car\nb,rouge-n:red car\n"},
    )
    assert passes(source, "red bus") == [True, False]


def test_thresholds_and_schemas_survive_project_text(read, tmp_path):
    source = read(
        'prompts: ["a"]\ntests: [{assert: [{type: bleu, value: a b, threshold: 0.3},'
        " {type: is-json, value: {type: array, minItems: 1}}]}]"
    )
    write_project(source.project, tmp_path / "p.yaml")
    assert read_source(str(tmp_path / "p.yaml")).project.scenarios == source.project.scenarios


def test_variables_within_variables(read):
    assert sent(fault("variable-in-variable")) == [("user", "Greet Ada")]
    source = read(
        'prompts: ["{{a}}"]\n'
        'tests: [{vars: {a: "{{b}} {{a}} {{other}}", b: "{{c | upper}}!", c: x}}]'
    )
    assert sent(source) == [("user", "X! {{a}} {{other}}")]


def test_patterns_of_files_and_tables_of_prompts(read, tmp_path):
    assert [case.values for case in fault("variable-glob").project.scenarios[0].cases] == [
        {"text": "The lamp came late."},
        {"text": "The desk came broken."},
    ]
    prompts = fault("prompts-table").project.scenarios[0].prompts
    assert [(p.name, p.messages[0].content) for p in prompts] == [
        ("Brief", "Answer briefly: {{q}}"),
        ("Long", "Answer at length: {{q}}"),
    ]
    (tmp_path / "more" / "deep").mkdir(parents=True)
    source = read(
        "prompts: file://list.yaml\ntests: [{vars: {q: 'file://more/**/*.txt'}}]",
        **{
            "list.yaml": "- file://lines.jsonl\n- {raw: 'C {{q}}', label: C}",
            "lines.jsonl": '[{"role": "user", "content": "A"}]\n[{"role": "user", "content": "B"}]',
            "more/a.txt": "a",
            "more/deep/b.txt": "b",
        },
    )
    assert [sent(source, prompt=n, case=1)[0][1] for n in range(3)] == ["A", "B", "C b"]
    with pytest.raises(InputError, match="fits no file"):
        read("prompts: [a]\ntests: [{vars: {q: 'file://none/*.txt'}}]")


def test_chats_in_the_config_itself(read):
    chat = [("system", "Be brief."), ("user", "hi")]
    assert sent(fault("inline-chat")) == chat
    in_yaml = "- role: system\n      content: Be brief.\n    - role: user\n      content: '{{q}}'"
    assert sent(read(f"prompts:\n  - |\n    {in_yaml}\ntests: [{{vars: {{q: hi}}}}]")) == chat


TALK = """
prompts: [file://chat.json]
tests:
  - vars:
      rules: Be "kind".
      q: "Well,\\nthen?"
      talk: [{role: user, content: 'Say "hi"'}, {role: assistant, content: "Hi\\nthere"}]
"""
HEAD = '[{"role": "system", "content": {{ rules | dump }}},'
TAIL = '{"role": "user", "content": {{q | dump}} }]'


@pytest.mark.parametrize(
    "middle",
    [
        '{% for m in talk %}{"role": "{{m.role}}", "content": "{{m["content"]}}"},{% endfor %}',
        '{% for m in talk %}{"role": {{m.role|dump}}, "content": {{m.content|dump}} },{% endfor %}',
        "{% for m in talk %}{{ m | dump }}{% if not loop.last %},{% endif %}{% endfor %},",
    ],
)
def test_a_loop_in_a_json_chat_gives_earlier_turns(read, middle):
    source = read(TALK, **{"chat.json": HEAD + middle + TAIL})
    assert sent(source) == [
        ("system", 'Be "kind".'),
        ("user", 'Say "hi"'),
        ("assistant", "Hi\nthere"),
        ("user", "Well,\nthen?"),
    ]
    assert source.notes == []


def test_a_whole_chat_in_a_variable_and_a_prompt_without_one(read):
    source = read(
        'prompts: ["{{talk | dump}}", "{{n | dump}} {{q | dump}}"]\n'
        "tests: [{vars: {q: x, n: [1, {a: true}], talk: [{role: user, content: a},"
        " {role: assistant, content: b}, {role: user, content: c}]}}]"
    )
    assert sent(source) == [("user", "a"), ("assistant", "b"), ("user", "c")]
    assert sent(source, scenario=1) == [("user", '[1,{"a":true}] "x"')]
    assert "2 tasks" in source.notes[0]


def test_scenarios_and_references(read):
    source = read(
        """
prompts: ["{{word}} in {{language}}"]
assertionTemplates:
  short: {type: word-count, value: {max: 1}}
scenarios:
  - description: Greetings
    config:
      - vars: {language: French, hello: Salut}
      - $ref: "more.yaml#/german"
    tests:
      - vars: {word: Hi}
        assert: [{type: equals, value: "{{hello}}"}, {$ref: "#/assertionTemplates/short"}]
      - {vars: {word: Bye}, assert: [{$ref: "#/nowhere"}]}
""",
        **{"more.yaml": "german: {vars: {language: German, hello: Hallo}}"},
    )
    cases = source.project.scenarios[0].cases
    assert [(sent(source, case=n)[0][1], *c.expected) for n, c in enumerate(cases)] == [
        ("Hi in French", "Salut"),
        ("Bye in French",),
        ("Hi in German", "Hallo"),
        ("Bye in German",),
    ]
    assert ([e.metric for e in cases[0].checks], cases[0].tags) == (
        ["exact", "length"],
        {"scenario": "Greetings"},
    )
    assert ": the $ref #/nowhere (2 times)." in source.notes[-1]


def test_references_stay_within_the_folder_and_within_limits(read):
    with pytest.raises(InputError, match="outside its folder"):
        read("prompts: [a]\ntests: [{$ref: ../other.yaml}]")
    levels = (f"a{n}: " + json.dumps([{"$ref": f"#/a{n + 1}"}] * 9) for n in range(4))
    with pytest.raises(InputError, match="repeat more than the limit"):
        read("\n".join(["prompts: [a]", *levels, f"a4: {'x' * 100_000}"]))


def test_a_providers_own_prompts_and_the_default_temperature(read):
    source = read(
        """
prompts: [{raw: a, label: A}, {raw: b, label: B}, {raw: c, label: C}]
providers: file://providers.yaml
""",
        **{
            "providers.yaml": "- {id: 'ollama:x', prompts: [A]}\n"
            "- {id: 'ollama:y', prompts: [A, B], config: {temperature: 0.5}}"
        },
    )
    assert [p.enabled for p in source.project.scenarios[0].prompts] == [True, True, False]
    assert [model.settings.temperature for model in source.project.models] == [0, 0.5]
    assert "ollama:x also answers “B”" in source.notes[1]


SCHEMA = (
    "{type: object, required: [n], properties: {n: {type: integer}}, additionalProperties: false}"
)


def test_is_json_with_a_schema(read):
    source = read(
        "prompts: [a]\ntests:\n- assert: [{type: is-json, value: 'file://s.yaml'}]\n"
        f"- assert: [{{type: contains-json, value: {SCHEMA}}}]",
        **{"s.yaml": SCHEMA},
    )
    assert passes(source, '{"n": 1}') == [True, True]
    assert passes(source, 'Here: {"n": 1}') == [False, True]
    assert passes(source, '{"n": 1, "m": 2}') == passes(source, '{"n": "1"}') == [False, False]


def test_a_format_holds_the_models_to_fields(read):
    config = "prompts: [a]\nproviders: [{id: 'ollama:x', config: {format: %s}}]\n"
    tests = "tests: [{assert: [{type: equals, value: {n: 2}}]}, {assert: [{type: is-json}]}]"
    for given in (SCHEMA, "json"):
        source = read(config % given + tests)
        assert list(question(source).output_schema["properties"]) == ["n"]
        assert (passes(source, '{"n": 2}'), passes(source, '{"n": 3}')) == (
            [True] * 2,
            [False, True],
        )
    assert (
        "the format (“n” uses “minimum”"
        in read(config % SCHEMA.replace("integer", "integer, minimum: 0")).notes[-1]
    )


def test_pictures(read, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    parts = [
        {"type": "text", "text": "What?"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,{{photo}}"}},
    ]
    source = read(
        "prompts: [file://chat.json]\n"
        "tests: [{vars: {photo: ['file://a.png', 'https://example.invalid/b.png']}}]",
        **{"chat.json": json.dumps([{"role": "user", "content": parts}])},
    )
    [message] = question(source).messages
    assert (message.content, [picture.width for picture in message.pictures]) == ("What?", [8])
    assert [case.enabled for case in source.project.scenarios[0].cases] == [True, False]
    assert "a picture on the web" in source.notes[-1]


def test_tools_make_a_scenario_of_actions(read):
    source = read(
        """
prompts: ["{{q}}"]
providers: [{id: "ollama:chat:x", config: {tools: "file://tools.yaml"}}]
tests:
  - vars: {q: a}
    assert:
      - {type: equals, value: [{function: {name: count, arguments: '{"n": 2}'}}]}
      - {type: javascript, value: "output[0]"}
  - {vars: {q: b}, assert: [{type: tool-call-f1, value: [count]}]}
  - {vars: {q: c}}
""",
        **{"tools.yaml": f"- {{type: function, function: {{name: count, parameters: {SCHEMA}}}}}"},
    )
    [tool] = question(source).tools
    assert tool == Tool("count", "", tool.parameters | {"additionalProperties": False})
    assert [case.calls for case in source.project.scenarios[0].cases] == [
        (ExpectedCall("count", {"n": [2]}),),
        (ExpectedCall("count"),),
        None,
    ]
    assert "expected in 1 case" in source.notes[0]


def test_tool_call_f1_allows_any_arguments_and_a_provider_without_tools_is_remarked_on(read):
    source = read(
        """
prompts: ["{{q}}"]
providers:
  - {id: "ollama:chat:x", config: {tools: [{name: f, parameters: {properties: {a: {}}}}]}}
  - ollama:chat:y
tests: [{vars: [v.yaml], assert: [{type: tool-call-f1, value: [f]}]}]
""",
        **{"v.yaml": "q: Hello"},
    )
    [case] = source.project.scenarios[0].cases
    assert (case.values, case.calls) == (
        {"q": "Hello"},
        (ExpectedCall("f", {"a": ["(anything)", ""]}),),
    )
    assert source.notes == ["The providers have different tools. Every model is offered them all."]
