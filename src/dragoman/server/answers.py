"""What each route gives. The names are LibreTranslate's."""

from typing import NotRequired

from typing_extensions import TypedDict  # Pydantic cannot describe typing's own before Python 3.12.


class Error(TypedDict):
    error: str


class Named(TypedDict):
    code: str
    name: str


class Detection(TypedDict):
    """`language` is always a served one. `unserved` is there if the text is clearly in another."""

    confidence: float
    language: str
    unserved: NotRequired[Named]


class WordLink(TypedDict):
    """Where a word of the translation comes from. Each side is a start and an end, counted in code points."""

    source: tuple[int, int]
    target: tuple[int, int]


class MemoryMatch(TypedDict):
    source: str
    target: str
    percentage: int
    kind: str


class JudgedSentence(TypedDict):
    """As in `dragoman translate --json`. `range` is the place of `text` in the translation, in code points.

    `sourceRange` is that of `source` in the original.
    """

    source: str
    text: str
    confidence: float
    doubtful: bool
    reasons: list[str]
    match: MemoryMatch | None
    origin: str
    range: tuple[int, int]
    sourceRange: tuple[int, int]


class Details(TypedDict, total=False):
    """What was asked about a translation, beyond its text."""

    alignments: list[WordLink]
    confidence: float
    sentences: list[JudgedSentence]


class Translated(TypedDict):
    """For a list of texts, each value is a list with an entry for every text."""

    translatedText: str | list[str]
    detectedLanguage: NotRequired[Detection | list[Detection]]
    alternatives: NotRequired[list[str] | list[list[str]]]
    alignments: NotRequired[list[WordLink] | list[list[WordLink]]]
    confidence: NotRequired[float | list[float]]
    sentences: NotRequired[list[JudgedSentence] | list[list[JudgedSentence]]]
    alternativeDetails: NotRequired[list[Details] | list[list[Details]]]
    warnings: NotRequired[list[str] | list[list[str]]]


class ReviewSheet(TypedDict):
    url: str
    sentences: int
    doubtful: int
    document: str  # a checksum, which /identify_file finds in the sheet


class TranslatedFile(TypedDict):
    translatedFileUrl: str
    detectedLanguage: NotRequired[Detection]
    looksLike: NotRequired[Named]  # the document's language, if that is clearly not `source`
    review: NotRequired[ReviewSheet]
    warnings: NotRequired[list[str]]


class Success(TypedDict):
    success: bool


class Saved(Success):
    saved: int  # the pairs that the memory did not have already
    warnings: NotRequired[list[str]]  # of the rows that were not saved


class Identified(TypedDict):
    """Whether a file is a review sheet. The rest is there if the sheet says it."""

    isSheet: bool
    source: NotRequired[str]
    target: NotRequired[str]
    document: NotRequired[str]


class Correction(TypedDict):
    q: str
    s: str
    context: str
    date: str


class CorrectionList(TypedDict):
    corrections: list[Correction]  # the latest of those that were found
    found: int


class Language(Named):
    targets: list[str]


class FirstPair(TypedDict):
    source: Named
    target: Named


class FrontendSettings(TypedDict):
    charLimit: int
    fileLimit: int
    frontendTimeout: int
    apiKeys: bool
    keyRequired: bool
    suggestions: bool
    filesTranslation: bool
    supportedFilesFormat: list[str]
    formalityTargets: list[str]
    language: FirstPair
