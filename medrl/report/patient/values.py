"""A patient's cells as the page prints them."""

import numpy as np

from medrl.cohort.intervals import bin_of
from medrl.cohort.patients import Patients
from medrl.cohort.schema import Variable
from medrl.report.formats import Formats

_MAX_LENGTH = 30
_SIGNIFICANT_DIGITS = 4


def value_texts(variable: Variable, patients: Patients, place: int, formats: Formats) -> list[str]:
    """One variable's value for each patient. It is empty where the level's name says the same."""
    distinct = patients.cells[place].column.codes
    _, first_rows, inverse = np.unique(distinct, return_index=True, return_inverse=True)
    texts = [_value_text(variable, patients, row, place, formats) for row in first_rows.tolist()]
    return [texts[index] for index in inverse.tolist()]


def shortened(text: str) -> str:
    """Enough of a cell to recognise it."""
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "…"


def _value_text(variable: Variable, patients: Patients, row: int, place: int, formats: Formats) -> str:
    code, text = int(patients.codes[row, place]), patients.text(row, place)
    if code < 0:
        return shortened(text)
    if code == variable.missing_level:
        return ""
    if not variable.binning:
        return shortened(text) if variable.spellings and len(variable.spellings[code]) > 1 else ""
    number = patients.number(row, place)
    # A computed column has sixteen digits. They are dropped, unless that would take it across a cut.
    rounded = float(f"{number:.{_SIGNIFICANT_DIGITS}g}") if number % 1 else number
    if rounded != number and bin_of(np.array([rounded]), variable.cuts)[0] != code:
        rounded = number
    bound = text[: len(text) - len(text.lstrip("<>≤≥="))]
    return f"{bound}{formats.measured(rounded)} {variable.unit}".rstrip()
