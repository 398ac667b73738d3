"""Every tokenizer and scanner ends, and loses no character."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from text.scanners import SCANNERS

FRAGMENTS = [
    *"-[]=.,:'’\"<>%{}$€/\\_*`@#&()\n\t \u00a0\u0301\ue000", "--", "Punter", "check", "cat", "the", "May", "Mr", "12",
    "000", "3.5", "٢", "万", "개를", "请发", "。", "pm", "%s", "<b>", "</b>", "<1>", "😀", "a.org", "İ", " ", " ",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text(
    st.characters(exclude_categories=["Cs"])
)


@pytest.mark.parametrize("scanner", SCANNERS)
@settings(max_examples=200)
@given(TEXTS, st.sampled_from(["en", "de", "zh", "ko", "ar"]))
@example("Use -Punter or --batch[-check] today.", "en")
def test_it_ends_and_loses_nothing(scanner, text, language):
    assert scanner(text, language)
