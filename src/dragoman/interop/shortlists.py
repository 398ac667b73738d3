"""For a model that writes several languages from one vocabulary: the pieces that each of them needs.

The output layer is a third of the work of decoding, and German has no use for `▁opportunity` or `▁sănătos`. No corpus
is at hand, but the model itself tells its languages apart: writing one, it gives every word of the others less chance.
"""

import regex
import torch
from torch import Tensor

from dragoman.bundle import Bundle
from dragoman.directions import each_direction
from dragoman.engines.torch_engine import TorchEngine
from dragoman.models.layers import Network, pad
from dragoman.tokenizers import END, PAD, START, Prompt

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


@torch.inference_mode()
def find_shortlists(network: Network, bundle: Bundle) -> dict[Prompt, list[int]]:
    """For each direction of a model that translates only from English, which the probes are in. Otherwise none."""
    offered, pieces = bundle.manifest.directions, bundle.vocabulary.target.pieces
    if any(list(group.sources) != ["en"] for group in offered) or len(pieces) < LEAST_PIECES:
        return {}
    prompts = [bundle.vocabulary.prompt(*direction[2:]) for direction in each_direction(offered)]
    if len(prompts) not in DIRECTIONS or bundle.vocabulary.source is not bundle.vocabulary.target:
        return {}
    sources, cpu = bundle.vocabulary.source.encode(_PROBES), torch.device("cpu")
    likings = []
    for prompt in prompts:
        found = TorchEngine(network, cpu, 1.0, prompt).search(sources, [40] * len(sources), beam=1)
        likings.append(_mean_log_probs(network, prompt, sources, [best.tokens for best, *_ in found]))
    likings.append(_mean_log_probs(network, prompts[0], sources, sources))  # English

    is_word = torch.tensor([bool(_WORD.fullmatch(piece)) for piece in pieces])
    words, shortlists = is_word.nonzero()[:, 0], {}
    for index, prompt in enumerate(prompts):
        own, rival = likings[index], torch.stack(likings[:index] + likings[index + 1 :]).amax(0)
        merit = own + (own - rival)  # likely in this language, and likelier than in any other
        kept = ~is_word.index_fill(0, words[merit[words].topk(int(KEPT * len(words))).indices], False)
        shortlists[prompt] = kept.nonzero()[:, 0].tolist()
    return shortlists


def _mean_log_probs(network: Network, prompt: Prompt, sources: list[list[int]], targets: list[list[int]]) -> Tensor:
    """(V): of each piece, over all the positions of the targets."""
    target = pad([[START, *tokens] for tokens in targets])
    hidden = network(pad([[*prompt.source, *tokens, END] for tokens in sources]), target)
    return network.output(hidden[target != PAD]).log_softmax(-1).mean(0)
