"""Word's text outside plain paragraphs: controls, lists, watermarks and drop caps."""

import pytest
from formats.generated import members, packed, word_field, word_run
from formats.generated_office import book, open_document, word_package
from formats.translators import Recorder, run
from lxml import etree

CORE = "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}"
APP = "{6668398D-A668-4E3E-A5EB-62B293D839F1}"
OWN = "{00000000-0000-0000-0000-00000000000A}"


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def binding(store, path):
    return f"""<w:dataBinding w:prefixMappings="xmlns:n='urn:n'" w:xpath="/n:all[1]/{path}" w:storeItemID="{store}"/>"""


def paragraph(*contents):
    return f"<w:p>{''.join(contents)}</w:p>"


def translated(body, translator=None, core="", app="", own="", target_lang="fr", **parts):
    """The root of each part."""
    stores = {"core": ("core-properties", core), "app": ("extended-properties", app)}
    typed = {f"docProps/{name}.xml": (kind, f'<all xmlns="urn:n">{xml}</all>') for name, (kind, xml) in stores.items()}
    typed["customXml/props.xml"] = "customXmlProperties", f'<d:item xmlns:d="urn:d" d:itemID="{OWN.lower()}"/>'
    others = {
        "customXml/item1.xml": f'<all xmlns="urn:n">{own}</all>',
        "customXml/_rels/item1.xml.rels": '<Relationships><Relationship Target="props.xml"/></Relationships>',
    }
    data = packed(members(word_package(body, typed, **parts)) | others)
    result = members(run(".docx", data, translator or Recorder(), target_lang=target_lang))
    return {name.rpartition("/")[2].removesuffix(".xml"): etree.fromstring(xml) for name, xml in result.items()}


def texts(root, tag="p"):
    return ["".join(node.itertext()) for node in root.iter(f"{{*}}{tag}")]


def values(root, tag):
    return [node.values() for node in root.iter(f"{{*}}{tag}")]


def test_a_stored_text_agrees_with_every_control_that_shows_it():
    title = binding(CORE, "n:title[1]")
    body = control(paragraph(word_run("The red "), word_run("car", "<w:b/>")), title)
    body += paragraph(word_run("Read "), control(word_run("An outdated copy"), title), word_run(" today."))
    recorder = Recorder({"The red car": "La voiture rouge", "Read {1} today.": "Lisez {1} ce jour."})
    header = paragraph(control(word_run("The red car", "<w:i/>"), title))
    parts = translated(body, recorder, core="<title>The red car</title>", header=header)
    assert recorder.seen == ["The red car", "Read {1} today."]
    assert texts(parts["document"]) == ["La voiture rouge", "Lisez La voiture rouge ce jour."]
    assert texts(parts["header"]) == texts(parts["core"], "title") == ["La voiture rouge"]
    assert parts["header"].find(".//{*}sdtContent/{*}r/{*}rPr/{*}i") is not None


def test_custom_xml_is_followed_to_its_elements_and_attributes():
    body = control(paragraph(word_run("two"), "<w:r><w:br/></w:r>", word_run("lines")), binding(OWN, "n:row[2]"))
    body += paragraph(control(word_run("a note"), binding(OWN, "n:row[1]/@note")))
    parts = translated(body, own='<row note="a note">unseen</row><row>two\nlines</row>')
    assert texts(parts["item1"], "row") == ["unseen", "TWO\nLINES"]
    assert parts["item1"][0].get("note") == "A NOTE"
    assert texts(parts["document"], "t") == ["TWO", "LINES", "A NOTE"]
    assert len(values(parts["document"], "br")) == 1


def test_names_and_stored_dates_stay():
    date = binding(OWN, "n:day[1]") + '<w:date w:fullDate="2024-05-04T00:00:00Z"><w:lid w:val="en-GB"/></w:date>'
    body = paragraph(word_run("By "), control(word_run("Rose Baker"), binding(CORE, "n:creator[1]")))
    body += control(paragraph(word_run("Green Fields")), binding(APP, "n:Company[1]"))
    body += paragraph(control(word_run("4 May"), date))
    stores = {"core": "<creator>Rose Baker</creator>", "app": "<Company>Green Fields</Company>"}
    parts = translated(body, own="<day>2024-05-04T00:00:00Z</day>", **stores)
    assert texts(parts["document"]) == ["BY Rose Baker", "Green Fields", "4 MAY"]
    stored = ["".join(parts[name].itertext()) for name in ("core", "app", "item1")]
    assert stored == ["Rose Baker", "Green Fields", "2024-05-04T00:00:00Z"]
    assert values(parts["document"], "lid") == [["fr"]]


def test_a_prompt_is_translated_where_word_takes_it_from_and_is_not_stored():
    prompt = paragraph(word_run("Type a title"))
    part = '<w:docPart><w:docPartPr><w:category><w:gallery w:val="{}"/></w:category></w:docPartPr><w:docPartBody>{}'
    glossary = "".join(f"{part.format(kind, prompt)}</w:docPartBody></w:docPart>" for kind in ("placeholder", "any"))
    body = control(prompt, "<w:showingPlcHdr/>" + binding(CORE, "n:title[1]"))
    parts = translated(body, core="<title/>", **{"document.glossary": glossary})
    assert texts(parts["document"]) + texts(parts["core"], "title") == ["TYPE A TITLE", ""]
    assert texts(parts["document.glossary"]) == ["TYPE A TITLE", "Type a title"]


