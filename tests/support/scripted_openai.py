"""A stand-in for an OpenAI-compatible server, for vLLM's replies and for faults."""

import json

from tests.support.loopback import LoopbackServer
from tests.support.scripted_ollama import HANG, question


def delta(reason=None, **words):
    return {"choices": [{"delta": words, "finish_reason": reason}]}


def streams(text):
    usage = {"choices": [], "usage": {"prompt_tokens": 5, "completion_tokens": 2}}
    return [delta(content=text), delta("stop"), usage, "data: [DONE]"]


class ScriptedOpenAi(LoopbackServer):
    """`reply` turns a chat request into events, or into a status, a message and headers.

    A token is a character, and its log-probability is minus its position's last digit.
    """

    def __init__(self):
        self.models = [{"id": "org/alpha", "owned_by": "vllm", "max_model_len": 2048}]
        self.reply = lambda body: streams(question(body))
        self.key = ""
        self.tokenises, self.echoes = True, True
        self.chats, self.paths = [], []
        self.pages = {}  # for other paths: the JSON, or a function that gives it with a status
        self.refusal = lambda body: None  # a status and a message, even for a warm-up or a trial
        self.prompt_tokens = lambda body: len(json.dumps([body["messages"], body.get("tools")]))

    @property
    def url(self):
        return f"http://{self.address}/v1"

    @property
    def spec(self):
        return f"openai:org/alpha@{self.url}"

    def respond(self, exchange):
        self.paths.append(exchange.path)
        body, given = json.loads(exchange.body or "{}"), exchange.headers["Authorization"]
        if self.key and exchange.path != "/v1/models" and given != f"Bearer {self.key}":
            exchange.send_json({"error": {"message": f"Incorrect key: {given}"}}, 401)
        elif exchange.path == "/v1/models":
            exchange.send_json({"data": self.models})
        elif exchange.path == "/tokenize" and self.tokenises:
            exchange.send_json({"tokens": list(map(ord, body["prompt"]))})
        elif exchange.path == "/v1/completions" and "stop" not in body:
            size = len(body["prompt"]) if self.echoes and body.get("echo") else 0
            values = [None, *(-(at % 10) for at in range(1, size + 1))] if size else [-1]
            logprobs = {"token_logprobs": values, "top_logprobs": [{" A": -1, " B": -2}]}
            exchange.send_json({"choices": [{"logprobs": logprobs}]})
        elif exchange.path == "/v1/chat/completions" and body:
            warm_up = (body.get("max_tokens") or body["max_completion_tokens"]) == 1
            if refusal := self.refusal(body):
                self._chat(exchange, refusal)
            elif warm_up and not body.get("stream"):
                exchange.send_json({"usage": {"prompt_tokens": self.prompt_tokens(body)}})
            else:
                self.chats += [] if warm_up else [body]
                self._chat(exchange, streams("Hi") if warm_up else self.reply(body))
        elif page := self.pages.get(exchange.path):
            exchange.send_json(*(page() if callable(page) else [page]))
        else:
            exchange.send_json({"detail": "Not Found"}, 404)

    def _chat(self, exchange, reply):
        if reply is None:  # it closes the connection without a word
            return
        if isinstance(reply, tuple):
            exchange.begin(reply[0], *reply[2:])
            exchange.wfile.write(json.dumps({"error": {"message": reply[1]}}).encode())
            return
        exchange.begin(200, {"Content-Type": "text/event-stream"})
        for event in reply:
            if event is HANG:
                self.closing.wait(60)
                return
            line = (
                event
                if isinstance(event, str)
                else f"data: {json.dumps(event, ensure_ascii=False)}"
            )
            exchange.wfile.write(f"{line}\n\n".encode(errors="surrogateescape"))
