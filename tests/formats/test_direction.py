"""The direction and the language of a translated document. The sample texts are model-written."""

import io
import re

import openpyxl
import pytest
from formats.generated import members, packed, saved, word_run
from formats.generated_office import BINARY_SAMPLES, book, open_document, presentation, slide_run, word_package
from formats.generated_pdf import lines, pdf
from formats.translators import Recorder, run
from lxml import etree
from openpyxl.styles import Alignment

from dragoman import formats
from dragoman.documents import UnitTranslator, translate_file
from dragoman.formats.table import FORMATS
from dragoman.languages.cldr import is_right_to_left

ARABIC = {"The door": "الباب", "Use Open Door (beta) now.": "استخدم Open Door (beta) الآن."}
ENGLISH = {arabic: english for english, arabic in ARABIC.items()}


def into_arabic(suffix, document):
    return run(suffix, document, Recorder(ARABIC), target_lang="ar")


def into_english(suffix, document):
    return run(suffix, document, Recorder(ENGLISH), source_lang="ar", target_lang="en")


def part(data, name="word/document.xml"):
    """Its XML, with no prefixes."""
    return re.sub(r' xml(ns)?:\w+="[^"]*"|(?<=[</ ])[a-z]+:', "", members(data)[name].decode())


def test_the_script_decides_the_direction():
    assert all(map(is_right_to_left, ["ar", "he", "iw", "fa-AF", "ur", "ckb", "yi", "dv", "az-Arab", "pa-PK", "arz"]))
    assert not any(map(is_right_to_left, ["en", "az", "pa", "ku", "ja", "ar-Latn", "und", "mul", "toy"]))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<html lang="en" dir="ltr"><p>The door', '<html lang="ar" dir="rtl"><p>الباب'),
        ("<html><body><div DIR=LTR>The door", '<html lang="ar" dir="rtl"><body><div DIR="rtl">الباب'),
        ("<ul><li>The door</ul>The door", '<ul lang="ar" dir="rtl"><li>الباب</ul>الباب'),
        ("<html dir=rtl><pre><code>f()</code></pre>", '<html dir=rtl lang="ar"><pre dir="ltr"><code>f()</code></pre>'),
        ("<p lang=de>A<p translate=no>b<pre>c</pre>", "<p lang=de>A<p translate=no>b<pre>c</pre>"),
        (
            "<div lang=en><p lang=de>A<p translate=no>b<p><i dir=ltr>+1 555</i><input dir=ltr></div>",
            '<div lang="ar" dir="rtl"><p lang=de dir="ltr">A<p translate=no dir="ltr">b<p><i dir=ltr>+1 555</i>'
            "<input dir=ltr></div>",
        ),
        (
            "<style>body { direction: ltr } pre { direction: ltr }</style><p lang=en align=left style=text-align:left>",
            "<style>body { direction: rtl } pre { direction: ltr }</style>"
            '<p lang="ar" align="right" style="text-align:right" dir="rtl">',
        ),
    ],
)
def test_a_page_into_arabic(page, expected):
    assert into_arabic(".html", page) == expected


def test_a_page_out_of_arabic_and_between_languages_of_one_direction():
    page = '<html lang="{}" dir="{}"><p>{}<p lang="he"{}>א<pre dir="ltr">a</pre>'.format
    assert into_english(".html", page("ar", "rtl", "الباب", "")) == page("en", "ltr", "The door", ' dir="rtl"')
    assert run(".html", page("ar", "rtl", "ب", ""), source_lang="ar", target_lang="fa") == page("fa", "rtl", "ب", "")


