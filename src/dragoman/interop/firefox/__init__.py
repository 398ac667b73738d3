"""Firefox's models, read into a model folder of our own and written from one.

`container.py` is the model's file, `layout.py` the names and the configuration in it, and `shortlist.py` the file of
the pieces that a translation may use. `reading.py` and `writing.py` put those together, with the vocabulary.
"""
