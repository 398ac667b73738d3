"""Bringing one language of an Apple string catalogue into a new version of that catalogue."""

import json
from collections.abc import Mapping
from typing import Any

from dragoman.errors import DragomanError
from dragoman.formats.bilingual.merging import BilingualEntry, BilingualFile, Carried
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile


class AppleFile(BilingualFile):
    def __init__(self, file: TextFile, options: Options) -> None:
        self._file, self._language = file, options.target_lang
        try:
            self._root = json.loads(file.text)
            self.entries = [self._entry(key, entry) for key, entry in self._root["strings"].items()]
        except json.JSONDecodeError as error:
            raise options.error(error.lineno, "this is not JSON; save the file from Xcode") from None
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise DragomanError(f"{options.name} is not a string catalogue; save it from Xcode") from None

    def text_of(self, key: str) -> str:
        return json.dumps(self._root["strings"][key]["localizations"][self._language], ensure_ascii=False)

    def merged(self, old: "AppleFile | None", carried: Mapping[str, Carried]) -> bytes:
        if not (old or carried):
            return self._file.encode(self._file.text)
        for key, (is_persons, text) in carried.items():
            entry, own = self._root["strings"][key], json.loads(text or (old or self).text_of(key))
            if is_persons or self._language not in entry.get("localizations", {}):
                entry["localizations"] = dict(sorted((entry.get("localizations", {}) | {self._language: own}).items()))
        text = json.dumps(self._root, ensure_ascii=False, indent=2, separators=(",", " : "))  # as Xcode lays it out
        return self._file.encode(text + "\n" * self._file.text.endswith("\n"))

    def _entry(self, key: str, entry: dict[str, Any]) -> BilingualEntry:
        languages = entry.get("localizations", {})
        source, target = (languages.get(code) for code in (self._root["sourceLanguage"], self._language))
        return BilingualEntry(key, _spelling(source) or key, _spelling(target))


def _spelling(localization: Any) -> str | None:
    return json.dumps(localization, ensure_ascii=False, sort_keys=True) if localization else None
