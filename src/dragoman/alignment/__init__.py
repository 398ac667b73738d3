"""From a document and its translation to pairs of sentences."""
