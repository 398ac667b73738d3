"""Apple's string catalogue.

One file holds all the languages. The target language is added where it is missing or `new`, and marked `needs_review`.
Entries with `"shouldTranslate" : false` are skipped.
"""

import json
from collections.abc import Iterator
from typing import BinaryIO

from dragoman.content import Content
from dragoman.content.units import State, Unit
from dragoman.formats.document import Document, DocumentString
from dragoman.formats.messages.plurals import CATEGORIES
from dragoman.formats.options import Options
from dragoman.formats.strings.json_tree import parse_json
from dragoman.formats.strings.rewriter import Part, Rewriter, Value, bracketed
from dragoman.formats.strings.styles import printf_style
from dragoman.formats.strings.tree import TreeNode
from dragoman.formats.text_file import TextFile
from dragoman.languages import closeness

Json = Part | list["Json"] | dict[str, "Json"]
"""JSON that is yet to be laid out. Its scalars are already spelt."""

_TO_REVIEW = '"needs_review"'
_NAMED = ("device", "plural", "substitutions")  # Their children are the forms of one string.
_INDENT = "  "


def read(source: BinaryIO, options: Options) -> Document:
    text = TextFile.read(source, options)
    file = Rewriter(text.text, options)
    root = parse_json(file)
    strings, language = root.get("strings"), root.string_at("sourceLanguage")
    if strings is None or strings.kind != "mapping" or language is None:
        raise file.error(root.start, 'a string catalogue needs "sourceLanguage" and "strings"; save it from Xcode')
    options.warn_of_other_languages(language, None)
    for entry in strings.children:
        flag = entry.get("shouldTranslate")
        if entry.kind == "mapping" and entry.key and not (flag and flag.string == "false"):
            _fill(file, entry, language)
    return file.document(text.encode, (language, options.target_lang))


def _fill(file: Rewriter, entry: TreeNode, source_lang: str) -> None:
    languages, target_lang = entry.get("localizations"), file.options.target_lang
    if languages and languages.kind != "mapping":
        raise file.error(languages.start, '"localizations" is not an object; save the file from Xcode')
    known = languages.children if languages else []
    old = next((node for node in known if node.key == target_lang), None)
    old = old or next((node for node in known if closeness(node.key, target_lang) == 3), None)
    own = languages.get(source_lang) if languages else None
    if (is_source := closeness(source_lang, target_lang) == 3) or (old and _is_translated(old)):
        file.add_translated(list(_units(entry, own, own if is_source else old)))
        return
    assert entry.name
    if own and own.children:
        new = _translated(file, own, entry.key, entry)
    else:
        new = _string_unit(file.translation(entry.key, _value(entry.name, entry)))
    if old and old.name:
        file.fill(old.start, old.end, *_spelt(new, file.space_before(old.name.start)))
    elif languages:
        _insert(file, languages, target_lang, new)
    else:
        _insert(file, entry, "localizations", {target_lang: new})


def _is_translated(node: TreeNode) -> bool:
    """Whether any form of it is. Xcode gives the state `new` to those that nobody has written."""
    if node.key in ("stringUnit", "stringSet"):
        return node.string_at("state") != "new" and any(leaf.string for leaf in node.leaves() if leaf.key != "state")
    return any(map(_is_translated, node.children))


def _units(entry: TreeNode, source: TreeNode | None, target: TreeNode | None) -> Iterator[Unit]:
    """The forms that the entry has in the target's language. Where it has no wording of its own, its key is that."""
    sources = {path: text for path, text, _ in _forms(source, "")}
    for path, text, state in list(_forms(target, "")) or [("", entry.key, "approved")]:
        original = sources.get(path) or sources.get(f"{path.rpartition('[')[0]}[other]", entry.key)
        yield Unit(Content.of([original]), Content.of([text]), state, None, entry.key + path, _notes(entry), entry.key)


def _forms(node: TreeNode | None, path: str) -> Iterator[tuple[str, str, State]]:
    if node and (text := node.string_at("value")) is not None:
        yield path, text, "draft" if node.string_at("state") in ("needs_review", "new") else "approved"
    for child in node.children if node else ():
        yield from _forms(child, f"{path}[{child.key}]" if node and node.key in _NAMED else path)


def _notes(entry: TreeNode) -> list[str]:
    return [comment] if (comment := entry.string_at("comment")) else []


def _value(node: TreeNode, entry: TreeNode) -> Value:
    return Value(node.start, node.end, node.string, node.spell, printf_style(node.string), notes=_notes(entry))


def _string_unit(translation: DocumentString) -> Json:
    return {"stringUnit": {"state": _TO_REVIEW, "value": translation}}


def _translated(file: Rewriter, node: TreeNode, key: str, entry: TreeNode) -> Json:
    if node.key == "plural" and (values := _plural_values(node, entry)):
        forms = file.plural(bracketed(key), values, entry=entry.key)
        return {form.category: _string_unit(forms[form]) for form in sorted(forms)}
    if node.kind == "list":
        return [_translated(file, child, f"{key}[{index}]", entry) for index, child in enumerate(node.children)]
    if node.kind == "mapping":
        return {
            c.key: _translated(file, c, f"{key}[{c.key}]" if node.key in _NAMED else key, entry) for c in node.children
        }
    if node.kind == "string" and node.key in ("value", ""):
        return file.translation(key, _value(node, entry), entry=entry.key)
    return _TO_REVIEW if node.key == "state" else file.text[node.start : node.end]


def _plural_values(plural: TreeNode, entry: TreeNode) -> dict[str, Value]:
    values = {}
    for form in plural.children:
        unit = form.get("stringUnit")
        value = unit.get("value") if unit else None
        if form.key not in CATEGORIES or value is None or value.kind != "string":
            return {}
        values[form.key] = _value(value, entry)
    return values if "other" in values else {}


def _insert(file: Rewriter, parent: TreeNode, key: str, content: Json) -> None:
    """Among the keys in their order, as Xcode keeps them."""
    names = [child.name for child in parent.children if child.name]
    if not names:
        assert parent.name
        file.fill(parent.start, parent.end, *_spelt({key: content}, file.space_before(parent.name.start)))
        return
    space = file.space_before(names[0].start)
    member = f"{json.dumps(key)} : ", *_spelt(content, space)
    if following := next((name for name in names if name.string > key), None):
        file.fill(following.start, following.start, *member, f",{space}")
    else:
        file.fill(parent.children[-1].end, parent.children[-1].end, f",{space}", *member)


def _spelt(content: Json, space: str) -> Iterator[Part]:
    """In Xcode's layout, for a place that has `space` before its key."""
    if not isinstance(content, dict | list):
        yield content
        return
    is_mapping, inner = isinstance(content, dict), space and space + _INDENT
    yield "{" if is_mapping else "["
    for index, (key, item) in enumerate(content.items() if isinstance(content, dict) else enumerate(content)):
        yield "," * bool(index) + inner + f"{json.dumps(key, ensure_ascii=False)} : " * is_mapping
        yield from _spelt(item, inner)
    yield space + ("}" if is_mapping else "]")
