"""JSON: i18next and its kin, Chrome's messages.json, and Flutter's ARB."""

from typing import BinaryIO

from dragoman.documents.apps.json_tree import parse_json
from dragoman.documents.apps.rewriter import Rewriter
from dragoman.documents.apps.tree import TreeNode
from dragoman.documents.apps.tree_strings import add_tree, value_of
from dragoman.documents.job import Job
from dragoman.documents.text_file import TextFile


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    _translate(source, output, job, "json")


def translate_any(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    """Even a file that looks like settings."""
    _translate(source, output, job, None)


def _translate(source: BinaryIO, output: BinaryIO, job: Job, format_name: str | None) -> None:
    text = TextFile.read(source, job)
    file = Rewriter(text.text, job)
    root = parse_json(file)
    if _is_arb(root):
        _add_arb(file, root)
    else:
        add_tree(file, root, format_name)
    output.write(text.encode(file.translate()))


def _is_arb(root: TreeNode) -> bool:
    """Or one of MediaWiki's files, whose `@metadata` is no more to be translated than ARB's notes are."""
    keys = {child.key for child in root.children}
    return any(key.startswith("@@") or key == "@metadata" or (key[:1] == "@" and key[1:] in keys) for key in keys)


def _add_arb(file: Rewriter, root: TreeNode) -> None:
    for node in root.children:
        if node.key == "@@locale":
            file.replace(node.start, node.end, f'"{file.job.target_lang.replace("-", "_")}"')
        elif node.kind == "string" and not node.key.startswith("@"):
            file.add(node.key, value_of(node))
