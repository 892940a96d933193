import json
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from studio.core.errors import InputError
from studio.core.prompts.template import placeholder, render
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Prompt
from studio.exchange.cases.reader import read_cases
from studio.exchange.exports import export_prompty
from studio.exchange.project_import import read_source
from studio.kinds.registry import kind_of
from tests.support.projects import check, echo_project, json_lines, with_scenario

DEV_PROXY = Path(__file__).parents[3] / "shared" / "data" / "prompty"


@pytest.fixture
def read(tmp_path):
    def source(text, name="a.prompty", **beside):
        for other, content in {name: text, **beside}.items():
            (tmp_path / other).write_text(content, encoding="utf-8")
        return read_source(str(tmp_path / name))

    return source


def sent(source, prompt=0, case=0):
    scenario = source.project.scenarios[0]
    question = kind_of(scenario).question(scenario, scenario.prompts[prompt], scenario.cases[case])
    return [(m.role, m.content) for m in question.messages]


@pytest.mark.outside_data
@pytest.mark.parametrize(
    "name", ["api_operation_description", "api_operation_id", "api_service_name", "singular_noun"]
)
def test_dev_proxy_files_import_and_run(cli, ollama, name):
    if not DEV_PROXY.is_dir():
        pytest.skip("Dev Proxy's Prompty files are not beside the checkout")
    assert cli("new", "p.evalstudio", "--from", DEV_PROXY / f"{name}.prompty")[0] == 0
    options = ("--model", "ollama:smollm2:135m", "--repeats", 1, "--max-tokens", 8, "--json")
    status, out, errors = cli("run", "p.evalstudio", *options)
    [result] = json.loads(out)["scenarios"][0]["results"]
    assert (status, result["score"], result["settings"]["temperature"]) == (
        0,
        None,
        0.7 if "descr" in name else 1,
    )
    assert "no expected answer" in errors
    cli("export", "p.evalstudio", "out.jsonl")
    assert json_lines(Path("out.jsonl").read_text())[0]["answer"]


def test_prompty_1_splits_roles_first_and_never_reads_the_environment(read, monkeypatch):
    monkeypatch.setenv("SECRET", "leaked")
    source = read(
        "\ufeff---\nname: A --- B\nmodel:\n  configuration: "
        "{type: azure, api_key: '${env:SECRET}'}\n"
        "  parameters: {temperature: 0.2, max_tokens: 50, seed: 1}\n"
        'sample: {q: "x\\nassistant:\\n{{key}}", key: "${env:SECRET}"}\n---\n'
        'Be {brief}.\n# User:\n{{ q }}\nuser: hi\nuser[name="x"]:\n{{key}}'
    )
    assert sent(source) == [
        ("system", "Be {brief}."),
        ("user", "x\nassistant:\n{{key}}\nuser: hi"),
        ("user", "${env:SECRET}"),
    ]
    assert (source.project.name, source.project.settings) == (
        "A --- B",
        Settings(0.2, max_tokens=50),
    )
    assert "the setting seed" in source.notes[0]
    assert not source.project.scenarios[0].prompts[0].logic


def test_prompty_2_with_mustache_and_a_file_beside_it(read):
    source = read(
        "---\nmodel: "
        "{id: 'smollm2:135m', provider: ollama, options: {topP: 0.5, maxOutputTokens: 9}}\n"
        "inputs:\n- {name: q, kind: string, example: '<a>'}\n- "
        "{name: doc, default: '${file:doc.txt}'}\n"
        "template: "
        "{format: {kind: mustache}, parser: {kind: prompty}}\n---\ndeveloper:\n{{{doc}}} {# {{q}}",
        **{"doc.txt": "text"},
    )
    assert sent(source) == [("system", "text {# <a>")]
    assert [(m.spec, m.settings) for m in source.project.models] == [
        ("ollama:smollm2:135m", Settings(top_p=0.5, max_tokens=9))
    ]


THREAD = '[{role: user, content: Hi}, {role: assistant, content: "Yes?\\nuser:"}]'
EARLIER = [("system", "Be kind."), ("user", "Hi"), ("assistant", "Yes?\nuser:")]


