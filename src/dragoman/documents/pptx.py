"""PowerPoint presentations."""

from typing import BinaryIO

from dragoman.documents.contents import Contents, Label
from dragoman.documents.drawing import read_drawings
from dragoman.documents.figures import translate_with_figures
from dragoman.documents.job import Job
from dragoman.documents.ooxml import Package

_SLIDES = ("presentationml.slide", "notesSlide", "powerpoint.comments")
_TEMPLATES = ("slideLayout", "slideMaster", "notesMaster", "handoutMaster")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    package, contents = Package(source, job, ".pptx"), Contents(job)
    for name in package.parts(*_SLIDES):
        read_drawings(package, name, contents)
    for name in [package.main, *package.parts(*_TEMPLATES)]:
        read_drawings(package, name, contents, is_template=True)
    for name in package.parts("presentationml.comments"):
        contents.add(map(Label, package.edit(name).iter("{*}text")), package.job_in(name))
    contents.add_attributes(package.edit(package.main).iter("{*}section"), "name")
    translate_with_figures(package, contents)
    output.write(package.packed())
