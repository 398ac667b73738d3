"""Qt has plural rules of its own, older than CLDR's, and knows a form only by its place."""

from dragoman.formats.messages.plurals import ANY_COUNT
from dragoman.languages import parse

# A number for each form, in Qt's order
_SAMPLES = {
    "47": "bi bo dz fa fj gn hu id ja jv ko ms my na om su th tr tt vi yo za zh",
    "1 3 47": "be bs cs hr pl ro ru sk sr uk",
    "1 2 47": "dv ga gv ik iu mi mk sa se sm",
    "1 47 0": "lv",
    "1 47 10": "lt",
    "1 2 3 47": "gd sl",
    "1 3 11 47": "mt",
    "0 1 2 6 47": "cy",
    "0 1 2 3 47 100": "ar",
}


def numerus_samples(language: str) -> list[str]:
    code = parse(language).language
    return next((samples.split() for samples, codes in _SAMPLES.items() if code in codes.split()), ["1", ANY_COUNT])
