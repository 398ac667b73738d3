"""The attributes of an HTML tag: which of them a reader sees, and how to change one and nothing else."""

import html
import re

from dragoman.formats.web.html_tree import Element

_ALWAYS_READ = ("alt", "title", "placeholder", "aria-label")
_SUMMARIES = ("description", "og:title", "og:description", "twitter:title", "twitter:description")
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")


def readable_attributes(element: Element) -> list[str]:
    def value(name: str) -> str:
        return (element.attributes.get(name) or "").lower()

    names = list(_ALWAYS_READ)
    if element.name == "meta" and (value("name") or value("property")) in _SUMMARIES:
        names.append("content")
    # The value of a named button goes to the server, which expects the old word.
    if element.name == "input" and value("type") in ("submit", "reset", "button") and not value("name"):
        names.append("value")
    if element.name in ("option", "optgroup", "track"):
        names.append("label")
    return [name for name in names if value(name)]


def set_attribute(element: Element, name: str, value: str) -> None:
    """Give a new value to an attribute that has one."""
    for match in _ATTRIBUTE.finditer(element.start, len(element.name) + 1):
        if match[1].lower() == name and match[2] is not None:
            escaped = html.escape(value, quote=False).replace('"', "&quot;")
            element.start = f'{element.start[: match.start(2)]}"{escaped}"{element.start[match.end(2) :]}'
            return
