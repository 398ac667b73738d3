"""JSON, YAML and .properties hold a program's settings as often as its strings, and translating those breaks it.

Settings are known by keys such as $schema, or by over a third of the values being numbers, truth values, paths and the
like. In a folder, so is a file whose values are mostly single words in small letters.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from dragoman.content.refusals import OTHER_FORMAT
from dragoman.formats.options import Options
from dragoman.formats.strings.rewriter import Rewriter
from dragoman.formats.table import NoStringsError
from dragoman.languages import closeness, primary

# Keys at the top that show what a file is for: any one of these groups.
_TELLTALES = (
    "$schema, apiVersion, openapi, swagger, compilerOptions, devDependencies, lockfileVersion, manifest_version,"
    "site_name, on jobs, nbformat, start_url, repos, version services, name channels, label position"
)
_VERSION = re.compile(r"\d+\.\d")
# One word with a sign of code in it, such as a number, a path or a class's name.
_SETTING = re.compile(r"(?a:true|false|null|(?=[\w./~^*@#<>=:+,-]+$)(?:[\d./~^*@#-].*|.*\w[./_:=]+\w.*))")
_NAME = re.compile(r"[a-z][a-zA-Z\d]*+(?:[-_][a-z\d]++)*+")  # as a program spells one of its choices: dark, topLeft
_KEY_OF_A_SETTING = re.compile(
    r"(?i:.*[-_.]|)(?i:theme|mode|sort(?:_?by)?|order|position|align|direction|layout|template|type|kind|variant|icon|"
    r"colou?r|format|style|id|slug|lang|locale|engine|provider|driver|env|environment|level|method|encoding|font)"
)
_FILE_OF_SETTINGS = re.compile(r"(?i)(?:.*[-_.])?(?:(?:app|launch)?settings|conf|\w*config(?:uration)?)[-_.].*")
_FOLDER_OF_STRINGS = re.compile(r"_?(?:locales?|i18n|l10n|langs?|languages|translations?|messages|strings)")


class Scalar(NamedTuple):
    """One value of a file."""

    start: int
    key: str
    string: str | None  # None for a number or a truth value


def refuse_settings(file: Rewriter, top: Mapping[str, str], values: Sequence[Scalar], format_name: str) -> None:
    """Refuses a file of settings, unless the user has named its format. `top` maps the outermost keys to their text."""
    if file.options.chosen_by == "user" or file.options.is_translation:
        return
    settings = [it for it in values if it.string is None or (len(it.string) < 200 and _SETTING.fullmatch(it.string))]
    is_known = any(top.keys() >= set(group.split()) for group in _TELLTALES.split(",")) and len(top) < 40
    is_known = is_known or ("name" in top and bool(_VERSION.match(top.get("version", ""))))
    if file.options.chosen_by == "folder" and not _is_among_strings(file.options):
        names = sum(bool(_NAME.fullmatch(it.string or "")) and it.string != it.key for it in values)
        is_named_so = bool(_FILE_OF_SETTINGS.fullmatch(PurePath(file.options.name).name))
        is_known = is_known or is_named_so or 2 * (names + len(settings)) > len(values)
    if is_known or 3 * len(settings) > len(values):
        raise OTHER_FORMAT.error(
            f"{file.options.name}, line {file.line(settings[0].start if settings else 0)}: this looks like settings or "
            "data, not an app's strings",
            f"{format_name} to translate every string in it",
            kind=NoStringsError,
        )


def is_setting(key: str, string: str, options: Options) -> bool:
    """Whether a value among an app's strings is for the program to read, as in `"theme": "dark"`."""
    is_like_one = _KEY_OF_A_SETTING.fullmatch(key) and _NAME.fullmatch(string) and string not in key.lower()
    return bool(is_like_one) and options.chosen_by != "user" and not _is_among_strings(options)


def _is_among_strings(options: Options) -> bool:
    """Whether the file or a folder near it is named after the source language, or as such folders are: locales/."""
    words = re.split(r"[./_]", "/".join(PurePath(options.name).parts[-3:]).lower())
    return any(_FOLDER_OF_STRINGS.fullmatch(word) or closeness(word, primary(options.source_lang)) for word in words)