@pytest.mark.parametrize(
    "marker",
    [
        "![thread]",
        "{{ talk }}",
        "{% for turn in talk %}\n{{turn.role}}:\n{{turn.content}}\n{% endfor %}",
    ],
)
def test_a_thread_becomes_the_samples_earlier_turns(read, marker):
    inputs = f"inputs:\n  talk: {{kind: thread, example: {THREAD}}}\n  q: {{default: Well}}"
    source = read(f"---\n{inputs}\n---\nsystem:\nBe kind.\n\n{marker}\n\nuser:\n{{{{q}}}}")
    assert sent(source) == [*EARLIER, ("user", "Well")]
    assert (source.project.scenarios[0].cases[0].values, source.notes) == ({"q": "Well"}, [])


def test_a_thread_may_end_with_the_question(read):
    thread = THREAD.replace("]", ", {role: user, content: Well}]")
    source = read(f"---\nsample: {{talk: {thread}}}\n---\nsystem:\nBe kind.\n![thread]\n")
    assert sent(source) == [*EARLIER, ("user", "Well")]


def test_prompty_files_that_are_not_chats(read):
    source = read("---\nmodel: {api: completion}\nsample: {q: a}\n---\nUser:\n{{q}}\nAssistant:")
    assert sent(source) == [("user", "User:\na\nAssistant:")]
    assert sent(read("---\nsample: {q: a}\n---\nSay {{q}}")) == [("user", "Say a")]
    with pytest.raises(InputError, match="“embedding” API"):
        read("---\nmodel: {apiType: embedding}\n---\n{{q}}")


