"""For a model that writes several languages from one vocabulary: the pieces that each of them needs.

The output layer is a third of the work of decoding, and German has no use for `▁opportunity` or `▁sănătos`. No corpus
is at hand, but the model itself tells its languages apart: writing one, it gives every word of the others less chance.

For t5-small the list has 21,700 of 32,000 pieces. One of 19,100 would save 13% of the time, but cost French 0.6 BLEU.
"""

import ctranslate2
import numpy as np
import regex

from dragoman.bundle import CT2, Bundle
from dragoman.cores import usable_cores
from dragoman.directions import each_direction
from dragoman.files import remove
from dragoman.interop import ct2
from dragoman.tokenizers import END, Prompt
from dragoman.tokenizers.base import SPECIAL_PIECES

KEPT = 0.4  # of the words; at 0.25, French loses half a BLEU
LEAST_PIECES = 10_000  # A smaller output layer costs too little to be worth cutting.
DIRECTIONS = range(2, 9)  # Each takes a second, and one language cannot be told from none.

# Only words are ever left out. Capitals and short pieces stay, since they spell the names of every language.
_WORD = regex.compile(r"▁\p{Ll}{4,}|\p{Ll}{6,}")
_PROBES = [
    "The government said on Monday that it would raise taxes next year.",
    "Please open the file and save your changes before you close the window.",
    "Doctors found that children who sleep badly are more often ill.",
    "We walked along the river, ate lunch, and came home late in the evening.",
    "The company lost money because prices fell faster than expected.",
    "A court has ruled that the contract was not valid.",
    "Why did you not tell me that your mother was coming?",
    "The team played well in the second half and won the match.",
    "Scientists measure the temperature of the water every day.",
    "Her new novel describes life in a small village during the war.",
    "Thousands of workers protested peacefully against the decision.",
    "This beautiful hotel offers comfortable rooms and excellent food.",
]  # model-written


def find_shortlists(bundle: Bundle) -> dict[Prompt, list[int]]:
    """For each direction of a model that translates only from English, which the probes are in. Otherwise none."""
    offered, pieces = bundle.manifest.directions, bundle.vocabulary.target.pieces
    if any(list(group.sources) != ["en"] for group in offered) or len(pieces) < LEAST_PIECES:
        return {}
    prompts = [bundle.vocabulary.prompt(*direction[2:]) for direction in each_direction(offered)]
    if len(prompts) not in DIRECTIONS or bundle.vocabulary.source is not bundle.vocabulary.target:
        return {}
    likings = _likings(bundle, prompts)

    is_word = np.array([bool(_WORD.fullmatch(piece)) for piece in pieces])
    words, shortlists = np.flatnonzero(is_word), {}
    for index, prompt in enumerate(prompts):
        own, rival = likings[index], np.delete(likings, index, axis=0).max(0)
        merit = own + (own - rival)  # likely in this language, and likelier than in any other
        kept = ~is_word
        kept[words[np.argsort(-merit[words])[: int(KEPT * len(words))]]] = True
        shortlists[prompt] = np.flatnonzero(kept).tolist()
    return shortlists


def _likings(bundle: Bundle, prompts: list[Prompt]) -> np.ndarray:
    """(prompts + 1, V): each piece's mean log-probability as the model writes each language, and last English."""
    ct2.write_model(bundle, quantized=False)  # Rounding would move words across the end of a list.
    model = ctranslate2.Translator(str(bundle.folder / CT2), intra_threads=usable_cores())
    remove(bundle.folder / CT2)

    pieces = bundle.vocabulary.source.pieces
    probes = [[pieces[token] for token in tokens] for tokens in bundle.vocabulary.source.encode(_PROBES)]
    asked = [[[*(pieces[token] for token in prompt.source), *probe] for probe in probes] for prompt in prompts]
    likings = []
    for prompt, sources in zip(prompts, asked, strict=True):
        never = [[pieces[token]] for token in prompt.never_written]
        found = model.translate_batch(sources, beam_size=1, max_decoding_length=40, suppress_sequences=never)
        likings.append(_mean_log_probs(model, sources, [result.hypotheses[0] for result in found]))
    return np.stack([*likings, _mean_log_probs(model, asked[0], probes)])


def _mean_log_probs(model: ctranslate2.Translator, sources: list[list[str]], targets: list[list[str]]) -> np.ndarray:
    """(V): of each piece, over all the positions of the targets."""
    options = {"beam_size": 1, "min_decoding_length": 0, "max_decoding_length": max(map(len, targets)) + 1}
    ended = [[*target, SPECIAL_PIECES[END]] for target in targets]
    results = model.translate_batch(sources, ended, return_logits_vocab=True, **options)
    steps = [step for result, target in zip(results, ended, strict=True) for step in result.logits[0][: len(target)]]
    logits = np.stack([np.asarray(step).ravel() for step in steps])
    logits -= logits.max(1, keepdims=True)
    return np.asarray(logits.mean(0) - np.log(np.exp(logits).sum(1)).mean())
