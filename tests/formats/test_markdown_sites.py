"""The Markdown of site generators: template tags, admonitions, MyST and MDX.

In a page here, capitals stand for the words to translate. It goes in with small letters, and must come out as written.
"""

import io
import re

import pytest
from formats.translators import Recorder, by_pieces, hostile, run

from dragoman import formats
from dragoman.errors import DragomanError
from dragoman.formats.table import FORMATS

TEMPLATES = [
    "{{< highlight go >}}\nfor a in b\n\n- c\n{{< /highlight >}}\nWORDS",
    "{{% mermaid %}}\na --> b\n{{% /mermaid %}}\n\nWORDS {{< katex >}}a + b{{</ katex >}} MORE",
    "{{</* code-toggle */>}}\na: b\n{{</* /code-toggle */>}}",
    "{{< highlight md >}}\na\n{{</* highlight */>}}b{{</* /highlight */>}}\n{{< /highlight >}}",
    "{{< code file=a />}}\n\nWORDS\n\n{{< code >}}\n\nMORE\n\n{{< code >}}\na\n{{< /code >}}",
    "{%- highlight ruby -%}\na\n{%- endhighlight -%}\n\n{% codeblock %}a{% endcodeblock %}",
    "WORDS {% comment %} a\n\nb {% endcomment %} MORE {# a #}",
    "USE `{% highlight %}` AND `{% endhighlight %}`, OR `{{` AND `}}`",
    "{{< tabpane >}}\n{{< tab >}}\na\n{{< /tab >}}\n{{< /tabpane >}}\n\n{{< tab >}}\nWORDS\n{{< /tab >}}",
    "{{% note %}}\nWORDS\n{{% /note %}}\n{% if a %}\nMORE\n{% endif %}",
    "{{< tabs >}}\n    {{< tab >}}\n        WORDS\n    {{< /tab >}}\n{{< /tabs >}}",
    '- WORDS {{< card\n    a="b"\n\n- c\n>}} MORE\n  WORDS',
    "> WORDS {% include a\n> b=c %} MORE",
    '[WORDS]({{< ref "a b" >}}) ![MORE]({{ "a" | url }}) [WORDS][a]\n\n[a]: {% link a.md %}',
    "| WORDS | {{ a | b }} |\n|-|-|\n| {% if a %}_MORE_{% endif %} | WORDS |",
    '<p title="{{ a }} b">WORDS {{< icon "a" >}} <a href="{{< ref "a" >}}">MORE</a></p>',
    '> WORDS\n{class="a"}\n\n- MORE\n{.a}',
]
ADMONITIONS = [
    ":::warning CLOSE THE DOOR\nWORDS\n:::",
    ":::tip[A **TITLE**]{.a}\n:::\n\n::: details TITLE {open}\n:::",
    "> [!note] TITLE\n> WORDS\n\n> [!faq]- TITLE",
    '::: {.callout-note title="TITLE" #a}\n## MORE\n:::\n\n::: warning :::::\n:::\n\n::: {#a .b}\n:::',
    '::: a.b\n  options:\n    c: d\n\n::: a\n\n::: zone pivot="a"\n\n::: grid two\n\nWORDS',
]
MYST = [
    '(a-b)=\n# WORDS\n% a b\nMORE\n\n+++ {"a": 1}\n\n%a\n:param a: WORDS\n:type a: int\n:returns:\n  MORE',
    "% a b\n\nWORDS 50\n% MORE\n\n%PATH% WORDS",
    "WORDS {ref}`A TITLE <a-b>`, {doc}`a`, {py:class}`a <b>` AND {term}`a b`",
    "```{note} TITLE\n:class: a\n:name: b\n  c\n\nWORDS\n```\nMORE",
    "````{tab-set}\n```{tab-item} TITLE\n---\na: b\n---\nWORDS\n```\n````",
    ":::{tab-item} rust\n```{code-block} rust\na\n```\n:::",
    "- WORDS\n  ~~~{figure} a.png\n  :alt: a\n\n  MORE\n  ~~~\n- WORDS",
    "::::{dropdown} TITLE\n:::{math}\na\n\nb\n:::\nWORDS\n::::",
    "```{list-table} TITLE\n* - WORDS\n  - MORE\n```\n\n```{versionadded} v1 WORDS\nMORE\n```",
    *(f"```{{{name}}} a\nb\n```" for name in ("toctree", "eval-rst", "include", "unknown", "r")),
    "```{csv-table} TITLE\na,b\n```\n\n:::{unknown} a\nWORDS\n:::",
    "```{glossary}\na\n  WORDS\n\nb\n: MORE\n```\n\n{.glossary}\nc\n: WORDS\n\nMORE",
    "\\begin{align}\na\n+ b\n\\end{align}\n\n\\[\na\n\\]\n\nWORDS \\(a_b\\), \\[\\a\\] AND $a \\$ b$",
]
STATEMENTS = [
    "import a from 'a';\nimport {\n  b,\n\n  c } from \"b\"\nimport './a.css';\n\nWORDS",
    "export const a = () => (\n  <p>it's</p>\n\n);\n\nexport default a;\n\nexport { b } from 'b';\n\nWORDS",
    "export function a() {\n  return `}\n\nb`;\n}\n\nWORDS",
]
MDX = [
    '<Tabs a={[{b: "}>"}]}\n\n  {...c}>\n    <Tab value="a" label="A TITLE">\n        WORDS\n        MORE\n\n'
    "        - WORDS\n          ```\n          a\n          ```\n    </Tab>\n</Tabs>",
    '{/* a\n\nb */}\n\nWORDS {a.b} MORE {/* a */} <A b={1} title="A TITLE">WORDS</A>',
    '<Tabs>\n<Tab label="npm">WORDS</Tab>\n<Tab label="a.js" title={a}>MORE</Tab>\n</Tabs>',
    '<CodeBlock title="a b" a={1}>\na\n\nb\n</CodeBlock>\n\nWORDS <code>{a} b</code>',
    '<div className="a">\nWORDS `a`\n<p>MORE</p><p>WORDS</p>\n</div>\n\n<div translate="no">\n\na\n\n</div>',
]
PAGES = [
    *((".md", page) for page in [*TEMPLATES, *ADMONITIONS, *MYST, *STATEMENTS, *MDX]),
    *((".mdx", page) for page in [*ADMONITIONS, *STATEMENTS, *MDX]),
    (".md", "IMPORT THE FILE\n\nIMPORT IT FROM 'A' NOW\n\nEXPORT DEFAULT SETTINGS\n\nEXPORT CONST MEANS IT"),
    (".md", "import a from 'a'\n\n    code\n\nWORDS"),
    (".mdx", "    WORDS\n    ===\n\nIMPORT THE FILE"),
]


