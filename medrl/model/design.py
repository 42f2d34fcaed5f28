"""Products with the design matrix X, computed from integer codes without building it.

Neighbouring variables are merged into groups, so that a patient falls in one *cell* per group, and all
patients of a cell share that group's columns of X. Then

    X θ        is one look-up per group in a table of cell scores,
    Xᵀ r       is a weighted count per cell,
    Xᵀ W X     is a weighted count per pair of cells,
    xᵀ V x     is one look-up per pair of groups,

and small dense products turn cell tables into parameters. Twenty variables of five levels need 21
additions per patient for Xᵀ W X, where dummy columns need 3,321 multiplications.

Counts and look-ups run as SciPy sparse products whose index array is the cell numbers. That is as fast
as `bincount` for one weight vector, and several times faster for many (classes, resamples).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import isqrt, prod

import numpy as np
from scipy.sparse import csc_array

from medrl.arrays import Floats, Integers
from medrl.model.encoding import contrasts, level_spans, spans

# With smaller groups the calls cost more than the counting; with larger, the tables outgrow the cache.
_MIN_CELLS, _MAX_CELLS = 32, 128
# Pair numbers are kept between iterations up to this many (256 MB), and recomputed beyond.
_MAX_KEPT_PAIRS = 2**26


@dataclass(frozen=True)
class _Group:
    """The place of some merged variables among all cells and all parameters, and its cells' design rows."""

    cells: slice
    parameters: slice
    rows: Floats


