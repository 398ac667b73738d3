"""A language model: a GGUF file in this process, `ollama:NAME`, or `openai:NAME@URL`."""

import copy
import re
from pathlib import Path
from typing import Self

from dragoman.backends.base import Hardware
from dragoman.backends.chat.backend import ChatBackend
from dragoman.backends.chat.client import key_from_environment, time_limit
from dragoman.backends.chat.families import family_of
from dragoman.backends.chat.gguf import read_header
from dragoman.backends.chat.in_process import InProcessServer
from dragoman.backends.chat.servers import OLLAMA_URL, OllamaServer, OpenAiServer
from dragoman.errors import DragomanError

__all__ = ["ChatBackend", "GgufBackend", "RemoteBackend"]

_NAME = re.compile(r"\w+:(?P<model>.+?)(?:@(?P<url>https?://.+))?", re.IGNORECASE)


class RemoteBackend(ChatBackend):
    """A language model behind a server of its own."""

    def __init__(self, name: str, source: str, target: str) -> None:
        """`name` is `openai:NAME@URL`, `ollama:NAME` or `ollama:NAME@URL`."""
        super().__init__(name, source, target)
        parts = _NAME.fullmatch(name)
        if name.startswith("ollama:"):
            if not parts or "@" in parts["model"]:
                raise DragomanError(f"give Ollama's name for the model, as in ollama:NAME or ollama:NAME@{OLLAMA_URL}")
            self._server = OllamaServer(parts["url"] or OLLAMA_URL, parts["model"], time_limit())
        elif parts and parts["url"]:
            self._server = OpenAiServer(parts["url"], parts["model"], key_from_environment(), time_limit())
        else:
            raise DragomanError("give the model and its server's address, as in openai:NAME@http://127.0.0.1:8080/v1")
        self.family = family_of(parts["model"])


class GgufBackend(ChatBackend):
    """A language model in a GGUF file. It translates once it is `loaded`."""

    def __init__(self, name: str, source: str, target: str, path: Path, publisher: str = "") -> None:
        """`publisher` is its repository on the hub, if it comes from there."""
        super().__init__(name, source, target)
        self._path, header = path.absolute(), read_header(path)
        self.credits = [f"{publisher}, licence: {header.licence or 'see its page'}"] if publisher else []
        family = family_of(f"{header.name} {publisher} {path.name}", header.has_chat_template)
        self.family = family.model_copy(update={"window": min(family.window, header.context_tokens or family.window)})

    def files(self) -> list[Path]:
        return [self._path]

    def loaded(self, hardware: Hardware) -> Self:
        other = copy.copy(self)
        other._server = InProcessServer.of(self._path, self.family, hardware)
        return other
