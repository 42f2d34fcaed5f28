"""Generate the synthetic fatty-liver cohorts. No real patient is behind any row.

Every variable is drawn independently given the outcome, so each level has a true likelihood ratio,
which `true_log_lr` computes from the distributions. The parameters are plausible inventions, not estimates.

Run ``python -m medrl.sample_data.fatty_liver FOLDER`` to write the two CSV files again.
"""

import sys
from dataclasses import dataclass
from math import log
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

from medrl.arrays import Floats, Integers

OUTCOME = "advanced_fibrosis"
PREVALENCE = 0.2


@dataclass(frozen=True)
class Measurement:
    """A log-normal value, rounded as a laboratory would. Pairs are (without, with) the outcome."""

    medians: tuple[float, float]
    log_sds: tuple[float, float]
    decimals: int
    cuts: tuple[float, ...]

    def draw(self, outcome: Integers, rng: np.random.Generator) -> pd.Series:
        values = rng.lognormal(np.log(self.medians)[outcome], np.take(self.log_sds, outcome))
        return pd.Series(values.round(self.decimals), dtype=float if self.decimals else int)

    def level_probabilities(self, outcome: int) -> Floats:
        """Return the probability of each bin, closed on the left."""
        normal = NormalDist(log(self.medians[outcome]), self.log_sds[outcome])
        # A value reaches a cut-point as soon as it rounds up to it.
        half_step = 0.5 / 10**self.decimals
        return np.diff([0, *(normal.cdf(log(cut - half_step)) for cut in self.cuts), 1])


@dataclass(frozen=True)
class Trait:
    """One of two levels. `frequencies` are those of the second, (without, with) the outcome."""

    levels: tuple[str, str]
    frequencies: tuple[float, float]

    def draw(self, outcome: Integers, rng: np.random.Generator) -> pd.Series:
        present = rng.random(len(outcome)) < np.take(self.frequencies, outcome)
        return pd.Series(np.where(present, self.levels[1], self.levels[0]))

    def level_probabilities(self, outcome: int) -> Floats:
        """Return the probability of each level."""
        return np.array([1 - self.frequencies[outcome], self.frequencies[outcome]])


VARIABLES: dict[str, Measurement | Trait] = {
    "age": Measurement((50, 57), (0.18, 0.14), 0, (45, 55, 65)),
    "sex": Trait(("female", "male"), (0.55, 0.55)),
    "bmi": Measurement((30.5, 32.5), (0.15, 0.16), 1, (30, 35)),
    "diabetes": Trait(("no", "yes"), (0.28, 0.55)),
    "ast": Measurement((35, 46), (0.40, 0.45), 0, (30, 40, 60)),
    "alt": Measurement((48, 52), (0.50, 0.50), 0, (40, 80)),
    "ggt": Measurement((50, 72), (0.70, 0.75), 0, (50, 100)),
    "platelets": Measurement((240, 198), (0.24, 0.31), 0, (150, 200, 250)),
    "albumin": Measurement((4.35, 4.2), (0.07, 0.085), 1, (4.0, 4.5)),
}


def true_log_lr(variable: str) -> Floats:
    """Return the true log likelihood ratio of each level of `variable`, in the study file's order."""
    distribution = VARIABLES[variable]
    log_lr: Floats = np.log(distribution.level_probabilities(1) / distribution.level_probabilities(0))
    return log_lr


def draw_cohort(n_patients: int, *, seed: int, prevalence: float = PREVALENCE) -> pd.DataFrame:
    """Draw a cohort with an id, the variables and the outcome (1 for advanced fibrosis)."""
    rng = np.random.default_rng(seed)
    outcome = (rng.random(n_patients) < prevalence).astype(int)
    ids = [f"SYN{seed}-{number:04d}" for number in range(1, n_patients + 1)]
    values = {name: distribution.draw(outcome, rng) for name, distribution in VARIABLES.items()}
    return pd.DataFrame({"id": ids, **values, OUTCOME: outcome})


def write_cohorts(folder: Path) -> None:
    """Write the development cohort, and a smaller one with fewer events to validate and recalibrate on."""
    cohorts = {
        "fatty_liver_synthetic.csv": draw_cohort(2000, seed=1),
        "fatty_liver_synthetic_validation.csv": draw_cohort(800, seed=2, prevalence=0.14),
    }
    for name, cohort in cohorts.items():
        cohort.to_csv(folder / name, index=False, lineterminator="\n")


if __name__ == "__main__":
    write_cohorts(Path(sys.argv[1]))
