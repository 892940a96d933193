"""What every back end offers, and the rules that they share for reading a reply."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import ClassVar, Literal, Self

from studio.backends.servers import AddressRules, Server, ServerPreset, Servers, is_this_computer
from studio.core.control import JobControl
from studio.core.errors import ModelUnresponsive, ServerUnreachable, StudioError, UnsupportedRequest
from studio.core.formatting import tokens_with_word_count
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.runs.request import Feature, Request
from studio.core.runs.run import MemoryUse
from studio.core.runs.thinking import ThinkingSwitch, split_thinking
from studio.core.setup.answer_format import Method
from studio.core.setup.model import Model, Settings
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Message
from studio.core.setup.tools import ToolCall

OnText = Callable[[str], None]  # gets each piece of a reply as it arrives
OnAnswer = Callable[[int, Answer], None]  # gets a request's position and its answer
OnBytes = Callable[[int, int], None]  # gets the bytes so far, and in all
# What an answer is computed from. A method stands for a plain text, so "ask" is a completion.
Computation = Method | Feature | Literal["chat"]
CONTEXT_FILLED = "The prompt and the answer filled the context size. Raise it in the settings."
NO_TEMPLATE = "Has no chat template, so it may answer poorly"
FEATURE_TITLES: dict[Feature, str] = {"pictures": "Sees pictures", "tools": "Calls actions"}
CANNOT: dict[Feature, str] = {"pictures": "cannot see pictures", "tools": "cannot call actions"}


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """A model that a back end can list."""

    spec: str
    size: int | None = None  # bytes on disk, or of the download
    description: str = ""
    downloadable: bool = False  # it can be downloaded, and has not been yet
    trouble: str = ""  # why it cannot be used, in a word or two
    leaves_computer: bool = False
    parameters: float | None = None
    quantisation: str = ""
    context: int | None = None
    thinks: bool = False
    features: tuple[Feature, ...] = ()  # those that it is known to have
    memory: int | None = None  # the bytes that its weights take once loaded on this computer
    removable: bool = False
    file_moved: bool = False  # the user can point to where it is now
    needs_llama_cpp: bool = False  # the user can have that run the same file


@dataclass(frozen=True, slots=True, kw_only=True)
class Capabilities:
    """What a back end can do. Other code asks this, and never what the back end is called."""

    # The name of what computes the answers, which is part of their keys. A back end that comes to
    # compute them differently takes a new name, so that the old ones are no longer reused.
    engine: str
    methods: tuple[Method, ...] = ("ask",)
    # The methods that run in our child process, which is quickest with many requests at a time.
    batched_methods: tuple[Method, ...] = ()
    # The caveat for the likelihoods of a run that records no computation version.
    old_likelihood_caveat: str = ""
    generates: bool = True  # if not, it only gives back the answers that came with the cases
    batches_repeats: bool = False  # it writes the repeats of a request faster together
    ignored_settings: tuple[str, ...] = ()
    output_schema: bool = False
    logprobs: bool = False  # it can report them for a reply; some of its servers may not
    completions: bool = False
    features: tuple[Feature, ...] = ()  # it can carry these; `has_feature` speaks for a model
    addresses: AddressRules | None = None  # None if it does not talk to servers
    shares_work: bool = False  # several of its servers can answer for one model
    # It keeps models of its own, and provides `pull`, `add_file` and `derive`.
    installs_models: bool = False
    # It runs any hub model or local path, so it cannot list them all, and provides `describe`.
    loads_files: bool = False

    @property
    def has_default_server(self) -> bool:
        return bool(self.addresses and self.addresses.default_variable)

    @property
    def needs_address(self) -> bool:
        return bool(self.addresses) and not self.has_default_server

    def runs_in_child(self, method: Method) -> bool:
        """Whether our own child process loads the model for this method."""
        return self.generates and (self.loads_files or method in self.batched_methods)

    def objection_to(self, request: Request) -> str:
        """Say what part of the request would be lost on this back end, if any."""
        as_chat = request.method == "ask" and not request.completion
        lacking = {
            "give probabilities": request.method not in self.methods,
            "be limited to a form of answer": request.output_schema and not self.output_schema,
            "continue a plain text": request.completion and self.generates and not self.completions,
            "be sent pictures with this method": self.generates
            and not as_chat
            and request.features,
        }
        name = plain_name(request.model)
        return next((f"{name} cannot {what}." for what, it in lacking.items() if it), "")


class Backend(ABC):
    """A place where models run. One thread uses it at a time. Any call may raise `Cancelled`."""

    capabilities: ClassVar[Capabilities]
    # The heading of its card on the Models page, and the sentence under it.
    title: ClassVar[str] = ""
    description: ClassVar[str] = ""
    presets: ClassVar[tuple[ServerPreset, ...]] = ()
    advanced: ClassVar[bool] = False  # the window folds it under More, unless a project uses it

    @classmethod
    def connect(cls, server: Server, servers: Servers, key: str = "") -> Self:
        """`key` is used instead of the server's saved key, so that it can be tested."""
        return cls()

    @classmethod
    def runs_here(cls, server: Server, servers: Servers) -> bool:
        return not server.address or is_this_computer(server.address)

    @staticmethod
    def is_installed() -> bool:
        """Whether this computer has the program that its default server needs, if any."""
        return True

    @classmethod
    def split_spec(cls, model: Model) -> tuple[str, str]:
        """Return the name and the address in a spec as a user may type it."""
        return model.name, model.address

    @staticmethod
    def listed_name(name: str) -> str:
        """The name under which `models` lists the model that a spec calls `name`."""
        return name

    @staticmethod
    def name_objection(name: str) -> str:
        """Say why a new model cannot have this name, if it cannot."""
        return ""

    @abstractmethod
    def identity(self, name: str, control: JobControl) -> str:
        """Name the model's version. Raises `StudioError` if the model is not there."""

    def computation_versions(self, name: str, control: JobControl) -> dict[Computation, str]:
        """Name whatever changes only some of this model's answers, such as its likelihoods.

        The name is part of those answers' keys, so only they stop being reused.
        """
        return {}

    @abstractmethod
    def answer(self, request: Request, control: JobControl, on_text: OnText) -> Answer:
        """Have the model write one answer, or raise `StudioError`. Others call `ask`."""

    def respond(
        self, requests: Sequence[Request], control: JobControl, on_text: OnText, on_answer: OnAnswer
    ) -> None:
        """Answer the repeats of one request or, by a batched method, any requests to one model."""
        lacking = dict.fromkeys((feature for each in requests for feature in each.features), "")
        refusals = list(map(self.capabilities.objection_to, requests))
        for feature in lacking if not all(refusals) else ():
            try:
                self.require_feature(requests[0].model, feature, control)
            except UnsupportedRequest as error:
                lacking[feature] = str(error)
        refusals = [
            refusal or next(filter(None, map(lacking.get, request.features)), "")
            for refusal, request in zip(refusals, requests, strict=True)
        ]
        requests, on_answer = without_refused(requests, refusals, on_answer)
        if not requests:
            return
        if requests[0].method == "ask":
            self.answer_repeats(requests, control, on_text, on_answer)
        else:
            self.loglikelihoods(requests, control, on_answer)

    def ask(
        self, request: Request, control: JobControl, on_text: OnText = lambda piece: None
    ) -> Answer:
        """Like `respond`, for a single request."""
        found: list[Answer] = []
        self.respond([request], control, on_text, lambda _, answer: found.append(answer))
        return found[0]

    def answer_repeats(
        self, requests: Sequence[Request], control: JobControl, on_text: OnText, on_answer: OnAnswer
    ) -> None:
        for at, request in enumerate(requests):
            on_answer(at, self.answer(request, control, on_text))

    def loglikelihoods(
        self, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
    ) -> None:
        """A back end that declares a method other than "ask" provides this."""
        raise NotImplementedError

    def require_method(self, name: str, method: Method, control: JobControl) -> None:
        """Raise `UnsupportedRequest`, with the reason, if the model cannot be used that way."""
        if method not in self.capabilities.methods:
            raise UnsupportedRequest(f"{name} cannot give probabilities.")

    def has_feature(self, name: str, feature: Feature, control: JobControl) -> bool:
        """This is asked before each request that needs the feature, so it must be quick."""
        return feature in self.capabilities.features

    def require_feature(self, name: str, feature: Feature, control: JobControl) -> None:
        """Some servers would answer as if the picture or the tools were not there."""
        if not self.capabilities.generates:
            return
        if feature not in self.capabilities.features:
            raise UnsupportedRequest(f"{plain_name(name)} {CANNOT[feature]} where it runs.")
        if not self.has_feature(name, feature, control):
            raise UnsupportedRequest(f"{plain_name(name)} {CANNOT[feature]}.")

    def caution(self, name: str) -> str:
        """Say why this model's chats may not be what the user expects, if there is a reason."""
        return ""

    def thinking_switch(self, name: str, control: JobControl) -> ThinkingSwitch:
        return "unknown"

    def models(self, control: JobControl) -> list[ModelInfo]:
        """Raises `StudioError` if the back end cannot be reached."""
        return []

    def check_connection(self, control: JobControl) -> list[ModelInfo]:
        """List the models, and raise `StudioError` if asking them would be refused."""
        return self.models(control)

    def describe(self, name: str) -> ModelInfo:
        """Describe a model that `models` may not list."""
        raise NotImplementedError

    def pull(self, name: str, control: JobControl, on_bytes: OnBytes) -> None:
        raise UnsupportedRequest(f"{name} cannot be downloaded from here.")

    def add_file(self, name: str, path: Path, control: JobControl, on_bytes: OnBytes) -> bool:
        """Copy a GGUF file to the server. Returns whether the model got a chat template."""
        raise UnsupportedRequest(f"{path.name} cannot be added here.")

    def derive(
        self,
        name: str,
        source: str,
        messages: Sequence[Message],
        settings: Settings,
        control: JobControl,
    ) -> None:
        """Save a copy of `source` that has these settings and starts every chat with `messages`."""
        raise UnsupportedRequest(f"{source} cannot be saved under another name.")

    def remove(self, name: str, control: JobControl) -> None:
        """Delete a model that is listed as `removable`."""
        raise UnsupportedRequest(f"{name} cannot be deleted from here.")

    def size(self, name: str, control: JobControl) -> int | None:
        """The model's bytes on disk, if that is known."""
        return None

    def warm_up(self, request: Request, control: JobControl) -> float | None:
        """Get the model ready for requests like this one. Returns the seconds that loading took."""
        return None

    def memory_use(self, name: str, method: Method, control: JobControl) -> MemoryUse | None:
        """What the model took to answer by this method, if that is known. Ask before `close`."""
        return None

    def unload(self, name: str, control: JobControl) -> None:  # noqa: B027 - most cannot
        """Have the server give back a model's memory, which it would keep after `close`."""

    def close(self) -> None:  # noqa: B027 - not every back end holds anything
        """Give back connections and memory. The back end stays usable."""


