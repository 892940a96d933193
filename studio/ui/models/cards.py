"""The table of the back ends that have a card of their own on the Models page."""

from studio.backends.servers import Server
from studio.ui.models.ollama_card import OllamaCard
from studio.ui.models.server_card import ServerCard
from studio.ui.models.sources import BuiltinCard, ImportedCard, LlamaCard, SourceCard

_CARDS: dict[str, type[SourceCard]] = {
    "ollama": OllamaCard,
    "llama": LlamaCard,
    "builtin": BuiltinCard,
    "imported": ImportedCard,
}


def card_class(server: Server) -> type[SourceCard]:
    return _CARDS.get(server.backend, ServerCard)
