"""An ICU choice made ready for translation: whole sentences in its branches, and the target language's plurals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dragoman.content.codes import MARKER
from dragoman.formats.messages.plurals import CATEGORIES, plural_forms, usual_sample
from dragoman.formats.options import Options
from dragoman.text import icu


@dataclass(frozen=True)
class PluralCount:
    """The number that chose a plural form."""

    spellings: tuple[str, ...]  # #, {n}, %d
    sample: str


def source_branches(choice: icu.Choice, outer: PluralCount | None) -> list[tuple[icu.Branch, PluralCount | None]]:
    """Each with the count of the plural that it is in."""
    if choice.kind == "select":
        return [(branch, outer) for branch in choice.branches]
    return [(branch, PluralCount(_spellings(choice), _sample(branch.selector))) for branch in choice.branches]


def target_branches(
    choice: icu.Choice, outer: PluralCount | None, options: Options
) -> list[tuple[icu.Branch, PluralCount | None]]:
    """The same for the target language. New categories stand before `other`, which also serves whole millions."""
    written, spellings = source_branches(choice, outer), _spellings(choice)
    given = {branch.selector: branch for branch in choice.branches if branch.selector in CATEGORIES}
    if choice.kind == "select" or "other" not in given:
        return written
    shows_count = {name: not set(spellings).isdisjoint(_arguments(branch.parts)) for name, branch in given.items()}
    forms = plural_forms(
        shows_count, options.source_lang, options.target_lang, ordinal=choice.kind == "selectordinal", millions=False
    )
    branches: list[tuple[icu.Branch, PluralCount | None]] = []
    for branch, count in written:
        if branch.selector not in given:
            branches.append((branch, count))
        for form in forms:
            if branch.selector == (form.category if form.category in given else "other"):
                opening = branch.opening.replace(branch.selector, form.category)
                new = icu.Branch(form.category, opening, given[form.source].parts)
                branches.append((new, PluralCount(spellings, form.sample)))
    # Each place keeps its white space, whichever branch now stands there.
    spaces = [branch.opening[: branch.opening.index(branch.selector)] for branch in choice.branches]
    spaces += [spaces[-1] if len(spaces) > 1 else " "] * len(branches)
    return [
        (replace(branch, opening=space + branch.opening.lstrip()), count)
        for space, (branch, count) in zip(spaces, branches, strict=False)
    ]


def whole_sentences(parts: Sequence[icu.Part]) -> Sequence[icu.Part]:
    """The words around a lone choice move into each of its branches, where they can agree with it.

    That would repeat a placeholder or a tag among them, which checkers report. So it is then done only where the choice
    is a part of a word, as in `file{n, plural, one {} other {s}}`.
    """
    places = [place for place, part in enumerate(parts) if isinstance(part, icu.Choice)]
    if len(places) != 1 or not isinstance(choice := parts[places[0]], icu.Choice):
        return parts
    before, after = parts[: places[0]], parts[places[0] + 1 :]
    text = "".join(part for part in (*before, *after) if isinstance(part, str))
    if MARKER.search(text) or not any(map(str.isalpha, text)) or icu.Verbatim("#") in (*before, *after):
        return parts
    is_in_word = bool(before) and isinstance(before[-1], str) and before[-1][-1].isalpha()
    if not is_in_word and (re.search("[<%]", text) or not all(isinstance(part, str) for part in (*before, *after))):
        return parts
    # White space at the ends stays there, since gettext compares the line ends of a message and its translation.
    lead, before = _without_space(before, 0)
    trail, after = _without_space(after, -1)
    branches = [replace(branch, parts=[*before, *branch.parts, *after]) for branch in choice.branches]
    return [lead, replace(choice, branches=branches), trail]


def _without_space(parts: Sequence[icu.Part], end: int) -> tuple[str, list[icu.Part]]:
    rest = list(parts)
    if not rest or not isinstance(text := rest[end], str):
        return "", rest
    rest[end] = kept = text.rstrip() if end else text.lstrip()
    return text[len(kept) :] if end else text[: len(text) - len(kept)], rest


def _spellings(choice: icu.Choice) -> tuple[str, ...]:
    return "#", f"{{{choice.argument}}}", f"{{{choice.argument}, number}}"


def _sample(selector: str) -> str:
    exact = re.fullmatch(r"=(\d{1,3})", selector)
    return exact[1] if exact else usual_sample(selector)


def _arguments(parts: Sequence[icu.Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, icu.Verbatim):
            yield part.spelling
        elif isinstance(part, icu.Choice):
            for branch in part.branches:
                yield from _arguments(branch.parts)
