"""A match that differs only in numbers, placeholders, letter case or its last mark, changed to fit with no model.

An adapted match is right by construction, or is not made. So another name is never put in, since words may agree with
the old one, and no comma is passed over, since it may turn the meaning round.
"""

from collections.abc import Sequence
from decimal import Decimal

import regex

from dragoman.content import Content, Edit
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.memory.tokens import Token, Tokens, join, places_of, tokenize
from dragoman.text.numbers import Number, find_numbers
from dragoman.text.patterns import find_forms
from dragoman.text.words import CLINGING, capitalise, decapitalise, upper

_ENDING = regex.compile(r"(?r)[\s\p{Terminal_Punctuation}…]*+\Z")
_IN_ASCII = str.maketrans("。？！：；，、؟؛،।", ".?!:;,,?;,.")


def adapt(text: str, source: str, target: str, languages: LanguagePair) -> str | None:
    """The translation of `text`, from that of a like `source`. None if they differ in more than can be copied."""
    if (renumbered := _with_numbers_of(text, source, target, languages)) is None:
        return None
    source, target = renumbered
    (body, ending), (old_body, old_ending) = _split(text), _split(source)
    new, old, written = tokenize(body), tokenize(old_body), list(tokenize(target))
    is_question = {"?" in mark.translate(_IN_ASCII) for mark in (ending, old_ending)}
    if not (new and old) or len(is_question) > 1 or len(new) != len(old):
        return None
    changed = list(written)
    for at in (at for at in range(len(old)) if old[at].key != new[at].key):
        if (place := _place_of_code(at, old, new, written)) is None:
            return None
        number = regex.match(r"%\d+\$", written[place].text) if new[at].text.startswith("%") else None
        changed[place] = new[at]._replace(
            text=number[0] + new[at].key[1:] if number else new[at].text, space=written[place].space
        )
    cased = _with_case(old, new, changed, languages.target)
    return cased if cased is None or ending == old_ending else _with_ending(cased, ending, languages.target)


def has_ambiguous_numbers(text: str, source: str, language: Language) -> bool:
    """Whether a match has one number in two places, of which the text has changed one. Its target cannot say which."""
    old, new = (
        [number.values[:1] or number.parts for number in _free_numbers(side, language)] for side in (source, text)
    )
    return any(old.count(value) > 1 and new.count(value) != old.count(value) for value in old)


def _with_numbers_of(text: str, source: str, target: str, languages: LanguagePair) -> tuple[str, str] | None:
    """The match's source and target with the text's numbers, if each has one sure place there."""
    new, old = (_free_numbers(side, languages.source) for side in (text, source))
    written = _free_numbers(target, languages.target)
    pairs = [
        (was, now)
        for was, now in zip(old, new, strict=False)
        if (was.digits, was.is_negative) != (now.digits, now.is_negative)
    ]
    if len(old) != len(new) or not pairs:
        return (source, target) if len(old) == len(new) else None
    # A number that only the target has, such as the same distance in kilometres, may depend on the old ones.
    has_more = not all(any(_is_same(number, was) for was in old) for number in written)
    if has_more or has_ambiguous_numbers(text, source, languages.source):
        return None
    edits: tuple[list[Edit], list[Edit]] = [], []
    for was, now in pairs:
        places = [number for number in written if _is_same(number, was)]
        if len(places) != 1 or not _can_take_the_place(now, was, places[0], target, languages.target):
            return None
        for side, number in zip(edits, (was, places[0]), strict=True):
            side.append(Edit(number.start, number.end, text[now.start : now.end]))
    return Content(source).edited(edits[0]).text, Content(target).edited(sorted(edits[1])).text


def _free_numbers(text: str, language: Language) -> list[Number]:
    """Those that are no part of a placeholder or an identifier."""
    codes = [form for form in find_forms(text) if form.kind in ("code", "identifier")]
    return [n for n in find_numbers(text, language) if not any(start <= n.start < end for start, end, _ in codes)]


