"""A sentence as the words, numbers, codes and signs by which two sentences are compared."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from dragoman.content import MARKER
from dragoman.text.patterns import find_forms
from dragoman.text.sentences import QUOTES
from dragoman.text.words import WORD_OR_SIGN

OPENING, CLOSING = "“”"  # the keys of all quotation marks

_OPENS = regex.compile(r"[„「]|(?<=^|[\s(\[='’])(?:«|.(?![\s.,;:!?)]|$))")
_REVIEW_TAG = regex.compile(r"</?\d+>")  # A review sheet writes a document's tags so, and <2/> for one that is a word.
_REVIEW_WORD = regex.compile(r"<\d+/>")
_GROUPS = regex.compile(r"(?<=\b\d{1,3})(?:[ \u00a0\u202f]\d{3}\b)+")  # the rest of 12 000
_COMPOUND_END = regex.compile(r"(?<=\w)(?<!^-.*|=.*)(?:-\p{L}\p{Ll}{2,})+$")  # of IPv6-Adresse, but not of --no-sync
_ARGUMENT_NUMBER = regex.compile(r"(?<=^%)\d+\$")
_PUNCTUATION = regex.compile(r"[\p{Terminal_Punctuation}\p{Ps}\p{Pe}\p{Pd}\p{Quotation_Mark}…¿¡•]")


class Token(NamedTuple):
    text: str
    key: str  # what it shares with the same token in another case or style
    kind: Literal["word", "number", "code", "punctuation"]  # A symbol that means something, such as +, is a word.
    space: str  # before it


Tokens = Sequence[Token]


@lru_cache(maxsize=8192)
def tokenize(text: str) -> Tokens:
    """Its tokens, which `join` puts together again, less a review sheet's tags and the white space at its ends."""
    text = _REVIEW_TAG.sub("", unicodedata.normalize("NFC", text)).strip()
    forms = {}
    for start, end, kind in sorted(find_forms(text)):
        if kind == "number":  # A currency's sign is a word, which a translation may put on the other side.
            start += unicodedata.category(text[start]) == "Sc"
            end = (
                groups.end()
                if (groups := _GROUPS.match(text, end))
                else end - (unicodedata.category(text[end - 1]) == "Sc")
            )
        if kind != "symbol" and start < end:
            forms[start] = end, kind
    forms |= {tag.start(): (tag.end(), "code") for tag in _REVIEW_WORD.finditer(text)}
    tokens, position = [], 0
    while found := WORD_OR_SIGN.search(text, position):
        start, space = found.start(), text[position : found.start()]
        if start in forms:
            end, kind = forms[start]
            written = text[start:end] if kind in ("number", "emoji") else _COMPOUND_END.sub("", text[start:end])
            kind = "number" if kind == "number" else "code"
            tokens.append(Token(written, _code_key(written, kind), kind, space))
        elif _PUNCTUATION.match(written := found[0]):
            quote = CLOSING if not _OPENS.match(text, start) else OPENING
            tokens.append(
                Token(written, quote if written in QUOTES else written.replace("’", "'"), "punctuation", space)
            )
        else:
            tokens.append(Token(written, written.casefold(), "word", space))
        position = start + len(written)
    return tuple(tokens)


def join(tokens: Iterable[Token]) -> str:
    return "".join(token.space + token.text for token in tokens).strip()


def keys(tokens: Iterable[Token]) -> list[str]:
    return [token.key for token in tokens]


def places_of(run: Tokens, tokens: Tokens) -> list[int]:
    wanted, present = keys(run), keys(tokens)
    return [at for at in range(len(present)) if present[at : at + len(wanted)] == wanted]


def similarity(first: Tokens, second: Tokens) -> float:
    """The share of their tokens, punctuation apart, that they have in common and in the same order."""
    from rapidfuzz.distance import Indel

    has_tags = any(MARKER.match(token.text) for token in first)  # A document's tag may stand for any placeholder.
    solid = ([token for token in side if token.kind != "punctuation"] for side in (first, second))
    return Indel.normalized_similarity(
        *(["" if has_tags and t.kind == "code" else t.key for t in side] for side in solid)
    )


def differences(old: Tokens, new: Tokens) -> list[tuple[range, range]]:
    """The runs of each that lie between what they have in common. One of two may be empty."""
    from rapidfuzz.distance import Levenshtein

    runs, old_at, new_at = [], 0, 0
    for old_start, new_start, size in Levenshtein.opcodes(keys(old), keys(new)).as_matching_blocks():
        if (old_start, new_start) != (old_at, new_at):
            runs.append((range(old_at, old_start), range(new_at, new_start)))
        old_at, new_at = old_start + size, new_start + size
    return runs


def marked_differences(source: str, text: str) -> str:
    """A match's source with [brackets] round the words that the text has otherwise, and [] where it has more."""
    tokens = list(tokenize(source))
    for gone, _ in reversed(differences(tokens, tokenize(text))):
        space = tokens[gone.start].space if gone else " "
        tokens[gone.start : gone.stop] = [Token(f"[{join(tokens[gone.start : gone.stop])}]", "", "word", space)]
        if not gone and gone.start + 1 < len(tokens) and tokens[gone.start + 1].kind != "punctuation":
            tokens[gone.start + 1] = tokens[gone.start + 1]._replace(space=" ")
    return join(tokens)


def _code_key(written: str, kind: str) -> str:
    """A translation may write 1,250.5 as 1.250,5, and the second %s as %2$s."""
    if kind != "number":
        return str(_ARGUMENT_NUMBER.sub("", written))
    return str(regex.sub(r"(?<=\d)[.,'’\s](?=\d)", ".", regex.sub("^[−–]", "-", written)))
