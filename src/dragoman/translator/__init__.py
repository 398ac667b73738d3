"""Text in, text out, with the guarantees on real text. They hold for every engine and architecture."""

import copy
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self, cast, get_args

from dragoman.bundle import Bundle
from dragoman.config import MAX_BEAM
from dragoman.engines.base import Engine
from dragoman.errors import DragomanError
from dragoman.memory import Memory
from dragoman.text.annotations import context_of
from dragoman.text.glossary import Glossary
from dragoman.text.inline_tags import Placed
from dragoman.text.markup import Passage
from dragoman.text.spans import Span
from dragoman.text.tags import same_structure
from dragoman.translator.agreement import translate_with_terms
from dragoman.translator.confidence import at_rank
from dragoman.translator.draft import Draft
from dragoman.translator.explanation import explain_sentences
from dragoman.translator.rendition import Assignment, Rendition
from dragoman.translator.restoring import restore_emphasis, restore_quotes
from dragoman.translator.results import Step, to_passages, to_results
from dragoman.translator.sentence import CheckedSearch, Sentence
from dragoman.translator.translation import Order, Result, Translation
from dragoman.translator.word_links import Links, link_words

if TYPE_CHECKING:
    from dragoman.engines.torch_engine import TorchEngine

__all__ = ["Numbers", "Order", "Result", "TextPipeline", "Translation", "checked_text"]

Numbers = Literal["keep", "local"]  # whether a number stays as it is written, or takes the target language's form

MAX_CHARACTERS = 1_000_000  # in one text


