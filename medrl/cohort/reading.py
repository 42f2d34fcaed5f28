"""The one way in for data."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from medrl.cohort.table import Column, Data, DecimalMark, Source, Table, as_texts, narrowed


def read_table(
    data: Data, *, encoding: str | None = None, sheet: str | None = None, decimal: DecimalMark | None = None
) -> Table:
    """Read a file or a DataFrame. A Table passes through."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        frame, path = data.astype(object).where(data.notna(), "").astype(str), None
        source = Source(
            name="DataFrame", sha256=hashlib.sha256(data.to_csv().encode()).hexdigest(), format="DataFrame"
        )
    else:
        path = Path(data)
        frame = pd.read_csv(path, dtype=str, na_filter=False, encoding=encoding)
        source = Source(
            name=path.name,
            sha256=hashlib.sha256(path.read_bytes()).hexdigest(),
            format="text",
            encoding="utf-8",
            separator=",",
            header_line=1,
        )
    columns = []
    for name in frame:
        codes, texts = pd.factorize(frame[name])
        columns.append(Column(str(name).strip(), as_texts(texts), narrowed(codes, len(texts))))
    return Table(tuple(columns), source, np.arange(len(frame)) + 2, path)
