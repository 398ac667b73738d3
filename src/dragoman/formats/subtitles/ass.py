r"""SubStation Alpha subtitles.

Only the text of `Dialogue` lines changes, and karaoke stays untranslated. A sentence may span the events of one
speaker, style and layer. A translation's `{`, `}` or stray `\` is written as `｛`, `｝` or `∖`, since there are no
escapes.
"""

import re
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.subtitles.cues import Cue, Dialect
from dragoman.formats.subtitles.speech import read_speech
from dragoman.formats.text_file import TextFile

Voice = tuple[str | None, ...]

_USUAL_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_SECTION = re.compile(r"\s*\[([\w +]+)\]\s*")
_ENTRY = re.compile(r"\s*(Format|Dialogue)\s*:", re.IGNORECASE)
_TIME = re.compile(r"\s*(-?\d{1,4}):(\d\d?):(\d\d?(?:\.\d{1,3})?)\s*")
_OVERRIDES = r"\{[^{}]*+\}"
_DRAWING = rf"(?=\{{[^{{}}]*?\\p[1-9]){_OVERRIDES}(?:[^{{]++|(?!\{{[^{{}}]*?\\p0){_OVERRIDES})*+"
_KARAOKE = re.compile(r"\{[^{}]*?\\(?:k[fot]?|K)\d")
_PLACED = re.compile(r"\\(?:pos|move)\(")
_SIMPLE_STYLE = re.compile(r"\{\\[ibus][01]?\}")


def _escape(text: str) -> str:
    """Players agree on no escapes, so what they would take for markup gives way to a look-alike."""
    return re.sub(r"\\(?=[Nnh]|\s*$)", "∖", text.replace("{", "｛").replace("}", "｝").replace("\n", " "))


ASS = Dialect(
    example="0:01:02.50",
    label=re.compile("(?!)"),
    markup=re.compile(f"({_DRAWING}|{_OVERRIDES})"),
    unescape=lambda text: text,
    escape=_escape,
    is_ass=True,
)


def read(source: BinaryIO, options: Options) -> Document:
    file = TextFile.read(source, options)
    lines = file.text.split("\n")
    texts, cues = _read_events(lines, options)

    def write(translated: list[str]) -> bytes:
        written = (line.removesuffix(old) + new for line, old, new in zip(lines, texts, translated, strict=True))
        return file.encode("\n".join(written))

    return read_speech(texts, cues, ASS, options, write)


def _read_events(lines: list[str], options: Options) -> tuple[list[str], list[Cue]]:
    """For each line, the text that is to be translated, if any; and the cues that those are."""
    texts = [""] * len(lines)
    cues: list[Cue] = []
    sung = []
    sections, names = [""], _USUAL_FIELDS
    voice: Voice | None = None
    for row, line in enumerate(lines):
        if section := _SECTION.fullmatch(line):
            sections.append(section[1].lower())
        if not (entry := _ENTRY.match(line)):
            continue
        if entry[1].lower() == "format":
            names = _read_format(line[entry.end() :], row, options) if sections[-1] == "events" else names
            continue
        values = line[entry.end() :].split(",", len(names) - 1)
        if len(values) < len(names):
            raise options.error(
                row + 1, f"{len(values)} fields where the Format line names {len(names)}; add the others"
            )
        fields = dict(zip(names, values, strict=True))
        if _KARAOKE.search(fields["text"]):
            sung.append(row + 1)
            continue
        cue = Cue(_seconds(fields["start"], row, options), _seconds(fields["end"], row, options), [row])
        previous, voice = voice, _voice(fields)
        goes_on = voice is not None and voice == previous and cue.start >= max(cues[-1].start, cues[-1].end - 0.5)
        cue.turn = cues[-1].turn if goes_on else row
        texts[row] = fields["text"]
        cues.append(cue)
    if not cues and not sung and {"events", "script info"}.isdisjoint(sections):
        raise options.error(1, "no [Events] section; save the file as ASS or SSA, or give it the suffix of its format")
    if sung:
        options.notify(
            f"{options.name}, line {sung[0]}: left {len(sung):,} line{'s' * (len(sung) > 1)} of karaoke untranslated, "
            r"since each syllable is timed; remove the \k tags of any that is to be translated"
        )
    return texts, cues


def _read_format(text: str, row: int, options: Options) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    if names[-1] != "text" or not {"start", "end"} <= set(names):
        raise options.error(row + 1, "the Format of events needs Start and End, and Text as its last field; mend it")
    return names


def _voice(fields: dict[str, str]) -> Voice | None:
    """Who speaks. None for an event that shares no sentence: a sign, or one with tags that must not leave it."""
    inner = _SIMPLE_STYLE.sub("", re.sub(rf"\A(?:{_OVERRIDES})*+", "", fields["text"]))
    if "{" in inner or _PLACED.search(fields["text"]) or fields.get("effect", "").strip():
        return None
    return tuple(map(fields.get, ("layer", "style", "name", "actor")))


def _seconds(text: str, row: int, options: Options) -> float:
    if not (time := _TIME.fullmatch(text)):
        raise options.error(row + 1, f"cannot read these times; write them like {ASS.example}")
    return int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3])
