"""From a request's checked parameters to its answer."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import BinaryIO, cast

from starlette.exceptions import HTTPException

from dragoman.content.passages import DOUBTFUL
from dragoman.formats.table import output_suffix, suffix_of
from dragoman.languages import display_name
from dragoman.review import Review
from dragoman.server import markup
from dragoman.server.answering import answer_to, detection_of, digest, named, notes_on
from dragoman.server.answers import (
    CorrectionList,
    Detection,
    Identified,
    ReviewSheet,
    Saved,
    Translated,
    TranslatedFile,
)
from dragoman.server.corrections import Corrections, identify, units_of_text
from dragoman.server.detection import Detector
from dragoman.server.downloads import Downloads
from dragoman.server.languages import ServedLanguages, ServedPair
from dragoman.server.metrics import Metrics
from dragoman.server.parameters import (
    CorrectionKey,
    CorrectionSearch,
    FileParameters,
    PairParameters,
    Suggestion,
    TextParameters,
    Texts,
    TranslationParameters,
    Upload,
    UploadParameters,
)
from dragoman.server.queued_backend import Ticket
from dragoman.server.refusals import invalid
from dragoman.server.scheduler import Scheduler, weigh
from dragoman.text.wrapping import Unwrapped
from dragoman.translator import Pipeline, Query, Translation
from dragoman.translator.translation import rewrapped

SHORT = 600  # the most that a request may weigh, and still be translated in one piece
SURE = 90.0  # per cent

ClientLeft = Callable[[], Awaitable[object]]


class Service:
    def __init__(self, models: Sequence[Pipeline], workers: int, corrections: Corrections | None = None) -> None:
        self.serve(models)
        self.corrections = corrections
        self.metrics = Metrics()
        self.downloads = Downloads()
        self.scheduler = Scheduler(workers, self.metrics)

    def serve(self, models: Sequence[Pipeline]) -> None:
        """Takes those models from now on. Requests that are under way keep theirs."""
        self.languages = ServedLanguages(models)
        self.detector = Detector(self.languages.codes)

    @property
    def owes_answers(self) -> bool:
        return self.scheduler.requests.active > 0 or self.downloads.awaited

    def close(self) -> None:
        self.scheduler.close()
        self.downloads.close()

    def detect(self, asked: Texts) -> list[Detection]:
        (best, *others), unserved = self.detector.rank(" ".join(asked.texts))
        return [detection_of(best, unserved), *(detection_of(guess) for guess in others if guess.confidence >= 1)]

    async def translate(self, asked: TextParameters, client_left: ClientLeft) -> Translated:
        if asked.format == "html":
            return await self.scheduler.run_long(lambda ticket: self._translate_html(asked, ticket), client_left)
        pair, detected = self.choose(asked, lambda: " ".join(asked.texts))
        n_best, joined = asked.alternatives + 1, list(map(Unwrapped, asked.texts))

        def queries() -> list[Query]:
            glossary = asked.terms()
            return [Query(text.text, glossary, asked.alignments, asked.confidence) for text in joined]

        if sum(map(weigh, [*asked.texts, *asked.glossary])) <= SHORT:
            results = await self.scheduler.run_short(pair, queries(), n_best)
        else:
            results = await self.scheduler.run_long(
                lambda ticket: ticket.queue(pair.pipeline).answer(queries(), n_best), client_left
            )
        for translation in results:
            translation.warnings[:0] = notes_on(pair, detected)
        self.count(pair, sum(map(len, asked.texts)))
        return answer_to(asked, list(map(rewrapped, results, joined)), detected)

    async def translate_file(self, asked: FileParameters, address: str, client_left: ClientLeft) -> TranslatedFile:
        """`address` is where the client will find the downloads."""
        upload = markup.Upload.of(asked.file.filename or "", asked.format, cast(BinaryIO, asked.file.file))
        path = self.downloads.new_path(output_suffix(upload.options.format, suffix_of(upload.options.format)))
        sheet = self.downloads.new_path(".xlsx")

        def work(ticket: Ticket) -> tuple[ServedPair, TranslatedFile]:
            document = upload.document(ticket)
            pair, detected = self.choose(asked, document.sample)
            review = Review(sheet, (pair.source, pair.target)) if asked.review else None
            path.write_bytes(document.translate(pair, asked.terms(), review))
            self.count(pair, document.characters)
            answer = TranslatedFile(translatedFileUrl=f"{address}/{path.name}")
            if detected:
                answer["detectedLanguage"] = detected
            elif other := self.detector.other_than(pair.source, document.opening):
                answer["looksLike"] = named(other)
            if review:
                review.save()
                doubts = [sentence.confidence < DOUBTFUL for sentence in review.sentences]
                answer["review"] = ReviewSheet(
                    url=f"{address}/{sheet.name}",
                    sentences=len(doubts),
                    doubtful=sum(doubts),
                    document=document.checksum,
                )
            if warnings := notes_on(pair, detected) + document.warnings:
                answer["warnings"] = digest(warnings)
            return pair, answer

        with self.scheduler.documents.admit():
            pair, answer = await self.scheduler.run_long(work, client_left)
        stem = f"{upload.name.stem}.{pair.target}"
        self.downloads.keep(path, f"{stem}{output_suffix(upload.options.format, upload.name.suffix)}")
        if asked.review:
            self.downloads.keep(sheet, f"{stem}.review.xlsx")
        return answer

    def require_corrections(self) -> Corrections:
        if self.corrections is None:
            raise HTTPException(403, "Suggestions are disabled on this server, which has no memory for corrections")
        return self.corrections

    async def suggest(self, asked: Suggestion, client_left: ClientLeft) -> int:
        pair = self._corrected_pair(asked, asked.q)
        return await self.scheduler.run_long(
            lambda _: self.require_corrections().add(units_of_text(asked.q, asked.s, pair), pair).added, client_left
        )

    async def suggest_file(self, asked: UploadParameters, client_left: ClientLeft) -> Saved:
        pair = self._corrected_pair(asked, "")

        def work(_: Ticket) -> Saved:
            sheet = markup.read_sheet(asked.file.filename or "", cast(BinaryIO, asked.file.file))
            return self.require_corrections().add_sheet(*sheet, pair)

        with self.scheduler.documents.admit():
            return await self.scheduler.run_long(work, client_left)

    async def identify_file(self, asked: Upload, client_left: ClientLeft) -> Identified:
        def work(_: Ticket) -> Identified:
            return identify(*markup.read_sheet(asked.file.filename or "", cast(BinaryIO, asked.file.file)))

        with self.scheduler.documents.admit():
            return await self.scheduler.run_long(work, client_left)

    async def corrections_in(self, asked: CorrectionSearch, client_left: ClientLeft) -> CorrectionList:
        pair = self._corrected_pair(asked, "")
        return await self.scheduler.run_long(lambda _: self.require_corrections().search(asked.q, pair), client_left)

    async def remove_correction(self, asked: CorrectionKey, client_left: ClientLeft) -> None:
        pair, corrections = self._corrected_pair(asked, ""), self.require_corrections()
        if not await self.scheduler.run_long(lambda _: corrections.remove(asked.q, asked.context, pair), client_left):
            raise HTTPException(404, "The memory has no correction of that text")

    def _corrected_pair(self, asked: PairParameters, text: str) -> ServedPair:
        """A correction that is filed under the wrong language would be wrong for ever."""
        pair, detected = self.choose(asked, lambda: text)
        if detected and ("unserved" in detected or not text):
            raise invalid("the language of the original is not clear; give its code as source")
        if not pair.steps:
            raise invalid(f"the original and the translation are both {display_name(pair.source)}")
        return pair

    def _translate_html(self, asked: TextParameters, ticket: Ticket) -> Translated:
        pages = markup.fragments(asked.texts, ticket)
        pair, detected = self.choose(asked, pages.sample)
        translations = [Translation(page) for page in pages.translate(pair, asked.terms())]
        # Each quotes its own passage, whichever fragment that is in.
        translations[0].warnings = notes_on(pair, detected) + pages.warnings
        self.count(pair, sum(map(len, asked.texts)))
        return answer_to(asked, translations, detected)

    def choose(self, asked: PairParameters, sample: Callable[[], str]) -> tuple[ServedPair, Detection | None]:
        """A word or two could be any language. Unless the detector is sure, prefer one that can be translated."""
        if not asked.detects:
            return self._served(asked.source, asked), None
        targets, (guesses, unserved) = self.languages.meanings(asked.target), self.detector.rank(sample())
        usable = [guess for guess in guesses if any((guess.language, end) in self.languages.pairs for end in targets)]
        tied = usable and usable[0].confidence == guesses[0].confidence  # as two varieties of one language are
        best = usable[0] if usable and (tied or guesses[0].confidence < SURE) else guesses[0]
        return self._served(best.language, asked), detection_of(best, unserved)

    def _served(self, source: str, asked: PairParameters) -> ServedPair:
        """With the saved corrections, and in the register that is asked for."""
        pair = self.languages.pair(source, asked.target)
        if isinstance(asked, TranslationParameters) and asked.model:
            pair = self.languages.by_model(pair, asked.model)
        pair = self.corrections.applied_to(pair) if self.corrections else pair
        if isinstance(asked, TranslationParameters) and asked.formality != "default":
            return replace(pair, pipeline=replace(pair.pipeline, formality=asked.formality))
        return pair

    def count(self, pair: ServedPair, characters: int) -> None:
        self.metrics.characters.labels(pair.source, pair.target).inc(characters)
