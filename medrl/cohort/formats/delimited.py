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
from medrl.cohort.formats.blocks import split_plain_rows
from medrl.cohort.formats.decoding import Opener, as_utf8, chunks
from medrl.cohort.formats.grid import Grid, check_size, columns_of
from medrl.cohort.formats.header import N_FIRST_ROWS, find_header
from medrl.cohort.text import quoted
from medrl.errors import InputError

_SEPARATORS = ",;\t|"
_MOST_LINES_SEARCHED = 100_000
_SAMPLE_BYTES = 20_000
# Below this size, splitting in blocks saves nothing.
_BLOCKS_FROM_BYTES = 200_000


def read_delimited(opener: Opener, name: str, encoding: str | None) -> Grid:
    """The cells of the text file `name`."""
    text, encoding = as_utf8(opener, name, encoding)
    with text() as file:
        sample, size = file.read(_SAMPLE_BYTES), file.seek(0, io.SEEK_END)
    start = len(codecs.BOM_UTF8) if sample.startswith(codecs.BOM_UTF8) else 0
    separator = _find_separator(sample[start:].decode(errors="ignore"))
    records = islice(_records(text, start, 0, separator, name), _MOST_LINES_SEARCHED)
    first = list(islice(((line, row) for line, row in records if _is_content(row)), N_FIRST_ROWS))
    lines, rows = [line for line, _ in first], [row for _, row in first]
    _check_not_wholly_quoted(rows, name)
    header = find_header(rows, lines, name)
    names, header_line = [cell.strip() for cell in rows[header]], lines[header]
    start += sum(len(line.encode()) for line in islice(_lines(text, start, name), header_line))

    plain = split_plain_rows(
        text, range(start, size if size >= _BLOCKS_FROM_BYTES else 0), separator, len(names), name
    )
    check_size(plain.n_rows + _count_lines(text, plain.end), len(names), name)
    later_lines = array("i")
    later_records = _records(text, plain.end, header_line + plain.n_rows, separator, name)
    columns = plain.followed_by(columns_of(names, _aligned(later_records, names, later_lines, name), name))
    row_lines = np.concatenate([np.arange(1, plain.n_rows + 1, dtype=np.int32) + header_line, later_lines])
    return Grid(columns, row_lines, "text", encoding=encoding, separator=separator, header_line=header_line)


def _find_separator(sample: str) -> str:
    if declared := re.match(f'"?sep=([{_SEPARATORS}])', sample):
        return declared[1]
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    return str(dialect.delimiter if dialect and dialect.delimiter else present[0])


def _count_lines(text: Opener, start: int) -> int:
    return sum(max(chunk.count(b"\n"), chunk.count(b"\r")) for chunk in chunks(text, start))


def _lines(text: Opener, start: int, name: str) -> Iterator[str]:
    file = text()
    file.seek(start)
    with io.TextIOWrapper(file, encoding="utf-8", newline="") as stream:
        while line := stream.readline(limits.LINE_CHARACTERS.most + 1):
            limits.LINE_CHARACTERS.check(len(line), name)
            yield line


def _records(
    text: Opener, start: int, n_lines_before: int, separator: str, name: str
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
