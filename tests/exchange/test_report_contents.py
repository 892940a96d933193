"""What the report says to a reader who has not seen the project."""

import re
from dataclasses import replace
from html import unescape
from unicodedata import normalize

import pytest
from pypdf import PdfReader

from studio.core.control import JobControl
from studio.core.errors import Cancelled, InputError
from studio.core.setup.model import Model
from studio.core.setup.project import Case
from studio.core.setup.recipe import Recipe
from studio.core.setup.slices import Slice
from studio.exchange.report.page import ReportScope, printed_report
from studio.exchange.report.pdf import write_pdf
from studio.exchange.report.wording import passage
from studio.operations.ask_colleague import write_sheet
from studio.operations.read_ratings import read_ratings
from studio.operations.rescore import rescore
from studio.scoring.rules import entries_for_rules, judged
from tests.support import troubled_projects as troubled
from tests.support.colleagues import fill, misleading_project
from tests.support.projects import check, echo_project, run, with_photos, with_scenario
from tests.support.scripted_ollama import says
from tests.support.typed_projects import inbox, receipts

RULES = Recipe(
    (
        replace(check("length", max=8), rule="Keep it short"),
        check("contains", all=("{{order}}",)),
        check("contains", 0, True, none=("discount",)),
    )
)


def in_words(html):
    body = re.sub(r"<(/?)(b|i|span)\b[^>]*>", "", html.partition("<body>")[2])
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def reported(file):
    """The words of the first page, and those of the rest."""
    return [in_words(part) for part in printed_report(file, file.runs.latest())]


def replies(server):
    """alpha leaves out the order twice, and is too long once. beta always offers a discount."""

    def reply(body):
        number = int(body["messages"][-1]["content"].split()[1])
        if body["model"] == "beta":
            return says("Have a discount.")
        return says(
            "Sorry. " * (9 if number == 3 else 1) + ("" if number in (3, 4) else f"N{number}")
        )

    server.reply = reply
    cases = tuple(
        Case(str(1000 + n), {"text": f"Parcel {n} never came", "order": f"N{n}"}) for n in range(8)
    )
    project = echo_project(models=("ollama:alpha", "ollama:beta"), repeats=1, recipe=RULES)
    return with_scenario(project, cases=cases)


@pytest.fixture
def ruled(server, make_file):
    run(file := make_file(replies(server)))
    return file


def test_the_first_page_says_what_to_do_how_sure_that_is_and_where_it_fails(ruled):
    first, _ = reported(ruled)
    for words in (
        "Recommendation Choose alpha, but have its answers checked. It scores 0.81.",
        "How sure it is alpha is clearly ahead.",
        "Where it fails alpha fails in 2 of 8 answers.",
        "Breaks the rule: Contains the case's order 2 of 8 answers",
        "Breaks the rule: Keep it short 1 of 8 answers",
        "For example: Parcel 3 never came",
        "1. Keep it short 2. Contains the case's order 3. Does not contain “discount”",
    ):
        assert words in first


def test_the_first_page_says_what_is_wrong_before_it_blames_the_models(server, make_file):
    run(file := make_file(troubled.chatty(server, "{}.")))
    first, _ = reported(file)
    assert "Recommendation Do not decide yet." in first
    assert (
        "What is wrong The right answer is there, but in the wrong form. The expected answer "
        "appears in 24 of the 24 answers marked wrong"
    ) in first
    assert "To mend it: Switch on “Ignore a final full stop” and re-score." in first
    assert "more case" not in first


def test_a_fault_of_the_model_counts_against_it(server, make_file):
    run(file := make_file(troubled.first_label(server)))
    first, _ = reported(file)
    assert "Recommendation Do not rely on alpha yet." in first
    assert "What is wrong alpha gives nearly the same answer to everything." in first


def test_a_lesser_diagnosis_comes_after_the_first_page(server, make_file):
    run(file := make_file(troubled.mislabelled(server)))
    first, rest = reported(file)
    assert "may be wrong" not in first
    assert "The expected answer may be wrong in 2 cases." in rest


