"""Which headings of a folder's Markdown pages are linked to from its other pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dragoman.formats.table import FORMATS
from dragoman.formats.text_file import MAX_BYTES

_MARKDOWN = (FORMATS[".md"], FORMATS[".mdx"])


def reads_heading_ids(folder: Path) -> bool:
    """Whether the site that a folder belongs to is made by Docusaurus, or by MkDocs with `attr_list`."""
    for place in [folder.absolute(), *folder.absolute().parents][:3]:
        with suppress(OSError):
            if any(place.glob("docusaurus.config.*")):
                return True
            for settings in place.glob("mkdocs.y*ml"):
                return bool(re.search(rb"(?m)^[^#\n]*\battr_list\b", settings.read_bytes()))
    return False


def linked_anchors(sources: Iterable[Path]) -> dict[Path, list[str]]:
    pages = {path: path.absolute() for path in sources if FORMATS.get(path.suffix.lower()) in _MARKDOWN}
    if not pages:
        return {}
    from dragoman.formats.web.markdown_anchors import links_in, page_name  # slow to import

    names = {path: page_name(whole) for path, whole in pages.items()}
    known = Counter(names.values())
    anchors: dict[str | None, set[str]] = defaultdict(set)
    for path, whole in pages.items():
        with suppress(OSError), path.open(encoding="utf-8", errors="replace") as stream:  # Its turn will report it.
            for page, anchor in links_in(stream.read(MAX_BYTES), whole):
                # A site may give a page an address that is not its file's name. Such a link may be to any page.
                if page != names[path] or known[page] > 1:
                    anchors[page if page in known else None].add(anchor)
    return {path: sorted(anchors[name] | anchors[None]) for path, name in names.items()}
