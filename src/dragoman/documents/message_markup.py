"""The markup that is written inside the message strings of programs and manuals: HTML, reStructuredText and POD.

No flag says which of them a string uses, so each is known by its look alone.
"""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import regex

from dragoman.documents.html_tree import BLOCKS, UNTOUCHED
from dragoman.documents.notes import CONTEXT, is_note

Kind = Literal["text", "held", "word", "mark", "note", "break", "open", "close", "boundary"]

HELD = regex.compile("(\0.)", regex.DOTALL)
"""Stands in a string for something that its format holds apart, such as an inline code of XLIFF."""


class Piece(NamedTuple):
    """A `boundary` parts passages, and a `note` clings to the word before it."""

    kind: Kind
    spelling: str
    name: str = ""  # What an open and its close have in common.
    delimited: bool = False  # Whether it is markup only while no letter touches it, as *this* is.


def held(index: int) -> str:
    """No format lets a NUL through, so a document cannot spell this itself."""
    return f"\0{chr(0x10000 + index)}"


_BLOCKS = BLOCKS - {"option"} | {"qt", "para", "item", "list", "listitem", "meta", "link"}
# With no end tag or attribute, <dir> or <address> is what a usage line calls its argument.
_SURELY_BLOCKS = {"p", "hr", "li", "ul", "ol", "div", "tr", "td", "th", "dt", "dd", "qt", "html"}
_UNTOUCHED = "|".join(sorted(UNTOUCHED | {"xliff:g", "command", "literal", "filename", "envar"}))

_STARTS, _ENDS = r"(?<![\w*`\\])", r"(?![\w*`])"
_ROLE = r":[\w.+-]{1,40}(?::[\w.+-]{1,40})?:"
_IN_POD = r"(?:[^<>\0]++|(?<=[A-Z])<(?:[^<>\0]++|(?<=[A-Z])<[^<>\0]*+>)*+>)*+"
_POD = r"(?<![A-Z])(?=[A-Z]{1,2}<(?!/|br ?/?>|(?P<element>\w+)[^<>]*+>.{0,500}?</(?P=element)>))"
_TITLE = r"(?P<inner>[^`<\0\s][^`<\0]{0,500}?)"

# What has a group `inner` is a pair around words to translate. The rest stand in the sentence as they are.
_DELIMITED = (
    r"``(?!\s)[^\0]{1,1000}?(?<!\s)``(?!`)",
    rf"{_STARTS}(?:{_ROLE}|\{{[\w:-]+\}})?`{_TITLE}\s+<[^`<>\0]{{1,500}}>`_{{0,2}}",  # :doc:`title <target>`
    rf"{_STARTS}:(?:emphasis|strong|dfn):`{_TITLE}`",
    rf"{_STARTS}(?:{_ROLE}|\{{[\w:-]+\}})`[^`\0]{{1,500}}`",
    rf"{_STARTS}`(?![\s`])(?:[^`'\0]|'(?=\w)){{1,200}}(?<!\s)`(?:__?|{_ROLE})?{_ENDS}",  # GNU quotes `like this'.
    rf"{_STARTS}\|\w[\w .-]{{0,60}}(?<! )\|_{{0,2}}(?![\w|])",  # |substitution|
    rf"{_STARTS}\*\*(?![\s*])(?P<inner>[^*\0]{{1,500}})(?<!\s)\*\*{_ENDS}",
    rf"{_STARTS}\*(?=\w)(?P<inner>[^*\0]{{1,500}})(?<!\s)\*{_ENDS}",
    rf"{_STARTS}\[[A-Za-z][\w.-]{{0,40}}\]_(?!\w)",  # a citation
)
_UNDELIMITED = (
    r"\[(?P<inner>[^\[\]\0]{1,500})\]\([^\s()\0]{1,500}\)",  # Markdown's link, which manuals mix with the above
    r"E<lt>[^\s\0]{1,200}?E<gt>|E<\w+>",
    rf"{_POD}[BICFLSX]<(?P<more><+)\s[^\0]{{1,1000}}?\s>>+",
    rf"{_POD}L<(?P<inner>[^<>|\0]{{1,500}})\|{_IN_POD}>",
    rf"{_POD}[BI]<[^\s<>\0]++>\(\d?\w{{0,4}}\)",  # the name of a manual page or of a function
    rf"{_POD}[BI]<(?=[^\s<>]*?(?:[-_/=%$\d]|\.\w)[^\s<>]*>|\w>|[A-Z]+>){_IN_POD}>",  # what the reader is to type
    rf"{_POD}[BISR]<(?P<inner>{_IN_POD})>",
    rf"{_POD}(?:CW|[CEFLXZ])<{_IN_POD}>",
    rf"(?i:<(?P<element>{_UNTOUCHED})(?:\s[^<>\0]*+)?>[^\0]{{0,2000}}?</(?P=element)>)",
)
_TAG = r"""<(?P<end>/?)(?P<name>\w[\w:.-]*+)(?:[^<>"\0]++|"[^"\0]{0,1000}+")*+>"""
_NAMED_KINDS: tuple[Kind, ...] = ("held", "boundary", "mark", "note")
_OTHERS = {
    "held": HELD.pattern.strip("()"),
    "boundary": r"(?i:<!DOCTYPE[^<>\0]*+>|<(?P<element>style|script)\b[^\0]{0,5000}?</(?P=element)>)"
    r"|(?<=\w ?)::(?=\s*$)",  # It announces a literal block.
    "mark": r"<!--[^\0]{0,1000}?-->",
    "note": r"(?:\\ | )\[(?:\d{1,3}|#[\w-]*|\*)\]_(?!\w)",
    "superscript": r"<sup\b[^<>\0]*+>(?P<label>[^\0]{1,300}?)</sup>",
}


