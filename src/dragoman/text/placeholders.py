"""The syntaxes of what a program fills in or reads, and so must find unchanged in a translation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from dragoman.text.icu import CHOICE


@dataclass(frozen=True)
class Syntax:
    pattern: str  # For the `regex` package. It must not match a private-use character, which is a code's marker.
    example: str
    flags: str = ""  # The gettext formats that declare it, as "c" does in `#, c-format`.
    anywhere: bool = True  # False if only a flag tells it from prose.
    # For one that is spelt like prose: a pattern for `re` that every match holds. It is tried on all text, and is quick
    # only if each of its alternatives opens with a literal character.
    hint: str = ""
    doubled: str = ""  # Characters that, under its flags, stand for themselves only when written twice.
    numbered: bool = False  # Whether `%2$s` can name the second argument.


def _printf(options: str) -> str:
    return (
        rf"%(?:\d+\$|\([^()\p{{Co}}]{{1,200}}\))?[{options}]*+(?:\d++|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?))?"
        r"(?:<PRI\w+>|(?:hh|ll|[hlLqjzt])?[A-Za-z@])"
    )


_PRINTF, _DECLARED_PRINTF = _printf("-+#0'"), _printf("-+#0' ")  # Undeclared, "5% off" has no placeholder.
_BRACES = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"

# A run of strftime codes is told from printf's by a code that printf lacks, or hardly uses.
_TIME_CODE = r"%[-_0^#:]?[EO]?(?!s)[A-Za-z](?=T%|h ?%M|[^A-Za-z]|$)"
_TIME_GAP = r"(?:[-:/.,] ?|  ?| - |[Th年月日時时分])?"
_STRFTIME = (
    rf"(?=(?:{_TIME_CODE}{_TIME_GAP}){{0,6}}%[-_0^#:]?[EO]?[ABD-IMPRSTYZbeklmpyz](?![a-gi-z]))"
    rf"{_TIME_CODE}(?:{_TIME_GAP}{_TIME_CODE})*+|%[_^][a-zA-Z]"
)

# The fields of Qt, ICU, moment and .NET. Most are also words or units, so a pattern needs a core that is neither.
_FIELD = (
    r"(?:[yY]{1,4}|[ML]{1,5}|Do|[dD]{1,4}|E{1,5}|[ce]{3,4}|[Hhkms]{1,2}|S{1,3}|[fF]{2,7}|[zZvVxX]{1,5}|[QG]{1,4}|K|ww"
    r"|(?<=[hms] ?)(?:aa?|A|AP|ap|tt?))"
)
_FIELD_GAP = r"(?:[-/.:,]? ?(?:'[^'\p{Co}]{1,12}'|\[[^\]\p{Co}]{1,12}\]) ?|[-/.:,年月日] ?| - | |T|(?<=[yYMdDHms]))"
_DATE_CORE = (
    r"(?:MMM|ddd|yyy|YYYY|EEE|LLL|(?:MM|dd|DD|yy|YY)[-/. ]?[MdDyY]"
    r"|[MdD][-/][MdDyY]+\b|[MdD]\.[MdD]\.[yY]|[Hh][:.]mm|HH ?mm|[Hh]:m|mm:ss)"
)
_DATE_PATTERN = (
    rf"(?<![\w%'’])(?=(?:{_FIELD}{_FIELD_GAP}){{0,3}}?[Hh]?{_DATE_CORE})"
    rf"(?>{_FIELD})(?:{_FIELD_GAP}(?>{_FIELD})){{0,20}}(?:[年月日]|(?![\w’]|'\w\b))|^hh? ?(?:a|A|AP|tt)$"
)
_PHP_DATE = r"^(?=.{0,30}(?:[jY]|:i))(?:jS|[dDjlNFmMnYyaAgGhHisT])(?:[-/.:, ]{1,3}(?:jS|[dDjlNFmMnYyaAgGhHisT]))++$"

# A dash also opens a line of dialogue, an item of a list, an aside, or the second half of a German compound.
_OPTION_VALUE = r"(?:=[^\s\p{Co}\])]*[^\s\p{Co}\]).,;:!?]|(?<=-[A-Z])[./][\w./-]*\w)?"
_SHORT_OPTION = (
    r"(?<![^\s(\[{|/,'\"“‘«„`])-(?:"
    r"(?!(?<=(?:^|[.!?] |\n)-)[AIOY] \p{L})[A-Za-z?](?![\w-]|['’]\w)"  # -v
    r"|[A-Za-z][\w-]*+(?:(?<=[\d_]\w*)|(?==\S|  |, -|\t))"  # -O2, -std=c99
    r"|[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]++(?![\w.-]\w|\w)"  # -rf
    r"|(?<=[\w,] ['\"“‘(]?-|[\[|]-)(?<!\b(?:und|oder|bzw\.|sowie) -)(?!(?i:and|but|or|the|that|which|who)\b)"
    r"(?<!\w-\w+ \w+ -|\w \p{Lu}\w* -(?=\w{6}))[A-Za-z]++(?:-[a-z]++)*+(?!\w|['’]\w|[^-.\n]{0,80}\w-(?!\w))"  # -name
    rf"){_OPTION_VALUE}"
)

SYNTAXES = {
    # Where two match at one place, the first wins.
    "icu-choice": Syntax(
        r"\{(?=\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,)"
        + r"(?:[^{}\p{Co}]++|\{" * 8
        + r"[^{}\p{Co}]*+"
        + r"\})*+" * 8
        + r"\}",
        "{n, plural, one {# cat} other {# cats}}",
    ),
    "apple-variable": Syntax(r"%(?:\d+\$)?#@\w+@|%(?:\d+\$)?arg\b", "%1$#@apples@"),
    "windows-variable": Syntax(r"%[A-Z_]{2,}%", "%USER_NAME%"),
    "symfony": Syntax(r"%[a-z][a-z_]{2,}%(?![a-z%])", "%count%"),
    "strftime": Syntax(_STRFTIME, "%-I:%M %p"),
    "qt-locale": Syntax(r"%L(?:\d+|n)", "%L1"),
    "printf": Syntax(_PRINTF, "%(count)5.1f"),
    "qt": Syntax(r"%L?(?:\d+|n)", "%1", "qt qt-plural kde kde-kuit"),
    "ruby": Syntax(r"%\{\w+\}|%<\w+>[-+#0\d.]*[a-zA-Z]", "%<count>d", "ruby"),
    "vue-literal": Syntax(
        r"(?:(?<![\w.+-])[\w.+-]++)?\{'@'\}(?:[\w.-]*\w)?|\{'[^'\p{Co}]{1,40}'\}", "help{'@'}example.com"
    ),
    "mustache": Syntax(r"\{\{[^{}\p{Co}]{0,200}\}\}\}?", "{{ user.name }}"),
    "wiki": Syntax(r"\[\[[^\]\p{Co}]{1,200}\]\]", "[[name]]"),
    "braces": Syntax(r"[$%#]?\{[^{}\p{Co}]{0,200}\}", "${user.name}"),
    "make": Syntax(r"\$\(\w+\)", "$(NAME)"),
    "laravel": Syntax(r"""(?<![^\s(\["'“‘«>/=,#–—-]):[A-Za-z_]\w++:?""", ":Attribute"),
    "glob": Syntax(
        r"(?<![\w*])(?:\w[\w.-]{0,60}+(?<=[-_.]))?\*\.(?:\*|\[\w++\]|[A-Za-z\d][\w?]*+(?:\.\w++)*+)", "app-*.tar.gz"
    ),
    "long-option": Syntax(rf"(?<![\w-])--(?:\[no-\])?\w[\w-]*+{_OPTION_VALUE}", "--color=never"),
    "short-option": Syntax(_SHORT_OPTION, "-v", hint=r"-(?<!\w-)[A-Za-z?]"),
    "date-pattern": Syntax(
        _DATE_PATTERN,
        "dddd, MMMM d, yyyy",
        hint=r"MM|M[-/.][dDyY]|dd[d/.-]|dd [MyY]|d[-/.][MyY]|DD|D[-/.][MY]|yy|YY|EEE|LLL"
        r"|HH|hh|h(?<!.h) |h\.m|H\.m|:[ms]",
    ),
    "php-date": Syntax(_PHP_DATE, "F j, Y", hint=r"jS?\b|Y\b|:i"),
    "c": Syntax(_DECLARED_PRINTF, "% d", "c objc php awk perl tcl javascript java-printf", False, "", "%", True),
    "python": Syntax(_DECLARED_PRINTF, "% d", "python lua elisp ruby", anywhere=False, doubled="%"),
    "python-brace": Syntax(_BRACES, "{0:{width}}", "python-brace csharp c++ rust", anywhere=False, doubled="{}"),
    "java": Syntax(_BRACES, "{0,number}", "java", anywhere=False, doubled="'"),
    "perl-brace": Syntax(r"\{\w+\}", "{name}", "perl-brace", anywhere=False),
    "sh": Syntax(r"\$\w+|\$\{\w+\}", "$1", "sh", anywhere=False),
}


def declared_by(flags: Iterable[str]) -> list[Syntax]:
    """The syntaxes of a gettext entry that has these flags."""
    names = {flag.removesuffix("-format") for flag in flags}
    return [syntax for syntax in SYNTAXES.values() if names.intersection(syntax.flags.split())]


def any_of(syntaxes: Iterable[Syntax]) -> str:
    """One pattern, which may stand inside a verbose one."""
    return f"(?-x:{'|'.join(syntax.pattern for syntax in syntaxes) or '(?!)'})"


_ARGUMENT = re.compile(
    r"%%|(?P<named>%\(\w+\)[-+#\d.]*[a-zA-Z]|%[{<]\w+[}>]|%[a-z_]{3,}%(?![a-z%])|(?<![\w:]):[a-zA-Z_]{3,}(?![\w:]))"
    r"|(?<![\w/])%(?:\d+\$)?[-+#0]*\d*(?:\.\d+)?(?:hh?|ll?|z)?(?P<printf>[sdiufgx@])"
    r"|(?<!\w)%L?(?P<qt>[1-9])(?![\d$])|\{\{?-? ?(?P<braces>[\w.]*+) ?(?=[,:!|}])"
)


def lost_placeholder(source: str, target: str) -> str | None:
    """A placeholder that the source has and the target lacks, or one of printf's that the target has too often.

    They may be reordered and numbered, as %2$s is.
    """
    if "%" not in source + target and "{" not in source and ":" not in source:
        return None
    before, after = (list(_ARGUMENT.finditer(text)) for text in (source, target))
    filled = [[found[0] for found in side if found["printf"]] for side in (before, after)]
    if len({len(set(side) if "$" in "".join(side) else side) for side in filled}) > 1:  # A numbered one may recur.
        return max(filled, key=len)[-1]
    is_choice = bool(CHOICE.search(source))  # Its branches are in braces too.
    present = {found[found.lastgroup].lower() for found in after if found.lastgroup}
    for found in before:
        if found["named"] and found["named"].lower() not in present:
            return found[0]
        if found["qt"] and found["qt"] not in target:
            return found[0]
        is_argument = found["braces"] is not None and (not is_choice or source[found.end()] == ",")
        if is_argument and (found["braces"].lower() not in present if found["braces"] else "{" not in target):
            return found[0] + "}" * found[0].count("{")
    return None
