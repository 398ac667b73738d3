"""JSON, YAML and .properties hold a program's settings as often as its strings, and translating those breaks it."""

import re
from collections.abc import Mapping, Sequence

from dragoman.content.refusals import OTHER_FORMAT
from dragoman.documents.apps.rewriter import Rewriter
from dragoman.documents.formats import NoStringsError

# Keys at the top that show what a file is for: any one of these groups.
_TELLTALES = (
    "$schema, apiVersion, openapi, swagger, compilerOptions, devDependencies, lockfileVersion, manifest_version,"
    "site_name, on jobs, nbformat, start_url, repos, version services, name channels, label position"
)
_VERSION = re.compile(r"\d+\.\d")
# One word with a sign of code in it, such as a number, a path or a class's name.
_SETTING = re.compile(r"(?a:true|false|null|(?=[\w./~^*@#<>=:+,-]+$)(?:[\d./~^*@#-].*|.*\w[./_:=]+\w.*))")


def refuse_settings(
    file: Rewriter, top: Mapping[str, str], values: Sequence[tuple[int, str | None]], format_name: str
) -> None:
    """`top` maps the outermost keys to their text. `values` has the place of each, and its text if it is a string."""
    settings = [place for place, value in values if value is None or (len(value) < 200 and _SETTING.fullmatch(value))]
    is_known = any(top.keys() >= set(group.split()) for group in _TELLTALES.split(",")) and len(top) < 40
    if is_known or ("name" in top and _VERSION.match(top.get("version", ""))) or 3 * len(settings) > len(values):
        raise OTHER_FORMAT.error(
            f"{file.job.name}, line {file.line(settings[0] if settings else 0)}: this looks like settings or data, "
            "not an app's strings",
            f"{format_name} to translate every string in it",
            kind=NoStringsError,
        )