def text_messages(request: Request) -> list[dict[str, str]]:
    """The messages in the form that chat servers and chat templates take."""
    return [{"role": message.role, "content": message.text} for message in request.messages]


def without_refused(
    requests: Sequence[Request], refusals: Sequence[str], on_answer: OnAnswer
) -> tuple[Sequence[Request], OnAnswer]:
    """Fail the requests that have a refusal, and return the others with a callback for them.

    Raises `UnsupportedRequest` if all are refused for one reason.
    """
    if refusals[0] and len(set(refusals)) == 1:
        raise UnsupportedRequest(refusals[0])
    for at, refusal in enumerate(refusals):
        if refusal:
            on_answer(at, Answer(Status.ERROR, problem=refusal))
    places = [at for at, refusal in enumerate(refusals) if not refusal]
    return [requests[at] for at in places], lambda at, answer: on_answer(places[at], answer)


def one_by_one(
    ask: Callable[[Request], Answer], requests: Sequence[Request], on_answer: OnAnswer
) -> None:
    """Ask in turn. A failure stops the remaining requests only if the whole server has failed."""
    for at, request in enumerate(requests):
        try:
            answer = ask(request)
        except (ServerUnreachable, ModelUnresponsive):
            raise
        except StudioError as error:
            answer = Answer(Status.ERROR, problem=str(error))
        on_answer(at, answer)


