"""A glossary's file may be a table, or a bare list."""

import pytest

from dragoman.corpus.terms import read_terms
from dragoman.errors import DragomanError


@pytest.mark.parametrize(
    ("content", "terms"),
    [
        ("sign in\tse connecter\nDragoman\n", [("sign in", "se connecter"), ("Dragoman", "")]),
        ("\ufeffDragoman\r\n\r\n New York \r\n", [("Dragoman", ""), ("New York", "")]),
        ("Acme, Inc.\t\nDragoman\t\n", [("Acme, Inc.", ""), ("Dragoman", "")]),
    ],
)
def test_terms_are_read(tmp_path, content, terms):
    (tmp_path / "terms.txt").write_bytes(content.encode())
    assert read_terms(str(tmp_path / "terms.txt"), "en", "fr") == terms


@pytest.mark.parametrize("line", ["cat = chat", "cat\tchat"])
def test_a_list_that_may_be_a_table_is_refused_by_line(tmp_path, line):
    (tmp_path / "terms.txt").write_text(f"Dragoman\n{line}\nParis\nRome\nOslo\n")
    with pytest.raises(DragomanError, match=r"line 2: .* put a tab"):
        read_terms(str(tmp_path / "terms.txt"), "en", "fr")
