"""The families of language models, which `families.toml` lists. Each has its own wording and sampling."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

Need = Literal["terms", "formality", "codes", "notes"]
"""Something that a prompt has to say beside the text."""


class Sampling(BaseModel):
    """By default the likeliest token is taken, whatever the server's own defaults are."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 40
    repeat_penalty: float = 1.0
    seed: int = 1


class Family(BaseModel):
    """In its wordings, {source} and {target} stand for the languages' English names, and {text} for the text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    names: str = ""  # a pattern that is looked for in a model's name
    request: str
    request_with: dict[Need, str] = {}  # other wordings of the request, each for one need
    opening: str = ""  # stands once, before all else
    notes_heading: str = ""
    terms_heading: str = "Use these terms, inflected as the sentence needs:"
    examples_heading: str = "Earlier translations, whose wording you should follow:"
    pair: str = "{0} = {1}"  # a term or a sentence with its translation
    retry: str = ""  # tells of an earlier try's {faults}. A family without it is asked again by sampling.
    shows_turns: bool = True  # whether earlier passages are requests with their answers, or else notes
    is_raw: bool = False  # whether the model continues a text, with no chat template
    chat_template: str = ""  # one of llama.cpp's, in place of the one in a GGUF file
    language_names: dict[str, str] = {}  # where its own differ from CLDR's
    window: int = 4096  # the most tokens that a prompt and its answer are to take
    sampling: Sampling = Sampling()


@cache
def families() -> dict[str, Family]:
    """All of them, by their names."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Family(**fields) for name, fields in table.items()}


def family_of(model: str, has_chat_template: bool = True) -> Family:
    """The family of the model that has this name."""
    named = (family for family in families().values() if family.names and re.search(family.names, model, re.IGNORECASE))
    return next(named, families()["general" if has_chat_template else "completion"])
