"""What JSON and YAML have in common: mappings, lists and scalars, each with its place in the text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

MAX_DEPTH = 100
TOO_DEEP = f"nested more than {MAX_DEPTH} deep; flatten it"


@dataclass(slots=True)
class TreeNode:
    kind: Literal["mapping", "list", "string", "other"]
    start: int
    end: int
    string: str = ""
    spell: Callable[[str], str] = str
    children: list["TreeNode"] = field(default_factory=list)
    name: "TreeNode | None" = None  # its key, in a mapping
    separator: str | None = None  # what would stand between it and a copy; None if it cannot be copied

    @property
    def key(self) -> str:
        return self.name.string if self.name else ""

    def get(self, key: str) -> "TreeNode | None":
        return next((child for child in self.children if child.name and child.key == key), None)

    def string_at(self, key: str) -> str | None:
        child = self.get(key)
        return child.string if child and child.kind == "string" else None

    def leaves(self) -> Iterator["TreeNode"]:
        if self.kind in ("string", "other"):
            yield self
        for child in self.children:
            yield from child.leaves()
