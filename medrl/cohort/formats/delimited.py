"""CSV and TSV, in any usual encoding, separator and line end."""

import codecs
import csv
import io
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from medrl import limits
from medrl.arrays import Integers
from medrl.cohort.formats.blocks import split_plain_rows
from medrl.cohort.formats.grid import Grid, check_size, columns_of
from medrl.cohort.formats.header import N_FIRST_ROWS, find_header
from medrl.cohort.table import Column
from medrl.cohort.text import quoted
from medrl.errors import InputError

_SEPARATORS = ",;\t|"
# A few accents cannot tell one legacy code page from another, so only the Western one is considered.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_MOST_LINES_SEARCHED = 100_000
_SAMPLE_BYTES = 20_000
# Below this size, splitting in blocks saves nothing.
_BLOCKS_FROM_BYTES = 200_000


def read_delimited(raw: bytes, name: str, encoding: str | None) -> Grid:
    """The cells of the text file `name`, whose bytes are `raw`."""
    if encoding is None and raw.isascii() and b"\0" not in raw:
        encoding, text = "utf-8", raw
    else:
        encoding = _known_encoding(encoding or _detect_encoding(raw, name))
        text = _as_utf8(raw, encoding, name)
    separator = _find_separator(text)
    records = islice(_records(text, 0, 0, separator, name), _MOST_LINES_SEARCHED)
    first = list(islice(((line, row) for line, row in records if _is_content(row)), N_FIRST_ROWS))
    lines, rows = [line for line, _ in first], [row for _, row in first]
    _check_not_wholly_quoted(rows, name)
    header = find_header(rows, lines, name)
    names, header_line = [cell.strip() for cell in rows[header]], lines[header]
    start = sum(len(line.encode()) for line in islice(_lines(text, 0, name), header_line))
    columns, row_lines = _read_body(text, start, header_line, separator, names, name)
    return Grid(columns, row_lines, "text", encoding=encoding, separator=separator, header_line=header_line)


def _known_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {quoted(encoding)}. Try utf-8, cp1252 or utf-16.") from error
    return codecs.lookup(encoding).name


def _detect_encoding(raw: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not a text file, a workbook or a statistics file. Export the data as CSV."
        )
    return encoding


def _as_utf8(raw: bytes, encoding: str, name: str) -> bytes:
    try:
        text = raw.decode(encoding).encode()
    except UnicodeError as error:
        raise InputError(
            f"{name} is not in {encoding}. Give its encoding, as in --encoding cp1252."
        ) from error
    if b"\0" in text:
        raise InputError(f"{name} is not text in {encoding}. Give its --encoding, or export the data as CSV.")
    return text.removeprefix(codecs.BOM_UTF8)


def _find_separator(text: bytes) -> str:
    sample = text[:_SAMPLE_BYTES].decode(errors="ignore")
    if declared := re.match(f'"?sep=([{_SEPARATORS}])', sample):
        return declared[1]
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    return str(dialect.delimiter if dialect and dialect.delimiter else present[0])


def _lines(text: bytes, start: int, name: str) -> Iterator[str]:
    buffer = io.BytesIO(text)
    buffer.seek(start)
    with io.TextIOWrapper(buffer, encoding="utf-8", newline="") as stream:
        while line := stream.readline(limits.LINE_CHARACTERS.most + 1):
            limits.LINE_CHARACTERS.check(len(line), name)
            yield line


def _records(
    text: bytes, start: int, n_lines_before: int, separator: str, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record from the byte `start` on, with the number of its last line."""
    reader = csv.reader(_lines(text, start, name), delimiter=separator, skipinitialspace=True, strict=True)
    line = n_lines_before
    try:
        for record in reader:
            line = n_lines_before + reader.line_num
            yield line, record
    except csv.Error as error:
        if "field limit" in str(error):
            limits.CELL_CHARACTERS.check(csv.field_size_limit() + 1, f"{name}, line {line + 1},")
        raise InputError(
            f"{name}, line {line + 1}: a quotation mark is never closed, or text follows the closing one. "
            "Correct that cell."
        ) from error


def _is_content(row: Sequence[str]) -> bool:
    return any(map(str.strip, row)) and not row[0].startswith("sep=")


def _check_not_wholly_quoted(rows: Sequence[Sequence[str]], name: str) -> None:
    cells = [[cell for cell in row if cell.strip()] for row in rows]
    if not cells or any(len(row) > 1 for row in cells):
        return
    if any(all(separator in row[0] for row in cells) for separator in _SEPARATORS):
        raise InputError(
            f"{name}: every line is one quoted cell, as when a CSV file is opened in one column and "
            "saved again. Remove the quotation marks around each line, or export the data again."
        )


def _read_body(
    text: bytes, start: int, header_line: int, separator: str, names: list[str], name: str
) -> tuple[list[Column], Integers]:
    """The rows below the header. Those of a large file are split in blocks for as long as they are plain."""
    lines = array("i")
    if len(text) < _BLOCKS_FROM_BYTES:
        rows = _aligned(_records(text, start, header_line, separator, name), names, lines, name)
        return columns_of(names, rows, name), np.asarray(lines)
    plain = split_plain_rows(text, start, separator, names, name)
    check_size(plain.n_rows + max(text.count(end, plain.end) for end in (b"\n", b"\r")), len(names), name)
    rows = _aligned(
        _records(text, plain.end, header_line + plain.n_rows, separator, name), names, lines, name
    )
    rest = columns_of(names, rows, name)
    plain_lines = np.arange(header_line + 1, header_line + 1 + plain.n_rows, dtype=np.int32)
    return plain.followed_by(rest), np.concatenate([plain_lines, np.asarray(lines)])


def _aligned(
    records: Iterator[tuple[int, list[str]]], names: Sequence[str], lines: "array[int]", name: str
) -> Iterator[list[str]]:
    """Each record with one cell for each name. Its line is added to `lines`."""
    width, n_named = len(names), max(place + 1 for place, text in enumerate(names) if text)
    for line, record in records:
        if len(record) != width:
            if surplus := [cell for cell in record[width:] if cell.strip()]:
                raise InputError(
                    f"{name}, line {line}: there are more cells than the {width} of the header; the first "
                    f"surplus one is {quoted(surplus[0])}. Remove it, or quote a cell that holds a separator."
                )
            if len(record) < n_named and any(map(str.strip, record)):
                raise InputError(
                    f"{name}, line {line}, which starts with {quoted(record[0])}, has {len(record)} of the "
                    f"header's {n_named} cells. Complete the line, or delete it if it is not a patient."
                )
            record = (record + [""] * width)[:width]
        lines.append(line)
        yield record
