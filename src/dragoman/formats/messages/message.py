"""A program's message string: its ICU choices, its markup and its placeholders stay usable."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from dragoman.content.passages import TranslatedSentence
from dragoman.formats.limits import TOO_MANY_SIGNS, check_passage, has_too_many_signs
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.messages.arguments import Arguments
from dragoman.formats.messages.choices import PluralCount, source_branches, target_branches, whole_sentences
from dragoman.formats.messages.codes import CodeTable
from dragoman.formats.messages.markup import Markup, read_markup
from dragoman.formats.messages.text import MessageText
from dragoman.formats.options import Options
from dragoman.text import icu
from dragoman.text.placeholders import Syntax, any_of

MAX_PLURAL_DEPTH = 2  # Plurals within so many others keep their branches, whose number would multiply at each level.

_LOCKED = re.compile(r"""(?i)\{Locked ?= ?((?:"[^"]*+"|[^{}"])++)\}""")
# Symfony's and Laravel's plurals: {0} None|{1} One|]1,Inf[ Many
_BOUND = r" ?(?:[-+]?\d+(?:\.\d+)?|[-+]?Inf|\*) ?"
_INTERVAL = re.compile(rf"(?:\A|\|)\s*+(?:\{{{_BOUND}(?:,{_BOUND})*\}}|[\[\]]{_BOUND},{_BOUND}[\[\]])\s*+")
_UNNUMBERED = re.compile(r"%[-+ #\d.]*[A-Za-z]+")


@dataclass(frozen=True)
class MessageStyle:
    """How a format, or one entry of it, spells its strings."""

    syntaxes: Sequence[Syntax] = ()  # Of the placeholders whose order is to be kept.
    placeholder: str = any_of(())  # Matches all that the translator is not to see.
    doubled: str = ""
    flowing: bool = False
    separator: str = ""  # A pattern for the placeholders that part the string into passages.
    repeats_codes: bool = False  # Whether a code may be written more than once.


class About(NamedTuple):
    """What a file says of a message, for each of its units."""

    key: str | None = None
    context: str = ""
    notes: Sequence[str] = ()

    @property
    def locked(self) -> list[str]:
        """The words that a note such as `{Locked="Contoso","PDF"}` keeps from being translated, the longest first."""
        lists = [re.sub("[“”]", '"', found) for note in self.notes for found in _LOCKED.findall(note)]
        words = {word for text in lists for word in (re.findall(r'"([^"]+)"', text) or map(str.strip, text.split(",")))}
        return sorted(filter(None, words), key=lambda word: (-len(word), word))


NOTHING_KNOWN = About()


class Message:
    def __init__(
        self,
        string: str,
        style: MessageStyle,
        codes: CodeTable,
        line: int,
        options: Options,
        count: PluralCount | None = None,
        about: About = NOTHING_KNOWN,
    ) -> None:
        """The markers of `codes` in the string come back as they were.

        A string that is one form of a plural has a `count`.
        """
        if has_too_many_signs(string):
            raise options.error(line, TOO_MANY_SIGNS)
        self.string, self._about = string, about
        self._branches: list[_Branch] = []
        self._codes, self._style, self._line, self._options = codes, style, line, options
        self._is_icu = bool(icu.CHOICE.search(string))
        if self._is_icu:
            self._style = replace(style, doubled=style.doubled.strip("{}'"))
            self._doubles_apostrophes = "''" in string or "'" in style.doubled
        elif "|" in string and _has_intervals(string):
            separator = rf"{_INTERVAL.pattern}|\|"
            self._style = replace(style, placeholder=f"{separator}|{style.placeholder}", separator=separator)
        # One more branch would be one more argument to printf.
        takes_arguments = any(syntax.flags for syntax in style.syntaxes) and "%" in string
        may_add_branches = not takes_arguments and (style.repeats_codes or not codes)
        self._has_other_branches = False
        parts = icu.parse(string) if self._is_icu else [string]
        self._root = self._branch(parts, None if self._is_icu else count, MAX_PLURAL_DEPTH * may_add_branches)

    @property
    def units(self) -> list[MarkupUnit[Markup]]:
        return self._units_of(self._branches)

    @property
    def sentences(self) -> list[TranslatedSentence]:
        return [sentence for unit in self.units for sentence in unit.sentences]

    @property
    def is_translated(self) -> bool:
        """Whether each of its units that has words has a target."""
        return all(unit.target is not None or not unit.has_letters for unit in self.units)

    @property
    def changed(self) -> bool:
        return self._has_other_branches or any(unit.changed for unit in self.units)

    def write(self) -> str:
        if not self.changed:
            return self.string
        written = self._root.write()
        assert written is not None, "what is read piecewise can always be written"
        if "$" not in written and any(branch.has_remembered_another_order for branch in self._branches):
            self._options.notify(
                f"{self._options.name}, line {self._line}: the memory's translation has its placeholders in another "
                "order, but they cannot be numbered here, and keep the source's; reword it, or flag it as c-format"
            )
        return written

    def read_again_where_needed(self) -> list[MarkupUnit[Markup]]:
        """The new units of those branches whose translation cannot be written, which are now read piecewise."""
        if not self.changed:
            return []
        again = [branch for branch in self._branches if branch.text.has_emptied_a_pair or branch.spellings() is None]
        for branch in again:
            branch.read(piecewise=True)
        return self._units_of(again)

    def _units_of(self, branches: Sequence["_Branch"]) -> list[MarkupUnit[Markup]]:
        units = [unit for branch in branches for unit in branch.text.units]
        for unit in units:
            (unit.key, unit.context, unit.notes), unit.line = self._about, self._line
        return units

    def _branch(self, parts: Sequence[icu.Part], count: PluralCount | None, depth: int) -> "_Branch":
        """Plurals get the target language's categories down to `depth`."""
        pieces: list[str | Markup] = []
        choices = {}
        for part in whole_sentences(parts):
            if isinstance(part, str):
                pieces += self._codes.split(part)
                continue
            pieces.append(word := Markup("word", part.spelling if isinstance(part, icu.Verbatim) else ""))
            if isinstance(part, icu.Choice):
                choices[word] = self._choice(part, count, depth)

        def escape(text: str) -> str:
            text = self._codes.without_markers(text)
            for character in self._style.doubled:
                text = text.replace(character, character * 2)
            if self._is_icu:
                return icu.escape(text, in_plural=count is not None, every_apostrophe=self._doubles_apostrophes)
            return text

        text = MessageText(escape)
        pieces = list(_with_markup(pieces, self._style))
        if self._about.notes and (locked := self._about.locked):
            pieces = list(_with_locked(pieces, locked))
        branch = _Branch(pieces, choices, count, self._style, text, self._is_icu)
        branch.read(piecewise=False)
        for unit in branch.text.units:
            check_passage(unit, self._line, self._options)
        self._branches.append(branch)
        return branch

    def _choice(self, choice: icu.Choice, outer: PluralCount | None, depth: int) -> tuple[icu.Choice, list["_Branch"]]:
        counted = target_branches(choice, outer, self._options) if depth > 0 else source_branches(choice, outer)
        new = replace(choice, branches=[branch for branch, _ in counted])
        self._has_other_branches |= new != choice
        depth -= choice.kind != "select"
        return new, [self._branch(branch.parts, count, depth) for branch, count in counted]


