"""JSON with the place of every value, which `json` does not give. Comments and trailing commas are allowed."""

import json
import re
from functools import partial

from dragoman.formats.strings.rewriter import Rewriter
from dragoman.formats.strings.tree import MAX_DEPTH, TOO_DEEP, TreeNode

_SPACE = re.compile(r"(?:[ \t\n]++|//.*+|(?s:/\*.*?\*/))*+")
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]{0,999})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_DECODER = json.JSONDecoder()


def parse_json(file: Rewriter) -> TreeNode:
    return _JsonParser(file).document()


class _JsonParser:
    def __init__(self, file: Rewriter) -> None:
        self._file, self._text, self._position = file, file.text, 0
        is_escaped = file.text.isascii() and re.search(r"\\u(?!00[0-7])", file.text) is not None
        self._spell = partial(json.dumps, ensure_ascii=is_escaped)

    def document(self) -> TreeNode:
        root = self._value(0)
        self._expect(not self._next(), "the end of the file")
        return root

    def _next(self) -> str:
        """The next sign, after any white space and comments."""
        if space := _SPACE.match(self._text, self._position):
            self._position = space.end()
        return self._text[self._position : self._position + 1]

    def _take(self, sign: str) -> bool:
        is_there = self._next() == sign
        self._position += is_there
        return is_there

    def _expect(self, is_there: bool, what: str) -> None:
        if not is_there:
            raise self._file.error(self._position, f"not valid JSON, as {what} should come here; mend it")

    def _value(self, depth: int) -> TreeNode:
        sign, start = self._next(), self._position
        if sign == '"':
            return self._string()
        if sign in ("{", "["):
            return self._collection(sign, depth + 1)
        literal = _LITERAL.match(self._text, start)
        self._expect(literal is not None, "a value")
        self._position = literal.end() if literal else start
        return TreeNode("other", start, self._position, self._text[start : self._position])

    def _string(self) -> TreeNode:
        start = self._position
        try:
            string, self._position = _DECODER.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            cure = 'close it on its line, and write \\" for a quote, \\\\ for a backslash and \\t for a tab'
            raise self._file.error(error.pos, f"not a valid JSON string; {cure}") from None
        return TreeNode("string", start, self._position, string, self._spell)

    def _collection(self, opening: str, depth: int) -> TreeNode:
        if depth > MAX_DEPTH:
            raise self._file.error(self._position, TOO_DEEP)
        node = TreeNode("mapping" if opening == "{" else "list", self._position, self._position)
        closing = "}" if opening == "{" else "]"
        self._position += 1
        while not self._take(closing):
            node.children.append(self._member(depth) if opening == "{" else self._value(depth))
            self._expect(self._take(",") or self._next() == closing, f"a comma or {closing}")
        node.end = self._position
        return node

    def _member(self, depth: int) -> TreeNode:
        self._expect(self._next() == '"', "a name in double quotes")
        name = self._string()
        self._expect(self._take(":"), "a colon")
        node = self._value(depth)
        node.name = name
        has_comment_before_comma = self._next() == "," and self._text[node.end : self._position].strip()
        node.separator = None if has_comment_before_comma else "," + self._file.space_before(name.start)
        return node
