"""A model of ours against the same model in `transformers`."""

import torch

from dragoman.engines import open_engine
from dragoman.engines.torch_engine import load_network
from dragoman.models.layers import pad
from dragoman.tokenizers import END, START


def assert_same_as_transformers(bundle, theirs, tokenizer, sources, targets, tolerance=1e-4):
    """The same tokens, the same logits, and the same greedy output. The tokenizer must be set for the direction."""
    source, target, (prefix, tag, banned) = bundle.vocabulary.source, bundle.vocabulary.target, bundle.prompt
    words = "" if tag else bundle.direction.source_prefix
    batch = tokenizer([f"{words} {text}".strip() for text in sources], padding=True, return_tensors="pt")
    read = [[*prefix, *ids, END] for ids in source.encode(sources)]
    for ours, row, mask in zip(read, batch["input_ids"], batch["attention_mask"], strict=True):
        assert tokenizer.convert_tokens_to_ids([source.pieces[token] for token in ours]) == row[mask == 1].tolist()

    separate = getattr(tokenizer, "separate_vocabs", False)
    rows = [(tokenizer.target_encoder.get if separate else tokenizer.convert_tokens_to_ids)(p) for p in target.pieces]
    rows[START] = theirs.config.decoder_start_token_id
    written = pad([[START, *tag, *ids] for ids in target.encode(targets)])
    network = load_network(bundle)
    with torch.no_grad():
        expected = theirs(**batch, decoder_input_ids=torch.tensor(rows)[written]).logits[..., rows]
        logits = network.output(network(pad(read), written))
    torch.testing.assert_close(logits[written != 0][:, END:], expected[written != 0][:, END:], atol=tolerance, rtol=0)

    allowed = {row for token, row in enumerate(rows) if token not in banned}
    options = {"num_beams": 1, "max_new_tokens": 12 + len(tag), "min_new_tokens": 1 + len(tag)}
    options |= {"suppress_tokens": sorted(set(range(theirs.lm_head.out_features)) - allowed)}
    generated = theirs.generate(**batch, **options, forced_bos_token_id=rows[tag[0]] if tag else None).tolist()
    found = open_engine([bundle], "torch", "cpu", None).search(source.encode(sources), [12] * len(sources), 1)
    for row, (best, *_) in zip(generated, found, strict=True):
        assert [rows[token] for token in best.tokens] == [i for i in row[1 + len(tag) :] if i in allowed - {rows[END]}]