def finished_answer(
    text: str,
    thinking: str,
    cut_off: bool,
    timing: Timing,
    context: int | None = None,
    calls: Sequence[ToolCall] = (),
) -> Answer:
    """The answer for a reply that the model ended, or that hit the length limit."""
    inline, text = split_thinking(text, maybe_opened=not thinking, cut_off=cut_off)
    thinking += inline
    # Answers are grouped, searched and exported by their text, so the calls are part of it too.
    text = "\n".join(filter(None, [text, *(call.text for call in calls)]))
    status = Status.EMPTY if not text else Status.CUT_OFF if cut_off else Status.OK
    tokens = (timing.prompt_tokens or 0) + (timing.answer_tokens or 0)
    problem = ""
    if cut_off and ends_in_a_loop(text or thinking):
        problem = "It repeated itself until it was cut off. More room is unlikely to help."
    elif cut_off and context and tokens >= context:
        problem = CONTEXT_FILLED
    elif cut_off:
        problem = "It hit the length limit. Raise that in the settings to let it finish."
    return Answer(status, text, thinking.strip(), problem, timing, calls=tuple(calls))


def ends_in_a_loop(text: str) -> bool:
    """Whether the text ends in one piece, written three times or more over 60 characters."""
    for size in range(1, min(200, len(text) // 3) + 1):
        end = text[-max(60, 3 * size) :]
        if len(end) >= 60 and end[size:] == end[:-size]:
            return True
    return False


def finished_completion(request: Request, text: str, cut_off: bool, timing: Timing) -> Answer:
    """The answer for a plain text's continuation. Not every server drops the stop string."""
    if ends := [at for each in request.stop if (at := text.find(each)) >= 0]:
        text, cut_off = text[: min(ends)], False
    text = text.strip()
    status = Status.EMPTY if not text else Status.CUT_OFF if cut_off else Status.OK
    limit, problem = request.settings.max_tokens, ""
    if cut_off and (timing.answer_tokens or limit) < limit:
        problem = CONTEXT_FILLED
    elif cut_off:
        problem = f"It did not finish in the {tokens_with_word_count(limit)} that it is allowed."
    return Answer(status, text, "", problem, timing)


def likelihood_answer(values: Sequence[float], timing: Timing) -> Answer:
    if not all(map(isfinite, values)):
        return Answer(Status.ERROR, problem="The model's probabilities were not numbers.")
    return Answer(Status.OK, timing=timing, loglikelihoods=tuple(values))


def too_long(context: int, trained_context: int | None, tokens: int | None = None) -> Answer:
    if trained_context and trained_context <= context:
        problem = (
            f"The prompt is longer than the {tokens_with_word_count(trained_context)} that this "
            "model can read. Shorten it, or choose a model that reads more."
        )
    else:
        problem = (
            f"The prompt does not fit the context size of {tokens_with_word_count(context)}. "
            "Raise the context size under “More settings” on the Models page."
        )
        if trained_context:
            problem += f" {tokens_with_word_count(trained_context)} is the most that it can read."
    return Answer(Status.TOO_LONG, problem=problem, timing=Timing(prompt_tokens=tokens))


def trained_context_in(problem: str) -> int | None:
    """The model's largest context, if `too_long` knew it. Only its message is stored."""
    found = re.search(r"([\d,]+) tokens (\([^)]*\) )?(that this model can|is the most)", problem)
    return int(found[1].replace(",", "")) if found else None


def inability_in(problem: str) -> str:
    """Words such as "cannot see pictures", if `require_feature` refused the request for that
    reason. Only its message is stored."""
    problem = problem.replace("cannot call tools", CANNOT["tools"])  # as it was stored before
    found = re.search(rf"(({'|'.join(CANNOT.values())})( where it runs)?)\.$", problem)
    return found[1] if found else ""