def reread(messages: Iterable[Message]) -> list[MarkupUnit[Markup]]:
    """The new units of those messages whose translations cannot be written."""
    return [unit for message in messages for unit in message.read_again_where_needed()]


def fault_of(string: str) -> str | None:
    """Why a string that has an ICU choice cannot be read as a `Message`, if it cannot."""
    try:
        if icu.CHOICE.search(string):
            icu.parse(string)
    except ValueError as error:
        return f"an ICU plural or choice is left untranslated, as {error}; mend it"
    return None


@dataclass
class _Branch:
    """The whole message, or one branch of a choice. A choice inside it stands there as a word."""

    pieces: list[str | Markup]
    choices: dict[Markup, tuple[icu.Choice, list["_Branch"]]]  # by the word that stands for each
    count: PluralCount | None
    style: MessageStyle
    text: MessageText
    is_icu: bool
    counted: Markup | None = None  # The placeholder that the translator sees as a number.

    @property
    def has_remembered_another_order(self) -> bool:
        if not (self.style.syntaxes and any(match for unit in self.text.units for match in unit.matches)):
            return False
        source, target = (
            [word for word in _words(pieces) if _UNNUMBERED.fullmatch(word.spelling)]
            for pieces in (self.pieces, self.text.translation())
        )
        return source != target and len(source) == len(target)

    def read(self, piecewise: bool) -> None:
        pieces, self.counted = self.pieces, None
        if self.count and not piecewise:
            counts = [word for word in _words(pieces) if word.spelling in self.count.spellings]
            if len(counts) == 1 and not any(re.search(r"\d", text) for text in pieces if isinstance(text, str)):
                self.counted = counts[0]
                pieces = [self.count.sample if piece is self.counted else piece for piece in pieces]
        if piecewise:  # Markup that holds an argument must not move, either.
            pieces = [_fixed(piece, self.style) for piece in pieces]
        self.text = MessageText(self.text.escape, self.style.flowing, piecewise)
        self.text.read(pieces, Arguments(pieces, self.style.syntaxes).ordered)
        self.pieces = pieces if piecewise else self.pieces

    def spellings(self) -> list[tuple[str | Markup, str]] | None:
        """None if the translation lost the number, or moved an argument that cannot be put right."""
        target = list(self.text.translation())
        if self.counted and self.count:
            sample = self.count.sample.replace(".", "[.,]")
            number = re.compile(rf"(?<!\d){sample}(?!\d)")
            places = [at for at, p in enumerate(target) if isinstance(p, str) for _ in number.findall(p)]
            if len(places) != 1:
                return None
            before, after = number.split(str(target[places[0]]))
            if self.is_icu and (len(before) - len(before.rstrip("'"))) % 2:
                before += "'"  # Alone, it would quote the placeholder.
            target[places[0] : places[0] + 1] = before, self.counted, after
        spelt = Arguments(self.pieces, self.style.syntaxes).spellings(target)
        return None if spelt is None else list(zip(target, spelt, strict=True))

    def write(self) -> str | None:
        spellings = self.spellings()
        if spellings is None:
            return None
        return "".join(self._choice(p) if isinstance(p, Markup) and p in self.choices else it for p, it in spellings)

    def _choice(self, word: Markup) -> str:
        choice, branches = self.choices[word]
        inside = (f"{old.opening}{new.write()}}}" for old, new in zip(choice.branches, branches, strict=True))
        return choice.opening + "".join(inside) + choice.closing


