"""Elimination on bare chains: its budget, its kinds of number, and many columns at once."""

import decimal
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from snakesladders.limits import Budget
from snakesladders.linalg import elimination
from snakesladders.linalg.elimination import EXIT, factorise

CHANCES = np.array([0.5, 0.4, 0.1])
AMPLE = Budget(entries=1e9, work=1e12)


def falling_back(states):
    """Each state steps up by one or two, or falls to any lower state, which fills in the most."""
    own = np.arange(states)
    targets = np.column_stack([own + 1, own + 2, np.random.default_rng(0).integers(0, own + 1)])
    return np.where(targets < states, targets, EXIT).astype(np.int32)


def peak_bytes_of_a_refusal(targets, budget):
    factorise(falling_back(3_000), CHANCES, AMPLE)  # So that no compile is traced.
    tracemalloc.start()
    try:
        assert factorise(targets, CHANCES, budget) is None
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_buffers_never_outgrow_the_budget():
    budget = Budget(entries=1e6, work=1e12)
    assert peak_bytes_of_a_refusal(falling_back(5_000), budget) < 1.1 * 12 * budget.entries


def test_a_hopeless_fill_is_refused_long_before_the_budget_is_spent():
    budget = Budget(entries=1e8, work=1e12)
    assert peak_bytes_of_a_refusal(falling_back(50_000), budget) < 0.2 * 12 * budget.entries


def test_the_estimate_of_fill_is_close():
    targets = falling_back(2_000)
    entries = len(factorise(targets, CHANCES, AMPLE).columns)
    assert elimination._estimated_fill(targets) == pytest.approx(entries, rel=0.05)


@pytest.mark.parametrize("many", [0, np.inf])
def test_many_columns_give_the_same_bits_as_one_at_a_time(monkeypatch, many):
    monkeypatch.setattr(elimination, "_MANY_ENTRIES", many)
    factors = factorise(falling_back(60), CHANCES, AMPLE)
    rewards = np.random.default_rng(1).random((60, 5))
    one_at_a_time = [factors.solve(column).values for column in rewards.T]
    assert_array_equal(factors.solve(rewards).values.T, one_at_a_time)


def test_an_answer_in_decimals_is_within_its_own_bound():
    def solved(digits):
        with decimal.localcontext(decimal.Context(prec=digits)):
            chances = np.array([decimal.Decimal(1) / 3] * 3)
            return factorise(falling_back(40), chances, AMPLE).solve(np.ones(40, dtype=object))

    rough, fine = solved(20), solved(60)
    assert rough.method == "decimals"
    assert 0 < abs(rough.values / fine.values - 1).max() <= rough.error_bound < 1e-15