def _is_same(written: Number, read: Number) -> bool:
    """Whether a target's number is the source's, in the same digits, and not in another scale or by another clock."""
    digits = (regex.sub(r"\D", "", number.digits) for number in (written, read))
    return next(digits) == next(digits) and (
        bool(set(written.values) & set(read.values)) or written.parts == read.parts
    )


def _can_take_the_place(new: Number, old: Number, written: Number, target: str, language: Language) -> bool:
    """Whether the words around a number suit another. Russian has one word after 2 and another after 5."""
    if new.is_negative != old.is_negative or new.is_half_day or old.is_half_day or bool(new.values) != bool(old.values):
        return False
    if not new.values:  # A date or a time in digits may have its parts in another order.
        return written.digits == old.digits
    has_ending = regex.match(rf"['’-]?(?![{CLINGING}])\p{{L}}", target, pos=written.end)
    if has_ending and not _has_unit_symbol(target, written):
        return False  # 2nd, 5'te
    if language.agrees_by_sound and regex.match(language.agrees_by_sound, target, pos=written.start):
        return False
    locale = cldr.locale_of(language.code)
    if locale is None or not regex.match(r"\.?\s*\p{L}", target, pos=written.end):
        return True
    # "Million" agrees with the digits before it, and a noun with the whole.
    counts = ([number.values[0] / _scale_of(number) for number in (old, new)], [old.values[0], new.values[0]])
    return all(len({locale.plural_form(count.normalize()) for count in pair}) == 1 for pair in counts)


def _scale_of(number: Number) -> Decimal:
    """The power of ten by which its words multiply its digits."""
    whole = int(regex.match(r"\d*", number.digits)[0] or 0)
    return Decimal(10) ** (number.values[0] / whole).adjusted() if number.after > number.end and whole else Decimal(1)


def _has_unit_symbol(target: str, number: Number) -> bool:
    return bool(regex.match(r"(?:[kcm]?[mgl]|[kKMGT]B|px|ms)\b", target, pos=number.end))


def _place_of_code(at: int, old: Tokens, new: Tokens, written: Tokens) -> int | None:
    """Where the target has the code in which the sources differ there. Equal ones are told apart by their order."""
    if old[at].kind != "code" or new[at].kind != "code":
        return None
    places, in_source = places_of(old[at : at + 1], written), places_of(old[at : at + 1], old)
    if len(places) != len(in_source) or (len(places) > 1 and not old[at].key.startswith("%")):
        return None
    is_numbered = any(written[place].text != written[place].key for place in places)
    return sorted(places, key=lambda place: written[place].text * is_numbered)[in_source.index(at)]


def _with_case(old: Tokens, new: Tokens, written: Sequence[Token], language: Language) -> str | None:
    """The target in the letter case of the new source, where that follows from the old."""
    was, now = ([token.text for token in side if token.kind == "word"] for side in (old, new))
    if "".join(now).isupper() and not "".join(was).isupper():
        return join(t._replace(text=upper(t.text, language)) if t.kind == "word" else t for t in written)
    if any(one[1:] != other[1:] for one, other in zip(was, now, strict=True)):
        return None  # US is not us, and capitals do not show where a small letter belongs.
    text = join(written)
    if old[0].kind != "word" or written[0].kind != "word" or old[0].text[0].isupper() == new[0].text[0].isupper():
        return text
    if new[0].text[0].isupper():
        return capitalise(text, language)
    if not written[0].text.istitle():
        return text
    is_no_noun = any(written[0].key in forms for forms in language.determiners)
    return decapitalise(text, language) if is_no_noun or not language.capital_nouns else text


def _with_ending(text: str, ending: str, language: Language) -> str:
    """The target with that mark at its end, in ASCII. Typography then gives it the language's form."""
    body, ending = _split(text)[0], ending.strip().translate(_IN_ASCII)
    if language.opening_marks and not regex.search(r"[.?!] ", body):
        body = language.opening_marks.get(ending[:1], "") + body.translate(
            dict.fromkeys(map(ord, language.opening_marks.values()))
        )
    return body + ending


def _split(text: str) -> tuple[str, str]:
    """The text before the punctuation that it ends in, and that."""
    at = _ENDING.search(text).start()
    return text[:at], text[at:].rstrip()