@pytest.mark.parametrize(
    ("version", "spine"), [("3.0", '<spine page-progression-direction="rtl"/>'), ("2.0", "<spine/>")]
)
def test_a_book_is_leafed_from_the_other_side(version, spine):
    parts = members(book("<p>The door</p>"))
    package = parts["book/a.opf"].decode().replace("<package ", f'<package version="{version}" ')
    arabic = into_arabic(".epub", packed(parts | {"book/a.opf": package.replace("</package>", "<spine/></package>")}))
    assert spine in part(arabic, "book/a.opf")
    assert 'lang="ar" dir="rtl"><body><p>الباب' in part(arabic, "book/chapter 0.xhtml")
    assert "rtl" not in "".join(part(into_english(".epub", arabic), name) for name in parts)


def test_word_gets_its_properties_in_the_schemas_order_and_loses_them_again():
    properties = '<w:pPr><w:keepNext/><w:jc w:val="left"/></w:pPr>'
    text = word_run("The door", '<w:b/><w:iCs/><w:sz w:val="40"/><w:u/><w:lang w:val="en-GB"/>')
    row = f"<w:tr><w:tc><w:p>{properties}{text}</w:p></w:tc></w:tr>"
    table = f"<w:tbl><w:tblPr><w:tblStyle/><w:tblW/></w:tblPr>{row}</w:tbl>"
    arabic = into_arabic(".docx", word_package(f"{table}<w:sectPr><w:pgSz/><w:docGrid/></w:sectPr>"))
    assert part(arabic).partition("<body>")[2] == (
        '<tbl><tblPr><tblStyle/><bidiVisual/><tblW/></tblPr><tr><tc><p><pPr><keepNext/><bidi/><jc val="left"/></pPr>'
        '<r><rPr><b/><bCs/><sz val="40"/><szCs val="40"/><u/><rtl/><lang val="en-GB" bidi="ar"/></rPr><t>الباب</t></r>'
        "</p></tc></tr></tbl><sectPr><pgSz/><bidi/><docGrid/></sectPr></body></document>"
    )
    assert not re.search("<bidi|<rtl", part(into_english(".docx", arabic)))


def test_latin_words_stay_outside_words_right_to_left_runs():
    arabic = into_arabic(".docx", word_package(f"<w:p>{word_run('Use Open Door (beta) now.')}</w:p>"))
    runs = etree.fromstring(members(arabic)["word/document.xml"]).iter("{*}r")
    assert [(run.findtext("{*}t"), run.find(".//{*}rtl") is not None) for run in runs] == [
        *[("استخدم ", True), ("Open Door (beta)", False), (" الآن.", True)]
    ]


def test_a_paragraph_in_a_third_language_keeps_its_direction_unless_it_was_rewritten():
    german, hebrew = '<w:lang w:val="de-DE"/>', '<w:rtl/><w:lang w:bidi="he-IL"/>'
    body = f"<w:p>{word_run('Guten Tag', german)}</w:p><w:p>{word_run('The door', german)}</w:p>"
    assert ["<bidi/>" in xml for xml in part(into_arabic(".docx", word_package(body))).split("<p>")[1:]] == [
        False,
        True,
    ]
    body = f"<w:p>{word_run('שלום', hebrew)}</w:p><w:p>{word_run('الباب', '<w:bCs/><w:rtl/>')}</w:p>"
    english = into_english(".docx", word_package(body, styles="<w:style><w:pPr><w:bidi/></w:pPr></w:style>"))
    assert ["<bidi/>" in xml for xml in part(english).split("<p>")[1:]] == [True, False]
    assert "<rPr><b/><bCs/></rPr><t>The door" in part(english)
    assert "bidi" not in part(english, "word/styles.xml")


def test_the_code_of_a_pdf_stays_left_to_right(tmp_path):
    source, output = tmp_path / "in.pdf", tmp_path / "out.docx"
    source.write_bytes(pdf(lines("The door") + lines("f()", top=200, font="fixed")))
    translate_file(Recorder(ARABIC), source, output, source_lang="en", target_lang="ar", notify=print)
    assert ["<bidi/>" in xml for xml in part(output.read_bytes()).split("<p>")[1:3]] == [True, False]


