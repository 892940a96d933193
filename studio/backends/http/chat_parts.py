"""Pictures and tools in the forms that Ollama and OpenAI-compatible servers share."""

from base64 import b64encode
from typing import Any

from studio.core.pictures import scaled
from studio.core.runs.request import Image, Request


def base64_picture(image: Image) -> tuple[str, str]:
    """Return the picture at the size to send, and its media type."""
    data, media_type = scaled(image.content.read(), image.longest_side)
    return b64encode(data).decode(), media_type


def tools_field(request: Request) -> dict[str, Any]:
    tools = [tool.as_function for tool in request.tools]
    return {"tools": tools} if tools else {}
