"""Which language a text is in, by py3langid."""

from functools import cache
from typing import TYPE_CHECKING

from dragoman.languages import parse

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier


@cache
def identifier() -> "LanguageIdentifier":
    """Its `rank` gives each language's chance. It takes a second to load, and holds no state."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def label_of(code: str) -> str | None:
    """The identifier's name for a language, if it knows that one."""
    labels = {parse(label).language: label for label in identifier().labels}
    labels.setdefault("nb", "no")  # The library calls Bokmål by the name of Norwegian as a whole.
    return labels.get(parse(code).language)
