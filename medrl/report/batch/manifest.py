"""manifest.csv: a line for each patient of each current report, and for each patient whose report failed."""

from collections.abc import Mapping

import numpy as np

from medrl.model.columns import Coded, prediction_columns
from medrl.model.explanation import Explanation
from medrl.output.spreadsheet import csv_bytes
from medrl.report.batch.recipes import Reports

MANIFEST = "manifest.csv"
_FROM_PREDICTIONS = ("predicted", "risk", "risk_low", "risk_high", "zone", "notes")


def manifest_csv(explanation: Explanation, reports: Reports, errors: Mapping[int, str]) -> bytes:
    """Patients are in the order of the data, and their numbers are those of predictions.csv."""
    lines = [(row, name) for name, rows in reports.items() for row in rows]
    lines = sorted(lines + [(row, "") for row in errors])
    if not lines:
        return csv_bytes([["id", "file", "status", *_predictions(explanation.take(slice(1))), "error"]])
    listed = explanation.take(np.array([row for row, _ in lines]))
    statuses = np.where(listed.ok, "ok", "incomplete").tolist()
    columns = {
        "id": listed.patients.ids.tolist(),
        "file": [name for _, name in lines],
        "status": [status if name else "failed" for (_, name), status in zip(lines, statuses, strict=True)],
        **_predictions(listed),
        "error": ["" if name else errors[row] for row, name in lines],
    }
    return csv_bytes([list(columns), *zip(*columns.values(), strict=True)])


def _predictions(explanation: Explanation) -> dict[str, list[str | float | None]]:
    return {
        name: [None if code < 0 else column.values[code] for code in column.codes.tolist()]
        if isinstance(column, Coded)
        else column.tolist()
        for name, column in prediction_columns(explanation)
        if name.partition(":")[0] in _FROM_PREDICTIONS
    }
