"""A passage as one line of the state file: `The <b1>red</b1> <w2/>`."""

import html
import re

from dragoman.text.markup import Passage, Tag

KIND = "passage"

_FORMS = {"open": "<b%d>", "close": "</b%d>", "word": "<w%d/>", "mark": "<m%d/>"}
_TAG = re.compile(r"(</?[bwm]\d{1,9}/?>)")
_SPACES = re.compile(r"[ \t\r\n]+")  # A no-break space is a person's choice, and so is not among them.


def spell(passage: Passage) -> str:
    return "".join(_FORMS[it.kind] % it.key if isinstance(it, Tag) else html.escape(it, quote=False) for it in passage)


def parse(text: str) -> Passage:
    pieces = enumerate(_TAG.split(text))
    return [_tag(piece) if place % 2 else html.unescape(piece) for place, piece in pieces if piece]


def tags_of(text: str) -> list[str]:
    return _TAG.findall(text)


def reads_the_same(written: str, found: str) -> bool:
    """A format may respace a passage beside its marks as it writes it, and may need other tags for the same look."""
    if _kinds(written) == _kinds(found):
        return _stretches(written) == _stretches(found)
    return words_of(written) == words_of(found)


def words_of(text: str) -> str:
    return _SPACES.sub("", _TAG.sub("", text))


def with_tags_of(model: str, text: str) -> str | None:
    """Tags are numbered as a file is read. This gives `text` the numbers of `model`, if their tags are alike."""
    if _kinds(model) != _kinds(text):
        return None
    tags = iter(tags_of(model))
    return _TAG.sub(lambda _: next(tags), text)


def _tag(text: str) -> Tag:
    key = int(text.strip("</bwm>"))
    if "b" in text:
        return Tag("close" if "/" in text else "open", key)
    return Tag("word" if "w" in text else "mark", key)


def _kinds(text: str) -> list[str]:
    return [_tag(tag).kind for tag in tags_of(text)]


def _stretches(text: str) -> list[str]:
    unnumbered = re.sub(r"(?<=[</][bwm])\d+", "", text)
    return [_SPACES.sub(" ", stretch).strip(" ") for stretch in unnumbered.split("<m/>")]
