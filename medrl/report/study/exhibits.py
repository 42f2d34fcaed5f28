"""The tables and figures of each kind of report, by section."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass

from medrl.progress import step
from medrl.report.figures import Chart
from medrl.report.study.case_mix import CaseMixExhibits
from medrl.report.study.comparators import ComparatorExhibits
from medrl.report.study.cutoffs import CutoffExhibits
from medrl.report.study.data import DataExhibits
from medrl.report.study.equation import Equations
from medrl.report.study.estimates import ModelExhibits
from medrl.report.study.identifiability import IdentifiabilityExhibits
from medrl.report.study.independence import IndependenceExhibits
from medrl.report.study.performance import PerformanceExhibits
from medrl.report.tables import ReportTable


@dataclass(frozen=True)
class Exhibits:
    data: DataExhibits

    def __iter__(self) -> Iterator[Chart | ReportTable]:
        return _exhibits_in(self)

    def files(self) -> dict[str, bytes]:
        """Every table as CSV, and every figure as SVG and PNG."""
        found = list(self)
        files: dict[str, bytes] = {}
        with step("Saving figures and tables", len(found)) as advance:
            for exhibit in found:
                files |= exhibit.files()
                advance(1)
        return files


@dataclass(frozen=True)
class SavedModelExhibits(Exhibits):
    """What a model file is enough for."""

    strongest: ReportTable | None
    model: ModelExhibits
    identifiability: IdentifiabilityExhibits


@dataclass(frozen=True)
class MeasuredExhibits(Exhibits):
    """What needs a cohort, whether the model's own or another."""

    performance: PerformanceExhibits
    cutoffs: CutoffExhibits | None
    comparators: ComparatorExhibits
    subgroups: ReportTable | None
    checklist: ReportTable


@dataclass(frozen=True)
class DevelopmentExhibits(SavedModelExhibits, MeasuredExhibits):
    sample_size: ReportTable | None
    independence: IndependenceExhibits


@dataclass(frozen=True)
class ValidationExhibits(MeasuredExhibits):
    case_mix: CaseMixExhibits
    equations: Equations


def _exhibits_in(holder: object) -> Iterator[Chart | ReportTable]:
    if isinstance(holder, Chart | ReportTable):
        yield holder
    elif isinstance(holder, list | tuple):
        for item in holder:
            yield from _exhibits_in(item)
    elif is_dataclass(holder):
        yield from _exhibits_in([getattr(holder, field.name) for field in fields(holder)])
