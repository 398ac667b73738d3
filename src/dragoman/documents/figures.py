"""The charts and SmartArt of a Word document or a presentation, with the workbooks that hold the charts' data."""

import io

from dragoman.documents import drawing
from dragoman.documents.archive import DamagedArchiveError
from dragoman.documents.contents import Contents
from dragoman.documents.ooxml import Package
from dragoman.documents.xlsx import Workbook


def translate_with_figures(package: Package, contents: Contents) -> None:
    """Given the `contents` of its own parts."""
    for name in package.parts(*drawing.PARTS):
        drawing.read_drawings(package, name, contents)
    # Editing a chart's data would otherwise bring the old words back.
    workbooks: dict[str, Workbook | None] = {}
    for name in package.parts(*drawing.CHARTS):
        contents.add((label for label, _ in drawing.chart_labels(package.edit(name))), package.job_in(name))
        for related in package.related(name):
            if related.lower().endswith(".xlsx") and related not in workbooks:
                workbooks[related] = _open_workbook(package, related, contents)
    if others := [name for name in package.members if "/embeddings/" in name[:-1] and name not in workbooks]:
        package.job.notify(
            f"{package.job.name}: {len(others):,} embedded file{'s' * (len(others) > 1)}, such as {others[0]}, "
            "came through untranslated; translate each as a file of its own"
        )
    contents.translate()
    opened = {name: workbook for name, workbook in workbooks.items() if workbook}
    for workbook in opened.values():
        workbook.reconcile()
    contents.write()
    package.members |= {name: workbook.packed() for name, workbook in opened.items()}


def _open_workbook(package: Package, name: str, contents: Contents) -> Workbook | None:
    try:
        inner = Package(io.BytesIO(package.members[name]), package.job_in(name), ".xlsx", package.used)
    except DamagedArchiveError:
        package.job.notify(f"{package.job.name}: {name} cannot be read, so a chart's data is untranslated; replace it")
        return None
    return Workbook(inner, contents)
