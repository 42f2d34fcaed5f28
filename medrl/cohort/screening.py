"""The columns that are not measurements: row numbers, ids, names, dates and free text."""

import re
from dataclasses import dataclass

import numpy as np

from medrl.cohort.account import Reason
from medrl.cohort.cells import MISSING_TOKENS, NO_NUMBER_TOKENS, parse_number
from medrl.cohort.columns import MOST_NUMBERS_AS_LEVELS, ReadColumn
from medrl.cohort.levels import is_quantity, parse_interval
from medrl.cohort.text import fold, words_of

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
    r"|(?:19|20)[0-9]{2}(?:[01][0-9][0-3][0-9]|-[01][0-9])|[01]?[0-9]/(?:19|20)[0-9]{2})"
    r"(?:[ t][0-9]{1,2}:[0-9]{2}.*)?"
)
# Of a column's distinct texts, at most this many are examined one by one.
_N_EXAMINED = 100
_FEWEST_DISTINCT = 5


@dataclass(frozen=True)
class _Glance:
    """A column by its header and its first distinct texts, since one of ids has as many as it has rows."""

    words: set[str]
    texts: list[str]
    """Folded, and without the missing ones."""
    numbers: list[float]
    n_distinct: int
    n_filled: int

    @property
    def is_text(self) -> bool:
        return len(self.numbers) <= len(self.texts) / 2

    @property
    def distinct_share(self) -> float:
        return self.n_distinct / self.n_filled

    @property
    def is_varied(self) -> bool:
        return self.n_distinct > MOST_NUMBERS_AS_LEVELS or (self.distinct_share > 0.9 and self.n_distinct > 2)


def screen(read: ReadColumn) -> Reason | None:
    """Why a column should not be a predictor unless the study says so, if it should not."""
    glance = _glance(read)
    if not glance.texts:
        return None
    if not glance.words & _ID_WORDS and not glance.is_text and _counts_rows(read):
        return "row number"
    if not read.column.named:
        return "unnamed"
    if sum(bool(_DATE.fullmatch(text)) for text in glance.texts) > len(glance.texts) / 2:
        return "date"
    if reason := _by_header(glance):
        return reason
    if glance.is_text:
        return _by_texts(glance)
    return "identifier" if glance.is_varied and _is_serial(read, glance) else None


def _glance(read: ReadColumn) -> _Glance:
    column = read.column
    first = [fold(text) for text in column.texts[:_N_EXAMINED].tolist()]
    missing = [
        place for place, text in enumerate(first) if text in MISSING_TOKENS or text in NO_NUMBER_TOKENS
    ]
    texts = sorted(set(first) - MISSING_TOKENS - NO_NUMBER_TOKENS)
    return _Glance(
        words=set(words_of(column.name)),
        texts=texts,
        numbers=[number.value for number in map(parse_number, texts) if number],
        n_distinct=len(texts) + len(column.texts) - len(first),
        n_filled=len(column.codes) - int(column.counts[missing].sum()),
    )


def _counts_rows(read: ReadColumn) -> bool:
    """Whether the column holds each whole number of a run once, in any order."""
    n_rows = read.table.n_rows
    if len(read.column.texts) != n_rows or n_rows < _FEWEST_DISTINCT:
        return False
    values = np.sort(read.numbers.values)
    return bool((np.diff(values) == 1).all()) and (n_rows > MOST_NUMBERS_AS_LEVELS or values[0] in (0, 1))


def _by_header(glance: _Glance) -> Reason | None:
    words = glance.words
    if glance.is_text and words & _NAME_WORDS and (glance.is_varied or words <= _NAME_WORDS | _PERSON_WORDS):
        return "name"
    if glance.is_text and words & _TEXT_WORDS:
        return "free text"
    if not glance.is_varied:
        return None
    # As numbers, dates are years or counts of days, unlike an age at some date or a birth weight.
    middle = np.inf if glance.is_text else abs(float(np.median(glance.numbers)))
    if (words & _DATE_WORDS and middle > 1_000) or (words & _BIRTH_WORDS and 1_900 < middle < 2_100):
        return "date"
    is_counter = bool(words) and words <= _COUNTER_WORDS and all(number % 1 == 0 for number in glance.numbers)
    return "identifier" if words & _ID_WORDS or is_counter else None


def _is_serial(read: ReadColumn, glance: _Glance) -> bool:
    """Whether numbers were handed out, and not measured."""
    if glance.distinct_share < 0.9 or any(number % 1 for number in glance.numbers):
        return False
    digits = [text.removesuffix(".0") for text in glance.texts]
    alike = len(set(map(len, digits))) == 1 and all(map(str.isdecimal, digits))
    if alike and (len(digits[0]) >= 8 or digits[0].startswith("0")):
        return True
    # Among n measurements spread over s whole numbers, n² / 2s pairs or more would tie.
    values = read.numbers.values[read.numbers.known]
    expected_ties = glance.n_filled**2 / (2 * (np.ptp(values) + 1)) if len(values) else 0
    return bool(expected_ties >= 10 and glance.n_filled - glance.n_distinct <= expected_ties / 20)


def _by_texts(glance: _Glance) -> Reason | None:
    many = glance.n_distinct > MOST_NUMBERS_AS_LEVELS
    if all(map(is_quantity if many else parse_interval, glance.texts)):
        return None
    n_words = sum(len(text.split()) for text in glance.texts) / len(glance.texts)
    unrepeated = glance.distinct_share >= (0.5 if many else 0.9)
    if not (unrepeated and (glance.n_distinct >= _FEWEST_DISTINCT or n_words >= 3)) and not (
        many and n_words >= 4
    ):
        return None
    coded = [bool(re.search("[0-9@]", text)) for text in glance.texts]
    if n_words < 1.5 and all(coded):
        return "identifier"
    return "name" if 1.5 <= n_words < 3 and not any(coded) else "free text"
