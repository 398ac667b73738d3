"""What PO and XLIFF share: placeholders, markup inside strings, and ICU choices."""

from xml.sax.saxutils import escape

import polib
import pytest
from formats.generated import WORDS, several, wrapped
from formats.test_contract import seeded
from formats.translators import Recorder, hostile, run, shout
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from dragoman.text import icu
from dragoman.text.placeholders import SYNTAXES


def in_po(message, translator=shout, flag="", **options):
    document = f'#, {flag}\nmsgid "{polib.escape(message)}"\nmsgstr ""\n'
    return polib.pofile(run(".po", document, translator, **options))[0].msgstr


def xliff(source):
    return f'<xliff version="1.2"><file><body><trans-unit><source>{source}</source></trans-unit></body></file></xliff>'


def in_xliff(message, translator=shout, **options):
    return etree.fromstring(run(".xlf", xliff(escape(message)), translator, **options).encode()).findtext(".//target")


both = pytest.mark.parametrize("fill", [in_po, in_xliff])


@pytest.mark.parametrize(("name", "flag"), [(name, flag) for name, s in SYNTAXES.items() for flag in s.flags.split()])
def test_every_flag_hides_its_placeholders(name, flag):
    recorder = Recorder()
    example = SYNTAXES[name].example
    assert in_po(f"see {example} now", recorder, f"{flag}-format") == f"SEE {example} NOW"
    assert recorder.seen == ["see {1} now"]


@pytest.mark.parametrize("flag", ["", "c-format", "qt-format"])
@pytest.mark.parametrize("placeholder", ["%L1", "%1$#@apples@", "%-I:%M %p"])
def test_placeholders_that_no_flag_declares(flag, placeholder):
    assert in_po(f"at {placeholder} now", Recorder({"at {1} now": "à {1}"}), flag) == f"à {placeholder}"


def test_time_codes_may_change_places():
    assert in_po("%A at %H:%M", Recorder({"{1} at {2}": "{2} le {1}"})) == "%H:%M le %A"


@both
@pytest.mark.parametrize(
    ("message", "answers", "expected"),
    [
        ("<p>Tea.</p><ul><li>Milk</li></ul>", {"Tea.": "Thé.", "Milk": "Lait"}, "<p>Thé.</p><ul><li>Lait</li></ul>"),
        ('<a href="x">red</a> car', {"<1>red</1> car": "auto <1>rouge</1>"}, 'auto <a href="x">rouge</a>'),
        ("go to <dir> or <code>a b</code>", {"go to {1} or {2}": "{2} ou {1}"}, "<code>a b</code> ou <dir>"),
        ("a <b>b</b> c", {"a <1>b</1> c": "x<1></1>"}, "A <b>B</b> C"),
        ("use ``a b`` or :func:`c`", {"use {1} or {2}": "{2}ou{1}"}, ":func:`c` ou ``a b``"),
        ("see :doc:`this <a/b>` now", {"see <1>this</1> now": "vois<1> ça </1>ici"}, "vois :doc:`ça <a/b>` ici"),
        ("a `link <http://x>`_, *b* |c| d [#e]_. f::", {}, "A `LINK <http://x>`_, *B* |c| D [#e]_. F::"),
        ("use B<--force>, B<ls>(1), C<< a->b >>", {}, "USE B<--force>, B<ls>(1), C<< a->b >>"),
        ("a B<big I<red> car>", {"a <1>big <2>red</2> car</1>": "<1>auto <2>rouge</2></1>"}, "B<auto I<rouge>>"),
        ("see L<this|a/b> E<lt>cE<gt> L<d>", {}, "SEE L<THIS|a/b> E<lt>cE<gt> L<d>"),
    ],
)
def test_markup(fill, message, answers, expected):
    assert fill(message, Recorder(answers)) == expected


def test_an_argument_inside_a_tag_keeps_its_value():
    message, recorder = '<a href="%s">this</a> by %s', Recorder({"<1>this</1> by {2}": "{2} : <1>ceci</1>"})
    assert in_po(message, recorder, "php-format") == '%2$s : <a href="%1$s">ceci</a>'
    assert in_po(message, recorder, "python-format") == '<a href="%s">THIS</a> BY %s'


@both
@pytest.mark.parametrize(
    ("message", "answers", "expected"),
    [
        (
            "I see {n, plural, =0 {no cat} one {# cat} other {# cats}}.",
            {"I see no cat.": "Rien.", "I see 1 cat.": "J'ai 1 chat.", "I see 47 cats.": "Près d'47 chats."},
            "{n, plural, =0 {Rien.} one {J'ai # chat.} other {Près d''# chats.}}",
        ),
        ("{a} has {n,plural,offset:1 other{# cats}}", {}, "{a} HAS {n,plural,offset:1 other{# CATS}}"),
        ("{n} cat{n, plural, one {} other {s}}", {}, "{n, plural, one {{n} CAT} other {{n} CATS}}"),
        ("{g, select, other {of {a}}}", {"of {1}": "d'{1}"}, "{g, select, other {d''{a}}}"),
        ("{g, select, other {it''s '{'a'}'}}", {}, "{g, select, other {IT''S '{'A'}'}}"),
        ("{n, plural, other {# cats}}", {"47 cats": "des chats"}, "{n, plural, other {# CATS}}"),
    ],
)
def test_choices(fill, message, answers, expected):
    assert fill(message, Recorder(answers)) == expected


def test_inline_codes_in_a_choice():
    source = '{N, plural, =0 {now} other {<x id="a"/> <g id="b">days</g> ago}}'
    assert '{N, plural, =0 {NOW} other {<x id="a"/> <g id="b">DAYS</g> AGO}}</target>' in run(".xlf", xliff(source))


@both
@pytest.mark.parametrize("message", ["{n, plural, one {a} other {b}", "{n, select, other {" * 9 + "}}" * 9])
def test_a_malformed_choice_is_left_and_reported(fill, message):
    notes = []
    assert not fill(message, notify=notes.append)
    assert "ICU plural or choice is left untranslated" in notes[0]


def syntax_of(parts):
    """Arguments and choices, in any order."""
    arguments = {part.spelling for part in parts if isinstance(part, icu.Verbatim) and part.spelling[0] != "'"}
    for choice in (part for part in parts if isinstance(part, icu.Choice)):
        for branch in choice.branches:
            arguments |= {(choice.argument, branch.selector), *syntax_of(branch.parts)}
    return arguments


_TEXT = several(WORDS | st.sampled_from(["{name}", "{d, date, short}", "<b>a</b>"]), " ", 3)
_PLURAL = wrapped(_TEXT, "{n, plural, one {# @} other {@ #}}", "{r, selectordinal, other {#th @}}")


@both
@seeded
@given(several(_TEXT | wrapped(_PLURAL, "@", "{g, select, male {a @} other {b}}"), " "), _PLURAL, st.integers(0, 999))
def test_choices_survive_any_translator(fill, start, end, seed):
    message = f"{start} {end}"
    assert syntax_of(icu.parse(fill(message, hostile(seed)))) == syntax_of(icu.parse(message))
