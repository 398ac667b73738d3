"""Capitals, elisions and quotation marks, for phrases that come from one sentence and go into another."""

from collections.abc import Sequence

from dragoman.languages import Language
from dragoman.memory.recombination import Recombined
from dragoman.memory.tokens import CLOSING, OPENING, Tokens, join, tokenize
from dragoman.text.inflection import with_elision
from dragoman.text.words import capitalise, decapitalise, upper


def as_inside(pairs: Sequence[tuple[Tokens, Tokens]], language: Language) -> list[tuple[Tokens, Tokens]]:
    """Each target without the capital that only opens it. The others show how a word is written in a sentence."""
    inside = {token.key: token.text for _, target in pairs[::-1] for token in target[1:] if not token.text.isupper()}
    done = []
    for source, target in pairs:
        if is_in_capitals(target):
            cased = (inside.get(token.key) or token.text.lower() for token in target)
            target = [t._replace(text=text) if t.kind == "word" else t for t, text in zip(target, cased, strict=True)]
        if (at := _first_word(target)) is not None and target[at].text.istitle() and source[0].text[0].isupper():
            word = target[at]
            is_determiner = any(word.key in forms for forms in language.determiners)
            stays = any(token.text == word.text for token in source) or (language.capital_nouns and not is_determiner)
            usual = word.text if stays else decapitalise(word.text, language)
            target = _with_text(target, at, inside.get(word.key, usual))
        done.append((source, target))
    return done


def is_in_capitals(tokens: Tokens) -> bool:
    return "".join(token.text for token in tokens if token.kind == "word").isupper()


def with_capitals(tokens: Tokens, source: Tokens, drafted: Tokens, language: Language) -> Tokens:
    """The tokens with the source's capitals. If it opens with a code or an acronym, the model's draft decides."""
    if is_in_capitals(source):
        return [token._replace(text=upper(token.text, language)) if token.kind == "word" else token for token in tokens]
    first, at = _first_word(source), _first_word(tokens)
    guide = source[first] if first is not None and not source[first].text[1:].isupper() else drafted[0]
    return _with_text(tokens, at, capitalise(tokens[at].text)) if at is not None and guide.text.istitle() else tokens


def with_elisions(found: Recombined, language: Language) -> Tokens:
    """Where two phrases meet, as in "la" and "école"."""
    text = written = join(tokens := found.tokens)
    for first in (phrase.target[0].text for phrase in found.phrases if phrase.target):
        text = with_elision(text, first, first, language)
    return tokens if text == written else tokenize(text)


def with_quotes(tokens: Tokens, targets: Sequence[Tokens]) -> Tokens:
    """Those of the first of the targets that has any."""
    for target in targets:
        marks = {token.key: token for token in target if token.key in (OPENING, CLOSING)}
        if list(marks) == [OPENING, CLOSING]:
            styled = [token._replace(text=marks[token.key].text) if token.key in marks else token for token in tokens]
            for at, token in enumerate(tokens):
                if token.key == CLOSING or (at and tokens[at - 1].key == OPENING):
                    styled[at] = styled[at]._replace(space=marks[CLOSING].space)
            return styled
    return tokens


def _first_word(tokens: Tokens) -> int | None:
    """Where a sentence has its capital."""
    at = int(len(tokens) > 1 and tokens[0].kind == "punctuation")
    return at if tokens and tokens[at].kind == "word" else None


def _with_text(tokens: Tokens, at: int, text: str) -> Tokens:
    return [*tokens[:at], tokens[at]._replace(text=text), *tokens[at + 1 :]]
