"""Counting a term's live rows, whichever way is taken."""

import numpy as np
import pytest

from facetrank.adapters.embedded.postings import Live


@pytest.mark.parametrize("deleted", [0, 0.002, 0.5])
@pytest.mark.parametrize("having", [0.001, 0.5, 1])
def test_only_live_rows_are_counted(deleted, having):
    random = np.random.default_rng(0)
    live, has = random.random(10_000) >= deleted, random.random(10_000) < having
    live[[0, -1]] = not deleted
    assert Live(live).count(np.flatnonzero(has).astype(np.int32)) == (live & has).sum()
