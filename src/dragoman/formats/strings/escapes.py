"""The backslash escapes that Android, Apple and Java have in common."""

import re
from collections.abc import Mapping

LINE_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
INVISIBLE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]"


def unescape(spelling: str, letters: Mapping[str, str]) -> str:
    """A backslash before anything but one of the `letters`, or a `u` and four digits, is dropped."""

    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else letters.get(escape[2], escape[2])

    return join_surrogates(re.sub(r"(?s)\\(?:[uU]([0-9a-fA-F]{4})|(.?))", character, spelling))


def escape(string: str, special: str, letters: Mapping[str, str], unicode_letter: str = "u") -> str:
    """The characters that match the pattern `special` get a backslash."""
    names = {character: letter for letter, character in letters.items()}

    def spelling(found: re.Match[str]) -> str:
        if found[0] in names or " " <= found[0] <= "~":
            return "\\" + names.get(found[0], found[0])
        digits = found[0].encode("utf-16-be").hex().upper()
        return "".join(f"\\{unicode_letter}{digits[at : at + 4]}" for at in range(0, len(digits), 4))

    return re.sub(special, spelling, string)


def join_surrogates(string: str) -> str:
    return string.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
