"""The glossaries that clients make, in an SQLite file, which several servers may share."""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from dragoman.server import limits
from dragoman.server.deepl.parameters import Dictionary, within_limits

VERSION = 1
QUOTA_EXCEEDED = 456  # DeepL's own status

Languages = tuple[str, str]
Description = dict[str, Any]  # of a glossary, as `/v3/glossaries` gives it

_PAGE_BYTES = 4096
_TABLES = f"""
    PRAGMA page_size = {_PAGE_BYTES};
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS glossaries (id TEXT PRIMARY KEY, owner TEXT, name TEXT, created TEXT);
    CREATE TABLE IF NOT EXISTS dictionaries (
        glossary TEXT REFERENCES glossaries ON DELETE CASCADE, source TEXT, target TEXT, count INTEGER, terms TEXT,
        PRIMARY KEY (glossary, source, target)
    );
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


@dataclass(frozen=True)
class Glossaries:
    """Those of one owner, within one transaction. The empty owner has them all."""

    database: sqlite3.Connection
    owner: str

    def listed(self) -> list[Description]:
        rows = self.database.execute("SELECT id FROM glossaries WHERE ? IN ('', owner) ORDER BY rowid", [self.owner])
        return [self.described(glossary) for (glossary,) in rows.fetchall()]

    def described(self, glossary: str) -> Description:
        """Another owner's glossary is refused in the same words as one that does not exist."""
        query = "SELECT name, created FROM glossaries WHERE id = ? AND ? IN ('', owner)"
        if not (row := self.database.execute(query, [glossary, self.owner]).fetchone()):
            raise HTTPException(404, "There is no glossary with that glossary_id for this key")
        query = "SELECT source, target, count FROM dictionaries WHERE glossary = ? ORDER BY rowid"
        dictionaries = [
            {"source_lang": source, "target_lang": target, "entry_count": count}
            for source, target, count in self.database.execute(query, [glossary])
        ]
        return {"glossary_id": glossary, "name": row[0], "creation_time": row[1], "dictionaries": dictionaries}

    def terms(self, glossary: str, languages: Languages) -> dict[str, str]:
        self.described(glossary)
        if not (terms := self._stored(glossary, languages)):
            raise HTTPException(404, f"The glossary has no dictionary for {'-'.join(languages)}")
        return terms

    def create(self, name: str, dictionaries: Sequence[Dictionary]) -> Description:
        if self.database.execute("SELECT count(*) FROM glossaries").fetchone()[0] >= limits.GLOSSARIES:
            raise HTTPException(QUOTA_EXCEEDED, f"The server has {limits.GLOSSARIES:,} glossaries; delete some")
        glossary, now = str(uuid.uuid4()), f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        self.database.execute("INSERT INTO glossaries VALUES (?, ?, ?, ?)", [glossary, self.owner, name, now])
        return self.change(glossary, "", dictionaries)

    def change(self, glossary: str, name: str, dictionaries: Sequence[Dictionary], merge: bool = True) -> Description:
        """Renames it, if a name is given. The new terms join those of their direction, or else replace them."""
        old_name = self.described(glossary)["name"]
        self.database.execute("UPDATE glossaries SET name = ? WHERE id = ?", [name or old_name, glossary])
        for dictionary in dictionaries:
            terms = within_limits((self._stored(glossary, dictionary.languages) if merge else {}) | dictionary.terms())
            row = glossary, *dictionary.languages, len(terms), json.dumps(terms, ensure_ascii=False)
            self.database.execute("REPLACE INTO dictionaries VALUES (?, ?, ?, ?, ?)", row)
        return self.described(glossary)

    def delete(self, glossary: str) -> None:
        self.described(glossary)
        self.database.execute("DELETE FROM glossaries WHERE id = ?", [glossary])

    def delete_dictionary(self, glossary: str, languages: Languages) -> None:
        self.terms(glossary, languages)
        query = "DELETE FROM dictionaries WHERE glossary = ? AND source = ? AND target = ?"
        self.database.execute(query, [glossary, *languages])

    def _stored(self, glossary: str, languages: Languages) -> dict[str, str]:
        query = "SELECT terms FROM dictionaries WHERE glossary = ? AND source = ? AND target = ?"
        row = self.database.execute(query, [glossary, *languages]).fetchone()
        return json.loads(row[0]) if row else {}


@contextmanager
def opened(path: Path, owner: str, to_write: bool) -> Iterator[Glossaries]:
    """All that is changed inside is saved, or after an error none of it. Only writing makes the file."""
    try:
        if to_write and not path.exists():
            path.parent.mkdir(0o700, exist_ok=True)
            path.touch(0o600)
        with closing(sqlite3.connect(path if path.exists() else ":memory:", timeout=30)) as database, database:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise HTTPException(500, f"{path.name} was written by a later Dragoman; upgrade this server")
            if not version:
                database.executescript(_TABLES)
            # Without `secure_delete`, deleted terms would stay in the file's free pages.
            database.executescript(
                f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                f"PRAGMA max_page_count = {limits.GLOSSARY_BYTES // _PAGE_BYTES}"
            )
            database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
            yield Glossaries(database, owner)
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise HTTPException(QUOTA_EXCEEDED, "There is no room for more glossaries; delete some") from None
        raise HTTPException(500, f"cannot use {path.name}: {getattr(error, 'strerror', error)}") from None
