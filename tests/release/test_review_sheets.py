"""Sheets that a release wrote and a person corrected still rebuild their documents, each tag in its place.

`review-1` has the documents, their sheets, and what that release made of the two. It is never made again.
"""

import re
from pathlib import Path

import pytest
from support import cli

STORED = Path(__file__).parent / "review-1"


@pytest.mark.parametrize("sheet", sorted((STORED / "sheets").iterdir()), ids=lambda sheet: sheet.name)
def test_a_stored_sheet_gives_the_same_document(sheet, tmp_path):
    source, output = STORED / "source" / sheet.stem, tmp_path / sheet.stem.replace(".pot", ".po")
    result = cli("translate", "-m", "en-fr", "--threads", 1, "-i", source, "-o", output, "--memory", sheet)
    assert (result.status, "warning" in result.err) == (0, False), result.err
    # That release did not yet note checksums of these drafts.
    written = re.sub(r'# dragoman: .*\n| extradata="[^"]*"', "", output.read_text(encoding="utf-8"))
    assert written == (STORED / "expected" / output.name).read_text(encoding="utf-8")
