from studio.core.setup.recipe import Recipe
from studio.operations.ask_colleague import write_sheet
from studio.scoring.rules import judged
from tests.support.colleagues import fill, likes_help, misleading_project
from tests.support.projects import run, with_scenario


def cells(table):
    columns = range(table.columnCount())
    return [[table.item(row, at).text() for at in columns] for row in range(table.rowCount())]


def read_back(user, path, name):
    user.click("Read a filled sheet…")
    user.give_path(path)
    user.fill("Who rated it?", name)
    user.click("Read")
    user.settle()


def test_two_colleagues_rate_a_workbook_and_change_the_verdict(user, server, make_file, tmp_path):
    user.open(make_file(misleading_project(server)))
    user.run()
    user.click("Rate")
    user.click("Ask a colleague…")
    user.fill("Answers to rate", "20\t")
    user.click("Save the workbook…")
    user.give_path(sheet := tmp_path / "to rate.xlsx")
    user.sees("Wrote 20 answers to to rate.xlsx.")
    user.tab("Colleagues", "Ways to rate")
    user.sees("No colleague has rated these answers")
    read_back(user, sheet, "Ana")
    user.sees("has no grades yet")
    if user.dialog:
        user.click("Close")

    read_back(user, fill(sheet, comment=lambda answer: "<b>Hm</b>"), "Ana")
    read_back(user, fill(sheet, lambda answer: likes_help(answer).lower()), "Ben")
    user.sees("Ana and Ben agree almost always: 100% of the time on 20 answers")
    assert [row[:4] for row in cells(user.find("Acceptable answers"))] == [
        ["beta", "100%", "66% to 100%", "10"],
        ["alpha", "0%", "0% to 34%", "10"],
    ]
    assert cells(user.find("Rated answers"))[0][5] == "Ana: <b>Hm</b>"
    assert not user.scrolls_sideways_when_smallest()
    user.click("Forget Ben…")
    user.click("Forget")
    user.sees("Ana rated 20 answers")
    user.click("Results")
    user.sees("people's ratings put beta ahead of alpha")
    user.sees("Ana rated 20 answers, drawn at random. beta: about")


def test_asking_about_an_unfinished_run_says_why_not_yet(user, server, make_file):
    project = misleading_project(server, cases=2)
    recipe = Recipe((judged("Be kind"),), judge="ollama:absent")
    run(file := make_file(with_scenario(project, recipe=recipe)))
    user.open(file)
    user.click("Rate")
    user.click("Ask a colleague…")
    user.sees("Run 1 is unfinished.")


def test_careless_grades_are_asked_about_and_not_refused(user, server, make_file, tmp_path):
    run(file := make_file(misleading_project(server, cases=6)))
    write_sheet(file, file.runs.latest(), sheet := tmp_path / "s.xlsx", 12)
    guesses = {
        "ok": "Acceptable",
        "acceptible": "Acceptable",
        "bad - too long": "Bad",
        "unacceptable": "Bad",
        "not good": "",
        "good/bad": "",
        "?": "",
        "3": "",
    }
    typed, comments = iter([*guesses, "meh", "OK", "Good", None]), iter([None] * 11 + ["bad"])
    fill(sheet, lambda _: next(typed), comment=lambda _: next(comments))
    user.open(file)
    user.click("Rate")
    user.sees("Your rules: It says sorry")
    user.click("Ask a colleague…")
    assert user.find("Answers to rate").value() == 12
    user.click("Cancel")
    user.tab("Colleagues", "Ways to rate")
    read_back(user, sheet, "Ana")
    user.sees("What did Ana mean?")
    assert {text: user.find(f"“{text}”").value() for text in guesses} == guesses
    user.pick("“not good”", "Bad")
    user.click("Read the ratings")
    user.pick("“meh”", "Acceptable")
    user.click("Read the ratings")
    user.sees("Read 9 ratings by Ana. 3 answers had no grade.")
    user.sees("Ana rated 9 answers")
    [rater] = cells(user.find("Raters"))
    assert (rater[:2], len(rater)) == (["Ana", "5 of 9"], 3)
    rated = cells(user.find("Rated answers"))
    assert {row[5] for row in rated} == {"", "Ana: bad - too long", "Ana: not good"}
    assert all(row[1] == ("beta" if "help" in row[2] else "alpha") for row in rated)
