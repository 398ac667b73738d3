"""What DeepL's routes take. A parameter that is not named here is refused."""

import csv
import io
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from starlette.datastructures import UploadFile

from dragoman.languages import primary
from dragoman.server.parameters import Texts, TranslationParameters
from dragoman.server.refusals import invalid
from dragoman.translator.pipeline import LONGEST_BACKGROUND

REPEATED = "text", "ignore_tags", "splitting_tags", "non_splitting_tags", "glossary_ids"  # in a form


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _split_at_commas(value: Any) -> Any:
    if isinstance(items := _as_list(value), list) and all(isinstance(item, str) for item in items):
        return ",".join(items).replace(",", " ").split()
    return value


def _as_keyword(value: Any) -> Any:
    return str(value).strip().lower() if isinstance(value, str | int) else value


Keyword = BeforeValidator(_as_keyword)
Code = Annotated[str, Field(max_length=100)]
Name = Annotated[str, Field(max_length=1024)]
Names = Annotated[list[Name], Field(fail_fast=True), BeforeValidator(_split_at_commas)]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    @classmethod
    def read(cls, values: dict[str, Any]) -> Self:
        try:
            return cls.model_validate({name: value for name, value in values.items() if value not in (None, "", [])})
        except ValidationError as failure:
            problem = failure.errors(include_input=False, include_url=False)[0]
        name = ".".join(map(str, problem["loc"]))[:100]
        if problem["type"] == "missing":
            raise invalid(f"missing {name} parameter")
        if problem["type"] == "extra_forbidden":
            raise invalid(f"{name} parameter is not supported by this server; leave it out")
        raise invalid(f"the value of {name} is not supported. {problem['msg']}")


class Translating(Parameters):
    target_lang: Code
    source_lang: Code = "auto"
    formality: Annotated[Literal["default", "more", "less", "prefer_more", "prefer_less"], Keyword] = "default"
    glossary_id: Name = ""
    glossary_ids: Names = Field([], max_length=5)
    enable_beta_languages: bool = False  # It has no effect at DeepL either.


class TextRequest(Translating):
    text: Annotated[list[str], Field(fail_fast=True), BeforeValidator(_as_list)]
    context: str = Field("", max_length=LONGEST_BACKGROUND)
    # Not `0`: a model that is given several sentences as one may drop some.
    split_sentences: Annotated[Literal["1", "nonewlines"] | None, Keyword] = None
    preserve_formatting: bool = False  # Dragoman never tidies a text's letter case or punctuation.
    show_billed_characters: bool = False
    model_type: Literal["latency_optimized", "quality_optimized", "prefer_quality_optimized"] | None = None
    tag_handling: Annotated[Literal["xml", "html"] | None, Keyword] = None
    tag_handling_version: Literal["v1", "v2"] | None = None  # DeepL's two ways to the same end
    outline_detection: bool = True
    ignore_tags: Names = []
    splitting_tags: Names = []
    non_splitting_tags: Names = []

    @field_validator("text")
    @classmethod
    def _within_limits(cls, texts: list[str]) -> list[str]:
        return Texts.read({"q": texts}).texts


class DocumentRequest(Translating):
    file: UploadFile
    filename: Name = ""
    output_format: Annotated[Code, Keyword] = ""


class DocumentKey(Parameters):
    document_key: Name


class LanguageType(Parameters):
    type: Annotated[Literal["source", "target"], Keyword] = "source"
    enable_beta_languages: bool = False


class LanguageResource(Parameters):
    resource: Code
    include: Code = ""  # No language is in beta.


class Direction(Parameters):
    source_lang: Code
    target_lang: Code

    @property
    def languages(self) -> tuple[str, str]:
        """Without regions, since a glossary serves all the varieties of a language."""
        return primary(self.source_lang), primary(self.target_lang)


class Dictionary(Direction):
    """A glossary's terms for one direction."""

    entries: str
    entries_format: Annotated[Literal["tsv", "csv"], Keyword] = "tsv"

    def terms(self) -> dict[str, str]:
        """A row of CSV may name its two languages after its terms, and is left out if they are others."""
        lines = io.StringIO(self.entries.removeprefix("\ufeff"), newline=None)
        try:
            rows = list(csv.reader(lines)) if self.entries_format == "csv" else [line.split("\t") for line in lines]
        except csv.Error as error:
            raise invalid(f"entries cannot be read as CSV: {error}") from None
        terms: dict[str, str] = {}
        for number, row in enumerate(rows, 1):
            cells = [" ".join(cell.split()) if "\n" in cell or "\t" in cell else cell.strip() for cell in row]
            if not any(cells):
                continue
            if len(cells) < 2 or not all(cells[:2]) or any(cells[2:] if self.entries_format == "tsv" else cells[4:]):
                raise invalid(f"entries, row {number}: give one term and its translation, as {self.entries_format}")
            if len(cells) == 3 and cells[2]:
                raise invalid(f"entries, row {number}: put a term that has a comma in quotation marks")
            if any(cells[2:]) and tuple(map(primary, cells[2:4])) != self.languages:
                continue
            if terms.setdefault(cells[0], cells[1]) != cells[1]:
                raise invalid(f"entries, row {number}: an earlier row gives that term another translation")
        if not terms:
            raise invalid(f"entries has no terms for {'-'.join(self.languages)}")
        return within_limits(terms)


class NamedDictionary(Dictionary):
    name: Name


class NewGlossary(Parameters):
    name: Name
    dictionaries: list[Dictionary] = Field(fail_fast=True)


class GlossaryChange(Parameters):
    name: Name = ""
    dictionaries: list[Dictionary] = Field([], fail_fast=True)


def within_limits(terms: dict[str, str]) -> dict[str, str]:
    """The same terms, unless they are more, or longer, than any request may have."""
    return TranslationParameters.read({"source": "auto", "target": "auto", "glossary": terms}).glossary
