"""What each route gives. The names are LibreTranslate's."""

from typing import NotRequired

from typing_extensions import TypedDict  # Pydantic cannot describe typing's own before Python 3.12.


class Error(TypedDict):
    error: str


class Detection(TypedDict):
    confidence: float
    language: str


class WordLink(TypedDict):
    """Where a word of the translation comes from. Each side is a start and an end, counted in code points."""

    source: tuple[int, int]
    target: tuple[int, int]


class Translated(TypedDict):
    """For a list of texts, each value is a list with an entry for every text."""

    translatedText: str | list[str]
    detectedLanguage: NotRequired[Detection | list[Detection]]
    alternatives: NotRequired[list[str] | list[list[str]]]
    alignments: NotRequired[list[WordLink] | list[list[WordLink]]]
    warnings: NotRequired[list[str] | list[list[str]]]


class TranslatedFile(TypedDict):
    translatedFileUrl: str
    detectedLanguage: NotRequired[Detection]
    warnings: NotRequired[list[str]]


class Named(TypedDict):
    code: str
    name: str


class Language(Named):
    targets: list[str]


class FirstPair(TypedDict):
    source: Named
    target: Named


class FrontendSettings(TypedDict):
    charLimit: int
    frontendTimeout: int
    apiKeys: bool
    keyRequired: bool
    suggestions: bool
    filesTranslation: bool
    supportedFilesFormat: list[str]
    language: FirstPair
