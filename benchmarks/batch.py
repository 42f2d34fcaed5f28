"""`medrl patients`: what a second core gives, and whether a long run stays level and right."""

import math
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count
from pathlib import Path

import pandas as pd
import psutil
from pypdf import PdfReader
from pypdf.errors import PyPdfError

from benchmarks.timing import Comparison, run_medrl
from medrl import progress
from medrl.api.fitting import fit
from medrl.api.patients import write_patients
from medrl.api.predicting import predict
from medrl.api.sources import sample_path
from medrl.sample_data.fatty_liver import draw_cohort

N_TIMED = 600
N_LONG = 5000
N_WARM_UP = 200
N_SAMPLED = 250
_NUMBER = r"([<>]?[\d.]+)"


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = folder / "model.json"
        sample = sample_path("fatty_liver_synthetic.csv")
        fit(sample, sample.with_suffix(".toml"), out=model)
        for n_patients in (N_TIMED, N_LONG):
            draw_cohort(n_patients, seed=7).to_csv(folder / f"{n_patients}.csv", index=False)
        yield from cores(model, folder / f"{N_TIMED}.csv", folder)
        yield from long_run(model, folder / f"{N_LONG}.csv", folder / "long")


def wall_time(model: Path, data: Path, out: Path, *options: object) -> float:
    start = time.perf_counter()
    run_medrl("patients", model, data, "--out", out, *options)
    return time.perf_counter() - start


def cores(model: Path, data: Path, folder: Path) -> Iterator[Comparison]:
    one, two = (wall_time(model, data, folder / f"jobs-{jobs}", "--jobs", jobs) for jobs in (1, 2))
    yield Comparison(f"{N_TIMED} PDFs on two cores", two, "one core", one, at_least=1.7)
    yield Comparison("One patient's PDF", wall_time(model, data, folder / "one", "--patient", "SYN7-0001"))


def long_run(model: Path, data: Path, out: Path) -> Iterator[Comparison]:
    sizes: list[int] = []
    n_reports = count(1)

    def watch_workers(n_done: int) -> None:
        if next(n_reports) % N_WARM_UP == 0:
            sizes.append(max(child.memory_info().rss for child in psutil.Process().children()))

    def display(description: str, total: int | None) -> nullcontext[progress.Advance]:
        return nullcontext(watch_workers if description == "Patient reports" else lambda n_done: None)

    start = time.perf_counter()
    with progress.shown_by(display):
        result = write_patients(model, data, out=out)
    yield Comparison(f"{N_LONG:,} PDFs", time.perf_counter() - start)
    level = sizes[0]
    yield Comparison(f"Worker memory after {N_WARM_UP}", level / 1e6, unit="MB")
    yield Comparison("Its greatest growth after that", 100 * (max(sizes) / level - 1), unit="%", at_most=20)
    yield Comparison("Running again, with nothing to redo", wall_time(model, data, out))

    n_invalid = N_LONG - sum(map(is_valid, result.files))
    yield Comparison("Missing or invalid", n_invalid, unit="PDFs", at_most=0)
    predict(model, data, out=out / "predictions.csv")
    predictions = (
        pd.read_csv(out / "predictions.csv").query("status == 'ok'").sample(N_SAMPLED, random_state=0)
    )
    n_wrong = sum(not agrees(out / f"{row['id']}.pdf", row) for _, row in predictions.iterrows())
    yield Comparison(f"Unlike predictions.csv, in a sample of {N_SAMPLED}", n_wrong, unit="PDFs", at_most=0)


def is_valid(path: Path) -> bool:
    try:
        pages = PdfReader(path, strict=True).pages
        return len(pages) == 1 and bool(pages[0].get_contents().get_data())
    except PyPdfError:
        return False


def agrees(path: Path, predicted: pd.Series) -> bool:
    """Whether the id, the risk, its interval and every likelihood ratio are those predicted."""
    text = " ".join(PdfReader(path).pages[0].extract_text().split())
    # An interval that lies wholly below 1% is printed as "<1%", which must then hold for both its ends.
    text = re.sub(r"interval ([<>][\d.]+%)(?! to )", r"interval \1 to \1", text)
    risks = re.search(rf"{_NUMBER}%.*?confidence interval {_NUMBER}%?(?:–| to ){_NUMBER}%", text)
    ratios = sorted(re.findall(r"([\d.]+) \([\d.]+–[\d.]+\)", text.partition("AUC")[0]), key=float)
    expected_ratios = sorted(map(math.exp, predicted.filter(like="log_lr:")))
    expected = [*(100 * predicted[["risk", "risk_low", "risk_high"]]), *expected_ratios]
    shown = [*risks.groups(), *ratios] if risks else []
    return predicted["id"] in text and len(shown) == len(expected) and all(map(rounds_to, expected, shown))


def rounds_to(value: float, shown: str) -> bool:
    if shown[0] in "<>":
        return (value < float(shown[1:])) == (shown[0] == "<")
    return abs(value - float(shown)) <= 0.5001 * 10 ** -len(shown.partition(".")[2])
