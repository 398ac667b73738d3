"""Text in, text out, whatever the model. `pipeline.py` tells a sentence's whole way."""

from dragoman.translator.pipeline import Numbers, Pipeline
from dragoman.translator.translation import Query, Translation, checked_text

__all__ = ["Numbers", "Pipeline", "Query", "Translation", "checked_text"]
