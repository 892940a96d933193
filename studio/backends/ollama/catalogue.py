"""The models that an Ollama server has, and what it says of them."""

import asyncio
import re
from contextlib import suppress

from pydantic import BaseModel

from studio.backends.base import NO_TEMPLATE, ModelInfo
from studio.backends.http.connection import ServerRefusal
from studio.backends.ollama.client import OllamaConnection
from studio.backends.ollama.safe_import import ollama
from studio.core.errors import StudioError
from studio.core.formatting import when
from studio.core.runs.answer import plausible_count
from studio.core.runs.request import Feature
from studio.core.runs.run import MemoryUse

SHOWN_AT_A_TIME = 4
MAX_BYTES = 10**14  # far more memory than any computer has
_FEATURES: dict[str, Feature] = {"vision": "pictures", "tools": "tools"}


class InstalledModel(ollama.ListResponse.Model):
    """An entry in Ollama's list of models."""

    is_remote: bool = False

    @property
    def title(self) -> str:
        return self.name or self.model or ""

    @property
    def in_the_cloud(self) -> bool:
        return self.is_remote or self.title.endswith((":cloud", "-cloud"))

    @property
    def thinks_in_levels(self) -> bool:
        """gpt-oss ignores `think: false` and `think: true`, and takes a level."""
        return bool(self.details and self.details.family in ("gptoss", "gpt-oss"))

    def is_called(self, name: str) -> bool:
        return self.title.casefold() in (name.casefold(), f"{name}:latest".casefold())


class _LoadedModel(InstalledModel):
    size_vram: int | None = None


class _LoadedModels(BaseModel):
    models: list[_LoadedModel] | None = None


async def memory_use(connection: OllamaConnection, name: str) -> MemoryUse | None:
    """What Ollama has set aside for the model's weights and context, if it is loaded."""
    loaded = _LoadedModels.model_validate_json(await connection.get("api/ps")).models or []
    model = next((each for each in loaded if each.is_called(name)), None)
    # Models that share their files share a process, which is listed under the first one's name.
    if model is None and loaded and (files := await _files_of(connection, name)):
        sharing = [each for each in loaded if await _files_of(connection, each.title) == files]
        model = next(iter(sharing), None)
    if model is None or not (total := plausible_count(model.size, MAX_BYTES)):
        return None
    return MemoryUse(total, plausible_count(model.size_vram, total))


async def _files_of(connection: OllamaConnection, name: str) -> list[tuple[str, str]]:
    return listed_files(await connection.client.show(name))


def listed_files(details: ollama.ShowResponse) -> list[tuple[str, str]]:
    """The Modelfile's FROM and ADAPTER lines, each as that word and its path."""
    # The files come first in a Modelfile. A later line may be part of a template or a licence.
    start = re.match(r"((#|FROM |ADAPTER ).*\n?|\n)*", details.modelfile or "")
    return re.findall(r"^(FROM|ADAPTER) (.+)$", start[0] if start else "", re.MULTILINE)


async def installed_models(connection: OllamaConnection) -> list[InstalledModel]:
    try:
        models = (await connection.client.list()).models
    except ServerRefusal as refusal:
        if refusal.status != 404:
            raise
        raise StudioError(
            f"Something answers at {connection.url}, but it is not Ollama. Check the address and "
            "the kind of server."
        ) from None
    remote = connection.transport.cloud_models
    installed = (InstalledModel(**dict(m), is_remote=(m.name or m.model) in remote) for m in models)
    return sorted(installed, key=lambda model: model.title)


async def find_model(connection: OllamaConnection, name: str) -> InstalledModel:
    for model in await installed_models(connection):
        if model.is_called(name):
            return model
    raise StudioError(
        f"{name} is not installed in Ollama. Download it on the Models page, or choose another "
        "model."
    )


def trained_context(details: ollama.ShowResponse) -> int | None:
    facts = details.modelinfo or {}
    return facts.get(f"{facts.get('general.architecture')}.context_length")


def features(details: ollama.ShowResponse) -> tuple[Feature, ...]:
    return tuple(ours for its, ours in _FEATURES.items() if its in (details.capabilities or ()))


def lacks_chat_template(details: ollama.ShowResponse) -> bool:
    """Whether Ollama joins the messages without their roles.

    A model whose prompt is written by Ollama's own code has the same bare template, but it names
    a renderer, or can do more than that template allows.
    """
    return (
        (details.template or "").strip() == "{{ .Prompt }}"
        and not re.search(r"^RENDERER ", details.modelfile or "", re.MULTILINE)
        and not {"tools", "thinking"} & set(details.capabilities or ())
    )


async def describe_all(connection: OllamaConnection, *, elsewhere: bool) -> list[ModelInfo]:
    """The spec of each holds only its name, for the caller to add the server."""
    limit = asyncio.Semaphore(SHOWN_AT_A_TIME)

    async def describe(model: InstalledModel) -> ModelInfo:
        details = ollama.ShowResponse(model_info={})
        # One broken model must not hide the others. A cloud model's details come from the cloud.
        with suppress(ServerRefusal, ValueError, TypeError):
            async with limit:
                if not model.in_the_cloud:
                    details = await connection.client.show(model.title)
        can, facts = details.capabilities or ("completion",), model.details
        size = re.fullmatch(r"(\d+(?:\.\d+)?)([MB])", (facts and facts.parameter_size) or "")
        bytes_on_disk = None if model.in_the_cloud else model.size
        return ModelInfo(
            spec=model.title,
            size=bytes_on_disk,
            description="Runs in Ollama's cloud"
            if model.in_the_cloud
            else when("completion" in can and lacks_chat_template(details), NO_TEMPLATE),
            trouble="" if "completion" in can else "Writes no text",
            leaves_computer=model.in_the_cloud or elsewhere,
            parameters=float(size[1]) * {"M": 1e6, "B": 1e9}[size[2]] if size else None,
            quantisation=(facts and facts.quantization_level) or "",
            context=trained_context(details),
            thinks="thinking" in can,
            features=features(details),
            memory=None if elsewhere else bytes_on_disk,
            removable=True,
        )

    return list(await asyncio.gather(*map(describe, await installed_models(connection))))
