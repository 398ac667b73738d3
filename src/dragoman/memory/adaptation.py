"""A match that differs only in numbers, names, placeholders, case or punctuation, changed to fit, with no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from dragoman.languages import CAPITAL_NOUNS, primary
from dragoman.memory.tokens import CLOSING, OPENING, Token, Tokens, differences, join, places_of, tokenize
from dragoman.text.elision import with_elision
from dragoman.text.numbers import Number, locale_of
from dragoman.text.orthography import Orthography
from dragoman.text.style import capitalise

_ENDING = regex.compile(r"(?r)[\s\p{Terminal_Punctuation}…]*+\Z")
_ENCLOSING = regex.compile(rf"[{OPENING}{CLOSING}\p{{Ps}}\p{{Pe}}]")
_PAUSE = regex.compile(r"[,;:、，؛،¿¡\p{Pd}]")
_IN_OWN_SCRIPT = {
    r"[\p{Han}\p{Hiragana}\p{Katakana}]": str.maketrans(".?!:;,", "。？！：；，"),
    r"\p{Arabic}": str.maketrans("?;,", "؟؛،"),
    r"\p{Greek}": str.maketrans("?", ";"),
    r"[\p{Latin}\p{Cyrillic}\p{Hangul}]": str.maketrans("。？！：；，؟؛،।", ".?!:;,?;,."),
}


@dataclass(frozen=True)
class Adapter:
    languages: tuple[str, str]
    orthography: Orthography  # the target language's
    local_numbers: bool

    def adapt(self, text: str, source: str, target: str, is_name: Callable[[str], bool]) -> str | None:
        """The translation of `text`, from that of a like `source`. None if they differ in more than can be copied."""
        (body, ending), (old_body, old_ending) = _split(text), _split(source)
        new, old, written = tokenize(body), tokenize(old_body), list(tokenize(target))
        if not (new and old):
            return None
        changed: dict[int, Token] = {}
        for gone, come in differences(old, new):
            if not self._replace(old, new, gone, come, written, changed, is_name):
                return None
        cased = self._with_case(old, new, [changed.get(at, token) for at, token in enumerate(written)])
        if cased is None:
            return None
        for fill in filter(None, (token.text for token in changed.values())):
            cased = with_elision(cased, fill, fill, self.languages[1])
        return cased if ending == old_ending else self._with_ending(cased, ending)

    def _replace(
        self,
        old: Tokens,
        new: Tokens,
        gone: range,
        come: range,
        written: Tokens,
        changed: dict[int, Token],
        is_name: Callable[[str], bool],
    ) -> bool:
        """Notes in `changed` what becomes of the target's tokens for one difference, if that is certain."""
        if not any(
            _ENCLOSING.match(token.key) for token in (*old[gone.start : gone.stop], *new[come.start : come.stop])
        ):
            gone, come = _less_punctuation(gone, old), _less_punctuation(come, new)
        before, after = old[gone.start : gone.stop], new[come.start : come.stop]
        if not (before and after):
            return not (before or after)
        if len(before) == len(after) > 1 and all(token.kind != "word" for token in (*before, *after)):
            singles = ((range(a, a + 1), range(b, b + 1)) for a, b in zip(gone, come, strict=True))
            return all(self._replace(old, new, *single, written, changed, is_name) for single in singles)
        if any(token.kind == "word" and not token.text[0].isupper() for token in before):
            return False
        if any(token.kind == "word" and not is_name(token.text) for token in after):
            return False
        places, own_places = places_of(before, written), places_of(before, old)
        if len(places) != len(own_places) or "punctuation" in (before[0].kind, after[0].kind):
            return False
        numbered = [at for at in places if written[at].text != written[at].key and written[at].text.startswith("%")]
        at = sorted(places, key=lambda at: written[at].text if numbered else "")[own_places.index(gone.start)]
        fill = join(after)
        if before[0].kind == after[0].kind == "number" and len(after) == 1:
            if self._changes_plural(before[0].text, fill) and any(t.kind == "word" for t in written[at + 1 : at + 2]):
                return False
            if self.local_numbers or written[at].text != before[0].text:
                fill = Number(fill, *self.languages).localised()
        elif at in numbered and fill.startswith("%"):
            fill = written[at].text.partition("$")[0] + "$" + after[0].key[1:]
        changed |= dict.fromkeys(range(at + 1, at + len(before)), Token("", "", "code", ""))
        changed[at] = Token(fill, fill, "code", written[at].space)
        return True

    def _changes_plural(self, *numbers: str) -> bool:
        """Russian has one word after 2 and another after 5."""
        locale = locale_of(self.languages[1])
        wholes = (regex.sub(r"^(\d{1,3})((?:[,.]\d{3})+)$", lambda n: regex.sub(r"\D", "", n[0]), n) for n in numbers)
        counts = (int(whole) if whole.isdecimal() and len(whole) < 20 else 2.5 for whole in wholes)
        return bool(locale and len(set(map(locale.plural_form, counts))) > 1)

    def _with_case(self, old: Tokens, new: Tokens, written: Sequence[Token]) -> str | None:
        was, now = ([token.text for token in own if token.kind == "word"] for own in (old, new))
        was_upper, is_upper = "".join(was).isupper(), "".join(now).isupper()
        if is_upper and not was_upper:
            return join(token._replace(text=token.text.upper()) if token.kind == "word" else token for token in written)
        if was_upper and not is_upper:
            return None if len(now) == 1 else self._from_capitals(new, written)
        spellings = {word.casefold(): word for word in now}
        recased = {word: own for word in was if word not in now and (own := spellings.get(word.casefold()))}
        if any(word[1:] != own[1:] for word, own in recased.items()):
            return None  # US is not us.
        text = join(written)
        if old[0].kind != "word" or new[0].kind != "word" or old[0].text[0].isupper() == new[0].text[0].isupper():
            return text
        if new[0].text[0].isupper():
            return text if written[0].kind == "code" else capitalise(text)
        if written[0].kind != "word" or not written[0].text.istitle():
            return text
        is_noun = primary(self.languages[1]) in CAPITAL_NOUNS and not self.orthography.usual(written[0].text).islower()
        return text if is_noun else text[0].lower() + text[1:]

    def _from_capitals(self, new: Tokens, written: Sequence[Token]) -> str:
        copied = {token.key: token.text for token in new[1:]}
        usual = (copied.get(token.key) or self.orthography.usual(token.text.lower()) for token in written)
        text = join(t._replace(text=own) if t.kind == "word" else t for t, own in zip(written, usual, strict=True))
        return capitalise(text) if new[0].text[0].isupper() and written[0].kind == "word" else text

    def _with_ending(self, text: str, ending: str) -> str:
        body, language = _split(text)[0], primary(self.languages[1])
        for script, signs in _IN_OWN_SCRIPT.items():
            if regex.search(script, body):
                ending = ending if "..." in ending else ending.translate(signs)
                break
        if language == "es" and not regex.search(r"[.?!] ", body):
            body = {"?": "¿", "!": "¡"}.get(ending[:1], "") + regex.sub("[¿¡]", "", body)
        return body + ("\u00a0" if language == "fr" and regex.match("[?!:;]", ending) else "") + ending


def _split(text: str) -> tuple[str, str]:
    """Before the punctuation that it ends in, and that."""
    at = _ENDING.search(text).start()
    return text[:at], text[at:].rstrip()


def _less_punctuation(run: range, tokens: Tokens) -> range:
    """Where the commas stand is the target language's affair. A dash that opens the text is a bullet."""
    solid = [at for at in run if not _PAUSE.match(tokens[at].key) or (at == 0 and tokens[0].key not in "¿¡")]
    return range(solid[0], solid[-1] + 1) if solid else range(0)
