"""The front matter of a Markdown page, in YAML or TOML. A reader sees its title and description; the rest is data."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from dragoman.formats.document import DocumentString
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.pieces import text_of

KEYS = ("title", "description", "sidebar_label")

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:(?s:.*?)\n)??)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML_FIELD = re.compile(
    rf"""(?m)^[ \t]*(?:{"|".join(KEYS)})[ \t]*=[ \t]*"""
    r"""((?s:"{3}.*?"{3,5}|'{3}.*?'{3,5})|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*')"""
)
_NOT_PRINTED = re.compile("[\x7f-\x9f\u2028\u2029\ufeff]")  # JSON takes these as they are, and YAML does not.
# Site generators read YAML 1.1, in which a plain value that does not look like this may be a number, a date or a truth.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_](?:(?!: | #)[^\x00-\x1f\[\]{}])*(?<![: ])")


class Field:
    """One value. Its quotes are a part of its spelling."""

    def __init__(self, text: str, start: int, end: int, value: str, language: str) -> None:
        self.start, self.end, self._unit = start, end, MarkupUnit[Any](value)
        self.string = DocumentString(text[start:end], kind=language, read=lambda: [self._unit], spell=self._spell)

    def _spell(self) -> str:
        if not self._unit.changed:
            return self.string.source
        value = text_of(self._unit.translation)
        if not _NOT_PRINTED.search(value) and self.string.source[0] not in "\"'" and _PLAIN.fullmatch(value):
            return value
        return _NOT_PRINTED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def read_front_matter(text: str) -> tuple[int, list[Field]]:
    """Where it ends, and its fields. What does not parse has none, as it may be text between two rules."""
    if (match := _FRONT_MATTER.match(text)) is None:
        return 0, []
    if not any(key in match[2] for key in KEYS):
        return match.end(), []
    language, find = ("yaml", _yaml_values) if match[1] == "---" else ("toml", _toml_values)
    offset = match.start(2)
    return match.end(), [
        Field(text, offset + start, offset + end, value, language) for start, end, value in find(match[2])
    ]


def _yaml_values(text: str) -> Iterator[tuple[int, int, str]]:
    from ruamel.yaml import YAML, MappingNode, ScalarNode, YAMLError  # slow to import

    try:
        root = YAML(typ="safe", pure=True).compose(text)
    except (YAMLError, RecursionError):
        return
    for key, node in root.value if isinstance(root, MappingNode) and not root.flow_style else ():
        start = node.start_mark.index
        spelling = text[start : node.end_mark.index].rstrip()
        # A value with a tag or an anchor is more than words, and an alias has the place of what it names.
        is_words = isinstance(node, ScalarNode) and str(node.tag).endswith(":str") and spelling[:1] not in "!&"
        if key.value in KEYS and is_words:
            yield start, start + len(spelling), node.value


def _toml_values(text: str) -> Iterator[tuple[int, int, str]]:
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return
    for match in _TOML_FIELD.finditer(re.split(r"(?m)^\[", text)[0]):
        try:
            ((key, value),) = tomllib.loads(match[0]).items()
        except tomllib.TOMLDecodeError:  # It is a line inside another string.
            continue
        if fields.get(key) == value:
            yield *match.span(1), value
