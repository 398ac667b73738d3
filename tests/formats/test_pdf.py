import io
from itertools import zip_longest

import docx
import pytest
from formats.generated_pdf import PICTURE, lines, pdf, pdf_of
from formats.translators import NASTY, Recorder, hostile, identity, run, shout
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dragoman.documents import translate_file
from dragoman.errors import DragomanError

FIRST = [
    "The harbour was built in a bad year, when",
    "the river had moved and the old quay stood",
    "dry. The town paid for it with a tax on salt",
    "and on wool, which the farmers of the hills",
]
SECOND = [
    "never forgave. They took their flocks over",
    "the pass instead, and sold them in the next",
    "valley for less than they would have got at",
    "home.",
]
PARAGRAPH = " ".join(FIRST + SECOND)
CODE = lines("def main():", top=220, font="fixed") + lines("return 1", left=96, top=232, font="fixed")


def blocks(*pages, **options):
    return run(".pdf", pdf(*pages), identity, **options).decode().strip().split("\n\n")


def table(*rows, top=300):
    return "".join(
        lines(text, left=72 + 150 * column, top=top + 20 * number)
        for number, row in enumerate(rows)
        for column, text in enumerate(row)
    )


def to_file(folder, data, name):
    (folder / "in.pdf").write_bytes(data)
    translate_file(shout, folder / "in.pdf", folder / name, source_lang="en", target_lang="fr", notify=print)
    return folder / name


def test_lines_are_joined_and_headings_lists_and_tables_are_found():
    page = lines("Harbours", top=60, size=18) + lines(*FIRST, *SECOND) + lines("• Salt", "• Wool", top=230)
    assert blocks(page + table(["Year", "Ships"], ["1790", "12"])) == [
        *["# Harbours", PARAGRAPH, "- Salt", "- Wool"],
        "| Year | Ships |\n| --- | --- |\n| 1790 | 12 |",
    ]


def test_columns_are_read_in_order_however_they_were_drawn():
    left, right = lines(*FIRST), lines(*SECOND, left=320)
    by_rows = "".join(line for pair in zip(left.splitlines(True), right.splitlines(True), strict=True) for line in pair)
    assert blocks(left + right) == blocks(right + left) == blocks(by_rows) == [PARAGRAPH]


def test_a_paragraph_goes_on_past_the_page_number_and_the_running_head_comes_once_at_the_end():
    pages = (
        lines("A short history", top=40) + lines(*text) + lines(str(n), top=760)
        for n, text in [(1, FIRST), (2, SECOND)]
    )
    assert blocks(*pages) == [PARAGRAPH, "---", "A short history"]


def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_the_words_own():
    text = [
        "A well-known harbour stands by the old har-",
        "bour wall, and it is, as they all say, a well-",
        "known place.",
    ]
    assert blocks(lines(*text)) == [
        "A well-known harbour stands by the old harbour wall, and it is, as they all say, a well-known place."
    ]


def test_the_entries_of_an_index_stay_apart():
    dots = " ." * 30
    assert blocks(lines(f"anchor{dots} 4", f"barge{dots} 7", top=100) + lines(f"cargo{dots} 9", top=140)) == [
        *["anchor … 4", "barge … 7", "cargo … 9"]
    ]


def numbers(start, count, left, step=1, size=10):
    """Beside the lines that `lines` sets."""
    shown = (row for row in range(count) if (start + row) % step == 0)
    return "".join(lines(str(start + row), left=left, top=100 + 12 * row, size=size) for row in shown)


@pytest.mark.parametrize(("left", "size"), [(40, 10), (290, 10), (57, 5)])
@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("start", [1, 98])
def test_line_numbers_are_left_out(left, size, step, start):
    text, margin = lines(*FIRST, *SECOND), numbers(start, 8, left, step, size)
    assert blocks(text + margin) == blocks(margin + text) == [PARAGRAPH]


def test_line_numbers_of_two_columns_and_of_a_short_last_page():
    first = numbers(1, 4, 40) + lines(*FIRST) + numbers(5, 3, 295) + lines(*SECOND[:3], left=320)
    assert blocks(first, numbers(1, 1, 40) + lines("home.")) == blocks(
        lines(*FIRST) + lines(*SECOND[:3], left=320), lines("home.")
    )


def test_every_fifth_line_of_a_poem_loses_its_number():
    verses = ["The rain falls.", "The wind blows."] * 5
    assert blocks(lines(*verses) + numbers(1, 10, 40, 5)) == verses


def test_the_numbers_of_rows_and_items_stay():
    assert "25" in "".join(blocks(lines(*FIRST) + lines("25", left=400, top=136)))
    items = ["mix the flour with the water in a large bowl", "leave it for an hour in a warm place", "bake it"]
    rows = zip(numbers(1, 3, 40).splitlines(True), lines(*items).splitlines(True), strict=True)
    assert [digit for digit in "".join(blocks("".join(map("".join, rows)))) if digit.isdigit()] == list("123")
    headed = lines("No.", left=40, top=88) + lines("Step", top=88) + numbers(1, 4, 40) + lines(*FIRST)
    assert [digit for digit in "".join(blocks(headed)) if digit.isdigit()] == list("1234")
    rows = [["5", "Apples", "a"], ["10", "Pears", "b"], ["15", "Plums", "c"]]
    assert blocks(table(*rows))[0].splitlines()[2:] == ["| 10 | Pears | b |", "| 15 | Plums | c |"]


