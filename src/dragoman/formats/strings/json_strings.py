"""JSON for i18next, vue-i18n, FormatJS and Docusaurus, Chrome's `messages.json`, and Flutter's ARB.

Keys, comments and layout stay, as do ARB's `@` entries, and the `description` and `placeholders` beside a `message` or
`defaultMessage`. A top-level language key and `@@locale` become the target's. A file with several languages is refused.
So is a file of settings such as `package.json`, unless you give `--format json`, name it after its language, or keep it
in a folder such as `locales/`.
"""

from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.strings.json_tree import parse_json
from dragoman.formats.strings.rewriter import Rewriter
from dragoman.formats.strings.tree import TreeNode
from dragoman.formats.strings.tree_strings import add_tree, value_of
from dragoman.formats.text_file import TextFile


def read(source: BinaryIO, options: Options) -> Document:
    text = TextFile.read(source, options)
    file = Rewriter(text.text, options)
    root = parse_json(file)
    if _is_arb(root):
        _add_arb(file, root)
    else:
        add_tree(file, root, "json")
    return file.document(text.encode)


def _is_arb(root: TreeNode) -> bool:
    """Or one of MediaWiki's files, whose `@metadata` is no more to be translated than ARB's notes are."""
    keys = {child.key for child in root.children}
    return any(key.startswith("@@") or key == "@metadata" or (key[:1] == "@" and key[1:] in keys) for key in keys)


def _add_arb(file: Rewriter, root: TreeNode) -> None:
    notes = {node.key: node for node in root.children}
    for node in root.children:
        if node.key == "@@locale":
            file.replace(node.start, node.end, f'"{file.options.target_lang.replace("-", "_")}"')
        elif node.kind == "string" and not node.key.startswith("@"):
            about = notes.get(f"@{node.key}")
            file.add(node.key, value_of(node, about.string_at("description") if about else None))
