"""A translated passage as Markdown.

Whether `*` or `_` is markup depends on its neighbours, and escaping every one makes a file hard to edit. So the writer
tries spellings from the most natural to the most guarded, and takes the first that reads back as what was meant.
"""

import re
from collections.abc import Callable, Iterator

from dragoman.content import Code, Pieces
from dragoman.content.serialiser import spell
from dragoman.formats.pieces import joined
from dragoman.formats.web.markdown_inline import HARD_BREAK, SOFT_BREAK, Inline, Markup

_SPECIAL = re.compile(
    r"[\\`*\[\]<~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=[a-z][\w+-]*:)|[!{}:]\Z|#(?=#*\s*\Z)"
    r"|\{(?=[#.: ])|(?<=\{)[{%#]"  # A template engine knows no backslash, so that goes inside its sign: {\{.
)
_ALWAYS_SPECIAL = re.compile(r"<(?=[A-Za-z/!?])")  # Other dialects find HTML where CommonMark does not.
_STARTS_BLOCK = re.compile(r"(?m)^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>=]|[-+*~:](?:\s|$)|--|::|///|!!!|\?\?\?|___))")
_STARTS_STATEMENT = re.compile(r"\A[ie](?=(?<=i)mport\b|(?<=e)xport\b)")
_PLAIN_TEXT = re.compile(r"(?:[^\W_]|[ ,.;?'’-])*+")
_WORDS = re.compile(r"[^\W\d_](?:[ ,.;?'’-]*+[^\W_]++)*+")

Shape = tuple[str, ...]


def write(
    inline: Inline, read_back: Callable[[str], Inline | None], sound: set[Shape], *, starts_line: bool, is_mdx: bool
) -> str | None:
    """None if Markdown has no way to say it. A shape in `sound` was read back before, and need not be again."""
    # Nothing in a .md file may show that its site reads it as MDX, so a sign that the source lacks is escaped too.
    always = {sign: f"\\{sign}" for sign in "{<" if is_mdx or sign not in inline.unit.text}
    for escaped, plain in (False, False), (True, False), (False, True), (True, True):
        pieces = list(_pieces(inline, always, escaped, plain))
        text = "".join(spelt for spelt, _ in pieces).strip(" \n")
        if starts_line:
            text = _STARTS_BLOCK.sub(r"\g<0>\\", text)
        if starts_line and escaped:  # MyST's comment
            text = re.sub("(?m)^%", "&#37;", text)
        if starts_line and (is_mdx or escaped):  # MDX takes any paragraph that starts with `import` for code.
            text = _STARTS_STATEMENT.sub(lambda letter: f"&#{ord(letter[0])};", text)
        shape = None if escaped or plain or _STARTS_STATEMENT.match(text) else _shape(pieces)
        if shape in sound:
            return text
        found = read_back(text)
        if found and _squeezed(_meaning(found)) == _squeezed("".join(meant for _, meant in pieces)):
            sound.update([shape] if shape else [])
            return text
    return None


def _shape(pieces: list[tuple[str, str]]) -> Shape | None:
    """The passage with one letter for each run of words. None if it has signs whose meaning may depend on the words."""
    if any(spelt == meant and not _PLAIN_TEXT.fullmatch(spelt) for spelt, meant in pieces):
        return None
    return tuple(_WORDS.sub("a", spelt) if spelt == meant else spelt + meant for spelt, meant in pieces)


def _pieces(inline: Inline, always: dict[str, str], escaped: bool, plain: bool) -> Iterator[tuple[str, str]]:
    """Each piece as it is spelt, and as `_meaning` should find it again."""
    passage = inline.unit.without_spaces_at_breaks(_spaces_outside_pairs(inline))
    verbatim: Code | None = None  # the code that ends the text in which nothing can be escaped
    for previous, item in zip(["", *passage], passage, strict=False):
        if isinstance(item, str):
            spelt = _without_role_signs(item) if verbatim else _escape(item, always | inline.entities, escaped)
            yield spelt, spelt if verbatim else item
            continue
        markup = inline.unit.markup[item]
        if markup.opens_verbatim or item == verbatim:
            verbatim = Code("close", item.key) if markup.opens_verbatim else None
        if plain and item.kind == "word" and isinstance(previous, Code) and previous.kind == "word":
            yield " ", " "  # Two code spans that touch are read as one.
        if markup.alt:
            yield "![", "\0!["
            yield from _pieces(markup.alt, always, escaped, plain)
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


def _without_role_signs(title: str) -> str:
    return title.translate(str.maketrans("`<>\n", "'‹› "))


def _spaces_outside_pairs(inline: Inline) -> Pieces:
    """`*word *` is no emphasis, and `*word* ` is. A line break at the edge of a pair moves out as a space does."""

    def is_break(item: str | Code) -> bool:
        return isinstance(item, Code) and inline.unit.markup[item] in (SOFT_BREAK, HARD_BREAK)

    moved: Pieces = []
    for item in inline.unit.translation:
        if isinstance(item, str) or is_break(item):
            start = len(moved)
            while start and isinstance(tag := moved[start - 1], Code) and tag.kind == "open":
                start -= 1
            words = item.lstrip() if isinstance(item, str) else ""
            moved.insert(start, item.removesuffix(words) if isinstance(item, str) else item)
            moved += joined([words])
        elif item.kind == "close":
            start = len(moved)
            while start and (is_break(last := moved[start - 1]) or (isinstance(last, str) and not last.strip())):
                start -= 1
            if start and isinstance(text := moved[start - 1], str):
                moved[start - 1 : start] = [text.rstrip(), text[len(text.rstrip()) :]]
            moved.insert(start, item)
        else:
            moved.append(item)
    return joined(moved)
