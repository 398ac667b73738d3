"""Finds the translation in what a language model wrote, and tells what else was there."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from statistics import fmean

import regex
from rapidfuzz import fuzz

from dragoman.backends.base import Candidate, Request, ScoredToken
from dragoman.backends.chat.servers import Reply
from dragoman.checks import CHECKS, OF_LANGUAGE_MODELS, find_issues
from dragoman.checks.chatter import ADDED_REMARK, ANSWERED, is_remark, split_at_remarks, without_preface
from dragoman.checks.codes import BROKEN_TAGS
from dragoman.checks.language import WRONG_LANGUAGE
from dragoman.checks.repetition import LOOP
from dragoman.content import Content, Problem
from dragoman.content.serialiser import Labels
from dragoman.languages import LanguagePair
from dragoman.text.sentences import Splitter

CUT = Problem("cut", "the model was stopped at its length limit, before the translation was whole", confidence=0.1)
OTHER_PASSAGE = Problem("other-passage", "the model repeated the translation of another passage", confidence=0.1)

MOST_LINES = 8  # of an answer, among which the translation is looked for
LONGEST, SLACK = 12, 500  # An answer is read up to so many times its source's length, and so many characters more.
LEAST_REPEATED = 16  # characters; shorter translations of different texts are often the same
ALIKE = 70  # per cent, from which two sources may rightly have one translation

_THOUGHT = r"think|thinking|thought|reasoning"
_OPENS_THOUGHT = regex.compile(rf"(?i)\s*(?:[<\[◁](?:{_THOUGHT})[>\]▷]|<\|channel\|?>(?:analysis|thought))")
_ENDS_THOUGHT = regex.compile(rf"(?ir)[<\[◁]/(?:{_THOUGHT})[>\]▷]|<\|channel\|>final<\|message\|>|<channel\|>")
_CONTROL_TOKEN = regex.compile(r"<[|｜][\w▁]{1,30}[|｜]>|<(?:end_of_turn|eos)>|</s>\s*$")
_FENCE = regex.compile(r"(?m)^[ \t]*(?:```|~~~)(?:[\w-]*[ \t]*$)?|```[ \t]*$")
_WRAPPERS = {
    # What is taken off an answer, each with what shows that its source has the like.
    r"<(translation|translated_text|text|answer|output|result|target)>(?P<inner>.*)</\1>": r"</\w+>",
    r"(\*\*|`)(?P<inner>[^*`]+)\1": r"[*`]",
    r"""["“„«「](?P<inner>[^"“”„«»「」]+)["”“»」]""": "[\"“”„«»「『《]|^['‘]",
}
_GAP = regex.compile(r"[^\S\n]{4,}|\t")
_BREAK = regex.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_BULLET = regex.compile(r"^(?:[-*•>]|\d[.)]|(?i:option) \d:)\s+")
_UNPRINTABLE = regex.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_LOOP = regex.compile(r"(?s)(?=.{0,2}\p{L})(.{3,300}?)\1{3,}")


def has_thoughts(text: str) -> bool:
    """Whether an answer opens with the model's thinking."""
    return bool(_OPENS_THOUGHT.match(text))


def read_answer(reply: Reply, request: Request, turns: Sequence[str], languages: LanguagePair) -> Candidate:
    """The reply as a candidate, with the issues that only a language model's answers have.

    One that is surely no translation of this text has no words, so that it can never be chosen.
    """
    source, labels = request.content, Labels(request.content)
    spelt = labels.spell(source)
    text, limit = _without_thoughts(reply.text, spelt), LONGEST * len(spelt) + SLACK
    problems = [CUT] if reply.is_cut or len(text) > limit else []
    sources = {spelt, "", *(other for other, _ in request.surroundings.before)}
    instructions = {line for turn in turns[::2] for line in turn.split("\n")} - sources
    text = "\n".join(line for line in text[:limit].split("\n") if line.strip() not in instructions)
    text = _unwrapped(_GAP.sub(" ", text), spelt, languages)
    if not _LOOP.search(spelt) and (loop := _LOOP.search(text)):
        if loop[1].startswith(rest := text[loop.end() :]):  # The limit has cut its last round short.
            text = text[: loop.end()] + regex.sub(r"(?s)[\w\s].*", "", rest)
        text, problems = _LOOP.sub(r"\1", text), [*problems, LOOP]

    # The source was one line, and so its translation must be.
    lines = [_UNPRINTABLE.sub("", line).strip() for line in _BREAK.split(text)]
    parts = [part for line in lines for part in split_at_remarks(line, spelt) if part]
    text = " ".join(parts)
    if len(parts) > 1:
        problems.append(ADDED_REMARK)
        readings = _readings(parts, spelt, request, languages)
        text = min(readings, key=lambda reading: _cost(source, labels.parse(reading), languages))

    content = labels.parse(text)
    problems += [OTHER_PASSAGE] * _repeats_context(text, spelt, request)
    # Line breaks and the like are well enough put back by their places, but a pair of tags must go with its words.
    problems += [BROKEN_TAGS] * (not content.has_formatting and any(code.kind == "open" for _, code in source.codes))
    issues = [problem.at((0, len(source.text))) for problem in problems]
    issues += find_issues(source, content, languages, OF_LANGUAGE_MODELS)
    if OTHER_PASSAGE in problems or {ANSWERED, WRONG_LANGUAGE} <= {issue.problem for issue in issues}:
        return Candidate(Content(), issues=tuple(issues))
    tokens = _tokens_of(text, reply.tokens)
    score = fmean(token.log_probability for token in tokens) if tokens else 0.0
    return Candidate(content, score, tuple(issues), trace=tokens)


