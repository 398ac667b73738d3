"""YAML for Rails, Symfony and Hugo.

It follows the rules for JSON, and `--format yaml` forces a file of settings. Symbols, tagged values, and Rails's
`date.order` and number separators stay.
"""

from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.strings.rewriter import Rewriter
from dragoman.formats.strings.tree_strings import add_tree
from dragoman.formats.strings.yaml_tree import parse_yaml
from dragoman.formats.text_file import TextFile


def read(source: BinaryIO, options: Options) -> Document:
    text = TextFile.read(source, options)
    file = Rewriter(text.text, options)
    for index, root in enumerate(parse_yaml(file)):
        if root.end > root.start:
            add_tree(file, root, "yaml", f"{index}:" if index else "")
    return file.document(text.encode)
