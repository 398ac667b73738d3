import pytest
from formats.generated import members, packed
from formats.generated_office import book
from formats.translators import Recorder, run

from dragoman.errors import DragomanError

CHAPTER = "book/chapter 0.xhtml"


def encrypted(algorithm):
    description = f'<encryption><EncryptionMethod Algorithm="{algorithm}"/></encryption>'
    return packed(members(book("<p>a</p>")) | {"META-INF/encryption.xml": description})


def test_pages_title_and_contents_are_translated_and_the_author_is_not():
    recorder = Recorder()
    parts = members(run(".epub", book("<h1>One</h1>", "<p>Rain <![CDATA[& wind]]></p>"), recorder))
    assert sorted(set(recorder.seen)) == ["A tale", "One", "Rain & wind"]
    assert b'lang="fr"><body><p>RAIN &amp; WIND</p>' in parts["book/chapter 1.xhtml"]
    assert b"A TALE</dc:title><dc:creator>Rose Baker</dc:creator><dc:language>fr<" in parts["book/a.opf"]
    assert b"<text>ONE</text>" in parts["book/toc.ncx"]
    assert next(iter(parts)) == "mimetype"


def test_a_ruby_annotation_is_no_part_of_the_sentence():
    recorder = Recorder({"The <1>red</1> car": "La voiture <1>rouge</1>"})
    data = run(".epub", book("<p>The <ruby>red<rp>(</rp><rt>warm</rt><rp>)</rp></ruby> car</p>"), recorder)
    assert b"La voiture <ruby>rouge<rp>(</rp><rt>WARM</rt><rp>)</rp></ruby></p>" in members(data)[CHAPTER]
    data = run(".epub", book("<p><ruby>sun<rt>a</rt>set<rt>b</rt></ruby></p>"), recorder)
    assert "sun|set" in recorder.seen
    assert b"<ruby>SUN<rt>A</rt>SET<rt>B</rt></ruby>" in members(data)[CHAPTER]


def test_drm_is_refused_but_scrambled_fonts_are_not():
    with pytest.raises(DragomanError, match="locked by DRM"):
        run(".epub", encrypted("http://www.w3.org/2001/04/xmlenc#aes128-cbc"))
    assert b"<p>A</p>" in members(run(".epub", encrypted("http://www.idpf.org/2008/embedding")))[CHAPTER]


def test_a_missing_chapter_and_drawn_text_are_reported():
    parts, notes = members(book("<p>a</p>", "<svg><text>b</text></svg>")), []
    del parts[CHAPTER]
    run(".epub", packed(parts), notify=notes.append)
    assert "lists chapter%200.xhtml, but does not hold it" in notes[0]
    assert "SVG pictures" in notes[1]
