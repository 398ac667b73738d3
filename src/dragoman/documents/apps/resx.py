""".NET's .resx and .resw."""

import re
from typing import BinaryIO

from dragoman.documents.apps.rewriter import Rewriter
from dragoman.documents.apps.styles import dotnet_style
from dragoman.documents.apps.xml_tree import XmlElement, content_of, plain_value, read_xml
from dragoman.documents.job import Job

# A form's designer also stores the names of its controls, and such properties as ImageKey, as strings.
_SHOWN_PROPERTY = re.compile(r"(?:Text|ToolTip|Title|Caption|Description|AccessibleName|Items|Header|Message)\d*$")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    text, file, root = read_xml(source, job, "root", "a .NET resource file")
    entries = root.all("data")
    is_form = any(entry.get("name").startswith(">>") for entry in entries)
    for entry in entries:
        name, value = entry.get("name"), entry.first("value")
        is_hidden = name.startswith(">>") or (is_form and "." in name and not _SHOWN_PROPERTY.search(name))
        if value and _is_string(entry) and not is_hidden and not _is_locked(file, entry):
            file.add(name, plain_value(file, value, dotnet_style, has_access_key=True))
    output.write(text.encode(file.translate()))


def _is_string(entry: XmlElement) -> bool:
    return not entry.get("mimetype") and entry.get("type").partition(",")[0] in ("", "System.String")


def _is_locked(file: Rewriter, entry: XmlElement) -> bool:
    return any("{Locked}" in content_of(file, comment).string for comment in entry.all("comment"))
