"""The table of placeholder syntaxes, in plain text."""

import pytest
import regex

from dragoman.text.patterns import find_forms
from dragoman.text.placeholders import SYNTAXES


def codes(text):
    found = [(start, end) for start, end, kind in find_forms(text) if kind == "code"]
    outermost = {one for one in found if not any(a <= one[0] and one[1] <= b and (a, b) != one for a, b in found)}
    return [text[start:end] for start, end in sorted(outermost)]


@pytest.mark.parametrize("name", SYNTAXES)
def test_every_syntax_finds_its_example(name):
    syntax = SYNTAXES[name]
    assert regex.fullmatch(syntax.pattern, syntax.example)
    assert syntax.anywhere or syntax.flags
    assert not syntax.anywhere or codes(syntax.example) == [syntax.example]


@pytest.mark.parametrize(
    "code",
    [
        *["%#@books@", "%2$#@eggs@", "%L1", "%Ln", "%H:%M", "%-I:%M %p", "%Y-%m-%dT%H:%M:%S", "%A, %B %e", "%d.%m.%Y"],
        *["MMM dd", "d MMMM y", "dddd, MMMM d, yyyy", "hh:mm", "h:mm a", "M/d/yy", "MMMM Do YYYY", "EEE, d MMM"],
        *["yyyy-MM-dd'T'HH:mm:ss.SSS", "MMM d 'at' h:mm tt", "dd.MM.yyyy", "yyyyMMdd", "mm:ss", "DD/MM/YYYY"],
        *["-v", "-I", "-?", "-rf", "-xzvf", "-O2", "-Wall", "-name", "-std=c99", "-I/usr/include", "--color=never"],
        "{n, plural, one {# cat of {name}} other {# cats}}",
    ],
)
def test_one_whole_code_in_a_sentence(code):
    assert codes(f"We use {code} for it.") == [code]


def test_options_in_a_usage_line():
    assert codes("-a, -b [-c|-d] (-e) '-f'") == ["-a", "-b", "-c", "-d", "-e", "-f"]


@pytest.mark.parametrize(
    "prose",
    [
        *["-I know.", "-Hello there.", "-I'm here.", "- a cat", "He came -and left- today.", "An e-mail, an x-ray."],
        *["It grows 5 mm a day.", "Add a muddy middle.", "Sen. Smith, D-Mo., said so.", "Eingang und -ausgang"],
    ],
)
def test_prose_has_none(prose):
    assert codes(prose) == []
