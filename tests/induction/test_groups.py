import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alignment.induction.default.groups import Groups


@given(st.lists(st.integers(0, 5), min_size=1, max_size=20))
def test_totals_and_maxima_are_those_of_each_group(labels):
    _, of_row = np.unique(labels, return_inverse=True)
    members = of_row == np.arange(of_row.max() + 1)[:, None]
    values = np.random.default_rng(0).integers(-9, 9, (len(labels),) * 2).astype(np.float32)
    groups = Groups(of_row)
    assert np.array_equal(groups.totals(values), members @ values)
    assert np.array_equal(groups.pair_totals(values).T, members @ values @ members.T)
    assert np.array_equal(groups.maxima(values), [values[rows].max(axis=0) for rows in members])
