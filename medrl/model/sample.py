"""What the solver needs of a cohort."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from medrl.arrays import Booleans, Floats, Integers
from medrl.model.design import Design

# Numbers held per array while problems are solved together; more would only miss the cache.
_BATCH_NUMBERS = 2**17


@dataclass(frozen=True, eq=False)
class Sample:
    """Level codes (n, d) and class codes (n,), both counted from zero."""

    codes: Integers
    n_levels: tuple[int, ...]
    outcome: Integers
    n_classes: int

    @cached_property
    def design(self) -> Design:
        return Design(self.codes, self.n_levels)

    @property
    def batch_size(self) -> int:
        """How many problems on this sample to solve together."""
        per_score = max(len(self.outcome), self.design.n_parameters**2)
        return max(1, _BATCH_NUMBERS // ((self.n_classes - 1) ** 2 * per_score))

    def counts(self, weights: Floats) -> Floats:
        """Weighted patients (B, K, m) of each class, in one-hot order: in all, then at each level."""
        in_class = self.outcome == np.arange(self.n_classes)[:, None]
        return self.design.level_totals(in_class[:, :, None] * weights)

    def take(self, patients: Booleans) -> "Sample":
        return replace(self, codes=self.codes[patients], outcome=self.outcome[patients])
