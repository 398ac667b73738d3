"""The messages that ask a language model for one translation.

What changes least comes first, so that a server finds most of a prompt in its cache: the instruction, the user's
context, the earlier passages, what concerns this text alone, and last the text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dragoman.backends.base import Request
from dragoman.backends.chat.families import Family, Need, Sampling
from dragoman.content.passages import Surroundings
from dragoman.content.serialiser import Labels
from dragoman.languages import LanguagePair, display_name, parse

LONGEST_NOTE = 400  # characters of a key, a comment or a neighbouring text
BYTES_A_TOKEN, TOKENS_A_MESSAGE = 3, 8

_KINDS = {
    "app string": "The text is a label or a message in the user interface of an app.",
    "subtitle": "The text is a subtitle of a film.",
}


class Prompt(NamedTuple):
    """All that a server is sent for one answer."""

    turns: tuple[str, ...]  # the user's and the model's by turns, the user's first and last
    is_raw: bool  # whether there is just one, which the model is to continue
    sampling: Sampling
    answer_tokens: int  # at most
    window: int  # tokens, for the prompt and its answer


def turns_for(request: Request, family: Family, languages: LanguagePair) -> tuple[str, ...]:
    """The conversation in that family's wording. For a raw model it is one text."""
    content, words = request.content, _words_for(request, family, languages)
    terms = list(dict.fromkeys((content.text[term.start : term.end], term.translation) for term in content.terms))
    earlier = [pair for pair in request.surroundings.before if pair[1]]
    if family.is_raw:  # It follows examples, and no instructions.
        earlier, references = [*earlier, *request.examples, *terms], []
    else:
        examples = _listed(family.examples_heading, request.examples, family)
        references = list(dict.fromkeys([*_listed(family.terms_heading, terms, family), *examples]))

    formality = [f"The translation must be {words['formality']}."] if request.formality else []
    standing, own, codes = list(_standing_notes(request)), list(_own_notes(request, family)), list(_on_codes(request))
    if not family.shows_turns:
        standing, earlier = standing + _listed("The text before it, which is translated already:", earlier, family), []

    # A family may have a wording of the request for one need. Whatever that does not say goes into the notes.
    need: Need | None = "terms" if references else None
    if standing or own or (formality and codes):
        need = "notes"
    elif formality and "formality" in family.request_with:
        need, formality = "formality", []
    elif codes and "codes" in family.request_with:
        need, codes = "codes", []
    wording = family.request_with.get(need, family.request) if need else family.request

    heading = family.notes_heading if need == "notes" else ""
    first = [family.opening.format_map(words), heading, *formality, *standing]
    turns = [part for source, target in earlier for part in (family.request.format(text=source, **words), target)]
    last = wording.format(text=Labels(content).spell(content), **words)
    notes = [*own, *codes]
    if turns:
        turns = [_paragraphs(first, turns[:1]), *turns[1:], _paragraphs(notes, references, [last])]
    else:
        turns = [_paragraphs(first + notes, references, [last])]
    if family.is_raw:
        shots = (f"{asked} {answer}" for asked, answer in zip(turns[::2], turns[1::2], strict=False))
        return ("\n\n".join([*shots, turns[-1]]),)
    return tuple(turns)


def with_less_context(request: Request) -> Iterator[Request]:
    """The request, and then the same with ever less beside its text. What helps least goes first."""
    yield request
    around = request.surroundings
    # As the history grows, dropping a fixed number leaves the same opening, which the server has in its cache.
    fixed = [2**power for power in range(1, len(around.before).bit_length())]
    for dropped in sorted({*fixed, max(len(around.before) - 1, 0), len(around.before)}):
        yield (request := replace(request, surroundings=around._replace(before=around.before[dropped:])))
    yield (request := replace(request, examples=()))
    yield (request := replace(request, surroundings=Surroundings()))
    yield (request := replace(request, background=""))
    yield replace(request, content=replace(request.content, terms=()), rejected=())


def tokens_in(text: str) -> int:
    """About how many tokens a message takes, and seldom too few."""
    return len(text.encode(errors="replace")) // BYTES_A_TOKEN + TOKENS_A_MESSAGE


def _words_for(request: Request, family: Family, languages: LanguagePair) -> dict[str, str]:
    """What fills the family's wordings, but for the text."""
    source, target = (family.language_names.get(name, name) for name in (display_name(it.code) for it in languages))
    formality: str = request.formality or ""
    if formality and (examples := languages.target.address.examples):
        wanted, other = examples if formality == "formal" else examples[::-1]
        formality += f', addressing people with "{wanted}" and not "{other}"'
    words = {"source": source, "target": target, "formality": formality}
    codes = {"source_code": languages.source.code, "target_code": languages.target.code}
    return words | codes | {"target_language": parse(languages.target.code).language}


def _standing_notes(request: Request) -> Iterator[str]:
    """Those that are the same for all the passages of a document."""
    if request.background:
        yield f"Context: {' '.join(request.background.split())}"
    if request.surroundings.kind in _KINDS:
        yield _KINDS[request.surroundings.kind]


def _own_notes(request: Request, family: Family) -> Iterator[str]:
    around = request.surroundings
    untranslated = " ".join(source for source, target in around.before[-2:] if not target)
    notes = {
        "Its key": around.key,
        "A comment on it": " ".join(around.notes),
        "The text before it, which is not to be translated": untranslated[-LONGEST_NOTE:],
        "The text after it, which is not to be translated": around.after,
    }
    yield from (f"{name}: {_shortened(note)}" for name, note in notes.items() if note.strip())
    if request.rejected and family.retry:
        faults = dict.fromkeys(issue.worded("page") for issue in request.rejected[-1].issues if issue.cost)
        yield family.retry.format(faults=_shortened(", and ".join(faults)))


def _on_codes(request: Request) -> Iterator[str]:
    codes = [code for _, code in request.content.codes]
    if codes:
        yield "Keep tags, placeholders and addresses as they are, and put each tag where its words go."
    if sum(code.spelling.startswith("%") for code in codes) > 1:
        yield "If placeholders such as %s change places, number them by the old order: %2$s, %1$s."


def _listed(heading: str, pairs: Sequence[tuple[str, str]], family: Family) -> list[str]:
    return [heading, *(family.pair.format(*pair) for pair in pairs)] if pairs else []


def _paragraphs(*blocks: Sequence[str]) -> str:
    """The blocks of lines, with an empty line between two."""
    return "\n\n".join(filter(None, ("\n".join(filter(None, lines)) for lines in blocks)))


def _shortened(note: str) -> str:
    note = " ".join(note.split())
    return note if len(note) <= LONGEST_NOTE else f"{note[:LONGEST_NOTE]}…"