def source_of(page):
    return re.sub(r"(?<![</])\b[A-Z]+\b", lambda word: word[0].lower(), page)


def strings_of(suffix, text):
    return formats.read(io.BytesIO(text.encode()), formats.Options("in", FORMATS[suffix])).strings


@pytest.mark.parametrize(("suffix", "page"), PAGES)
def test_prose_is_translated_and_the_rest_is_kept(suffix, page):
    assert run(suffix, source_of(page)) == page


@pytest.mark.parametrize(("suffix", "page"), PAGES)
def test_a_project_reads_back_the_strings_that_it_wrote(suffix, page):
    source = source_of(page)
    before, after = (strings_of(suffix, text) for text in (source, run(suffix, source, hostile(len(page)))))
    assert [string.kind for string in after] == [string.kind for string in before]
    document = formats.read(io.BytesIO(source.encode()), formats.Options("in", FORMATS[suffix]))
    for string, translated in zip(document.strings, strings_of(suffix, page), strict=True):
        string.target = translated.source
    assert document.write().decode() == page


@pytest.mark.parametrize(
    ("suffix", "source", "translation", "expected"),
    [
        (".mdx", "a", "{b} < c", "\\{b} \\< c"),
        (".mdx", "a", "import b", "&#105;mport b"),
        (".md", "a", "import b", "import b"),
        (".md", "a", "import b from 'c'", "&#105;mport b from 'c'"),
        (".md", "a", "{{ b }} {% c %}", "\\{\\{ b }} \\{\\% c %\\}"),
        (".md", "a \\{ \\<", "{b <3", "\\{b \\<3"),
        (".md", "a", "% b", "&#37; b"),
        (".mdx", "<A title='a b' />", 'c "d" & e', '<A title="c &quot;d&quot; &amp; e" />'),
        (".md", ":::tip[a]", "b]", ":::tip[b\\]]"),
        (".md", '::: {.a title="b"}', '"c"', '::: {.a title="&quot;c&quot;"}'),
        (".md", "```{note} a\n```", "b`", "```{note} b&#96;\n```"),
        (".md", "{ref}`a <b>`", "*c* <d> `", "{ref}`*c* ‹d› ' <b>`"),
    ],
)
def test_a_translation_stays_text(suffix, source, translation, expected):
    assert run(suffix, source, by_pieces(lambda _: [translation])) == expected


@pytest.mark.parametrize("form", ["[@](x)", "**@**", "{ref}`@ <x>`", "{{< a >}}@{{< /a >}}"])
@pytest.mark.parametrize("answer", ["un <1>|mot</1> ici", "un <1>mot |</1> ici"])
def test_no_line_ends_against_the_inside_of_a_pair(form, answer):
    result = run(".md", f"a\n{form.replace('@', 'word')} here", Recorder({"a |<1>word</1> here": answer}))
    assert form.replace("@", "mot") in result
    assert result.count("\n") == 1


def test_a_role_is_one_word_and_tabs_on_their_own_lines_are_sentences():
    recorder = Recorder()
    run(".md", "See {doc}`a` now.\n\n{{< a >}}One{{< /a >}}\n{{< a >}}Two{{< /a >}}", recorder)
    assert recorder.seen == ["See {1} now.", "<1>One</1>\n|<2>Two</2>"]


def test_one_word_on_a_tab_of_code_is_a_name():
    page = '<Tab label="Rust">\n\n```\na\n```\n\n</Tab>\n<Tab label="Apple">\n\nb\n\n</Tab>'
    assert run(".mdx", page) == page.replace("Apple", "APPLE").replace("\nb", "\nB")


def test_a_heading_keeps_the_anchor_that_a_shortcode_links_to():
    result = run(".md", '# Go\n\n[a]({{< ref "#go" >}})', Recorder({"Go": "Va"}))
    assert result.startswith('# <a id="go"></a>Va\n')


def test_a_message_counts_the_lines_inside_tags():
    with pytest.raises(DragomanError, match="line 5: nested"):
        run(".md", "{{< a\n\n>}}\n\n" + ">" * 500 + " b")


def test_a_snippets_path_and_the_names_of_keys_stay():
    assert (
        run(".md", "<<< @/snippets/a.js\n\nPress ++ctrl+del++ now\n")
        == "<<< @/snippets/a.js\n\nPRESS ++ctrl+del++ NOW\n"
    )
