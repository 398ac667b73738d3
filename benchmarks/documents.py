"""How the time of each document format grows with size, and how soon an archive that expands too far is refused.

The model only copies, and the time is the CPU's, so the figures are those of reading and writing alone.
"""

import argparse
import gc
import io
import json
import sys
import time
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from formats.generated_office import BINARY_SAMPLES, script
from formats.generated_pdf import pdf_of
from formats.translators import identity, shout

from dragoman.content.passages import TranslatePassages
from dragoman.documents import translate_file
from dragoman.errors import DragomanError
from dragoman.formats.archive import MAX_UNPACKED_BYTES
from dragoman.formats.table import FORMATS

Generator = Callable[..., bytes]
"""From sentences to a document that holds them."""


def repeated(entry: str, document: str = "@", separator: str = "\n") -> Generator:
    """In `entry`, @ stands for a sentence and KEY for a key of its own; in `document`, @ stands for the entries."""

    def generate(*texts: str) -> bytes:
        entries = (entry.replace("KEY", f"k{n}").replace("@", text) for n, text in enumerate(texts))
        return document.replace("@", separator.join(entries)).encode()

    return generate


def subtitles(header: str, point: str) -> Generator:
    def generate(*texts: str) -> bytes:
        clocks = (time.strftime("%H:%M:%S", time.gmtime(n)) + point for n in range(len(texts)))
        cues = (f"{n + 1}\n{clock}000 --> {clock}900\n{texts[n]}\n\n" for n, clock in enumerate(clocks))
        return (header + "".join(cues)).encode()

    return generate


# By the name of each format's module.
GENERATORS: dict[str, Generator] = BINARY_SAMPLES | {
    "plain": repeated("@"),
    "srt": subtitles("", ","),
    "vtt": subtitles("WEBVTT\n\n", "."),
    "ass": lambda *texts: script(*texts).encode(),
    "markdown": repeated("**A** @\n"),
    "html": repeated("<p><b>A</b> @</p>"),
    "mail": repeated("@", "Subject: The ferry\nContent-Type: text/plain\n\n@", "\n\n"),
    "reading": lambda *texts: pdf_of(texts),
    "po": repeated('msgid "@"\nmsgstr ""\n'),
    "xliff": repeated('<trans-unit id="KEY"><source>@</source></trans-unit>', "<xliff><file>@</file></xliff>"),
    "json_strings": repeated('"KEY": "@"', "{@}", ",\n"),
    "yaml_strings": repeated("KEY: @"),
    "android": repeated('<string name="KEY">@</string>', "<resources>@</resources>"),
    "apple_strings": repeated('"KEY" = "@";'),
    "apple_plurals": repeated(
        "<key>KEY</key><dict><key>n</key><dict><key>one</key><string>@</string>"
        "<key>other</key><string>%d @</string></dict></dict>",
        "<plist><dict>@</dict></plist>",
    ),
    "apple_catalog": repeated(
        '"@" : {}', json.dumps({"sourceLanguage": "en", "strings": {}}).replace("{}", "{@}"), ","
    ),
    "properties": repeated("KEY=@"),
    "qt": repeated(
        '<message><source>@</source><translation type="unfinished"/></message>', "<TS><context>@</context></TS>"
    ),
    "resx": repeated('<data name="KEY"><value>@</value></data>', "<root>@</root>"),
}


def formats() -> Iterable[tuple[str, str]]:
    """The module and the first suffix of each reader in the table."""
    readers: dict[str, str] = {}
    for suffix, reader in FORMATS.items():
        readers.setdefault(reader, suffix)
    return [(reader.partition(":")[0].rpartition(".")[2], suffix) for reader, suffix in readers.items()]


def seconds(suffix: str, data: bytes, model: TranslatePassages = identity) -> float:
    began = time.process_time()
    translate_file(
        model, io.BytesIO(data), io.BytesIO(), source_lang="en", target_lang="fr", format=suffix, notify=lambda _: None
    )
    return time.process_time() - began


def compare(suffix: str, small: bytes, large: bytes, model: TranslatePassages) -> tuple[float, float]:
    """Ten small runs stand around the large one, so that both sizes meet as much of the machine's noise."""
    gc.collect()
    times = [seconds(suffix, data, model) for data in [*[small] * 5, large, *[small] * 5]]
    return (sum(times) - times[5]) / 10, times[5]


def padded(data: bytes) -> bytes:
    """The archive, with one more member that takes it past the limit."""
    with zipfile.ZipFile(stream := io.BytesIO(data), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(MAX_UNPACKED_BYTES))
    return stream.getvalue()


def seconds_to_refuse(suffix: str, data: bytes) -> float:
    began = time.process_time()
    try:
        seconds(suffix, data)
    except DragomanError:
        return time.process_time() - began
    sys.exit(f"{suffix} was not refused")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suffixes", nargs="*", help="such as .pptx; by default, every format")
    parser.add_argument("--sentences", type=int, default=500, help="in the smaller document")
    parser.add_argument("--repeats", type=int, default=1, help="of which the quickest counts")
    parser.add_argument("--capitals", action="store_true", help="copy in capitals, so that all is written anew")
    asked = parser.parse_args()
    texts = [f"The ferry to island {n} leaves when the tide is high." for n in range(10 * asked.sentences)]
    model = shout if asked.capitals else identity
    print(
        f"| Format | {asked.sentences:,} sentences, s | {len(texts):,}, s | Ratio | Too large, ms |\n"
        + "|---" * 5
        + "|"
    )
    for module, suffix in formats():
        if asked.suffixes and suffix not in asked.suffixes:
            continue
        documents = GENERATORS[module](*texts[: asked.sentences]), GENERATORS[module](*texts)
        seconds(suffix, GENERATORS[module](texts[0]))  # for the imports
        runs = [compare(suffix, *documents, model=model) for _ in range(asked.repeats)]
        small, large = map(min, zip(*runs, strict=True))
        refusal = f"{1000 * seconds_to_refuse(suffix, padded(documents[0])):.1f}" if module in BINARY_SAMPLES else ""
        print(f"| `{suffix}` | {small:.3f} | {large:.3f} | {large / small:.1f} | {refusal} |", flush=True)


if __name__ == "__main__":
    main()
