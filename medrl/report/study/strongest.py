"""The first page's table of the variables that move the risk most."""

import numpy as np

from medrl.model.model import Model
from medrl.report.study.wording import Wording
from medrl.report.tables import ReportTable

_N_SHOWN = 5


def strongest_table(model: Model, words: Wording) -> ReportTable | None:
    """Variables by spread, which no convention changes. Aliased ones have none, and are left out."""
    _, columns = words.gettext, words.columns
    usable = (part for part in model.decomposition.variables if not part.aliased)
    parts = sorted(usable, key=lambda part: -part.spread.max())[:_N_SHOWN]
    if not parts:
        return None
    scores = [int(part.spread.argmax()) for part in parts]

    def extreme_levels(place: int) -> list[str]:
        levels = (np.argsort(part.log_lr[score])[place] for part, score in zip(parts, scores, strict=True))
        return [
            f"{words.levels[part.variable][level]} ({words.formats.count(part.counts[:, level].sum())})"
            for part, level in zip(parts, levels, strict=True)
        ]

    classes = columns.text("class", _("Class"), (words.classes[score + 1] for score in scores))
    note = _("By spread: the adjusted odds ratio between a variable’s two extreme levels.")
    if not words.binary:
        note += " " + _("Each class is set against %(first)s.", first=words.classes[0])
    return ReportTable(
        "strongest",
        _("The strongest variables."),
        [
            columns.text("variable", _("Variable"), (words.variables[part.variable] for part in parts)),
            *([] if words.binary else [classes]),
            columns.text("riskiest", _("Riskiest level (patients)"), extreme_levels(-1)),
            columns.text("safest", _("Safest level (patients)"), extreme_levels(0)),
            columns.number("odds_ratio", _("Odds ratio"), np.exp([p.spread.max() for p in parts]), "ratio"),
        ],
        note,
    )
