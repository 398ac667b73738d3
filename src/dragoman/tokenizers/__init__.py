"""Text into token ids and back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from dragoman.config import Settings
from dragoman.files import write_bytes
from dragoman.tokenizers.base import END, PAD, START, UNKNOWN, Tokenizer
from dragoman.tokenizers.published import PublishedPieces
from dragoman.tokenizers.subwords import Subwords
from dragoman.tokenizers.whole_words import Words

__all__ = ["END", "FILES", "PAD", "PIECE_LISTS", "START", "UNKNOWN", "Prompt", "Tokenizer", "Vocabulary"]

SUBWORDS, SOURCE_WORDS, TARGET_WORDS = "subwords.model", "source-words.json", "target-words.json"
SOURCE_PIECES, TARGET_PIECES, PIECE_LISTS = "source.spm", "target.spm", "pieces.json"
FILES = SUBWORDS, SOURCE_WORDS, TARGET_WORDS, SOURCE_PIECES, TARGET_PIECES, PIECE_LISTS


class Prompt(NamedTuple):
    """How an engine asks a model for a direction."""

    source: tuple[int, ...] = ()  # Each source opens with these tokens,
    target: tuple[int, ...] = ()  # and each target with these.
    never_written: tuple[int, ...] = (PAD, UNKNOWN, START)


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
        tags: Sequence[str] = (),
    ) -> Self:
        sides = [source for source, _ in sample], [target for _, target in sample]
        if settings.tokenizer == "words":
            rules = settings.word_split, settings.lowercase, settings.vocab_size, settings.min_frequency
            return cls(Words.learn(sides[0], languages[0], *rules), Words.learn(sides[1], languages[1], *rules))
        joint = Subwords.learn(sides[0] + sides[1], settings.tokenizer, settings.vocab_size, symbols, threads, tags)
        return cls(joint, joint)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        if settings.tokenizer == "words":
            return cls(Words((folder / SOURCE_WORDS).read_bytes()), Words((folder / TARGET_WORDS).read_bytes()))
        if settings.is_published:
            lists = json.loads((folder / PIECE_LISTS).read_bytes())
            tags = lists["tags"] if "tags" in lists else [lists["prefix"]]  # Format 1 has the second.
            source = PublishedPieces(_read(folder / SOURCE_PIECES), lists["source"], tags)
            if "target" not in lists:
                return cls(source, source)
            return cls(source, PublishedPieces(_read(folder / TARGET_PIECES), lists["target"], tags))
        joint = Subwords(_read(folder / SUBWORDS))
        return cls(joint, joint)

    def save(self, folder: Path) -> None:
        if isinstance(self.source, PublishedPieces):
            lists = {"source": self.source.pieces, "tags": sorted(self.source.tags)}
            write_bytes(folder / SOURCE_PIECES, self.source.to_bytes())
            if self.target is not self.source:
                lists["target"] = self.target.pieces
                write_bytes(folder / TARGET_PIECES, self.target.to_bytes())
            write_bytes(folder / PIECE_LISTS, json.dumps(lists, ensure_ascii=False).encode())
        elif self.source is self.target:
            write_bytes(folder / SUBWORDS, self.source.to_bytes())
        else:
            write_bytes(folder / SOURCE_WORDS, self.source.to_bytes())
            write_bytes(folder / TARGET_WORDS, self.target.to_bytes())

    def prompt(self, source_prefix: str, target_tag: str) -> Prompt:
        def ids(side: Tokenizer, text: str) -> tuple[int, ...]:
            if not text:
                return ()
            return tuple(side.encode_prompt(text) if isinstance(side, PublishedPieces) else [side.pieces.index(text)])

        return Prompt(ids(self.source, source_prefix), ids(self.target, target_tag))

    def can_read(self, text: str) -> bool:
        return UNKNOWN not in self.source.encode([text])[0]

    def can_copy(self, text: str) -> bool:
        """Whether the model has the pieces both to read the text and to write it again, character for character."""
        sides = [self.source] if self.source is self.target else [self.source, self.target]
        return all(side.decode(side.encode([text])[0]) == text for side in sides)

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.source.pieces), len(self.target.pieces)


def _read(path: Path) -> bytes:
    """SentencePiece takes no bytes for no model, and fails only when it is first used."""
    if not (data := path.read_bytes()):
        raise ValueError(f"{path.name} is empty")
    return data
