"""Text in, text out, with the guarantees on real text. They hold for every engine and architecture."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, cast, get_args

from dragoman.bundle import Bundle
from dragoman.config import MAX_BEAM
from dragoman.engines.base import Engine
from dragoman.errors import DragomanError
from dragoman.text.glossary import Glossary
from dragoman.text.markup import Passage, Tag
from dragoman.text.memory import Memory
from dragoman.text.sentences import LINE
from dragoman.text.spans import TAG, Span
from dragoman.text.tags import Alignment, place_tags, same_structure
from dragoman.text.words import Range
from dragoman.text.written_tags import lift_tags, write_tags
from dragoman.translator.draft import Draft
from dragoman.translator.explanation import Explanation, explain_sentences
from dragoman.translator.origins import Origin, find_origins
from dragoman.translator.restoring import restore_emphasis, restore_quotes
from dragoman.translator.sentence import CheckedSearch, Sentence
from dragoman.translator.word_links import Phrases, link_words

if TYPE_CHECKING:
    from dragoman.engines.torch_engine import TorchEngine

Tagged = tuple[str, Sequence[tuple[int, Tag]]]  # a text, and its tags with their offsets

Numbers = Literal["keep", "local"]  # whether a number stays as it is written, or takes the target language's form

MAX_CHARACTERS = 1_000_000  # in one text
TAGS_LEFT_BEHIND = "the tags could not follow their words; translated the text between them piece by piece"


class Translation(str):
    """The translated text itself, which also says how it came about."""

    score: float
    """The mean log-probability of a token: 0 is certainty, and below -1 is doubt."""
    warnings: list[str]
    """What is in doubt, such as a sentence that had to be translated in pieces."""
    repairs: list[str]
    """Every repair of the model's first answer, also those that passed all checks and so gave no warning."""
    alternatives: list["Translation"]
    """With `n_best`, the next best translations."""
    explanation: list[Explanation]
    """With `explain`, an entry for each sentence."""

    def __new__(cls, text: str, score: float = 0.0, warnings: Iterable[str] = ()) -> Self:
        self = super().__new__(cls, text)
        self.score, self.warnings, self.alternatives, self.explanation = score, list(warnings), [], []
        self.repairs = []
        return self

    @property
    def text(self) -> str:
        return str(self)


class Order(NamedTuple):
    """A text with wishes of its own, so that the texts of different callers can share a batch."""

    text: str
    glossary: Glossary | None = None  # comes before the translator's own
    align: bool = False
    tags: Sequence[tuple[int, Tag]] = ()


Result = tuple[Translation, list[Origin]]


class TextPipeline:
    """Keeps no state between calls, so threads may share it."""

    def __init__(
        self,
        bundles: Sequence[Bundle],
        engine: Engine,
        glossary: Iterable[tuple[str, str]] = (),
        memory: Iterable[tuple[str, str]] = (),
        retry: bool = True,
        numbers: Numbers | None = None,
    ) -> None:
        """Without `retry`, a faulty sentence is mended at once, and not first searched again with a wider beam."""
        if numbers not in (None, *get_args(Numbers)):
            raise DragomanError(f"--numbers {numbers} is not known; choose keep or local")
        self.bundle, self.engine = bundles[0], engine
        self._local_numbers = numbers == "local" or (numbers is None and self.bundle.settings.is_published)
        self._glossary, self._memory = Glossary(glossary), Memory(memory)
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
        lifted = [self._lift([checked_text(order.text)]) for order in orders]
        flat = [_flatten(passage) for passage, _ in lifted]
        bare = [order._replace(text=text, tags=tags) for order, (text, tags) in zip(orders, flat, strict=True)]
        drafts = list(zip(bare, self._draft(bare, beam, n_best), strict=True))
        wanted = [sentence for order, draft in drafts if order.align for sentence in draft.sentences]
        phrases = _phrases((draft, order.tags) for order, draft in drafts if order.tags)
        links = link_words(list(dict.fromkeys([*wanted, *phrases])), self.bundle, self.engine, phrases)
        results = []
        for (order, draft), (source, spellings) in zip(drafts, lifted, strict=True):
            ranks = range(min(n_best, max((len(sentence.candidates) for sentence in draft.sentences), default=1)))
            alignments = [
                draft.assemble(k, {} if k else links) if order.tags or order.align else draft.assemble(k) for k in ranks
            ]
            passages: list[Passage] = [_restore(own, order.tags) if order.tags else [own.text] for own in alignments]
            texts = ["".join(map(str, write_tags(passage, spellings))) for passage in passages]
            origins = find_origins(draft.text, alignments[0]) if order.align else []
            if spellings:
                origins = [
                    Origin(_past_tags(s, source, spellings), _past_tags(t, passages[0], spellings)) for s, t in origins
                ]
            results.append((_finish(draft, texts), origins))
        if explain:
            sentences = [sentence for _, draft in drafts for sentence in draft.sentences]
            explanations = iter(explain_sentences(sentences, self.bundle.vocabulary, cast("TorchEngine", self.engine)))
            for (_, draft), (translation, _) in zip(drafts, results, strict=True):
                translation.explanation = [next(explanations) for _ in draft.sentences]
        return results

    def translate_passages(
        self,
        passages: Sequence[Passage],
        beam: int | None = None,
        warn: Callable[[str], None] | None = None,
        glossary: Glossary | None = None,
    ) -> list[Passage]:
        """Translate each passage whole, without its tags, and then put them back. See `TranslatePassages`."""
        lifted = [self._lift(passage) for passage in passages]
        flat = [_flatten(passage) for passage, _ in lifted]
        drafts = self._draft((Order(text, glossary, tags=tags) for text, tags in flat), beam, 1)
        phrases = _phrases((draft, tags) for draft, (_, tags) in zip(drafts, flat, strict=True))
        links = link_words(list(phrases), self.bundle, self.engine, phrases)
        results = []
        for (passage, spellings), (_, tags), draft in zip(lifted, flat, drafts, strict=True):
            result = _restore(draft.assemble(links=links), tags)
            warnings = _warnings(draft)
            if not same_structure(passage, result):
                warnings.append(TAGS_LEFT_BEHIND)
                pieces = iter(self._draft((Order(p, glossary) for p in passage if isinstance(p, str)), beam, 1))
                result = [next(pieces).assemble().text if isinstance(piece, str) else piece for piece in passage]
            if warn is not None:
                for warning in warnings:
                    warn(f"{draft.text.replace(TAG, '…').strip()[:40]!r}: {warning}")
            results.append(write_tags(result, spellings) if spellings else result)
        return results

    def _lift(self, passage: Passage) -> tuple[Passage, dict[Tag, str]]:
        """The memory may have a text with its written tags."""
        lifted, spellings = lift_tags(passage)
        if spellings and self._memory.find(text := _flatten(passage)[0], (line.span() for line in LINE.finditer(text))):
            return passage, {}
        return lifted, spellings

    def _draft(self, orders: Iterable[Order], beam: int | None, n_best: int) -> list[Draft]:
        for flag, value in (("--beam", beam), ("--n-best", n_best)):
            if value is not None and not 1 <= value <= MAX_BEAM:
                raise DragomanError(f"{flag} {value} is out of range; give 1 to {MAX_BEAM}")
        if beam is not None and n_best > beam:
            raise DragomanError(f"--n-best {n_best} needs a beam at least as wide; raise --beam {beam} or leave it out")
        drafts = [
            Draft(checked_text(o.text), self.bundle, self._find_terms(o), self._memory, o.tags, self._local_numbers)
            for o in orders
        ]
        sentences = [sentence for draft in drafts for sentence in draft.sentences]
        self._sentences.translate(sentences, beam or max(self.bundle.settings.beam, n_best), n_best)
        restore_quotes(sentences, self.bundle, self.engine)
        restore_emphasis(sentences, self.bundle, self.engine)
        return drafts

    def _find_terms(self, order: Order) -> list[Span]:
        standing = self._glossary.find(order.text)
        if order.glossary is None:
            return standing
        own = order.glossary.find(order.text)
        taken = {offset for term in own for offset in range(term.start, term.end)}
        return own + [term for term in standing if taken.isdisjoint(range(term.start, term.end))]


