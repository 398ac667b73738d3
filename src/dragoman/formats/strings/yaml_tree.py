"""YAML with the place of every value, built from the parser's events. An alias is counted, and never expanded."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from dragoman.formats.strings import yaml_scalars
from dragoman.formats.strings.rewriter import Rewriter
from dragoman.formats.strings.tree import MAX_DEPTH, TOO_DEEP, TreeNode

MAX_ALIASED_VALUES = 1_000_000

_PROPERTIES = re.compile(r"(?:[&!]\S*+(?:\s++|#.*+)*+)*+")  # an anchor and a tag
_BLOCK = re.compile(r"(?s).*\S[^\n]*+")
_STRING_TAGS = (None, "!", "tag:yaml.org,2002:str")
# Numbers, dates, truth values and Ruby's symbols. A capital shows that Yes and No are meant to be read.
_NOT_STRING = re.compile(
    r"|~|(?i:null|true|false|[-+]?\.inf|\.nan)|yes|no|on|off|:\S+|[-+.]?\d[\d_.:,eE+-]*|0[xo]\w+"
    r"|\d{4}-\d\d-\d\d[T ][\d:].*"
)


def parse_yaml(file: Rewriter) -> list[TreeNode]:
    """The root of each document."""
    try:
        return _YamlParser(file).documents()
    except MarkedYAMLError as error:
        place, cause = (error.problem_mark or error.context_mark).index, error.problem or error.context
    except ReaderError as error:
        place, cause = error.position, "a control character"
    except (AssertionError, ValueError, OverflowError):  # how ruamel.yaml refuses %YAML 1.3 and \U00110000
        place, cause = 0, "its version, or an escape in it, is not known"
    raise file.error(place, f"not valid YAML ({' '.join(str(cause).split())}); mend it")


class _YamlParser:
    def __init__(self, file: Rewriter) -> None:
        self._file = file
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(file.text)
        self._anchor_sizes: dict[str, int] = {}
        self._values = self._aliased_values = 0

    def documents(self) -> list[TreeNode]:
        return [self._node(event, 0, False) for event in self._events if isinstance(event, events.NodeEvent)]

    def _node(self, event: Any, depth: int, in_flow: bool) -> TreeNode:
        before = self._values
        self._values += 1
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        if event.anchor:
            self._anchor_sizes[event.anchor] = 1
        if isinstance(event, events.ScalarEvent):
            return self._scalar(event, in_flow)
        node = self._collection(event, depth + 1)
        if event.anchor:
            self._anchor_sizes[event.anchor] = self._values - before
        return node

    def _alias(self, event: Any) -> TreeNode:
        start = event.start_mark.index
        if event.anchor not in self._anchor_sizes:
            raise self._file.error(
                start, f"no anchor is named {event.anchor}; put a string that opens with * in quotes"
            )
        self._values += self._anchor_sizes[event.anchor]
        self._aliased_values += self._anchor_sizes[event.anchor]
        if self._aliased_values > MAX_ALIASED_VALUES:
            raise self._file.error(start, f"aliases expand to over {MAX_ALIASED_VALUES:,} values; use fewer")
        return TreeNode("list", start, event.end_mark.index)  # It has no value of its own.

    def _scalar(self, event: Any, in_flow: bool) -> TreeNode:
        text, end = self._file.text, event.end_mark.index
        properties = _PROPERTIES.match(text, event.start_mark.index, end)
        node = TreeNode("string", properties.end() if properties else end, end, event.value)
        if event.tag not in _STRING_TAGS or (not event.style and not event.tag and _NOT_STRING.fullmatch(event.value)):
            node.kind = "other"
        if event.style in ("|", ">") and (block := _BLOCK.match(text, node.start, end)):
            node.end, node.spell = block.end(), partial(yaml_scalars.block, source=event.value, spelling=block[0])
        elif event.style:
            node.spell = yaml_scalars.single_quoted if event.style == "'" else yaml_scalars.double_quoted
        else:
            node.spell = partial(yaml_scalars.plain, in_flow=in_flow)
        return node

    def _collection(self, opening: Any, depth: int) -> TreeNode:
        start, in_flow = opening.start_mark.index, bool(opening.flow_style)
        if depth > MAX_DEPTH:
            raise self._file.error(start, TOO_DEEP)
        node = TreeNode("mapping" if isinstance(opening, events.MappingStartEvent) else "list", start, start)
        while not isinstance(first := next(self._events), events.CollectionEndEvent):
            child = self._node(first, depth, in_flow)
            if node.kind == "mapping":
                name, child = child, self._node(second := next(self._events), depth, in_flow)
                child.name = name
                is_simple = self._file.text[name.end : name.end + 1] == ":" and name.start == first.start_mark.index
                if is_simple and not second.anchor:
                    child.separator = ", " if in_flow else "\n" + " " * first.start_mark.column
            node.children.append(child)
        node.end = first.end_mark.index
        return node
