"""Asks a language model, and asks again. Each text has a request of its own, so no answer can land on another."""

import copy
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from statistics import fmean
from typing import Self

from dragoman.backends.base import Backend, Candidate, Judgement, Pair, Request
from dragoman.backends.chat import confidence
from dragoman.backends.chat.answers import CUT, OTHER_PASSAGE, has_thoughts, read_answer
from dragoman.backends.chat.client import RefusalError
from dragoman.backends.chat.families import Family
from dragoman.backends.chat.prompt import Prompt, tokens_in, turns_for, with_less_context
from dragoman.backends.chat.servers import Reply, Server
from dragoman.checks.chatter import ANSWERED
from dragoman.checks.formality import WRONG_REGISTER
from dragoman.checks.language import WRONG_LANGUAGE
from dragoman.checks.length import EMPTY, LOST_SENTENCE, TOO_SHORT, size
from dragoman.checks.repetition import LOOP
from dragoman.checks.untranslated import UNTRANSLATED
from dragoman.content import Content, Range
from dragoman.content.issues import has_error
from dragoman.errors import DragomanError
from dragoman.languages import pair_of, script_of

RETRY_TEMPERATURE = 0.7  # where a try would otherwise write what the last one did
ANSWER_SLACK = 64  # tokens
ANSWER_SHARE = 1.5  # of its source's tokens, for which a prompt must leave room
AFTER_A_CUT = 3  # times the usual limit
SHORTEST_HALVED = 200  # characters; if so few do not fit, the model's context is of no use

# After these faults there is no translation at all, or only a part of one, and that is worth a third try.
_FAILURES = {CUT, OTHER_PASSAGE, ANSWERED, WRONG_LANGUAGE, UNTRANSLATED, EMPTY, LOOP, LOST_SENTENCE, TOO_SHORT}
_OMISSIONS = {CUT, LOST_SENTENCE, TOO_SHORT}