def _words(pieces: Iterable[str | Markup]) -> list[Markup]:
    return [piece for piece in pieces if isinstance(piece, Markup) and piece.kind == "word"]


def _fixed(piece: str | Markup, style: MessageStyle) -> str | Markup:
    if style.syntaxes and isinstance(piece, Markup) and re.search(r"(?<=.)[%{]|[%{](?=.*[%{])", piece.spelling):
        return replace(piece, kind="mark", role="boundary")
    return piece


def _with_markup(pieces: Iterable[str | Markup], style: MessageStyle) -> Iterator[str | Markup]:
    runs = groupby(pieces, lambda piece: isinstance(piece, str))
    joined = [piece for is_text, run in runs for piece in (["".join(map(str, run))] if is_text else list(run))]
    doubles = [character * 2 for character in style.doubled]
    for piece in read_markup(joined, "".join(f"{re.escape(double)}|" for double in doubles) + style.placeholder):
        if isinstance(piece, str) or piece.kind != "word" or not piece.spelling:
            yield piece
        elif piece.spelling in doubles:
            yield piece.spelling[0]
        else:
            separates = style.separator and re.fullmatch(style.separator, piece.spelling)
            yield replace(piece, kind="mark", role="boundary") if separates else piece


def _with_locked(pieces: Iterable[str | Markup], locked: Sequence[str]) -> Iterator[str | Markup]:
    pattern = rf"(?<![A-Za-z](?=[A-Za-z]))({'|'.join(map(re.escape, locked))})(?!(?<=[A-Za-z])[A-Za-z])"
    for piece in pieces:
        if isinstance(piece, str):
            yield from (Markup("word", part) if at % 2 else part for at, part in enumerate(re.split(pattern, piece)))
        else:
            yield piece


def _has_intervals(string: str) -> bool:
    """Whether its forms open with the numbers that they are for. In `{0} file|{0} files`, that is an argument."""
    found = [interval.strip("| ") for interval in _INTERVAL.findall(string)]
    return len(set(found)) == len(found) and (len(found) > 1 or any(interval[0] != "{" for interval in found))
