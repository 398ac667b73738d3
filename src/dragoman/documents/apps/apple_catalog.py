"""Apple's string catalogue, .xcstrings, which holds all languages. The target's is added where it is missing."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from dragoman.documents.apps.json_tree import parse_json
from dragoman.documents.apps.rewriter import Deferred, Rewriter, Value, bracketed
from dragoman.documents.apps.styles import printf_style
from dragoman.documents.apps.tree import TreeNode
from dragoman.documents.job import Job
from dragoman.documents.message_plurals import CATEGORIES
from dragoman.documents.text_file import TextFile
from dragoman.languages import closeness

Content = str | Deferred | list["Content"] | dict[str, "Content"]
"""JSON that is yet to be laid out. Its scalars are already spelt."""

_TO_REVIEW = '"needs_review"'
_INDENT = "  "


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    text = TextFile.read(source, job)
    file = Rewriter(text.text, job)
    root = parse_json(file)
    strings, language = root.get("strings"), root.string_at("sourceLanguage")
    if strings is None or strings.kind != "mapping" or language is None:
        raise file.error(root.start, 'a string catalogue needs "sourceLanguage" and "strings"; save it from Xcode')
    job.warn_of_other_languages(language, None)
    for entry in strings.children:
        flag = entry.get("shouldTranslate")
        if entry.kind == "mapping" and entry.key and not (flag and flag.string == "false"):
            _fill(file, entry, language)
    output.write(text.encode(file.translate()))


def _fill(file: Rewriter, entry: TreeNode, source_lang: str) -> None:
    languages, target_lang = entry.get("localizations"), file.job.target_lang
    if languages and languages.kind != "mapping":
        raise file.error(languages.start, '"localizations" is not an object; save the file from Xcode')
    known = languages.children if languages else []
    old = next((node for node in known if node.key == target_lang), None)
    old = old or next((node for node in known if closeness(node.key, target_lang) == 3), None)
    if (old and _is_translated(old)) or closeness(source_lang, target_lang) == 3:
        return
    assert entry.name
    own = languages.get(source_lang) if languages else None
    if own and own.children:
        new = _translated(file, own, entry.key)
    else:
        new = _string_unit(file.translation(entry.key, _value(entry.name)))
    if old and old.name:
        file.replace(old.start, old.end, *_spelt(new, file.space_before(old.name.start)))
    elif languages:
        _insert(file, languages, target_lang, new)
    else:
        _insert(file, entry, "localizations", {target_lang: new})


def _is_translated(node: TreeNode) -> bool:
    """Whether any form of it is. Xcode gives the state `new` to those that nobody has written."""
    if node.key in ("stringUnit", "stringSet"):
        return node.string_at("state") != "new" and any(leaf.string for leaf in node.leaves() if leaf.key != "state")
    return any(map(_is_translated, node.children))


def _value(node: TreeNode) -> Value:
    return Value(node.start, node.end, node.string, node.spell, printf_style(node.string))


def _string_unit(translation: Deferred) -> Content:
    return {"stringUnit": {"state": _TO_REVIEW, "value": translation}}


def _translated(file: Rewriter, node: TreeNode, key: str) -> Content:
    if node.key == "plural" and (values := _plural_values(node)):
        forms = file.plural(bracketed(key), values)
        return {form.category: _string_unit(forms[form]) for form in sorted(forms)}
    if node.kind == "list":
        return [_translated(file, child, f"{key}[{index}]") for index, child in enumerate(node.children)]
    if node.kind == "mapping":
        is_named = node.key in ("device", "plural", "substitutions")
        return {c.key: _translated(file, c, f"{key}[{c.key}]" if is_named else key) for c in node.children}
    if node.kind == "string" and node.key in ("value", ""):
        return file.translation(key, _value(node))
    return _TO_REVIEW if node.key == "state" else file.text[node.start : node.end]


def _plural_values(plural: TreeNode) -> dict[str, Value]:
    values = {}
    for form in plural.children:
        unit = form.get("stringUnit")
        value = unit.get("value") if unit else None
        if form.key not in CATEGORIES or value is None or value.kind != "string":
            return {}
        values[form.key] = _value(value)
    return values if "other" in values else {}


def _insert(file: Rewriter, parent: TreeNode, key: str, content: Content) -> None:
    """Among the keys in their order, as Xcode keeps them."""
    names = [child.name for child in parent.children if child.name]
    if not names:
        assert parent.name
        file.replace(parent.start, parent.end, *_spelt({key: content}, file.space_before(parent.name.start)))
        return
    space = file.space_before(names[0].start)
    member = f"{json.dumps(key)} : ", *_spelt(content, space)
    if following := next((name for name in names if name.string > key), None):
        file.replace(following.start, following.start, *member, f",{space}")
    else:
        file.replace(parent.children[-1].end, parent.children[-1].end, f",{space}", *member)


def _spelt(content: Content, space: str) -> Iterator[str | Deferred]:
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
