"""What counts as a word, also in the scripts that put no spaces between words."""

import regex

from dragoman.languages import UNSPACED

Range = tuple[int, int]

WORD = regex.compile(rf"[{UNSPACED}\p{{Co}}]\p{{M}}*|[^\W{UNSPACED}]+")
"""A word, a slot or, in a script without spaces, one character."""
WORD_OR_SIGN = regex.compile(rf"{WORD.pattern}|\S")
LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
