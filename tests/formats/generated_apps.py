"""Random files of an app's strings, and their structure as a parser other than the product's own sees it.

They are translated into French, whose plurals gain the category `many`; the structure leaves that out.
"""

import json
import plistlib
import re
from xml.sax.saxutils import escape

from formats.generated import WORDS, Kind, inline, several, shape, wrapped
from hypothesis import strategies as st
from lxml import etree
from ruamel.yaml import YAML

KEPT_ENCODINGS = {(".strings", "utf-16"), (".properties", "windows-1252")}


def entries(text, templates, separator, document):
    """In a template, @ stands for a text and KEY for a key of its own."""

    def join(drawn):
        body = separator.join(entry.replace("KEY", f"k{n}") for n, entry in enumerate(drawn))
        return document.replace("@", body).encode()

    return st.lists(wrapped(text, *templates), min_size=1, max_size=4).map(join)


def tree_structure(node):
    if isinstance(node, dict):
        return [(key, tree_structure(value)) for key, value in node.items() if not key.endswith("many")]
    if isinstance(node, list):
        return [tree_structure(item) for item in node]
    return sorted(re.findall(r"\{\{(?:name|count)\}\}|%\{\w+\}|%lld", node)) if isinstance(node, str) else node


def yaml_structure(data):
    (content,) = YAML(typ="safe", pure=True).load(data).values()
    return tree_structure(content), data.count(b"# note")


def android_structure(data):
    root = etree.fromstring(data)
    for item in root.findall("*/item[@quantity='many']"):
        item.getparent().remove(item)
    for text in root.itertext():
        assert not re.search(r"""['"\\]""", re.sub(r"""\\(['"\\nt@?]|u[0-9A-F]{4})""", "", text).strip('"'))
    return shape(root), root.findtext("*[@translatable]")


def strings_structure(data):
    lines = [
        re.fullmatch(r'/\* note \*/|("k\d") = "(?:[^"\\]|\\["\\ntrU])*";', line) for line in data.decode().split("\n")
    ]
    return [line[1] for line in lines]


def properties_structure(data):
    lines = re.sub(r"\\\n", "", re.sub(r"\\\\", "", data.decode())).split("\n")
    assert not re.search(r"\\(?![ntrf =:]|u[0-9A-Fa-f]{4})", "".join(lines))
    return [re.match(r"# note|k\d", line)[0] for line in lines]


def catalog_structure(data):
    strings = json.loads(data)["strings"]
    for entry in strings.values():
        languages = entry.pop("localizations", {})
        entry["en"] = languages.get("en")
        if "en" in languages and "fr" in languages:
            reviewed = json.dumps(languages["fr"]).replace("needs_review", "translated")
            assert tree_structure(json.loads(reviewed)) == tree_structure(languages["en"])
    return strings


def qt_structure(data):
    messages = etree.fromstring(data).iter("message")
    return [
        (m.findtext("source"), m.find("translation").get("type"), len(m.findall("*/numerusform"))) for m in messages
    ]


def resx_structure(data):
    root = etree.fromstring(data)
    for value in root.findall("data[@name='formatted']/value"):
        assert "text" in value.text.format("text")
    return shape(root), root.findtext("data[@type]/value")


_JSON_TEXT = inline(["<1>@</1>", '\\"@\\"'], ["{{name}}", "\\n", "\\u00e9", "\\\\"])
_YAML_TEXT = several(WORDS | st.just("a %{name}"), " ")
_XML_TEXT = inline(["<b>@</b>", '"@"'], ["&", "\n"]).map(escape)
_UNIT = '{"stringUnit" : {"state" : "translated", "value" : "%s"}}'
_FORMS = f'"one" : {_UNIT % "%lld @"}, "other" : {_UNIT % "%lld @ s"}'

