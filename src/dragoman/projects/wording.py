"""Whether a string reads as it did, though a program has spelt it otherwise. Passages are as the state file has them:
`The <b1>red</b1> <w2/>`.
"""

import html
import re

from dragoman.content import Code
from dragoman.content.serialiser import STORED_CODE, from_stored
from dragoman.formats.document import PASSAGE
from dragoman.formats.strings.escapes import join_surrogates
from dragoman.projects.state import StringRecord

_SPACES = re.compile(r"[ \t\r\n]+")  # A no-break space is a person's choice, and so is not among them.
_WRAP = re.compile(r"(?<=\S) ?\n[ \t>]*")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(/)|&#x?[0-9a-fA-F]{3,6};")


def wording(key: str | None, kind: str, text: str) -> str:
    """A string without what an editor may change as it saves a file: quotes, escapes and the wrapping of lines."""
    if kind == PASSAGE:
        return STORED_CODE.sub(" ", text)
    if key is not None:
        if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
            text = text[1:-1].replace("''" if text[0] == "'" else '\\"', text[0])
        if "\\" in text or "&#" in text:
            text = join_surrogates(_ESCAPE.sub(_unescaped, text))
    return _WRAP.sub(" ", text) if key is None and "\n" in text else text


def reads_the_same(record: StringRecord, found: str) -> bool:
    """A format may respace a passage beside its marks as it writes it, and may need other tags for the same look."""
    written = record.translation
    if written == found or record.kind != PASSAGE:
        return written == found or wording(record.key, record.kind, written) == wording(record.key, record.kind, found)
    if _kinds(written) == _kinds(found):
        return _stretches(written) == _stretches(found)
    return squeezed(written) == squeezed(found)


def has_words(record: StringRecord, text: str) -> bool:
    """Whether a translation has that text in it, whatever its tags, white space and case."""
    part, whole = (
        "".join(re.sub(r"<[^<>]*>|\\", "", html.unescape(it)).casefold().split())
        for it in (text, wording(record.key, record.kind, record.translation))
    )
    return part in whole


def quoted(text: str) -> str:
    """Its first words, for a message."""
    text = " ".join(re.sub(r"<[^<>]*>", " ", wording("", "", text)).split()) or text
    return f'"{text[:60]}{"…" * (len(text) > 60)}"'


def tags_of(text: str) -> list[str]:
    return STORED_CODE.findall(text)


def squeezed(text: str) -> str:
    """Without tags and white space."""
    return _SPACES.sub("", STORED_CODE.sub("", text))


def with_tags_of(model: str, text: str) -> str | None:
    """Tags are numbered as a file is read. This gives `text` the numbers of `model`, if their tags are alike."""
    if _kinds(model) != _kinds(text):
        return None
    tags = iter(tags_of(model))
    return STORED_CODE.sub(lambda _: next(tags), text)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else escape[2] or html.unescape(escape[0])


def _kinds(text: str) -> list[str]:
    return [piece.kind for piece in from_stored(text) if isinstance(piece, Code)]


def _stretches(text: str) -> list[str]:
    unnumbered = re.sub(r"(?<=[</][bwm])\d+", "", text)
    return [_SPACES.sub(" ", stretch).strip(" ") for stretch in unnumbered.split("<m/>")]
