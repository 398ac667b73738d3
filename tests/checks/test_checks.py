"""A right translation has no issue, and a wrong one has the issue that says why. The sentences are model-written."""

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from dragoman.checks import find_issues
from dragoman.content import Content
from dragoman.content.passages import Passage
from dragoman.content.serialiser import Labels
from dragoman.languages import pair_of
from dragoman.text.glossary import Glossary
from dragoman.translator.protecting import protect


def issues(pair, source, translation, terms=None):
    languages = pair_of(*pair.split())
    content = protect(Passage(Content.of([source])), [Glossary((terms or {}).items())], languages, False).content
    found = find_issues(content, Labels(content).parse(translation), languages)
    return [(issue.code, content.spelt(issue.range)) for issue in found if issue.cost]


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("zh en", "这座桥花了3.5亿元。", "The bridge cost 350 million yuan."),
        ("en zh", "The park has 1.2 million trees.", "这个公园有120万棵树。"),
        ("en ja", "It costs $5.", "5ドルです。"),
        ("en ko", "We sold 30,000 books.", "책 3만 권을 팔았습니다."),
        ("en hi", "The town has 400,000 people.", "शहर में 4 लाख लोग रहते हैं।"),
        ("en es", "It cost 2 billion euros.", "Costó 2 mil millones de euros."),
        ("en de", "It cost $5bn.", "Es kostete 5 Milliarden Dollar."),
        ("ko en", "책 3권을 읽었습니다.", "I read three books."),
        ("ar en", "عندي ٢٥ قلما.", "I have 25 pens."),
        ("zh en", "他生于1994年3月5日。", "He was born on 5 March 1994."),
        ("en zh", "He was born on 5 March 1994.", "他生于1994年3月5日。"),
        ("en ru", "The school opens in May.", "Школа открывается в мае."),
        ("ru en", "Окружающая среда меняется.", "The environment is changing."),
        ("pt en", "Ela trabalha no Rio de Janeiro.", "She works in Rio de Janeiro."),
        ("de en", "Das ist eine Art Vogel.", "That is a kind of bird."),
        ("en ru", "Mr. Smith is late.", "Мистер Смит опаздывает."),
        ("en pl", "We see Anna.", "Widzimy Annę."),
        ("en de", "We leave at 3:30 p.m.", "Wir gehen um 15.30 Uhr."),
        ("en fr", "We leave at 09:30.", "Nous partons à 9 h 30."),
        ("en de", "It lasted from 1990-1995.", "Es dauerte von 1990 bis 1995."),
        ("en de", "It is due on 12/05/2020.", "Es ist am 12.05.2020 fällig."),
        ("en de", "It is -5 degrees, 50% colder.", "Es sind minus 5 Grad, 50 Prozent kälter."),
        ("en de", "We walk 5km.", "Wir gehen 5 Kilometer."),
        ("tr en", "Ülkenin %3'ü ormandır.", "3% of the country is forest."),
        ("zh en", "三万五千人来了。", "35,000 people came."),
        ("en zh", "It was -5°C.", "气温为零下5度。"),
        ("en fr", "It took three decades.", "Cela a pris 30 ans."),
        ("en th", "It opened in 2010.", "เปิดในปี พ.ศ. 2553"),
        ("en es", "A billion people came.", "Vinieron mil millones de personas."),
        ("en de", "It is due on March 4, 2024.", "Es ist am 04.03.2024 fällig."),
        ("en de", "OK", "OK"),
        ("en fr", "Ha ha ha, a cat.", "Ha ha ha, un chat."),
    ],
)
def test_what_is_right_has_no_issue(pair, source, translation):
    assert issues(pair, source, translation) == []


