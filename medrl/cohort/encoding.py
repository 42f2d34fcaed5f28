"""From a column's texts to a variable's levels. Training and scoring both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from medrl.arrays import Booleans, Integers
from medrl.cohort.cells import Kind, Numbers, level_key, read_numbers
from medrl.cohort.columns import ReadColumn, outside
from medrl.cohort.intervals import bin_of
from medrl.cohort.levels import match_levels, missing_keys
from medrl.cohort.patients import Cells, Fault, Patients
from medrl.cohort.schema import Variable
from medrl.cohort.table import Column, Table, Texts
from medrl.cohort.threads import map_columns


@dataclass(frozen=True, eq=False)
class Encoded:
    """A column, and the level of each of its distinct texts or -1."""

    cells: Cells
    levels: Integers


def encode_training(read: ReadColumn, variable: Variable) -> Encoded:
    """Give each distinct text of the column that `variable` was learnt from its level."""
    return _encode(read.column, read.numbers, read.missing, variable)


def encode_new(table: Table, variable: Variable) -> Encoded:
    """Give each distinct text of another table's column for `variable` its level or its fault."""
    column = table.column(variable.name)
    numbers = read_numbers(column, table.source.decimal, variable.missing_tokens)
    missing = (
        numbers.kinds == Kind.MISSING if variable.binning else _missing_categories(column.texts, variable)
    )
    return _encode(column, numbers, missing, variable)


def _encode(column: Column, numbers: Numbers, missing: Booleans, variable: Variable) -> Encoded:
    if variable.binning:
        levels, faults = _bins(numbers, variable)
    else:
        levels = match_levels(column.texts, variable.values)
        faults = np.where(levels < 0, Fault.UNKNOWN_LEVEL, Fault.NONE).astype(np.int8)
    faults[outside(numbers, variable.plausible)] = Fault.IMPLAUSIBLE
    faults[missing] = Fault.UNEXPECTED_GAP if variable.missing_level is None else Fault.NONE
    levels[missing] = len(variable.levels) - 1
    levels[faults != Fault.NONE] = -1
    values = np.where(missing, np.nan, numbers.values)
    return Encoded(Cells(replace(column, name=variable.name), values, faults), levels)


def _bins(numbers: Numbers, variable: Variable) -> tuple[Integers, Integers]:
    least, most = numbers.span()
    levels = bin_of(least, variable.cuts).astype(np.int8)
    faults = np.zeros(len(levels), dtype=np.int8)
    faults[levels != bin_of(most, variable.cuts)] = Fault.UNSETTLED_BOUND
    for empty in variable.empty_bins:
        faults[empty.holds(least) & empty.holds(most)] = Fault.UNKNOWN_LEVEL
    faults[~numbers.known] = Fault.NOT_A_NUMBER
    return levels, faults


def _missing_categories(texts: Texts, variable: Variable) -> Booleans:
    keys = [level_key(text) for text in texts.tolist()]
    named = {level_key(cell) for cells in variable.values for cell in cells}
    tokens = (missing_keys([*keys, *named]) - named) | set(map(level_key, variable.missing_tokens))
    return np.array([key in tokens for key in keys], dtype=bool)


def gather_patients(ids: Texts | Integers, encoded: Sequence[Encoded]) -> Patients:
    """The patients whose variables are `encoded`."""
    codes = np.empty((len(ids), len(encoded)), dtype=np.int8, order="F")

    def fill(out: Integers, variable: Encoded) -> None:
        variable.levels.take(variable.cells.column.codes, out=out, mode="clip")

    map_columns(len(ids), fill, codes.T, encoded)
    return Patients(ids, codes, tuple(variable.cells for variable in encoded))


def patient_ids(table: Table, id_column: str | None) -> Texts | Integers:
    """The ids as written. Without an id column they are the data rows' numbers."""
    if id_column is None:
        return np.arange(1, table.n_rows + 1, dtype=np.int32)
    ids = table.column(id_column).cells
    if len(blank := np.flatnonzero(ids == "")):
        ids = ids.copy()
        ids[blank] = [f"row {row + 1}" for row in blank.tolist()]
    return ids
