import tomllib

import pytest
from formats.translators import Recorder, by_pieces, run
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from dragoman.errors import DragomanError


def test_a_sentence_is_whole_across_markup_and_wrapped_lines():
    recorder = Recorder({"The <1>red</1> <2>car</2> |runs {3}.": "La <2>voiture</2><1> rouge </1>|lance {3}."})
    result = run(".md", "> 1. The *red* [car](<a b> 'c')\n>    runs ``a`b``.\n", recorder)
    assert result == "> 1. La [voiture](<a b> 'c') *rouge*\n>    lance ``a`b``.\n"


@pytest.mark.parametrize(
    "untouched",
    [
        "---\nslug: a\n\nb: c\n---\n",
        "+++\nslug = 'a'\n+++\n",
        "```\na\n```\n",
        "    a\n",
        "$$\na + b\n$$\n",
        "[a]: http://x 'b'\n",
        "<!-- a\n\nb -->\n",
        "<pre>\na\n\nb\n</pre>\n",
        '<div translate="no">\n\na\n\n</div>\n',
        "{% include a %}\n",
    ],
)
def test_blocks_that_are_not_prose(untouched):
    assert run(".md", f"{untouched}\nwords\n") == f"{untouched}\nWORDS\n"


@pytest.mark.parametrize(
    "untouched",
    [
        *["`a`", "<http://a>", "$a_b$", "{{ a }}", "[[a b]]", ":smile:", "[^a]", "&copy;", "\\$"],
        *["<code>a</code>", "<span translate='no'>a</span>", "<!-- a -->", "{#a}"],
    ],
)
def test_spans_that_are_not_prose(untouched):
    assert run(".md", f"one {untouched} two") == f"ONE {untouched} TWO"


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("[a] [a][] ![a]\n\n[a]: x", "[A][a] [A][a] ![A][a]\n\n[a]: x"),
        ("[![a *b*](x)](y) <img alt=c>", '[![A *B*](x)](y) <img alt="C">'),
        ("## 1. a ##\nb\nc\n===", "## 1. A ##\nB\nC\n==="),
        ("a | a | a\n-|-|-\n\\| a || a", "A | A | A\n-|-|-\n\\| A || A"),
        (":::tip\na\n:::\n\n!!! note\n    b\n    c", ":::tip\nA\n:::\n\n!!! note\n    B\n    C"),
        ("[^a]: b\n[^c]: d\n\n    e", "[^a]: B\n[^c]: D\n\n    E"),
        ("a  \nb\\\nc", "A  \nB  \nC"),
        ("snake_case, 2 * 3, [sic], $5 or $6", "SNAKE_CASE, 2 * 3, [SIC], $5 OR $6"),
        ("- <div>\n  a\n    <p>b</p>\n  </div>", "- <div>\n  A\n    <p>B</p>\n  </div>"),
        ("<img src=x>\na *b*", "<img src=x>\nA *B*"),
        ("---\n\na", "---\n\nA"),
        ("a `b\n--c` d", "A `b --c` D"),
    ],
)
def test_structure(document, expected):
    assert run(".md", document) == expected


@pytest.mark.parametrize(
    ("document", "answers", "expected"),
    [
        ("a", {"a": "1. *b* <c>"}, "1\\. \\*b\\* \\<c>"),
        ("a\nb", {"a |b": "x |# y"}, "x\n\\# y"),
        ("a\nb\nc", {"a |b |c": "x ||y"}, "x  y"),
        ("# a", {"a": "b #"}, "# b \\#"),
        ("a [b](x)", {"a <1>b</1>": "c!<1>d</1>"}, "c\\![d](x)"),
        ("**a** **b**", {"<1>a</1> <2>b</2>": "<1>c</1>d<2>(e)</2>f"}, "<strong>c</strong>d<strong>(e)</strong>f"),
        (
            "**a** **b**",
            {"<1>a</1> <2>b</2>": "<1>(c)</1>d e<2>(f)</2>"},
            "<strong>(c)</strong>d e<strong>(f)</strong>",
        ),
        ("a _b_", {"a <1>b</1>": "猫<1>犬</1>猫"}, "猫<em>犬</em>猫"),
    ],
)
def test_translated_text_stays_text(document, answers, expected):
    assert run(".md", document, Recorder(answers)) == expected


def test_what_markdown_cannot_hold_is_kept_and_reported():
    notes = []
    document = "\na <kbd>b</kbd> c"
    recorder = Recorder({"a {1} c": "{1} d"})
    assert run(".md", document, recorder) == "\n<kbd>b</kbd> d"
    document = document.replace("kbd", "pre")
    assert run(".md", document, recorder, notify=notes.append) == document
    assert "line 2: left untranslated" in notes[0]


