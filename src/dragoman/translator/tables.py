"""What the glossaries and memories have for a passage, which can be told without a model."""

from dataclasses import dataclass

from dragoman.content.passages import Match, Passage
from dragoman.languages import LanguagePair
from dragoman.memory import Memory
from dragoman.text.glossary import Glossary
from dragoman.translator.lookup import usable_matches
from dragoman.translator.protecting import protect


@dataclass(frozen=True)
class Tables:
    glossary: Glossary
    memory: Memory
    languages: LanguagePair
    checksum: str  # of all that they hold

    def find(self, passage: Passage) -> tuple[list[str], list[Match]]:
        """The terms that it has, each as `term = translation`, and the matches that would serve for it."""
        text = passage.content.text
        terms = [
            f"{text[start:end]} = {translation}"
            for start, end, translation, _ in self.glossary.find(text, self.languages)
        ]
        if not self.memory:
            return terms, []
        return terms, list(usable_matches(protect(passage, [], self.languages, False), self.memory, self.languages))
