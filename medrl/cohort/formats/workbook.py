"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from medrl import limits
from medrl.cohort.formats.grid import Grid, cell_text, columns_of
from medrl.cohort.formats.header import N_FIRST_ROWS, find_header
from medrl.cohort.text import fold, listed, quoted
from medrl.errors import InputError

# A cell with content: one that is only formatted closes its own tag.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')
# A sheet is taken for the data, unasked, if it has this many times the cells of any other.
_MUCH_LARGER = 10


def read_workbook(raw: bytes, name: str, sheet: str | None) -> Grid:
    """The cells of one sheet of the workbook `name`, whose bytes are `raw`."""
    try:
        if raw.startswith(b"PK"):
            _check_archive(raw, name)
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as workbook:
            chosen = _choose_sheet(workbook, name, sheet)
            rows = _rows(chosen)
    except PasswordError as error:
        raise InputError(f"{name} is protected by a password. Save a copy without one.") from error
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it again as xlsx or CSV."
        ) from error
    subject = f"{name}, sheet {quoted(chosen.name)},"
    top = (chosen.start or (0, 0))[0]
    first = list(islice((place for place, row in enumerate(rows) if any(map(str.strip, row))), N_FIRST_ROWS))
    header = first[
        find_header(
            [rows[place] for place in first], [top + place + 1 for place in first], subject.rstrip(",")
        )
    ]
    columns = columns_of([cell.strip() for cell in rows[header]], rows[header + 1 :], subject)
    typed = [replace(column, typed=True) for column in columns]
    lines = np.arange(top + header + 2, top + len(rows) + 1)
    return Grid(typed, lines, "workbook", sheet=chosen.name, header_line=top + header + 1)


def _check_archive(raw: bytes, name: str) -> None:
    """Refuse what would fill the memory: a sheet is loaded as the full rectangle around its cells."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.WORKBOOK_BYTES.check(sum(member.file_size for member in archive.infolist()), name)
        for member in archive.namelist():
            if "worksheets/" in member and member.endswith(".xml"):
                n_rows = n_columns = 0
                for piece in _whole_tags(archive, member):
                    if found := _FILLED_CELL.findall(piece):
                        letters, numbers = map(set, zip(*found, strict=True))
                        n_columns = max(n_columns, *map(_column_number, letters))
                        n_rows = max(n_rows, *map(int, numbers))
                        limits.SHEET_CELLS.check(n_rows * n_columns, f"A sheet of {name}")


def _whole_tags(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    with archive.open(member) as file:
        piece = b""
        while more := file.read(1 << 20):
            piece = piece[-200:] + more
            yield piece


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _choose_sheet(workbook: CalamineWorkbook, name: str, wanted: str | None) -> CalamineSheet:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        numbered = [title for place, title in enumerate(names, 1) if str(place) == wanted]
        if matches := [title for title in names if fold(title) == fold(wanted)] or numbered:
            return workbook.get_sheet_by_name(matches[0])
        raise InputError(f"{name} has no sheet {quoted(wanted)}. It has {listed(map(quoted, names))}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    if not visible:
        raise InputError(f"{name} has no sheet of cells. Export the data again.")
    if len(visible) > 1:
        sizes = {title: _table_size(workbook.get_sheet_by_name(title)) for title in visible}
        visible = [title for title, size in sizes.items() if size * _MUCH_LARGER >= max(sizes.values())]
    if len(visible) > 1:
        raise InputError(f"{name} has the sheets {listed(map(quoted, visible))}. Choose one with --sheet.")
    return workbook.get_sheet_by_name(visible[0])


def _table_size(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width if min(sheet.height, sheet.width) > 1 else 0


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    """The cells as text. One that is merged down several rows is the value of each."""
    rows = sheet.to_python(preserve_errors=True)
    texts = [[cell_text(value) for value in rows.pop()] for _ in range(len(rows))][::-1]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < sheet.width and first >= top:
            for row in texts[first - top + 1 : last - top + 1]:
                row[column - left] = texts[first - top][column - left]
    return texts
