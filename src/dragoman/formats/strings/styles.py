"""How the strings of each platform spell their placeholders. A sign is doubled only in a string that is formatted."""

import re
from dataclasses import replace

import regex

from dragoman.formats.messages.message import MessageStyle
from dragoman.text.placeholders import SYNTAXES, any_of


def _any_named(*names: str) -> str:
    return any_of(SYNTAXES[name] for name in names)


PLAIN = MessageStyle(repeats_codes=True)
QT = MessageStyle(placeholder=_any_named("qt"))

# i18next's $t(key), Chrome's $NAME$ and $1, Symfony's %name%, and vue-i18n's links and the bars between its plurals
_WEB_EXTRAS = (
    r"\$t\((?:[^()]|\([^()]*+\)){1,300}+\)|\$[\w@]+\$|\$+\d?|%\w{2,}%"
    r"|(?<!\w)@(?:\.\w+)?:(?:[\w.-]*\w|\([\w.-]++\)|\{[^{}]{1,200}\})|\|"
)
_WEB = MessageStyle(
    placeholder=f"{_any_named('ruby', 'vue-literal', 'mustache', 'braces')}|{_WEB_EXTRAS}", separator=r"\|"
)

_JAVA_CONVERSION = r"%(?:\d+\$)?(?:[,(][\d.]*[df]|[tT][A-Za-z])"
_CONVERSION = f"{_any_named('apple-variable')}|{_JAVA_CONVERSION}|{_any_named('strftime', 'printf')}"
_ARGUMENT = regex.compile(rf"%%|(?<![\w/])(?:{_CONVERSION})")  # Not a URL's "%20a".
_ANY_ARGUMENT = regex.compile(f"%%|{_CONVERSION}")
_PRINTF = MessageStyle([SYNTAXES["c"]], _CONVERSION, "%", repeats_codes=True)
_LOOSE_PRINTF = MessageStyle([SYNTAXES["printf"]], _ARGUMENT.pattern, repeats_codes=True)
_UNNUMBERED = re.compile(r"%[sd]\b")
_WEB_PRINTF = replace(_WEB, syntaxes=[SYNTAXES["printf"]], placeholder=f"{_WEB.placeholder}|{_ARGUMENT.pattern}")

_NUMBERED = re.compile(r"\{\d")
_DOTNET = MessageStyle(placeholder=_any_named("python-brace"), doubled="{}")

_QUOTED_BRACES = re.compile(r"'[{}][^']*+'")
_MESSAGE_FORMAT = MessageStyle(placeholder=f"{_QUOTED_BRACES.pattern}|{_any_named('java')}", doubled="'")
_BRACES = MessageStyle(placeholder=_any_named("braces", "java"))


def printf_style(string: str) -> MessageStyle:
    """For Android and Apple."""
    if not _ARGUMENT.search(string):
        return PLAIN
    return _LOOSE_PRINTF if "%" in _ANY_ARGUMENT.sub("", string) else _PRINTF


def web_style(string: str) -> MessageStyle:
    """For JSON and YAML, which do not say what library reads them."""
    return _WEB_PRINTF if len(_UNNUMBERED.findall(string)) > 1 else _WEB


def dotnet_style(string: str) -> MessageStyle:
    return _DOTNET if _NUMBERED.search(string) else PLAIN


def java_style(string: str) -> MessageStyle:
    """MessageFormat swallows a lone apostrophe, so a string that has one is not meant for it."""
    if not _NUMBERED.search(string) and "''" not in string:
        return printf_style(string)
    return _BRACES if "'" in _QUOTED_BRACES.sub("", string.replace("''", "")) else _MESSAGE_FORMAT
