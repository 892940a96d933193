"""Pictures, documents and earlier turns, from project text to the request and back."""

import csv
import json
from base64 import b64decode
from contextlib import closing
from dataclasses import replace
from io import BytesIO

import openpyxl
import pytest
from PIL import Image
from pypdf import PdfReader

from studio.core.cases.copies import copy_key
from studio.exchange.project_text.reader import read_project
from studio.store.project_file import ProjectFile
from tests.store.test_runs import sql
from tests.support.files import picture, scan, word
from tests.support.scripted_ollama import says

PROJECT = """
name: Files
repeats: 1
models: [ollama:alpha, ollama:beta]
scenarios:
  - name: Photos
    picture-size: 100
    values: {policy: {file: policy.docx}}
    scoring: label
    prompts:
      - messages:
          - {role: system, content: "{{policy}}"}
          - {role: user, content: "{{photo}} Which colour?"}
    cases:
      - values: {photo: {file: scans/red.heic}}
        history: [{role: user, content: Hello}, {role: assistant, content: "{{photo}}?"}]
        expected: red
      - {values: {photo: {file: scans/blue.pdf}}, expected: blue}
  - name: Words
    scoring: label
    prompts: [{messages: [{role: user, content: "{{text}}"}]}]
    cases: [{values: {text: none}, expected: none}]
"""


def pictures_in(body):
    images = (image for message in body["messages"] for image in message.get("images", ()))
    return [Image.open(BytesIO(b64decode(image))) for image in images]


def colour_seen(body):
    seen = ["red" if image.getpixel((5, 5))[0] > 128 else "blue" for image in pictures_in(body)]
    return json.dumps(seen[0]) if "format" in body else (seen or ["none"])[0]


@pytest.fixture
def seeing(server):
    server.capabilities = {"alpha": ["completion", "vision"], "beta": ["completion"]}
    server.capabilities |= {f"{name}:latest": can for name, can in server.capabilities.items()}
    server.reply = lambda body: says(colour_seen(body))
    return server


@pytest.fixture
def text(tmp_path):
    picture(tmp_path / "scans" / "red.heic", size=(400, 200))
    scan(tmp_path / "scans" / "blue.pdf", "blue", "red")
    word(tmp_path / "policy.docx", "Be {{brief}}.")
    (tmp_path / "p.yaml").write_text(PROJECT)
    return tmp_path / "p.yaml"


def test_a_model_that_cannot_see_is_sent_no_picture_and_the_rest_is_run(cli, seeing, text):
    cli("new", "p.evalstudio", "--from", text)
    status, out, error = cli("run", "p.evalstudio", "--json")
    assert error.startswith("beta cannot see pictures.")
    photos, words = ([r["score"] for r in s["results"]] for s in json.loads(out)["scenarios"])
    assert (status, photos, words) == (3, [1, None], [1, 1])
    red, blue = (body for body in seeing.chats if pictures_in(body))
    assert [(m["role"], m["content"]) for m in red["messages"]] == [
        ("system", "Be {{brief}}."),
        ("user", "Hello"),
        ("assistant", "{{photo}}?"),
        ("user", "Which colour?"),
    ]
    assert [image.size for image in pictures_in(red) + pictures_in(blue)] == [
        (100, 50),
        *[(75, 100)] * 2,
    ]
    assert [body["model"] for body in seeing.chats].count("beta") == 1
    assert json.loads(cli("run", "p.evalstudio", "--json")[1])["generated"] == 0


def test_the_file_and_the_text_carry_each_attachment_once(cli, text, tmp_path):
    cli("new", "p.evalstudio", "--from", text)
    for path in (*(tmp_path / "scans").iterdir(), tmp_path / "policy.docx"):
        path.unlink()
    (tmp_path / "out").mkdir()
    for _ in range(2):
        assert cli("export", "p.evalstudio", "out/back.yaml")[0] == 0
    written = sorted(path.name for path in (tmp_path / "out" / "back files").iterdir())
    assert written == ["blue.pdf", "policy.docx", "red.jpg"]
    [back, _] = read_project(tmp_path / "out" / "back.yaml").project.scenarios
    with closing(ProjectFile.open(tmp_path / "p.evalstudio")) as file:
        stored = file.project.scenarios[0]
        assert sql(file, "SELECT count(*) FROM attachments") == [(5,)]  # the scan has two pages
    assert replace(back, cases=back.cases[1:]) == replace(stored, cases=stored.cases[1:])
    # The phone's picture is now a JPEG by name too, and still the same question.
    assert copy_key(back.cases[0], ["photo"]) == copy_key(stored.cases[0], ["photo"])
    assert back.cases[0].history == stored.cases[0].history


