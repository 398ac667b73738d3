"""Links to headings. A site names a heading after its words, so a translated one is given its old name as an anchor.

That serves links from any file and under any site generator, whatever a person later makes of the heading.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import PurePath, PurePosixPath
from urllib.parse import unquote

import regex
from markdown_it import MarkdownIt

_ANCHORS = re.compile(r'(?:<a id="[^"<>]*"></a>)*(?=\S)')
_ID = re.compile(r"(?<=\S) \{#[^\s{}]++\}\Z")

_LINK = re.compile(
    r"""(?:\]\(\s*+<?|\]:\s*+<?|\b(?:href=|to=|(?:rel)?ref )["'])(?!//)([^\s#:()<>"'\]]*+)#([^\s()<>"']++)"""
)


def links_in(text: str, path: PurePath) -> Iterator[tuple[str, str]]:
    """The page and the anchor of each link in a file, other than those to other sites."""
    for address, anchor in _LINK.findall(text):
        yield page_name(PurePosixPath(path.parent.as_posix(), unquote(address)) if address else path), unquote(anchor)


def page_name(path: PurePath) -> str:
    """The same for `setup.md`, `../setup/`, `/docs/setup.html` and `setup/index.md`."""
    names: list[str] = []
    for part in path.parts:
        names = names[:-1] if part == ".." else [*names, PurePath(part).stem.lower()]
    return next((name for name in reversed(names) if name not in ("index", "readme")), "")


def without_anchors(heading: str) -> tuple[str, str, str]:
    """What `with_anchors` may have put before the words, the words, and what it may have put after them."""
    start = found.end() if (found := _ANCHORS.match(heading)) else 0
    end = found.start() if (found := _ID.search(heading, start + 1)) else len(heading)
    return heading[:start], heading[start:end], heading[end:]


def with_anchors(heading: str, names: Sequence[str], heading_ids: bool) -> str:
    """HTML works everywhere, but a site's own link checker may know only `{#name}`."""
    if names and heading_ids:
        heading, names = f"{heading} {{#{names[0]}}}", names[1:]
    return "".join(f'<a id="{html.escape(name)}"></a>' for name in names) + heading


def lost_anchors(
    old: Sequence[str], new: Sequence[str], linked: Collection[str], parser: MarkdownIt
) -> list[list[str]]:
    """For each heading, those of its old names that are linked to and that its translation lacks."""
    lost: list[dict[str, None]] = [{} for _ in old]
    before, after = ([_words(heading, parser) for heading in headings] for headings in (old, new))
    for slug, separator in (_github_slug, "-"), (_mkdocs_slug, "_"):
        names = (_numbered(headings, slug, separator) for headings in (before, after))
        for anchors, was, now in zip(lost, *names, strict=True):
            if was in linked and was != now:
                anchors[was] = None
    return [list(anchors) for anchors in lost]


def _words(heading: str, parser: MarkdownIt) -> str | None:
    """None for a heading that names itself, with `{#name}`."""
    if re.search(r"\{:?[^{}]*#[^{}]+\}\s*\Z", heading):
        return None
    heading = re.sub(r"(?<=\])\[[^\[\]]*\]", "", heading.replace("\n", " "))  # The label of a link is not seen.
    tokens = parser.parseInline(heading)[0].children or []
    return "".join(token.content for token in tokens if token.type in ("text", "text_special", "code_inline")).strip()


def _numbered(headings: Sequence[str | None], slug: Callable[[str], str], separator: str) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for heading in headings:
        name = "" if heading is None else slug(heading)
        yield f"{name}{separator}{seen[name]}" if name and seen[name] else name
        seen[name] += 1


def _github_slug(words: str) -> str:
    """Docusaurus follows GitHub."""
    return regex.sub(r"[^\p{L}\p{M}\p{N}\p{Pc} -]", "", words.lower()).replace(" ", "-")


def _mkdocs_slug(words: str) -> str:
    letters = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", letters).strip().lower())
