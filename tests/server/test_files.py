"""Documents go up, and their translations come down."""

import io
import zipfile
from urllib.parse import unquote

import docx
import pytest
from formats.generated import members, packed
from formats.generated_office import BINARY_SAMPLES
from formats.generated_pdf import pdf, pdf_of
from hypothesis import given, settings
from hypothesis import strategies as st
from server.harness import refusal, serving, until
from support import ROOT

from dragoman.documents import translate_file
from dragoman.formats.table import FORMATS
from dragoman.server import limits

SAMPLES = sorted((ROOT / "tests" / "formats" / "samples").glob("sample.*"))


def word_document(padding=b"", packing=zipfile.ZIP_DEFLATED):
    document, packed = docx.Document(), io.BytesIO()
    document.add_paragraph("The cat sees the dog.")
    document.save(packed)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("padding.bin", padding, packing)
    return packed.getvalue()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.suffix)
def test_a_document_comes_back_as_the_library_would_write_it(api, sample):
    expected, model = io.BytesIO(), api.service.languages.pair("en", "fr").pipeline
    translate_file(model.translate_passages, sample, expected, source_lang="en", target_lang="fr", notify=print)
    assert api.fetch(api.upload(sample.name, sample.read_bytes())).content == expected.getvalue()


def test_a_word_document_is_detected_and_takes_a_glossary(api):
    uploaded = api.upload("Report.DOCX", word_document(), source="auto", glossary='{"dog": "toutou"}')
    assert uploaded.json()["detectedLanguage"]["language"] == "en"
    fetched = api.fetch(uploaded)
    assert docx.Document(io.BytesIO(fetched.content)).paragraphs[0].text == "Le chat voit le toutou."
    assert fetched.headers["content-disposition"] == 'attachment; filename="Report.fr.docx"'


@pytest.mark.parametrize("module", BINARY_SAMPLES)
def test_an_archive_may_be_larger_than_a_text_file(api, monkeypatch, module):
    monkeypatch.setattr(limits, "TEXT_FILE_BYTES", 10)
    suffix = module.replace("odf", "odp")
    fetched = api.fetch(api.upload(f"a.{suffix}", BINARY_SAMPLES[module]("The cat.")))
    assert b"Le chat." in b"".join(members(fetched.content).values())
    assert fetched.headers["content-disposition"] == f'attachment; filename="a.fr.{suffix}"'


@pytest.mark.parametrize("module", BINARY_SAMPLES)
def test_an_archive_that_expands_too_far_is_refused(api, monkeypatch, module):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    data = packed(members(BINARY_SAMPLES[module]("The cat.")) | {"padding": bytes(2_000_000)})
    assert "unpacks to more than 2 MB" in refusal(api.upload(f"a.{module.replace('odf', 'odt')}", data))[1]


def test_a_pdf_comes_back_as_a_word_document_and_a_scan_is_refused(api):
    fetched = api.fetch(api.upload("Report.pdf", pdf_of(["The cat sees the dog."])))
    assert docx.Document(io.BytesIO(fetched.content)).paragraphs[0].text == "Le chat voit le chien."
    assert fetched.headers["content-disposition"] == 'attachment; filename="Report.fr.docx"'
    assert refusal(api.upload("Letter.pdf", pdf("")))[1].startswith("Letter.pdf is a scan")


def test_the_page_is_told_every_format(api):
    assert api.get("/frontend/settings").json()["supportedFilesFormat"] == list(FORMATS)


def test_a_page_is_saved_and_never_shown(api):
    fetched = api.fetch(api.upload("../../é\u202e.html", "<script>alert(1)</script>"))
    assert fetched.headers["content-type"] == "application/octet-stream"
    assert unquote(fetched.headers["content-disposition"]) == "attachment; filename*=utf-8''é.fr.html"


def test_the_address_follows_a_proxys_headers(api):
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "example.org:8443, inner", "X-Forwarded-Prefix": "/mt/"}
    address = api.upload("secret.txt", "The cat.", proxy).json()["translatedFileUrl"]
    assert address.startswith("https://example.org:8443/mt/download_file/")
    assert "secret" not in address


def test_files_have_their_own_names_and_expire(french, monkeypatch):
    with serving(french) as api:
        first, second = api.upload("a.txt", "The cat."), api.upload("a.txt", "The dog.")
        assert (api.fetch(first).text, api.fetch(second).text) == ("Le chat.", "Le chien.")
        folder = api.service.downloads.new_path(".txt").parent
        monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 0)
        third = api.upload("a.txt", "The bird.")
        until(lambda: len(list(folder.iterdir())) == 2)
        assert refusal(api.fetch(third))[0] == 404
        assert refusal(api.get("/download_file/..%2Fmanifest.json")) == (400, "Invalid filename")
        monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 1)
        assert refusal(api.upload("a.txt", "The cat."))[0] == 429
    assert not folder.exists()


def test_what_cannot_be_translated_is_refused(api):
    assert refusal(api.upload("a.txt", "")) == (400, "Invalid request: empty file")
    assert refusal(api.upload("a.rtf", "{\\rtf1 The cat.}"))[1].startswith("Invalid request: file format not supported")
    assert refusal(api.upload("a.txt", "The cat.", target="xx")) == (400, "xx is not supported")
    assert refusal(api.upload("a.xlf", "<xliff>\n<"))[1].startswith("a.xlf, line 2")
    assert "--encoding" not in refusal(api.upload("a.txt", "The cat.\n" * 50 + "\0"))[1]
    named = api.post("/translate_file", data={"file": "/etc/hostname", "source": "en", "target": "fr"})
    assert refusal(named) == (400, "Invalid request: file parameter is not an uploaded file")


def test_a_large_file_of_no_known_kind_is_not_to_be_split(api, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_FILE_BYTES", 10)
    assert "not supported: film.mkv is of no known kind" in refusal(api.upload("film.mkv", bytes(11)))[1]
    assert "split it up" in refusal(api.upload("book.txt", "The cat sees the dog."))[1]


def test_half_an_upload_is_not_translated(api):
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nThe cat sees'
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    assert "stops before" in refusal(api.post("/translate_file?source=en&target=fr", data=body, headers=kind))[1]


def test_too_much_is_refused_before_any_is_translated(api, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 5000)
    api.engine.batches.clear()
    assert "unpacks to more than 2 MB" in refusal(api.upload("a.docx", word_document(bytes(3_000_000))))[1]
    assert "no Word document" in refusal(api.upload("a.docx", word_document(b"0", zipfile.ZIP_BZIP2)))[1]
    assert "over 5,000 characters" in refusal(api.upload("a.txt", "The cat.\n" * 600))[1]
    assert refusal(api.upload("a.md", b"a" * (limits.TEXT_FILE_BYTES + 1)))[0] == 413
    assert not api.engine.batches


@settings(max_examples=25)
@given(st.text(max_size=300))
def test_any_file_name_will_do(api, stem):
    fetched = api.fetch(api.upload(f"{stem}.txt".replace("\0", ""), "The cat."))
    assert fetched.text == "Le chat."
    assert not {*"/\\\r\n"} & {*unquote(fetched.headers["content-disposition"])}


@given(st.sampled_from(SAMPLES), st.sampled_from([None, *FORMATS]), st.integers(0, 600), st.binary(max_size=6))
def test_no_damage_to_a_file_gives_a_500(api, sample, suffix, at, noise):
    data = sample.read_bytes()
    uploaded = api.upload(f"a{suffix or sample.suffix}", data[:at] + noise + data[at + 3 :])
    assert uploaded.ok or refusal(uploaded)[0] == 400
