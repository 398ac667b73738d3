"""A language model behind a server that speaks OpenAI's chat protocol: `-m openai:NAME@URL`."""

import re
from collections.abc import Sequence

from dragoman.backends.base import Backend, Candidate, Request
from dragoman.backends.chat.client import ChatClient
from dragoman.backends.chat.prompt import prompt_for
from dragoman.content import Problem
from dragoman.content.issues import has_error
from dragoman.content.serialiser import Labels
from dragoman.errors import DragomanError

ADDED_LINES = Problem("added-lines", "the model seems to have added a remark to its translation")

MOST_TRIES = 2  # for one text

_NAME = re.compile(r"openai:(?P<model>.+?)@(?P<url>https?://.+)", re.IGNORECASE)
_BREAKS = re.compile(r"\s*[\n\r\t\v\f\x1c-\x1e\x85\u2028\u2029]\s*")
_QUOTE = re.compile("[\"“”„«»「『《]|^['‘]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class ChatBackend(Backend):
    """It gets each line as it is written, and gives one candidate, with the tags where the model put them."""

    reads_paragraphs = True

    def __init__(self, name: str, source: str, target: str) -> None:
        if not (parts := _NAME.fullmatch(name)):
            raise DragomanError("give the model and its server's address, as in openai:NAME@http://127.0.0.1:8080/v1")
        self._client = ChatClient(parts["url"], parts["model"])
        super().__init__(name, source, target)

    def translate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """A second try tells the model what was wrong. Equal prompts are sent once."""
        prompts = [prompt_for(request, self.languages) if _is_worth_asking(request) else "" for request in requests]
        distinct = [prompt for prompt in dict.fromkeys(prompts) if prompt]
        answers = dict(zip(distinct, self._client.complete(distinct), strict=True))
        return [
            [_candidate(request, answers[prompt])] if prompt else []
            for request, prompt in zip(requests, prompts, strict=True)
        ]


def _is_worth_asking(request: Request) -> bool:
    """A request is dear, so only an error is worth a second."""
    if not request.rejected:
        return True
    return has_error(request.rejected[-1].issues) and len(request.rejected) < MOST_TRIES


def _candidate(request: Request, answer: str) -> Candidate:
    """The source was one line, and so its translation must be."""
    source = str(request.content)
    lines = _unwrapped(answer, source)
    issues = (ADDED_LINES.at((0, len(request.content.text))),) if len(lines) > 1 else ()
    content = Labels(request.content).parse(_UNPRINTABLE.sub("", _BREAKS.sub(" ", " ".join(lines))))
    return Candidate(content, issues=issues, repair="asked the model again" if request.rejected else "")


def _unwrapped(answer: str, source: str) -> list[str]:
    """The answer's paragraphs, less what a model puts round a translation: thoughts, a preface, fences and quotes."""
    if "</think>" not in source:
        answer = answer.rpartition("</think>")[2]
    if ":" not in source:
        answer = re.sub(r"\A\s*[^\n]{1,80}:[ *]*\n(?=\s*\S)", "", answer)
    if "```" not in source:
        answer = re.sub(r"(?s)\A\s*```\w*\n(.*)\n```\s*\Z", r"\1", answer)
    if not _QUOTE.search(source):
        answer = re.sub(r'\A\s*"([^"]+)"\s*\Z', r"\1", answer)
    return re.split(r"\n\s*\n", answer.strip())
