"""Hard-wrapped prose is joined by paragraph and wrapped again. All else stays line by line."""

import textwrap
from pathlib import PurePath

import pytest
from formats.translators import Recorder, by_pieces, run, shout
from hypothesis import given
from hypothesis import strategies as st

from dragoman.content import edited
from dragoman.errors import DragomanError
from dragoman.formats import options_for
from dragoman.text.wrapping import Unwrapped, width_of

ENGLISH = (
    "The ferry leaves when the tide is high, and nobody on the island knows when that will be. Ask at the "
    "well-known inn by the harbour, where the captain takes his breakfast."
)
GERMAN = (
    "Die Fähre legt ab, sobald die Flut kommt, und niemand auf der Insel weiß, wann das sein wird. Fragen Sie im "
    "Gasthaus am Hafen, wo der Kapitän jeden Morgen sein Frühstück einnimmt."
)
JAPANESE = "船は潮が満ちたときに出ますが、それがいつになるのかは島の誰も知りません。港の宿で船長に尋ねてください。"


def seen(text, suffix=".txt"):
    run(suffix, text, recorder := Recorder())
    return recorder.seen


@pytest.mark.parametrize("text", [ENGLISH, GERMAN])
@pytest.mark.parametrize("width", [40, 56, 72, 82])
@pytest.mark.parametrize(("opening", "margin"), [("", ""), ("> > ", "> > "), ("    ", ""), ("- ", "  "), ("# ", "# ")])
def test_a_paragraph_is_joined_and_wrapped_again(text, width, opening, margin):
    wrapped = textwrap.fill(text, width, initial_indent=opening, subsequent_indent=margin)
    assert seen(f"Title\n\n{wrapped}\n") == ["Title", (opening + text).strip()]
    longer = run(
        ".txt", f"{wrapped}\r\n".replace("\r", "").replace("\n", "\r\n"), by_pieces(lambda it: [*it, " Yes." * 30])
    )
    first, *rest, last = longer.split("\r\n")
    assert (first.startswith(opening), last, max(map(len, [first, *rest])) <= width) == (True, "", True)
    assert all(line.startswith(margin) and line[len(margin)] != " " for line in rest)


def test_so_is_a_german_letter_which_opens_with_a_small_letter():
    lines = ["vielen Dank für Ihren Brief. Unser Büro am Hafen kümmert sich um Ein-", "und Ausfuhr aller Waren."]
    assert seen("Liebe Ana,\n\n" + "\n".join(lines)) == ["Liebe Ana,", " ".join(lines)]


def test_so_is_one_in_a_script_without_spaces():
    wrapped = "\n".join(textwrap.wrap(JAPANESE, 20))
    assert seen(wrapped) == [JAPANESE]
    assert max(map(width_of, run(".txt", wrapped, by_pieces(lambda it: it * 2)).splitlines())) == 40


@pytest.mark.parametrize(
    "text",
    [
        "The cat sleeps on the mat in the kitchen.\nA dog barks at night in the long garden.\n" * 2,
        "a man in a red shirt is riding a bicycle\ntwo dogs are playing in the deep white snow\nthe end is near",
        "Council Votes on the New Harbour Bridge Today\nThe mayor said that work would start in May.",
        "Mary Smith\nHead of sales\n12 Harbour Street\nLeeds",
        "Things to take along on the long journey:\n- a warm coat for the nights on the deck\n- some bread.",
        "The sea is calm, the boat is slow and small,\nAnd no one on the pier has come to call,\nNor waved at all.",
        "The ferry leaves the harbour in the rain\nand will not see the island shore again.",
        "The ferry leaves the harbour in the morning rain,\nand no one knows when it will come again,\n" * 2
        + "my dear.",
        "The ferry left at dawn. We watched it from the pier until\nIts smoke was lost behind the island and the hill\n"
        * 2
        + "Went home.",
        "9:00 Welcome on board by the captain and the whole of the crew\n9:30 Breakfast on the upper deck.",
        "Take along on the long journey to the island in the north:\n– a warm coat for the long nights on deck\n"
        "– some bread.",
        "Ana: when does the ferry leave the harbour? Nobody here knows\nBen: at high tide.",
    ],
)
def test_lines_that_stand_alone_stay_so(text):
    assert seen(text) == list(dict.fromkeys(text.splitlines()))


def test_so_do_the_rows_of_a_table_beside_wrapped_prose():
    rows = [f"| The ferry of {day} | from the harbour of the town | at high tide |" for day in ("Monday", "Friday")]
    assert seen("\n".join([textwrap.fill(ENGLISH, 70), "", *rows])) == [ENGLISH, *rows]


def test_one_side_of_a_corpus_keeps_its_lines_whatever_they_look_like():
    assert len(seen(textwrap.fill(ENGLISH, 60), ".en")) == 3


@given(
    st.lists(st.sampled_from([*textwrap.wrap(ENGLISH, 50), "", "> ", "- Yes.", JAPANESE[:22]]), max_size=9),
    st.sampled_from(["\n", "\r\n", "\n> "]),
)
def test_a_joined_text_leads_back_to_the_original(lines, line_end):
    joined = Unwrapped(original := line_end.join(lines))
    assert edited(joined.text, joined.undoing) == original
    squeezed = (
        "".join(text.replace(">", "").split()) for text in (edited(joined.text, joined.wrapping(joined.text)), original)
    )
    assert len(set(squeezed)) == 1


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".py", "x = 1"),
        (".JAVA", "class A {}"),
        (".sh", "#!/bin/sh\necho the cat"),
        (".cs", "// The cat\nusing System;\n"),
        (".pl", "use strict;\n"),
        (".text", '"""The cat."""\n\nimport os\n'),
    ],
)
def test_source_code_is_refused(suffix, text):
    with pytest.raises(DragomanError, match="source code"):
        run(suffix, text)
    assert run(suffix, text, format="txt") == text.upper()


def test_so_is_a_makefile():
    with pytest.raises(DragomanError, match="source code"):
        options_for(PurePath("Makefile"))


def test_prose_under_a_suffix_that_is_also_a_languages_code_is_not():
    assert run(".cs", "use the door, and import nothing\n") == "USE THE DOOR, AND IMPORT NOTHING\n"


def test_a_signature_or_a_key_stays_as_it_is():
    armour = "-----BEGIN PGP SIGNATURE-----\nVersion: one\n\niQEzBAEBCAAdFiEE\n=abcd\n-----END PGP SIGNATURE-----\n"
    opening = "-----BEGIN PGP SIGNED MESSAGE-----\n"
    assert run(".txt", f"{opening}\nHello.\n{armour}Bye.", shout) == f"{opening}\nHELLO.\n{armour}BYE."
