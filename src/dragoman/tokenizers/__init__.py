"""Text into token ids and back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dragoman.config import Settings
from dragoman.files import write_bytes
from dragoman.tokenizers.base import END, PAD, START, UNKNOWN, Tokenizer
from dragoman.tokenizers.marian import MarianPieces
from dragoman.tokenizers.subwords import Subwords
from dragoman.tokenizers.words import Words

__all__ = ["END", "FILES", "PAD", "START", "UNKNOWN", "Tokenizer", "Vocabulary"]

SUBWORDS, SOURCE_WORDS, TARGET_WORDS = "subwords.model", "source-words.json", "target-words.json"
SOURCE_PIECES, TARGET_PIECES, PIECE_LISTS = "source.spm", "target.spm", "pieces.json"
FILES = SUBWORDS, SOURCE_WORDS, TARGET_WORDS, SOURCE_PIECES, TARGET_PIECES, PIECE_LISTS


@dataclass(frozen=True)
class Vocabulary:
    """A tokenizer for each side. Our own subwords are joint: both sides are one and the same."""

    source: Tokenizer
    target: Tokenizer

    @classmethod
    def learn(
        cls,
        sample: Sequence[tuple[str, str]],
        languages: tuple[str, str],
        settings: Settings,
        symbols: Sequence[str],
        threads: int | None = None,
    ) -> Self:
        sides = [source for source, _ in sample], [target for _, target in sample]
        if settings.tokenizer == "words":
            rules = settings.word_split, settings.lowercase, settings.vocab_size, settings.min_frequency
            return cls(Words.learn(sides[0], languages[0], *rules), Words.learn(sides[1], languages[1], *rules))
        joint = Subwords.learn(sides[0] + sides[1], settings.tokenizer, settings.vocab_size, symbols, threads)
        return cls(joint, joint)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        if settings.tokenizer == "words":
            return cls(Words((folder / SOURCE_WORDS).read_bytes()), Words((folder / TARGET_WORDS).read_bytes()))
        if settings.tokenizer == "marian":
            lists = json.loads((folder / PIECE_LISTS).read_bytes())
            source = MarianPieces((folder / SOURCE_PIECES).read_bytes(), lists["source"], lists["prefix"])
            return cls(source, MarianPieces((folder / TARGET_PIECES).read_bytes(), lists["target"]))
        joint = Subwords((folder / SUBWORDS).read_bytes())
        return cls(joint, joint)

    def save(self, folder: Path) -> None:
        if self.source is self.target:
            write_bytes(folder / SUBWORDS, self.source.to_bytes())
        elif isinstance(self.source, MarianPieces):
            lists = {"source": self.source.pieces, "target": self.target.pieces, "prefix": self.source.prefix}
            write_bytes(folder / PIECE_LISTS, json.dumps(lists, ensure_ascii=False).encode())
            write_bytes(folder / SOURCE_PIECES, self.source.to_bytes())
            write_bytes(folder / TARGET_PIECES, self.target.to_bytes())
        else:
            write_bytes(folder / SOURCE_WORDS, self.source.to_bytes())
            write_bytes(folder / TARGET_WORDS, self.target.to_bytes())

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.source.pieces), len(self.target.pieces)
