"""Writes a YAML string in the style of the one that it replaces, or else, if that cannot hold it, in double quotes."""

import json
import re

_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN = re.compile(r"[^\W\d](?:[^\n:#]|:(?=\S)|(?<=\S)#)*+(?<!\s)")
_FLOW_SIGNS = re.compile(r"[,\[\]{}:?]")
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}  # in YAML 1.1, which Ruby reads


def double_quoted(string: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(string, ensure_ascii=False))


def single_quoted(string: str) -> str:
    if "\n" in string or _UNPRINTABLE.search(string):
        return double_quoted(string)
    return "'" + string.replace("'", "''") + "'"


def plain(string: str, in_flow: bool) -> str:
    is_safe = _PLAIN.fullmatch(string) and string.lower() not in _KEYWORDS and not _UNPRINTABLE.search(string)
    return string if is_safe and not (in_flow and _FLOW_SIGNS.search(string)) else double_quoted(string)


def block(string: str, source: str, spelling: str) -> str:
    """`spelling` is that of the `source`, from its `|` or `>` to the end of its last line of text."""
    header, _, body = spelling.partition("\n")
    text, is_folded = string.rstrip("\n"), header.startswith(">")
    has_same_end = string[len(text) :] == source[len(source.rstrip("\n")) :]
    # White space at the start of a line would change the indentation, or the folding.
    is_indented = re.search(r"(?m)^ " if is_folded else r"\A\s", text) or re.match(r"\s", source) or text[:1] == "\n"
    if not text.strip() or not has_same_end or is_indented or _UNPRINTABLE.search(text):
        return double_quoted(string) + header.lstrip("|>+-123456789")
    indent = body[: len(body) - len(body.lstrip(" "))]
    lines = (re.sub("\n+", "\\g<0>\n", text) if is_folded else text).split("\n")
    return "\n".join([header, *(line and indent + line for line in lines)])
