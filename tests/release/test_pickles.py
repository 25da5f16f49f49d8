"""A pickle from a release loads in every later one. It names modules, so those cannot move."""

import pickle

import pytest
from processes import ROOT

import snakesladders as sl

DIE = sl.Die.weighted({0: 1, 2: 3, 6: 2})
RULES = sl.HouseRules((6,), 3, "cancel", (2, 6), chain_jumps=True, capture=True)
VALUES = {
    "die": DIE,
    "rules": RULES,
    "classic": sl.Board.classic(),
    "exact": sl.Board.classic(overshoot="exact"),
    "every field": sl.Board(
        30, ladders={4: 22}, snakes={22: 8}, die=DIE, overshoot="bounce", start=2, rules=RULES
    ),
}


@pytest.mark.parametrize("name", VALUES)
def test_a_released_pickle_loads_whole(name):
    loaded = pickle.loads((ROOT / "tests" / "data" / "release-1.pickle").read_bytes())[name]
    value = VALUES[name]
    assert (loaded, hash(loaded), repr(loaded)) == (value, hash(value), repr(value))
    if isinstance(value, sl.Board):
        assert loaded.replace(size=120) == value.replace(size=120)
        assert loaded.summary().equals(value.summary())
