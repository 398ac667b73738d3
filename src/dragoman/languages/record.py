"""The record of one language. Every field is empty by default, and a rule that finds its field empty does nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dragoman.languages.address import Address

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"  # scripts without word spaces


@dataclass(frozen=True, eq=False)
class NameCues:
    """How the words round a capitalised word show whether it is a person's name. Each pattern is tried at its start."""

    person: str  # It surely is one: "I met Mark".
    place: str  # It is a place: "in Georgia".
    translated: str  # It has a form in each language: "Pope Francis".
    subject: str  # It does what people do: "Mark has".
    thing: str  # It is part of a longer name, or follows an article: "Wall Street", "the Hill".
    label: str  # It is a part of a program: "click Save As".
    given_names: str  # the file that lists them, beside this one
    surnames: str
    also_words: frozenset[str]  # names that are ordinary words too
    mostly_words: frozenset[str]  # those that are far more often a word
    also_places: frozenset[str]


@dataclass(frozen=True, eq=False)
class Language:
    """A field that says "pattern" holds alternatives for the `regex` package."""

    code: str = ""  # as the user or the model gave it

    # Typography
    quotes: tuple[str, str] | None = None  # CLDR's opening and closing marks, which Babel leaves out
    spaced_marks: str = ""  # those that have a no-break space before them
    punctuation: Mapping[str, str] = field(default_factory=dict)  # its own forms of ASCII's marks
    opening_marks: Mapping[str, str] = field(default_factory=dict)  # what opens a sentence that ends in each mark
    title_case: bool = False  # whether Its Headings Look Like This
    capital_nouns: bool = False
    polite_words: str = ""  # pattern: forms of address that always have a capital
    capitals: Mapping[str, str] = field(default_factory=dict)  # the letters whose capital is not Unicode's default
    rare_letters: Mapping[str, str] = field(default_factory=dict)  # that a vocabulary may lack, each with its nearest
    loanwords: frozenset[str] = frozenset()  # its own words with a letter that it otherwise lacks
    word_options: bool = False  # whether -name is a program's option, since no compound or aside is written so
    abbreviations: str = ""  # pattern: words whose dot ends no sentence
    before_numbers: str = ""  # pattern: those whose dot does end one, unless a number follows

    # Numbers and dates, beside what CLDR has
    scales: Mapping[str, int] = field(default_factory=dict)  # further words that multiply a number
    number_words: Mapping[str, int] = field(default_factory=dict)  # further words that stand for one, by their stems
    counting_words: str = ""  # CLDR's for 2 to 20 and for the tens, where it is worth not waiting for its rules to load
    minus: str = ""  # pattern: words that make a number negative
    numbered_things: str = ""  # pattern: words after which 2.5 is a label, and no quantity
    before_quantities: str = ""  # pattern: words after which it is a quantity, though it counts nothing
    minus_signs: str = ""  # pattern: those of `minus` that are surely a sign, just before a number
    currency: tuple[str, str] | None = (
        None  # the sign of its speakers' money, and a pattern for what follows a sum of it
    )
    agrees_by_sound: str = ""  # pattern, tried at a number's start: a word beside it depends on how it is spoken
    function_words: str = ""  # pattern: words that a number does not count, and a noun does not describe
    ordinal_endings: tuple[str, str] | None = None  # in digits: of the first, and of the others
    like_dates: frozenset[str] | None = None
    """The months and weekdays that are other words too. With None, any may be, and counts only beside a number."""
    before_dates: str = ""  # pattern: words after which even those are dates
    named_days: str = ""  # pattern, tried at a weekday's start: it is part of a name, as in Good Friday
    month_regions: tuple[str, ...] = ()  # where it has other names for the months
    other_months: Mapping[int, str] = field(default_factory=dict)  # names that CLDR lacks
    other_weekdays: tuple[str, ...] = ()  # pattern for each, from Monday on: names that CLDR lacks

    # People
    address: Address = field(default_factory=Address)
    titles: str = ""  # pattern
    title_forms: Mapping[str, str] = field(default_factory=dict)  # its forms of the English titles
    greetings: str = ""  # pattern: what stands before the name of the one who is addressed
    closings: str = ""  # pattern: the end of the line before a signature
    roles: str = ""  # pattern: what people are called, and signatures say, that is no name
    name_cues: NameCues | None = None
    plain_greetings: Mapping[str, str] = field(default_factory=dict)  # for a model that has never seen a letter
    inflects_names: bool = True

    # Grammar
    length: float = 1.0  # of its translations against English, by `checks.length.size`, on FLORES
    relatives: frozenset[str] = frozenset()  # languages with which it may share a whole sentence
    negations: str = ""  # pattern
    compounds: bool = False  # whether it writes two nouns as one word
    plurals: str = ""
    """Rules of the form ending=plural,plural; the first that fits counts. A ¨ is an umlaut in the last syllable."""
    not_plural: str = ""  # pattern, tried at the start of a word that is spelt like a plural: it is a verb, say
    surely_plural: str = ""  # pattern, tried there too: it is a noun, though the term's translation looks like a verb
    before_verbs: str = ""  # pattern: words after which a term is a verb, whatever else it may be
    citation_endings: str = ""  # pattern: what a dictionary's form ends in, and other forms do not
    infinitives: str = ""  # pattern, tried at the start of a term's translation
    agreement_endings: str = ""  # pattern: all that a word which is no such infinitive may add to its stem
    complements: str = ""  # pattern: where a term's noun and adjectives end, as at the "de" of "boîte de vitesses"
    noun_first: bool = False  # whether adjectives follow their noun
    adjective_endings: tuple[str, ...] = ()  # that an adjective before its noun takes by case and gender
    noun_endings: tuple[str, ...] = ()  # that a noun takes by case
    determiners: tuple[tuple[str, ...], ...] = ()  # sets of forms that differ only in agreeing with their noun
    genders: Mapping[str, str] = field(default_factory=dict)  # patterns: an ending, and determiners that it seldom has
    before_consonant: Mapping[str, str] = field(default_factory=dict)  # pattern of a word, and what it becomes there
    before_vowel: Mapping[str, str] = field(default_factory=dict)
    unclear_sounds: str = ""  # pattern: openings of words whose spelling does not tell which of the two they are

    @property
    def has_wide_marks(self) -> bool:
        """Whether its punctuation is that of Chinese and Japanese, which has no space after it."""
        return self.punctuation.get(".") == "。"


class LanguagePair(NamedTuple):
    """The languages of a source and of its translation."""

    source: Language
    target: Language
