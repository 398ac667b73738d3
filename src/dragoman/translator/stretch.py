"""A line or a sentence that the model has translated, and that the memory has near matches for."""

from statistics import fmean

from dragoman.memory import Match
from dragoman.memory.index import StoredUnit
from dragoman.memory.repair import Repair
from dragoman.memory.tokens import tokenize
from dragoman.text.spans import SLOTS
from dragoman.text.words import Range
from dragoman.translator.draft import Draft
from dragoman.translator.lookup import tag_spans
from dragoman.translator.sentence import Candidate, Sentence

NEAR_ENOUGH = 0.5  # Further matches gain little, and most of unrelated text has one.


class Stretch:
    """The model may have had it in several parts. Its texts have slots for the document's tags, and no others."""

    def __init__(self, draft: Draft, place: Range) -> None:
        self._draft, self._place, self.lookup = draft, place, draft.lookup
        spans = self.lookup.spans_in(*place)
        self.source, self._tags, self._excerpt = self.lookup.source(*place), tag_spans(spans), draft.excerpt(*place)
        self.own, fills = self._translation(0)
        terms = {draft.text[s.start : s.end]: fills.get(s.start, s.fill) for s in spans if s.kind == "term"}
        names = [span.fill for span in spans if span.kind == "name"]
        self.repair = Repair(self.source, self.own, self.lookup.nearest[place], terms, names)

    @property
    def can_be_repaired(self) -> bool:
        return self.lookup.memory.steers and self.repair.is_possible and self.repair.similarity >= NEAR_ENOUGH

    def concordance(self) -> list[StoredUnit]:
        return self.lookup.concordance(*self._place)

    def adapt(self) -> bool:
        """A word with a capital that the model has copied is a name, though it was not known for one."""
        copied = {token.text for token in tokenize(self.own) if token.text[0].isupper()}
        if adapted := self.lookup.adapted(*self._place, copied.__contains__):
            self._replace(Candidate(adapted[0], 0.0, [], []), [], adapted[1])
        return bool(adapted)

    def offer(self) -> None:
        if (match := self.lookup.match(*self._place, "offered")).percentage >= 100 * NEAR_ENOUGH:
            for sentence in self._excerpt.sentences:
                sentence.match = match

    def accept(self, repaired: Candidate, source_tokens: list[int]) -> None:
        self._replace(repaired, source_tokens, self.lookup.match(*self._place, "repaired", self.repair.matches[0]))

    def _translation(self, rank: int) -> tuple[str, dict[int, str]]:
        """The model's; and what each span became in it, by its start."""
        done, slots = self._excerpt.assemble(rank), dict(zip((tag.start for tag in self._tags), SLOTS, strict=False))
        text, fills = done.text, {}
        for (start, _), (begin, end), _ in sorted(done.spans, key=lambda span: span.output, reverse=True):
            fills[start] = text[begin:end]
            text = text[:begin] + slots.get(start, fills[start]) + text[end:]
        return text, fills

    def _replace(self, best: Candidate, tokens: list[int], match: Match) -> None:
        """The model's own translations become the alternatives."""
        sentences, fills = self._excerpt.sentences, [tag.fill for tag in self._tags]
        candidates = [best._replace(fills=fills)]
        for rank in range(max(len(sentence.candidates) for sentence in sentences)):
            score = fmean(own.candidates[min(rank, len(own.candidates) - 1)].score for own in sentences)
            if (text := self._translation(rank)[0]) != best.text:
                candidates.append(Candidate(text, score, [], fills))
        self._draft.replace(*self._place, Sentence(self.source, self._tags, False, tokens, candidates, match=match))
