"""What a long run has translated so far, so that a run which was stopped goes on from there.

A journal holds the user's text. It lies in a folder that only they can read, and is deleted when its run is done.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, replace
from pathlib import Path

from dragoman.content import Code, Content
from dragoman.content.passages import Match, Passage, TranslatedSentence
from dragoman.files import cache_folder
from dragoman.translator.pipeline import Pipeline

KEPT_SECONDS = 7 * 86_400  # for a run that is never taken up again
VERSION = 1  # Raise it when what is stored changes, and older journals are passed over.


class Journal:
    """Translations, by a checksum of all that they depend on. A run does without one that it cannot read or write."""

    def __init__(self, path: Path) -> None:
        self._path, self._unsaved = path, dict[bytes, Passage]()

    def translator(
        self, pipeline: Pipeline, beam: int | None, warn: Callable[[str], None] | None
    ) -> Callable[..., list[Passage]]:
        """A function like `Pipeline.translate_passages`, which asks the pipeline only for what the journal lacks."""
        settings = _checksum(VERSION, beam, _settings_of(pipeline))

        def translate(passages: Sequence[Passage], assess: bool = False) -> list[Passage]:
            self.save()  # only now, so that a run of one batch stores nothing
            keys = [_checksum(settings, assess, *_identity(passage)) for passage in passages]
            asked = dict(zip(keys, passages, strict=True))
            known = self._read(asked)
            new = {key: passage for key, passage in asked.items() if key not in known}
            translated = pipeline.translate_passages(list(new.values()), beam, assess=assess)
            self._unsaved = dict(zip(new, translated, strict=True))
            results = list(map((known | self._unsaved).__getitem__, keys))
            if warn:
                for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
                    warn(warning)
            return results

        return translate

    def save(self) -> None:
        """Stores the last batch, less its failures: the user may have stopped the run to mend their cause."""
        rows = [(key, _to_json(passage)) for key, passage in self._unsaved.items() if not passage.has_failed]
        self._unsaved = {}
        if not rows:
            return
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS passages (key BLOB PRIMARY KEY, translation TEXT)")
                database.executemany("INSERT OR REPLACE INTO passages VALUES (?, ?)", rows)

    def delete(self) -> None:
        for path in self._path, self._path.with_name(f"{self._path.name}-journal"):  # The second is SQLite's.
            with suppress(OSError):
                path.unlink()

    def _read(self, asked: Mapping[bytes, Passage]) -> dict[bytes, Passage]:
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=rw", uri=True)) as database:
                query = "SELECT translation FROM passages WHERE key = ?"
                return {
                    key: _from_json(text, asked[key]) for key in asked for (text,) in database.execute(query, [key])
                }
        except sqlite3.OperationalError:  # There is none yet, or another run is writing to it.
            return {}
        except (sqlite3.Error, ValueError, TypeError):
            self.delete()
            return {}


@contextmanager
def open_journal(source: Path, *target_langs: str) -> Iterator[Journal]:
    """That of a file or folder, into those languages. It stays behind only if the block is left by an exception."""
    folder = cache_folder().absolute() / "stopped-runs"
    with suppress(OSError):
        for old in [path for path in folder.iterdir() if time.time() - path.stat().st_mtime > KEPT_SECONDS]:
            old.unlink()
    journal = Journal(folder / _checksum(str(source.resolve()), sorted(target_langs)).hex())
    try:
        yield journal
    except BaseException:
        journal.save()
        raise
    journal.delete()


def _settings_of(pipeline: Pipeline) -> object:
    """All of a pipeline that a translation depends on."""
    backend = pipeline.backend
    files = [(stat.st_size, stat.st_mtime_ns) for stat in (path.stat() for path in backend.files() if path.exists())]
    tables = pipeline.glossary.entries, pipeline.memory.checksum()
    return (
        backend.name,
        backend.source,
        backend.target,
        files,
        tables,
        pipeline.numbers,
        pipeline.formality,
        pipeline.background,
    )


def _identity(passage: Passage) -> tuple[object, ...]:
    return passage.content.identity, passage.context, passage.curly, passage.before, passage.surroundings


def _checksum(*values: object) -> bytes:
    return hashlib.sha256(ascii(values).encode()).digest()[:16]


def _to_json(passage: Passage) -> str:
    codes = [(at, code.kind, code.key, code.spelling, code.is_ordered) for at, code in passage.content.codes]
    sentences = [astuple(sentence)[:-1] for sentence in passage.sentences]  # The last field is only for calibrating.
    return json.dumps([passage.content.text, codes, passage.matches, sentences, passage.warnings])


def _from_json(stored: str, source: Passage) -> Passage:
    """A document's codes are the source's own objects again. Any other was found in the text."""
    text, codes, matches, sentences, warnings = json.loads(stored)
    judged = (TranslatedSentence(*fields) for fields in sentences)
    own = {(code.kind, code.key): code for _, code in source.content.codes if not code.is_inline}
    placed = (
        (at, own.get((kind, key)) or Code(kind, key, spelling, is_inline=True, is_ordered=is_ordered))
        for at, kind, key, spelling, is_ordered in codes
    )
    return Passage(
        Content(text, tuple(placed)),
        matches=[match and Match(*match) for match in matches],
        sentences=[replace(sentence, match=sentence.match and Match(*sentence.match)) for sentence in judged],
        warnings=warnings,
    )
