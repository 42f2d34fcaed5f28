"""The colours and the typeface, shared by stylesheets and figures."""

from dataclasses import dataclass

from medrl.report.presentation import BUILT_IN

FONT_FAMILY = "Medrl Sans"
FONT_FOLDER = BUILT_IN / "fonts"


@dataclass(frozen=True)
class Palette:
    """Colours that are compared differ in lightness, and lie on the blue-orange axis.

    So they stay apart in greyscale and under the common kinds of colour blindness.
    """

    ink: str = "#1a232c"
    muted: str = "#56616c"
    rule: str = "#c5ccd3"
    wash: str = "#f2f4f6"
    accent: str = "#17466b"
    raises: str = "#b0431c"
    """Evidence for the outcome, patients who have it, and warnings."""
    lowers: str = "#4f9bcb"
    """Evidence against the outcome, and patients who do not have it."""
    raises_tint: str = "#e9b39c"
    lowers_tint: str = "#d3e8f5"
    valid_range: str = "#dcdfe3"
    flag: str = "#fbf4e4"
    series: tuple[str, ...] = ("#17466b", "#e08a2e", "#4f9bcb", "#8f3312", "#aab3bb", "#1a232c")
    """For curves and classes, in order. Beyond three, vary the dashes or markers too."""


PALETTE = Palette()
