"""From a request's checked parameters to its answer."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, BinaryIO, cast

from dragoman.documents.formats import output_suffix, suffix_of
from dragoman.server import markup
from dragoman.server.answers import Detection, Translated, TranslatedFile, WordLink
from dragoman.server.detection import Detector
from dragoman.server.downloads import Downloads
from dragoman.server.languages import ServedLanguages
from dragoman.server.metrics import Metrics
from dragoman.server.parameters import FileParameters, PairParameters, TextParameters
from dragoman.server.queued_engine import Ticket
from dragoman.server.scheduler import Scheduler, weigh
from dragoman.translator import Order, Result, TextPipeline, Translation
from dragoman.translator.chain import Chain

SHORT = 600  # the most that a request may weigh, and still be translated in one piece
SURE = 90.0  # per cent
MOST_WARNINGS = 100

ClientLeft = Callable[[], Awaitable[object]]


class Service:
    def __init__(self, models: Sequence[TextPipeline], workers: int) -> None:
        self.languages = ServedLanguages(models)
        self.detector = Detector(self.languages.codes)
        self.metrics = Metrics()
        self.downloads = Downloads()
        self.scheduler = Scheduler(workers, self.metrics)

    @property
    def owes_answers(self) -> bool:
        return self.scheduler.requests.active > 0 or self.downloads.awaited

    def close(self) -> None:
        self.scheduler.close()
        self.downloads.close()

    async def translate(self, asked: TextParameters, client_left: ClientLeft) -> Translated:
        if asked.format == "html":
            return await self.scheduler.run_long(lambda ticket: self._translate_html(asked, ticket), client_left)
        chain, detected = self._choose(asked, lambda: " ".join(asked.texts))
        n_best = asked.alternatives + 1

        def orders() -> list[Order]:
            glossary = asked.terms()
            return [Order(text, glossary, asked.alignments) for text in asked.texts]

        if sum(map(weigh, [*asked.texts, *asked.glossary])) <= SHORT:
            results = await self.scheduler.run_short(chain, orders(), n_best)
        else:
            results = await self.scheduler.run_long(
                lambda ticket: ticket.queue(chain).translate_orders(orders(), n_best), client_left
            )
        for translation, _ in results:
            translation.warnings[:0] = chain.notes
        self._count(chain, sum(map(len, asked.texts)))
        return _answer(asked, results, detected)

    async def translate_file(self, asked: FileParameters, address: str, client_left: ClientLeft) -> TranslatedFile:
        """`address` is where the client will find the downloads."""
        upload = markup.Upload.of(asked.file.filename or "", asked.format, cast(BinaryIO, asked.file.file))
        path = self.downloads.new_path(output_suffix(upload.format, suffix_of(upload.format)))

        def work(ticket: Ticket) -> tuple[Chain, Detection | None, list[str]]:
            document = upload.document(ticket)
            survey = document.survey()
            chain, detected = self._choose(asked, lambda: survey.sample)
            path.write_bytes(document.translate(chain, asked.terms()))
            self._count(chain, survey.characters)
            return chain, detected, document.warnings

        with self.scheduler.documents.admit():
            chain, detected, warnings = await self.scheduler.run_long(work, client_left)
        suffix = output_suffix(upload.format, upload.name.suffix)
        self.downloads.keep(path, f"{upload.name.stem}.{chain.target}{suffix}")
        answer = TranslatedFile(translatedFileUrl=f"{address}/{path.name}")
        if detected:
            answer["detectedLanguage"] = detected
        if warnings:
            answer["warnings"] = _digest(warnings)
        return answer

    def _translate_html(self, asked: TextParameters, ticket: Ticket) -> Translated:
        pages = markup.fragments(asked.texts, ticket)
        chain, detected = self._choose(asked, lambda: pages.survey().sample)
        translations = [Translation(page) for page in pages.translate(chain, asked.terms())]
        translations[0].warnings = pages.warnings  # Each quotes its own passage, whichever fragment that is in.
        self._count(chain, sum(map(len, asked.texts)))
        return _answer(asked, [(translation, []) for translation in translations], detected)

    def _choose(self, asked: PairParameters, sample: Callable[[], str]) -> tuple[Chain, Detection | None]:
        """A word or two could be any language. Unless the detector is sure, prefer one that can be translated."""
        if not asked.detects:
            return self.languages.chain(asked.source, asked.target), None
        targets, guesses = self.languages.meanings(asked.target), self.detector.rank(sample())
        usable = [guess for guess in guesses if any((guess.language, end) in self.languages.chains for end in targets)]
        tied = usable and usable[0].confidence == guesses[0].confidence  # as two varieties of one language are
        language, confidence = usable[0] if usable and (tied or guesses[0].confidence < SURE) else guesses[0]
        return self.languages.chain(language, asked.target), Detection(confidence=confidence, language=language)

    def _count(self, chain: Chain, characters: int) -> None:
        self.metrics.characters.labels(chain.source, chain.target).inc(characters)


def _answer(asked: TextParameters, results: Sequence[Result], detected: Detection | None) -> Translated:
    def shaped(values: list[Any]) -> Any:
        return values[0] if isinstance(asked.q, str) else values

    translations = [translation for translation, _ in results]
    answer = Translated(translatedText=shaped(translations))
    if detected:
        answer["detectedLanguage"] = shaped([detected] * len(results))
    if asked.alternatives:
        others = [[other for other in dict.fromkeys(best.alternatives) if other != best] for best in translations]
        answer["alternatives"] = shaped(others)
    if asked.alignments:
        answer["alignments"] = shaped([[WordLink(source=a, target=b) for a, b in origins] for _, origins in results])
    if any(translation.warnings for translation in translations):
        answer["warnings"] = shaped([_digest(translation.warnings) for translation in translations])
    return answer


def _digest(warnings: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(warnings))
    more = len(distinct) - MOST_WARNINGS
    return distinct if more <= 0 else [*distinct[:MOST_WARNINGS], f"there were {more:,} more warnings"]
