"""promptfoo configs. Scripts are never run; what has no counterpart is listed by name."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from studio.core.errors import InputError
from studio.core.formatting import count, listing, quoted, unused_name
from studio.core.ids import new_id
from studio.core.limits import MAX_REPEATS
from studio.core.setup.project import Case, Project, Scenario
from studio.core.setup.recipe import Recipe
from studio.exchange.chat_messages import as_history, embedded_picture, read_turns
from studio.exchange.imported_project import ImportedProject, as_map
from studio.exchange.promptfoo.answer_kinds import as_actions, held_to_format
from studio.exchange.promptfoo.assertions import left_out_note
from studio.exchange.promptfoo.cases import ReadTest, listed_tests, read_tests
from studio.exchange.promptfoo.chat_template import filled_messages
from studio.exchange.promptfoo.prompts import LAST_MESSAGE, ConfigPrompt, PromptReader
from studio.exchange.promptfoo.providers import (
    SETTINGS,
    TASK_KEYS,
    Provider,
    output_schemas,
    read_providers,
    shared_tools,
)
from studio.exchange.promptfoo.sources import Sources
from studio.exchange.tables.json_rows import as_text, is_chat, parse_as_written
from studio.scoring.recipe_entries import is_judged
from studio.scoring.recipes import PRESETS, with_common_checks_shared

_READ_KEYS = {
    *("description", "prompts", "providers", "targets", "tests", "scenarios", "defaultTest"),
    *("evaluateOptions", "$schema"),
}


def is_promptfoo_config(data: object) -> bool:
    return isinstance(data, dict) and "prompts" in data


def read_promptfoo(path: Path) -> ImportedProject:
    sources = Sources(path)
    config, left_out = as_map(sources.data(path)), sources.left_out
    left_out.update(key for key in config if key not in _READ_KEYS | sources.referred_keys)
    name = as_text(config.get("description")).strip()[:80] or path.stem
    providers = read_providers(config.get("providers") or config.get("targets"), sources)
    listed = listed_tests(config, sources)

    given = ((variable, value) for test in listed for variable, value in test["vars"].items())
    reader = PromptReader(sources, {variable for variable, v in given if _is_chat(v, sources)})
    prompts = reader.read(config["prompts"])
    if not prompts:
        raise InputError(
            " ".join([f"{path.name} has no prompt as text.", *left_out_note(left_out)])
        )
    _match_providers(prompts, providers, sources)
    left_out.update(f"a prompt's {k}" for p in prompts for k in p.config if k not in TASK_KEYS)
    of_providers, of_prompts = [p.config for p in providers], [p.config for p in prompts]
    tools = shared_tools(of_providers, of_prompts, sources)
    tests = read_tests(listed, sources, tools)

    pictures = {variable for each in prompts for variable in each.pictures}
    cases = tuple(_with_pictures(test.case, pictures, sources) for test in tests)
    whole = Scenario(name, (), cases, _recipe(tests, sources), tools=tools)
    for variable, picture in reader.shared_pictures.items():
        whole = picture.put_in(whole, variable)
    schemas = list(output_schemas(of_providers + of_prompts, sources))
    if tools:
        left_out.update(["the format, which cannot go with tools"] * bool(schemas))
        whole = as_actions(whole, sources)
    elif schemas:
        whole = held_to_format(whole, schemas, [test.data for test in tests], sources)
    whole = with_common_checks_shared(whole)
    if is_judged(whole):
        whole = replace(whole, recipe=replace(whole.recipe, judge=_judge(listed[0], sources)))
    if any(check.metric == "bert-f" for case in cases for check in case.checks):
        sources.notes.append("“similar” became “Same meaning”, which has another scale.")

    models = tuple(each.model for each in providers if each.model)
    scenarios = _by_earlier_turns(whole, prompts, sources)
    project = Project(name, scenarios, models, _repeats(config, sources), SETTINGS)
    return ImportedProject(project, notes=[*dict.fromkeys(sources.notes), *left_out_note(left_out)])


def _is_chat(value: object, sources: Sources) -> bool:
    if isinstance(value, str):
        value = sources.loaded(value) if value.startswith("file://") else parse_as_written(value)
    return is_chat(value)


def _repeats(config: dict[str, Any], sources: Sources) -> int:
    options = dict(as_map(config.get("evaluateOptions")))
    repeat = as_text(options.pop("repeat", ""))
    sources.left_out.update(f"the option {key}" for key in options)
    return min(max(int(repeat[:9]), 1), MAX_REPEATS) if repeat.isdecimal() else 1


def _match_providers(
    prompts: Sequence[ConfigPrompt], providers: Sequence[Provider], sources: Sources
) -> None:
    """Here every model answers every prompt that is switched on."""

    def answers(provider: Provider, prompt: ConfigPrompt) -> bool:
        wanted = (pattern for label in provider.prompts for pattern in (label, f"{label}:*"))
        fits = (n == pattern or fnmatchcase(n, pattern) for pattern in wanted for n in prompt.names)
        return not provider.prompts or any(fits)

    kept = [each for each in providers if each.model]
    used = [each for each in prompts if any(answers(provider, each) for provider in kept)]
    unused = [each for each in prompts if each not in used] if used else []
    for each in unused:
        each.prompt = replace(each.prompt, enabled=False)
    if unused:
        names = quoted([each.prompt.name for each in unused])
        sources.notes.append(f"Switched off, since none of these models has it listed: {names}.")
    for provider in kept:
        if extra := [each.prompt.name for each in used or prompts if not answers(provider, each)]:
            sources.notes.append(
                f"Every model answers every prompt here, so {provider.name} also answers "
                f"{quoted(extra)}, which its “prompts” leaves out."
            )


def _with_pictures(case: Case, variables: set[str], sources: Sources) -> Case:
    """A picture may be written into a variable. One that is only an address is not fetched."""
    for name, text in list(case.values.items()):
        if (
            name not in case.files
            and text
            and (name in variables or text.startswith("data:image/"))
        ):
            if picture := embedded_picture(text, f"{case.name} {name}"):
                case = picture.put_in(case, name)
            else:
                sources.left_out["a picture on the web, whose test is switched off"] += 1
                case = replace(case, enabled=False)
    return case


def _recipe(tests: Sequence[ReadTest], sources: Sources) -> Recipe:
    recipe = Recipe(()) if any(test.case.checks for test in tests) else PRESETS["sentence"].recipe
    thresholds = {test.threshold for test in tests} - {""}
    try:
        [shared] = map(float, thresholds)
        return replace(recipe, threshold=shared)
    except (ValueError, InputError):
        if thresholds:
            sources.notes.append("The tests' own thresholds gave way to one pass mark, of 0.8.")
        return recipe


def _judge(test: dict[str, Any], sources: Sources) -> str:
    for grader in read_providers(test["options"].get("provider"), sources):
        if grader.model:
            return grader.model.spec
    sources.notes.append("Choose a model for the judge, on the Scoring page.")
    return ""


def _by_earlier_turns(
    whole: Scenario, prompts: Sequence[ConfigPrompt], sources: Sources
) -> tuple[Scenario, ...]:
    """Earlier turns belong to a case, so prompts that make other ones need another scenario."""
    scenarios: dict[str, Scenario] = {}
    for template in dict.fromkeys(each.turns for each in prompts):
        own = tuple(each.prompt for each in prompts if each.turns == template)
        asks_last = any(LAST_MESSAGE in m.content for prompt in own for m in prompt.messages)
        cases = tuple(_with_turns(c, template, asks_last, sources) for c in whole.cases)
        name = unused_name(f"{whole.name} ({own[0].name})" if scenarios else whole.name, scenarios)
        scenarios[name] = replace(whole, name=name, prompts=own, cases=cases, id=new_id())
    if len(scenarios) > 1:
        sources.notes.append(
            f"The prompts give their tests different earlier turns, so they became "
            f"{count(len(scenarios), 'task')}: {listing(scenarios)}."
        )
    return tuple(scenarios.values())


def _with_turns(case: Case, template: str, asks_last: bool, sources: Sources) -> Case:
    if not template:
        return case
    try:
        turns = read_turns(filled_messages(template, case.values), sources.left_out)
        if asks_last:
            if not turns or turns[-1].role != "user" or turns[-1].pictures:
                raise InputError("its chat does not end with a text from the user")
            case = replace(case, values=case.values | {LAST_MESSAGE: turns.pop().text})
        return replace(case, history=as_history(turns, sources.left_out))
    except InputError as error:
        sources.left_out[f"the chat of a test, which is switched off ({error})"] += 1
        return replace(case, enabled=False)
