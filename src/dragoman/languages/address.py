"""Forms of address: how a language shows whether its reader is spoken to formally. The lists are model-written."""

from typing import NamedTuple

_INSIDE = r"(?<=[\p{L}\p{N}\p{Co},;] )"  # not at the start of a sentence, where every word has a capital
_OPENING = r"(?<=^\W*|[.!?] \W*|\b[Bb]itte,? )"
_END = r"(?=[。！？.!?」]|$)"


class Address(NamedTuple):
    """Each field but `examples` is a pattern for the `regex` package. An empty one finds nothing."""

    examples: tuple[str, str] | None = None  # a formal and an informal form, to name them by
    formal: str = ""
    informal: str = ""
    perhaps_formal: str = ""  # forms that also mean "she" or "they", so that only the source can tell
    neutral: str = ""  # forms that show no register
    third_person: str = ""  # words that a form of `perhaps_formal` may translate instead
    several: str = ""  # what shows that several people are addressed
    formal_is_plural: bool = False  # whether several friends are addressed as one stranger is


def _words(alternatives: str) -> str:
    """A pattern for any of those words, whole and in either letter case."""
    return rf"\b(?i:{alternatives})\b"


ENGLISH = Address(
    neutral=_words("you|your|yours|yourself|yourselves|please"),
    third_person=_words("she|her|hers|they|them|their|theirs|it|its"),
    several=_words(
        "you (?:guys|all|both|two|three|people|kids|lot)|(?:all|both|each|any|one|two|none|some|which) of you"
        "|y['’]all|yourselves|everyone|everybody"
    ),
)
GERMAN = Address(
    ("Sie", "du"),
    formal=rf"{_INSIDE}(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b",
    informal=_words("du|dich|dir|dein(?:e[mnrs]?|s)?|euch|euer|eure[mnrs]?|seid|habt")
    + "|"
    + _OPENING
    + _words(
        "bleib|bring|denk|drücke?|geh|gib|hab(?! ich)|hilf|hol|hör|klicke?|komm|lass|lies|mach|nimm|pass auf|ruf|sag"
        "|schau|schreib|sei|sieh|sprich|tu|vergiss|wähle|warte|zeig"
    ),
    perhaps_formal=r"\b(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b",
)
FRENCH = Address(
    ("vous", "tu"),
    formal=_words(r"(?<!rendez-)vous|v[oô]tres?|vos|êtes|faites(?<=^\W*\w+)|dites(?<=^\W*\w+)")
    + r"|\b(?!(?i:chez|assez|nez|rez|merguez|rendez-vous)\b)(?:\p{Ll}|(?<=^\W*|[.!?] \W*)\p{Lu})\p{Ll}+ez\b",
    informal=_words(r"(?<!\b(?:s['’]est|suis) )tu|te|toi|ta|tes|(?<!\b(?:le|un|ce|du|au|[ms]on|bon) )ton")
    + r"|(?<![\w-])[Tt]['’]|-t['’]en\b|"
    + _words(r"(?:le|la|les) tien(?:ne)?s?|(?<!-)\w+(?<!z|tes)(?:-l[ea]s?)?-moi")
    + r"|(?<=^\W*|[.!?] \W*)(?:Ne |N['’])?"
    + _words("arrête|attends|dis|écoute|essaie|fais|mets|oublie|prends|regarde|sois|viens")
    + "(?!-je)",
    formal_is_plural=True,
)
SPANISH = Address(
    ("usted", "tú"),
    formal=_words("usted|Ud|Vd"),
    informal=_words(
        r"tú|te|ti|tus?|tuy[oa]s?|contigo|vosotr[oa]s|vuestr[oa]s?|eres|estás|tienes|puedes|quieres|sabes|has|vas"
    ),
)
ITALIAN = Address(
    ("Lei", "tu"),
    formal=rf"{_INSIDE}(?:Lei|Su[oa]|Suoi|Sue)\b",
    informal=_words("tu|ti|te|tu[oae]|tuoi|hai|puoi|vuoi|devi|stai|sai"),
    perhaps_formal=_words("lei"),
)
DUTCH = Address(("u", "je"), formal=_words(r"(?<![\d.] ?)u|uw|uzelf"), informal=_words("je|jij|jouw?|jezelf|jullie"))
POLISH = Address(
    ("Pan, Pani", "ty"),
    informal=_words(r"ty|ci(?:ę|ebie)|tob(?:ie|ą)|twój|two(?:j\w+|i|im|ich|imi)|jesteś|masz|możesz|chcesz|wiesz"),
    perhaps_formal=_words("pan(?:a|u|em|i|ią)?|pański\\w*") + r"(?! \p{Lu})",
)
CZECH = Address(
    ("vy", "ty"),
    formal=_words("vy|vás|vám|vámi|váš|vaš(?:e|i|í|eho|emu|em|ich|im|ím|imi)|jste"),
    informal=_words("tě|tebe|tobě|tebou|tvůj|tvoj[eií]|tv(?:á|é|ou|ého|ém|ému|ých|ým)|jsi"),
    formal_is_plural=True,
)
RUSSIAN = Address(
    ("вы", "ты"),
    formal=_words("вы|вас|вам|вами|ваш(?:а|е|и|у|его|ей|ему|ем|им|их|ими)?"),
    informal=_words("ты|тебя|тебе|тобой|тво(?:й|я|ё|е|и|ю|его|ей|ему|ём|ем|им|их|ими)"),
    formal_is_plural=True,
)
UKRAINIAN = Address(
    ("ви", "ти"),
    formal=_words("ви|вас|вам|вами|ваш(?:а|е|і|у|ого|ої|ому|ій|им|их|ими|ою)?"),
    informal=_words("ти|тебе|тобі|тобою|твій|тво(?:я|є|ї|ю|го|єї|єму|їй|їм|їх|їми|єю)"),
    formal_is_plural=True,
)
HINDI = Address(
    ("आप", "तुम"),
    formal=_words("(?<!अपने[ -])आप(?:क[ाीेो]|ने|से)?"),
    informal=_words("तू|तुम(?:ने|से|को)?|तुम्हें|तुम्हार[ाीे]|तुझे|तेर[ाीे]"),
)
CHINESE = Address(("您", "你"), formal="您", informal="(?<!迷)你(?![们們])")
JAPANESE = Address(
    ("です・ます", "だ・である"),
    formal=rf"(?:です|でした|でしょう|ます|ました|ません|ましょう)[かねよ]*{_END}",
    informal=rf"(?:だ|だった|である|だろう|じゃない|(?<!ませ)んだ)[かねよな]*{_END}",
)
KOREAN = Address(
    ("존댓말", "반말"),
    formal=rf"(?:(?<!아)니다|[습입합]니까|십시오|[아어여해세에예네지까]요){_END}",
    informal=rf"(?:[었았했있없]어|거야|이야|잖아|줘|할래){_END}",
)
