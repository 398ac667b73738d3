"""Note marks: telling them from exponents and endings, and keeping them against the word that they follow.

A superscript such as 1, 2,3, [4], a or † is a note mark. After a number that is no year, a single letter or a unit, one
with no link or brackets is an exponent or an ending.
"""

from collections.abc import Mapping

import regex

from dragoman.content import Code, Pieces
from dragoman.languages import UNSPACED

CONTEXT = 40  # characters before a superscript, which are enough to judge it by

_ONE = r"(?:\d{1,3}[a-z]?|[*†‡§¶®™©]{1,3}|[a-z]|[ivx]{2,4}|TM)"
_LIST = rf"{_ONE}(?:\s?[,;–-]\s?{_ONE}){{0,20}}"
_LABEL = regex.compile(rf"{_LIST}[),]?")
_BRACKETED = regex.compile(rf"(?:\[(?:\p{{L}}{{1,4}}\.? ?)?{_LIST}\]|\({_LIST}\)){{1,20}}")
_NUMERAL = regex.compile(r"[\d,;\s–-]+")
_YEAR = regex.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d\Z")
_BASE = regex.compile(
    r"""(?: \d | (?<![\p{L}'’])\p{L}                                        # 10, x
          | (?<!\p{L})(?:[kcdmµμn]m|ft|yd|mi|mc|sin|cos|tan|log|[IVXLC]+)   # km, and the XIX of XIXe
          | (?:\d\ ?in|[\d=+*/×·π−]\ ?\p{L}{1,2}|(?<!\p{L})\p{L}{2}(?<!\p{Lu}.|[aeiouy].|[aeiouy]))  # 4ac, dx
          | \([^()]*[-+*/−=][^()]*(?<!\p{L}{3})\) | (?<!\p{L})\p{L}\(\w\)   # (a + b), f(x)
        )\Z""",
    regex.VERBOSE,
)
_LAST_WORD = regex.compile(rf"(?r)(?:[^\W{UNSPACED}][\w'’-]*(?<=\w)|\w)")
_ENDS_SENTENCE = regex.compile(r"\p{Sentence_Terminal}|\Z")
_PUNCTUATION = regex.compile(r"""[\p{Terminal_Punctuation}\p{Pe}\p{Pf}…"]+(?!\w)""")
_PUNCTUATION_BEFORE = regex.compile(r"""(?r)[\s\p{Terminal_Punctuation}\p{Pe}\p{Pf}…"]*""")


def is_note(label: str, before: str, *, linked: bool = False) -> bool:
    """Whether a superscript with this text, after that text, refers to a note. x², 1ˢᵗ and km² do not."""
    label, before = label.strip(), before[-CONTEXT:]
    if _BRACKETED.fullmatch(label):
        return True
    if not _LABEL.fullmatch(label):
        return False
    if linked or not regex.match(r"[\da-z]", label):
        return True
    if not before or before[-1].isspace():  # It may belong to the next word, as in ¹⁴C.
        return before.rstrip().endswith((".", ",", ";", "!", "?"))
    return not _BASE.search(before) or bool(_YEAR.search(before) and _NUMERAL.fullmatch(label))


def for_translator(passage: Pieces, notes: Mapping[Code, str]) -> Pieces:
    """Amid a sentence, a note becomes a pair around its word, since pairs follow words more surely than marks do."""
    shown: Pieces = []
    for position, item in enumerate(passage):
        if isinstance(item, Code) and item in notes and shown and isinstance(text := shown[-1], str):
            after = passage[position + 1] if position + 1 < len(passage) else ""
            if isinstance(after, str) and not _ENDS_SENTENCE.match(after) and (word := _LAST_WORD.match(text)):
                shown[-1:] = [text[: word.start()], Code("open", item.key), word[0], Code("close", item.key)]
                continue
        shown.append(item)
    return _after_punctuation(shown, notes)


def _after_punctuation(passage: Pieces, notes: Mapping[Code, str]) -> Pieces:
    """The translator puts a mark between words or after a sentence, and never before a comma or a full stop."""
    moved: Pieces = []
    for item in passage:
        start = len(moved)
        while isinstance(item, str) and start and moved[start - 1] in notes:
            start -= 1
        if isinstance(item, str) and start < len(moved) and (signs := _PUNCTUATION.match(item)):
            moved.insert(start, signs[0])
            item = item[signs.end() :]
        moved.append(item)
    return moved


def against_their_words(translation: Pieces, source: Pieces, notes: Mapping[Code, str]) -> Pieces:
    """Each note moves back over white space, and over as much punctuation as followed it in the source.

    `notes` has the space that stood before each, if any.
    """
    follower: dict[Code, str | Code] = {}
    following: str | Code = ""
    for item in reversed(source):
        if isinstance(item, Code) and item in notes:
            follower[item] = following
        else:
            following = item
    moved: Pieces = []
    waiting: dict[Code, Pieces] = {}  # A note that ended a pair ends it still.
    present = set(translation)
    anchors = {note.key: note for note in notes}
    for item in translation:
        if isinstance(item, Code) and item.key in anchors:
            if item.kind == "open":
                continue
            item = anchors[item.key]
        if isinstance(item, str) or item not in follower:
            for note in waiting.pop(item, []) if isinstance(item, Code) else []:
                _attach(moved, note, notes, 0)
            moved.append(item)
        elif isinstance(after := follower[item], Code) and after.kind == "close" and after in present:
            waiting.setdefault(after, []).append(item)
        else:
            signs = _PUNCTUATION.match(after) if isinstance(after, str) else None
            _attach(moved, item, notes, len(signs[0]) if signs else 0)
    return moved


def _attach(passage: Pieces, note: str | Code, notes: Mapping[Code, str], signs: int) -> None:
    assert isinstance(note, Code)
    text = ""
    while passage and isinstance(last := passage[-1], str):
        text = last + text
        passage.pop()
    end, earliest = len(text.rstrip()), _PUNCTUATION_BEFORE.match(text).start()
    for _ in range(signs):
        end = max(earliest, len(text[: max(end - 1, 0)].rstrip()))
    passage += [text[:end] + notes[note], note, text[end:]]
