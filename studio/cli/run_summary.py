"""A run's scores and verdicts, as the command line prints them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from studio.analysis.calibration.rating_summary import rating_summary
from studio.analysis.conclusions.against_lookup import against_lookup
from studio.analysis.conclusions.assessment import in_order_of_importance
from studio.analysis.conclusions.overall_verdict import overall_verdicts
from studio.analysis.conclusions.prompt_origin import seen_cases
from studio.analysis.conclusions.verdict import Verdict, verdict
from studio.analysis.diagnosis.diagnose import diagnose
from studio.analysis.scores.call_mistakes import mistakes_in_words
from studio.analysis.scores.caveats import flags
from studio.analysis.scores.field_scores import all_fields_in_words
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.leaderboard import OWN_MEAN, leaderboard
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.standings import Standing
from studio.cli.costs import cost_summary
from studio.cli.diagnoses import diagnosis_data, diagnosis_line
from studio.core.formatting import count, when
from studio.core.setup.model import settings_data
from studio.core.setup.model_names import labels
from studio.kinds.registry import kind_of
from studio.scoring.scores import known

# Scripts find a mean by its name, so the output keeps the name that it was released with.
_RELEASED_NAMES = {OWN_MEAN: "Your scenarios"}


class RunSummary(NamedTuple):
    data: dict[str, Any]  # for --json
    text: str
    unscored: int  # answers that should have a score, and have none
    unrated: int  # answers whose score may be waiting for a rating


def run_summary(data: RunData) -> RunSummary:
    """Sentences name a model as the window does. Keys and tables give its whole label."""
    board, unscored, unrated = leaderboard(data, None), 0, 0
    scenarios, overall, verdicts, lines = [], [], [], list[str]()
    for figures in filter(None, board.scenarios):
        diagnoses = diagnose(figures)
        decided = in_order_of_importance(verdict(figures), diagnoses, rating_summary(figures))
        scenarios.append(_scenario(figures, decided))
        scenarios[-1]["diagnoses"] = [diagnosis_data(each, figures) for each in diagnoses]
        opening, *rest = _scenario_lines(figures, decided, scenarios[-1])
        lookup = against_lookup(figures)
        scenarios[-1]["lookup"] = lookup and lookup.score
        notes = [each.text for each in (lookup, *seen_cases(figures)) if each]
        cost = cost_summary(figures, diagnoses)
        scenarios[-1] |= cost.of_scenario
        for result, own in zip(scenarios[-1]["results"], cost.of_results, strict=True):
            result |= own
        notes += cost.sentences
        lines += [opening, *map(diagnosis_line, diagnoses), *rest, *(f"  {n}" for n in notes)]
        if figures.scores.awaits_ratings:
            unrated += figures.scores.unscored_answers
        else:
            unscored += figures.scores.unscored_answers
    names = labels(data.frozen.setup.models)
    for across in overall_verdicts(board):
        mean, unit = across.mean, board.mean_format
        name = _RELEASED_NAMES.get(mean.title, mean.title)
        winner = None if across.model is None else names[across.model]
        verdicts.append({"name": name, "winner": winner, "verdict": across.text})
        lines.append(f"\n{name}:")
        for label, score, likely in zip(names, mean.scores, mean.intervals, strict=True):
            low, high = likely or (None, None)
            overall.append(
                {
                    "name": name,
                    "label": label,
                    "score": known(score),
                    "low": low,
                    "high": high,
                }
            )
            span = f"  (likely {unit.span(*likely)})" if likely else ""
            lines.append(f"  {unit.short(score)}  {label}{span}")
        lines.append(f"  {across.text}")
    found = {"scenarios": scenarios, "overall": overall, "overall_verdicts": verdicts}
    return RunSummary(found, "\n".join(lines), unscored, unrated)


def _scenario(figures: Figures, decided: Verdict) -> dict[str, Any]:
    data, scenario, models = figures.data, figures.scenario, figures.run.frozen.setup.models
    names = labels(models)
    return {
        "name": scenario.name,
        "winner": None if decided.model is None else names[decided.model],
        "winner_prompt": None if decided.prompt is None else scenario.prompts[decided.prompt].name,
        "verdict": decided.text,
        "copies": data.copies(figures.chosen),
        **({"method": scenario.method} if kind_of(scenario).method_title(scenario) else {}),
        "results": [
            {
                "model": models[entrant.model].spec,
                "label": names[entrant.model],
                "settings": settings_data(models[entrant.model].settings),
                "prompt": scenario.prompts[entrant.prompt].name,
                **_scores(standing),
                "passed": standing.reaches(figures.threshold),
                "flags": flags(figures, standing.entrant),
            }
            for entrant, standing in zip(data.entrants, figures.standings, strict=True)
        ],
    }


def _scores(standing: Standing) -> dict[str, Any]:
    low, high = standing.interval_without_missing or (None, None)
    return {
        "score": standing.score_without_missing,
        "low": low,
        "high": high,
        "cases": standing.cases,
        "missing": standing.missing,
        "score_with_missing": standing.score,
    }


def _scenario_lines(figures: Figures, decided: Verdict, scenario: dict[str, Any]) -> Iterator[str]:
    yield f"\n{scenario['name']}: {decided.headline} {decided.explanation}".rstrip()
    scores = [
        "none" if s.score is None else figures.score_in_words(s.entrant) for s in figures.standings
    ]
    for standing, score, result in zip(figures.standings, scores, scenario["results"], strict=True):
        span = f"({figures.format.span(*standing.interval)})" if standing.interval else ""
        if figures.format.is_share:
            span = when(span, f"likely {span[1:-1]}").ljust(20)
            score = score.ljust(max(map(len, scores)) + 1)
        cases = count(standing.cases and standing.cases + standing.missing, "case")
        yield f"  {score} {span:14}  {cases}  {result['label']}  {result['prompt']}"
        parts = (
            each(figures, standing.entrant) for each in (all_fields_in_words, mistakes_in_words)
        )
        for remark in filter(None, (*parts, result["flags"])):
            yield f"       {remark}"
    yield from (f"  {detail}" for detail in (decided.prompt_comparison, *decided.details) if detail)
