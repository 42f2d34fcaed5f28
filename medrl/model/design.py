"""Products with the design matrix X, computed from integer codes without building it.

Neighbouring variables are merged into groups, so that a patient falls in one *cell* per group, and all
patients of a cell share that group's columns of X. Then

    X θ        is one look-up per group in a table of cell scores,
    Xᵀ r       is a weighted count per cell,
    Xᵀ W X     is a weighted count per pair of cells,
    xᵀ V x     is one look-up per pair of groups,

and small dense products turn cell tables into parameters. Twenty variables of five levels need 28
additions per patient for Xᵀ W X, where dummy columns need 3,321 multiplications.

Counts and look-ups run as SciPy sparse products whose index array is the cell numbers. That is as fast
as `bincount` for one weight vector, and several times faster for many (classes, resamples).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt, prod

import numpy as np
from scipy.sparse import csc_array

from medrl.arrays import Floats, Integers
from medrl.model.encoding import contrasts, level_spans, spans

# Above this the tables of pairs outgrow the processor's cache.
_MAX_CELLS = 128
# Pair numbers are kept between iterations up to this many (256 MB), and recomputed beyond.
_MAX_KEPT_PAIRS = 2**26


@dataclass(frozen=True)
class _Group:
    """The place of some merged variables among all cells and all parameters."""

    cells: slice
    parameters: slice


class Design:
    """The design matrix of `codes` (n, d), in the coordinates of `encoding.contrasts`.

    Every product is batched. Arrays over patients have shape (k, n, B) and arrays over parameters
    (B, k, ...), for k quantities in each of B problems.
    """

    def __init__(self, codes: Integers, n_levels: Sequence[int], max_cells: int | None = None) -> None:
        self.n_patients = len(codes)
        self.basis = contrasts(n_levels)
        self.n_parameters = self.basis.shape[1]

        members = _merge(n_levels, max_cells or min(_MAX_CELLS, isqrt(self.n_patients)))
        shapes = [n_levels[variables] for variables in members]
        n_parameters = [sum(shape) - len(shape) for shape in shapes]
        n_parameters[0] += 1
        cell_spans = spans([prod(shape) for shape in shapes])
        self._groups = [_Group(*pair) for pair in zip(cell_spans, spans(n_parameters), strict=True)]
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
        self._cells = np.ascontiguousarray(cells.T)
        self._cell_rows = self._cell_levels @ self.basis
        self._ones = np.ones(self._cells.size)
        self._by_cell = self._counter(self._cells, self._n_cells)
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
        for group, counter in zip(self._groups, self._pair_counters(), strict=True):
            own, later = self._rows_of(group)
            table = own.T @ (counter @ flat).reshape(len(own), -1)
            strip = (
                table.reshape(-1, len(later), n_vectors).transpose(2, 0, 1).reshape(-1, len(later)) @ later
            )
            strip = strip.reshape(n_vectors, own.shape[1], later.shape[1])
            result[:, group.parameters, group.parameters.start :] = strip
            result[:, group.parameters.start :, group.parameters] = strip.transpose(0, 2, 1)
        return result.reshape(len(weights), -1, size, size).swapaxes(0, 1)

    def quadratic(self, matrices: Floats) -> Floats:
        """xᵀ V x for each patient's row x: (B, k, p, p) to (k, n, B)."""
        n_vectors = len(matrices) * matrices.shape[1]
        stack = matrices.swapaxes(0, 1).reshape(n_vectors, self.n_parameters, self.n_parameters)
        result = np.zeros((self.n_patients, n_vectors))
        for group, counter in zip(self._groups, self._pair_counters(), strict=True):
            own, later = self._rows_of(group)
            # Each pair of groups is visited once, so it takes both of its blocks.
            strip = stack[:, group.parameters, group.parameters.start :].copy()
            strip[:, :, own.shape[1] :] += stack[:, group.parameters.stop :, group.parameters].swapaxes(1, 2)
            table = (strip.reshape(-1, later.shape[1]) @ later.T).reshape(n_vectors, -1)
            table = own @ table.T.reshape(own.shape[1], len(later) * n_vectors)
            result += counter.T @ table.reshape(-1, n_vectors)
        return _unflatten(result, len(matrices))

    def _sum(self, values: Floats, cell_rows: Floats) -> Floats:
        sums = cell_rows.T @ (self._by_cell @ _flatten(values))
        return np.asarray(sums.reshape(len(sums), len(values), -1).T)

    def _rows_of(self, group: _Group) -> tuple[Floats, Floats]:
        """Design rows of a group's cells, and of the cells of it and every later group."""
        own = self._cell_rows[group.cells, group.parameters]
        return own, self._cell_rows[group.cells.start :, group.parameters.start :]

    def _counter(self, numbers: Integers, n_bins: int) -> "csc_array[np.float64]":
        """The operator that adds each patient's weight to each of their bin `numbers` (n, r)."""
        starts = np.arange(0, numbers.size + 1, numbers.shape[1], dtype=np.int32)
        counter = csc_array((self._ones[: numbers.size], numbers.ravel(), starts), (n_bins, len(numbers)))
        # The constructor copies a short view; one array of ones can serve every counter.
        counter.data = self._ones[: numbers.size]
        return counter

    def _pair_counters(self) -> Iterator["csc_array[np.float64]"]:
        if self._cells.size * (len(self._groups) + 1) // 2 <= _MAX_KEPT_PAIRS:
            return iter(self._kept_pair_counters)
        return map(self._pair_counter, range(len(self._groups)))

    @cached_property
    def _kept_pair_counters(self) -> list["csc_array[np.float64]"]:
        return [self._pair_counter(position) for position in range(len(self._groups))]

    def _pair_counter(self, position: int) -> "csc_array[np.float64]":
        """Counts pairs of a cell of one group and a cell of it or a later group."""
        cells = self._groups[position].cells
        n_later = self._n_cells - cells.start
        offsets = (self._cells[:, position] - cells.start) * n_later - cells.start
        return self._counter(
            self._cells[:, position:] + offsets[:, None], (cells.stop - cells.start) * n_later
        )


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
