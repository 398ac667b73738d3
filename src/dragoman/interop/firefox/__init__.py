"""Firefox's models, read into a model folder of our own and written from one.

`container.py` is the model's file, and `layout.py` the names and the configuration in it. `reading.py` and `writing.py`
put those together with the vocabulary, and with the shortlist of `engines/ssru/shortlist.py`.
"""
