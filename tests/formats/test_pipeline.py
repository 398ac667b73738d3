import io
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from formats.translators import Recorder, identity, run, shout

from dragoman.documents import translate_file
from dragoman.errors import DragomanError
from dragoman.formats import plain, text_file
from dragoman.formats.plain import text_lines
from dragoman.formats.table import is_plain_text

LANGUAGES = {"source_lang": "en", "target_lang": "fr"}


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.txt"
    path.write_text("Hello.\n")
    return path


def test_writes_a_file(source, tmp_path):
    translate_file(shout, source, tmp_path / "out.txt", **LANGUAGES)
    assert (tmp_path / "out.txt").read_text() == "HELLO.\n"


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_never_writes_onto_its_input(source, tmp_path, link):
    output = tmp_path / "link.txt" if link else source
    if link:
        link(output, source)
    with pytest.raises(DragomanError, match="the input file itself"):
        translate_file(shout, source, output, **LANGUAGES)
    assert source.read_text() == "Hello.\n"


def test_bad_paths_are_explained(source, tmp_path):
    for paths, message in [
        ((tmp_path / "none.txt", tmp_path / "out.txt"), "cannot read"),
        ((tmp_path, tmp_path / "out.txt"), "cannot read"),
        ((source, tmp_path), "is a folder"),
        ((source, tmp_path / "none" / "out.txt"), "cannot write"),
    ]:
        with pytest.raises(DragomanError, match=message):
            translate_file(shout, *paths, **LANGUAGES)


def test_a_late_error_leaves_the_old_output_and_no_partial_one(source, tmp_path):
    source.write_bytes(b"A line of text.\r" * 20_000 + b"caf\xe9 au lait\n")
    output = tmp_path / "out.txt"
    output.write_text("old")
    with pytest.raises(DragomanError, match=r"in\.txt, line 20001: not valid utf-8"):
        translate_file(identity, source, output, **LANGUAGES)
    assert sorted(tmp_path.iterdir()) == [source, output]
    assert output.read_text() == "old"


def test_another_format_for_the_output_is_refused(source, tmp_path):
    with pytest.raises(DragomanError, match="formats are not converted"):
        translate_file(shout, source, tmp_path / "out.docx", **LANGUAGES)
    assert list(tmp_path.iterdir()) == [source]


def test_formats_load_only_when_needed():
    code = "import sys, dragoman.documents; print({'lxml', 'markdown_it', 'babel', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_unknown_suffix_is_plain_text():
    assert [is_plain_text(Path(name)) for name in ("a", "a.en", "a.TXT", "a.Srt")] == [True, True, True, False]
    assert run(".log", "<b>hi</b>\r\n\n \tthere \rend") == "<B>HI</B>\r\n\n \tTHERE \rEND"
    assert run(".txt", "") == ""


@pytest.mark.parametrize("data", [b"%PDF-1.4\n1 0 obj\n", b"PK\x03\x04abc", b"{\\rtf1 Hi}", bytes(range(256)) * 9])
def test_other_documents_are_refused_with_the_list_of_formats(data):
    with pytest.raises(DragomanError, match=r"not plain text; save it as one of .*\.docx"):
        run(".bin", data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_end_at_lf_crlf_and_cr_only_wherever_a_chunk_ends(monkeypatch, encoding):
    lines = ["é\u2028a\x0cb\x85\r\n", "\r", "\r\n", "\n", "猫\r", "end"]
    for size in range(4, 12):
        monkeypatch.setattr(plain, "SAMPLE_BYTES", size)
        assert list(text_lines(io.BytesIO("".join(lines).encode(encoding)), "in", encoding)) == lines


def test_limits(monkeypatch):
    with pytest.raises(DragomanError, match="line 2: over 1,000,000 characters"):
        run(".txt", "Hi\n" + "a" * 1_000_001)
    monkeypatch.setattr(text_file, "MAX_BYTES", 10)
    with pytest.raises(DragomanError, match="is larger than"):
        run(".md", "More than ten bytes.")


def test_text_goes_in_batches_and_equal_lines_once():
    recorder = Recorder()
    assert run(".txt", "".join(f"Hello {n % 300}.\n\n" for n in range(900)), recorder).count("HELLO 7.") == 3
    assert recorder.batch_sizes == [256, 44]


def test_text_streams(source, tmp_path):
    source.write_text(("word " * 2000 + "\n") * 1000)
    run(".txt", "Load the detector first.")
    tracemalloc.start()
    translate_file(identity, source, tmp_path / "out.txt", encoding="utf-8", **LANGUAGES)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < source.stat().st_size / 4
