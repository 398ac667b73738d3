"""Compares passages as the state file holds them: `The <b1>red</b1> <w2/>`."""

import re

from dragoman.content import Code
from dragoman.content.serialiser import STORED_CODE, from_stored

KIND = "passage"

_SPACES = re.compile(r"[ \t\r\n]+")  # A no-break space is a person's choice, and so is not among them.


def tags_of(text: str) -> list[str]:
    return STORED_CODE.findall(text)


def reads_the_same(written: str, found: str) -> bool:
    """A format may respace a passage beside its marks as it writes it, and may need other tags for the same look."""
    if _kinds(written) == _kinds(found):
        return _stretches(written) == _stretches(found)
    return words_of(written) == words_of(found)


def words_of(text: str) -> str:
    return _SPACES.sub("", STORED_CODE.sub("", text))


def with_tags_of(model: str, text: str) -> str | None:
    """Tags are numbered as a file is read. This gives `text` the numbers of `model`, if their tags are alike."""
    if _kinds(model) != _kinds(text):
        return None
    tags = iter(tags_of(model))
    return STORED_CODE.sub(lambda _: next(tags), text)


def _kinds(text: str) -> list[str]:
    return [piece.kind for piece in from_stored(text) if isinstance(piece, Code)]


def _stretches(text: str) -> list[str]:
    unnumbered = re.sub(r"(?<=[</][bwm])\d+", "", text)
    return [_SPACES.sub(" ", stretch).strip(" ") for stretch in unnumbered.split("<m/>")]
