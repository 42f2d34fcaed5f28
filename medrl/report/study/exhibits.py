"""The tables and figures of each kind of report, by section."""

from dataclasses import dataclass

from medrl.report.exhibit_files import ExhibitFiles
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
class Exhibits(ExhibitFiles):
    data: DataExhibits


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
