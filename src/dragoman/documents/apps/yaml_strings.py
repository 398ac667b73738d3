"""YAML: the locale files of Rails, under their language's key, and those of Symfony and Hugo, which have none."""

from typing import BinaryIO

from dragoman.documents.apps.rewriter import Rewriter
from dragoman.documents.apps.tree_strings import add_tree
from dragoman.documents.apps.yaml_tree import parse_yaml
from dragoman.documents.job import Job
from dragoman.documents.text_file import TextFile


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    _translate(source, output, job, "yaml")


def translate_any(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    """Even a file that looks like settings."""
    _translate(source, output, job, None)


def _translate(source: BinaryIO, output: BinaryIO, job: Job, format_name: str | None) -> None:
    text = TextFile.read(source, job)
    file = Rewriter(text.text, job)
    for index, root in enumerate(parse_yaml(file)):
        if root.end > root.start:
            add_tree(file, root, format_name, f"{index}:" if index else "")
    output.write(text.encode(file.translate()))
