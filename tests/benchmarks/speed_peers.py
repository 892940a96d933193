"""What the speed benchmark compares with. Other environments run it, so it imports none of ours."""

import json
import subprocess
import sys
import time

# Ends the process at the first frame after a top-level window has been painted.
UNTIL_SHOWN = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication
class Watch(QObject):
    def eventFilter(self, target, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
def watched(loop=QApplication.exec):
    watch = Watch()
    for each in QApplication.topLevelWidgets():
        each.installEventFilter(watch)
    return loop()
QApplication.exec = staticmethod(watched)
"""
OUR_WINDOW = "from studio.cli import main; main([])"
BARE_WINDOW = """
from PySide6.QtWidgets import QLabel, QMainWindow
app, window = QApplication([]), QMainWindow()
window.setCentralWidget(QLabel("Hello"))
window.resize(1280, 720)
window.show()
app.exec()
"""


def in_child(python, name, *arguments):
    done = subprocess.run(
        [python, __file__, name],
        input=json.dumps(arguments),
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])


def generate(folder, bodies):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

    def ask(body):
        inputs = tokenizer.apply_chat_template(
            body["messages"], add_generation_prompt=True, return_tensors="pt"
        )
        how = {name: body["options"][name] for name in ("temperature", "top_p", "top_k")}
        model.generate(
            **inputs, do_sample=True, max_new_tokens=body["options"]["num_predict"], **how
        )

    torch.manual_seed(0)
    ask(bodies[0])
    began = time.perf_counter()
    for body in bodies * 20:
        ask(body)
    return time.perf_counter() - began


def bert_score(rows):
    import bert_score as package

    answers, expected = map(list, zip(*rows, strict=True))
    scorer, times = package.BERTScorer(lang="en"), []
    for _ in range(3):
        began = time.perf_counter()
        values = scorer.score(answers, expected)[2].tolist()
        times.append(time.perf_counter() - began)
    began = time.perf_counter()
    for answer, its in {(answer, tuple(its)) for answer, its in rows}:
        package.score([answer], [list(its)], lang="en")
    return {"one": sorted(times)[1], "each": time.perf_counter() - began, "values": values}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.load(sys.stdin))))
