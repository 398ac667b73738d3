"""An apostrophe keeps a spreadsheet from running a cell of a CSV or TSV file as a formula."""

import re

# A spreadsheet drops the quotes around a cell. And apostrophes that were there before must outlast `unescape`.
_FORMULA = re.compile(r"""['"\s]*[=+\-@＝＋－＠]""")


def escape(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