@pytest.mark.parametrize("path", ["n:missing[1]", "n:row[@id='a']", "n:rich[1]"])
def test_a_binding_that_would_bring_the_old_text_back_is_cut(path):
    own = '<row id="a">words</row><rich>&lt;?xml version="1.0"?>words</rich>'
    parts = translated(control(paragraph(word_run("words")), binding(OWN, path)), own=own)
    assert (texts(parts["document"]), values(parts["document"], "dataBinding")) == (["WORDS"], [])


@pytest.mark.parametrize("kind", ["dropDownList", "comboBox"])
def test_a_lists_labels_are_translated_and_its_values_stay(kind):
    items = '<w:listItem w:displayText="small" w:value="s"/><w:listItem w:value="large"/>'
    choice = control(word_run("large"), f"{binding(OWN, 'n:size[1]')}<w:{kind}>{items}</w:{kind}>")
    recorder = Recorder({"A {1} house": "Une maison {1}", "small": "petite", "large": "grande"})
    parts = translated(paragraph(word_run("A "), choice, word_run(" house")), recorder, own="<size>large</size>")
    assert values(parts["document"], "listItem") == [["petite", "s"], ["large", "grande"]]
    assert texts(parts["document"]) + texts(parts["item1"], "size") == ["Une maison grande", "large"]


def test_a_form_fields_list_and_a_watermark():
    entries = '<w:ffData><w:ddList><w:listEntry w:val="yes"/><w:listEntry w:val="no"/></w:ddList></w:ffData>'
    field = word_field("FORMDROPDOWN", word_run("no")).replace('"begin"/>', f'"begin">{entries}</w:fldChar>')
    mark = '<w:r><w:pict><v:shape xmlns:v="urn:v"><v:textpath/><v:textpath string="draft"/></v:shape></w:pict></w:r>'
    parts = translated(paragraph(field), header=paragraph(mark))
    assert (values(parts["document"], "listEntry"), texts(parts["document"], "t")) == ([["YES"], ["NO"]], ["NO"])
    assert values(parts["header"], "textpath") == [[], ["DRAFT"]]


def test_opendocuments_lists():
    body = (
        '<text:p xmlns:x="urn:x" xmlns:form="urn:oasis:names:tc:opendocument:xmlns:form:1.0">'
        '<text:drop-down><text:label text:value="{0}"/><text:label text:value="{1}"/>{1}</text:drop-down>'
        '<x:content-control><x:list-item x:display-text="{0}" x:value="a"/><text:span>{0}</text:span>'
        '</x:content-control><form:option form:label="{1}" form:value="b"/>'
        '<form:combobox form:current-value="{0}"><form:item form:label="{0}"/></form:combobox></text:p>'
    )
    expected = members(open_document(body.format("YES", "NO")))["content.xml"]
    result = members(run(".odt", open_document(body.format("yes", "no"))))["content.xml"]
    assert result.partition(b"<office:body>")[2] == expected.partition(b"<office:body>")[2]


def framed(letters):
    return paragraph(
        '<w:pPr><w:framePr w:dropCap="drop" w:lines="3"/></w:pPr>', word_run(letters, '<w:sz w:val="99"/>')
    )


@pytest.mark.parametrize(
    ("cap", "rest", "answer", "expected"),
    [
        ("T", "he door", "La porte", ["L", "a porte"]),
        ("“T", "he door”", "« La porte »", ["« L", "a porte »"]),
        ("A", " tree", "L'arbre", ["L'", "arbre"]),
        ("The", " door", "La porte", ["L", "a porte"]),
        ("T", "he door", "الباب", ["الباب"]),
    ],
)
def test_a_framed_drop_cap_gets_the_translations_first_letter(cap, rest, answer, expected):
    parts = translated(framed(cap) + paragraph(word_run(rest)), Recorder({cap + rest: answer}))
    assert texts(parts["document"]) == expected
    assert len(values(parts["document"], "framePr")) == len(values(parts["document"], "sz")) == len(expected) - 1


@pytest.mark.parametrize(("cap", "rest"), [("T", "he door"), ("A", " door")])
def test_a_large_first_letter_stays_the_first(cap, rest):
    body = paragraph(word_run(cap, '<w:sz w:val="72"/>'), word_run(rest, '<w:i/><w:sz w:val="24"/>'))
    root = translated(body, Recorder({cap + rest: "La porte"}))["document"]
    assert (texts(root, "r"), values(root, "sz")) == (["L", "a porte"], [["72"], ["24"]])


@pytest.mark.parametrize("style", ["dropcap", "first-letter"])
def test_a_pages_drop_cap_stays_on_the_first_letter(style):
    page = f'<p><span class="{style}">{{}}</span>{{}}</p>'.format
    recorder = Recorder({"It was late.": "Il était tard.", "A door": "Une porte"})
    source, expected = page("I", "t was late.") + page("A", " door"), page("I", "l était tard.") + page("U", "ne porte")
    assert run(".html", source, recorder) == expected
    assert expected in members(run(".epub", book(source), recorder))["book/chapter 0.xhtml"].decode()
