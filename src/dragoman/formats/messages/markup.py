"""The markup that is written inside the message strings of programs and manuals: HTML, reStructuredText and POD.

No flag says which of them a string uses, so each is known by its look alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Literal

import regex

from dragoman.content import Code
from dragoman.formats.note_marks import CONTEXT, is_note
from dragoman.formats.web.html_tree import BLOCKS, UNTOUCHED


@dataclass(frozen=True, kw_only=True)
class Markup(Code):
    """A code in a message, with what the message's reader must know of it. Each has a key that no other has.

    Three marks have a role: a `break` ends a line, a `note` clings to the word before it, a `boundary` parts passages.
    """

    key: int = field(default_factory=count().__next__)
    role: Literal["", "break", "note", "boundary"] = ""
    name: str = ""  # What an open and its close have in common.
    delimited: bool = False  # Whether it is markup only while no letter touches it, as *this* is.


_BLOCKS = BLOCKS - {"option"} | {"qt", "para", "item", "list", "listitem", "meta", "link"}
# With no end tag or attribute, <dir> or <address> is what a usage line calls its argument.
_SURELY_BLOCKS = {"p", "hr", "li", "ul", "ol", "div", "tr", "td", "th", "dt", "dd", "qt", "html"}
_UNTOUCHED = "|".join(sorted(UNTOUCHED | {"xliff:g", "command", "literal", "filename", "envar"}))

_STARTS, _ENDS = r"(?<![\w*`\\])", r"(?![\w*`])"
_ROLE = r":[\w.+-]{1,40}(?::[\w.+-]{1,40})?:"
_IN_POD = r"(?:[^<>]++|(?<=[A-Z])<(?:[^<>]++|(?<=[A-Z])<[^<>]*+>)*+>)*+"
_POD = r"(?<![A-Z])(?=[A-Z]{1,2}<(?!/|br ?/?>|(?P<element>\w+)[^<>]*+>.{0,500}?</(?P=element)>))"
_TITLE = r"(?P<inner>[^`<\s][^`<]{0,500}?)"

# What has a group `inner` is a pair around words to translate. The rest stand in the sentence as they are.
_DELIMITED = (
    r"``(?!\s).{1,1000}?(?<!\s)``(?!`)",
    rf"{_STARTS}(?:{_ROLE}|\{{[\w:-]+\}})?`{_TITLE}\s+<[^`<>]{{1,500}}>`_{{0,2}}",  # :doc:`title <target>`
    rf"{_STARTS}:(?:emphasis|strong|dfn):`{_TITLE}`",
    rf"{_STARTS}(?:{_ROLE}|\{{[\w:-]+\}})`[^`]{{1,500}}`",
    rf"{_STARTS}`(?![\s`])(?:[^`']|'(?=\w)){{1,200}}(?<!\s)`(?:__?|{_ROLE})?{_ENDS}",  # GNU quotes `like this'.
    rf"{_STARTS}\|\w[\w .-]{{0,60}}(?<! )\|_{{0,2}}(?![\w|])",  # |substitution|
    rf"{_STARTS}\*\*(?![\s*])(?P<inner>[^*]{{1,500}})(?<!\s)\*\*{_ENDS}",
    rf"{_STARTS}\*(?=\w)(?P<inner>[^*]{{1,500}})(?<!\s)\*{_ENDS}",
    rf"{_STARTS}\[[A-Za-z][\w.-]{{0,40}}\]_(?!\w)",  # a citation
)
_UNDELIMITED = (
    r"\^\[(?P<inner>[^\[\]]{1,500})\]\(\w+ ?:[^()]{1,300}\)",  # Apple's ^[%lld apple](inflect: true)
    r"\[(?P<inner>[^\[\]]{1,500})\]\([^\s()]{1,500}\)",  # Markdown's link, which manuals mix with the above
    r"E<lt>[^\s]{1,200}?E<gt>|E<\w+>",
    rf"{_POD}[BICFLSX]<(?P<more><+)\s.{{1,1000}}?\s>>+",
    rf"{_POD}L<(?P<inner>[^<>|]{{1,500}})\|{_IN_POD}>",
    rf"{_POD}[BI]<[^\s<>]++>\(\d?\w{{0,4}}\)",  # the name of a manual page or of a function
    rf"{_POD}[BI]<(?=[^\s<>]*?(?:[-_/=%$\d]|\.\w)[^\s<>]*>|\w>|[A-Z]+>){_IN_POD}>",  # what the reader is to type
    rf"{_POD}[BISR]<(?P<inner>{_IN_POD})>",
    rf"{_POD}(?:CW|[CEFLXZ])<{_IN_POD}>",
    rf"(?i:<(?P<element>{_UNTOUCHED})(?:\s[^<>]*+)?>.{{0,2000}}?</(?P=element)>)",
)
_TAG = r"""<(?P<end>/?)(?P<name>\w[\w:.-]*+)(?:[^<>"]++|"[^"]{0,1000}+")*+>"""
# A file dialogue's filters, in Qt, "Text (*.txt);;All (*)", and in Windows, "Text (*.txt)|*.txt|All|*.*".
_GLOBS = r"(?:[\w.-]++[ ;,]++){0,9}[\w.-]*+\*[\w.*?\[\]-]*+(?:[ ;,]++[\w.*?\[\]-]++){0,60}+"
_FILTER = rf" ?\( ?{_GLOBS} ?\)(?:;;|\Z|(?=[|\n]))|\|{_GLOBS}(?:\|\|?|\Z)"
_OTHERS = {
    "boundary": rf"{_FILTER}|"
    r"(?i:<!DOCTYPE[^<>]*+>|<(?P<element>style|script)\b.{0,5000}?</(?P=element)>)"
    r"|(?<=\w ?)::(?=\s*$)",  # It announces a literal block.
    "mark": r"<!--.{0,1000}?-->",
    "note": r"(?:\\ | )\[(?:\d{1,3}|#[\w-]*|\*)\]_(?!\w)",
    "superscript": r"<sup\b[^<>]*+>(?P<label>.{1,300}?)</sup>",
}


_SIGN = regex.compile(r"[`|*\[<]|::")  # All but placeholders have one, and the search for them alone is far quicker.
_END_TAG = regex.compile(r"</([\w:.-]+)")


@cache
def _pattern(placeholder: str, has_signs: bool) -> regex.Pattern[str]:
    groups = _OTHERS | {"delimited": "|".join(_DELIMITED), "word": "|".join([*_UNDELIMITED, placeholder]), "tag": _TAG}
    whole = "|".join(f"(?P<{name}>{group})" for name, group in groups.items())
    return regex.compile(whole if has_signs else placeholder, regex.DOTALL)


def read_markup(pieces: Sequence[str | Markup], placeholder: str) -> Iterator[str | Markup]:
    """The same pieces, with the markup in their strings made into codes. What matches `placeholder` is a word."""
    strings = [piece for piece in pieces if isinstance(piece, str)]
    closed = {name.lower() for string in strings for name in _END_TAG.findall(string)}
    for piece in pieces:
        if isinstance(piece, str) and (_SIGN.search(piece) or _pattern(placeholder, False).search(piece)):
            yield from _read(piece, _pattern(placeholder, True), closed)
        else:
            yield piece


def _read(string: str, pattern: regex.Pattern[str], closed: set[str]) -> Iterator[str | Markup]:
    position = 0
    for match in pattern.finditer(string):
        yield string[position : match.start()]
        position, delimited = match.end(), match["delimited"] is not None
        if match["inner"] is not None:
            opening = string[match.start() : match.start("inner")]
            yield Markup("open", opening, name=opening, delimited=delimited)
            yield from _read(match["inner"], pattern, closed)
            yield Markup("close", string[match.end("inner") : match.end()], name=opening, delimited=delimited)
        elif match["tag"]:
            yield _tag(match, closed)
        elif match["superscript"]:
            before, label = string[max(0, match.start() - CONTEXT) : match.start()], match["label"]
            if is_note(regex.sub("<.*?>", "", label), regex.sub("<.*?>", "", before), linked="<a " in match[0]):
                yield Markup("mark", match[0], role="note")
            else:
                yield Markup("open", string[match.start() : match.start("label")], name="sup")
                yield from _read(label, pattern, closed)
                yield Markup("close", "</sup>", name="sup")
        elif match["boundary"] or match["note"]:
            yield Markup("mark", match[0], role="note" if match["note"] else "boundary")
        else:
            yield Markup("mark" if match["mark"] else "word", match[0], delimited=delimited)
    yield string[position:]


def _tag(match: regex.Match[str], closed: set[str]) -> Markup:
    name = match["name"].lower()
    is_block = name in _BLOCKS and (name in closed or name in _SURELY_BLOCKS or "=" in match[0])
    if is_block or (name == "option" and "select" in closed):
        return Markup("mark", match[0], role="boundary")
    if name == "br":
        return Markup("mark", match[0], role="break")
    if match["end"]:
        return Markup("close", match[0], name=name)
    return Markup("open" if name in closed and not match[0].endswith("/>") else "word", match[0], name=name)
