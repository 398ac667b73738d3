"""What a sentence is like by the time the model reads it."""

from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import regex
from dragoman.text.style import emphasised, to_plain
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.memory import Memory
from dragoman.text.orthography import Orthography
from dragoman.translator import draft

ENGLISH = Orthography(
    ["the", "us", "who", "agreed", "visit", "new", "York"], ["LATIN", "CJK"], "!',-.?。", ".", True, False
)
BUNDLE = SimpleNamespace(
    source_orthography=ENGLISH,
    target_orthography=ENGLISH,
    manifest=SimpleNamespace(longest_source=12),
    direction=SimpleNamespace(source="en", target="fr"),
    settings=SimpleNamespace(is_published=False),
    vocabulary=SimpleNamespace(source=SimpleNamespace(encode=lambda texts: [text.split() for text in texts])),
)
WORDS = st.sampled_from(["the", "The", "a", "agreed", "Zork", "e\u0301", "猫"])
GAPS = st.sampled_from([*[" "] * 12, ", ", "-", "'", "’", " '", ",' ", ". ", ") "])
STOPS = st.sampled_from(["", ".", "?", "。", "…", ",", ". "])


@settings(max_examples=300, deadline=None)
@given(WORDS, st.lists(st.tuples(GAPS, WORDS), max_size=14), STOPS)
def test_the_short_way_for_a_plain_sentence_gives_what_the_splitter_does(first, rest, stop):
    def take_apart():
        text = first + "".join(gap + word for gap, word in rest) + stop
        made = draft.Draft(text, BUNDLE, [], Memory())
        parts = [(part.source, part.sentence and vars(part.sentence), part.spans) for part in made.parts]
        return parts, [vars(sentence) for sentence in made.sentences], made.warnings

    short = take_apart()
    with patch.object(draft, "_PLAIN", regex.compile("(?!)")):
        assert take_apart() == short


def test_a_model_that_knows_names_is_shown_their_capitals():
    orthography = replace(ENGLISH, knows_names=True)
    for text in "The US and the WHO agreed.", "Visit New York.":
        assert to_plain(text, orthography, False, False)[0] == text
        assert not emphasised(text, orthography)
    assert to_plain("WHO AGREED?", orthography, False, False)[0] == "Who agreed?"
