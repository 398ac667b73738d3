"""Pairs of tags that are written out in a plain text, as in <b>red</b>, and are to follow their words all the same."""

from collections.abc import Mapping

import regex

from dragoman.text.markup import Passage, Tag

MOST_TAGS = 1000  # in one text; past that they are protected one by one, as codes

_TAG = regex.compile(r"`[^`]*`|<(?P<closing>/)?(?P<name>[a-zA-Z][\w:-]*|\d{1,2})(?:\s[^<>\n]{0,500})?(?<!/)>")
_ONLY_NAMED = regex.compile(r" \w{1,4} ")  # as in "between <b> and </b>"


def lift_tags(passage: Passage) -> tuple[Passage, dict[Tag, str]]:
    """The passage with a `Tag` for each written one that has its partner in the same string, and their spellings."""
    lifted: Passage = []
    spellings: dict[Tag, str] = {}
    for piece in passage:
        if isinstance(piece, Tag) or "</" not in piece:
            lifted.append(piece)
            continue
        places = []
        for opening, closing in _pairs(piece):
            key = -2 - len(spellings)  # A document's own keys count up from 0.
            for tag, written in (Tag("open", key), opening), (Tag("close", key), closing):
                spellings[tag] = written[0]
                places.append((written.span(), tag))
        position = 0
        for (start, end), tag in sorted(places, key=lambda place: place[0]):
            lifted += [piece[position:start], tag]
            position = end
        lifted.append(piece[position:])
    return ([piece for piece in lifted if piece], spellings) if spellings else (passage, {})


def write_tags(passage: Passage, spellings: Mapping[Tag, str]) -> Passage:
    """Undoes `lift_tags`."""
    written: Passage = []
    for piece in passage:
        piece = spellings.get(piece, piece) if isinstance(piece, Tag) else piece
        if isinstance(piece, str) and written and isinstance(written[-1], str):
            written[-1] += piece
        else:
            written.append(piece)
    return written


def _pairs(text: str) -> list[tuple[regex.Match[str], regex.Match[str]]]:
    tags = [tag for tag in _TAG.finditer(text) if tag["name"]]
    pairs = []
    unclosed: list[regex.Match[str]] = []
    for tag in tags if len(tags) <= MOST_TAGS else ():
        names = [other["name"].lower() for other in unclosed]
        if not tag["closing"]:
            unclosed.append(tag)
        elif tag["name"].lower() in names:
            depth = len(names) - 1 - names[::-1].index(tag["name"].lower())
            if depth < 100 and not _ONLY_NAMED.fullmatch(text, unclosed[depth].end(), tag.start()):
                pairs.append((unclosed[depth], tag))
            del unclosed[depth:]
    return pairs
