import datetime
import math

import numpy as np
import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from medrl.report.formats import Formats

ENGLISH, FRENCH = Formats("en"), Formats("fr")


@pytest.mark.parametrize(
    ("style", "arguments", "english", "french"),
    [
        ("number", [1234.5], "1,234.50", "1\u202f234,50"),
        ("number", [-0.001], "0.00", "0,00"),
        ("number", [-math.inf], "−∞", "−∞"),
        ("signed", [0.516], "+0.52", "+0,52"),
        ("signed", [-0.516], "−0.52", "−0,52"),
        ("signed", [0.004], "0.00", "0,00"),
        ("count", [np.int64(7768)], "7,768", "7\u202f768"),
        ("measured", [1.2345], "1.2345", "1,2345"),
        ("measured", [150.0], "150", "150"),
        ("ratio", [0.0523], "0.052", "0,052"),
        ("ratio", [0.996], "1.00", "1,00"),
        ("ratio", [9.996], "10.0", "10,0"),
        ("ratio", [523.4], "523", "523"),
        ("ratio", [0.5472, 3], "0.547", "0,547"),
        ("ratio", [3.2e-9], "3.2×10⁻⁹", "3,2×10⁻⁹"),
        ("percent", [0.6667], "67%", "67\xa0%"),
        ("risk", [0.004], "<1%", "<1\xa0%"),
        ("risk", [0.996], ">99%", ">99\xa0%"),
        ("risk", [0.004, 1], "0.4%", "0,4\xa0%"),
        ("p_value", [0.2612], "0.26", "0,26"),
        ("p_value", [0.0496], "0.050", "0,050"),
        ("p_value", [0.0004], "<0.001", "<0,001"),
        ("interval", [(0.642, 0.757), "number", 3], "0.642–0.757", "0,642–0,757"),
        ("interval", [(-0.12, 0.3)], "−0.12 to 0.30", "−0,12 à 0,30"),
        ("interval", [(0.001, 0.2), "risk"], "<1% to 20%", "<1\xa0% à 20\xa0%"),
        ("interval", [(0.001, 0.002), "risk"], "<1%", "<1\xa0%"),
        ("interval", [(0.532, 0.78), "percent"], "53–78%", "53–78\xa0%"),
        ("date", [datetime.date(2026, 3, 3)], "3 March 2026", "3 mars 2026"),
        ("listing", [["a", "b", "c"]], "a, b and c", "a, b et c"),
    ],
)
def test_worked_values(style, arguments, english, french):
    assert getattr(ENGLISH, style)(*arguments) == english
    assert getattr(FRENCH, style)(*arguments) == french


@pytest.mark.parametrize("absent", [None, math.nan])
@pytest.mark.parametrize("style", ["number", "signed", "count", "ratio", "percent", "risk", "p_value"])
def test_an_absent_figure_is_a_dash(style, absent):
    assert getattr(ENGLISH, style)(absent) == "–"
    assert ENGLISH.interval((absent, absent), style) == "–"


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**11))
def test_numbers_agree_with_babel(hundredths):
    assert FRENCH.number(hundredths / 100) == format_decimal(hundredths / 100, "#,##0.00", locale="fr")


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-4, 9e5))
def test_a_ratio_keeps_two_significant_digits(ratio):
    assert float(ENGLISH.ratio(ratio).replace(",", "")) == pytest.approx(ratio, rel=0.05)
