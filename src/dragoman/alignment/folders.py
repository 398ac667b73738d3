"""Which file of one folder is the translation of which in another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from pathlib import Path, PurePath

import numpy as np

from dragoman import languages
from dragoman.alignment.bags import Bags
from dragoman.alignment.reading import AlignableFile
from dragoman.corpus.entry import COMPRESSIONS
from dragoman.formats.table import FORMATS

MOST_HOLDERS = 50  # files; a commoner word tells none from another

_REGION = re.compile(r"(?<![A-Za-z])([a-z]{2,3})[-_](?:r?[A-Z]{2}|Han[st]|Latn|Cyrl)(?![A-Za-z])")


def documents_in(folder: Path, other: Path, language: str) -> list[Path]:
    """Without hidden files, and without the `other` folder, if it lies inside. In one folder, the names must tell."""
    here, there = folder.resolve(), other.resolve()
    found = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if any(part.startswith((".", "~$")) for part in name.parts) or not path.is_file():
            continue
        suffix = _uncompressed(name).suffix.lower()
        if suffix not in FORMATS and not _names(suffix[1:], language):
            continue
        if here == there:
            found += [path] * any(_names(word, language) for word in _words(name))
        elif not (there.is_relative_to(here) and (here / name).is_relative_to(there)):
            found.append(path)
    return found


def pair_by_name(
    sources: Sequence[Path], targets: Sequence[Path], roots: tuple[Path, Path], codes: tuple[str, str]
) -> list[tuple[Path, Path]]:
    """guide/intro_en.md goes with guide/intro.fr.md or, failing that, with guide/intro.docx."""
    pairs: dict[Path, Path] = {}
    for by_suffix in True, False:
        named: dict[tuple[str, ...], tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
        taken = {*pairs, *pairs.values()}
        for side, (paths, root) in enumerate(zip((sources, targets), roots, strict=True)):
            for path in (path for path in paths if path not in taken):
                name = _uncompressed(path.relative_to(root))
                words = _words(name if by_suffix else name.with_suffix(""))
                key = tuple(word for word in words if not any(_names(word, code) for code in codes))
                named[key][side].append(path)
        pairs |= {own[0]: other[0] for own, other in named.values() if len(own) == len(other) == 1}
    return sorted(pairs.items())


def pair_by_content(
    sources: Sequence[AlignableFile], targets: Sequence[AlignableFile]
) -> Iterator[tuple[AlignableFile, AlignableFile]]:
    """For files whose names were translated too: those that share the most rare names, numbers and cognates."""
    files = [*sources, *targets]
    words = [set(bags.ids.tolist()) for bags in Bags.of(*([it.text for it in file.sentences] for file in files))]
    shared = set().union(*words[: len(sources)]) & set().union(*words[len(sources) :])
    holders: dict[int, list[int]] = defaultdict(list)
    for number, own in enumerate(words):
        for word in own & shared:
            holders[word].append(number)
    products = np.zeros((len(files), len(files)), np.float32)
    for group, count in Counter(tuple(group) for group in holders.values() if len(group) <= MOST_HOLDERS).items():
        products[np.ix_(group, group)] += count * log((len(files) + 1) / len(group)) ** 2
    norms = np.sqrt(products.diagonal()) + 1e-9
    sizes = np.log([len(file.sentences) + 5 for file in files])
    likeness = (products / np.outer(norms, norms) + 0.01) * np.exp(-np.abs(sizes - sizes[:, None]) / 2)
    likeness = likeness[: len(sources), len(sources) :]
    for _ in range(min(likeness.shape)):
        source, target = np.unravel_index(likeness.argmax(), likeness.shape)
        likeness[source] = likeness[:, target] = -1
        yield sources[source], targets[target]


def _uncompressed(name: PurePath) -> PurePath:
    return name.with_suffix("") if name.suffix.lower() in COMPRESSIONS else name


def _words(name: PurePath) -> list[str]:
    return re.findall(r"[^\W_]+", _REGION.sub(r"\1", str(name)).casefold())


def _names(word: str, language: str) -> bool:
    """Whether it is a code or a name of the language."""
    code = (len(word) > 3 and languages.code_of(word, (language,))) or word
    return bool(languages.closeness(code, languages.primary(language)))
