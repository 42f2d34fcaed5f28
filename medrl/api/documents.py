"""Write a report as HTML and PDF, with the files that go with it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from medrl.errors import MissingDependencyError
from medrl.output.files import write_files
from medrl.output.folder import Content
from medrl.output.ownership import StrPath
from medrl.progress import step
from medrl.report.pdf import print_pdf

HTML, PDF = "report.html", "report.pdf"


def write_document(
    folder: StrPath, html: str, files: Mapping[str, Content], *, command: str, inputs: Iterable[StrPath] = ()
) -> list[Path]:
    """Write everything or nothing. Without Pango, write all but the PDF, then say what to install."""
    files = {HTML: html.encode(), **files}
    try:
        with step("Printing the PDF"):
            pdf = print_pdf(html)
    except MissingDependencyError as error:
        write_files(folder, files, command=command, inputs=inputs)
        raise MissingDependencyError(f"Wrote {Path(folder, HTML)}, and all but the PDF. {error}") from error
    return write_files(folder, {PDF: pdf, **files}, command=command, inputs=inputs)
