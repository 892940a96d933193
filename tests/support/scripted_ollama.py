"""A stand-in for Ollama, for the faults that a real one cannot be made to have on demand."""

import json
import threading

from tests.support.loopback import LoopbackServer

HANG = object()  # in a reply: send nothing more


def chunk(content="", thinking="", **fields):
    message = {"role": "assistant", "content": content, "thinking": thinking}
    return {"message": message, "done": False} | fields


def done(reason="stop"):
    return chunk(done=True, done_reason=reason, eval_count=2, eval_duration=10**8)


def says(text):
    return [chunk(text), done()]


def question(body):
    return body["messages"][-1]["content"]


class ScriptedOllama(LoopbackServer):
    """`reply` turns a chat request into lines, or into a status and an error."""

    def __init__(self):
        self.models = {"alpha:latest": {"digest": "a1"}, "beta:latest": {"digest": "b1"}}
        self.capabilities = ["completion"]
        self.reply = lambda body: says(question(body))
        self.top_tokens = lambda body: {" A": -1, " B": -2, " C": -3}
        self.facts = {"general.architecture": "llama", "llama.context_length": 8192}
        self.modelfile = ""
        self.chats = []
        self.headers = []
        self.hanging = threading.Event()

    def respond(self, exchange):
        self.headers.append(exchange.headers)
        if exchange.path == "/api/tags":
            models = [{"name": name, "model": name} | facts for name, facts in self.models.items()]
            exchange.send_json({"models": models})
        elif exchange.path == "/api/show":
            shown = {"model_info": self.facts, "modelfile": self.modelfile}
            exchange.send_json({"capabilities": self.capabilities} | shown)
        elif exchange.path == "/api/generate":
            tops = [
                {"token": t, "logprob": v}
                for t, v in (self.top_tokens(json.loads(exchange.body)) or {}).items()
            ]
            logprobs = [tops[0] | {"top_logprobs": tops}] if tops else None
            exchange.send_json({"response": "", "done": True, "logprobs": logprobs})
        else:
            self.chats.append(json.loads(exchange.body))
            self._chat(exchange, self.reply(self.chats[-1]))

    def _chat(self, exchange, reply):
        if isinstance(reply, tuple):
            exchange.send_json({"error": reply[1]}, reply[0])
            return
        exchange.begin()
        for line in reply:
            if line is HANG:
                self.hanging.set()
                self.closing.wait(60)
                return
            text = line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)
            exchange.wfile.write(text.encode() + b"\n")