@pytest.mark.parametrize("is_drawn_by_rows", [False, True])
def test_call_outs_side_by_side_are_read_one_after_the_other(is_drawn_by_rows):
    boxes = {
        "Tip": ["Keep the engine", "dry, and check", "the oil."],
        "Warning": ["Never open the", "cover while the", "motor is still", "running."],
        "Help": ["Call us at any", "hour of the day."],
    }
    drawn = [
        (lines(title, left=left, top=230, size=13) + lines(*text, left=left, top=250)).splitlines(True)
        for left, (title, text) in zip((72, 200, 330), boxes.items(), strict=True)
    ]
    page = "".join(map("".join, zip_longest(*drawn, fillvalue="") if is_drawn_by_rows else drawn))
    expected = [block for title, text in boxes.items() for block in (f"# {title}", " ".join(text))]
    assert blocks(lines(*FIRST, *SECOND) + page + lines("The end.", top=340)) == [PARAGRAPH, *expected, "The end."]


def test_a_table_that_is_drawn_by_columns_is_no_row_of_call_outs():
    rows = [["Year", "Ships"], ["1790", "12"], ["1791", "14"]]
    cells = table(*rows).splitlines(True)
    assert blocks("".join(cells[::2] + cells[1::2])) == blocks(table(*rows))


def test_a_raised_number_is_a_note_mark():
    page = lines("A tax on salt", top=200) + lines("1", left=126, top=196, size=6)
    assert blocks(page) == ["A tax on salt<sup>1</sup>"]


def test_code_keeps_its_lines_and_is_not_translated():
    recorder, notes = Recorder(), []
    result = run(".pdf", pdf(lines(*FIRST, *SECOND) + CODE), recorder, notify=notes.append).decode()
    assert result.endswith("\n\n```\ndef main():\n    return 1\n```\n")
    assert recorder.seen == [PARAGRAPH]
    assert 'left 1 text ("def main():") untranslated' in notes[0]


def test_a_typewritten_document_is_no_code():
    assert blocks(lines(*FIRST, *SECOND, font="fixed")) == [PARAGRAPH]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from([text for text in NASTY if text.isascii()]), max_size=3))
def test_signs_stay_text_in_markdown(signs):
    text = " ".join(" ".join([*signs, "word", *signs]).split())
    (block,) = blocks(lines(text, top=300))
    (inline,) = [token for token in MarkdownIt().enable("strikethrough").parse(block) if token.children]
    assert {child.type for child in inline.children} == {"text"}
    assert text in ("".join(child.content for child in inline.children), f"{text[0]} {inline.children[0].content}")


def test_the_outputs_suffix_chooses_word_or_markdown(tmp_path):
    data = pdf(lines("Harbours", top=60, size=18) + lines(*FIRST, *SECOND) + CODE + table(["a", "b"], ["c", "d"]))
    document = docx.Document(to_file(tmp_path, data, "out.DOCX"))
    assert [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs if paragraph.text] == [
        *[("Heading 1", "HARBOURS"), ("Normal", PARAGRAPH.upper()), ("Code", "def main():"), ("Code", "    return 1")]
    ]
    assert [cell.text for row in document.tables[0].rows for cell in row.cells] == list("ABCD")
    assert to_file(tmp_path, data, "out.md").read_text().startswith("# HARBOURS\n")
    for name in "out.pdf", "out.txt", "out.rtf":
        with pytest.raises(DragomanError, match=r"name it out\.docx or out\.md"):
            to_file(tmp_path, data, name)


def test_a_stream_gets_markdown_whatever_encoding_was_named():
    source, output = io.BytesIO(pdf_of(["The café is open."])), io.BytesIO()
    translate_file(shout, source, output, source_lang="en", target_lang="fr", format="pdf", encoding="latin-1")
    assert output.getvalue().decode() == "THE CAFÉ IS OPEN.\n"


def test_a_scan_is_refused_by_name_and_a_scanned_page_is_reported(tmp_path):
    stamped = PICTURE + lines("Scanned at the library, and not to be sold. " * 3, top=780, size=8)
    for pages in [PICTURE], [stamped] * 3:
        with pytest.raises(DragomanError, match=r"in\.pdf is a scan.*OCR"):
            to_file(tmp_path, pdf(*pages), "out.md")
    assert not (tmp_path / "out.md").exists()
    notes = []
    assert blocks(lines(*FIRST, *SECOND), PICTURE, notify=notes.append) == [PARAGRAPH]
    assert "page 2 may be scanned" in notes[0]


def test_a_scan_with_a_text_layer_is_read():
    assert blocks(PICTURE + "3 Tr " + lines(*FIRST, *SECOND)) == [PARAGRAPH]


def test_an_encrypted_file_is_refused():
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    with pytest.raises(DragomanError, match="is encrypted; open it with its password"):
        run(".pdf", pdf(lines("a"), trailer=lock))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_PAGES", "MAX_CHARACTERS", "MAX_PAGE_CHARACTERS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(f"dragoman.formats.pdf.reading.{limit}", 1)
    with pytest.raises(DragomanError, match="split it"):
        blocks(lines("One"), lines("Two"))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, 2500), st.sampled_from([1, 7, 9999]), st.sampled_from([b"", b"0", b"-", b"99999"]))
def test_a_damaged_file_is_translated_or_refused_in_one_line(start, length, noise):
    data = pdf(lines(*FIRST, *SECOND) + CODE + table(["a", "b"], ["c", "d"]))
    try:
        assert run(".pdf", data[:start] + noise + data[start + length :], hostile(0))
    except DragomanError as error:
        assert "in.pdf" in str(error)
        assert "\n" not in str(error)
