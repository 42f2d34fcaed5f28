"""Where marks go on the page's two axes. Templates draw them as plain SVG; matplotlib would cost a second."""

import math
from dataclasses import dataclass

WIDTH = 160
"""Of a likelihood-ratio chart, in its own units. A probability scale runs from 0 to 100."""
_MARGIN = 10
# Each limit, with the labelled ratios up to it. Their inverses are short decimals too.
_TICKS = {2: (2,), 5: (2, 5), 10: (2, 10), 20: (5, 20), 50: (5, 50), 100: (10, 100), 1000: (20, 1000)}


@dataclass(frozen=True)
class Span:
    """From `start` to `stop` on an axis. An end that lies beyond the axis is cut, and says so."""

    start: float
    stop: float
    cut_start: bool = False
    cut_stop: bool = False


@dataclass(frozen=True)
class Tick:
    """A labelled place on the axis."""

    x: float
    lr: float


@dataclass(frozen=True)
class LogAxis:
    """Likelihood ratios from 1 / `limit` to `limit`, the same for every patient of a model."""

    limit: int

    @classmethod
    def holding(cls, log_lr: float) -> "LogAxis":
        """The shortest axis that reaches ± `log_lr`, or else the longest."""
        return cls(next((limit for limit in _TICKS if math.log(limit) >= log_lr), max(_TICKS)))

    @property
    def centre(self) -> float:
        return WIDTH / 2

    @property
    def ticks(self) -> tuple[Tick, ...]:
        above = _TICKS[self.limit]
        return tuple(Tick(self._x(math.log(lr)), lr) for lr in sorted([1, *above, *(1 / lr for lr in above)]))

    def span(self, low: float, high: float) -> Span:
        """The stretch between two log likelihood ratios."""
        reach = math.log(self.limit)
        return Span(self._x(low), self._x(high), low < -reach, high > reach)

    def _x(self, log_lr: float) -> float:
        share = max(-1.0, min(1.0, log_lr / math.log(self.limit)))
        return round(self.centre + share * (self.centre - _MARGIN), 1)
