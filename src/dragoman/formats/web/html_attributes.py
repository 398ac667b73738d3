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
    """Give an attribute a new value. One that the tag lacks comes after its others."""
    quoted = '"{}"'.format(html.escape(value, quote=False).replace('"', "&quot;"))
    end = len(element.name) + 1
    for match in _ATTRIBUTE.finditer(element.start, end):
        if match[1].lower() == name:
            opening = f"{element.start[: match.end()]}=" if match[2] is None else element.start[: match.start(2)]
            element.start = opening + quoted + element.start[match.end() :]
            return
        end = match.end()
    element.start = f"{element.start[:end]} {name}={quoted}{element.start[end:]}"
