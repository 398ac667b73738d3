"""The strings of a JSON or YAML tree: its language key, its plurals, and what in it is not for translation."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from dragoman.formats.messages.plurals import CATEGORIES, categories_of
from dragoman.formats.strings.rewriter import PluralItem, Rewriter, Value, count_spellings
from dragoman.formats.strings.settings import Scalar, is_setting, refuse_settings
from dragoman.formats.strings.styles import web_style
from dragoman.formats.strings.tree import TreeNode
from dragoman.languages import closeness, is_known, primary

# i18next's files_one and place_ordinal_two, or the bare category of Rails and go-i18n
_PLURAL_KEY = re.compile(rf"(?s)(.*_|)({'|'.join(CATEGORIES)})")
_RAILS_SETTINGS = re.compile(r"date/order|i18n|number/.*(?:round_mode|separator|delimiter)")
_MESSAGE_FIELDS = ("message", "defaultMessage")  # Chrome and Docusaurus; FormatJS
_MESSAGE_NOTES = {"description", "placeholders", "id", "meaning", "example"}
_ELISION = re.compile(r"(?<=[^\W\d_])''?(?=[#<]|\{(?!\{))")


def add_tree(file: Rewriter, root: TreeNode, format_name: str, prefix: str = "") -> None:
    """Adds the strings of a tree. `format_name` is for the message that refuses a file of settings."""
    if language := _language_node(file, root):
        assert language.name
        if closeness(language.key, file.options.target_lang) < 3:
            file.replace(language.name.start, language.name.end, language.name.spell(file.options.target_lang))
    else:
        top = {child.key: child.string for child in root.children}
        values = [
            Scalar(leaf.start, leaf.key, leaf.string if leaf.kind == "string" else None) for leaf in _own_leaves(root)
        ]
        refuse_settings(file, top, values if root.kind == "mapping" else [Scalar(root.start, "", None)], format_name)
    _TreeReader(file, is_rails=language is not None).read(language or root, prefix)


def value_of(node: TreeNode, note: str | None = None) -> Value:
    def spell(string: str) -> str:
        # Libraries disagree on whether the ' of l'{name} quotes the brace, and on what '' means. All can show a ’.
        return node.spell(string if _ELISION.search(node.string) else _ELISION.sub("’", string))

    return Value(node.start, node.end, node.string, spell, web_style(node.string), notes=[note] if note else ())


def _language_node(file: Rewriter, root: TreeNode) -> TreeNode | None:
    """What stands under `en:`, if all does."""
    options, children = file.options, root.children
    if not children or not all(child.kind == "mapping" and is_known(child.key) for child in children):
        if (node := root.get(options.source_lang)) and node.kind == "mapping":
            file.warn(root.start, f"the key {node.key} is kept, as it has others beside it; rename it if need be")
        return None
    if not any(closeness(child.key, code) for child in children for code in (options.source_lang, options.target_lang)):
        if len(children) == 1 and len(primary(children[0].key)) == 2:
            file.warn(
                root.start,
                f"the key {children[0].key} is kept, as it is not {options.source_lang}; check the source language",
            )
        return None
    if len(children) > 1:
        cure = f"give each a file of its own, and translate that of {options.source_lang}"
        raise file.error(children[1].start, f"a second language, {children[1].key}; {cure}")
    return children[0]


def _message_of(node: TreeNode) -> TreeNode | None:
    """The text of an entry such as {"message": ..., "description": ...}, whose other fields are notes."""
    texts = [child for child in node.children if child.key not in _MESSAGE_NOTES]
    return texts[0] if len(texts) == 1 and texts[0].kind == "string" and texts[0].key in _MESSAGE_FIELDS else None


def _messages(root: TreeNode) -> dict[str, TreeNode | None]:
    """The entries of a file that has only such entries. Anywhere else, a `description` is a string like another."""
    entries = [child for child in root.children if child.kind == "mapping"]
    messages = {entry.key: _message_of(entry) for entry in entries}
    return messages if 2 * len(entries) > len(root.children) and all(messages.values()) else {}


def _own_leaves(root: TreeNode) -> Iterable[TreeNode]:
    return [node for node in _messages(root).values() if node] or root.leaves()


def _step(key: str) -> str:
    """As in a JSON pointer, so that no two paths are spelt alike."""
    return key.replace("~", "~0").replace("/", "~1")


class _TreeReader:
    def __init__(self, file: Rewriter, is_rails: bool) -> None:
        self._file, self._is_rails = file, is_rails
        self._has_warned = False

    def read(self, root: TreeNode, prefix: str) -> None:
        if not self._is_rails and _messages(root):
            for entry in root.children:
                if message := _message_of(entry):
                    self._file.add(prefix + _step(entry.key), value_of(message, entry.string_at("description")))
        else:
            self._read_children(root, prefix)

    def _read_children(self, parent: TreeNode, prefix: str) -> None:
        plurals = self._plurals(parent)
        stems = {id(node): stem for stem, forms in plurals.items() for node in forms.values()}
        for index, node in enumerate(parent.children):
            path = prefix + (_step(node.key) if node.name else str(index))
            if (stem := stems.get(id(node))) is not None:
                if node is plurals[stem]["other"]:
                    self._add_plural(partial(str.__add__, prefix + _step(stem)), stem, plurals[stem])
            elif self._is_for_the_program(node, path):
                self._keep(node, path)
            elif node.kind == "string":
                self._file.add(path, value_of(node))
                self._warn_of_old_plural(node)
            else:
                self._read_children(node, f"{path}/")

    def _is_for_the_program(self, node: TreeNode, path: str) -> bool:
        if node.kind == "other" or (self._is_rails and _RAILS_SETTINGS.fullmatch(path)):
            return True
        return node.kind == "string" and is_setting(node.key, node.string, self._file.options)

    def _keep(self, node: TreeNode, path: str) -> None:
        if node.kind in ("string", "other") and node.end > node.start:
            self._file.keep(path, node.start, node.end)
        for index, child in enumerate(node.children):
            self._keep(child, f"{path}/{_step(child.key) if child.name else index}")

    def _plurals(self, parent: TreeNode) -> dict[str, dict[str, TreeNode]]:
        """By what their keys have before the category."""
        groups: dict[str, list[tuple[str, TreeNode]]] = defaultdict(list)
        for child in parent.children:
            if key := _PLURAL_KEY.fullmatch(child.key):
                groups[key[1]].append((key[2], child))
        plurals = {}
        for stem, group in groups.items():
            forms = dict(group)
            if not self._is_plural(stem, forms, parent):
                continue
            if len(forms) == len(group) and all(self._category_at(*form) is not None for form in group):
                plurals[stem] = forms
            else:
                problem = "this plural keeps the source's forms, as one is repeated, shared or not a plain string"
                self._file.warn(parent.start, f"{problem}; add those of {self._file.options.target_lang}")
        return plurals

    def _is_plural(self, stem: str, forms: dict[str, TreeNode], parent: TreeNode) -> bool:
        """Keys such as `gender_other` and `step_one` are common too."""
        if "other" not in forms or any(node.children for node in forms.values()):
            return False
        names = forms.keys() - {"zero"}
        is_whole = names == set(categories_of(self._file.options.source_lang, stem.endswith("_ordinal_")) or ())
        has_count = any("count" in sign.lower() for sign in count_spellings(forms["other"].string))
        if not stem and len(forms) < len(parent.children):
            return has_count and len(forms) > 1
        return has_count or (len(names) > 1 and (is_whole or names == {"one", "other"}))

    def _category_at(self, category: str, node: TreeNode) -> int | None:
        if node.kind != "string" or node.separator is None or node.name is None:
            return None
        place = self._file.text.rfind(category, node.name.start, node.name.end)
        return place if place >= 0 else None

    def _add_plural(self, key_of: Callable[[str], str], stem: str, forms: dict[str, TreeNode]) -> None:
        items = {}
        for category, node in forms.items():
            place = self._category_at(category, node)
            assert node.name and place is not None and node.separator is not None
            items[category] = PluralItem(node.name.start, node.end, place, value_of(node), node.separator)
        self._file.add_plural(key_of, items, ordinal=stem.endswith("_ordinal_"))

    def _warn_of_old_plural(self, node: TreeNode) -> None:
        if self._has_warned or not node.key.endswith("_plural"):
            return
        self._has_warned, language = True, self._file.options.target_lang
        if {"two", "few"}.intersection(categories_of(language) or ()):
            problem = f"keys that end in _plural give two forms, and {language} has more"
            self._file.warn(node.start, f"{problem}; rename them to _one and _other, as i18next has since version 21")
