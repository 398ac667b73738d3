"""The text that the starters learn from, beside Tatoeba: the most useful of Europarl, and machine translations."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress
from pathlib import Path

import numpy as np
import regex
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

from dragoman.api.finding import open_model
from dragoman.checks.formality import registers
from dragoman.engines.ct2_engine import Ct2Engine
from dragoman.files import write_bytes
from dragoman.languages import pair_of
from dragoman.tokenizers import UNKNOWN

TEACHER = "google-t5/t5-small"
OVERHEAD = 6  # pieces, added to each length, since very short sentences teach no syntax
INFORMAL_SHARE = 0.8
CHUNK = 2000  # sentences; a stopped run loses at most one
LONGEST = 100  # tokens; a translation of so many has fallen into a loop
_SPEAKERS_LANGUAGE = regex.compile(r"^(?:[-–] )?(?:[\w ]{0,40}\. (?:[-–] )?)?\([A-Z]{2}\) |^[-–] ")
_KEEPS_CAPITAL = regex.compile(r"(?:I|Sie|Ihr\w*|Tom|Mar[iy]\w*|Europ\w+|\p{Lu}{2,})\b")
_LOWER_CASE_WORD = regex.compile(r"▁?[a-z]+")


def read_europarl(table: Path) -> list[tuple[str, str]]:
    """Whole sentences of ordinary length, each once, whose sides are likely to say the same."""
    pairs = {}
    with table.open(encoding="utf-8") as lines:
        for line in lines:
            english, french = (_SPEAKERS_LANGUAGE.sub("", side) for side in line.rstrip("\n").split("\t"))
            is_whole = english[:1].isupper() and english[-1] in ".?!" and ". " not in english
            if is_whole and 20 <= len(english) <= 260 and 0.85 <= len(french) / len(english) <= 1.45:
                pairs[english] = french
    return list(pairs.items())


def most_useful(sentences: Sequence[str], count: int) -> list[int]:
    """The numbers of those sentences, best first, that teach most of ordinary English for their length.

    Parliament says "amendment" far more often than "kitchen". T5's vocabulary knows how common each word is on the web,
    so a word is worth that, divided by how often the sentences chosen so far already hold it.
    """
    pieces = SentencePieceProcessor(hf_hub_download(TEACHER, "spiece.model"))
    ids = range(pieces.vocab_size())
    is_word = np.array([bool(_LOWER_CASE_WORD.fullmatch(pieces.id_to_piece(index))) for index in ids])
    commonness = is_word * np.exp([pieces.get_score(index) for index in ids])
    encoded = [np.array(pieces.encode(sentence), np.int16) for sentence in sentences]
    tokens, lengths = np.concatenate(encoded), np.array([len(row) for row in encoded])
    seen, chosen = np.full(len(ids), 3.0), np.zeros(0, int)
    while len(chosen) < count:
        worth = (commonness**0.75 / seen).astype(np.float32)
        merit = np.add.reduceat(worth[tokens], lengths.cumsum() - lengths) / (lengths + OVERHEAD)
        merit[chosen] = -1
        best = np.argsort(-merit, kind="stable")[: max(1000, len(chosen) // 4)]
        seen += np.bincount(np.concatenate([encoded[number] for number in best]), minlength=len(ids))
        chosen = np.concatenate([chosen, best])
    return list(chosen[:count])


def chosen_europarl(table: Path, count: int) -> list[tuple[str, str]]:
    pairs = read_europarl(table)
    return [pairs[number] for number in most_useful([english for english, _ in pairs], count)]


def long_addresses(
    tatoeba: Sequence[tuple[str, str]], europarl: Sequence[tuple[str, str]], language: str, count: int
) -> list[tuple[str, str]]:
    """Sentences that address someone, most of them informally, each joined to one that addresses nobody.

    Parliament's sentences are long and formal. Without these, a model takes its register from the length, not the tag.
    """
    pick, languages, shown = random.Random(0), pair_of("en", language), defaultdict(list)
    for pair in tatoeba:
        shown[tuple(registers(*pair, languages))].append(pair)
    neutral = [pair for pair in europarl[: 3 * count] if len(pair[0]) < 150 and not registers(*pair, languages)]
    joined = []
    for _ in range(count):
        register = "informal" if pick.random() < INFORMAL_SHARE else "formal"
        clauses = pick.sample(shown[(register,)], pick.randint(1, 2))
        clauses.insert(pick.choice([0, 0, 0, 1]), pick.choice(neutral if pick.random() < 0.7 else shown[()]))
        english, other = (_as_one_sentence(side) for side in zip(*clauses, strict=True))
        joined.append((english, other))
    return joined


def _as_one_sentence(sentences: Sequence[str]) -> str:
    first, *later = sentences
    clauses = [first, *(text if _KEEPS_CAPITAL.match(text) else text[0].lower() + text[1:] for text in later)]
    return ", ".join([*(regex.sub(r"[\s.?!]+$", "", clause) for clause in clauses[:-1]), clauses[-1]])


def kept(table: Path, make: Callable[[], Iterable[tuple[str, str]]]) -> list[tuple[str, str]]:
    """The pairs in that file, which are first made if it is missing."""
    if not table.exists():
        write_table(table, make())
    return _read(table)


def translated_by(
    model: str, sentences: Sequence[str], language: str, folder: Path, threads: int | None
) -> list[tuple[str, str]]:
    """Greedily, and by the bare engine, since more pairs teach more than slightly better ones."""
    teacher = open_model(model, print).for_pair("en", language)
    engine, vocabulary = Ct2Engine(teacher, threads), teacher.vocabulary
    folder.mkdir(exist_ok=True)
    files = {start: folder / f"{start}.tsv" for start in range(0, len(sentences), CHUNK)}
    for start, file in files.items():
        if not file.exists():
            english = sentences[start : start + CHUNK]
            found = engine.search(vocabulary.source.encode(english), [LONGEST] * len(english), beam=1)
            written = [best.tokens for best, *_ in found]
            whole = [len(tokens) < LONGEST and UNKNOWN not in tokens for tokens in written]
            write_table(file, compress(zip(english, map(vocabulary.target.decode, written), strict=True), whole))
    return list(chain.from_iterable(map(_read, files.values())))


def write_table(table: Path, pairs: Iterable[tuple[str, str]]) -> Path:
    write_bytes(table, "".join(f"{source}\t{target}\n" for source, target in pairs).encode())
    return table


def _read(table: Path) -> list[tuple[str, str]]:
    rows = (line.partition("\t") for line in table.read_text(encoding="utf-8").split("\n")[:-1])
    return [(source, target) for source, _, target in rows]