def test_a_rules_only_scenario_with_two_raters(server, make_file, tmp_path):
    rules = Recipe(tuple(entries_for_rules("Say 'sorry'\nAt most 20 words")))
    run(file := make_file(with_scenario(misleading_project(server), recipe=rules)))
    write_sheet(file, file.runs.latest(), sheet := tmp_path / "s.xlsx", 24)
    read_ratings(file, fill(sheet, comment=lambda answer: "<Rude>" * ("away" in answer)), "Ana")
    read_ratings(file, fill(sheet), "Ben")
    first, rest = reported(file)
    for words in (
        "Recommendation Do not choose by the score alone.",
        "Best score 1.00 the share that keeps every rule",
        "People would accept about 0% of the answers of alpha",
        "Ana and Ben rated 24 answers, drawn at random.",
        "The raters agree almost always (100% of the time; chance would give 50%).",
        "The ratings and the score agree no more than by chance (0% of the time;",
        "1. Say 'sorry' 2. At most 20 words",
    ):
        assert words in first
    for words in ("Ana 12 of 24 100% 0%", "Ana: bad · “<Rude>”", "Parcel 0 is late passes fails"):
        assert words in rest
    assert "Answers that passed" not in rest
    assert "text: Parcel" not in rest


def test_a_failed_example_names_its_broken_rules(ruled):
    _, rest = reported(ruled)
    assert "The leader's worst case: Parcel 3 never came" in rest
    assert "Breaks the rule: Keep it short · It has 9 words." in rest
    assert "Breaks the rule: Contains the case's order · It lacks “N3”." in rest
    assert "Breaks the must-pass rule: Does not contain “discount”" in rest


def test_the_method_has_the_users_rules_and_no_help_text_or_jargon(ruled):
    text = " ".join(reported(ruled))
    assert "Keep it short Checked exactly: At most 8 words. 50% of the score" in text
    assert "Each model answered every case once." in text
    for unwanted in ("such as", "Holm", "top-p", "1 time", "1 repeat", "“Worth knowing”"):
        assert unwanted not in text


def test_a_cases_own_rule_is_listed_and_counted(server, make_file):
    project = replies(server)
    own = (check("starts-with", any=("Dear",)),)
    cases = [
        replace(c, checks=own if n < 3 else ()) for n, c in enumerate(project.scenarios[0].cases)
    ]
    run(file := make_file(with_scenario(project, cases=tuple(cases))))
    first, rest = reported(file)
    assert "Breaks the rule: Starts with “Dear” 3 of 3 answers" in first
    assert "Starts with “Dear” Checked exactly. in 3 cases" in rest


def test_the_first_page_says_that_an_accepted_answer_raised_the_score(server, make_file):
    project = replies(server)
    cases = list(project.scenarios[0].cases)
    cases[4] = replace(cases[4], accepted=("Sorry.",))
    run(file := make_file(with_scenario(project, cases=tuple(cases))))
    first, _ = reported(file)
    assert "A person accepted 1 answer of alpha" in first
    assert "raised its score from 0.81 to 0.88." in first
    assert "Contains the case's order 1 of 8 answers" in first


def test_the_first_page_says_that_expected_answers_changed_afterwards(server, make_file):
    run(file := make_file(echo_project()))
    assert "was changed" not in reported(file)[0]
    first, *others = file.project.scenarios[0].cases
    file.save(with_scenario(file.project, cases=(replace(first, expected=("one", "1")), *others)))
    rescore(file, file.runs.get(1), file.project, JobControl(), lambda progress: None)
    assert "What counts as right was changed for 1 case" in reported(file)[0]


def test_wrong_fields_and_labels_are_counted(server, make_file):
    run(file := make_file(receipts(server)))
    assert "Gets “total” wrong 2 of 10 answers" in reported(file)[0]
    run(file, inbox(server))
    assert re.search(r"Says “\w+” where “\w+” is right 2 of 20 answers", reported(file)[0])


def test_a_text_of_many_lines_is_run_together_and_cut():
    assert passage("Dear Sam,\n\nThank you.", 100) == "Dear Sam,\nThank you."
    assert passage("SHOP\n1\nPEN\n9.00\nTOTAL\n9.00", 100) == "SHOP · 1 · PEN · 9.00 · TOTAL · 9.00"
    assert len(passage("line\n" * 10_000, 100)) <= 100


