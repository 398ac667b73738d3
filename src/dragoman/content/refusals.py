"""The reasons for refusing a file whose cure is a flag at a terminal, and something else on the page."""

from dragoman.content.issues import Problem

_UNSUPPORTED = "Invalid request: file format not supported: "
_NAME_ENCODING = "name its encoding with --encoding"


def _problem(code: str, wording: str, terminal_cure: str, page_cure: str, page_opening: str = "") -> Problem:
    return Problem(code, wording, terminal_cure=terminal_cure, page_cure=page_cure, page_opening=page_opening)


NOT_TEXT = _problem(
    "not-text", "{0} is not a text file", f"if it is one, {_NAME_ENCODING}", "if it is one, save it as UTF-8"
)
BAD_CHARACTER = _problem(
    "bad-character", "{0}", "{1}, or name the encoding with --encoding", "{1}, or save it as UTF-8"
)
UNKNOWN_FORMAT = _problem(
    "unknown-format", "the format {0} is not known", "give --format one of {1}", "give one of {1}"
)
OTHER_FORMAT = _problem("other-format", "{0}", "give --format {1}", "give format={1}")
UNSUPPORTED_FORMAT = _problem(
    "unsupported-format",
    "{0}",
    "save it as one of {1}, or give --format {2}",
    "save it as one of {1}, or give format={2}",
    _UNSUPPORTED,
)
UNSUPPORTED_BYTES = _problem(
    "unsupported-bytes",
    "{0}",
    f"save it as one of {{1}}, or {_NAME_ENCODING}",
    "save it as one of {1}, or save it as UTF-8",
    _UNSUPPORTED,
)
OTHER_LANGUAGES = _problem("other-languages", "{0}", "check --from and --to", "check the two languages")
UNCLEAR_COLUMNS = _problem(
    "unclear-columns", "{0}", "{1}", "give it a header that names each of the two languages once"
)
_QUOTE_IT = "put text that holds the separator in quotes"
RAGGED_ROW = _problem("ragged-row", "{0}", f"{_QUOTE_IT}, or give --columns", _QUOTE_IT)
