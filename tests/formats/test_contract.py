"""What holds for every format in the table."""

import codecs
import io
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from formats import generated
from formats.generated import members, packed, po_documents
from formats.generated_apps import APP_KINDS, KEPT_ENCODINGS
from formats.generated_office import BINARY_SAMPLES, OFFICE_KINDS
from formats.translators import Recorder, hostile, identity, run, shout
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree

from dragoman import formats
from dragoman.content import Edit
from dragoman.errors import DragomanError
from dragoman.formats.table import FORMATS

KINDS = generated.KINDS | OFFICE_KINDS | APP_KINDS
SAMPLES = Path(__file__).parent / "samples"

MODULES = {suffix: target.partition(":")[0].rpartition(".")[2] for suffix, target in FORMATS.items()}
del MODULES[".pdf"]  # It is only read, so what is written has another structure; test_pdf.py stands in for these tests.
SUFFIXES = {module: suffix for suffix, module in reversed(MODULES.items())}
# Each part of a mail declares its own encoding.
TEXT_SUFFIXES = [suffix for module, suffix in SUFFIXES.items() if module not in (*BINARY_SAMPLES, "mail")]
BINARY_SUFFIXES = [suffix for module, suffix in SUFFIXES.items() if module in BINARY_SAMPLES]
EXAMPLES = int(os.environ.get("DRAGOMAN_EXAMPLES", "12"))

seeded = settings(
    derandomize=True, max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def sample(suffix):
    """The suffix's own sample if it has one, or else that of its format."""
    if MODULES[suffix] in BINARY_SAMPLES:
        return BINARY_SAMPLES[MODULES[suffix]]("The café is open.")
    own = SAMPLES / f"sample{suffix}"
    return (own if own.exists() else SAMPLES / f"sample{SUFFIXES[MODULES[suffix]]}").read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES.values())
@seeded
@given(data=st.data(), seed=st.integers(0, 999))
def test_structure_survives_any_translator(suffix, data, seed):
    kind = KINDS[MODULES[suffix]]
    document = data.draw(kind.documents)
    structure = kind.structure(document)
    notes = []
    for translator in identity, shout, hostile(seed):
        assert kind.structure(run(suffix, document, translator, notify=notes.append)) == structure
    # Once in thousands, Markdown has no spelling for a translation, and says that it left the paragraph alone.
    assert notes == [] or (MODULES[suffix] == "markdown" and len(notes) == 1)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="GNU gettext is not installed")
@seeded
@given(po_documents(), st.integers(0, 999), st.sampled_from(["fr", "ru", "ja", "ar"]))
def test_msgfmt_accepts_any_translation(document, seed, language):
    filled = run(".pot", document.encode(), hostile(seed), target_lang=language)
    result = subprocess.run(["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"], input=filled, capture_output=True)
    assert result.returncode == 0, result.stderr.decode() + filled.decode()


def read(suffix, data, target_lang="en"):
    return formats.read(io.BytesIO(data), formats.Options("in", FORMATS[suffix], "en", target_lang))


def comparable(data):
    """XML is the same whatever its quotes, its declaration and its packing."""
    if data.startswith(b"PK"):
        return {name: comparable(member) for name, member in members(data).items()}
    return etree.tostring(etree.fromstring(data), method="c14n") if data.startswith(b"<") else data


@pytest.mark.parametrize("suffix", MODULES)
def test_with_nothing_translated_a_file_is_the_same(suffix):
    data = sample(suffix)
    if MODULES[suffix] in ("po", "qt"):  # A template gets a header that names its language.
        data = read(suffix, data).write()
    document = read(suffix, data)
    assert document.units
    formats.write(document, output := io.BytesIO())
    is_rewritten = MODULES[suffix] in (*BINARY_SAMPLES, "xliff")
    assert comparable(output.getvalue()) == comparable(data) if is_rewritten else output.getvalue() == data


@pytest.mark.parametrize("suffix", MODULES)
def test_every_unit_arrives(suffix):
    document, words = read(suffix, sample(suffix), "de"), []
    for number, unit in enumerate(unit for unit in document.units if unit.target is None):
        words.append(f"Zq{'abcdefghij'[number // 10]}{'abcdefghij'[number % 10]}")
        start = next(at for at, letter in enumerate(unit.source.text) if letter.isalpha())
        unit.target = unit.source.edited([Edit(start, start + 1, words[-1])])
    assert words and not document.reread()
    again = read(suffix, document.write(), "de")
    written = " ".join(str(unit.target or unit.source) for unit in again.units).replace("&", "").replace("_", "")
    assert [word for word in words if word not in written] == []


@pytest.mark.parametrize("suffix", [".txt", ".srt", ".vtt", ".ass", ".md", ".html", ".eml", ".json", ".yaml", ".xml"])
def test_identity_gives_the_same_bytes(suffix):
    assert run(suffix, sample(suffix), identity, target_lang="en") == sample(suffix)


@pytest.mark.parametrize("suffix", MODULES)
def test_words_reach_the_translator_and_progress_rises_to_one(suffix):
    recorder, fractions = Recorder(), []
    run(suffix.upper(), sample(suffix), recorder, progress=fractions.append)
    assert "The café is open." in recorder.seen
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_any_encoding_gives_the_same_utf8(suffix, encoding):
    clean = run(suffix, sample(suffix))
    assert "THE CAFÉ IS OPEN.".encode() in clean
    assert not clean.startswith(codecs.BOM_UTF8)
    if (suffix, encoding) not in KEPT_ENCODINGS:
        assert run(suffix, sample(suffix).decode().encode(encoding)) == clean


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
def test_a_named_encoding_is_obeyed(suffix):
    data = sample(suffix).decode().encode("mac-roman")
    assert run(suffix, data, encoding="mac-roman") == run(suffix, sample(suffix))
    with pytest.raises(DragomanError, match=r"line \d+: not valid utf-8"):
        run(suffix, data, encoding="utf-8")


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_line_ends_come_back(suffix, line_end):
    assert run(suffix, sample(suffix).replace(b"\n", line_end)) == run(suffix, sample(suffix)).replace(b"\n", line_end)


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
@seeded
@given(data=st.data())
def test_a_damaged_file_is_translated_or_refused_in_one_line(suffix, data):
    text = sample(suffix).decode()
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.sampled_from([0, 1, 7, len(text)]))
    insert = data.draw(
        st.sampled_from(["", "\n", "\n\n", "<", ">", '"', "\\", "\t", "[", "&", "|", "%", "<![", "\xa0"])
    )
    try:
        run(suffix, text[:start] + insert + text[end:], hostile(0), encoding="utf-8")
    except DragomanError as error:
        assert ", line " in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize("suffix", BINARY_SUFFIXES)
@seeded
@given(data=st.data())
def test_a_damaged_archive_is_translated_or_refused_in_one_line(suffix, data):
    parts = members(sample(suffix))
    name = data.draw(st.sampled_from(sorted(parts)))
    start = data.draw(st.integers(0, len(parts[name])))
    end = start + data.draw(st.sampled_from([1, 7, len(parts[name])]))
    parts[name] = parts[name][:start] + data.draw(st.sampled_from([b"", b"<", b"9", b"\xff"])) + parts[name][end:]
    if data.draw(st.integers(0, 4)) == 4:
        del parts[name]
    try:
        run(suffix, packed(parts), hostile(0))
    except DragomanError as error:
        assert f"in{suffix}" in str(error)
        assert "\n" not in str(error)