@pytest.mark.parametrize("scenarios", [1, 3, 9])
def test_the_summary_is_one_readable_page_however_much_there_is(
    qapp, server, make_file, tmp_path, scenarios
):
    long = "with a name that goes on and on " * 5
    project = replies(server)
    first = project.scenarios[0]
    rules = tuple(replace(check("length", min=n + 2), rule=f"Rule {n} {long}") for n in range(12))
    first = replace(first, cases=first.cases[:2], recipe=Recipe(rules))
    models = tuple(Model(f"ollama:{n}", f"{n} {long} {n}") for n in ("alpha", "beta"))
    many = tuple(
        replace(
            first,
            name=f"Task {n} {long}{n}",
            id=f"s{n}",
            prompts=tuple(
                replace(first.prompts[0], name=f"{p} {long}", id=f"p{n}{p}")
                for p in "xyz"[: 3 if scenarios == 1 else 1]
            ),
            cases=tuple(replace(case, id=f"{n}{case.id}") for case in first.cases),
        )
        for n in range(scenarios)
    )
    run(file := make_file(replace(project, name=long, models=models, scenarios=many)))
    file.runs.annotate(1, name=long, note="Remarks " * 400)
    summary, _ = printed_report(file, file.runs.latest())
    write_pdf(summary, "<h2>The rest</h2>", long, tmp_path / "r.pdf")
    sizes = []
    page = PdfReader(tmp_path / "r.pdf").pages[0]
    text = page.extract_text(
        visitor_text=lambda *args: sizes.append(args[4] * args[1][0]) if args[0].strip() else None
    )
    text = "".join(normalize("NFKC", text).split()).casefold()
    for words in ("Recommendation", "How sure it is", "Where it fails", "Remarks…", "Page 1 of 2"):
        assert "".join(normalize("NFKC", words).split()).casefold() in text
    assert min(sizes) >= 5.5  # points


def test_a_report_on_a_scenario_that_the_run_lacks_is_refused(server, make_file):
    run(file := make_file(echo_project()))
    with pytest.raises(InputError, match="not in run 1"):
        printed_report(file, file.runs.latest(), ReportScope("another", Slice()))


def test_the_report_says_why_a_model_has_no_score_and_which_case_lacks_its_file(
    server, make_file, tmp_path
):
    server.capabilities = {"alpha": ["completion"], "beta": ["completion", "vision"]}
    server.reply = lambda body: says("one")
    project = with_photos(echo_project(["one"], ("ollama:alpha", "ollama:beta"), 1), tmp_path)
    off = Case("Off", {"text": "gone.jpg"}, enabled=False)
    run(file := make_file(with_scenario(project, cases=(*project.scenarios[0].cases, off))))
    _, rest = reported(file)
    assert "alpha cannot see pictures, so it gets no score for 1 answer." in rest
    assert "leaves out 1 case that is switched off. No file is attached for “gone.jpg”." in rest
    assert "Each model was to answer every case once." in rest


def test_the_method_does_not_claim_that_an_unfinished_run_has_every_answer(server, make_file):
    file, control = make_file(echo_project(repeats=1)), JobControl()

    def reply(body):
        if len(server.chats) > 1:
            control.stop()
        return says("one")

    server.reply = reply
    with pytest.raises(Cancelled):
        run(file, control=control)
    assert "only the answers so far count. Each model was to answer" in reported(file)[1]


def test_it_says_what_rests_on_the_judge_and_quotes_a_raters_comment(server, make_file, tmp_path):
    project = misleading_project(server, cases=2)
    answer = server.reply
    server.reply = lambda body: says('{"grade": "no"}') if "format" in body else answer(body)
    server.models["team/gamma:latest"] = {"digest": "g"}
    recipe = Recipe((judged("Be kind"),), judge="ollama:team/gamma")
    run(file := make_file(with_scenario(project, recipe=recipe)))
    write_sheet(file, file.runs.latest(), sheet := tmp_path / "s.xlsx", 4)
    read_ratings(file, fill(sheet, lambda _: "Bad", comment=lambda _: "Too curt"), "Ana")
    first, rest = reported(file)
    assert "The judge, gamma, marked down 4 of the 4 failed answers." in first
    assert "The judge is gamma." in rest
    assert "Ana: bad · “Too curt”" in rest
