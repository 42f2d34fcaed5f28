"""Passes over a long column are NumPy calls that release the interpreter, so columns can share the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

N_THREADS = min(4, os.cpu_count() or 1)
_FEWEST_ROWS = 50_000
_Result = TypeVar("_Result")


def map_columns(n_rows: int, function: Callable[..., _Result], *arguments: Iterable[Any]) -> list[_Result]:
    """Like `map`, and in threads where columns of `n_rows` are long enough to repay them."""
    if n_rows < _FEWEST_ROWS:
        return list(map(function, *arguments))
    with ThreadPoolExecutor(N_THREADS) as pool:
        return list(pool.map(function, *arguments))
