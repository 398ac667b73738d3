"""Stand-ins for the translator, within the contract of `TranslatePassages`, and a way to run a file through one."""

import io
import random
import re
import tempfile
from pathlib import Path

from dragoman.content import Code, Content
from dragoman.content.passages import Passage
from dragoman.documents import translate_file

NASTY = [
    *"<>&*_`|[]()#!\\\"'%{}~$:=+-",
    *[
        "-->",
        "1.",
        "# ",
        "- ",
        "---",
        "```",
        "**",
        "<b>",
        "</i>",
        "<script>",
        "<!--",
        "]]>",
        "&amp;",
        "&#0;",
        "%s",
        "%d",
    ],
    *["{0}", "{\\an8}", "[x](y)", "[ref]", "[a]: b", "{{x}}", "$x$", "\\n", "NOTE", "42", "é", "猫", "😀", "\uffff"],
]


def by_pieces(rewrite):
    """A translator that gives each passage's strings and codes to `rewrite`, which returns those of its translation."""
    return lambda passages: [Passage(Content.of(rewrite(passage.content.pieces()))) for passage in passages]


def _in_capitals(pieces):
    return [item.upper() if isinstance(item, str) else item for item in pieces]


identity = by_pieces(list)
shout = by_pieces(_in_capitals)


class Recorder:
    """Shouts, or gives its `answers`. `seen` spells tags <1>, </1>, {1} for a word and | for a mark, as answers do."""

    def __init__(self, answers=None):
        self.answers = answers or {}
        self.seen = []
        self.batch_sizes = []

    def __call__(self, passages):
        self.batch_sizes.append(len(passages))
        return by_pieces(self._translate)(passages)

    def _translate(self, passage):
        tags = [item for item in passage if isinstance(item, Code)]
        keys = list(dict.fromkeys(tag.key for tag in tags if tag.kind != "mark"))
        forms = {"open": "<%d>", "close": "</%d>", "word": "{%d}"}
        spelt = {tag: forms[tag.kind] % (keys.index(tag.key) + 1) for tag in tags if tag.kind != "mark"}
        self.seen.append("".join(item if isinstance(item, str) else spelt.get(item, "|") for item in passage))
        if self.seen[-1] not in self.answers:
            return _in_capitals(passage)
        marks = [tag for tag in tags if tag.kind == "mark"]
        by_spelling = {spelling: tag for tag, spelling in spelt.items()}
        pieces = re.split(r"(</?\d>|\{\d\}|\|)", self.answers[self.seen[-1]])
        return [marks.pop(0) if piece == "|" and marks else by_spelling.get(piece, piece) for piece in pieces]


def hostile(seed):
    """Writes the special characters of every format, reorders tags, and leaves stretches between marks empty."""
    rng = random.Random(seed)

    def garble(text):
        words = [rng.choice([*NASTY, *["mot"] * 12]) + rng.choice(["", " ", " "]) for _ in range(rng.randrange(4))]
        return "".join(words) + "\n" * text.count("\n")

    def level(items):
        groups = []
        for item in items:
            if isinstance(item, str):
                groups.append([garble(item)])
            elif item.kind == "close":
                break
            elif item.kind == "open":
                groups.append([item, *level(items), Code("close", item.key)])
            else:
                groups.append([item])
        has_mark = [any(isinstance(item, Code) and item.kind == "mark" for item in group) for group in groups]
        order = [group for group, fixed in zip(groups, has_mark, strict=True) if fixed]
        for group in (group for group, fixed in zip(groups, has_mark, strict=True) if not fixed):
            order.insert(rng.randint(0, len(order)), group)
        order.insert(rng.randint(0, len(order)), ["zz"])
        return [item for group in order for item in group]

    return by_pieces(lambda pieces: level(iter(pieces)))


def run(suffix, document, translator=shout, **options):
    """The translation of a document: text for text, bytes for bytes."""
    options = {"source_lang": "en", "target_lang": "fr", "notify": lambda _: None} | options
    output = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"in{suffix}")
        source.write_bytes(document.encode() if isinstance(document, str) else document)
        translate_file(translator, source, output, **options)
    return output.getvalue().decode() if isinstance(document, str) else output.getvalue()
