"""A person's translations in a project's files, as pairs for a memory."""

from collections.abc import Iterator, Sequence

from dragoman.content import Content
from dragoman.content.serialiser import Labels
from dragoman.content.units import Unit, is_vouched_for
from dragoman.formats.document import DocumentString
from dragoman.projects.outline import ProjectFile
from dragoman.projects.state import StringRecord
from dragoman.projects.wording import squeezed
from dragoman.text.sentences import with_sentences


def own_pairs(
    source: ProjectFile, output: ProjectFile, strings: Sequence[StringRecord]
) -> Iterator[tuple[str, str, str]]:
    """Each has a source, its translation and its context. `strings` say which are a person's, and for which source."""
    current = [string for string in strings if string.is_persons and string.outdated is None]
    languages = source.options.source_lang, source.options.target_lang
    pairs = _of_bilingual(output, current) if source.is_bilingual else _of_two_files(source, output, current)
    for original, translation, context in pairs if current else ():
        if original != translation:  # It may as well be a copy that nobody has got to.
            yield from ((*pair, context) for pair in with_sentences(original, translation, languages))


def _of_bilingual(output: ProjectFile, strings: Sequence[StringRecord]) -> Iterator[tuple[str, str, str]]:
    keys = {string.key for string in strings}
    for unit in output.read(quietly=True).units:
        if unit.target and unit.key in keys and is_vouched_for(unit.state, unit.author):
            yield str(unit.source), str(unit.target), ""


def _of_two_files(
    source: ProjectFile, output: ProjectFile, strings: Sequence[StringRecord]
) -> Iterator[tuple[str, str, str]]:
    sources, translations = (
        {squeezed(it.source): it for it in file.read(quietly=True).strings} for file in (source, output)
    )
    for string in strings:
        before, after = sources.get(squeezed(string.source)), translations.get(squeezed(string.translation))
        if (original := _only_unit(before)) and (translation := _only_unit(after)):
            texts = _plain(original.source), _plain(translation.source)
            if all(texts):
                yield *texts, ""


def _only_unit(string: DocumentString | None) -> Unit | None:
    """Of several, such as the branches of a plural, it is not known which translates which."""
    return units[0] if string and len(units := string.units) == 1 else None


def _plain(content: Content) -> str:
    """Without formatting. Empty if it has several codes that only their order tells apart."""
    plain = content.without_formatting()
    return Labels(plain).spell(plain) if sum(not code.spelling for _, code in plain.codes) < 2 else ""