@pytest.mark.parametrize(
    ("pair", "source", "translation", "code", "quoted"),
    [
        ("zh en", "这座桥花了3.5亿元。", "The bridge cost 3.5 billion yuan.", "lost-number", "3.5亿"),
        ("en zh", "The park has 1.2 million trees.", "这个公园有1.2万棵树。", "lost-number", "1.2 million"),
        ("en de", "It cost $5bn.", "Es kostete 5 Billionen Dollar.", "lost-number", "5bn"),
        ("en de", "It costs 47.95 euros.", "Es kostet 47,59 Euro.", "lost-number", "47.95"),
        ("en de", "It costs 47 euros.", "Es kostet 47,95 Euro.", "invented-number", "It costs 47 euros."),
        ("en de", "We leave at 3 pm.", "Wir gehen um 16 Uhr.", "lost-number", "3 pm"),
        ("en fr", "No.", "No 2000/108 (I).", "invented-number", "No."),
        ("en fr", "Keep it at -18 degrees.", "Gardez-le à 18 degrés.", "changed-sign", "18"),
        ("en de", "Take 5 mg daily.", "Nehmen Sie täglich 5 g.", "changed-unit", "5 mg"),
        ("en de", "It costs $5 now.", "Es kostet jetzt 5 Euro.", "changed-unit", "$5"),
        ("en de", "We come on 9 October.", "Wir kommen am 9. November.", "lost-date", "9 October"),
        ("zh en", "三万人来了。", "3,000 people came.", "lost-number", "三万"),
        ("en de", "Two billion came.", "Zwei Millionen kamen.", "lost-number", "billion"),
        ("en de", "Pay in fourteen days.", "Zahlen Sie in vierzig Tagen.", "lost-number", "fourteen"),
        ("en es", "Take 1 pill a day.", "Tome dos pastillas al día.", "lost-number", "1"),
        ("en es", "Give .5 ml now.", "Dé 5 ml ahora.", "lost-number", ".5"),
        ("en zh", "Come at 8 p.m.", "上午8点来。", "lost-number", "8 p.m."),
        ("zh en", "气温为零下5度。", "It is 5 degrees.", "changed-sign", "5"),
        ("en ru", "It costs $50.", "Стоит 50 рублей.", "changed-unit", "$50"),
        ("en es", "Take 5 mg daily.", "Tome 5 ml al día.", "changed-unit", "5 mg"),
        ("en de", "Take 2 pills for 6 weeks.", "Nimm 6 Pillen für 2 Wochen.", "changed-unit", "6 weeks"),
        ("en ja", "It is due on March 4.", "期限は4月3日です。", "lost-date", "March 4"),
        ("ja en", "期限は4月3日です。", "It is due on March 4.", "swapped-date", "期限は4月3日です。"),
        ("en ru", "We leave in May.", "Мы уезжаем в марте.", "lost-date", "May"),
        ("en ru", "Delete Account", "Delete Account", "untranslated", "Delete Account"),
        ("en de", "Ask Mr. Gonzalez.", "Frag Herrn González.", "lost-name", "Gonzalez"),
        ("en fr", "I met Francis there.", "J'y ai rencontré François.", "lost-name", "Francis"),
        ("en fr", "Open {name} now.", "Ouvrez maintenant.", "lost-code", "{name}"),
        ("en fr", "Open <b>it</b> now.", "Ouvrez </b>le<b> vite.", "broken-tags", "Open it now."),
        ("en fr", "The house is very old.", "The house is very old.", "untranslated", "The house is very old."),
        ("en fr", "I see a cat.", "Je vois un chat chat chat.", "loop", "I see a cat."),
        ("en fr", "I see a cat.", "...", "empty", "I see a cat."),
    ],
)
def test_what_is_wrong_is_found_at_its_place(pair, source, translation, code, quoted):
    assert (code, quoted) in issues(pair, source, translation)


def test_a_sentence_that_was_dropped():
    source = "The museum opens in the morning. Children may bring their own lunch."
    assert issues("en fr", source, "Le musée ouvre le matin.") == [("lost-sentence", source)]


@given(st.integers(13, 10**9), st.sampled_from([0, 0.5, 0.25]), st.sampled_from(["de", "fr", "ru", "ja", "hi", "ar"]))
def test_a_number_in_any_languages_form_is_its_value_and_no_other(whole, fraction, target):
    source = f"Lot {whole + fraction:,}."
    for value, found in (whole + fraction, []), (whole + fraction + 7, ["lost-number"]):
        assert [
            code for code, _ in issues(f"en {target}", source, f"Zzz {format_decimal(value, locale=target)}.")
        ] == found


@pytest.mark.parametrize(
    ("pair", "terms", "translation", "is_there"),
    [
        ("en de", {"intellectual property": "geistiges Eigentum"}, "Wegen des geistigen Eigentums.", True),
        ("en de", {"company": "Unternehmen"}, "Über Unternehmensdaten.", True),
        ("en ru", {"company": "компания"}, "Речь идёт о компании.", True),
        ("en ru", {"error": "ошибка"}, "Речь идёт о числе ошибок.", True),
        ("en tr", {"file": "dosya"}, "Konu dosyalarınızdır.", True),
        ("en hi", {"customer": "ग्राहक"}, "यह ग्राहकों के बारे में है।", True),
        ("en ar", {"file": "ملف"}, "الأمر يتعلق بالملفات.", True),
        ("en ja", {"saving": "保存する"}, "保存してからの話です。", True),
        ("en de", {"company": "Unternehmen"}, "Es geht um die Firma.", False),
        ("en fr", {"credit card": "carte"}, "Il s'agit de la carte.", True),
        ("en fr", {"credit card": "carte"}, "Il s'agit de la carte de crédit.", False),
    ],
)
def test_a_term_counts_in_any_of_its_forms(pair, terms, translation, is_there):
    (term,) = terms
    assert issues(pair, f"It is about the {term}.", translation, terms) == [("lost-term", term)] * (not is_there)
