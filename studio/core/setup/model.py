"""A model entry: which model, where it runs, and its settings."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from studio.core.ids import new_id
from studio.core.limits import MAX_TOKENS, require_between

# Every back end samples among this many likeliest tokens, so that their answers compare fairly,
# unless a model's entry has `own_sampling`.
TOP_K = 40
# A spec is BACKEND:NAME or BACKEND:NAME@URL. After these words, all the rest is the name,
# because a path or an imported model's label may itself hold "@http://".
_SPECS_WITHOUT_ADDRESS = ("llama", "builtin", "imported")


@dataclass(frozen=True, slots=True)
class Settings:
    """The sampling settings that a model answers with."""

    temperature: float = 0.7
    top_p: float = 0.9
    max_tokens: int = 512
    context: int = 4096
    thinking: bool = False
    # Top-k, min-p and the repetition penalties are those that come with the model, and not ours.
    own_sampling: bool = False

    def __post_init__(self) -> None:
        require_between("The variety (temperature)", self.temperature, 0, 2)
        require_between("The word choice (top-p)", self.top_p, 0.01, 1)
        require_between("The length limit", self.max_tokens, 1, MAX_TOKENS)
        require_between("The context size", self.context, 16, MAX_TOKENS)


@dataclass(frozen=True, slots=True)
class Model:
    spec: str
    label: str = ""  # empty unless the user named the entry
    settings: Settings = Settings()
    ticked: bool = True
    id: str = field(default_factory=new_id)

    @property
    def backend(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def name(self) -> str:
        return self._parts[0]

    @property
    def address(self) -> str:
        """The address of its server, if the spec names one."""
        return self._parts[1]

    @property
    def _parts(self) -> tuple[str, str]:
        backend, _, rest = self.spec.partition(":")
        if backend in _SPECS_WITHOUT_ADDRESS:
            return rest, ""
        name, *address = re.split("@(?=https?://)", rest, maxsplit=1)
        return name, "".join(address)


def settings_data(settings: Settings) -> dict[str, Any]:
    """The settings for an export. Earlier releases can read it unless `own_sampling` is on."""
    return {
        name: value for name, value in asdict(settings).items() if value or name != "own_sampling"
    }
