"""A GGUF file, run by llama.cpp's server inside this process.

It is asked over the loopback like any other server, since only so can a request be given up half-way.
"""

import re
import secrets
import threading
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from dragoman.backends.base import Hardware
from dragoman.backends.chat.client import LONGEST_SECONDS
from dragoman.backends.chat.families import Family
from dragoman.backends.chat.prompt import Prompt, tokens_in
from dragoman.backends.chat.servers import OpenAiServer, Reply
from dragoman.cores import usable_cores
from dragoman.engines.base import checked_threads
from dragoman.errors import DragomanError, ModelError

SLOTS, SLOT_TOKENS = 8, 1024  # They share one cache, so a long prompt may take the room of several.
SILENT = -1  # llama.cpp's level of logging

_running: WeakValueDictionary[object, "InProcessServer"] = WeakValueDictionary()


class InProcessServer(OpenAiServer):
    """It stops when nothing refers to it any more. Other programs lack its key, and so cannot use it."""

    at_once = SLOTS

    def __init__(self, path: Path, family: Family, hardware: Hardware) -> None:
        import xllamacpp

        key, params = secrets.token_urlsafe(32), xllamacpp.CommonParams()
        params.model.path, params.api_keys, params.hostnames = str(path), [key], ["127.0.0.1"]
        params.n_parallel, params.n_ctx, params.kv_unified = SLOTS, SLOTS * SLOT_TOKENS, True
        params.cache_ram_mib = 0  # It would keep up to 8 GB of old prompts.
        params.verbosity, params.ui, params.warmup = SILENT, False, False
        if family.chat_template:
            params.chat_template, params.use_jinja = family.chat_template, False
        threads = usable_cores() if hardware.threads is None else checked_threads(hardware.threads)
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        _choose_device(params, hardware.device)
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError:
            causes = "it may be damaged, too large for the memory, or of a kind that needs a newer xllamacpp"
            raise ModelError(f"llama.cpp cannot load {path}; {causes}") from None
        super().__init__(f"{self._server.listening_address}/v1", path.name, key, LONGEST_SECONDS)
        self._room, self._free_slots = threading.Condition(), SLOTS

    @classmethod
    def of(cls, path: Path, family: Family, hardware: Hardware) -> "InProcessServer":
        """The one that runs that file already, or else a new one. So a model's directions share its weights."""
        key = path.resolve(), path.stat().st_mtime_ns, hardware.device, hardware.threads
        return _running.get(key) or _running.setdefault(key, cls(path, family, hardware))

    def ask(self, prompt: Prompt, given_up: threading.Event) -> Reply:
        """Waits until the cache has room, for llama.cpp would fail all the prompts in hand if it had none."""
        slots = min(1 + (sum(map(tokens_in, prompt.turns)) + prompt.answer_tokens) // SLOT_TOKENS, SLOTS)
        with self._room:
            self._room.wait_for(lambda: self._free_slots >= slots)
            self._free_slots -= slots
        try:
            return super().ask(prompt, given_up)
        finally:
            with self._room:
                self._free_slots += slots
                self._room.notify_all()


def _choose_device(params: Any, device: str) -> None:
    """Left alone, llama.cpp puts as many layers as fit on the GPUs that its build can use."""
    import xllamacpp

    if not (named := re.fullmatch(r"auto|cpu|mps|cuda(?::(\d+))?", device)):
        raise DragomanError(f"there is no device {device!r}; choose auto, cpu, cuda, cuda:N or mps")
    if device == "cpu":
        params.n_gpu_layers, params.no_op_offload = 0, True
    elif device != "auto":
        gpus = sum("GPU" in found["type"].name for found in xllamacpp.get_device_info())
        if int(named[1] or 0) >= gpus:
            raise DragomanError(
                f"this build of xllamacpp finds no GPU for --device {device}; install its build for yours, "
                "or leave --device out"
            )
        if named[1]:
            params.main_gpu, params.split_mode = int(named[1]), xllamacpp.llama_split_mode.LLAMA_SPLIT_MODE_NONE
