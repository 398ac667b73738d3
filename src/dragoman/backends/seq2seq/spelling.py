"""The letters that a model's language has and its vocabulary lacks: T5 writes Öffnen as <unk>ffnen.

Forbidding it the unknown token would forbid it the word. So it may write that, and is then asked which letter it meant.
"""

import regex

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine, Tokens
from dragoman.tokenizers.published import UNSPELT

MOST_GAPS = 6  # in a sentence
WORDS = "À"  # the letters that can stand alone

_GAP = regex.compile(rf"(\p{{L}}*){UNSPELT}(\p{{L}}*)")


def fill_in_letters(source: Tokens, text: str, bundle: Bundle, engine: Engine) -> str:
    """Each gap gets the letter whose nearest spellable form, such as ö for Ö, the model finds likeliest there."""
    for _ in range(MOST_GAPS):
        if not (gap := _GAP.search(text)):
            break
        # What follows the word says no more of the letter, and would take time to score.
        trials = {
            letter: text[: gap.end(1)] + near + gap[2]
            for letter, near in bundle.lacking_letters.items()
            if (letter.islower() or not gap[1] or gap[1].isupper()) and (gap[1] or gap[2] or letter in WORDS)
        }
        targets = bundle.vocabulary.target.encode(list(trials.values()))
        scores = engine.score([source] * len(targets), targets) if len(trials) > 1 else [[0.0]] * len(trials)
        _, letter = max(zip((sum(logs[:-1]) for logs in scores), trials, strict=True), default=(0, ""))
        text = text.replace(UNSPELT, letter, 1)
    return text