@cache
def _pattern(placeholder: str) -> regex.Pattern[str]:
    groups = _OTHERS | {"delimited": "|".join(_DELIMITED), "word": "|".join([*_UNDELIMITED, placeholder]), "tag": _TAG}
    return regex.compile("|".join(f"(?P<{name}>{group})" for name, group in groups.items()), regex.DOTALL)


def read_markup(string: str, placeholder: str) -> Iterator[Piece]:
    """The pieces that spell the string. What matches the pattern `placeholder` is a word."""
    closed = {name.lower() for name in regex.findall(r"</([\w:.-]+)", string)}
    return _read(string, _pattern(placeholder), closed)


def _read(string: str, pattern: regex.Pattern[str], closed: set[str]) -> Iterator[Piece]:
    position = 0
    for match in pattern.finditer(string):
        yield Piece("text", string[position : match.start()])
        position, delimited = match.end(), match["delimited"] is not None
        if match["inner"] is not None:
            opening = string[match.start() : match.start("inner")]
            yield Piece("open", opening, opening, delimited)
            yield from _read(match["inner"], pattern, closed)
            yield Piece("close", string[match.end("inner") : match.end()], opening, delimited)
        elif match["tag"]:
            yield _tag(match, closed)
        elif match["superscript"]:
            before, label = (
                string[max(0, match.start() - CONTEXT) : match.start()],
                regex.sub("<.*?>", "", match["label"]),
            )
            if is_note(label, regex.sub("<.*?>", "", before), linked="<a " in match[0]):
                yield Piece("note", match[0])
            else:
                yield Piece("open", string[match.start() : match.start("label")], "sup")
                yield from _read(match["label"], pattern, closed)
                yield Piece("close", "</sup>", "sup")
        else:
            yield Piece(next((kind for kind in _NAMED_KINDS if match[kind]), "word"), match[0], "", delimited)
    yield Piece("text", string[position:])


def _tag(match: regex.Match[str], closed: set[str]) -> Piece:
    name = match["name"].lower()
    is_block = name in _BLOCKS and (name in closed or name in _SURELY_BLOCKS or "=" in match[0])
    if is_block or (name == "option" and "select" in closed):
        return Piece("boundary", match[0])
    if name == "br":
        return Piece("break", match[0])
    if match["end"]:
        return Piece("close", match[0], name)
    return Piece("open" if name in closed and not match[0].endswith("/>") else "word", match[0], name)
