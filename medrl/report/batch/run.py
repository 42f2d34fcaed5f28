"""Bring a folder of patient reports up to date."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from medrl import progress
from medrl.cohort.patients import Patients
from medrl.model.explanation import Explanation
from medrl.output.folder import OutputFolder
from medrl.output.ledger import PREFIX
from medrl.output.names import file_stems
from medrl.report.batch.dispatch import dispatch
from medrl.report.batch.manifest import MANIFEST, manifest_csv
from medrl.report.batch.options import BatchOptions
from medrl.report.batch.recipes import Recipes, Reports
from medrl.report.patient.pages import PatientPages

COMBINED = "patients.pdf"
# The pages of a combined PDF wait here until they are bound, so that it too can be resumed.
_PARTS = f"{PREFIX}parts/"


@dataclass(frozen=True)
class Failure:
    """A patient who has no report, and why."""

    id: str
    message: str


@dataclass(frozen=True)
class PatientsResult:
    """What `write_patients` did. `n_written`, `n_reused` and `failures` share out the selected patients."""

    folder: Path
    manifest: Path
    files: tuple[Path, ...]
    """The reports of the selected patients, in the order of the data."""
    n_written: int
    n_reused: int
    n_removed: int
    """Files of an earlier run that were out of date, and that this run did not write again."""
    failures: tuple[Failure, ...]

    def __repr__(self) -> str:
        counts = f"{self.n_written} written, {self.n_reused} already current, {len(self.failures)} failed"
        return f"Patient reports in {self.folder}: {counts}."


class Batch:
    """One run into one folder."""

    def __init__(
        self,
        pages: PatientPages,
        patients: Patients,
        explanation: Explanation,
        folder: OutputFolder,
        options: BatchOptions,
    ) -> None:
        self._pages = pages
        self._explanation = explanation
        self._folder = folder
        self._options = options
        self._stems = file_stems(patients.ids.tolist(), reserved=[Path(COMBINED).stem])
        self._recipes = Recipes(pages, patients, explanation, self._stems)
        self._earlier = folder.recipes()
        self._current = self._recipes.current(self._earlier)

    def run(self, rows: list[int]) -> PatientsResult:
        """Write the missing reports of `rows`, remove every stale report, and last write the manifest."""
        combined = self._options.combined
        up_to_date = combined and self._current.get(COMBINED) == rows
        missing = [] if up_to_date else [row for row in rows if self._name(row) not in self._current]
        self._folder.check([MANIFEST, *([COMBINED] if combined else map(self._name, missing))])

        errors = self._render(missing)
        done = [row for row in rows if row not in errors]
        if combined and done and self._current.get(COMBINED) != done:
            self._bind(done)

        reports: Reports = {name: held for name, held in self._current.items() if _is_visible(name)}
        self._folder.remove_stale(keep=self._current if combined and errors else reports)
        self._folder.write(MANIFEST, manifest_csv(self._explanation, reports, errors))

        names = [COMBINED] if combined and done else map(self._name, done)
        return PatientsResult(
            folder=self._folder.path,
            manifest=self._folder.path / MANIFEST,
            files=tuple(self._folder.path / name for name in names),
            n_written=len(missing) - len(errors),
            n_reused=len(rows) - len(missing),
            n_removed=sum(map(_is_visible, self._earlier.keys() - reports.keys() - {MANIFEST})),
            failures=tuple(
                Failure(self._explanation.patients.ids[row], errors[row]) for row in sorted(errors)
            ),
        )

    def _name(self, row: int) -> str:
        """Where one patient's report is, or will be."""
        name = f"{self._stems[row]}.{self._options.format}"
        return _PARTS + name if self._options.combined and name not in self._current else name

    def _render(self, rows: list[int]) -> dict[int, str]:
        """Write these patients' reports, and return the errors of those that failed."""
        render = self._pages.pdf if self._options.format == "pdf" else self._pages.html
        errors = {}
        results = dispatch(render, self._recipes.tasks(rows), len(rows), self._options)
        with closing(results), progress.step("Patient reports", len(rows)) as advance:
            # A run that cannot start, for want of Pango or of a cluster, leaves the folder as it was.
            first = list(islice(results, 1))
            # From here on, however the run ends, whatever is in the folder is current.
            self._folder.remove_stale(keep=self._current)
            for result in chain(first, results):
                if result.error:
                    errors[result.row] = result.error
                else:
                    self._write(self._name(result.row), [result.content], [result.row])
                advance(1)
        return errors

    def _bind(self, rows: list[int]) -> None:
        from medrl.report.binding import bind_pdfs

        with progress.step("Combining", len(rows)) as advance:

            def read(row: int) -> bytes:
                advance(1)
                return (self._folder.path / self._name(row)).read_bytes()

            self._write(COMBINED, bind_pdfs(map(read, rows), self._pages.summary.name), rows)

    def _write(self, name: str, chunks: Iterable[bytes], rows: list[int]) -> None:
        self._folder.write(name, chunks, recipe=self._recipes.of(rows))
        self._current[name] = rows


def _is_visible(name: str) -> bool:
    return not name.startswith(_PARTS)
