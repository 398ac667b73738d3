"""Every tokenizer and scanner, with what it must keep. `python tests/text/scanners.py FILE…` tries them on files."""

import gzip
import sys
import unicodedata
from itertools import pairwise
from pathlib import Path

import regex

from dragoman.content import Content
from dragoman.content.passages import Passage
from dragoman.formats.messages.markup import read_markup
from dragoman.languages import language_of, pair_of
from dragoman.memory.tokens import join, tokenize
from dragoman.text.dates import find_dates
from dragoman.text.glossary import Glossary
from dragoman.text.names import find_persons
from dragoman.text.numbers import find_numbers
from dragoman.text.patterns import find_forms
from dragoman.text.placeholders import SYNTAXES, any_of
from dragoman.text.sentences import Splitter
from dragoman.text.words import WORD_OR_SIGN
from dragoman.translator.protecting import protect

GLOSSARY, PRINTF = Glossary([("cat", "chat"), ("the", "")]), any_of([SYNTAXES["printf"]])


def are_ranges_of(text, found, may_overlap=False):
    places = [place[:2] for place in found]
    in_order = may_overlap or all(first[1] <= second[0] for first, second in pairwise(places))
    return in_order and all(0 <= start < end <= len(text) for start, end in places)


def memory_tokens(text, _):
    whole = regex.sub(r"</?\d+>", "", unicodedata.normalize("NFC", text))
    return all(token.text for token in tokenize(text)) and join(tokenize(text)) == whole.strip()


def words(text, _):
    return "".join(WORD_OR_SIGN.findall(text)) == regex.sub(r"\s", "", text)


def sentences(text, code):
    places = list(Splitter(text, (), code, whole=True).sentences())
    edges = [0, *(edge for place in places for edge in place), len(text)]
    between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return are_ranges_of(text, places) and not any(regex.search(r"\p{L}{5}", gap) for gap in between)  # but (iii)


def forms(text, _):
    return are_ranges_of(text, find_forms(text), may_overlap=True)


def numbers(text, code):
    return are_ranges_of(text, find_numbers(text, language_of(code)))


def dates_and_names(text, code):
    language = language_of(code)
    return are_ranges_of(text, [*find_dates(text, language), *find_persons(text, language)], may_overlap=True)


def codes_and_terms(text, code):
    return str(protect(Passage(Content.of([text])), [GLOSSARY], pair_of(code, "fr"), False).content) == text


def message_markup(text, _):
    return "".join(p if isinstance(p, str) else p.spelling for p in read_markup([text], PRINTF)) == text


SCANNERS = memory_tokens, words, sentences, forms, numbers, dates_and_names, codes_and_terms, message_markup

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", errors="replace") as lines:
            for line in lines:
                for failed in (scanner for scanner in SCANNERS if not scanner(line.rstrip("\n"), "en")):
                    print(path.name, failed.__name__, ascii(line[:200]))
