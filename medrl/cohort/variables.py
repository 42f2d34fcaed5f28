"""Learning one variable's levels from its training column."""

from typing import Any

import numpy as np

from medrl import limits
from medrl.cohort.cells import level_key
from medrl.cohort.columns import ReadColumn
from medrl.cohort.intervals import Cut, bin_of, bins_between
from medrl.cohort.levels import categories_of
from medrl.cohort.plausibility import MOST_OUT_OF_RANGE, describe, plausible_range
from medrl.cohort.schema import MISSING, Range, Variable
from medrl.cohort.text import listed, quoted
from medrl.errors import InputError


def learn_variable(read: ReadColumn) -> Variable | None:
    """The variable that a column makes, or None if all its patients would be at one level."""
    settings = read.settings
    n_outside = read.counts[read.out_of_range].sum()
    if n_outside > max(2, MOST_OUT_OF_RANGE * (n_outside + read.counts[~read.missing].sum())):
        read.refuse(
            read.out_of_range,
            "is outside the study's `range`, as over a quarter of the column is. Check the unit and the "
            "range, or list a code for missing values under `missing`",
        )
    if read.missing.all():
        return None
    found = _learn_bins(read) if read.is_numeric else _learn_categories(read)
    observed = found.pop("levels")
    levels = (*observed, MISSING) if read.missing.any() else tuple(observed)
    if len(levels) < 2:
        return None
    if len(set(levels)) < len(levels):
        raise InputError(
            f"variables.{read.column.name}: {MISSING!r} is kept for missing values. Rename the level."
        )
    return Variable(
        name=read.column.name,
        label=settings.label or read.column.label or read.column.name,
        unit=settings.unit,
        levels=levels,
        missing_level=len(observed) if len(levels) > len(observed) else None,
        reference=_reference(read, levels, found.get("spellings", ())),
        missing_tokens=read.missing_tokens,
        **found,
    )


def _learn_bins(read: ReadColumn) -> dict[str, Any]:
    read.check_numeric()
    settings, ordered = read.settings, read.sorted_values
    totals = ordered.totals(read.counts)
    wanted = settings.cuts or tuple(Cut(value=value) for value in ordered.cuts(totals))
    least, most = read.numbers.span()
    if not wanted and len(ordered.values) > 1:
        read.refuse(np.isinf(least) | np.isinf(most), "leaves no room for a cut. Correct it, or set `cuts`")
    read.refuse(
        read.numbers.known & (bin_of(least, wanted) != bin_of(most, wanted)),
        "could be in more than one bin. Give its value, move the cuts, or list it under `missing`",
    )
    filled = np.unique(bin_of(ordered.values, wanted)).tolist()
    if settings.cuts and len(filled) == 1:
        only = bins_between(wanted)[filled[0]].label
        raise InputError(
            f"variables.{read.column.name}.cuts: every value is in the bin {only}. "
            "Check that the cuts are in the column's unit."
        )
    cuts = tuple(wanted[place - 1] for place in filled[1:])
    return {
        "levels": [interval.label for interval in bins_between(cuts)],
        "binning": "fixed" if settings.cuts else ordered.binning,
        "cuts": cuts,
        "empty_bins": [
            interval for place, interval in enumerate(bins_between(wanted)) if place not in filled
        ],
        "plausible": settings.range or plausible_range(ordered.values),
        "distribution": describe(ordered.values, totals),
    }


def _learn_categories(read: ReadColumn) -> dict[str, Any]:
    read.check_categorical()
    settings, subject = read.settings, f"Column {quoted(read.column.name)}"
    texts, counts = read.column.texts[~read.missing].tolist(), read.counts[~read.missing].tolist()
    limits.LEVELS.check(len(set(map(level_key, texts))) - len(settings.named_cells), subject)
    merged = {level_key(cell): name for name, cells in settings.merge.items() for cell in cells}
    labels = {level_key(cell): label for cell, label in settings.labels.items()}

    def level_of(cell: str) -> str:
        name = merged.get(level_key(cell), cell)
        return labels.get(level_key(name), name)

    categories = categories_of(texts, counts)
    # By key, so that values merged as "mild" join those already written "Mild".
    names = {level_key(level_of(category.name)): level_of(category.name) for category in reversed(categories)}
    spellings: dict[str, list[str]] = {}
    # A value that the study puts in a level belongs there even if no training patient had it.
    cells = {category.key: category.name for category in categories}
    cells |= {level_key(cell): cell for cell in settings.named_cells if level_key(cell) not in cells}
    for cell in cells.values():
        if (name := names.get(level_key(level_of(cell)))) is not None:
            spellings.setdefault(name, []).append(cell)
    limits.LEVELS.check(len(spellings), subject)
    levels = _in_order(read, spellings)
    return {
        "levels": levels,
        "spellings": [spellings[level] for level in levels],
        "plausible": settings.range or Range(),
    }


def _in_order(read: ReadColumn, spellings: dict[str, list[str]]) -> list[str]:
    """In the study's order, else in the file's own, else in that of the values behind the levels."""
    if not read.settings.levels:
        stored = {level_key(cell): place for place, cell in enumerate(read.column.order)}
        return sorted(spellings, key=lambda level: stored.get(level_key(spellings[level][0]), len(stored)))
    places = {level_key(cell): place for place, cell in enumerate(read.settings.levels)}
    ranks = {}
    for level, cells in spellings.items():
        known = [places[key] for key in map(level_key, [level, *cells]) if key in places]
        if not known:
            raise InputError(
                f"variables.{read.column.name}.levels lacks {quoted(level)}, which is in the data. "
                "Add it there, or under `merge` or `missing`."
            )
        ranks[level] = min(known)
    return sorted(spellings, key=ranks.__getitem__)


def _reference(read: ReadColumn, levels: tuple[str, ...], spellings: list[list[str]]) -> int:
    reference = read.settings.reference
    if reference is None:
        return 0
    for place, cells in [*enumerate([level] for level in levels), *enumerate(spellings)]:
        if level_key(reference) in map(level_key, cells):
            return place
    raise InputError(
        f"variables.{read.column.name}.reference: no patient is at {quoted(reference)}. "
        f"Choose one of {listed(map(quoted, levels))}."
    )
