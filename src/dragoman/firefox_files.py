"""The files of one of Firefox's models, by the names that Mozilla gives them."""

import gzip
import zlib
from pathlib import Path
from typing import NamedTuple, Self

METADATA = "metadata.json"  # It has the `sourceLanguage` and the `targetLanguage`.


class FirefoxFiles(NamedTuple):
    model: bytes
    source_vocabulary: bytes
    target_vocabulary: bytes  # most often the same
    shortlist: bytes | None

    @classmethod
    def read(cls, folder: Path) -> Self:
        """They may be gzipped, as they are published. Raises a ValueError that says what is amiss."""
        model, shared = _read(folder, "model.*.bin"), _read(folder, "vocab*.spm")
        source, target = (_read(folder, f"{side}vocab*.spm") or shared for side in ("src", "trg"))
        if not model:
            raise ValueError("it has no model.*.bin")
        if not (source and target):
            raise ValueError("it has no vocab.*.spm, nor both srcvocab.*.spm and trgvocab.*.spm")
        return cls(model, source, target, _read(folder, "lex*.bin"))

    def named(self, pair: str = "") -> dict[str, bytes]:
        """By their names. `pair` is the two languages' codes in one word, such as `deen`."""
        pair = pair and f".{pair}"
        files = {f"model{pair}.intgemm.alphas.bin": self.model}
        if self.source_vocabulary == self.target_vocabulary:
            files[f"vocab{pair}.spm"] = self.source_vocabulary
        else:
            files |= {f"srcvocab{pair}.spm": self.source_vocabulary, f"trgvocab{pair}.spm": self.target_vocabulary}
        return files | ({f"lex.50.50{pair}.s2t.bin": self.shortlist} if self.shortlist else {})


def find_files(folder: Path, pattern: str = "model.*.bin") -> list[Path]:
    """The files of that pattern or, if there are none, the gzipped ones."""
    return sorted(folder.glob(pattern)) or sorted(folder.glob(f"{pattern}.gz"))


def _read(folder: Path, pattern: str) -> bytes | None:
    if not (found := find_files(folder, pattern)):
        return None
    if len(found) > 1:
        raise ValueError(f"it has both {found[0].name} and {found[1].name}, where one model has one such file")
    try:
        return gzip.decompress(found[0].read_bytes()) if found[0].suffix == ".gz" else found[0].read_bytes()
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise ValueError(f"{found[0].name} is cut off or damaged") from None