class Design:
    """The design matrix of `codes` (n, d), in the coordinates of `encoding.contrasts`.

    Every product is batched. Arrays over patients have shape (k, n, B) and arrays over parameters
    (B, k, ...), for k quantities in each of B problems.
    """

    def __init__(self, codes: Integers, n_levels: Sequence[int], max_cells: int | None = None) -> None:
        self.n_patients = len(codes)
        self.basis = contrasts(n_levels)
        self.n_parameters = self.basis.shape[1]

        members = _merge(n_levels, max_cells or min(_MAX_CELLS, max(_MIN_CELLS, isqrt(self.n_patients))))
        shapes = [n_levels[variables] for variables in members]
        n_parameters = [sum(shape) - len(shape) for shape in shapes]
        n_parameters[0] += 1
        cell_spans = spans([prod(shape) for shape in shapes])
        self._n_cells = cell_spans[-1].stop

        first_levels = np.array([span.start for span in level_spans(n_levels)])
        self._cell_levels = np.zeros((self._n_cells, len(self.basis)))
        self._cell_levels[cell_spans[0], 0] = 1
        cells = np.empty((len(members), self.n_patients), dtype=np.int32)
        for numbers, variables, shape, span in zip(cells, members, shapes, cell_spans, strict=True):
            strides = [[prod(shape[position + 1 :])] for position in range(len(shape))]
            levels = (
                np.arange(prod(shape)) // strides % np.array(shape)[:, None] + first_levels[variables, None]
            )
            self._cell_levels[np.arange(span.start, span.stop), levels] = 1
            numbers[:] = codes[:, variables.start]
            for variable in range(variables.start + 1, variables.stop):
                numbers *= n_levels[variable]
                numbers += codes[:, variable]
            numbers += span.start
        self._cells = cells
        self._cell_rows = self._cell_levels @ self.basis
        places = zip(cell_spans, spans(n_parameters), strict=True)
        self._groups = [_Group(*place, self._cell_rows[place]) for place in places]
        self._ones = np.ones(self._cells.size)
        self._by_cell = self._counter(cells, 0, self._n_cells)
        self._by_patient = self._by_cell.T

    def scores(self, theta: Floats) -> Floats:
        """X θ: (B, k, p) to (k, n, B)."""
        table = self._cell_rows @ theta.T.reshape(self.n_parameters, -1)
        return _unflatten(np.asarray(self._by_patient @ table), len(theta))

    def totals(self, values: Floats) -> Floats:
        """Xᵀ r: (k, n, B) to (B, k, p)."""
        return self._sum(values, self._cell_rows)

    def level_totals(self, values: Floats) -> Floats:
        """Sums over all patients and over each level, in one-hot order: (k, n, B) to (B, k, m)."""
        return self._sum(values, self._cell_levels)

    def sandwich(self, weights: Floats) -> Floats:
        """Xᵀ diag(w) X: (k, n, B) to (B, k, p, p)."""
        flat = _flatten(weights)
        n_vectors, size = flat.shape[1], self.n_parameters
        result = np.empty((n_vectors, size, size))
        totals = np.empty((self._n_cells, n_vectors)) if len(self._groups) > 1 else self._by_cell @ flat
        for (group, following), counter in zip(pairwise(self._groups), self._pair_counters(), strict=True):
            table = (counter @ flat).reshape(len(group.rows), -1, n_vectors)
            # The margins of a table of pairs are the totals of single cells.
            totals[group.cells] = table[:, : len(following.rows)].sum(axis=1)
            if following is self._groups[-1]:
                totals[following.cells] = table.sum(axis=0)
            later = self._rows_after(group)
            strip = (group.rows.T @ table.reshape(len(table), -1)).reshape(-1, len(later), n_vectors)
            strip = (strip.transpose(2, 0, 1).reshape(-1, len(later)) @ later).reshape(
                n_vectors, -1, later.shape[1]
            )
            result[:, group.parameters, group.parameters.stop :] = strip
            result[:, group.parameters.stop :, group.parameters] = strip.swapaxes(1, 2)
        for group in self._groups:
            result[:, group.parameters, group.parameters] = (
                totals[group.cells].T[:, None] * group.rows.T
            ) @ group.rows
        return result.reshape(len(weights), -1, size, size).swapaxes(0, 1)

    def quadratic(self, matrices: Floats) -> Floats:
        """xᵀ V x for each patient's row x: (B, k, p, p) to (k, n, B)."""
        n_vectors = len(matrices) * matrices.shape[1]
        stack = matrices.swapaxes(0, 1).reshape(n_vectors, self.n_parameters, self.n_parameters)
        within = [
            np.vecdot(group.rows @ stack[:, group.parameters, group.parameters], group.rows)
            for group in self._groups
        ]
        result = np.asarray(self._by_patient @ np.hstack(within).T)
        for group, counter in zip(self._groups[:-1], self._pair_counters(), strict=True):
            own, rest, later = group.parameters, slice(group.parameters.stop, None), self._rows_after(group)
            strip = stack[:, own, rest] + stack[:, rest, own].swapaxes(1, 2)
            table = (strip.reshape(-1, later.shape[1]) @ later.T).reshape(n_vectors, -1)
            table = group.rows @ table.T.reshape(group.rows.shape[1], -1)
            result += counter.T @ table.reshape(-1, n_vectors)
        return _unflatten(result, len(matrices))

    def _sum(self, values: Floats, cell_rows: Floats) -> Floats:
        sums = cell_rows.T @ (self._by_cell @ _flatten(values))
        return np.asarray(sums.reshape(len(sums), len(values), -1).T)

    def _rows_after(self, group: _Group) -> Floats:
        """Design rows of the cells of every later group."""
        return self._cell_rows[group.cells.stop :, group.parameters.stop :]

    def _counter(self, cells: Integers, offsets: Integers | int, n_bins: int) -> "csc_array[np.float64]":
        """The operator that adds each patient's weight to the bins `cells` (r, n) + `offsets` (n,)."""
        bins = np.empty(cells.shape[::-1], dtype=np.int32)
        np.add(cells, offsets, out=bins.T)
        starts = np.arange(0, bins.size + 1, len(cells), dtype=np.int32)
        # SciPy would copy a short slice; this way one array of ones serves every counter.
        ones = np.frombuffer(self._ones.data, count=bins.size)
        return csc_array((ones, bins.ravel(), starts), (n_bins, self.n_patients))

    def _pair_counters(self) -> Iterable["csc_array[np.float64]"]:
        if self._cells.size * (len(self._groups) - 1) // 2 <= _MAX_KEPT_PAIRS:
            return self._kept_pair_counters
        return map(self._pair_counter, range(len(self._groups) - 1))

    @cached_property
    def _kept_pair_counters(self) -> list["csc_array[np.float64]"]:
        return [self._pair_counter(position) for position in range(len(self._groups) - 1)]

    def _pair_counter(self, position: int) -> "csc_array[np.float64]":
        """Counts pairs of a cell of one group and a cell of a later group."""
        cells = self._groups[position].cells
        n_later = self._n_cells - cells.stop
        offsets = (self._cells[position] - cells.start) * n_later - cells.stop
        return self._counter(self._cells[position + 1 :], offsets, (cells.stop - cells.start) * n_later)


def _merge(n_levels: Sequence[int], max_cells: int) -> list[slice]:
    """Runs of variables whose combinations number at most `max_cells`, each run having a parameter."""
    sizes: list[int] = []
    n_cells = 0
    for size in n_levels:
        if sizes and (n_cells * size <= max_cells or size == 1):
            sizes[-1] += 1
            n_cells *= size
        else:
            sizes.append(1)
            n_cells = size
    return spans(sizes)


def _flatten(values: Floats) -> Floats:
    return values.swapaxes(0, 1).reshape(values.shape[1], -1)


def _unflatten(values: Floats, n_problems: int) -> Floats:
    return np.ascontiguousarray(values.reshape(len(values), -1, n_problems).swapaxes(0, 1))
