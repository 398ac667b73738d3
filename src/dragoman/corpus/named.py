"""Public corpora that are known by name, such as `tatoeba:en-fr`: where their files are, and on what terms."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dragoman.corpus import download
from dragoman.corpus.request import Request
from dragoman.errors import DragomanError
from dragoman.languages import closeness, closest, parse

# manythings.org names its files in ISO 639-3. Any other language can be given by such a code.
_TATOEBA_CODES = """afr ara aze bel ben bul cat ces cmn dan deu ell est eus fin fra glg heb hin hrv hun ind isl ita jpn
kat kor lit lvs mal mar mkd nld nob pes pol por ron rus slk slv spa sqi srp swe tam tel tgl tha tur ukr urd vie zsm"""


class Name(NamedTuple):
    text: str
    first: str
    second: str
    subset: str  # the NAME in opus:NAME:en-fr
    address: str


Fetched = tuple[list[Path], Request]


def _tatoeba(name: Name, request: Request) -> Fetched:
    other = _beside_english(name)
    code = next(iter(closest(_TATOEBA_CODES.split(), other)), other)
    file = download.cached(f"{name.address}/{code}-eng.zip", f"tatoeba/{code}-eng.zip", request)
    return [file], replace(request, columns=("1", "2") if closeness("en", request.source_lang) else ("2", "1"))


def _multi30k(name: Name, request: Request) -> Fetched:
    _require(name, {name.first, name.second} <= {"en", "de", "fr", "cs"}, "en, de, fr and cs")
    stem = {"train": "train", "valid": "val", "test": "test_2016_flickr"}[request.part]
    files = [f"{stem}.{code}.gz" for code in (name.first, name.second)]
    return [download.cached(f"{name.address}/{file}", f"multi30k/{file}", request) for file in files], request


def _iwslt2017(name: Name, request: Request) -> Fetched:
    other = _beside_english(name)
    _require(name, other in ("ar", "de", "fr", "ja", "ko", "zh"), "English with ar, de, fr, ja, ko or zh")
    file = f"{name.first}-{name.second}.zip"
    return [download.cached(f"{name.address}/{name.first}/{name.second}/{file}", f"iwslt2017/{file}", request)], request


def _hansards(name: Name, request: Request) -> Fetched:
    _require(name, {name.first, name.second} == {"en", "fr"}, "en and fr")
    if request.part == "valid":
        request.tell(f"{name.text}: reading the test part, as it has no valid part")
    part = "training" if request.part == "train" else "testing"
    files = [f"hansard.36.r2001-1a.{chamber}.debates.{part}.tar" for chamber in ("house", "senate")]
    paths = [download.cached(f"{name.address}/{file}", f"hansards/{file}", request) for file in files]
    return paths, replace(request, encoding="latin-1")


def _opus(name: Name, request: Request) -> Fetched:
    first, second = sorted((name.first, name.second))
    file = f"opus/{name.subset}/{first}-{second}.txt.zip"
    query = f"{name.address}/?corpus={name.subset}&source={first}&target={second}&preprocessing=moses&version=latest"
    return [download.cached(query, file, request, listing=True)], request


class Publisher(NamedTuple):
    fetch: Callable[[Name, Request], Fetched]
    address: str
    credit: str


PUBLISHERS = {
    "tatoeba": Publisher(
        _tatoeba,
        "https://www.manythings.org/anki",
        "by the contributors to tatoeba.org, as selected by manythings.org; CC BY 2.0",
    ),
    "multi30k": Publisher(
        _multi30k,
        "https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw",
        "by Elliott et al. (2016, 2017); for research and education only",
    ),
    "iwslt2017": Publisher(
        _iwslt2017,
        "https://huggingface.co/datasets/IWSLT/iwslt2017/resolve/main/data/2017-01-trnted/texts",
        "by TED and WIT3; CC BY-NC-ND 3.0, so not for commercial use",
    ),
    "hansards": Publisher(
        _hansards,
        "https://www.isi.edu/natural-language/download/hansard",
        "debates of the 36th Parliament of Canada, aligned at USC ISI; no licence is stated",
    ),
    "opus": Publisher(
        _opus,
        "https://opus.nlpl.eu/opusapi",
        "from OPUS (opus.nlpl.eu); each corpus has its own terms, in the README and LICENSE of its archive",
    ),
}


def is_name(text: str) -> bool:
    """Two letters or more before the colon, since one is a Windows drive."""
    publisher, colon, _ = text.partition(":")
    return bool(colon) and len(publisher) > 1 and publisher.isalnum()


def fetch(text: str, request: Request) -> Fetched:
    """The files of a named corpus, downloaded if need be, and the request as they have to be read."""
    publisher, name = _parse(text)
    if not any(all(map(_means, order, request.languages)) for order in (name[1:3], name[2:0:-1])):
        raise DragomanError(f"{text} is not a corpus for {request.direction}; check the name, --from and --to")
    request.tell(f"{text}: {publisher.credit}")
    return publisher.fetch(name, replace(request, columns=None, encoding=None))


def _parse(text: str) -> tuple[Publisher, Name]:
    key, *subset, pair = text.split(":")
    codes = pair.split("-")
    key = key.lower()
    well_formed = len(codes) == 2 and len(subset) == (key == "opus") and all(map(_is_word, (*subset, *codes)))
    if key not in PUBLISHERS or not well_formed:
        forms = ", ".join(f"{known}:{'NAME:' * (known == 'opus')}en-fr" for known in PUBLISHERS)
        raise DragomanError(f"{text} is neither a file nor the name of a corpus; names are written {forms}")
    first, second = codes if key in ("opus", "tatoeba") else (parse(code).language for code in codes)
    return PUBLISHERS[key], Name(text, first, second, "".join(subset), PUBLISHERS[key].address)


def _means(code: str, wanted: str) -> bool:
    return bool(closest([code], wanted))


def _is_word(text: str) -> bool:
    """Safe in an address and as a folder's name."""
    return text.isascii() and text[:1].isalnum() and all(letter.isalnum() or letter in "._-" for letter in text)


def _beside_english(name: Name) -> str:
    others = [code for code in (name.first, name.second) if not closeness(code, "en")]
    _require(name, len(others) == 1, "English with one other language")
    return others[0]


def _require(name: Name, condition: bool, offered: str) -> None:
    if not condition:
        raise DragomanError(f"there is no {name.text}; that corpus has {offered}")
