"""A translated passage as Markdown.

Whether `*` or `_` is markup depends on its neighbours, and escaping every one makes a file hard to edit. So the writer
tries spellings from the most natural to the most guarded, and takes the first that reads back as what was meant.
"""

import re
from collections.abc import Callable, Iterator

from dragoman.content import Code, Pieces
from dragoman.content.serialiser import spell
from dragoman.formats.pieces import joined, text_of
from dragoman.formats.web.markdown_inline import Inline, Markup

_SPECIAL = re.compile(
    r"[\\`*\[\]<~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\{(?=[{%#.: ])|:(?=[a-z][\w+-]*:)|[!{:]\Z|#(?=#*\s*\Z)"
)
_ALWAYS_SPECIAL = re.compile(r"<(?=[A-Za-z/!?])")  # Other dialects find HTML where CommonMark does not.
_STARTS_BLOCK = re.compile(r"(?m)^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>=]|[-+*~:](?:\s|$)|--|::|///|!!!|\?\?\?|___))")


def write(inline: Inline, read_back: Callable[[str], Inline | None], *, starts_line: bool) -> str | None:
    """None if Markdown has no way to say it."""
    for escaped, plain in (False, False), (True, False), (False, True), (True, True):
        pieces = list(_pieces(inline, escaped, plain))
        text = "".join(spelt for spelt, _ in pieces).strip(" ")
        if starts_line:
            text = _STARTS_BLOCK.sub(r"\g<0>\\", text)
        found = read_back(text)
        if found and _squeezed(_meaning(found)) == _squeezed("".join(meant for _, meant in pieces)):
            return text
    return None


def _pieces(inline: Inline, escaped: bool, plain: bool) -> Iterator[tuple[str, str]]:
    """Each piece as it is spelt, and as `_meaning` should find it again."""
    passage = inline.unit.without_spaces_at_breaks(_spaces_outside_pairs(inline.unit.translation))
    for previous, item in zip(["", *passage], passage, strict=False):
        if isinstance(item, str):
            yield _escape(item, inline.entities, escaped), item
            continue
        markup = inline.unit.markup[item]
        if plain and item.kind == "word" and isinstance(previous, Code) and previous.kind == "word":
            yield " ", " "  # Two code spans that touch are read as one.
        if markup.alt:
            yield "![", "\0!["
            yield from _pieces(markup.alt, escaped, plain)
        spelling = markup.page.write() if markup.page else (plain and markup.plain_spelling) or markup.spelling
        yield spelling, _sign(item, markup, spelling)


def _meaning(inline: Inline) -> str:
    def of_tag(tag: Code) -> str:
        markup = inline.unit.markup[tag]
        return (f"\0![{_meaning(markup.alt)}" if markup.alt else "") + _sign(tag, markup, markup.spelling)

    return spell(inline.unit.pieces, of_tag, str)


def _sign(tag: Code, markup: Markup, spelling: str) -> str:
    """Sets markup apart from text that looks the same, and a `*` that opens from one that closes."""
    if markup.superscript or spelling in ("<sup>", "</sup>"):  # Its translation may be read as another kind.
        return spelling
    return "" if spelling in (" ", "\n") else f"\0{tag.kind}{spelling}\0"


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _escape(text: str, entities: dict[str, str], everything: bool) -> str:
    special = _SPECIAL if everything else _ALWAYS_SPECIAL
    if everything:  # Above a heading's underline, even an escaped pipe makes a table.
        entities = {"|": "&#124;", **entities}
    pattern = "|".join([*map(re.escape, entities), special.pattern])
    return re.sub(pattern, lambda match: entities.get(match[0], f"\\{match[0]}"), re.sub(r"[\t\n\r\f]", " ", text))


def _spaces_outside_pairs(passage: Pieces) -> Pieces:
    """`*word *` is no emphasis, and `*word* ` is."""
    moved: Pieces = []
    for item in passage:
        if isinstance(item, str):
            start = len(moved)
            while start and isinstance(tag := moved[start - 1], Code) and tag.kind == "open":
                start -= 1
            moved.insert(start, item[: len(item) - len(item.lstrip())])
            moved += joined([item.lstrip()])
        elif item.kind == "close":
            start = len(moved)
            while start and isinstance(moved[start - 1], str):
                start -= 1
            text = text_of(moved[start:])
            moved[start:] = [text.rstrip(), item, text[len(text.rstrip()) :]]
        else:
            moved.append(item)
    return joined(moved)
