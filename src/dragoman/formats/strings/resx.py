""".NET resources.

Typed and binary data stay, as do entries whose comment has `{Locked}`, and a form's properties other than its texts.
"""

import re
from dataclasses import replace
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.strings.styles import dotnet_style
from dragoman.formats.strings.xml_tree import XmlElement, content_of, plain_value, read_xml

# A form's designer also stores the names of its controls, and such properties as ImageKey, as strings.
_SHOWN_PROPERTY = re.compile(r"(?:Text|ToolTip|Title|Caption|Description|AccessibleName|Items|Header|Message)\d*$")


def read(source: BinaryIO, options: Options) -> Document:
    text, file, root = read_xml(source, options, "root", "a .NET resource file")
    entries = root.all("data")
    is_form = any(entry.get("name").startswith(">>") for entry in entries)
    for entry in entries:
        name, value = entry.get("name"), entry.first("value")
        is_hidden = name.startswith(">>") or (is_form and "." in name and not _SHOWN_PROPERTY.search(name))
        notes = [content_of(file, comment).string for comment in entry.all("comment")]
        if value and _is_string(entry) and not is_hidden and not any("{locked}" in note.lower() for note in notes):
            file.add(name, replace(plain_value(file, value, dotnet_style, has_access_key=True), notes=notes))
        elif value and not entry.get("mimetype"):  # A person may well give a control another size.
            file.keep(name, value.inner_start, value.inner_end)
    return file.document(text.encode)


def _is_string(entry: XmlElement) -> bool:
    return not entry.get("mimetype") and entry.get("type").partition(",")[0] in ("", "System.String")
