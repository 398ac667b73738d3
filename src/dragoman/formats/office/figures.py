"""The charts and SmartArt of a Word document or a presentation, with the workbooks that hold the charts' data."""

import io
from collections.abc import Callable

from dragoman.formats.archive import DamagedArchiveError
from dragoman.formats.contents import Contents
from dragoman.formats.document import Document
from dragoman.formats.office import drawing
from dragoman.formats.office.drawing_language import set_drawings_language
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.xlsx import Workbook


def with_figures(package: Package, contents: Contents, finish: Callable[[], None] = lambda: None) -> Document:
    """The document that has these `contents` in its own parts. `finish` is called once they have been written."""
    for name in package.parts(*drawing.PARTS):
        drawing.read_drawings(package, name, contents)
    # Editing a chart's data would otherwise bring the old words back.
    workbooks: dict[str, Workbook | None] = {}
    for name in package.parts(*drawing.CHARTS):
        contents.add((label for label, _ in drawing.chart_labels(package.edit(name))), package.options_in(name))
        for related in package.related(name):
            if related.lower().endswith(".xlsx") and related not in workbooks:
                workbooks[related] = _open_workbook(package, related, contents)
    if others := [name for name in package.members if "/embeddings/" in name[:-1] and name not in workbooks]:
        package.options.notify(
            f"{package.options.name}: {len(others):,} embedded file{'s' * (len(others) > 1)}, such as {others[0]}, "
            "came through untranslated; translate each as a file of its own"
        )
    opened = {name: workbook for name, workbook in workbooks.items() if workbook}

    def write() -> bytes:
        contents.share_targets()
        for workbook in opened.values():
            workbook.reconcile()
        contents.write()
        package.members |= {name: workbook.packed() for name, workbook in opened.items()}
        set_drawings_language(package, contents)
        finish()
        return package.packed()

    return Document(write, contents.units())


def _open_workbook(package: Package, name: str, contents: Contents) -> Workbook | None:
    try:
        inner = Package(io.BytesIO(package.members[name]), package.options_in(name), ".xlsx", package.used)
    except DamagedArchiveError:
        package.options.notify(
            f"{package.options.name}: {name} cannot be read, so a chart's data is untranslated; replace it"
        )
        return None
    return Workbook(inner, contents)
