"""From translations and guesses at a language to the shapes in `answers.py`."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from dragoman.content.passages import DOUBTFUL, sentence_as_json
from dragoman.languages import display_name
from dragoman.server.answers import Details, Detection, JudgedSentence, Named, Translated, WordLink
from dragoman.server.detection import Guess
from dragoman.server.languages import ServedPair
from dragoman.server.parameters import TextParameters
from dragoman.translator import Translation
from dragoman.translator.translation import links_of

MOST_WARNINGS = 100


def detection_of(guess: Guess, unserved: str | None = None) -> Detection:
    detection = Detection(confidence=guess.confidence, language=guess.language)
    if unserved:
        detection["unserved"] = named(unserved)
    return detection


def named(code: str) -> Named:
    return Named(code=code, name=display_name(code))


def notes_on(pair: ServedPair, detected: Detection | None) -> list[str]:
    """A client that shows only the translation and its warnings must not take a copy, or nonsense, for the work."""
    source = display_name(pair.source)
    if detected and "unserved" in detected:
        return [f"this looks like {detected['unserved']['name']}, which is not served; took it for {source}"]
    return (
        [f"this is in {source} already; left it as it is"]
        if detected and not pair.steps
        else list(pair.pipeline.backend.notes)
    )


def answer_to(asked: TextParameters, results: Sequence[Translation], detected: Detection | None) -> Translated:
    entries = [_entry(asked, result) | ({"detectedLanguage": detected} if detected else {}) for result in results]
    if not any(entry["warnings"] for entry in entries):
        entries = [{name: value for name, value in entry.items() if name != "warnings"} for entry in entries]
    columns = {name: [entry[name] for entry in entries] for name in entries[0]}
    return cast(Translated, entries[0] if isinstance(asked.q, str) else columns)


def _entry(asked: TextParameters, best: Translation) -> dict[str, Any]:
    """The answer for one text."""
    details: dict[str, Details] = {}
    for translation in [best, *best.alternatives]:
        details.setdefault(translation, _details(asked, translation))
    entry: dict[str, Any] = {"translatedText": best, **details.pop(best)}
    if asked.alternatives:
        entry["alternatives"] = list(details)
        if asked.alignments or asked.confidence:
            entry["alternativeDetails"] = list(details.values())
    return entry | {"warnings": digest(best.warnings)}


def _details(asked: TextParameters, translation: Translation) -> Details:
    details = Details()
    if asked.alignments:
        details["alignments"] = [WordLink(source=source, target=target) for source, target in links_of(translation)]
    if asked.confidence and asked.format == "text":  # HTML is not judged, and must not seem certain.
        details["confidence"] = round(translation.confidence, 3)
        details["sentences"] = [
            cast(
                JudgedSentence,
                sentence_as_json(sentence)
                | {"doubtful": sentence.confidence < DOUBTFUL, "range": (sentence.start, sentence.end)}
                | {"sourceRange": (sentence.source_start, sentence.source_end)},
            )
            for sentence in translation.sentences
        ]
    return details


def digest(warnings: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(warnings))
    more = len(distinct) - MOST_WARNINGS
    return distinct if more <= 0 else [*distinct[:MOST_WARNINGS], f"there were {more:,} more warnings"]
