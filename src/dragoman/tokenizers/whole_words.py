"""Whole words, as the classic tutorials use them. A word outside the list becomes UNKNOWN."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import regex

from dragoman.installation import require
from dragoman.languages import primary
from dragoman.tokenizers.base import SPECIAL_PIECES, UNKNOWN

WORD = regex.compile(r"\w+")
ELIDED = regex.compile(r"(\w+)['’](?=\w)")


class Words:
    def __init__(self, data: bytes) -> None:
        self._data = data
        stored = json.loads(data)
        self._language: str = stored["language"]
        self._lowercase: bool = stored["lowercase"]
        self._by_moses: bool = stored["split"] == "moses"
        self._elided = set(stored["elided"])
        self._words: list[str] = SPECIAL_PIECES + stored["words"]
        self._ids = {word: index for index, word in enumerate(stored["words"], len(SPECIAL_PIECES))}

    @classmethod
    def learn(cls, texts: Sequence[str], language: str, split: str, lowercase: bool, size: int, least: int) -> Self:
        """The `size` commonest words among those seen at least `least` times."""
        rules = {"language": language, "split": split, "lowercase": lowercase}
        splitter = cls(json.dumps(rules | {"words": [], "elided": []}).encode())
        counts = Counter(word for text in texts for word in splitter.split(text))
        words = [word for word, count in counts.most_common(size) if count >= least]
        # Splitting on non-word characters loses the apostrophe of "j'aime". Note the words that usually have one.
        apostrophes = Counter(word for text in texts for word in ELIDED.findall(text.lower() if lowercase else text))
        elided = [word for word in words if apostrophes[word] > counts[word] / 2]
        return cls(json.dumps(rules | {"words": words, "elided": elided}, ensure_ascii=False).encode())

    @cached_property
    def pieces(self) -> list[str]:
        return SPECIAL_PIECES + [f"▁{word}" for word in self._ids]

    def split(self, text: str) -> list[str]:
        words = self._moses[0].tokenize(text, escape=False) if self._by_moses else WORD.findall(text)
        return [word.lower() for word in words] if self._lowercase else list(words)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [[self._ids.get(word, UNKNOWN) for word in self.split(text)] for text in texts]

    def decode(self, ids: Sequence[int]) -> str:
        words = [self._words[index] for index in ids]
        if self._by_moses:
            return str(self._moses[1].detokenize(words, unescape=False))
        return "".join(word + ("'" if word in self._elided else " ") for word in words).rstrip("' ")

    def to_bytes(self) -> bytes:
        return self._data

    @cached_property
    def _moses(self) -> tuple[Any, Any]:
        require("a model with word_split=moses", "sacremoses")
        from sacremoses import MosesDetokenizer, MosesTokenizer  # slow to import

        language = primary(self._language)
        return MosesTokenizer(language), MosesDetokenizer(language)
