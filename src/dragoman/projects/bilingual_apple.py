"""Bringing one language of an Apple string catalogue into a new version of that catalogue."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from dragoman.errors import DragomanError
from dragoman.formats.options import DocumentString, Job
from dragoman.formats.text_file import TextFile


class AppleFile:
    keeps_removed = False

    def __init__(self, file: TextFile, job: Job) -> None:
        self._file, self._language = file, job.target_lang
        try:
            self._root = json.loads(file.text)
            self.strings = [self._string(key, entry) for key, entry in self._root["strings"].items()]
        except json.JSONDecodeError as error:
            raise job.error(error.lineno, "this is not JSON; save the file from Xcode") from None
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise DragomanError(f"{job.name} is not a string catalogue; save it from Xcode") from None

    def merged(self, old: "AppleFile | None", kept: Mapping[str, bool], fill: Callable[[bytes], bytes]) -> bytes:
        if old is None:
            return fill(self._file.encode(self._file.text))
        for key, is_edited in kept.items():
            entry, own = self._root["strings"][key], old._root["strings"][key]["localizations"][self._language]
            if is_edited or self._language not in entry.get("localizations", {}):
                entry["localizations"] = dict(sorted((entry.get("localizations", {}) | {self._language: own}).items()))
        text = json.dumps(self._root, ensure_ascii=False, indent=2, separators=(",", " : "))  # as Xcode lays it out
        return fill(self._file.encode(text + "\n" * self._file.text.endswith("\n")))

    def _string(self, key: str, entry: dict[str, Any]) -> DocumentString:
        languages = entry.get("localizations", {})
        source, target = (languages.get(code) for code in (self._root["sourceLanguage"], self._language))
        return DocumentString(_spelling(source) or key, key, target=_spelling(target))


def _spelling(localization: Any) -> str | None:
    return json.dumps(localization, ensure_ascii=False, sort_keys=True) if localization else None
