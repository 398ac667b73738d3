"""Which texts of a spreadsheet must stay as they are, if its formulas are to give the results that they gave."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from dragoman.formats.contents import describe
from dragoman.formats.options import Options

_LITERAL = re.compile(r"""'(?:[^']|'')*+'|"((?:[^"]|"")*+)\"""")  # The first is a sheet's name.
_OPERATOR = re.compile(r"\A(?:<>|[<>]?=|[<>])")
_WILDCARDS = re.compile(r"\.?[*?]")
_LOOKS_INSIDE = re.compile(r"(?i)\b(?:(?:SEARCH|FIND|LEFT|RIGHT|MID)B?|SUBSTITUTE|TEXT(?:BEFORE|AFTER|SPLIT))\(")
_COMPARES_CELLS = re.compile(r"(?i)(?:LOOKUP|MATCH|[A-Z]IFS?|EXACT|UNIQUE|FILTER|SWITCH)\(|[\d\]] ?(?:=|<>) ?[$A-Z'\[]")
_EDGE = "\0"  # of a text, so that a beginning or an ending is one more fragment
_FRAGMENT_CHARACTERS = 20  # A longer one is known by its start, which bounds the work for each text.


class Dependencies:
    """Spreadsheets compare text without regard to case, and so does this."""

    def __init__(self) -> None:
        self.literals: list[str] = []  # the words inside formulas
        self._texts: set[str] = set()
        self._names: set[str] = set()
        self._fragments: dict[int, set[str]] = defaultdict(set)  # by length
        self._compares_cells = self._is_indirect = False

    def add_formula(self, formula: str) -> None:
        self._compares_cells = self._compares_cells or bool(_COMPARES_CELLS.search(formula))
        self._is_indirect = self._is_indirect or "INDIRECT(" in formula.upper()
        if '"' not in formula:
            return
        looks_inside = bool(_LOOKS_INSIDE.search(formula))
        for literal in filter(_has_letters, _LITERAL.findall(formula)):
            self.literals.append(literal := literal.replace('""', '"'))
            self.add_criterion(f"*{literal}*" if looks_inside else literal)

    def add_criterion(self, criterion: str) -> None:
        """Such as `Done`, `<>Done` or `Do*`."""
        self.add_text(criterion)
        self.add_text(criterion := _OPERATOR.sub("", criterion))
        if len(pieces := _WILDCARDS.split(f"{_EDGE}{_folded(criterion)}{_EDGE}")) > 1:
            fragment = max(pieces, key=lambda piece: len(piece.strip(_EDGE)))[:_FRAGMENT_CHARACTERS]
            if _has_letters(fragment):
                self._fragments[len(fragment)].add(fragment)

    def add_text(self, text: str) -> None:
        self._texts.add(_folded(text))

    def add_name(self, name: str) -> None:
        """Of a sheet, a table or a range. INDIRECT can take it from a cell."""
        self._names.add(_folded(name))

    def needs(self, text: str) -> bool:
        text = _folded(text)
        if text in self._texts or (self._is_indirect and not self._names.isdisjoint((text, text.replace(" ", "_")))):
            return True
        text = f"{_EDGE}{text}{_EDGE}"
        return any(
            text[start : start + length] in fragments
            for length, fragments in self._fragments.items()
            for start in range(len(text) - length + 1)
        )

    def to_keep(self, translations: Collection[tuple[str, str]]) -> set[str]:
        """Those texts, of the pairs of text and translation, whose translation would change a result."""
        kept = {old for old, new in translations if old != new and (self.needs(old) or self.needs(new))}
        return kept | confused(translations, kept) if self._compares_cells else kept

    def report(self, kept: Iterable[str], options: Options) -> None:
        if kept := sorted(kept):
            options.notify(
                f"{options.name}: left {describe(kept)} untranslated, since formulas, rules or tables depend on the "
                "wording; change the cells and the formulas together"
            )
        if self.literals:
            options.notify(
                f"{options.name}: left {describe(self.literals)} inside formulas untranslated; change any that show"
            )


def confused(translations: Collection[tuple[str, str]], kept: Collection[str] = ()) -> set[str]:
    """The texts to keep, so that those which were equal stay equal, and those which differed still differ."""
    meanings: dict[str, set[str]] = defaultdict(set)
    sources: dict[str, set[str]] = defaultdict(set)
    for old, new in translations:
        meanings[_folded(old)].add(_folded(new))
        sources[_folded(new)].add(_folded(old))
    waiting = [*map(_folded, kept), *(old for old, news in meanings.items() if len(news) > 1)]
    waiting += [old for olds in sources.values() if len(olds) > 1 for old in olds]
    staying = set()
    while waiting:  # A text that stays may be the translation of another, which must then stay too.
        if (text := waiting.pop()) not in staying:
            staying.add(text)
            waiting += sources.get(text, ())
    return {old for old, new in translations if old != new and _folded(old) in staying}


def _folded(text: str) -> str:
    return text.strip().casefold()


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
