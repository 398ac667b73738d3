"""The rows of a corpus that are probably wrong, found from the corpus alone."""