def test_deep_nesting_is_refused_and_not_skipped():
    assert run(".md", ">" * 50 + " a").endswith("A")
    with pytest.raises(DragomanError, match=r"line 3: nested more than 100 deep"):
        run(".md", "a\n\n" + ">" * 500 + " b")


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ('=== "a b"\n\n    c\n\n\n    d\n\n        e\n\nf', '=== "A B"\n\n    C\n\n\n    D\n\n        e\n\nF'),
        ('===+ "pip"\n    ```\n    a\n    ```', '===+ "pip"\n    ```\n    a\n    ```'),
        ('???+ tip "a"\n    === "b"\n        c\n        d', '???+ tip "A"\n    === "B"\n        C\n        D'),
        ('- a\n\n    !!! note inline "b"\n\n        c', '- A\n\n    !!! note inline "B"\n\n        C'),
        ("/// tip | a\nb\n///\n\n*[c]: d\n--8<-- 'e'", "/// tip | A\nB\n///\n\n*[c]: D\n--8<-- 'e'"),
        ("a\nb\n:   c\n    d\n\n    e\n: f\n\ng\n\n:\th", "A\nB\n:   C\n    D\n\n    E\n: F\n\nG\n\n:\tH"),
        ("<!-- a -->\n\n:   b\n\n        c", "<!-- a -->\n\n:   B\n\n        c"),
        (':smile: a\n\n# b { id="c" }', ':smile: A\n\n# B { id="c" }'),
    ],
)
def test_blocks_of_site_generators(document, expected):
    assert run(".md", document) == expected


@pytest.mark.parametrize("attributes", ['{ .a target="_blank" }', "{: width=50% }", "{target=_blank}", "{#a}"])
@pytest.mark.parametrize("form", ["[@](x)", "*@*", "[@]"])
def test_attributes_stay_against_what_they_describe(form, attributes):
    recorder = Recorder({"a <1>red</1> car here": "une auto <1>rouge</1> ici"})
    source, target = (form.replace("@", word) + attributes for word in ("red", "rouge"))
    assert run(".md", f"a {source} car here", recorder) == f"une auto {target} ici"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ntitle: a # b\nid: c\n---", "---\ntitle: A # b\nid: c\n---"),
        ("---\ndescription: >-\n  a\n  b\nid: c\n---", "---\ndescription: A B\nid: c\n---"),
        ("---\ntitle: 'a'\nimage:\n  title: b\n---", '---\ntitle: "A"\nimage:\n  title: b\n---'),
        ("+++\ntitle = 'a'\n[menu]\ntitle = 'b'\n+++", "+++\ntitle = \"A\"\n[menu]\ntitle = 'b'\n+++"),
        *((same, same) for same in ["---\nid: &a b\ntitle: *a\n---", "---\ntitle: [a\n---", "---\ntitle: true\n---"]),
    ],
)
def test_the_title_and_description_of_front_matter_are_translated(before, after):
    assert run(".md", f"{before}\nwords\n") == f"{after}\nWORDS\n"


@given(st.sampled_from(["no", "1.5", "a: b", "a #b", "null", "é\x85"]) | st.text("a :#'\"\\-\n[é", min_size=1))
def test_front_matter_holds_any_translation(title):
    def translated(document):
        return run(".md", document, by_pieces(lambda _: [title]))[4:-4]

    assert YAML(typ="safe").load("%YAML 1.1\n---\n" + translated("---\ntitle: b\n---\n")) == {"title": title}
    assert tomllib.loads(translated("+++\ntitle = 'b'\n+++\n")) == {"title": title}


@pytest.mark.parametrize(
    ("headings", "link", "expected"),
    [
        ("## Get started", "get-started", '## <a id="get-started"></a>Début'),
        ("## Get started", "elsewhere", "## Début"),
        ("Get started\n---", "get-started", '<a id="get-started"></a>Début\n---'),
        ("## Get started {#go}", "go", "## Début {#go}"),
        ('## <a id="get-started"></a>Get started', "get-started", '## <a id="get-started"></a>Début'),
        ("## Same name", "same-name", "## SAME NAME"),
        ("# Get started\n# Get started", "get-started-1", '# Début\n# <a id="get-started-1"></a>Début'),
        ("# Get started\n# Get started", "get-started_1", '# Début\n# <a id="get-started_1"></a>Début'),
        ("# Café & `tea`", "caf%C3%A9--tea", '# <a id="café--tea"></a>`tea` et café'),
        ("# Café & `tea`", "cafe-tea", '# <a id="cafe-tea"></a>`tea` et café'),
    ],
)
def test_a_heading_that_is_linked_to_keeps_its_anchor(headings, link, expected):
    answers = {"Get started": "Début", "Café & {1}": "{1} et café"}
    assert run(".md", f"{headings}\n\n[a](#{link})", Recorder(answers)) == f"{expected}\n\n[A](#{link})"
