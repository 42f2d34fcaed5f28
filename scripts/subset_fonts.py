"""Build templates/fonts from the TTF folder of Source Sans 3 (npm package `source-sans`, 3.52).

    python scripts/subset_fonts.py path/to/source-sans/TTF

Its licence reserves the name "Source" for unmodified files, so the subset is renamed.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FAMILY = "Medrl Sans"
STYLES = {"Regular": "Regular", "Italic": "It", "Bold": "Semibold"}
LATIN_AND_GREEK = "20-7e,a0-17f,218-21b,391-3c9"
SIGNS = "‐‑–—‘’‚“”„†‡•…‰′″‹›⁰⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉€←↑→↓∑−√∞≈≠≤≥■□▲△▼▽◆○●✓\u2007\u2009\u202f"
FOLDER = Path(__file__).parents[1] / "templates" / "fonts"


def build(source: Path, style: str) -> None:
    """Write one style, as WOFF2 for pages and as TTF for matplotlib."""
    font = TTFont(source, recalcTimestamp=False)
    # The default figures are tabular. Without ligatures, text copied from a PDF is the text typed.
    options = subset.Options(layout_features=["kern"], hinting=False, notdef_outline=True, name_IDs=[0, 13])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(LATIN_AND_GREEK), text=SIGNS)
    subsetter.subset(font)
    stem = f"{FAMILY.replace(' ', '')}-{style}"
    for name_id, text in {1: FAMILY, 2: style, 3: stem, 4: f"{FAMILY} {style}", 6: stem}.items():
        font["name"].setName(text, name_id, 3, 1, 0x409)
    if style == "Bold":
        font["OS/2"].usWeightClass, font["OS/2"].fsSelection, font["head"].macStyle = 700, 0x20, 1
    font.save(FOLDER / f"{stem}.ttf")
    font.flavor = "woff2"
    font.save(FOLDER / f"{stem}.woff2")


if __name__ == "__main__":
    for style, original in STYLES.items():
        build(Path(sys.argv[1], f"SourceSans3-{original}.ttf"), style)
