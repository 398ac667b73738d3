"""Finds what in a text is not for the model to word: its codes, and the terms of its glossaries."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

import regex

from dragoman.checks.names import shares_script
from dragoman.content import Code, Content, Edit, Range, Term, moved
from dragoman.content.codes import CodeKind
from dragoman.content.passages import Passage
from dragoman.languages import LanguagePair, cldr
from dragoman.text.glossary import Glossary
from dragoman.text.names import find_signatures
from dragoman.text.numbers import find_numbers
from dragoman.text.patterns import Form, find_forms
from dragoman.translator.translation import checked_text

MOST_TAGS = 1000  # in one text; past that they are protected one by one, as words

_TAG = regex.compile(r"`[^`]*`|<(?P<closing>/)?(?P<name>[a-zA-Z][\w:-]*|\d{1,2})(?:\s[^<>\n\p{Co}]{0,500})?(?<!/)>")
_ONLY_NAMED = regex.compile(r" \w{1,4} ")  # as in "between <b> and </b>"


def protect(passage: Passage, glossaries: Sequence[Glossary], languages: LanguagePair, keep_numbers: bool) -> Passage:
    """The passage with a code for each tag, placeholder, address and emoji that its text spells, and with its terms.

    A term that is not to be translated is a code too, and so is a signature. Of two glossaries with a term at one
    place, the first wins.
    """
    content = passage.content
    checked_text(content.text)
    content = _with_codes(content, list(_pairs_of_tags(content.text)))
    text = content.text
    forms = list(find_forms(text, languages.source))
    kept = [form[:2] for form in forms if _is_code(form, text, languages)]
    kept += _formatted_numbers(forms, text, languages) if keep_numbers else ()
    kept = _merged(kept)
    terms = _chosen_terms(content, glossaries, kept, languages)
    if shares_script(languages):
        breaks = {at for at, code in content.codes if code.kind == "mark"}
        kept += find_signatures(text, passage.before, breaks, languages.source)
    if not (kept or terms):
        return replace(passage, content=content)
    in_terms = {at for term in terms for at in range(term.start, term.end)}
    kept = _merged(
        [*(place for place in kept if in_terms.isdisjoint(range(*place))), *(t[:2] for t in terms if not t.translation)]
    )
    edges = sorted({edge for at, code in content.codes for edge in (at, at + len(code.marker))})
    markers = {at for at, code in content.codes if code.kind == "word"}
    words = [part for place in kept for part in _between(place, edges) if part[0] not in markers]
    with_terms = Content(text, content.codes, tuple(term for term in terms if term.translation))
    return replace(passage, content=_with_codes(with_terms, [(place, "word", place[0]) for place in words]))


def _is_code(form: Form, text: str, languages: LanguagePair) -> bool:
    written = text[form.start : form.end]
    if form.kind == "code" and regex.fullmatch(r"%\d+", written):  # It is Qt's, unless the language writes %50.
        locale = cldr.locale_of(languages.source.code)
        may_be_a_share = locale and locale.percent_formats[None].pattern.startswith("%")
        return not may_be_a_share or bool(regex.match(r"%[12](?![\d'’]|[.,]\d)", text, pos=form.start))
    return form.kind == "code" or (form.kind == "emoji" and written not in ("(s)", "(es)"))


def _formatted_numbers(forms: Iterable[Form], text: str, languages: LanguagePair) -> Iterator[Range]:
    """Those that have more than digits, and so have a form to keep."""
    yield from (form[:2] for form in forms if form.kind == "number" and not text[form.start : form.end].isdecimal())
    yield from (number.range for number in find_numbers(text, languages.source) if number.is_half_day)


def _chosen_terms(
    content: Content, glossaries: Sequence[Glossary], codes: Sequence[Range], languages: LanguagePair
) -> list[Term]:
    """Of two that overlap, the longer wins. A term wins over a code in it, but not over an address around it."""
    chosen = list(content.terms)
    taken = {at for term in chosen for at in range(term.start, term.end)}
    for glossary in glossaries:
        for term in sorted(glossary.find(content.text, languages), key=lambda term: term.start - term.end):
            touched = codes[bisect_right(codes, term.start, key=lambda code: code[1]) : bisect_left(codes, (term.end,))]
            is_free = all(term.start <= start and end <= term.end for start, end in touched)
            if is_free and taken.isdisjoint(range(term.start, term.end)):
                taken.update(range(term.start, term.end))
                chosen.append(term)
    return sorted(chosen)


def _merged(places: Iterable[Range]) -> list[Range]:
    """In order, and with those that overlap as one."""
    merged: list[Range] = []
    for start, end in sorted(places):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _between(place: Range, edges: Sequence[int]) -> Iterable[Range]:
    """The range, cut at each of the edges inside it. So an address that is partly bold is several codes."""
    return pairwise([place[0], *edges[bisect_right(edges, place[0]) : bisect_left(edges, place[1])], place[1]])


def _pairs_of_tags(text: str) -> Iterator[tuple[Range, CodeKind, int]]:
    """The tags that are written out with their partners, as in <b>red</b>. The two of a pair share a number."""
    tags = [tag for tag in _TAG.finditer(text) if tag["name"]] if "</" in text else []
    unclosed: list[regex.Match[str]] = []
    for tag in tags if len(tags) <= MOST_TAGS else ():
        names = [other["name"].lower() for other in unclosed]
        if not tag["closing"]:
            unclosed.append(tag)
        elif tag["name"].lower() in names:
            depth = len(names) - 1 - names[::-1].index(tag["name"].lower())
            if depth < 100 and not _ONLY_NAMED.fullmatch(text, unclosed[depth].end(), tag.start()):
                yield unclosed[depth].span(), "open", tag.start()
                yield tag.span(), "close", tag.start()
            del unclosed[depth:]


def _with_codes(content: Content, found: list[tuple[Range, CodeKind, int]]) -> Content:
    """The content with an inline code in the place of each range. Those with the same number get the same key."""
    if found and found[0][1] == "open":  # A pair that has a document's formatting inside it might cross that.
        edges = [at for at, code in content.codes if code.is_formatting]
        pairs = zip(found[::2], found[1::2], strict=True)
        whole = (pair for pair in pairs if bisect_right(edges, pair[0][0][0]) == bisect_left(edges, pair[1][0][1]))
        found = [tag for pair in whole for tag in pair]
    if not found:
        return content
    found = sorted(found)
    keys = dict(zip(dict.fromkeys(number for *_, number in found), count(content.next_key), strict=False))
    codes = [Code(kind, keys[number], content.text[start:end], is_inline=True) for (start, end), kind, number in found]
    edits = [Edit(*place, code.marker) for (place, *_), code in zip(found, codes, strict=True)]
    edited, move = content.edited(edits), moved(edits)
    # Codes go in the order of their old offsets, and one that took no room before one that did.
    old = [(was, 0, code) for was, code in content.codes]
    new = [(edit.start, 1, code) for edit, code in zip(edits, codes, strict=True)]
    ordered = sorted(old + new, key=lambda entry: entry[:2])
    return Content(edited.text, tuple((move(was, True), code) for was, _, code in ordered), edited.terms)
