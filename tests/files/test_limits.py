"""Small files that would take gigabytes are refused before they do."""

import io
import zipfile

import openpyxl
import pytest

from acquisition.formats.reading import ReadOptions, parse_corpus
from loomcore.files.sources import Source, unpack
from loomcore.messages.refusal import Refusal
from tests.support.data import parse


def far_cells():
    book = openpyxl.Workbook()
    for number in range(12):
        book.create_sheet(str(number))["H1048576"] = " "
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_sheet(rows, shared=""):
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
        parts["xl/sharedStrings.xml"] = f"<sst><si><t>{shared}</t></si></sst>"
        for name, content in parts.items():
            new.writestr(name, content)
    return file.getvalue()


NO_ADDRESSES = f'<row><c><v>1</v></c></row><row r="1000000">{"<c/>" * 99}<c><v>1</v></c></row>'
SHARED = "".join(f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 10_000))
CASES = {
    "far.xlsx": (far_cells, "stray cells"),
    "unaddressed.xlsx": (lambda: with_sheet(NO_ADDRESSES), "stray cells"),
    "shared.xlsx": (lambda: with_sheet(SHARED, "x" * 30_000), "text is over the limit"),
    "lines.txt": (lambda: "a\n" * 2_000_002, "2,000,000 lines"),
    "list.txt": (lambda: "a\n" * 5_000, "line 1: The list is over the limit of 200 steps"),
    "line.txt": (lambda: "a;" * 300_000, "characters in a line"),
    "commas.csv": (lambda: "sequence,text\n" + "," * 3_000_000, "line 2: .* over the limit"),
    "quoted.csv": (lambda: "sequence,text\n" + f'"\n"{"," * 99}' * 30_000, "line 2: .* the limit"),
    "flat.xml": (lambda: f"<scripts>{'<a/>' * 2_000_000}</scripts>", "tags and attributes"),
    "values.json": (lambda: f"[{'{},' * 5_000_000}{{}}]", "10,000,000 values"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused(name):
    content, message = CASES[name]
    with pytest.raises(Refusal, match=message):
        parse(content(), name, scenario="tea")


def test_the_files_of_an_archive_count_together():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            archive.writestr(f"{name}.txt", "boil\npour\n\n" * 300_000)
    with pytest.raises(Refusal, match=r"c\.txt: The import is over the limit"):
        parse_corpus(unpack(Source("a.zip", file.getvalue()), [".txt"]), ReadOptions("tea"))
