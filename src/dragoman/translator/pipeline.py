"""A sentence's whole way through the translator. The model writes; Dragoman checks, chooses and tells."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from dragoman.backends import Backend, Request
from dragoman.config import MAX_BEAM
from dragoman.content.passages import Passage
from dragoman.errors import DragomanError
from dragoman.memory import Memory
from dragoman.text.glossary import Glossary
from dragoman.translator import telling
from dragoman.translator.choosing import ask_and_choose
from dragoman.translator.lookup import look_up
from dragoman.translator.placing import place_tags
from dragoman.translator.protecting import protect
from dragoman.translator.restoring import Result, restore
from dragoman.translator.segments import Segment, as_paragraphs, find_segments, unanswered, with_answers
from dragoman.translator.translation import Query, Translation

Numbers = Literal["keep", "local"]  # whether a number stays as it is written, or takes the target language's form


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A backend with a glossary and a memory. It keeps no state between calls, so threads may share it."""

    backend: Backend
    glossary: Glossary = field(default_factory=Glossary)
    memory: Memory = field(default_factory=Memory)
    numbers: Numbers | None = None  # local, by default

    def __post_init__(self) -> None:
        if self.numbers not in (None, *get_args(Numbers)):
            raise DragomanError(f"--numbers {self.numbers} is not known; choose keep or local")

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

        # Protect: tags, placeholders and addresses become codes, and the glossaries' terms are marked.
        sources = [
            protect(passage, [*filter(None, [glossary]), self.glossary], languages, self.numbers == "keep")
            for passage, glossary in zip(passages, glossaries, strict=True)
        ]

        # Look up: each source is cut into sentences, and the memory answers those that it can.
        texts: list[list[Segment]] = []
        for source in sources:
            segments = find_segments(source.content, *backend.cut(source.content))
            segments = look_up(segments, source, self.memory, languages) if self.memory else segments
            texts.append(as_paragraphs(segments, source.content) if backend.reads_paragraphs else segments)
        segments = [segment for text in texts for segment in text]

        # Ask, check, choose: the model gets the rest. Its best candidate is the one with the least issues.
        requests = [Request(part.source, n_best, beam, segment.examples) for segment, part in unanswered(segments)]
        segments = with_answers(segments, ask_and_choose(backend, requests))

        # A near match's phrases may make a better translation than the model's own. The model judges that too.
        if self.memory:
            from dragoman.translator.near_matches import use_near_matches

            segments = use_near_matches(segments, self.memory, backend)

        # Restore: tags go round the words that came from theirs, and the sentences get their language's typography.
        done = iter(place_tags(segments, backend, beam))
        return [
            restore(source, [next(done) for _ in text], languages, n_best)
            for source, text in zip(sources, texts, strict=True)
        ]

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
        """A document's passages, in order, as `TranslatePassages` has it. With `assess`, each has its `sentences`."""
        before = ["", *(passage.content.text for passage in passages)]
        in_order = [replace(passage, before=text) for passage, text in zip(passages, before, strict=False)]
        results = self.run(in_order, [glossary] * len(passages), 1, beam)
        return telling.passages(results, self.backend, warn, assess, has_memory=bool(self.memory))


def _check_widths(beam: int | None, n_best: int) -> None:
    for flag, value in (("--beam", beam), ("--n-best", n_best)):
        if value is not None and not 1 <= value <= MAX_BEAM:
            raise DragomanError(f"{flag} {value} is out of range; give 1 to {MAX_BEAM}")
    if beam is not None and n_best > beam:
        raise DragomanError(f"--n-best {n_best} needs a beam at least as wide; raise --beam {beam} or leave it out")
