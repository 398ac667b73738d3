"""One record a language. To teach Dragoman a language, add or fill in its line here. The lists are model-written."""

from dataclasses import replace
from functools import cache

from dragoman.languages import address
from dragoman.languages.codes import parse
from dragoman.languages.english import ENGLISH
from dragoman.languages.record import Language, LanguagePair

_ENGLISH_QUOTES, _GUILLEMETS, _CORNERS = ("“", "”"), ("«", "»"), ("「", "」")
_LOW_HIGH, _LOW_RIGHT, _BOTH_RIGHT = ("„", "“"), ("„", "”"), ("”", "”")
_ROMANCE_ENDINGS = r"(?:(?<=n)n|(?<=l)l|(?<=t)t|s|v)?[aeio]?[sx]?"
_ROMANCE_INFINITIVES = r"se |s['’]|\S*(?:[aei]re?|[dt]re|r[sm][ei])(?: |$)"
_DOT = ".", "."
_SERBO_CROATIAN = frozenset({"bs", "hr", "sr", "sh"})
_SCANDINAVIAN = frozenset({"da", "nb", "nn", "no", "sv"})
_ARABIC_MARKS = dict(zip("?;,", "؟؛،", strict=True))
_HAN_SCALES = {"百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_KILO = dict.fromkeys(("千米", "千克", "千瓦", "千卡"), 1)  # units, in which 千 multiplies nothing
_IBERIAN_TITLES = {"Mr": "Sr.", "Mrs": "Sra.", "Ms": "Sra."}


def _sets(text: str) -> tuple[tuple[str, ...], ...]:
    """Sets of forms, from a text with a semicolon between sets and a comma between forms."""
    return tuple(tuple(form.strip() for form in forms.split(",")) for forms in text.split(";"))


_FRENCH = Language(
    quotes=("«\u00a0", "\u00a0»"),
    spaced_marks="?!;:",
    rare_letters={"À": "à", "Â": "â", "Ç": "ç", "Ê": "ê", "ë": "e", "ï": "i", "œ": "oe"},
    abbreviations="MM?",
    number_words={"dizaine": 10, "douzaine": 12, "centaine": 100, "décennie": 10, "moitié": 50, "midi": 12}
    | {"minuit": 24, "siècle": 100},
    minus="moins|sous|dessous",
    numbered_things="(?:version|section|chapitre|figure|tableau|étape|article)[sx]?",
    ordinal_endings=("er", "e"),
    like_dates=frozenset(),
    named_days=r"\w+ (?i:saint|gras|noir|des)\b",
    address=address.FRENCH,
    titles="M|Mme|Mlle|Dr",
    title_forms={"Mr": "M.", "Mrs": "Mme", "Ms": "Mme"},
    greetings="Bonjour|Salut|Cher|Chère",
    closings="cordialement|salutations|amitiés|amicalement|bien à vous|merci",
    roles="Monsieur|Madame|Messieurs|Mesdames|Client|Cliente|Collègue|Ami|Amie|Président|Service|Direction|Le|La|Les|Votre",
    inflects_names=False,
    length=1.19,
    negations=r"ne|n(?=['’])|pas|non|jamais|aucune?s?|rien|ni|sans|impossible",
    plurals=(
        r"(?<=[sxz])= (?<=au|(?<!pn|bl)eu|bijou|caillou|chou|genou)=x (?<!festiv|carnav|\bb)al=aux (?<=trav)ail=aux =s"
    ),
    complements=r"de|du|des|d['’]\S+|à|au|aux|en|pour|par|sans|sur",
    noun_first=True,
    infinitives=_ROMANCE_INFINITIVES,
    agreement_endings=_ROMANCE_ENDINGS,
    determiners=_sets(
        "le, la, l'; un, une; du, de la, de l'; au, à la, à l'; ce, cet, cette; mon, ma; ton, ta; son, sa;"
        " quel, quelle;"
        "aucun, aucune; nouveau, nouvel, nouvelle; nouveaux, nouvelles; tous les, toutes les; de, d'"
    ),
    genders={
        "age|ment|isme|(?<![st]i|is)on|[^ensxé]|[^o]n": "la|une|cette|ma|ta|sa|nouvelle",
        "(?<!ag|ism|èm|[bc]l|[dt]r)e|[st]ion|ison|té": "le|un|du|au|ce|nouveau",
    },
    before_consonant={r"\b([DdLl]|[Qq]u)['’]": r"\1e ", r"\b([Cc])et ": r"\1e "},
    before_vowel={
        r"\b([Dd](?=e)|[Ll]|[Qq]u(?=e))[ea] ": r"\1'",
        r"\b([Dd])u ": r"\1e l'",
        r"\bau ": "à l'",
        r"\b([Cc])e ": r"\1et ",
        r"\b([MmTtSs])a ": r"\1on ",
        r"\b([Nn]ouv|[Bb])eau ": r"\1el ",
    },
)
_GERMAN = Language(
    quotes=_LOW_HIGH,
    capital_nouns=True,
    polite_words="Sie|Ihnen|Ihr(?:e[mnrs]?)?",
    rare_letters={"Ä": "ä", "Ö": "ö"},
    number_words={"dutzend": 12, "jahrzehnt": 10, "hälfte": 50, "mittag": 12, "mitternacht": 24, "jahrhundert": 100},
    minus="minus|unter",
    minus_signs="minus",
    numbered_things="version|abschnitt|kapitel|abbildung|tabelle|schritt|artikel",
    function_words=(
        "ist|sind|war|waren|hat|haben|wird|werden|wurde|kann|können|konnte|muss|soll|es|er|wir|ich|und|oder|aber|dass"
        "|wenn|in|an|auf|zu|für|mit|von|bei|nach|nicht|bitte"
    ),
    ordinal_endings=_DOT,
    like_dates=frozenset({"august"}),
    before_dates="im|seit|bis|ab|Anfang|Mitte|Ende",
    month_regions=("AT",),
    other_weekdays=("", "", "", "", "", "Sonnabend", ""),
    address=address.GERMAN,
    titles="Herrn?|Frau|Dr|Prof",
    title_forms={"Mr": "Herr", "Mrs": "Frau", "Ms": "Frau"},
    greetings="Hallo|Lieber?",
    closings="grüße|grüßen|gruß|grüsse|grüssen",
    roles="Kunde|Kundin|Kunden|Kollege|Kollegin|Kollegen|Freund|Freunde|Eltern|Team|Welt|Präsident|Ihre?|Der|Die|Das",
    inflects_names=False,
    length=1.2,
    negations=r"nichts?|kein\w*|nie|niemals|niemand\w*|weder|ohne",
    compounds=True,
    plurals=(
        "(?<=ung|heit|keit|schaft|ion|tät|ur|ik|enz|anz|ei|tor|ent|ist|ant)=en (?<=erin)=nen (?<=nis)=se (?<=i|e)um=en "
        "(?<=chen|lein|^Ge.*e)= (?<=e)=n, (?<=e[lr])=,n,¨ (?<=en)=,¨ (?<=[aiouy])=s =e,¨e,en,er,¨er,s"
    ),
    adjective_endings=("e", "er", "es", "en", "em"),
    noun_endings=("s", "es", "n", "en"),
    genders={
        "ung|[hk]eit|schaft|ion|tät|ik|ur|[ae]nz": "das|de[mns]|ein(?:e[mns])?|diese[mns]|im|zum|vom",
        "ling|ismus|or|ag|um|ment|chen|lein|werk|zeug": "die|eine|einer|diese|zur",
    },
    determiners=_sets(
        "der, die, das, dem, den, des; ein, eine, einen, einem, einer, eines; im, in der; zum, zur; vom, von der;"
        "am, an der; beim, bei der; dieser, diese, dieses, diesem, diesen; ihr, ihre, ihren, ihrem, ihrer, ihres;"
        "kein, keine, keinen, keinem, keiner; jeder, jede, jedes, jedem, jeden; sein, seine, seinen, seinem, seiner"
    ),
)
_CHINESE = Language(
    quotes=_ENGLISH_QUOTES,
    punctuation=dict(zip(".,?!:;", "。，？！：；", strict=True)),
    scales=_HAN_SCALES | _KILO,
    number_words={"半": 50},
    minus="零下|负|負",
    minus_signs="零下",
    currency=("¥", "元|人民币"),
    agrees_by_sound="(?<=[午上晨])",
    other_weekdays=tuple(f"(?:星期|[周週]|[礼禮]拜){day}" for day in [*"一二三四五六", "[日天]"]),
    address=address.CHINESE,
    length=1.2,
    relatives=frozenset({"yue"}),
)

_RECORDS = {
    "af": Language(inflects_names=False, compounds=True),
    "ar": Language(
        month_regions=("SY", "DZ", "MA"),
        punctuation=_ARABIC_MARKS,
        minus="تحت|سالب|ناقص",
        number_words={"عقد": 10, "ين": 2, "ان": 2},
        length=0.88,
    ),
    "az": Language(capitals={"i": "İ"}),
    "be": Language(quotes=_GUILLEMETS),
    "bg": Language(quotes=_LOW_HIGH),
    "bs": Language(relatives=_SERBO_CROATIAN),
    "ca": Language(quotes=_GUILLEMETS, inflects_names=False),
    "cs": Language(quotes=_LOW_HIGH, ordinal_endings=_DOT, address=address.CZECH),
    "da": Language(
        quotes=_ENGLISH_QUOTES, ordinal_endings=_DOT, inflects_names=False, relatives=_SCANDINAVIAN, compounds=True
    ),
    "de": _GERMAN,
    "de-CH": replace(_GERMAN, quotes=_GUILLEMETS),
    "el": Language(
        quotes=_GUILLEMETS,
        punctuation={"?": ";"},
        capitals=dict(zip("άέήίόύώΐΰΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩΪΫΑΕΗΙΟΥΩ", strict=True)),
        minus="μείον|υπό|κάτω",
        length=1.23,
    ),
    "en": ENGLISH,
    "es": Language(
        address=address.SPANISH,
        quotes=_ENGLISH_QUOTES,
        opening_marks={"?": "¿", "!": "¡"},
        abbreviations="Sra?|Srta|Dra?",
        number_words={"docena": 12, "década": 10, "mitad": 50, "mediodía": 12, "medianoche": 24, "siglo": 100},
        minus="menos|bajo",
        ordinal_endings=(".º", ".º"),
        like_dates=frozenset({"julio", "domingo", "abril"}),
        before_dates="en|el|desde|hasta",
        other_months={9: "setiembre"},
        named_days=r"\w+ (?:Santo|de \p{Lu})",
        titles="Sra?|Srta|Dra?",
        title_forms=_IBERIAN_TITLES,
        greetings="Hola|Querid[oa]|Estimad[oa]",
        closings="saludos|saludo|atentamente|cordialmente",
        roles="Señor|Señora|Cliente|Amigo|Amiga|Mundo|Equipo|El|La|Su",
        inflects_names=False,
        length=1.19,
        relatives=frozenset({"gl", "ast"}),
        negations=r"no|nunca|jamás|nada|nadie|ning[uú]n\w*|ni|sin|tampoco",
        plurals="ón=ones én=enes z=ces (?<=[aeiouéó])=s (?<=[ie]s|x)=,es =es,s",
        complements="de|del|a|al|en|para|por|con|sin",
        noun_first=True,
        infinitives=_ROMANCE_INFINITIVES,
        agreement_endings=_ROMANCE_ENDINGS,
        genders={"o|or|aje|ma": "la|una|esta|nueva", "(?<!m)a|[cs]ión|d": "el|un|del|al|este|nuevo"},
        determiners=_sets("el, la; los, las; un, una; del, de la; al, a la; este, esta; estos, estas; nuevo, nueva"),
    ),
    "et": Language(quotes=_LOW_HIGH, ordinal_endings=_DOT, compounds=True),
    "fa": Language(
        month_regions=("AF",),
        other_months={8: "آگوست", 4: "آپریل"},
        quotes=_GUILLEMETS,
        punctuation=_ARABIC_MARKS,
        minus="منفی|زیر",
        length=0.91,
    ),
    "fi": Language(quotes=_BOTH_RIGHT, minus="miinus|pakkas", ordinal_endings=_DOT, length=1.14, compounds=True),
    "fr": _FRENCH,
    "fr-CA": replace(_FRENCH, spaced_marks=":"),
    "gl": Language(ordinal_endings=(".º", ".º"), inflects_names=False, relatives=frozenset({"es", "pt"})),
    "he": Language(minus="מינוס|מתחת", currency=("₪", "שקל"), number_words={"יים": 2}, length=0.77),
    "hi": Language(
        address=address.HINDI,
        scales={"मिलियन": 10**6, "बिलियन": 10**9, "ट्रिलियन": 10**12, "सौ": 100},
        minus="माइनस|नीचे",
        currency=("₹", "रुप"),
        length=0.97,
    ),
    "hr": Language(quotes=_LOW_HIGH, ordinal_endings=_DOT, relatives=_SERBO_CROATIAN),
    "hu": Language(
        quotes=_LOW_RIGHT,
        currency=("Ft", "Ft|forint"),
        agrees_by_sound=r"(?<=\b[Aa]z? )",
        ordinal_endings=_DOT,
        compounds=True,
    ),
    "hy": Language(quotes=_GUILLEMETS),
    "id": Language(quotes=_ENGLISH_QUOTES, inflects_names=False, relatives=frozenset({"ms"})),
    "is": Language(quotes=_LOW_HIGH, ordinal_endings=_DOT, compounds=True),
    "it": Language(
        address=address.ITALIAN,
        quotes=_GUILLEMETS,
        scales={"mila": 10**3},
        minus="meno|sotto",
        agrees_by_sound=r"(?<=\b(?i:il|[dn]el|d?al|sul) |l['’])",
        ordinal_endings=("º", "º"),
        inflects_names=False,
        negations=r"non|no|mai|niente|nulla|nessun\w*|né|senza|impossibile",
        plurals="(?<=[cg])a=he (?<=[cg])o=hi,i io=i (?<=m)a=i,e a=e [oe]=i =",
        complements=r"di|d['’]\S+|de[li]\S*|da|a|in|per|con|senza",
        noun_first=True,
        infinitives=_ROMANCE_INFINITIVES,
        agreement_endings=_ROMANCE_ENDINGS,
        genders={"o|ore|ma": "la|una|della|alla|nella|questa", "(?<!m)a|ione|tà": "il|un|del|al|nel|questo"},
        determiners=_sets(
            "il, lo, la, l'; i, gli, le; un, uno, una, un'; del, dello, della, dell'; al, allo, alla, all';"
            "nel, nello, nella, nell'; questo, questa; nuovo, nuova"
        ),
    ),
    "ja": Language(
        address=address.JAPANESE,
        quotes=_CORNERS,
        punctuation=dict(zip(".,?!:;", "。、？！：；", strict=True)),
        scales=_HAN_SCALES | {"割": 10},
        number_words={"半": 50, "正午": 12},
        minus="マイナス|氷点下|零下",
        minus_signs="マイナス|氷点下|零下",
        currency=("¥", "円"),
        agrees_by_sound=r"\d+つ|(?<=午[前後])",
        citation_endings=r"(?<=\P{Hiragana})\p{Hiragana}+",
        other_weekdays=tuple(f"{day}曜" for day in "月火水木金土日"),
        length=1.07,
    ),
    "ko": Language(
        address=address.KOREAN,
        quotes=_ENGLISH_QUOTES,
        scales={"백": 100},
        minus="영하|마이너스",
        minus_signs="영하|마이너스",
        currency=("₩", "원"),
        agrees_by_sound=r"[\d,.]+[을를이가은는와과로으]",
        citation_endings="(?<=..)[하되]다|(?<=.)다",
        length=1.01,
    ),
    "lb": Language(capital_nouns=True, compounds=True),
    "lt": Language(quotes=_LOW_HIGH),
    "ms": Language(inflects_names=False, relatives=frozenset({"id"})),
    **dict.fromkeys(
        ("nb", "no"),
        Language(
            quotes=_GUILLEMETS, ordinal_endings=_DOT, inflects_names=False, relatives=_SCANDINAVIAN, compounds=True
        ),
    ),
    "nl": Language(
        address=address.DUTCH,
        minus="min|onder",
        ordinal_endings=("e", "e"),
        inflects_names=False,
        negations="niets?|geen|nooit|niemand|noch|zonder",
        compounds=True,
        plurals="heid=heden (?<=e|e[lmnr]|eur)=s,en (?<=[aiouy])='s =en,s",
        determiners=_sets("de, het; deze, dit; die, dat"),
    ),
    "nn": Language(relatives=_SCANDINAVIAN, compounds=True),
    "pl": Language(
        address=address.POLISH,
        quotes=_LOW_RIGHT,
        minus="minus|poniżej",
        minus_signs="minus",
        currency=("zł", "zł"),
        ordinal_endings=_DOT,
        length=1.1,
        negations="nie|nigdy|ani|bez|brak",
    ),
    "pt": Language(
        quotes=_ENGLISH_QUOTES,
        abbreviations="Sra?|Dra?",
        scales={"mil milhões": 10**9},
        number_words={"dúzia": 12, "década": 10, "metade": 50, "meio-dia": 12, "meia-noite": 24, "século": 100},
        minus="menos|abaixo|negativ",
        ordinal_endings=("º", "º"),
        other_weekdays=("segunda", "terça", "quarta", "quinta", "sexta", "", ""),
        titles="Sra?|Dra?",
        title_forms=_IBERIAN_TITLES,
        inflects_names=False,
        length=1.09,
        relatives=frozenset({"gl"}),
        negations=r"não|nunca|jamais|nada|ninguém|nenhum\w*|nem|sem",
        plurals="ão=ões,ães,ãos m=ns (?<=[aou])l=is el=éis,eis il=is,eis (?<=[rz])=es (?<=s)=,es =s",
        complements="de|d[oa]s?|a|em|para|por|com|sem",
        noun_first=True,
        infinitives=_ROMANCE_INFINITIVES,
        agreement_endings=_ROMANCE_ENDINGS,
        genders={"(?<!çã)o|or|ma": "a|uma|da|na|à|esta", "(?<!m)a|ção|dade|gem": "o|um|do|no|ao|este"},
        determiners=_sets("o, a; os, as; um, uma; do, da; dos, das; no, na; ao, à; pelo, pela; este, esta; novo, nova"),
    ),
    "ro": Language(
        quotes=_LOW_RIGHT,
        rare_letters={"Ă": "ă", "Ș": "ș", "Ț": "ț"},
        negations=r"nu|n(?=-)|niciodată|nimic|nimeni|nici\w*|fără",
    ),
    "ru": Language(
        address=address.RUSSIAN,
        quotes=_GUILLEMETS,
        minus="минус|ниже|мороз",
        minus_signs="минус",
        currency=("₽", "руб"),
        number_words={"суток": 24, "сутк": 24},
        length=1.14,
        negations="не|нет|ни|нельзя|никогда|без",
    ),
    "sk": Language(quotes=_LOW_HIGH, ordinal_endings=_DOT),
    "sl": Language(quotes=_LOW_HIGH, ordinal_endings=_DOT),
    "sq": Language(quotes=_ENGLISH_QUOTES),
    "sr": Language(relatives=_SERBO_CROATIAN),
    "sv": Language(quotes=_BOTH_RIGHT, inflects_names=False, relatives=_SCANDINAVIAN, compounds=True),
    "tr": Language(
        quotes=_ENGLISH_QUOTES,
        capitals={"i": "İ"},
        minus="eksi|altında",
        currency=("₺", "lira|TL"),
        ordinal_endings=_DOT,
        length=1.07,
    ),
    "uk": Language(
        address=address.UKRAINIAN,
        quotes=_GUILLEMETS,
        minus="мінус|нижче|мороз",
        minus_signs="мінус",
        currency=("₴", "грн|грив"),
        length=1.05,
    ),
    "ur": Language(punctuation=_ARABIC_MARKS),
    "vi": Language(quotes=_ENGLISH_QUOTES, scales={"ngàn": 10**3, "tỉ": 10**9}, minus="âm|dưới", length=0.99),
    "yue": replace(_CHINESE, quotes=_CORNERS, currency=None, relatives=frozenset({"zh"})),
    "zh": _CHINESE,
    "zh-Hant": replace(_CHINESE, quotes=_CORNERS, currency=None),
}


@cache
def language_of(code: str) -> Language:
    """The record of that variety, or else of its language, or else an empty one."""
    language, script, region = parse(code)
    names = f"{language}-{region}", f"{language}-{script}", language
    return replace(next((_RECORDS[name] for name in names if name in _RECORDS), Language()), code=code)


def pair_of(source: str, target: str) -> LanguagePair:
    """The records of two languages, by their codes."""
    return LanguagePair(language_of(source), language_of(target))
