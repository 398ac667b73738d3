"""The answer to `/v2/translate`."""

import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from dragoman import formats
from dragoman.errors import DragomanError
from dragoman.formats.table import FORMATS
from dragoman.languages import parse
from dragoman.server import markup
from dragoman.server.answering import digest
from dragoman.server.deepl.choosing import LONG_ENOUGH, choose
from dragoman.server.deepl.parameters import TextRequest
from dragoman.server.deepl.xml_text import XmlTexts
from dragoman.server.languages import ServedPair
from dragoman.server.queued_backend import Ticket
from dragoman.server.refusals import invalid
from dragoman.server.service import SURE, Service
from dragoman.text.glossary import Glossary
from dragoman.translator import Query

_LINE_END = re.compile(r"(?<=\S)[^\S\n]*+\n[^\S\n]*+(?=\S)")  # but not an empty line
_LINE_END_IN_HTML_TEXT = re.compile(r"[^>\s][^\S\n]*+\n\s*+[^<\s]")


def translate(service: Service, asked: TextRequest, terms: Glossary | None, ticket: Ticket) -> dict[str, Any]:
    """The texts of each source language go through the queue together."""
    if asked.tag_handling == "html":
        _check_html(asked)
    entries: dict[int, dict[str, Any]] = {}
    warnings: list[str] = []
    for pair, places in _by_pair(service, asked, ticket).items():
        texts = [asked.text[at] for at in places]
        translations, found = _translated(texts, asked, _with_context(pair, asked), terms, ticket)
        warnings += [*pair.pipeline.backend.notes, *found]
        service.count(pair, sum(map(len, texts)))
        for at, translation in zip(places, translations, strict=True):
            entries[at] = {"detected_source_language": parse(pair.source).language.upper(), "text": translation}
            if asked.show_billed_characters:
                entries[at]["billed_characters"] = len(asked.text[at])
            if asked.model_type:
                is_large = pair.pipeline.backend.reads_context
                entries[at]["model_type_used"] = "quality_optimized" if is_large else "latency_optimized"
    answer = {"translations": [entries[at] for at in sorted(entries)]}
    return answer | {"warnings": digest(warnings)} if warnings else answer


def _check_html(asked: TextRequest) -> None:
    for name in "ignore_tags", "splitting_tags", "non_splitting_tags":
        if getattr(asked, name):
            raise invalid(f'{name} is supported only with tag_handling=xml; in HTML, translate="no" keeps a text')
    if asked.split_sentences == "1" and any(map(_LINE_END_IN_HTML_TEXT.search, asked.text)):
        raise invalid("split_sentences=1 is not supported in HTML, where a line end is a space; give nonewlines")


def _by_pair(service: Service, asked: TextRequest, ticket: Ticket) -> dict[ServedPair, list[int]]:
    """The places of the texts that each pair translates. Texts whose own language is not clear share one."""
    if asked.source_lang.lower() != "auto":
        return {choose(service, asked, asked.source_lang, str): list(range(len(asked.text)))}
    samples = [_marked([text], asked, ticket).sample() if asked.tag_handling else text for text in asked.text]
    by_source: dict[str, list[int]] = {}
    for at, sample in enumerate(samples):
        by_source.setdefault(_clear_source(service, sample, asked.target_lang), []).append(at)
    by_pair: dict[ServedPair, list[int]] = {}
    for source, places in by_source.items():
        by_pair.setdefault(choose(service, asked, source, lambda: " ".join(samples)), []).extend(places)
    return by_pair


def _clear_source(service: Service, sample: str, target: str) -> str:
    """The language of a text, if that is beyond doubt and leads to the target, and else `auto`."""
    if len(sample) >= LONG_ENOUGH and (best := service.detector.rank(sample).guesses[0]).confidence >= SURE:
        with suppress(DragomanError):
            return service.languages.pair(best.language, target).source
    return "auto"


def _with_context(pair: ServedPair, asked: TextRequest) -> ServedPair:
    """Refuses what only a language model can do, if the pair has none."""
    if pair.steps and not pair.pipeline.backend.reads_context:
        lack = f"needs a language model, and none is served for {pair.source}-{pair.target}"
        if asked.context.strip():
            raise invalid(f"context {lack}; leave it out")
        if asked.model_type == "quality_optimized":
            raise invalid(f"model_type=quality_optimized {lack}; give prefer_quality_optimized")
    return replace(pair, pipeline=replace(pair.pipeline, background=asked.context))


def _translated(
    texts: Sequence[str], asked: TextRequest, pair: ServedPair, terms: Glossary | None, ticket: Ticket
) -> tuple[Sequence[str], list[str]]:
    """The translations, and the warnings about them."""
    if asked.tag_handling:
        marked = _marked(texts, asked, ticket)
        return marked.translate(pair, terms), marked.warnings
    if asked.split_sentences == "nonewlines":
        texts = [_LINE_END.sub(" ", text) for text in texts]
    results = ticket.queue(pair.pipeline).answer([Query(text, terms) for text in texts])
    return results, [warning for result in results for warning in result.warnings]


def _marked(texts: Sequence[str], asked: TextRequest, ticket: Ticket) -> markup.Marked[list[str]]:
    options = formats.Options("text", FORMATS[".html"])
    if asked.tag_handling == "html":
        return replace(markup.fragments(texts, ticket), options=options)
    return markup.Marked(options, lambda options: nullcontext(XmlTexts(texts, asked, options)), ticket)
