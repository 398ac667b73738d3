"""A sentence's whole way through the translator. The model writes; Dragoman checks, chooses and tells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Literal, get_args

from dragoman.backends import Backend, Request
from dragoman.config import MAX_BEAM
from dragoman.content.passages import Formality, Passage
from dragoman.errors import DragomanError
from dragoman.memory import Memory
from dragoman.text.glossary import Glossary
from dragoman.translator import telling
from dragoman.translator.choosing import ask_and_choose
from dragoman.translator.lookup import look_up
from dragoman.translator.placing import place_tags
from dragoman.translator.protecting import protect
from dragoman.translator.restoring import Result, restore
from dragoman.translator.segments import Segment, as_paragraphs, find_segments, with_answers, with_register_checked
from dragoman.translator.translation import Query, Translation, checked_text

Numbers = Literal["keep", "local"]  # whether a number stays as it is written, or takes the target language's form

LONGEST_BACKGROUND = 2000  # characters; more would crowd the text out of a small model's context
LINES_BEFORE = 2  # of a passage's own, which a model that reads context is shown


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A backend with a glossary and a memory. It keeps no state between calls, so threads may share it.

    `run` does the work. `translate` and `answer` wrap it for plain text, and `translate_passages` for documents.
    """

    backend: Backend
    glossary: Glossary = field(default_factory=Glossary)
    memory: Memory = field(default_factory=Memory)
    numbers: Numbers | None = None  # local, by default
    formality: Formality | None = None
    background: str = ""  # what the user says of all their texts, for a model that reads context

    def __post_init__(self) -> None:
        if self.numbers not in (None, *get_args(Numbers)):
            raise DragomanError(f"--numbers {self.numbers} is not known; choose keep or local")
        if self.formality not in (None, *get_args(Formality)):
            raise DragomanError(f"--formality {self.formality} is not known; choose formal or informal")
        if len(checked_text(self.background)) > LONGEST_BACKGROUND:
            raise DragomanError(f"--context has over {LONGEST_BACKGROUND:,} characters; say it in a few sentences")

    def run(
        self,
        passages: Sequence[Passage],
        glossaries: Sequence[Glossary | None],
        n_best: int = 1,
        beam: int | None = None,
    ) -> list[Result]:
        """Translates the passages as one batch. Each may have a glossary, which comes before the pipeline's."""
        _check_widths(beam, n_best)
        backend, languages = self.backend, self.backend.languages

        # Protect: tags, placeholders and addresses become codes, as numbers do if they are kept. Terms are marked.
        protected = [
            protect(passage, [*filter(None, [glossary]), self.glossary], languages, self.numbers == "keep")
            for passage, glossary in zip(passages, glossaries, strict=True)
        ]

        # Cut and look up. The sentences of all the passages go on together, so that they fill the model's batches.
        # Passages that are equal, and for which the memory has the same, go on as one.
        distinct: dict[object, tuple[Passage, list[Segment]]] = {}
        keys = []
        for passage in protected:
            found = self._segments_of(passage)
            remembered = tuple((s.match, s.nearest, s.issues) for s in found)
            keys.append((passage.content.identity, passage.curly, passage.surroundings, passage.formality, remembered))
            distinct.setdefault(keys[-1], (passage, found))
        by_passage = [found for _, found in distinct.values()]
        segments = [segment for some in by_passage for segment in some]

        # Ask, check, choose: the model gets what the memory lacks, and gets it again while its answers have issues.
        requests = [request for both in distinct.values() for request in self._requests(*both, n_best, beam)]
        segments = with_answers(segments, ask_and_choose(backend, requests))

        # A near match's phrases may make a better translation than the model's own. The model judges that too.
        if self.memory:
            from dragoman.translator.near_matches import use_near_matches

            segments = use_near_matches(segments, self.memory, backend)
            segments = [with_register_checked(segment, self.formality, languages) for segment in segments]

        # Tags go round the words that came from theirs. Where they cannot, the text between them is asked for again.
        segments = place_tags(segments, backend, beam)

        # Restore: each passage gets its sentences back, in the typography of their new language.
        edges = pairwise(accumulate(map(len, by_passage), initial=0))
        results = {
            key: restore(passage, segments[start:end], languages, n_best)
            for (key, (passage, _)), (start, end) in zip(distinct.items(), edges, strict=True)
        }
        return [results[key] for key in keys]

    def _segments_of(self, passage: Passage) -> list[Segment]:
        """Its sentences, answered where the memory can. For a language model, the rest of a line is one again."""
        parts, issues = self.backend.cut(passage.content)
        segments = find_segments(passage.content, parts, issues)
        if self.memory:
            segments = look_up(segments, passage, self.memory, self.backend.languages)
        return as_paragraphs(segments, passage.content) if self.backend.reads_paragraphs else segments

    def _requests(
        self, passage: Passage, segments: Sequence[Segment], n_best: int, beam: int | None
    ) -> Iterator[Request]:
        """One for each of its parts that is unanswered. Several sentences keep to one register, asked for or not."""
        formality = passage.formality or self.formality or (self.backend.usual_formality if segments[1:] else None)
        for at, segment in enumerate(segments):
            around = passage.surroundings
            if self.backend.reads_context and at:
                lines = ((str(earlier.source), "") for earlier in segments[max(0, at - LINES_BEFORE) : at])
                around = around._replace(before=(*around.before, *lines))
            for part in (part for part in segment.parts if not part.candidates):
                yield Request(part.source, n_best, beam, segment.examples, (), formality, around, self.background)

    def translate(self, texts: Iterable[str], beam: int | None = None, explain: bool = False) -> list[Translation]:
        """A translation for each text."""
        return self.answer(list(map(Query, texts)), 1, beam, explain)

    def answer(
        self, queries: Sequence[Query], n_best: int = 1, beam: int | None = None, explain: bool = False
    ) -> list[Translation]:
        """A translation for each query, with as much beside it as the query asks for."""
        results = self.run([query.passage() for query in queries], [query.glossary for query in queries], n_best, beam)
        return telling.translations(queries, results, self.backend, explain)

    def translate_passages(
        self,
        passages: Sequence[Passage],
        beam: int | None = None,
        warn: Callable[[str], None] | None = None,
        glossary: Glossary | None = None,
        assess: bool = False,
    ) -> list[Passage]:
        """Translations of a document's passages. With `assess`, each lists its sentences with their confidence."""
        pipeline = replace(self, formality=self.formality or self.backend.usual_formality)
        results = pipeline.run(passages, [glossary] * len(passages), 1, beam)
        distinct = {id(result): result for result in results}
        told = telling.passages(list(distinct.values()), self.backend, assess, has_memory=bool(self.memory))
        if warn:
            for warning in dict.fromkeys(warning for passage in told for warning in passage.warnings):
                warn(warning)
        return list(map(dict(zip(distinct, told, strict=True)).__getitem__, map(id, results)))


def _check_widths(beam: int | None, n_best: int) -> None:
    for flag, value in (("--beam", beam), ("--n-best", n_best)):
        if value is not None and not 1 <= value <= MAX_BEAM:
            raise DragomanError(f"{flag} {value} is out of range; give 1 to {MAX_BEAM}")
    if beam is not None and n_best > beam:
        raise DragomanError(f"--n-best {n_best} needs a beam at least as wide; raise --beam {beam} or leave it out")