APP_KINDS = {
    "json_strings": Kind(
        entries(
            _JSON_TEXT,
            [
                '"KEY": "a @"',
                '"KEY": {"a": ["a @", "b @", 1], "b": "a @"}',
                '"KEY_one": "{{count}} @", "KEY_other": "@ {{count}}"',
            ],
            ",\n  ",
            "{\n  @\n}\n",
        ),
        lambda data: tree_structure(json.loads(data)),
    ),
    "yaml_strings": Kind(
        entries(
            _YAML_TEXT,
            [
                *["KEY: @ # note", "KEY: '@'", 'KEY: "@\\n"', "KEY: @\n    and @", "KEY:\n  - @\n  - 1"],
                *["KEY: |\n    @\n\n    @", "KEY: >- # note\n    @\n    @", 'KEY: [a, "@", true]'],
                *["KEY:\n    one: '%{count} @'\n    other: @ %{count}", "KEY: &KEY @\n  KEYb: *KEY"],
                "KEY: {one: a cat, other: cats}",
            ],
            "\n  ",
            "en:\n  @\n",
        ),
        yaml_structure,
    ),
    "android": Kind(
        entries(
            inline(["<b>@</b>", '<a href="x">@</a>'], ["\\'", "\\n", "&amp;", '<x:g id="n">%1$s</x:g>']),
            [
                '<string name="KEY">@</string>',
                '<string name="KEY" translatable="false">@</string>',
                '<string name="KEY">" a cat "</string><string name="KEYb"><![CDATA[<b>a</b> cat]]></string>',
                '<string-array name="KEY"><item>@</item><!-- note --><item>@</item></string-array>',
                '<plurals name="KEY"><item quantity="one">%d @</item><item quantity="other">%d @</item></plurals>',
            ],
            "\n",
            '<resources xmlns:x="urn:oasis:names:tc:xliff:document:1.2"><string name="a">b</string>@</resources>',
        ),
        android_structure,
    ),
    "apple_strings": Kind(
        entries(
            inline(['\\"@\\"', "(@)"], ["%d", "\\n", "\\U00e9"]),
            ['"KEY" = "@";', '/* note */\n"KEY" = "@";'],
            "\n",
            "@",
        ),
        strings_structure,
    ),
    "apple_plurals": Kind(
        entries(
            _XML_TEXT,
            [
                "<key>KEY</key><dict><key>n</key><dict><key>one</key><string>%lld @</string>"
                "<key>other</key><string>@ %lld</string></dict></dict>"
            ],
            "\n",
            '<plist version="1.0"><dict>@</dict></plist>',
        ),
        lambda data: tree_structure(plistlib.loads(data)),
    ),
    "apple_catalog": Kind(
        entries(
            inline(["<b>@</b>", '\\"@\\"'], ["\\n", "\\u00e9"]),
            [
                '"KEY @" : {\n\n}',
                '"KEY @" : {"comment" : "@"}',
                '"KEY" : {"localizations" : {"en" : ' + _UNIT % "@" + ', "it" : ' + _UNIT % "@" + "}}",
                '"KEY" : {"localizations" : {"en" : {"variations" : {"plural" : {' + _FORMS + "}}}}}",
            ],
            ",\n",
            '{"sourceLanguage" : "en", "strings" : {\n@}}',
        ),
        catalog_structure,
    ),
    "properties": Kind(
        entries(
            inline(["<b>@</b>", "''@''"], ["{0}", "\\n", "\\u00e9", "\\\\", "a \\\n  b"]),
            ["KEY=a @", "KEY : a @", "# note\nKEY a @"],
            "\n",
            "@",
        ),
        properties_structure,
    ),
    "qt": Kind(
        entries(
            _XML_TEXT,
            [
                '<message><source>&amp;Open @ %1</source><translation type="unfinished"/></message>',
                '<message><source>@</source><translation type="unfinished"/></message>'
                "<message><source>@</source><translation>a @</translation></message>",
                '<message numerus="yes"><source>%n @</source><translation type="unfinished">'
                "<numerusform/><numerusform/></translation></message>",
            ],
            "\n",
            "<TS><context><name>A</name>@</context></TS>",
        ),
        qt_structure,
    ),
    "resx": Kind(
        entries(
            _XML_TEXT,
            [
                '<data name="KEY"><value>@</value><comment>@</comment></data>',
                '<data name="formatted"><value>{0} @ {{</value></data>'
                '<data name="KEY" type="A"><value>@</value></data>',
            ],
            "\n",
            "<root>@</root>",
        ),
        resx_structure,
    ),
}
