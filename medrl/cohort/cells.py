"""What a cell means: a number, a bound, a missing value or the name of a level."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum

import numpy as np

from medrl.arrays import Booleans, Floats, Integers
from medrl.cohort.table import Column, DecimalMark
from medrl.cohort.text import fold

MISSING_TOKENS = frozenset(
    {"", "?", "??", ".", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", "\\n", "missing"}
    | {"manquant", "#n/a", "#na", "#null!", "#div/0!", "#value!", "#valeur!", "#ref!", "#num!", "#nombre!"}
    | {"#name?", "#nom?"}
)
DASHES = frozenset({"-", "--", "---", "—"})
UNKNOWN_TOKENS = frozenset(
    {"unknown", "unk", "not done", "not available", "not measured", "nd", "n.d.", "n/d", "inconnu"}
    | {"non fait", "non renseigne", "non disponible"}
)
# Among categories each of these can be a level in its own right, as "None" is for ascites.
NO_NUMBER_TOKENS = DASHES | UNKNOWN_TOKENS | {"none", "nr", "nc", "nf", "dm", "x", "/"}
_YES_NO = dict.fromkeys(["yes", "true", "oui", "vrai"], "yes") | dict.fromkeys(
    ["no", "false", "non", "faux"], "no"
)


class Kind(IntEnum):
    """What a text is, in a column of numbers."""

    EXACT = 0
    BELOW = 1
    AT_MOST = 2
    AT_LEAST = 3
    ABOVE = 4
    MISSING = 5
    AMBIGUOUS = 6
    """A number such as 1,234, in a file that does not show which mark is its decimal one."""
    TEXT = 7


BOUNDS = {
    "<": Kind.BELOW,
    "<=": Kind.AT_MOST,
    "≤": Kind.AT_MOST,
    ">=": Kind.AT_LEAST,
    "≥": Kind.AT_LEAST,
    ">": Kind.ABOVE,
}
_DECORATED = re.compile(r"(<=|>=|[<>≤≥])? ?([+-]?) ?([0-9.,][0-9.,' ]{0,60}?)(e[+-]?[0-9]{1,3})? ?%?")
_SPACES_AND_MINUS = str.maketrans("\u00a0\u202f\u2009−–’", "   --'")


def _digits_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{grouping}' ])[0-9]{{3}}(?:\1[0-9]{{3}})*)"
    return re.compile(rf"(?=.*[0-9]){whole}(?:[{mark}][0-9]*)?")


_DIGITS: dict[DecimalMark, re.Pattern[str]] = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


@dataclass(frozen=True)
class Number:
    """A number's value if the decimal mark is a point, and if it is a comma. NaN where it cannot be."""

    kind: Kind
    with_point: float
    with_comma: float

    @property
    def mark(self) -> DecimalMark | None:
        """The decimal mark that this spelling proves, if any."""
        return "," if math.isnan(self.with_point) else "." if math.isnan(self.with_comma) else None

    def value(self, decimal: DecimalMark | None) -> float:
        """The value, where `decimal` settles a spelling such as 1,234. NaN if nothing does."""
        if self.with_point == self.with_comma:
            return self.with_point
        mark = self.mark or decimal
        return math.nan if mark is None else self.with_point if mark == "." else self.with_comma


def parse_number(text: str) -> Number | None:
    """Read `2.4`, `2,4`, `1 234,5`, `1e3`, `45%` or `<0.3`. None for anything else."""
    match = _DECORATED.fullmatch(text.translate(_SPACES_AND_MINUS).strip().lower())
    if not match:
        return None
    bound, sign, digits, exponent = match.groups("")
    values = []
    for mark, pattern in _DIGITS.items():
        plain = re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")
        values.append(float(sign + plain + exponent) if pattern.fullmatch(digits) else math.nan)
    return Number(BOUNDS.get(bound, Kind.EXACT), *values) if any(map(math.isfinite, values)) else None


def marks_shown(texts: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks that some of `texts` prove."""
    numbers = (parse_number(text) for text in texts if "." in text or "," in text)
    return {number.mark for number in numbers if number and number.mark}


def level_key(text: str) -> str:
    """What all spellings of one level share: `F` and `f `, `1` and `1.0`, `yes` and `TRUE`."""
    folded = fold(text)
    if re.fullmatch(r"[+-]?(?:[0-9]{1,20}(?:[.,][0-9]{0,20})?|[.,][0-9]{1,20})", folded):
        return f"{Decimal(folded.replace(',', '.')).normalize() + 0:f}"
    if re.search("[0-9]", folded):
        folded = re.sub(r" ?([<>=≤≥;\[\]()-]) ?", r"\1", folded).replace("<=", "≤").replace(">=", "≥")
        return folded.replace(", ", ",")
    return _YES_NO.get(folded, folded)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's distinct texts, read as numbers."""

    values: Floats
    """NaN unless the text is a number or a bound."""
    kinds: Integers

    @property
    def known(self) -> Booleans:
        """Which texts are numbers or bounds."""
        return self.kinds < Kind.MISSING

    def without(self, dropped: Booleans) -> "Numbers":
        """These numbers, with the texts `dropped` read as missing."""
        return Numbers(
            np.where(dropped, np.nan, self.values), np.where(dropped, np.int8(Kind.MISSING), self.kinds)
        )

    def span(self) -> tuple[Floats, Floats]:
        """The least and the greatest number that each text allows."""
        if not (self.known & (self.kinds != Kind.EXACT)).any():
            return self.values, self.values
        least = np.where(self.kinds == Kind.ABOVE, np.nextafter(self.values, np.inf), self.values)
        most = np.where(self.kinds == Kind.BELOW, np.nextafter(self.values, -np.inf), self.values)
        least[np.isin(self.kinds, [Kind.BELOW, Kind.AT_MOST])] = -np.inf
        most[np.isin(self.kinds, [Kind.ABOVE, Kind.AT_LEAST])] = np.inf
        return least, most


def read_numbers(column: Column, decimal: DecimalMark | None, missing: Iterable[str] = ()) -> Numbers:
    """Read each distinct text of `column`, in a file whose decimal mark is `decimal`."""
    texts = column.texts.tolist()
    values, kinds = np.full(len(texts), np.nan), np.full(len(texts), Kind.TEXT, dtype=np.int8)
    tokens = MISSING_TOKENS | NO_NUMBER_TOKENS | set(map(level_key, missing))
    for place, text in enumerate(texts):
        if level_key(text) in tokens:
            kinds[place] = Kind.MISSING
        elif number := parse_number(text):
            values[place] = number.value(decimal or ".")
            kinds[place] = number.kind
    return Numbers(values, kinds)