def test_east_asian_languages_have_a_slot_of_their_own():
    styles = '<w:rPr><w:lang w:val="en-US" w:eastAsia="en-US"/></w:rPr>'
    word = run(".docx", word_package(f"<w:p>{word_run('a')}</w:p>", styles=styles), target_lang="ja")
    assert '<lang val="en-US" eastAsia="ja"/>' in part(word, "word/styles.xml")
    assert '<p><r><rPr><lang eastAsia="ja"/></rPr>' in part(word)
    text = part(run(".odt", open_document("<text:p>a</text:p>"), target_lang="zh-TW"), "content.xml")
    assert 'language-asian="zh" country-asian="TW"' in text
    assert 'font-weight-asian="bold"' in text
    assert "writing-mode" not in text


def test_slides_and_their_masters_turn_with_their_alignment():
    deck = presentation(f'<a:pPr algn="l"/>{slide_run("The door")}', f'<a:pPr algn="ctr"/>{slide_run("The door")}')
    arabic = into_arabic(".pptx", deck)
    for data, side, flag, language in (arabic, "r", 1, "ar"), (into_english(".pptx", arabic), "l", 0, "en"):
        found = re.findall(r'<pPr algn="(\w+)" rtl="(\d)"/><r><rPr lang="(\w+)"', part(data, "ppt/slides/slide1.xml"))
        assert found == [(side, str(flag), language), ("ctr", str(flag), language)]
        master = part(data, "ppt/slideMasters/slideMaster1.xml")
        assert re.search(rf'<bodyStyle><lvl1pPr [^>]*algn="{side}"[^>]* rtl="{flag}"', master)


def test_a_sheet_turns_with_its_text_but_not_its_numbers():
    (source := openpyxl.Workbook()).active.append(["The door", -1, "The door"])
    source.active["C1"].alignment = Alignment(horizontal="left")
    arabic = into_arabic(".xlsx", saved(source))
    for data, order, side in (arabic, 2, "right"), (into_english(".xlsx", arabic), 1, "left"):
        sheet = openpyxl.load_workbook(io.BytesIO(data)).active
        assert sheet.sheet_view.rightToLeft == (order == 2)
        cells = [(cell.alignment.readingOrder, cell.alignment.horizontal) for cell in sheet[1]]
        assert cells == [(order, None), (0, None), (order, side)]


def test_opendocuments_paragraphs_and_tables_state_their_direction():
    def modes(data):
        xml = part(data, "content.xml")
        names = re.findall(r'<(?:p|table) style-name="(\w+)"', xml)
        return [re.search(rf'name="{name}".*?writing-mode="([\w-]+)"', xml)[1] for name in names]

    body = "<table:table/><text:p>The door</text:p>"
    arabic = into_arabic(".odt", open_document(body))
    assert (modes(arabic), modes(into_english(".odt", arabic))) == (["rl-tb"] * 2, ["lr-tb"] * 2)
    assert 'language-complex="ar"' in part(arabic, "content.xml")
    quoting = open_document(f'{body}<text:p><text:span text:style-name="L">Good day</text:span></text:p>')
    assert modes(run(".odt", quoting, source_lang="fr", target_lang="he")) == ["rl-tb", "rl-tb", "lr-tb"]


@pytest.mark.parametrize("suffix", [".docx", ".pptx", ".xlsx", ".odt", ".epub"])
def test_a_turned_file_reads_as_it_was_written_and_stays_so(suffix):
    def read(data, source_lang):
        return formats.read(io.BytesIO(data), formats.Options("in", FORMATS[suffix], source_lang, "ar"))

    sample = BINARY_SAMPLES[FORMATS[suffix].partition(":")[0].rpartition(".")[2]]
    document = read(sample("Use Open Door (beta) now."), "en")
    UnitTranslator(Recorder(ARABIC), "en").translate(document)
    written = [string.written() for string in document.strings]
    again = read(arabic := document.write(), "ar")
    assert [string.source for string in again.strings] == written
    assert members(again.write()) == members(arabic)