def _finish(draft: Draft, texts: Sequence[str]) -> Translation:
    ranked = []
    for rank, text in enumerate(texts):
        scores = [s.candidates[min(rank, len(s.candidates) - 1)].score for s in draft.sentences]
        ranked.append(Translation(text, fmean(scores or [0.0])))
    ranked[0].warnings, ranked[0].alternatives = _warnings(draft), ranked[1:]
    ranked[0].repairs = [repair for sentence in draft.sentences for repair in sentence.repairs]
    return ranked[0]


def _phrases(drafts: Iterable[tuple[Draft, Sequence[tuple[int, Tag]]]]) -> dict[Sentence, Phrases]:
    """Of the sentences that have tags to place."""
    phrases: dict[Sentence, Phrases] = {}
    for draft, tags in drafts:
        own = draft.phrases([offset for offset, tag in tags if tag.kind in ("open", "close")])
        has_marks = any(tag.kind == "mark" for _, tag in tags)
        phrases |= {sentence: runs for sentence, runs in own.items() if has_marks or len(runs) > 1}
    return phrases


def _past_tags(place: Range, passage: Passage, spellings: Mapping[Tag, str]) -> Range:
    """A place in the passage's bare text, as it is once the tags are written out."""
    tags = [(offset, len(spellings[tag])) for offset, tag in _flatten(passage)[1]]
    start, end = place
    return start + sum(n for at, n in tags if at <= start), end + sum(n for at, n in tags if at < end)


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


def _warnings(draft: Draft) -> list[str]:
    own = [warning for sentence in draft.sentences for warning in sentence.warnings]
    return draft.warnings + own + draft.doubtful_names()


def _flatten(passage: Passage) -> Tagged:
    """The text, with one character for each tag that is a word, and every tag with its offset."""
    text, tags = "", []
    for piece in passage:
        if isinstance(piece, Tag):
            tags.append((len(text), piece))
        text += piece if isinstance(piece, str) else TAG * (piece.kind == "word")
    return text, tags


def _restore(alignment: Alignment, tags: Sequence[tuple[int, Tag]]) -> Passage:
    words = {offset: tag for offset, tag in tags if tag.kind == "word"}
    moved = [(span.output[0], words[span.source[0]]) for span in alignment.spans if span.source[0] in words]
    placed = place_tags([(offset, tag) for offset, tag in tags if tag.kind != "word"], alignment)
    passage: Passage = []
    position = 0
    for offset, tag in sorted(placed + moved, key=lambda entry: entry[0]):  # stable: a word follows the tags before it
        passage += [alignment.text[position:offset], tag]
        position = offset + (tag.kind == "word")
    return [piece for piece in [*passage, alignment.text[position:]] if piece]
