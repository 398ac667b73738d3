"""Each language's quotation marks. They are those of CLDR 48, which Babel leaves out."""

import regex

from dragoman.languages import primary

_LANGUAGES = {
    ("«\u00a0", "\u00a0»"): "fr",
    ("«", "»"): "be ca el fa hy it nb no ru uk",
    ("„", "“"): "bg cs de et hr is lt sk sl",
    ("„", "”"): "hu pl ro",
    ("”", "”"): "fi sv",
    ("“", "”"): "da en es id ko pt sq tr vi zh",
    ("「", "」"): "ja",
}
MARKS = {language: marks for marks, languages in _LANGUAGES.items() for language in languages.split()}

_MARK = regex.compile(r"(?P<opening>„|«\s?)|(?P<closing>”|\s?»)|“")
_BADLY_PLACED = regex.compile(r"""^[^"“”„«»]*\p{L}["”]\s+["“]""")


def with_own_marks(text: str, source: str, target: str) -> str:
    """`source` is the whole text that this is a part or a translation of. Straight marks stay, as a program's may."""
    marks = MARKS.get(primary(target))
    if marks is None or text.isascii():
        return text
    closes = "„" in source and "”" not in source  # as “ does in German

    def own(mark: regex.Match[str]) -> str:
        before = text[: mark.start()][-1:]
        is_closing = mark["closing"] or (not mark["opening"] and (before.strip("([ ") or (closes and not before)))
        return marks[bool(is_closing)]

    return str(_MARK.sub(own, text))


def has_typographic_marks(text: str) -> bool:
    """And in the usual order: not »so« or ”so”."""
    return not text.isascii() and bool(regex.search("[“„«]", text)) and not regex.search(r"(?<!\S)[»”]\w", text)


def closes_before_it_opens(text: str) -> bool:
    return bool(_BADLY_PLACED.match(text))
