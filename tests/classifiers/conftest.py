import numpy as np
import pytest


@pytest.fixture(params=[2, 4], ids=["binary", "four classes"])
def blobs(request):
    """Overlapping classes of unequal sizes, in three variables of very different units."""
    rng = np.random.default_rng(request.param)
    sizes = np.arange(1, request.param + 1)
    y = rng.choice(request.param, 400, p=sizes / sizes.sum())
    X = (rng.normal(size=(request.param, 3))[y] + rng.normal(size=(400, 3))) * [1, 300, 0.01] + [0, 1e4, 5]
    return X[:300], y[:300], X[300:]