class TextPipeline:
    """Keeps no state between calls, so threads may share it."""

    def __init__(
        self,
        bundles: Sequence[Bundle],
        engine: Engine,
        glossary: Iterable[tuple[str, str]] = (),
        memory: Memory | Iterable[tuple[str, str]] = (),
        retry: bool = True,
        numbers: Numbers | None = None,
    ) -> None:
        """Without `retry`, a faulty sentence is mended at once, and not first searched again with a wider beam."""
        if numbers not in (None, *get_args(Numbers)):
            raise DragomanError(f"--numbers {numbers} is not known; choose keep or local")
        self.bundle, self.engine, self.is_ensemble = bundles[0], engine, len(bundles) > 1
        self._local_numbers = numbers == "local" or (numbers is None and self.bundle.settings.is_published)
        self._glossary, self.memory = Glossary(glossary), memory if isinstance(memory, Memory) else Memory(memory)
        taught = all(bundle.settings.teach for bundle in bundles)
        self._sentences = CheckedSearch(self.bundle, engine, taught, retry, self._local_numbers)

    def on_engine(self, engine: Engine) -> Self:
        """The same translator, running on another engine for the same model."""
        other = copy.copy(self)
        other._sentences = copy.copy(self._sentences)
        other.engine = other._sentences.engine = engine
        return other

    def translate(self, texts: Iterable[str], beam: int | None = None, explain: bool = False) -> list[Translation]:
        return [translation for translation, _ in self.translate_orders(list(map(Order, texts)), 1, beam, explain)]

    def translate_orders(
        self, orders: Sequence[Order], n_best: int = 1, beam: int | None = None, explain: bool = False
    ) -> list[Result]:
        """Each translation, with the origins of its words if the order asks for them. `explain` needs torch."""
        return to_results(orders, [self.run(list(map(assignment_of, orders)), n_best, beam, explain)])

    def translate_passages(
        self,
        passages: Sequence[Passage],
        beam: int | None = None,
        warn: Callable[[str], None] | None = None,
        glossary: Glossary | None = None,
        assess: bool = False,
    ) -> list[Passage]:
        """Translate each passage whole, without its tags, and then put them back. See `TranslatePassages`.

        Each comes as a `TranslatedPassage`, which has its sentences if they are to be assessed.
        """
        return to_passages([self.run([Assignment(passage, glossary) for passage in passages], 1, beam)], warn, assess)

    def run(self, assignments: Sequence[Assignment], n_best: int, beam: int | None, explain: bool = False) -> Step:
        _check_widths(beam, n_best)
        renditions = [Rendition(own, self.memory, partial(self._draft, own)) for own in assignments]
        self._search([rendition.draft for rendition in renditions], beam, n_best)
        aligned = [s for own, r in zip(assignments, renditions, strict=True) if own.align for s in r.draft.sentences]
        phrases = {sentence: runs for rendition in renditions for sentence, runs in rendition.phrases().items()}
        links = [link_words(list(dict.fromkeys([*aligned, *phrases])), self.bundle, self.engine, phrases)]
        links += [self._link_alternatives(aligned, rank) for rank in range(1, n_best)]
        for own, rendition in zip(assignments, renditions, strict=True):
            for rank in range(min(n_best, max((len(s.candidates) for s in rendition.draft.sentences), default=1))):
                rendition.assemble(links[rank] if own.align or rendition.tags else None)
            if len(own.passage) > 1 and not same_structure(own.passage, rendition.outputs[0].passage):
                pieces = [own._replace(passage=[piece], kept=()) for piece in own.passage if isinstance(piece, str)]
                rendition.take_pieces(self.run(pieces, 1, beam).renditions)
        step = Step(renditions, self.bundle, self.engine)
        if explain:
            sentences = [sentence for rendition in renditions for sentence in rendition.draft.sentences]
            found = iter(explain_sentences(sentences, self.bundle.vocabulary, cast("TorchEngine", self.engine)))
            step.explanations = {at: [next(found) for _ in own.draft.sentences] for at, own in enumerate(renditions)}
        return step

    def _draft(
        self, assignment: Assignment, text: str, tags: Sequence[Placed], memory: Memory, known: Sequence[Span]
    ) -> Draft:
        terms, context = self._find_terms(checked_text(text), assignment.glossary), context_of(assignment.passage)
        return Draft(text, self.bundle, terms, memory, tags, self._local_numbers, context, known)

    def _search(self, drafts: Sequence[Draft], beam: int | None, n_best: int) -> None:
        sentences = [sentence for draft in drafts for sentence in draft.sentences]
        translate_with_terms(sentences, self._sentences, beam or max(self.bundle.settings.beam, n_best), n_best)
        restore_quotes(sentences, self.bundle, self.engine)
        restore_emphasis(sentences, self.bundle, self.engine)
        if self.memory:
            from dragoman.translator.steering import steer

            steer(drafts, self._sentences)

    def _link_alternatives(self, sentences: Sequence[Sentence], rank: int) -> dict[Sentence, Links]:
        turned = {at_rank(sentence, rank): sentence for sentence in sentences}
        return {turned[own]: links for own, links in link_words(list(turned), self.bundle, self.engine).items()}

    def _find_terms(self, text: str, glossary: Glossary | None) -> list[Span]:
        languages = self.bundle.direction[:2]
        standing = self._glossary.find(text, languages)
        if glossary is None:
            return standing
        own = glossary.find(text, languages)
        taken = {offset for term in own for offset in range(term.start, term.end)}
        return own + [term for term in standing if taken.isdisjoint(range(term.start, term.end))]


def assignment_of(order: Order) -> Assignment:
    return Assignment([checked_text(order.text)], order.glossary, order.align)


def checked_text(text: Any) -> str:
    if not isinstance(text, str):
        raise DragomanError(f"only text can be translated, and this is {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise DragomanError(f"a text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}; split it up")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise DragomanError(f"{text[:40]!a} is not valid Unicode; check its encoding") from None
    return text


def _check_widths(beam: int | None, n_best: int) -> None:
    for flag, value in (("--beam", beam), ("--n-best", n_best)):
        if value is not None and not 1 <= value <= MAX_BEAM:
            raise DragomanError(f"{flag} {value} is out of range; give 1 to {MAX_BEAM}")
    if beam is not None and n_best > beam:
        raise DragomanError(f"--n-best {n_best} needs a beam at least as wide; raise --beam {beam} or leave it out")
