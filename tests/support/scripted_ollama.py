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
        self.modelfile = self.template = ""
        self.loaded = []  # the entries of /api/ps
        self.chats = []
        self.warm_ups = []
        self.unloaded = []
        self.pulls, self._pulled, self.stall_pull_at = [], 0, None
        self.headers = []
        self.hanging = threading.Event()

    def respond(self, exchange):
        self.headers.append(exchange.headers)
        if exchange.path == "/api/tags":
            models = [{"name": name, "model": name} | facts for name, facts in self.models.items()]
            exchange.send_json({"models": models})
        elif exchange.path == "/api/show":
            shown = {
                "model_info": self.facts,
                "modelfile": self.modelfile,
                "template": self.template,
            }
            can = self.capabilities
            can = can[json.loads(exchange.body)["model"]] if isinstance(can, dict) else can
            exchange.send_json({"capabilities": can} | shown)
        elif exchange.path == "/api/ps":
            exchange.send_json({"models": self.loaded})
        elif exchange.path == "/api/pull":
            self._chat(exchange, self._pull(json.loads(exchange.body)["model"]))
        elif exchange.path == "/api/delete":
            exchange.send_json(self.models.pop(json.loads(exchange.body)["model"]))
        elif exchange.path == "/api/generate" and "prompt" not in json.loads(exchange.body):
            self.unloaded.append(json.loads(exchange.body))
            exchange.send_json({"response": "", "done": True})
        elif exchange.path == "/api/generate" and not json.loads(exchange.body)["logprobs"]:
            self.warm_ups.append(json.loads(exchange.body))
            exchange.send_json({"response": "", "done": True, "load_duration": 2 * 10**9})
        elif exchange.path == "/api/generate":
            tops = [
                {"token": t, "logprob": v}
                for t, v in (self.top_tokens(json.loads(exchange.body)) or {}).items()
            ]
            logprobs = [tops[0] | {"top_logprobs": tops}] if tops else None
            exchange.send_json({"response": "", "done": True, "logprobs": logprobs})
        elif exchange.path == "/api/chat":
            self.chats.append(json.loads(exchange.body))
            self._chat(exchange, self.reply(self.chats[-1]))
        else:
            exchange.send_json({"error": "not found"}, 404)

    def _pull(self, name):
        """As Ollama does, it keeps what a broken download had fetched."""
        yield {"status": "pulling manifest"}
        if name == "nonsense":
            yield {"error": "pull model manifest: file does not exist"}
        self.pulls.append(self._pulled)
        while self._pulled < 800_000_000:
            self._pulled += 100_000_000
            yield {
                "status": "pulling 1",
                "digest": "1",
                "total": 800_000_000,
                "completed": self._pulled,
            }
            if name == "broken":
                return
            if self._pulled == self.stall_pull_at:
                yield HANG
        self.models[name] = {"digest": "p1", "size": self._pulled}
        yield {"status": "success"}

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
            exchange.wfile.write(text.encode(errors="surrogateescape") + b"\n")
