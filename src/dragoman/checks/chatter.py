"""A language model has translated its text, and has neither answered it nor talked about it.

The patterns know English, in which models mostly talk, and a few words of other languages.
"""

from collections.abc import Iterator

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair, name_of

ADDED_REMARK = Problem("added-remark", "the model wrote more than the translation; kept what seemed to be that")
ANSWERED = Problem("answered", "the model seems to have answered the text, and not translated it", confidence=0.2)

_TRANSLATION = (
    r"translat(?:ion|e|ed)s?\b|tradu(?:ction|cción|zione|ção|it|ire|cido)|übersetz(?:ung|te?)|vertaling|tłumaczenie|překlad"
    r"|перевод|переклад|çeviri|翻译|翻譯|译文|翻訳|번역"
)
_ASSENT = r"sure|certainly|of course|okay|absolutely|no problem|bien sûr|natürlich|gerne?|claro|certo"
_HERE_IS = r"here(?: is|['’]s| are| you go)|voici|voilà|hier ist|aquí (?:está|tienes?)|ecco|aqui está|вот"
_APOLOGY = (
    r"sorry|apolog|unfortunately|afraid|désol|regret|navr|pardon|excus|malheureuse|leid|entschuldig|siento|lament|perd[oó]n"
    r"|disculp|desculp|sinto|spiace|scus|spijt|przepraszam|przykro|извин|прост|сожал|жаль|вибач|抱歉|对不起|申し訳|すみません"
    r"|ごめん|죄송|미안|\b(?-i:AI|IA|KI|LLM)\b|mod[eè]l"
)

_SPEAKS_OF_TRANSLATION = regex.compile(rf"(?i)transl|tradu|übersetz|{_TRANSLATION}")
_ASSENTS = rf"(?:(?:{_ASSENT})\b\W{{0,3}})"
_PREFACE_LINE = regex.compile(
    rf"(?i)\W*(?=(?:{_ASSENT}|{_HERE_IS})\b|.{{0,80}}(?:{_TRANSLATION})).{{1,160}}[:：][ *]*\n\s*(?=\S)"
)
_REMARK = (
    r"(?:translator['’]s )?(?:notes?|n\.?b\.?|explanation|alternative(?:ly|s)?|literally"
    r"|remarque|hinweis|anmerkung|nota)\W{0,3}:"
    r"|(?:please )?note that\b|let me know\b|(?:i )?hope (?:this|that) helps|feel free to ask|would you like me to"
    r"|is there anything else|(?:this|the) (?:\w+ )?translat|i (?:have )?(?:translated|kept)\b"
)
_OPENS_REMARK = regex.compile(rf"(?i)[\W_]*(?:{_REMARK}|{_ASSENTS}+$|$)")
_BEFORE_REMARK = regex.compile(
    rf"(?i)(?<=[.!?。！？])\s+(?=[(\[*]*(?:{_REMARK}))|\s+(?=[(\[](?:{_REMARK}|(?:in)?formal[)\]]))"
    r"|(?<=^.{0,40})\s+(?=\((?:or|ou|oder)\b[^()]*\)\W*$)"
)
_ARROW = regex.compile(r"\s+(?:[-=]*>|[→=—–-])\s+(?=\S)")
_REFUSAL = regex.compile(
    r"(?i)\bas an ai\b|\b(?:an ai|a|large) language model\b"
    r"|^\W*(?:(?:i['’]m|i am) (?:\w+ )?sorry|sorry|i apologi[sz]e|unfortunately)\b.{0,40}"
    r"\bi (?:can ?not|can['’]t|am unable|won['’]t)"
    r"|^\W*(?:je suis )?désolé.{0,20}je ne (?:peux|suis) pas"
    r"|^\W*es tut mir leid.{0,20}\bkann\b|^\W*lo siento.{0,20}no puedo"
)
_ASKS_FOR_TEXT = regex.compile(
    r"(?i)\b(?:provide|give me|share|send me)\b.{0,40}\btranslat|\b(?:can ?not|can['’]t|unable to) translate"
)
_ENDS_ASKING = regex.compile(r"[?？؟][\W\p{Co}]*$")
_ASKS = regex.compile(r"[?？؟;;՞¿፧]|[かのね吗嗎呢까요]\W*$")
_MARKS_NO_QUESTIONS = {"th", "lo", "km", "my", "bo", "dz"}


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """A question stays a question, and the model does not speak for itself unless the source does."""
    before, after = source.text, translation.text
    is_answer = _ENDS_ASKING.search(before) and after.strip() and not _ASKS.search(after)
    is_refusal = _REFUSAL.search(after) and not regex.search(_APOLOGY, before, regex.IGNORECASE)
    is_request = _ASKS_FOR_TEXT.search(after) and not _SPEAKS_OF_TRANSLATION.search(before)
    if is_refusal or is_request or (is_answer and languages.target.code[:2] not in _MARKS_NO_QUESTIONS):
        yield ANSWERED.at((0, len(before)))


def without_preface(answer: str, source: str, languages: LanguagePair) -> str:
    """The answer less an opening such as "Here is the translation:" or "French:", unless its source has the like."""
    colons = [sum(map(text.count, ":：")) for text in (answer, source)]
    if colons[0] <= colons[1]:
        return answer
    name = regex.escape(name_of(languages.target.code))
    if found := regex.match(rf"(?i)\W*{name}\W{{0,3}}[:：][\s*]*(?=\S)", answer):
        return answer[found.end() :]
    if _SPEAKS_OF_TRANSLATION.search(source) and (not colons[1] or "\n" not in answer):
        return answer
    words = rf"(?:the|your|my|{name}|la|die|de|le|texte?)"
    inline = (
        rf"(?i)\W*{_ASSENTS}*(?:(?:{_HERE_IS}) )?(?:{words} ){{0,3}}(?:{_TRANSLATION})"
        r"(?: (?:text|française|is|est|lautet|es|would be|(?:in|into|to|en|ins|auf|al) \w+|of (?:the|your) \w+)){0,3}"
        r"(?: \(\w+\))?[\s*]*[:：][\s*]*(?=\S)"
    )
    found = _PREFACE_LINE.match(answer) or regex.match(inline, answer)
    return answer[found.end() :] if found else answer


def split_at_remarks(line: str, source: str) -> list[str]:
    """A line of an answer, parted after an echo of the source, between two choices, and before a remark."""
    if line.startswith(source) and (arrow := _ARROW.match(line, len(source))):
        return [source, line[arrow.end() :]]
    if "/" not in source and " / " in line:
        return line.split(" / ")
    # A remark comes on top of the source's sentences and brackets, so one of the source's own is left alone.
    has_more = [len(regex.findall(r"[.!?。！？]\s*\S|[(\[（]", text)) for text in (line, source)]
    return list(_BEFORE_REMARK.split(line, maxsplit=1)) if has_more[0] > has_more[1] else [line]


def is_remark(part: str, source: str) -> bool:
    """Whether one part of an answer of several is the model's own talk, as far as its words show."""
    is_heading = part.rstrip("* ").endswith((":", "：")) and not source.endswith((":", "："))
    is_on_translation = _SPEAKS_OF_TRANSLATION.search(part) and not _SPEAKS_OF_TRANSLATION.search(source)
    return bool(is_heading or is_on_translation or _OPENS_REMARK.match(part))