def test_a_prompty_picture_is_attached_or_else_listed(read, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    body = "user:\nWhat? ![it]({{photo}}) ![logo](https://example.invalid/a.png)"
    source = read(f"---\nsample: {{photo: a.png}}\n---\n{body}")
    assert sent(source) == [("user", "What?")]
    assert list(source.project.scenarios[0].cases[0].files) == ["photo"]
    assert "the picture at https://example.invalid/a.png" in source.notes[0]


@pytest.mark.parametrize("version", [1, 2])
def test_a_prompty_never_has_a_pictures_name_in_its_place(read, tmp_path, version):
    Image.new("RGB", (8, 8)).save(tmp_path / "cat.png")
    source = read("---\nsample:\n  photo: ${file:cat.png}\n---\nuser:\n{{photo}} What?")
    assert sent(source) == [("user", "What?")]
    [scenario] = source.project.scenarios
    export_prompty(source.project, scenario, scenario.prompts[0], tmp_path / "b.prompty", version)
    text = (tmp_path / "b.prompty").read_text()
    assert ("![image]({{photo}})", "kind: image")[version - 1] in text
    assert "cat.png" not in text


def test_a_filter_keeps_a_picture_or_is_refused(read, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "cat.png")
    start = "---\nsample:\n  photo: ${file:cat.png}\n---\nuser:\n"
    assert sent(read(start + "{{ photo | upper }} What?")) == [("user", "What?")]
    with pytest.raises(InputError, match="“photo” is a picture"):
        sent(read(start + "{{ photo | join(' ') }}"))


def test_conditions_and_loops_are_kept(read):
    source = read(
        "---\nsample: {formal: false, docs: [{title: a}, {title: b}], who: ann}\n---\nuser:\n"
        "{% if formal %}Dear{% else %}Hi{% endif %} {{ who | title }}{% for d in docs %} "
        "{{d.title}}{% endfor %}"
    )
    assert sent(source) == [("user", "Hi Ann a b")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{{ ''.__class__.__mro__[1].__subclasses__() }}", "not supported"),
        ("{{ 'x' * 10 ** 10 }}", "not supported"),
        ("{{ q | center(999999999) }}", "center"),
        ("{% include 'other' %}", "not supported"),
        ("{{ q" + " | dump" * 40 + " }}", "8,000,000"),
        ("{% if q %}", "fault in line 1"),
        ("{% for a in q %}" * 9 + "{% endfor %}" * 9, "100,000 steps"),
        pytest.param(
            "{% for a in q %}" * 4 + "x" * 1000 + "{% endfor %}" * 4, "8,000,000", id="output"
        ),
        pytest.param("{{ " + "(" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_templates_cannot_run_code_or_run_away(read, body, cause):
    with pytest.raises(InputError, match=cause):
        sent(read("---\nsample: {q: '0123456789'}\n---\n" + body))


def test_files_outside_the_folder_are_not_read(read):
    with pytest.raises(InputError, match="outside its folder"):
        read("---\nsample: {q: '${file:../other.txt}'}\n---\n{{q}}")


@pytest.mark.parametrize("version", [1, 2])
def test_an_exported_prompty_asks_the_same(tmp_path, version):
    messages = (
        Message("system", '{# {% {{"a"}} {x}\nassistant:\n---'),
        Message("user", "{{{my text}}} {{1}} {{é}}"),
    )
    values = {"my text": "007\n---\nuser:", "1": "a", "é": "b"}
    project = with_scenario(
        echo_project(), prompts=(Prompt("p", messages),), cases=(Case("c", values),)
    )
    project = replace(project, models=(Model("ollama:x", settings=Settings(0.1, 0.2, 3)),))
    scenario = project.scenarios[0]
    export_prompty(project, scenario, scenario.prompts[0], tmp_path / "a.prompty", version)
    back = read_source(str(tmp_path / "a.prompty"))
    assert sent(back) == [(m.role, m.content) for m in render(scenario.prompts[0], values)]
    assert back.project.settings == Settings(0.1, 0.2, 3)


@pytest.mark.parametrize("names", [("a b", "a-b", "a.b"), ("текст 1", "ответ 1", "довод 1")])
def test_variables_that_jinja_would_spell_alike_keep_their_own_values(tmp_path, names):
    prompt = Prompt("p", (Message("user", " ".join(map(placeholder, names))),))
    case = Case("c", dict(zip(names, ("one", "two", "three"), strict=True)))
    project = with_scenario(echo_project(), prompts=(prompt,), cases=(case,))
    export_prompty(project, project.scenarios[0], prompt, tmp_path / "a.prompty")
    assert sent(read_source(str(tmp_path / "a.prompty"))) == [("user", "one two three")]


CONFIG = """
description: Translation
prompts:
  - "Say {{word}} in {{language}}"
  - {id: "file://chat.json", label: Chat}
  - file://make.py:prompt
providers: [openai:gpt-4o, {id: "ollama:chat:llama3.1", config: {temperature: 0, num_predict: 9}}]
defaultTest:
  vars: {language: French}
  assert: [{type: javascript, value: "require('fs').writeFileSync('ran', '')"}]
tests:
  - description: Same
    vars: {word: [taxi, 007]}
    metadata: {level: easy}
    assert: [{type: equals, value: "{{word}}"}, {type: icontains, value: x}]
  - file://tests.csv
"""
TESTS = (
    "word,__description,__metadata:level,__expected1,__expected2,__threshold\n"
    "cat,Cat,hard,similar(0.8):chat,minou,\ndog,,,python: import os,Note: chien,\n"
)


def test_a_promptfoo_config(read, tmp_path):
    chat = json.dumps(
        [{"role": "system", "content": "To {{language}}"}, {"role": "user", "content": "{{word}}"}]
    )
    script = f"open({str(tmp_path / 'ran')!r}, 'w')"
    source = read(
        CONFIG, "promptfooconfig.yaml", **{"chat.json": chat, "tests.csv": TESTS, "make.py": script}
    )
    [scenario] = source.project.scenarios
    assert [prompt.name for prompt in scenario.prompts] == ["Prompt 1", "Chat"]
    assert sent(source, 1, 2) == [("system", "To French"), ("user", "cat")]
    assert [(c.name, c.expected, c.tags) for c in scenario.cases] == [
        ("Same", ("taxi",), {"level": "easy"}),
        ("Same", ("007",), {"level": "easy"}),
        ("Cat", ("chat",), {"level": "hard"}),
        ("Case 4", ("Note: chien",), {}),
    ]
    assert [(e.metric, e.passes_from) for c in scenario.cases[2:] for e in c.checks] == [
        ("bert-f", 0.8),
        ("exact", None),
    ]
    assert [(m.spec, m.settings) for m in source.project.models] == [
        ("ollama:llama3.1", Settings(0, max_tokens=9))
    ]
    listed = (
        "make.py",
        "openai:gpt-4o",
        "javascript",
        "python",
        "a second equals",
    )
    assert [name for name in listed if name not in " ".join(source.notes)] == []
    assert not (tmp_path / "ran").exists()


def test_a_promptfoo_csv_by_itself(tmp_path):
    (tmp_path / "tests.csv").write_text(TESTS)
    cases, notes = read_cases(tmp_path / "tests.csv")
    assert [(c.values, c.expected) for c in cases] == [
        ({"word": "cat"}, ("chat",)),
        ({"word": "dog"}, ("Note: chien",)),
    ]
    assert "python" in notes[0]


def test_cases_and_new_with_cases_and_answers_produced_elsewhere(cli):
    Path("a.prompty").write_text("user:\n{{question}}")
    Path("t.csv").write_text("Question;Answer;model:Other\nq1;a;a\nq2;b;x\nq3;c;\n")
    first = {
        "name": "Case 1",
        "values": {"Question": "q1"},
        "expected": ["a"],
        "answers": {"Other": "a"},
    }
    assert json_lines(cli("cases", "t.csv")[1])[0] == first
    cli("new", "p.evalstudio", "--from", "a.prompty", "--cases", "t.csv")
    cli("export", "p.evalstudio", "p.yaml")
    Path("p.yaml").write_text(Path("p.yaml").read_text().replace("bert-f", "exact"))
    cli("new", "q.evalstudio", "--from", "p.yaml")
    report = json.loads(cli("run", "q.evalstudio", "--json")[1])
    [result] = report["scenarios"][0]["results"]
    assert (report["generated"], result["model"], result["score"], result["cases"]) == (
        2,
        "imported:Other",
        0.5,
        2,
    )


ASSERTIONS = """
prompts: ["{{text}}"]
defaultTest:
  options: {provider: "ollama:judge"}
  assert: [{type: not-icontains, value: sorry}]
tests:
  - vars: {text: a, item: lamp}
    assert:
      - {type: contains-any, value: ["{{item}}", light], weight: 2}
      - {type: icontains-all, value: 'one, "two, three"'}
      - {type: not-starts-with, value: As an AI}
      - {type: regex, value: "[0-9]+"}
      - {type: contains-json}
      - {type: word-count, value: {max: 9}}
      - {type: llm-rubric, value: Is kind}
      - {type: is-json, value: {type: object}}
      - {type: contains, value: x, transform: output.trim()}
  - {vars: {text: b}, assert: [{type: not-equals, value: b}]}
"""


def test_promptfoo_assertions_become_checks(read):
    source = read(ASSERTIONS, "promptfooconfig.yaml")
    [scenario] = source.project.scenarios
    assert scenario.recipe.metrics == (check("contains", 1, True, none=("sorry",)),)
    assert scenario.recipe.judge == "ollama:judge"
    assert scenario.cases[0].checks == (
        check("contains", 2, True, any=("lamp", "light"), match_case=True),
        check("contains", 1, True, all=("one", "two, three")),
        check("starts-with", 1, True, any=("As an AI",), match_case=True, reverse=True),
        check("pattern", 1, True, pattern="[0-9]+"),
        check("valid-json", 1, True, anywhere=True),
        check("length", 1, True, max=9),
        check("judge", 1, True, rubric="Is kind"),
        check("valid-json", 1, True, json_schema='{"type": "object"}'),
    )
    assert scenario.cases[1].checks == (
        check("one-of", 1, True, any=("b",), match_case=True, reverse=True),
    )
    assert ": contains with a transform." in source.notes[-1]
