"""The two protocols by which a language model is reached: OpenAI's, and Ollama's own."""

import math
import threading
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from dragoman.backends.base import ScoredToken
from dragoman.backends.chat.client import KEY_VARIABLE, Client, RefusalError
from dragoman.backends.chat.prompt import Prompt
from dragoman.errors import ModelError

OLLAMA_URL = "http://127.0.0.1:11434"
LEAST_LOG = -30.0  # Some servers write -9999 for a probability that is too small to tell.

# What not every server takes. One that refuses a request is sent it without the first, and then without either.
_EXTRAS = (
    {"top_k", "repeat_penalty", "repetition_penalty", "chat_template_kwargs", "logprobs", "top_logprobs"},
    {"temperature", "top_p", "seed", "max_tokens"},
)


class Reply(NamedTuple):
    """What a model wrote for one prompt."""

    text: str
    tokens: tuple[ScoredToken, ...] = ()  # if the server tells them
    is_cut: bool = False  # at a length limit
    has_thought: bool = False  # whether the server took thoughts out of it


class Server(ABC):
    """Where a language model runs. Threads may share it."""

    at_once = 4
    """How many prompts it is sent at a time."""

    @abstractmethod
    def ask(self, prompt: Prompt, given_up: threading.Event) -> Reply:
        """The model's reply. Once `given_up` is set, a busy server is waited for no longer."""


class OpenAiServer(Server):
    """Any server that speaks OpenAI's protocol, such as llama.cpp's, vLLM or LM Studio."""

    def __init__(self, url: str, model: str, key: str, seconds: float) -> None:
        self._client = Client(url, "/chat/completions", key, seconds)
        self._model, self._extras_refused = model, 0

    def ask(self, prompt: Prompt, given_up: threading.Event) -> Reply:
        body: dict[str, Any] = {
            "model": self._model,
            "max_tokens": prompt.answer_tokens,
            **prompt.sampling.model_dump(),
        }
        body["repetition_penalty"] = body["repeat_penalty"]  # vLLM's name for it
        if prompt.is_raw:
            path, body = "/completions", body | {"prompt": prompt.turns[0], "stop": ["\n"], "logprobs": 1}
        else:
            path, body = "/chat/completions", body | {"messages": _messages(prompt), "logprobs": True}
            body |= {"top_logprobs": 1, "chat_template_kwargs": {"enable_thinking": False}}
        refused = self._extras_refused
        while True:
            left_out = set[str]().union(*_EXTRAS[:refused])
            try:
                answer = self._client.post(path, {key: body[key] for key in body if key not in left_out}, given_up)
                break
            except RefusalError as error:
                if error.status in (401, 403):
                    raise ModelError(f"{error.what}; check the key in {KEY_VARIABLE}") from None
                if error.status not in (400, 422) or error.is_too_long or refused == len(_EXTRAS):
                    raise
                refused += 1
        self._extras_refused = max(refused, self._extras_refused)
        try:
            choice = answer["choices"][0]
            message, ending = (
                {"content": choice["text"]} if prompt.is_raw else choice["message"],
                choice.get("finish_reason"),
            )
            text = "" if message.get("refusal") or ending == "content_filter" else _text_of(message.get("content"))
            has_thought = bool(message.get("reasoning_content") or message.get("reasoning"))
        except (LookupError, TypeError, AttributeError):
            cure = "its address often ends in /v1"
            raise ModelError(f"{self._client.server} does not answer as a chat server does; {cure}") from None
        return Reply(text, _openai_tokens(choice.get("logprobs")), ending == "length", has_thought)


class OllamaServer(Server):
    """Only its own protocol can set the context's length, and stop it from dropping the start of a long prompt."""

    def __init__(self, url: str, model: str, seconds: float) -> None:
        self._client, self._model = Client(url, "/v1|/api|/api/chat", "", seconds), model

    def ask(self, prompt: Prompt, given_up: threading.Event) -> Reply:
        options = {"num_ctx": prompt.window, "num_predict": prompt.answer_tokens, **prompt.sampling.model_dump()}
        body: dict[str, Any] = {"model": self._model, "logprobs": True} | dict.fromkeys(
            ("stream", "think", "truncate", "shift"), False
        )
        if prompt.is_raw:
            body |= {"prompt": prompt.turns[0], "raw": True, "options": options | {"stop": ["\n"]}}
        else:
            body |= {"messages": _messages(prompt), "options": options}
        try:
            answer = self._client.post("/api/generate" if prompt.is_raw else "/api/chat", body, given_up)
        except RefusalError as error:
            if error.status == 404 and error.said:
                raise ModelError(f"{error.what}; get the model with `ollama pull {self._model}`") from None
            raise
        try:
            message = {"content": answer["response"]} if prompt.is_raw else answer["message"]
            is_cut = answer.get("done_reason") == "length" or answer.get("done") is False
            text, has_thought = _text_of(message.get("content")), bool(message.get("thinking"))
        except (LookupError, TypeError, AttributeError):
            raise ModelError(f"{self._client.server} does not answer as Ollama does; check its address") from None
        return Reply(text, _tokens(answer.get("logprobs")), is_cut, has_thought)


def _messages(prompt: Prompt) -> list[dict[str, str]]:
    """There is no system message, which some models' templates refuse."""
    return [{"role": ("user", "assistant")[at % 2], "content": turn} for at, turn in enumerate(prompt.turns)]


def _text_of(content: Any) -> str:
    """A message's content is a text, nothing, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part["type"] == "text")


def _openai_tokens(logprobs: Any) -> tuple[ScoredToken, ...]:
    """A chat's are a list of objects, and a completion's may be two lists."""
    if not isinstance(logprobs, dict):
        return ()
    texts, logs = logprobs.get("tokens"), logprobs.get("token_logprobs")
    if isinstance(texts, list) and isinstance(logs, list):
        return _tokens({"token": text, "logprob": log} for text, log in zip(texts, logs, strict=False))
    return _tokens(logprobs.get("content"))


def _tokens(entries: Any) -> tuple[ScoredToken, ...]:
    """A translation does not depend on them, so any that cannot be read count as not given."""
    try:
        found = [(str(entry["token"]).encode(errors="ignore").decode(), float(entry["logprob"])) for entry in entries]
    except (LookupError, TypeError, ValueError, OverflowError):
        return ()
    if any(math.isnan(log) for _, log in found):
        return ()
    return tuple(ScoredToken(text, min(max(log, LEAST_LOG), 0.0)) for text, log in found)