def _without_thoughts(answer: str, source: str) -> str:
    """Some templates open the thought for the model, so that only its end shows. One that never ends leaves nothing."""
    ends = [end.end() for end in _ENDS_THOUGHT.finditer(answer)]  # the last first
    if surplus := ends[len(_ENDS_THOUGHT.findall(source)) :]:
        return answer[surplus[0] :]
    return "" if has_thoughts(answer) and not has_thoughts(source) else answer


def _unwrapped(answer: str, source: str, languages: LanguagePair) -> str:
    """The answer less what a model puts round a translation: a preface, fences, tags, JSON and quotation marks."""
    answer = _CONTROL_TOKEN.sub(lambda token: token[0] * (token[0].strip() in source), answer)
    if not _FENCE.search(source):
        answer = _FENCE.sub("", answer)
    answer = without_preface(answer.strip(), source, languages)
    if answer.startswith("{") and not source.startswith("{"):
        with suppress(ValueError, RecursionError):
            texts = [value for value in json.loads(answer).values() if isinstance(value, str)]
            answer = texts[0] if len(texts) == 1 else answer
    for wrapper, like in _WRAPPERS.items():
        if not regex.search(like, source) and (found := regex.fullmatch(wrapper, answer, regex.DOTALL)):
            answer = found["inner"].strip()
    return answer


def _readings(parts: Sequence[str], source: str, request: Request, languages: LanguagePair) -> Iterator[str]:
    """What may be the translation in an answer of several parts, the likeliest first."""
    likely = [part for part in parts if not (is_remark(part, source) or _repeats_context(part, source, request))]
    likely = [part if _BULLET.match(source) else _BULLET.sub("", part) for part in likely or parts]
    likely = [_unwrapped(part, source, languages) for part in dict.fromkeys(likely) if part != source] or likely
    sentences = sum(1 for _ in Splitter(source, (), languages.source.code, whole=True).sentences())
    if sentences > 1:  # Each may have got a line.
        yield " ".join(likely[:sentences])
    yield from likely[:MOST_LINES]
    yield " ".join(likely)


def _cost(source: Content, translation: Content, languages: LanguagePair) -> int:
    return sum(issue.cost for issue in find_issues(source, translation, languages, [*CHECKS, *OF_LANGUAGE_MODELS]))


def _repeats_context(text: str, source: str, request: Request) -> bool:
    """Whether the text holds the translation of another passage that was in the prompt."""
    before = request.surroundings.before
    repeated = [
        other for other, target in before if len(target) >= max(LEAST_REPEATED, len(text) / 4) and target in text
    ]
    repeated += [other for other, target in before[-1:] if target and target == text]
    return any(fuzz.partial_ratio(other.lower(), source.lower()) < ALIKE for other in repeated)


def _tokens_of(text: str, tokens: Sequence[ScoredToken]) -> tuple[ScoredToken, ...]:
    """Those of the reply's tokens that spell the text. If it cannot be found in them, all of them."""
    start = "".join(token.text for token in tokens).rfind(text)
    if start < 0:
        return tuple(tokens)
    end = start + len(text)
    ends = accumulate(len(token.text) for token in tokens)
    return tuple(token for token, at in zip(tokens, ends, strict=True) if start < at and at - len(token.text) < end)