class ChatBackend(Backend):
    """It gets each line as it is written, and gives one candidate, with the tags where the model put them.

    A subclass says which `family` the model is of, and where it runs.
    """

    reads_paragraphs = reads_context = True
    family: Family
    _server: Server

    def for_pair(self, source: str, target: str) -> Self:
        """The same model in another direction."""
        other = copy.copy(self)
        other.source, other.target, other.languages = source, target, pair_of(source, target)
        return other

    def translate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """Equal requests are sent once. The first failure of the server ends them all."""
        keys = [self._key_of(request) if _is_worth_asking(request) else None for request in requests]
        distinct = {key: request for key, request in zip(keys, requests, strict=True) if key}
        given_up = threading.Event()

        def answer(key: object) -> tuple[object, list[Candidate]]:
            return key, [self._try(distinct[key], given_up)]

        # The longest go first, so that none is left to run alone at the end.
        order = sorted(distinct, key=lambda key: -len(distinct[key].content.text))
        # Unlike an executor's, these threads do not keep a failed or interrupted program waiting for their answers.
        with ThreadPool(max(1, min(len(order), self._server.at_once))) as pool:
            try:
                answers = dict(pool.imap_unordered(answer, order))
            finally:
                given_up.set()
        return [answers.get(key, []) for key in keys]

    def judge(self, sentences: Sequence[Sequence[Pair]]) -> list[Judgement | None]:
        return list(map(confidence.judge, sentences))

    def _key_of(self, request: Request) -> object:
        return request.content.identity, turns_for(request, self.family, self.languages), len(request.rejected)

    def _try(self, request: Request, given_up: threading.Event) -> Candidate:
        """A second try names the fault. A third leaves out the neighbours, or takes the text in halves."""
        if not request.rejected:
            return self._candidate(request, given_up)
        problems, is_third = {issue.problem for issue in request.rejected[-1].issues}, len(request.rejected) > 1
        if is_third or problems & {CUT, OTHER_PASSAGE}:
            request = replace(request, surroundings=request.surroundings._replace(before=(), after=""))
        if is_third and problems & _OMISSIONS and (halves := _halves(self.cut(request.content)[0], request.content)):
            return replace(self._in_halves(request, halves, given_up), repair="translated the text in two halves")
        return replace(self._candidate(request, given_up), repair="asked the model again")

    def _candidate(self, request: Request, given_up: threading.Event) -> Candidate:
        """With as much context as fits. A text that does not fit even alone is translated in halves."""
        text, refusal = request.content.text, None
        fitting: dict[tuple[str, ...], Request] = {}
        for lighter in with_less_context(request):
            turns = turns_for(lighter, self.family, self.languages)
            if self._room_after(turns) >= ANSWER_SHARE * tokens_in(text):
                fitting.setdefault(turns, lighter)
        for turns, lighter in fitting.items():
            try:
                reply = self._reply(self._prompt(turns, request), given_up)
                return read_answer(reply, replace(lighter, content=request.content), turns, self.languages)
            except RefusalError as error:
                if not (error.is_too_long or error.status == 400):  # Not every server says that it is too long.
                    raise
                refusal = error
        if refusal and not refusal.is_too_long:
            raise refusal
        words = [word.span() for word in re.finditer(r"\S{1,40}", text)]
        halves = _halves(self.cut(request.content)[0], request.content) or _halves(words, request.content)
        if len(text) < SHORTEST_HALVED or not halves:
            raise refusal or DragomanError(
                f"{text[:40]!r} has tags or addresses too long for {self.name}; shorten them"
            )
        return self._in_halves(request, halves, given_up)

    def _prompt(self, turns: tuple[str, ...], request: Request) -> Prompt:
        """Its answer may be several times as long as is usual, and no longer, so that a loop does not take minutes."""
        family, tries, content = self.family, len(request.rejected), request.content
        per_letter = 0.8 if script_of(self.target) == "Latn" else 2.5  # tokens; other scripts may be spelt in bytes
        signs = len(content.text) - size(content.text) + sum(4 + len(code.spelling) for _, code in content.codes)
        limit = ANSWER_SLACK + round(per_letter * size(content.text) + max(signs, 0))
        problems = {issue.problem for candidate in request.rejected for issue in candidate.issues}
        if CUT in problems and LOOP not in problems:
            limit *= AFTER_A_CUT
        changes: dict[str, float] = {"seed": family.sampling.seed + tries}
        if tries > bool(family.retry):
            changes["temperature"] = max(family.sampling.temperature, RETRY_TEMPERATURE)
        sampling = family.sampling.model_copy(update=changes)
        return Prompt(turns, family.is_raw, sampling, min(limit, self._room_after(turns)), family.window)

    def _room_after(self, turns: tuple[str, ...]) -> int:
        """The tokens that those messages leave for an answer."""
        return self.family.window - sum(map(tokens_in, turns))

    def _reply(self, prompt: Prompt, given_up: threading.Event) -> Reply:
        """A model that thinks, though it was asked not to, is given the room for that."""
        reply = self._server.ask(prompt, given_up)
        if reply.is_cut and (reply.has_thought or has_thoughts(reply.text)):
            return self._server.ask(prompt._replace(answer_tokens=self._room_after(prompt.turns)), given_up)
        return reply

    def _in_halves(self, request: Request, halves: tuple[Range, Range], given_up: threading.Event) -> Candidate:
        source = request.content
        parts = [
            self._candidate(replace(request, content=source.slice(half), rejected=()), given_up) for half in halves
        ]
        before, between, after = source.gaps(halves)
        if not (between.text or self.languages.target.has_wide_marks):
            between = Content.join([between, Content(" ")])
        first, second = (  # A half that got no translation stays as it was.
            part.content if part.content.text else source.slice(half) for part, half in zip(parts, halves, strict=True)
        )
        content = Content.join([before, first, between, second, after])
        issues = tuple(issue._replace(range=(0, len(source.text))) for part in parts for issue in part.issues)
        return Candidate(content, fmean(part.score for part in parts), issues, trace=parts[0].trace + parts[1].trace)


def _is_worth_asking(request: Request) -> bool:
    """A request is dear. An error or a wrong register is worth a second, and only a failure a third."""
    if not request.rejected:
        return True
    issues = min(reversed(request.rejected), key=lambda candidate: candidate.cost).issues
    problems = {issue.problem for issue in issues}
    if len(request.rejected) == 1:
        return has_error(issues) or WRONG_REGISTER in problems
    return len(request.rejected) == 2 and bool(problems & _FAILURES)


def _halves(places: Sequence[Range], content: Content) -> tuple[Range, Range] | None:
    """The text in two, parted between those two of the places that are nearest to its middle."""
    if len(places) < 2:
        return None
    length = len(content.text)
    starts = [start for start, _ in places[1:]]
    second = min(starts, key=lambda start: abs(2 * start - length))
    space = content.text.rfind(" ", 0, second + 1)  # A quotation mark may stand before a sentence.
    if second - space <= 2 and space > 0:
        return (0, space), (space + 1, length)
    return (0, second), (second, length)
