"""What a backend is: requests of text go in, and candidates come out. All else that it can do is optional."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from dragoman.content import Content, Issue, Problem, Range
from dragoman.content.passages import Formality, Provenance, Surroundings
from dragoman.errors import DragomanError
from dragoman.languages import pair_of
from dragoman.text.sentences import Splitter

if TYPE_CHECKING:
    import numpy as np

UNSURE = Problem("unsure", "the model was unsure of {0}", "remark", 1.0)


@dataclass(frozen=True)
class Candidate:
    """One translation that a backend offers."""

    content: Content
    """Made by `request.content.with_text(…)` or by `Labels(request.content).parse(…)`, so that it has the codes."""
    score: float = 0.0
    """The mean log-probability of a token, where the model tells. NaN if only `Backend.score` can tell it."""
    issues: tuple[Issue, ...] = ()
    """Those that only the backend can know of. The translator adds what the checks find."""
    repair: str = ""
    """What the backend did to get it, if it is the answer to a second request."""
    trace: Any = None
    """Whatever the backend wants back when it is asked about this candidate."""

    @property
    def cost(self) -> int:
        return sum(issue.cost for issue in self.issues)


@dataclass(frozen=True)
class Request:
    """A text to translate, with its codes and terms, and what may help with it."""

    content: Content
    wanted: int = 1
    """How many candidates the user asked for."""
    beam: int | None = None
    examples: tuple[tuple[str, str], ...] = ()
    """Like sentences from the memory, with their translations."""
    rejected: tuple[Candidate, ...] = ()
    """The best answer to each earlier request for this text, with its issues. The last is the newest."""
    formality: Formality | None = None
    """The register that is wanted. The translator checks each candidate for it."""
    surroundings: Surroundings = field(default_factory=Surroundings)
    """Where the text stands, for a backend that `reads_context`."""
    background: str = ""
    """What the user says of all their texts, by `--context`."""


class Pair(NamedTuple):
    """A source with a translation of it, which the backend may or may not have written."""

    source: Content
    target: Candidate


class Judgement(NamedTuple):
    """What a model thinks of one sentence's translation."""

    confidence: float
    issues: tuple[Issue, ...] = ()
    features: Mapping[str, float] = {}  # that the confidence was computed from
    origin: Provenance = "model"


class ScoredToken(NamedTuple):
    """A piece of a translation, and how likely the model finds it there."""

    text: str
    log_probability: float


class Hardware(NamedTuple):
    """How a model on this machine is to be run."""

    engine: str | None = None
    device: str = "auto"
    threads: int | None = None


@dataclass(frozen=True)
class ExplainedToken:
    """A token of a translation, with what the model thought as it wrote it."""

    token: str
    probability: float
    runners_up: list[tuple[str, float]]
    attended: list[tuple[str, float]]  # source words, the most attended first
    attention: list[float] | None  # on each source token


@dataclass(frozen=True)
class Explanation:
    """One sentence, as the model read and wrote it. A repaired one has no tokens, since no one search wrote it."""

    source: list[str]
    tokens: list[ExplainedToken]


class Backend(ABC):
    """A model in one direction. Threads may share it. A new one need only have `translate`."""

    reads_paragraphs = False
    """Whether it is best given whole lines. Otherwise it is given the parts that `cut` finds."""
    reads_context = False
    """Whether it uses a request's surroundings and background. It then gets a document's passages one after another."""
    usual_formality: Formality | None = None
    """The register that it is asked for throughout a document, where the user asks for none."""
    keeps_tags = True
    """Whether its candidates have the request's formatting. Where one has none, the translator places it."""
    credits: Sequence[str] = ()
    """Whose models it has and under what licences, if the user should be told."""
    notes: Sequence[str] = ()
    """What its user should be told about every translation."""

    def __init__(self, name: str, source: str, target: str) -> None:
        """`name` is what the user calls the model, and the other two are language codes."""
        self.name, self.source, self.target = name, source, target
        self.languages = pair_of(source, target)

    @abstractmethod
    def translate(self, requests: Sequence[Request]) -> Sequence[Iterable[Candidate]]:
        """The candidates for each request, the likeliest first, and at least one the first time.

        A request that has `rejected` candidates is a second try. If there is nothing else to try, it gets none.
        """

    def cut(self, content: Content) -> tuple[list[Range], list[Issue]]:
        """The parts of a text that are translated one by one, and any issues with that. The rest of it is copied."""
        return list(Splitter(content.text, (), self.source, whole=True).sentences()), []

    def align(self, pairs: Sequence[Pair]) -> Sequence["np.ndarray | None"]:
        """For each pair, how much of each target word (a row) comes from each source word (a column), by `WORD`."""
        return [None] * len(pairs)

    def score(self, pairs: Sequence[Pair]) -> Sequence[list[ScoredToken] | None]:
        """For each pair, its target's tokens and last its end, with their log-probabilities."""
        return [None] * len(pairs)

    def judge(self, sentences: Sequence[Sequence[Pair]]) -> Sequence[Judgement | None]:
        """For each sentence, given as the parts that it was translated in, the chance that it is good."""
        return [None] * len(sentences)

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        """For each pair, what the model thought at every token."""
        raise DragomanError(f"{self.name} does not show what it thought; leave out --explain")

    def files(self) -> list[Path]:
        """The files that the model consists of, which no output may overwrite."""
        return []

    def loaded(self, hardware: Hardware) -> Self:
        """The backend, ready to translate. Whatever is slow to open waits until now. Most need no `hardware`."""
        return self
