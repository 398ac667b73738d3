import base64
import email
import email.policy

import pytest
from formats.test_contract import sample
from formats.translators import Recorder, by_pieces, run

from dragoman.errors import DragomanError


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_the_subject_and_both_bodies_are_translated_and_the_rest_stays(line_end):
    data = run(".eml", sample(".eml").replace(b"\n", line_end))
    message = parsed(data)
    assert message["Subject"] == "Re: THE CAFÉ IS OPEN."
    assert message.get_body(["plain"]).get_content().splitlines()[:3:2] == [
        "THE CAFÉ IS OPEN.",
        "> IS THERE A TABLE BY THE WINDOW, OR MUST WE ALL SIT OUTSIDE IN",
    ]
    assert message.get_body(["html"]).get_content().strip() == "<p>THE CAFÉ IS <b>OPEN</b>.</p>"
    assert data.startswith(b"From: Ana <ana@example.org>" + line_end) and b"Soup of the day" in data
    assert data.count(b"\n") == data.count(line_end)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (b"Content-Type: text/plain; charset=windows-1252\n", b"The caf\xe9 is open.\n"),
        (
            b"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n",
            b"VGhlIGNhZsOpIGlzIG9wZW4u\n",
        ),
        (b"Content-Type: text/plain; charset=utf-8; format=flowed\n", "The café \nis open.\n".encode()),
        (b"Content-Type: text/plain; charset=unknown-8bit\n", "The café is open.\n".encode()),
        (b"Content-Type: text/plain; charset=iso-8859-1\n", "The café is open.\n".encode()),
        (b"Content-Transfer-Encoding: base64 \n", b"VGhlIGNhZsOpIGlzIG9wZW4u\n"),
        (b"", "The café is open.\n".encode()),
    ],
)
def test_any_encoding_of_the_body_gives_the_same(headers, body):
    message = parsed(
        run(".eml", b"Subject: =?iso-8859-1?Q?Caf=E9?=\n" + headers + b"\n" + body, recorder := Recorder())
    )
    assert recorder.seen == ["Café", "The café is open."]
    assert (message["Subject"], message.get_content().strip()) == ("CAFÉ", "THE CAFÉ IS OPEN.")


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        (b"ISO-8859-1", "cp1252", "Sì, è così."),
        (b"gb2312", "gbk", "镕"),
        (b"ks_c_5601-1987", "cp949", "똠"),
        (b"Shift_JIS", "cp932", "①です"),
        (b"windows-874", "cp874", "สวัสดี"),
    ],
)
def test_a_charset_means_what_mail_programs_mean_by_it(charset, codec, text):
    data = text.encode(codec)
    for subject in data, b"=?%s?B?%s?=" % (charset, base64.b64encode(data)):
        mail = b"Subject: %s\nContent-Type: text/plain; charset=%s\n\n%s\n" % (subject, charset, data)
        run(".eml", mail, recorder := Recorder())
        assert set(recorder.seen) == {text}


def test_plain_text_that_thunderbird_quotes_is_no_code():
    page = '<pre class="moz-quote-pre" wrap="">Dear Ana,\n\nThe soup is hot.\nBen</pre><pre>code</pre>'
    translated = parsed(run(".eml", f"Content-Type: text/html\n\n{page}".encode())).get_content()
    assert translated.endswith(">DEAR ANA,\n\nTHE SOUP IS HOT.\nBEN</pre><pre>code</pre>")


def test_a_long_subject_keeps_every_space():
    text = "budget: budget: réunion Привет réunion 会議の準備について réunion"
    data = run(".eml", b"Subject: Hi\r\n\r\n", by_pieces(lambda _: [text]))
    assert (parsed(data)["Subject"], max(map(len, data.split(b"\r\n"))) <= 78) == (text, True)


def test_a_subject_keeps_its_prefixes_and_tags_but_not_words_in_brackets():
    message = parsed(run(".eml", b"Subject: Re[2]: [team] [Bug 7]\n [Please read] Soup\n\n"))
    assert message["Subject"] == "Re[2]: [team] [Bug 7] [PLEASE READ] SOUP"


@pytest.mark.parametrize(("disposition", "inner"), [("inline", "SOUP\n"), ("attachment", "Soup\n")])
def test_a_forwarded_mail_is_translated_unless_it_is_attached(disposition, inner):
    part = f"Content-Type: message/rfc822\nContent-Disposition: {disposition}\n\nSubject: Soup\n\nSoup\n"
    assert run(".eml", f"Content-Type: multipart/mixed; boundary=a\n\n--a\n{part}\n--a--\n").count(inner) == 2


@pytest.mark.parametrize("subject", ["a\nBcc: b@example.org", "=?utf-8?Q?a=0ABcc:_b?="])
def test_a_translation_cannot_add_a_header(subject):
    assert parsed(run(".eml", b"Subject: Hi\n\n", by_pieces(lambda _: [subject]))).keys() == ["Subject"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Just some words.\n", "opens with headers"),
        (b"Content-Type: multipart/encrypted; boundary=a\n\n--a\n\nx\n--a--\n", "encrypted"),
        (b"Content-Type: multipart/mixed\n\nx\n", "boundary"),
    ],
)
def test_what_cannot_be_read_is_named(data, cause):
    with pytest.raises(DragomanError, match=cause):
        run(".eml", data)
