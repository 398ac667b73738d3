"""The language and the direction of a translated page.

A fragment gets `dir` and `lang` on its outermost blocks. Code and untranslated elements get a `dir` that keeps them as
they were. `align`, `direction` and `text-align` are turned on an element and in rules for html or body, but in no other
rule.
"""

import html
import re
from collections.abc import Iterator

import regex

from dragoman.formats.options import Options
from dragoman.formats.web.html_attributes import set_attribute
from dragoman.formats.web.html_tree import BLOCKS, UNTOUCHED, Element, Text
from dragoman.languages import closeness
from dragoman.languages.cldr import is_right_to_left

_CODE = ("code", "pre", "kbd", "samp", "var", "tt", "xmp")
_WHOLE_PAGE = ("html", "body")
_LETTERS = {"ltr": regex.compile(r"\p{Bidi_Class=L}"), "rtl": regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")}
_START = {"ltr": "left", "rtl": "right"}
_PAGE_RULE = re.compile(r"(?i)(?<![\w.#-])(?:html|body|:root)\s*+\{[^{}]*+")


def direction_of(language: str) -> str:
    return "rtl" if is_right_to_left(language) else "ltr"


def is_replaced(language: str, options: Options) -> bool:
    """Whether a language that a page or a book declares is to become the target language."""
    return options.source_lang != options.target_lang and closeness(language, options.source_lang) > 0


def set_language(root: Element, options: Options) -> None:
    """Declares the target language, and turns the page if that runs the other way. A fragment's blocks are turned."""
    if (old := direction_of(options.source_lang)) != direction_of(options.target_lang):
        _turn(root, options, old, translating=True, language="")
    _rename(root, options, translating=True)


def turned_style_sheet(sheet: str, options: Options) -> str:
    """With the rules for the whole page turned. Of any other rule, nothing tells whether its text is translated."""
    return _PAGE_RULE.sub(lambda rule: _turned_style(rule[0], options), sheet)


def _rename(element: Element, options: Options, translating: bool) -> None:
    translating = element.translates(translating)
    for name in ("lang", "xml:lang") if translating and element.attributes else ():
        if name in element.attributes and is_replaced(element.attributes[name] or "", options):
            set_attribute(element, name, options.target_lang)
    for child in element.children:
        if isinstance(child, Element):
            _rename(child, options, translating)


def _turn(element: Element, options: Options, inherited: str, translating: bool, language: str) -> None:
    """`inherited` is the direction that the parent has by now, and `language` any third one that it is marked as."""
    old, new = direction_of(options.source_lang), direction_of(options.target_lang)
    if element.name == "style":
        for text in (child for child in element.children if isinstance(child, Text)):
            text.raw = turned_style_sheet(text.raw, options)
    if element.name in UNTOUCHED and element.name not in _CODE:
        return
    declared = element.attributes.get("lang") or element.attributes.get("xml:lang")
    if declared and element.name not in _WHOLE_PAGE:  # A site's template may declare any language.
        language = "" if closeness(declared, options.source_lang) else declared
    translating = element.translates(translating)
    stated = direction = (element.attributes.get("dir") or "").strip().lower()
    if not translating or language:
        own = "ltr" if element.name in _CODE else direction_of(language) if language else old
        if not stated and inherited != own and _has_letters(element, own):
            direction = own
    elif element.name != "bdo":
        # A telephone number that is marked as left to right is so in any language.
        is_block = element.name in BLOCKS or (element.holds_blocks and bool(element.name))
        if is_block or (element.attributes and _has_letters(element, old)):
            _turn_alignment(element, options)
            if stated == old or (is_block and not stated and inherited != new):
                direction = new
            if inherited != new == direction and not declared:
                set_attribute(element, "lang", options.target_lang)
    if direction != stated:
        set_attribute(element, "dir", direction)
    for child in element.children:
        if isinstance(child, Element) and child.name:
            _turn(child, options, direction or inherited, translating, language)


def _turn_alignment(element: Element, options: Options) -> None:
    """Text that the element itself puts at the old start of the line goes to the new one."""
    if (style := element.attributes.get("style")) and (turned := _turned_style(style, options)) != style:
        set_attribute(element, "style", turned)
    if (element.attributes.get("align") or "").lower() == _START[direction_of(options.source_lang)]:
        set_attribute(element, "align", _START[direction_of(options.target_lang)])


def _turned_style(style: str, options: Options) -> str:
    old, new = direction_of(options.source_lang), direction_of(options.target_lang)
    style = re.sub(rf"(?i)((?<![\w-])direction\s*:\s*){old}", rf"\1{new}", style)
    return re.sub(rf"(?i)((?<![\w-])text-align\s*:\s*){_START[old]}", rf"\1{_START[new]}", style)


def _has_letters(element: Element, direction: str) -> bool:
    return element.name in _CODE or any(_LETTERS[direction].search(html.unescape(text)) for text in _texts(element))


def _texts(element: Element) -> Iterator[str]:
    for child in element.children:
        yield from [child.raw] if isinstance(child, Text) else _texts(child)
