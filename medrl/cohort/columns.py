"""A column of training data, read as its section of the study says."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medrl.arrays import Booleans, Integers
from medrl.cohort.binning import SortedValues
from medrl.cohort.cells import Kind, Numbers, level_key, read_numbers
from medrl.cohort.intervals import number_text
from medrl.cohort.levels import is_quantity, missing_keys
from medrl.cohort.schema import Range
from medrl.cohort.study import Study, VariableSettings
from medrl.cohort.table import Column, Table
from medrl.cohort.text import quoted
from medrl.errors import InputError

MOST_NUMBERS_AS_LEVELS = 10
_NEGATIVE_CODES = (-9, -99, -999, -9999, -99999)
_POSITIVE_CODES = (999, 999.9, 9999, 99999, 999999)


@dataclass(frozen=True, eq=False)
class ReadColumn:
    """Every array here has one entry for each distinct text. Nothing is worked out until it is needed."""

    table: Table
    column: Column
    settings: VariableSettings
    n_bins: int

    @cached_property
    def _written(self) -> Numbers:
        return read_numbers(self.column, self.table.source.decimal, self.settings.missing)

    @cached_property
    def _codes(self) -> list[float]:
        return [] if self.settings.range or self.settings.is_categorical else _missing_codes(self._written)

    @cached_property
    def out_of_range(self) -> Booleans:
        """Which texts are outside the study's range."""
        return outside(self._written, self.settings.range or Range())

    @cached_property
    def numbers(self) -> Numbers:
        """The texts as numbers, with those outside the study's range read as missing."""
        return self._written.without(self.out_of_range | np.isin(self._written.values, self._codes))

    @property
    def missing_tokens(self) -> tuple[str, ...]:
        """The study's own, and any number that is plainly a code for a missing value."""
        return (*self.settings.missing, *map(number_text, self._codes))

    @property
    def counts(self) -> Integers:
        """The patients who hold each text."""
        return self.column.counts

    @cached_property
    def sorted_values(self) -> SortedValues:
        """The column's numbers, ready to be cut."""
        binning = self.settings.binning or "quantile"
        return SortedValues.of(self.numbers, self.column.codes, binning, self.n_bins)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the column is to be cut into bins, and not taken as the names of levels."""
        if self.settings.is_binned or self.settings.is_categorical:
            return self.settings.is_binned
        n_of_kind = np.bincount(self.numbers.kinds, minlength=len(Kind)).tolist()
        n_numbers = len(self.sorted_values.values) + n_of_kind[Kind.AMBIGUOUS]
        return bool(n_numbers > max(MOST_NUMBERS_AS_LEVELS, n_of_kind[Kind.TEXT]))

    @cached_property
    def missing(self) -> Booleans:
        """Which texts are read as missing."""
        if self.is_numeric:
            return np.asarray(self.numbers.kinds == Kind.MISSING)
        keys = [level_key(text) for text in self.column.texts.tolist()]
        named = set(map(level_key, self.settings.named_cells))
        tokens = (missing_keys(keys) - named) | set(map(level_key, self.missing_tokens))
        return np.asarray(np.array([key in tokens for key in keys], dtype=bool) | self.out_of_range)

    def check_numeric(self) -> None:
        """Refuse a cell that is neither a number nor missing."""
        self.refuse(
            self.numbers.kinds == Kind.AMBIGUOUS,
            "could have a decimal mark or a thousands mark. Say which the file uses, with --decimal",
        )
        self._refuse_texts(self.numbers.kinds == Kind.TEXT)

    def check_categorical(self) -> None:
        """Refuse measurements that would pass for levels: a mistyped number, or numbers with their unit."""
        if self.settings.is_categorical:
            return
        texts = self.column.texts.tolist()
        if self.numbers.known.any():
            digits = np.array([re.fullmatch(r"[.,]*[0-9][0-9.,]*", text) for text in texts], dtype=bool)
            self._refuse_texts((self.numbers.kinds == Kind.TEXT) & digits)
        quantities = np.array([is_quantity(text) for text in texts])
        if quantities.sum() > MOST_NUMBERS_AS_LEVELS:
            self.refuse(quantities, "has its unit in the cell. Keep the number alone, or exclude the column")

    def refuse(self, faulty: Booleans, complaint: str) -> None:
        """Stop at the first row that holds one of the `faulty` texts, if any does."""
        if faulty.any():
            row = int(np.argmax(faulty[self.column.codes]))
            text = quoted(self.column.texts[self.column.codes[row]])
            raise InputError(f"{self.table.locate(row, self.column)}: {text} {complaint}.")

    def _refuse_texts(self, faulty: Booleans) -> None:
        self.refuse(
            faulty,
            "is not a number, as the others are. Correct it, or list it under `missing` for this variable "
            "in the study file, or exclude the column",
        )


def read_columns(table: Table, study: Study) -> dict[Column, ReadColumn]:
    """Each column of `table` with its section of the study, or the defaults."""
    sections: dict[Column, VariableSettings] = {}
    for name, section in study.variables.items():
        for column in table.matching(name):
            if sections.setdefault(column, section) is not section:
                raise InputError(
                    f"The study has two [variables] sections for {quoted(column.name)}. Keep one."
                )
    default = VariableSettings()
    settings = {column: sections.get(column, default) for column in table.columns}
    return {
        column: ReadColumn(table, column, section, section.bins or study.bins)
        for column, section in settings.items()
    }


def outside(numbers: Numbers, plausible: Range) -> Booleans:
    """Which texts allow no number within `plausible`."""
    least, most = numbers.span()
    low = -np.inf if plausible.low is None else plausible.low
    high = np.inf if plausible.high is None else plausible.high
    return (most < low) | (least > high)


def _missing_codes(numbers: Numbers) -> list[float]:
    """-9 among measurements that are never negative, and 999 among those that never come near it."""
    values = numbers.values[numbers.known]
    is_code = np.isin(values, _NEGATIVE_CODES + _POSITIVE_CODES)
    if not is_code.any() or len(others := np.unique(values[~is_code])) <= MOST_NUMBERS_AS_LEVELS:
        return []
    codes = np.unique(values[is_code]).tolist()
    return [code for code in codes if (others[0] >= 0 if code < 0 else code > 5 * others[-1])]
