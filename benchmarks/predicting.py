"""`medrl predict` from file to file, beside pandas, scikit-learn and shap writing the same contributions."""

import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

import medrl
from benchmarks.cohorts import as_text, draw
from benchmarks.timing import MEDRL, Comparison, cost_of

N_LEVELS = [2, 3, 4, 5] * 5
PEER = """
import pickle, sys
import pandas as pd, shap
encoder, model, background, by_variable = pickle.load(open(sys.argv[1], "rb"))
data = pd.read_csv(sys.argv[2])
X = encoder.transform(data[encoder.feature_names_in_])
values = shap.LinearExplainer(model, background).shap_values(X) @ by_variable
table = pd.DataFrame(values, columns=encoder.feature_names_in_)
table.insert(0, "risk", model.predict_proba(X)[:, 1])
table.insert(0, "id", data["id"])
table.to_csv(sys.argv[3], index=False)
"""


def with_ids(X: pd.DataFrame) -> pd.DataFrame:
    return as_text(X).assign(id=np.char.add("P", np.arange(len(X)).astype(str)))


def save_peer(X: pd.DataFrame, y: np.ndarray, path: Path) -> None:
    encoder = OneHotEncoder(drop="first", sparse_output=False).fit(X)
    encoded = encoder.transform(X)
    by_variable = np.repeat(np.eye(len(N_LEVELS)), np.array(N_LEVELS) - 1, axis=0)
    path.write_bytes(
        pickle.dumps((encoder, LogisticRegression().fit(encoded, y), encoded[:100], by_variable))
    )


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        model, peer, data, out = (Path(scratch, name) for name in ("m.json", "m.pickle", "in.csv", "out.csv"))
        X, y = draw(5_000_000, N_LEVELS)
        medrl.fit(with_ids(X[:5000]).assign(y=y[:5000]), outcome="y", id_column="id", bootstrap=0, out=model)
        save_peer(as_text(X[:5000]), y[:5000], peer)
        costs = {}
        for n, target in [(500, 2), (500_000, 3), (5_000_000, None)]:
            with_ids(X[:n]).to_csv(data, index=False)
            costs[n] = cost_of(MEDRL, "predict", model, data, "--out", out)
            out.unlink()
            case = f"medrl predict, {n:,} × 20"
            if target:
                theirs = cost_of(sys.executable, "-c", PEER, peer, data, out).seconds
                yield Comparison(
                    case, costs[n].seconds, "pandas, scikit-learn, shap", theirs, at_least=target
                )
                out.unlink()
        large, small = costs[5_000_000], costs[500_000]
        yield Comparison(case, large.seconds, at_most=11 * small.seconds)
        yield Comparison(f"{case}: memory", large.megabytes, unit="MB", at_most=2000)
