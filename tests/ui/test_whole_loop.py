"""From nothing to scores, on real models."""

import os
import shutil
import subprocess
import sys
import textwrap

import pytest

from studio.ui.answers.answer_card import AnswerCard


def test_from_a_new_project_to_scores_of_an_ollama_and_a_built_in_model(
    ollama, small_model, default_encoder, user
):
    user.click("New project")
    user.click("Summarise")
    user.type("Capitals\n")
    user.fill("Instructions", "Answer in one short sentence.")
    user.fill("Question", "What is the capital of ")
    user.choose("New column…", within="Insert a column")
    user.type("country\n")

    user.click("Cases")
    user.click("Type the first case")
    user.type("France\tThe capital of France is Paris.\n")
    user.click("Add case")
    user.type("Italy\tRome is the capital of Italy.\n")

    user.click("Models")
    user.click("smollm2:135m")
    user.fill("Length limit", "16\n")
    user.fill("Variety", "0\n")
    user.click("SmolLM2-135M-Instruct")
    user.fill("Repeats", "2\n")
    user.sees("2 models × 2 cases × 2 repeats = 8 answers")

    user.run(seconds=300)
    user.sees("8 new answers")
    overall = user.chart("Overall")
    bars = {row.text: bar.value for row, [bar] in zip(overall.rows, overall.bars, strict=True)}
    assert set(bars) == {"smollm2:135m", "SmolLM2-135M-Instruct"}
    assert all(0.5 < score <= 1 for score in bars.values())
    user.tab("Measures")
    assert len(user.chart("What the score is made of").rows) == 4

    user.click("Answers")
    user.settle()
    user.sees("What is the capital of")
    answers = [card.text.text() for card in user.page.findChildren(AnswerCard)]
    assert len(answers) >= 2
    assert all("Paris" in answer for answer in answers)

    user.run()
    user.sees("0 new answers, 8 reused")
    assert not {"torch", "transformers"} & set(sys.modules)


def test_the_app_starts_on_a_real_x_server_and_never_imports_torch(cli, tmp_path):
    if sys.platform != "linux" or not shutil.which("xvfb-run"):
        pytest.skip("xvfb-run is not installed")
    cli("new", "p.evalstudio", "--from", "api-naming")
    watcher = """
        import sys
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication
        from studio.cli import main
        from studio.ui.shell.main_window import MainWindow

        def look_and_quit(window):
            if not (window.workspace and window.bench.review.loaded):
                return QTimer.singleShot(100, lambda: look_and_quit(window))
            print(QApplication.platformName(), window.windowHandle().isExposed())
            print(window.workspace.page.headline.text(), "torch" in sys.modules)
            window.close()

        MainWindow.showEvent = lambda window, event: look_and_quit(window)
        sys.exit(main(["p.evalstudio"]))
    """
    finished = subprocess.run(
        ["xvfb-run", "-a", sys.executable, "-c", textwrap.dedent(watcher)],
        cwd=tmp_path,
        env=os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout == "xcb True\nsmollm2:360m is clearly ahead. False\n"
    assert "Traceback" not in finished.stderr
