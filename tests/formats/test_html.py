import pytest
from formats.translators import Recorder, run

from dragoman.errors import DragomanError


def test_a_sentence_is_whole_across_inline_tags():
    recorder = Recorder({"The <1>red</1> <2>car</2> runs {3}.": "La <2>voiture</2> <1>rouge</1> & <lance> {3}."})
    result = run(
        ".html", "<p>\n The <B>red</B>\n <a href=x title=car>car</a> runs <code>a&lt;b</code>.\n</p>", recorder
    )
    assert result == (
        '<p>\n La <a href=x title="CAR">voiture</a> <B>rouge</B> &amp; &lt;lance&gt; <code>a&lt;b</code>.\n</p>'
    )


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p translate=NO title=a>a<p>b", "<p translate=NO title=a>a<p>B"),
        ("<ul><li class='x notranslate'>a<li>b</ul>", "<ul><li class='x notranslate'>a<li>B</ul>"),
        ("<div translate=no>a <b translate=yes>b</b></div>", "<div translate=no>a <b translate=yes>B</b></div>"),
        ("a <i translate=no>b <b translate=yes>c</b></i>", "A <i translate=no>b <b translate=yes>C</b></i>"),
        (
            "<pre>a <b title=t>b</b></pre><textarea><p>c</textarea>d",
            "<pre>a <b title=t>b</b></pre><textarea><p>c</textarea>D",
        ),
        ("<svg><title>a</title></svg><style>b{}</style>c", "<svg><title>a</title></svg><style>b{}</style>C"),
        ("<a href=x><h2>a</h2>b</a>", "<a href=x><h2>A</h2>B</a>"),
        ("a <b>b <i>c</b> d</i> e</u> <!-- f --> g", "A <b>B <i>C</b> D</i> E</u> <!-- f --> G"),
        ("a<br>b<BR/>c", "A<br>B<BR/>C"),
        ("1 < 2 at&t", "1 &lt; 2 AT&amp;T"),
        ("<img data-alt=a ALT = 'b &quot;c'>", '<img data-alt=a ALT = "B &quot;C">'),
        ("<input type=submit value=go><input value=go>", '<input type=submit value="GO"><input value=go>'),
        (
            "<meta name=description content=a><meta name=robots content=a>",
            '<meta name=description content="A"><meta name=robots content=a>',
        ),
        ("<select><option value=a>a<option>b</select>", "<select><option value=a>A<option>B</select>"),
    ],
)
def test_what_is_translated(page, expected):
    assert run(".html", page) == expected


def test_links_of_a_menu_are_separate_but_styled_words_are_not():
    recorder = Recorder()
    run(".html", "<p><a>Home</a> | <a>Help</a><p><b>Come</b> <i>home</i><p>one<br>two", recorder)
    assert recorder.seen == ["Home", "Help", "<1>Come</1> <2>home</2>", "one\n|two"]


def test_declarations_follow_the_output():
    page = '<?xml encoding="%s"?><html lang="%s"><meta charset="%s">'
    page += '<meta http-equiv=Content-Type content="a; charset=%s">%s'
    old = page % ("latin1", "en-US", "latin1", "latin1", "café crème")
    assert run(".html", old.encode("latin-1")).decode() == page % ("utf-8", "fr", "utf-8", "utf-8", "CAFÉ CRÈME")


@pytest.mark.parametrize("fault", ["<script>a\nb", "<!-- a\nb", '<a href="x>a\nb', "<b", "<div>" * 300])
def test_a_malformed_page_names_its_line(fault):
    with pytest.raises(DragomanError, match="line 2: "):
        run(".html", f"<p>Fine.</p>\n{fault}")


def test_omitted_end_tags_are_not_nesting():
    assert run(".html", "<table>" + "<tr><td><p><b>a<td>b" * 300).count("A") == 300
