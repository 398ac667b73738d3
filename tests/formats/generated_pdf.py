"""PDF files with text at given places, in the fonts that every reader has."""

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "fixed": "Courier"}
PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"  # over the whole page


def lines(*texts, left=72, top=100, size=10, font="plain"):
    """One beneath another. `top` is the first baseline, in points from the top of the page."""
    spelt = (text.encode("windows-1252").hex() for text in texts)
    return "".join(
        f"BT /{font} {size} Tf {left} {792 - top - 1.2 * size * row} Td <{text}> Tj ET\n"
        for row, text in enumerate(spelt)
    )


def pdf(*pages, trailer=""):
    fonts = "".join(
        f"/{key} <</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>" for key, name in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", f"<<{fonts}>>"]
    for content in pages:
        page = f"/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font 3 0 R>>/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page{page}>>", f"<</Length {len(content)}>>\nstream\n{content}\nendstream"]
    pieces, table = ["%PDF-1.4\n"], [f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"]
    offset = len(pieces[0])
    for number, body in enumerate(objects, 1):
        table.append(f"{offset:010} 00000 n \n")
        pieces.append(f"{number} 0 obj\n{body}\nendobj\n")
        offset += len(pieces[-1])
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{offset}\n%%EOF\n"
    return "".join([*pieces, *table, end]).encode()


def pdf_of(paragraphs):
    """Twenty short paragraphs a page."""
    pages = (paragraphs[start : start + 20] for start in range(0, len(paragraphs), 20))
    return pdf(*("".join(lines(text, top=170 + 23 * row) for row, text in enumerate(page)) for page in pages))
