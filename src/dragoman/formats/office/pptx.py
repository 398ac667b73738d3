"""PowerPoint presentations.

Slides, notes, tables, comments, SmartArt, alternative text and charts are translated, with the workbooks behind the
charts.
"""

from typing import BinaryIO

from dragoman.formats.contents import Contents, Label
from dragoman.formats.document import Document
from dragoman.formats.office.drawing import read_drawings
from dragoman.formats.office.figures import with_figures
from dragoman.formats.office.ooxml import Package
from dragoman.formats.options import Options

_SLIDES = ("presentationml.slide", "notesSlide", "powerpoint.comments")
_TEMPLATES = ("slideLayout", "slideMaster", "notesMaster", "handoutMaster")


def read(source: BinaryIO, options: Options) -> Document:
    package, contents = Package(source, options, ".pptx"), Contents()
    for name in package.parts(*_SLIDES):
        read_drawings(package, name, contents)
    for name in [package.main, *package.parts(*_TEMPLATES)]:
        read_drawings(package, name, contents, is_template=True)
    for name in package.parts("presentationml.comments"):
        contents.add(map(Label, package.edit(name).iter("{*}text")), package.options_in(name))
    contents.add_attributes(package.edit(package.main).iter("{*}section"), "name")
    return with_figures(package, contents)