def test_a_removed_file_is_deleted_on_closing_unless_a_run_has_it(cli, seeing, text, tmp_path):
    cli("new", "p.evalstudio", "--from", text)
    cli("run", "p.evalstudio", "--limit", 1, "--model", "ollama:alpha")
    with closing(ProjectFile.open(tmp_path / "p.evalstudio")) as file:
        before = file.project
        file.save(before.with_scenario(replace(before.scenarios[0], cases=(), files={})))
        assert before.scenarios[0].cases[1].files["photo"].content.read()  # for Undo
    with closing(ProjectFile.open(tmp_path / "p.evalstudio")) as file:
        assert sql(file, "SELECT count(*) FROM attachments") == [(2,)]
        assert all(blob.read() for blob in file.runs.latest().setup.scenarios[0].blobs)


@pytest.mark.parametrize("reference", ["../secret.txt", "link.txt", "{absolute}", "table"])
def test_project_text_reads_no_file_outside_its_folder(cli, tmp_path, reference, symbolic_links):
    (secret := tmp_path / "secret.txt").write_text("private")
    (folder := tmp_path / "sent").mkdir()
    (folder / "link.txt").symlink_to(secret)
    (folder / "t.csv").write_text(f"file:text,expected\n../secret.txt,a\nlink.txt,b\n{secret},c\n")
    cases = [{"values": {"text": {"file": reference.format(absolute=secret)}}}]
    prompts = [{"messages": [{"role": "user", "content": "{{text}}"}]}]
    scenario = {
        "name": "S",
        "prompts": prompts,
        "cases": "t.csv" if reference == "table" else cases,
    }
    (folder / "p.yaml").write_text(json.dumps({"name": "P", "scenarios": [scenario]}))
    status, _, error = cli("new", "p.evalstudio", "--from", folder / "p.yaml")
    assert status == 2
    assert error.count("is missing") == 3 if reference == "table" else "outside its folder" in error


def test_project_text_reads_anywhere_within_its_folder_but_follows_no_link_out(
    tmp_path, symbolic_links
):
    (tmp_path / "secret.txt").write_text("private")
    picture((folder := tmp_path / "sent") / "scans" / "1.jpg")
    (data := folder / "data").mkdir()
    (data / "t.csv").write_text("file:text,expected\n../scans/1.jpg,a\n")
    (data / "own.txt").write_text("public")
    (data / "link.txt").symlink_to(tmp_path / "secret.txt")
    prompts = [{"messages": [{"role": "user", "content": "{{text}}"}]}]
    scenarios = [{"name": n, "prompts": prompts, "cases": n} for n in ("data/t.csv", "data")]
    (folder / "p.yaml").write_text(json.dumps({"name": "P", "scenarios": scenarios}))
    read = read_project(folder / "p.yaml", confined=True)
    photos, documents = read.project.scenarios
    assert photos.cases[0].files["text"].pictures
    assert [case.values["text"] for case in documents.cases] == ["public"]
    assert "Skipped 1 file linked from outside sent: link.txt." in read.notes


def test_several_pictures_are_numbered_and_go_to_the_users_message(cli, seeing, text):
    both = PROJECT.replace("policy.docx", "scans/red.heic").replace("{{policy}}", "Like {{policy}}")
    text.write_text(both)
    cli("new", "p.evalstudio", "--from", text)
    cli("run", "p.evalstudio", "--model", "ollama:alpha")
    system, user = seeing.chats[1]["messages"]
    assert system == {"role": "system", "content": "Like [picture 1]"}
    assert (user["content"], len(user["images"])) == ("[picture 2] Which colour?", 3)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (100, ""),
        (5000, "alpha is set to read 4,096. A context size of 8,192 would do."),
        (9000, "alpha can read at most 8,192."),
    ],
)
def test_a_document_that_does_not_fit_is_announced(cli, seeing, text, tmp_path, words, said):
    word(tmp_path / "policy.docx", "word " * words)
    cli("new", "p.evalstudio", "--from", text)
    error = cli("run", "p.evalstudio", "--model", "ollama:alpha")[2]
    assert said in error
    assert ("tokens" in error) == bool(said)


