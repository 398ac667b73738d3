"""PDF.

The text layer is translated into a new Word document if the output is named `.docx`, and otherwise into Markdown.
Paragraphs, headings, lists and tables are inferred from where the letters stand. Pictures, links, italics and the page
design are lost, equations come apart, and right-to-left text may come out of order. Text in fixed-width type is kept as
code. Scans, and files that forbid copying, are refused.
"""

import io
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import BinaryIO

import pypdfium2
import pypdfium2.raw as pdfium

from dragoman.errors import DragomanError
from dragoman.formats.contents import describe
from dragoman.formats.document import Document
from dragoman.formats.office import docx
from dragoman.formats.options import Options
from dragoman.formats.pdf.layout import RIGHT_TO_LEFT, PdfContent, read_layout
from dragoman.formats.pdf.listings import Listing
from dragoman.formats.pdf.text import Fragment, PageText
from dragoman.formats.pdf.writers import CODE_STYLE, as_docx, as_markdown
from dragoman.formats.web import markdown

MAX_BYTES = 500_000_000
MAX_PAGES = 5_000
MAX_CHARACTERS = 10_000_000
MAX_PAGE_CHARACTERS = 100_000

_STAMP_CHARACTERS = 100  # A scanner or an archive may print this much on a page that is otherwise a picture.
_MAY_COPY = 0x10  # among the permissions
_OCR = "give it a text layer with an OCR program, such as OCRmyPDF"
_LOCK = threading.Lock()  # PDFium serves one thread at a time, even for different files.


def read(source: BinaryIO, options: Options) -> Document:
    """As a Word document."""
    return docx.read(io.BytesIO(as_docx(_read(source, options.name, options.notify))), options, kept_style=CODE_STYLE)


def read_as_markdown(source: BinaryIO, options: Options) -> Document:
    text = as_markdown(_read(source, options.name, options.notify))
    return markdown.read(io.BytesIO(text), replace(options, name=f"{options.name}, as Markdown", encoding="utf-8"))


def _read(source: BinaryIO, name: str, notify: Callable[[str], None]) -> PdfContent:
    data = source.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise _too_large(name, f"{MAX_BYTES // 10**6} MB")
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(data)) as document:
            pages, pictures, doubtful = _read_pages(document, name)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise DragomanError(
                f"{name} is encrypted; open it with its password, and save a copy without one"
            ) from None
        raise DragomanError(f"{name} is damaged or no PDF; get a whole copy, or export it again") from None
    text = "".join(line.text for page in pages for line in page)
    if 3 * text.count("\ufffd") > len(text):
        raise DragomanError(f"{name} has fonts that do not say which letters they draw; {_OCR}")
    layout = read_layout(pages)  # This takes the running heads out of the pages.
    pictures = [page for page in pictures if sum(len(line.text) for line in pages[page - 1]) < _STAMP_CHARACTERS]
    if not any(map(str.isalpha, text)) or (len(pictures) == len(pages) and not layout.blocks):
        raise DragomanError(f"{name} is a scan, or has no text for another reason; {_OCR}")
    if pictures:
        notify(f"{name}: {_name_pages(pictures)} may be scanned, and no text is read from a picture; {_OCR}")
    if doubtful:
        notify(
            f"{name}: fonts on {_name_pages(doubtful)} do not say which letters they draw; compare with the original"
        )
    if code := [block.lines[0] for block in layout.blocks if isinstance(block, Listing)]:
        notify(f"{name}: left {describe(code)} untranslated, as code in fixed-width type; translate any that is prose")
    if RIGHT_TO_LEFT.search(text):
        notify(f"{name}: right-to-left words may be read out of order; compare with the original")
    return layout


def _read_pages(document: pypdfium2.PdfDocument, name: str) -> tuple[list[list[Fragment]], list[int], list[int]]:
    """Also the numbers of the pages that are mostly picture, and of those with doubtful characters."""
    if not pdfium.FPDF_GetDocPermissions(document) & _MAY_COPY:
        raise DragomanError(f"{name} is encrypted, and forbids copying its text; ask for a copy that allows it")
    if len(document) > MAX_PAGES:
        raise _too_large(name, f"{MAX_PAGES:,} pages")
    pages, pictures, doubtful, total = [], [], [], 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            total += (count := layer.count_chars())
            if count > MAX_PAGE_CHARACTERS or total > MAX_CHARACTERS:
                raise _too_large(name, f"{MAX_CHARACTERS:,} characters, or {MAX_PAGE_CHARACTERS:,} on one page")
            pages.append((text := PageText(layer, page.get_bbox())).fragments)
            if _is_picture(page):
                pictures.append(number)
            if 20 * text.guessed > count or any("\ufffd" in line.text for line in text.fragments):
                doubtful.append(number)
    return pages, pictures, doubtful


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    bounds = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return 2 * area > page.get_width() * page.get_height()


def _name_pages(pages: list[int]) -> str:
    more = f" and {len(pages) - 5:,} more" if len(pages) > 5 else ""
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages[:5]))}{more}"


def _too_large(name: str, limit: str) -> DragomanError:
    return DragomanError(f"{name} has over {limit}; split it into smaller files")
