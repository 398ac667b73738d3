import pytest
from formats.generated import word_document, word_run
from formats.translators import Recorder, run

from dragoman.errors import DragomanError

XLIFF = '<xliff version="1.2"><file><body>\n\n<trans-unit><source>{}</source></trans-unit></body></file></xliff>'
EXCESSIVE = {
    "nested emphasis": (".md", "a\n\n" + "*a " * 1200 + "b" + " a*" * 1200),
    "a run of asterisks": (".md", "a\n\n" + "*" * 3500 + "a" + "*" * 3500),
    "brackets": (".md", "a\n\n" + "![" * 3000 + "a"),
    "tags": (".html", "<p>a\n\n<p>" + "<b>a</b> b " * 1001),
    "lines": (".html", "<p>a\n\n<p>" + "a<br>" * 2001),
    "POD": (".po", 'msgid ""\nmsgstr ""\nmsgid "' + "B<" * 3000 + '"\nmsgstr ""'),
    "codes": (".xlf", XLIFF.format('a <x id="1"/>' * 1001)),
    "styles": (".srt", "1\n00:00:01,000 --> 00:00:02,000\n" + "<i>a " * 1001),
}


@pytest.mark.parametrize("name", EXCESSIVE)
def test_too_much_markup_is_refused_before_any_translation(name):
    recorder = Recorder()
    with pytest.raises(DragomanError, match=r"in\.\w+, line 3: "):
        run(*EXCESSIVE[name], recorder)
    assert not recorder.seen


def test_word_names_the_paragraph():
    with pytest.raises(DragomanError, match=r"document.xml, paragraph 2, line \d+: over 1,000 inline tags"):
        run(".docx", word_document(word_run("a"), (word_run("a ") + word_run("b ", "<w:b/>")) * 1001))
