"""What the solver needs of a cohort."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from medrl.arrays import Booleans, Floats, Integers
from medrl.model.design import Design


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

    def counts(self, weights: Floats) -> Floats:
        """Weighted patients (B, K, m) of each class, in one-hot order: in all, then at each level."""
        in_class = self.outcome == np.arange(self.n_classes)[:, None]
        return self.design.level_totals(in_class[:, :, None] * weights)

    def take(self, patients: Booleans) -> "Sample":
        return replace(self, codes=self.codes[patients], outcome=self.outcome[patients])
