"""The columns that are not measurements: row numbers, ids, names, dates and free text."""

import re

import numpy as np

from medrl.cohort.account import Reason
from medrl.cohort.cells import Kind, level_key
from medrl.cohort.columns import MOST_NUMBERS_AS_LEVELS, ReadColumn
from medrl.cohort.levels import parse_interval
from medrl.cohort.text import fold

# A header is an id's if it has one of the first words, or is made only of the second.
_ID_WORDS = frozenset(
    {
        "id",
        "pid",
        "patid",
        "patientid",
        "subjid",
        "usubjid",
        "uuid",
        "identifier",
        "identifiant",
        "ipp",
        "nip",
    }
    | {"mrn", "seqn", "ssn", "nir", "nhs", "phone", "telephone", "tel", "email", "zip", "postcode", "postal"}
)
_COUNTER_WORDS = frozenset(
    {
        "patient",
        "subject",
        "sujet",
        "participant",
        "record",
        "case",
        "dossier",
        "row",
        "ligne",
        "index",
        "obs",
    }
    | {"no", "n", "nr", "num", "number", "numero", "code", "study", "inclusion", "unnamed", "de", "du", "d"}
)
_NAME_WORDS = frozenset(
    {"name", "surname", "firstname", "lastname", "forename", "initials", "nom", "prenom", "initiales"}
)
_PERSON_WORDS = _COUNTER_WORDS | {"first", "last", "full", "family", "given", "famille", "naissance", "et"}
_DATE_WORDS = frozenset({"date", "dob", "ddn", "birthdate", "birthday", "datetime", "timestamp"})
_BIRTH_WORDS = frozenset({"birth", "born", "naissance", "yob"})
_TEXT_WORDS = frozenset(
    {"comment", "comments", "commentaire", "commentaires", "notes", "remark", "remarks", "remarque"}
    | {"remarques", "address", "adresse"}
)
_MONTH = r"(?:jan|feb|fev|mar|apr|avr|may|mai|jun|jui|jul|aug|aou|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?:[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\2(?:[0-9]{2}){1,2}"
    rf"|(?:[0-9]{{1,2}}[- ]?)?{_MONTH}[- ]?(?:[0-9]{{1,2}},? )?(?:[0-9]{{2}}){{1,2}}"
    r"|(?:19|20)[0-9]{2}(?:-?[01][0-9])(?:(?<![-][0-9]{2})[0-3][0-9]|(?<=-[0-9]{2}))|[01]?[0-9]/(?:19|20)[0-9]{2})"
    r"(?:[ t][0-9]{1,2}:[0-9]{2}.*)?"
)
# Of a column's distinct texts, at most this many are examined one by one.
_N_EXAMINED = 500
_FEWEST_DISTINCT = 5


def screen(read: ReadColumn) -> Reason | None:
    """Why a column should not be a predictor unless the study says so, if it should not."""
    filled = read.numbers.kinds != Kind.MISSING
    if not filled.any():
        return None
    texts = (
        read.column.texts[filled]
        if len(filled) <= _N_EXAMINED
        else read.column.texts[np.flatnonzero(filled)[:_N_EXAMINED]]
    )
    examined = [fold(text) for text in texts.tolist()]
    n_distinct = len(set(map(level_key, examined))) if len(examined) < _N_EXAMINED else int(filled.sum())
    distinct_share = n_distinct / int(read.counts[filled].sum())
    if _counts_rows(read):
        return "identifier" if _words(read.column.name) & _ID_WORDS else "row number"
    if not read.column.named:
        return "unnamed"
    if sum(bool(_DATE.fullmatch(text)) for text in examined) > len(examined) / 2:
        return "date"
    varied = n_distinct > MOST_NUMBERS_AS_LEVELS or (distinct_share > 0.9 and n_distinct > 2)
    if reason := _by_header(read, varied):
        return reason
    if np.count_nonzero(read.numbers.kinds == Kind.TEXT) < np.count_nonzero(filled) / 2:
        return "identifier" if varied and _serial_numbers(read, examined, distinct_share) else None
    return _by_texts(examined, n_distinct, distinct_share)


def _words(header: str) -> set[str]:
    return set(re.findall("[a-z]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", header))))


def _counts_rows(read: ReadColumn) -> bool:
    """Whether the column holds each whole number of a run once, in any order."""
    values, n_rows = read.sorted_values.values, read.table.n_rows
    if len(values) != n_rows or n_rows < _FEWEST_DISTINCT or (np.diff(values) != 1).any():
        return False
    return n_rows > MOST_NUMBERS_AS_LEVELS or values[0] in (0, 1)


def _by_header(read: ReadColumn, varied: bool) -> Reason | None:
    words, values = _words(read.column.name), read.sorted_values.values
    is_text = bool((read.numbers.kinds == Kind.TEXT).any())
    if is_text and words & _NAME_WORDS and (varied or words <= _NAME_WORDS | _PERSON_WORDS):
        return "name"
    if is_text and words & _TEXT_WORDS:
        return "free text"
    # As numbers, dates are years or counts of days. An age at some date is smaller, a birth weight more varied.
    middle = values[len(values) // 2] if len(values) else np.inf
    if varied and (
        (words & _DATE_WORDS and abs(middle) > 1_000) or (words & _BIRTH_WORDS and 1_900 < middle < 2_100)
    ):
        return "date"
    if varied and (
        words & _ID_WORDS or (words and words <= _COUNTER_WORDS and (is_text or (values % 1 == 0).all()))
    ):
        return "identifier"
    return None


def _serial_numbers(read: ReadColumn, examined: list[str], distinct_share: float) -> bool:
    """Whether numbers were handed out, not measured."""
    if distinct_share < 0.9 or not all(text.isdecimal() for text in examined):
        return False
    lengths = set(map(len, examined))
    if len(lengths) == 1 and (min(lengths) >= 8 or any(text.startswith("0") for text in examined)):
        return True
    # Among n measurements spread over s whole numbers, n² / 2s pairs or more would tie.
    values, n_filled = read.sorted_values.values, int(read.counts[read.numbers.known].sum())
    expected_ties = n_filled**2 / (2 * (values[-1] - values[0] + 1)) if len(values) else 0
    return bool(expected_ties >= 10 and n_filled - len(values) <= expected_ties / 20)


def _by_texts(examined: list[str], n_distinct: int, distinct_share: float) -> Reason | None:
    if all(map(parse_interval, examined)):
        return None
    n_words = sum(len(text.split()) for text in examined) / len(examined)
    many = n_distinct > MOST_NUMBERS_AS_LEVELS
    unrepeated = distinct_share >= (0.5 if many else 0.9) and (n_distinct >= _FEWEST_DISTINCT or n_words >= 3)
    if not unrepeated and not (many and n_words >= 5):
        return None
    if n_words < 1.5 and all(re.search("[0-9@]", text) for text in examined):
        return "identifier"
    return (
        "name"
        if 1.5 <= n_words <= 3 and not any(re.search("[0-9]", text) for text in examined)
        else "free text"
    )
