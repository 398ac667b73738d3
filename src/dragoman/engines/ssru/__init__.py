"""Runs the shape of Firefox's models, which CTranslate2 lacks, without importing torch.

fxtranslate writes the translations, from the model's 8-bit files. It gives only text, by greedy search, so all else
is a pass over the same weights in NumPy: scores, attention, a beam, and a translation with a given opening.

`engine.py` hands the work out by `pool.py` to `worker.py`, which runs fxtranslate, or `passes.py` over `network.py`.
"""
