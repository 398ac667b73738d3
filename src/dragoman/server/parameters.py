"""What each route takes. These classes check a request, and also describe it in the OpenAPI document."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, field_validator
from starlette.datastructures import UploadFile

from dragoman.errors import DragomanError
from dragoman.server import limits
from dragoman.server.bodies import parse_object
from dragoman.server.refusals import invalid, too_long
from dragoman.text.glossary import Glossary
from dragoman.translator import checked_text

_LONGEST_CODE = 100
_SHOULD_BE = {
    "q": "text, or a list of texts",
    "alternatives": "a number",
    "s": "text",
    "context": "text",
    "model": "text",
    **dict.fromkeys(("alignments", "confidence", "review"), "true or false"),
    "glossary": "a JSON object of terms and their translations",
    "formality": "formal, informal or default",
    "file": "an uploaded file",
    "source": "a language code",
    "target": "a language code",
}


class Parameters(BaseModel):
    api_key: Annotated[Any, WithJsonSchema({"type": "string"})] = Field("", description="If the server has a key.")

    @classmethod
    def read(cls, values: dict[str, Any]) -> Self:
        given = {name: value for name, value in values.items() if value not in (None, "", [])}
        try:
            return cls.model_validate(given)
        except ValidationError as failure:
            problem = failure.errors(include_input=False, include_url=False)[0]
        name = next(iter(problem["loc"]), None)
        if problem["type"] == "missing":
            raise invalid(f"missing {name} parameter")
        if name == "format":
            raise DragomanError(
                f"{given[name][:40] if isinstance(given[name], str) else 'that'} format is not supported"
            )
        raise invalid(f"{name} parameter is not {_SHOULD_BE[name]}" if name in _SHOULD_BE else "a name is not Unicode")


class Texts(Parameters):
    q: str | Annotated[list[str], Field(fail_fast=True)] = Field(
        description="The text or, in JSON, a list of texts.", examples=["Where is the station?"]
    )

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q

    @field_validator("q")
    @classmethod
    def _within_limits(cls, q: str | list[str]) -> str | list[str]:
        texts = [q] if isinstance(q, str) else q
        for size, limit in (len(texts), limits.TEXTS), (sum(map(len, texts)), limits.CHARACTERS):
            if size > limit:
                raise too_long(size, limit)
        for text in texts:
            checked_text(text)
        return q


class PairParameters(Parameters):
    source: str = Field(max_length=_LONGEST_CODE, description="A code from /languages, or `auto`.", examples=["en"])
    target: str = Field(max_length=_LONGEST_CODE, description="One of the source's targets.", examples=["fr"])

    @property
    def detects(self) -> bool:
        return self.source.lower() == "auto"


class TranslationParameters(PairParameters):
    model: str = Field("", max_length=300, description="Which model translates, where the pair has several.")
    formality: Literal["default", "formal", "informal"] = Field(
        "default", description="How the reader is addressed: Sie or du, vous or tu."
    )
    glossary: dict[str, str] = Field(
        default_factory=dict,
        description="Terms and their translations; an empty one keeps the term. In a form, as JSON text.",
        examples=[{}],
    )

    def terms(self) -> Glossary | None:
        entries = [(term.strip(), translation.strip()) for term, translation in self.glossary.items()]
        return Glossary(entries) if entries else None

    @field_validator("formality", "format", mode="before", check_fields=False)
    @classmethod
    def _in_lower_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name

    @field_validator("glossary", mode="before")
    @classmethod
    def _as_object(cls, glossary: Any) -> Any:
        if isinstance(glossary, str):
            glossary = parse_object(glossary, str(invalid(f"glossary parameter is not {_SHOULD_BE['glossary']}")))
        if isinstance(glossary, dict) and len(glossary) > limits.TERMS:
            raise invalid(f"the glossary has {len(glossary):,} terms, and the limit is {limits.TERMS:,}")
        return glossary

    @field_validator("glossary")
    @classmethod
    def _of_short_terms(cls, glossary: dict[str, str]) -> dict[str, str]:
        if any(len(checked_text(side)) > limits.TERM_CHARACTERS for entry in glossary.items() for side in entry):
            raise invalid(f"a glossary term or its translation is over {limits.TERM_CHARACTERS} characters")
        return glossary


class TextParameters(TranslationParameters, Texts):
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, description=f"How many other translations to offer, up to {limits.ALTERNATIVES}.")
    alignments: bool = Field(False, description="Whether to say where each word comes from.")
    confidence: bool = Field(False, description="Whether to judge each sentence, and give its match in the memory.")

    @field_validator("alternatives")
    @classmethod
    def _in_range(cls, wanted: int) -> int:
        if wanted > limits.ALTERNATIVES:
            raise invalid(f"alternatives parameter must be <= {limits.ALTERNATIVES}")
        return max(wanted, 0)


class Suggestion(PairParameters):
    q: str = Field(description="The original text.", examples=["Where is the station?"])
    s: str = Field(description="Its right translation.", examples=["Où se trouve la gare ?"])

    @field_validator("q", "s")
    @classmethod
    def _within_limits(cls, text: str) -> str:
        if len(text) > limits.CHARACTERS:
            raise too_long(len(text), limits.CHARACTERS)
        return checked_text(text)


class CorrectionSearch(PairParameters):
    q: str = Field("", max_length=limits.CHARACTERS, description="Words of the original or of the correction.")


class CorrectionKey(PairParameters):
    q: str = Field(max_length=limits.CHARACTERS, description="The original, as /corrections gives it.")
    context: str = Field("", max_length=limits.CHARACTERS, description="Its context, if it has one.")


class Upload(Parameters):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]


class UploadParameters(Upload, PairParameters):
    pass


class FileParameters(UploadParameters, TranslationParameters):
    review: bool = Field(False, description="Whether to give a review sheet too, with the most doubtful first.")
    format: str | None = Field(None, max_length=20, description="Such as `html`, in place of the file's suffix.")


def documented(parameters: type[Parameters], *media_types: str) -> dict[str, Any]:
    """The part of a route's OpenAPI entry that FastAPI cannot infer, since the route reads its own body."""
    content = {media_type: {"schema": parameters.model_json_schema()} for media_type in media_types}
    return {"requestBody": {"required": True, "content": content}}