def test_a_folders_long_document_is_announced_too(cli, seeing, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.txt").write_text("word " * 5000)
    scenario = {"name": "S", "prompts": [{"messages": [{"role": "user", "content": "{{text}}"}]}]}
    (tmp_path / "p.yaml").write_text(
        json.dumps({"name": "P", "scenarios": [scenario | {"cases": "docs"}]})
    )
    cli("new", "p.evalstudio", "--from", "p.yaml")
    assert "alpha is set to read 4,096" in cli("run", "p.evalstudio", "--model", "ollama:alpha")[2]


def test_reports_and_rating_sheets_show_the_pictures(cli, seeing, text, tmp_path):
    cli("new", "p.evalstudio", "--from", text)
    cli("run", "p.evalstudio", "--model", "ollama:alpha")
    for name in ("r.html", "r.pdf"):
        assert cli("export", "p.evalstudio", name)[0] == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "data:image/jpeg" in page
    assert "“policy” is the file policy.docx" in page
    images = (each.image for page in PdfReader(tmp_path / "r.pdf").pages for each in page.images)
    assert any(image.size == (400, 200) for image in images)
    assert cli("ratings", "p.evalstudio", "--out", "r.xlsx")[0] == 0
    assert "Pictures" in [c.value for c in openpyxl.load_workbook(tmp_path / "r.xlsx").active[1]]


def test_a_sheet_of_photos_is_tested_and_another_is_filled(cli, seeing, tmp_path):
    colours = ["red", "blue"] * 4
    for n, colour in enumerate(colours):
        picture(tmp_path / "old" / f"{n}.jpg", colour, (40 + n, 30))
    rows = "".join(f"old/{n}.jpg,{colour}\n" for n, colour in enumerate(colours))
    (tmp_path / "old.csv").write_text(f"photo,colour\n{rows}")
    assert (
        "Attached 8 files"
        in cli("new", "p.evalstudio", "--table", "old.csv", "--ask", "photo", "--expect", "colour")[
            2
        ]
    )
    picture(tmp_path / "new" / "0.jpg", "blue")
    (tmp_path / "new" / "new.csv").write_text("photo,note\n0.jpg,a\ngone.jpg,b\nno name,c\n")
    status, _, _ = cli("apply", "p.evalstudio", "new/new.csv", "out.csv", "--model", "ollama:alpha")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        filled, gone, unnamed = csv.DictReader(file)
    assert (status, filled["colour (model)"], gone["colour (model)"]) == (0, "blue", "")
    assert gone["Review"].startswith("gone.jpg is missing")
    assert unnamed["Review"].startswith("no name is missing")
    assert "fits the picture best" in seeing.chats[0]["messages"][0]["content"]
    assert all(map(pictures_in, seeing.chats))
    blind = cli("apply", "p.evalstudio", "new/new.csv", "out.csv", "--model", "ollama:beta")
    assert (blind[0], "beta cannot see pictures" in blind[2]) == (2, True)


@pytest.mark.parametrize(
    ("tested", "sent"),
    [("{file: a.txt}", ["Inside"]), ("other.txt", ["a.txt", "b.doc"]), ("Hello", ["Inside"])],
)
def test_a_filled_sheet_names_files_unless_the_task_is_about_names(
    cli, server, tmp_path, tested, sent
):
    (tmp_path / "a.txt").write_text("Inside")
    (tmp_path / "p.yaml").write_text(
        "name: P\nscenarios:\n- name: S\n  scoring: label\n"
        "  prompts: [{messages: [{role: user, content: '{{text}}'}]}]\n"
        f"  cases: [{{values: {{text: {tested}}}, expected: a}}]\n"
    )
    cli("new", "p.evalstudio", "--from", "p.yaml")
    (tmp_path / "new.csv").write_text("text,note\na.txt,x\nb.doc,y\n")
    assert cli("apply", "p.evalstudio", "new.csv", "out.csv", "--model", "ollama:alpha")[0] == 0
    asked = {body["messages"][-1]["content"] for body in server.chats}
    assert sorted(asked - {tested}) == sent
    assert ("b.doc cannot be attached" in (tmp_path / "out.csv").read_text()) == (len(sent) == 1)
