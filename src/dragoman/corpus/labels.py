"""Which of a set of labels (a header's cells, a record's keys, a unit's languages) name the source and the target."""

import re
from collections.abc import Sequence
from functools import lru_cache

from dragoman import languages
from dragoman.content.refusals import UNCLEAR_COLUMNS
from dragoman.corpus.request import Request, UnsuitableError
from dragoman.errors import DragomanError

ROLES = (
    {"source", "src", "original", "input", "front", "term", "msgid"},
    {"target", "tgt", "trg", "translation", "translated", "output", "back", "reference", "msgstr"},
)
_FILLER = re.compile(r"texts?|sentences?|words?|phrases?|segments?|terms?|strings?|column")
_LONGEST_LABEL = 40
# Indonesian and Norwegian, but far more often the head of a column of numbers.
_COUNTERS = {"id", "no"}


def pick(labels: Sequence[str], request: Request, name: str) -> tuple[int, int] | None:
    """The positions of the source and the target, if both are there. --columns comes first."""
    if request.columns:
        source, target = (position(column, labels) for column in request.columns)
        return None if source is None or target is None else (source, target)
    return recognise(labels, request, name)


def position(column: str, labels: Sequence[str]) -> int | None:
    """Where one half of --columns points."""
    if column.isdecimal():
        return int(column) - 1 if 0 < int(column) <= len(labels) else None
    return next((at for at, label in enumerate(labels) if label.strip().casefold() == column.casefold()), None)


def recognise(labels: Sequence[str], request: Request, name: str) -> tuple[int, int] | None:
    """The positions that the labels themselves give: by language where they can, or else by role."""
    meanings = [_meaning(label, request.languages) for label in labels]
    # Beside two languages, a column called "source" says where a sentence came from.
    by_role = len(languages_among(labels, request)) < 2 or request.source_lang == request.target_lang
    found = []
    for side, (wanted, other) in enumerate((request.languages, request.languages[::-1])):
        scores = [
            _claim(code, wanted, other) if code and wanted != other else 0.5 * (by_role and role == side)
            for code, role in meanings
        ]
        best = max(scores, default=0)
        found.append([at for at, score in enumerate(scores) if score == best > 0])
    if not all(found) or found[0] == found[1]:
        return None
    for wanted, rivals in zip(request.languages, found, strict=True):
        if len(rivals) > 1 and not request.columns:
            raise UNCLEAR_COLUMNS.error(
                f"{name}: {' and '.join(labels[at].strip() for at in rivals)} could each be the {wanted} side",
                "give --from and --to with their regions, or choose with --columns",
            )
    return found[0][0], found[1][0]


def languages_among(labels: Sequence[str], request: Request) -> set[languages.LanguageTag]:
    codes = (_meaning(label, request.languages)[0] for label in labels)
    return {languages.parse(code) for code in codes if code}


def contradict(labels: Sequence[str], request: Request) -> bool:
    """Whether one of the labels of a source and a target names the language of the other side."""
    codes = (_meaning(label, request.languages)[0] for label in labels)
    sides = zip(codes, request.languages, request.languages[::-1], strict=True)
    return any(code and _claim(code, other, own) and not _claim(code, own, other) for code, own, other in sides)


def not_found(labels: Sequence[str], request: Request, where: str, cure: str) -> DragomanError:
    wanted = " and ".join(request.columns or request.languages)
    held = ", ".join(" ".join(label.split())[:_LONGEST_LABEL] for label in labels[:12] if label.strip())
    return UNCLEAR_COLUMNS.error(
        f"{where} has {held or 'nothing'}, where {wanted} are wanted", cure, kind=UnsuitableError
    )


def _claim(code: str, wanted: str, other: str) -> int:
    """From en to en-GB, a column called en-GB is not the source, though it is a variety of it."""
    score = languages.closeness(code, wanted)
    return score if score >= languages.closeness(code, other) else 0


@lru_cache(maxsize=4096)
def _meaning(label: str, spoken: tuple[str, str]) -> tuple[str | None, int | None]:
    """The language and the role in a label such as `fr-CA`, `text_en`, `English (US)` or `Target sentence`."""
    label = label.strip().casefold()
    if len(label) > _LONGEST_LABEL or label.endswith((".", "?", "!")):
        return None, None
    if code := _language(label, spoken):
        return code, None
    words = re.findall(r"[^\s_/()\[\]:.\"-]+", label)
    role = next((side for word in words for side in (0, 1) if word in ROLES[side]), None)
    rest = [word for word in words if not _FILLER.fullmatch(word) and not any(word in names for names in ROLES)]
    if not rest:
        return None, role
    code = _language((" " if " ".join(rest) in label else "-").join(rest), spoken)  # "it is" is not it-IS
    if not code and (bracketed := re.fullmatch(r"(.+?)\s*[(\[](.+)[)\]]", label)):
        code = _with_variety(bracketed[1], bracketed[2], spoken)
    return code, role if code else None


def _with_variety(name: str, variety: str, spoken: tuple[str, str]) -> str | None:
    """`French (fr-CA)`, `English (US)` or `French (Canada)`."""
    if not (code := _language(name, spoken)):
        return None
    if languages.closeness(variety, code):
        return variety
    return f"{code}-{variety}" if len(variety) == 2 else code


def _language(label: str, spoken: tuple[str, str]) -> str | None:
    if any(languages.closeness(label, code) for code in spoken):
        return label
    # Hundreds of short words are some language's three-letter code, so only two letters count for other languages.
    if re.fullmatch(r"[a-z]{2}([-_].+)?", label) and label not in _COUNTERS and languages.is_known(label):
        return label
    return languages.code_of(label, spoken)
