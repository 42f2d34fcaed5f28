"""Finding the row of column names, below any title."""

from collections.abc import Sequence

from medrl import limits
from medrl.cohort.cells import DASHES, MISSING_TOKENS, parse_number
from medrl.cohort.text import fold, listed, quoted
from medrl.errors import InputError

N_FIRST_ROWS = 60
"""How many of the first rows that have any value the search needs."""

Row = Sequence[str]


def find_header(rows: Sequence[Row], lines: Sequence[int], subject: str) -> int:
    """The place of the column names among the first `rows` that have any value, which are at `lines`."""
    if not rows:
        raise InputError(f"{subject} is empty. Export the data again.")
    limits.COLUMNS.check(max(map(len, rows)), subject)
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = sorted(sum(map(bool, row)) for row in rows)
    # Not the largest count, which one row with a surplus cell could set.
    width = filled[len(filled) * 3 // 4 if len(filled) > 4 else -1]
    header = next(place for place, row in enumerate(rows) if sum(map(bool, row)) > width / 2)
    # Details of the export, or the names of groups of columns, can be half as wide as the table or more.
    for place in range(header + 1, min(header + 10, len(rows) - 1)):
        after_gap = lines[place] > lines[place - 1] + 1
        if _n_names(rows[place]) + after_gap > _n_names(rows[header]) and _is_names(rows, place):
            header = place
    _check_names(rows, header, f"{subject} has no header: line {lines[header]}")
    _check_no_units(rows[header + 1 :], lines[header + 1 :], subject)
    return header


def _n_names(row: Row) -> int:
    return len(set(row) - {""})


def _below(rows: Sequence[Row], place: int, column: int) -> list[str]:
    return [row[column] for row in rows[place + 1 :] if column < len(row) and row[column]]


def _is_names(rows: Sequence[Row], place: int) -> bool:
    """Whether a row has no number and nothing seen again below it, over some column of numbers or repeats."""
    cells = [(cell, _below(rows, place, j)) for j, cell in enumerate(rows[place]) if cell]
    if any(parse_number(cell) or cell in below or fold(cell) in MISSING_TOKENS for cell, below in cells):
        return False
    return any(_is_numeric(below) or len(set(below)) < len(below) / 2 for _, below in cells)


def _is_numeric(cells: Sequence[str]) -> bool:
    values = [cell for cell in cells if fold(cell) not in MISSING_TOKENS]
    return sum(parse_number(cell) is not None for cell in values) > len(values) / 2


def _check_names(rows: Sequence[Row], header: int, complaint: str) -> None:
    names = [name for name in rows[header] if name]
    numbers = [name for name in names if parse_number(name)]
    counted = len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]
    n_like_data = sum(
        bool(name and ((name in numbers and not counted) or name in _below(rows, header, j)))
        for j, name in enumerate(rows[header])
    )
    # A header that comes again has its own message, later.
    comes_again = not numbers and rows[header] in rows[header + 1 :]
    if n_like_data > len(names) / 2 and not comes_again:
        raise InputError(
            f"{complaint} holds values ({listed(map(quoted, names[:4]))}). Add a row of column names."
        )


def _check_no_units(rows: Sequence[Row], lines: Sequence[int], subject: str) -> None:
    if len(rows) < 2 or any(map(parse_number, rows[0])):
        return
    cells = [(cell, _below(rows, 0, j)) for j, cell in enumerate(rows[0]) if fold(cell) not in MISSING_TOKENS]
    misplaced = [cell for cell, below in cells if _is_numeric(below) or cell in DASHES]
    is_patient = any(cell in below and cell not in misplaced for cell, below in cells)
    only_dashes = set(rows[0]) <= DASHES | {""}
    if (len(misplaced) > 1 and not is_patient) or (only_dashes and len(rows[0]) > 2):
        raise InputError(
            f"{subject}, line {lines[0]}, has {listed(map(quoted, misplaced[:4]))} where values "
            "belong, as in a row of units or a second header. Keep one row of column names, and give units "
            "in the study file."
        )
