"""A pickle from a release loads in every later one. It names modules, so those cannot move."""

import pickle

import pytest
from boards import leap_or_slip, win_or_stay
from processes import ROOT
from step_rules import GAMES

import snakesladders as sl

DIE = sl.Die.weighted({0: 1, 2: 3, 6: 2})
RULES = sl.HouseRules((6,), 3, "cancel", (2, 6), chain_jumps=True, capture=True)
FIRST = {
    "die": DIE,
    "rules": RULES,
    "classic": sl.Board.classic(),
    "exact": sl.Board.classic(overshoot="exact"),
    "every field": sl.Board(
        30, ladders={4: 22}, snakes={22: 8}, die=DIE, overshoot="bounce", start=2, rules=RULES
    ),
}
SECOND = {
    "special squares": sl.Board(
        30,
        goal=28,
        snakes={25: 3},
        squares={
            4: sl.Chance({4: 1, 14: 2}),
            7: sl.MissTurn(2),
            9: sl.RollAgain(),
            12: sl.Shield(),
            20: sl.Hold(until=(7, 8)),
        },
        die=sl.Die.fair(6, count=2),
        overshoot="bounce",
        rules=sl.HouseRules("doubles", 3, 1, shields=1),
    ),
    "choices": sl.Board(
        30,
        ladders={4: 22},
        squares={10: sl.Choice([11, 15])},
        die=sl.Choice({"safe": 4, "bold": {-1: 1, 8: 1}}),
        overshoot="reroll",
        rules=sl.HouseRules(optional_ladders=True),
        strategy="to_win",
    ),
}
THIRD = {
    "goose": sl.Board.preset("goose"),
    "functions": sl.Board(
        30,
        squares={5: sl.Safe()},
        rules=sl.HouseRules(bump=2, roll_again_after="ladder"),
        move=leap_or_slip,
        overshoot=win_or_stay,
    ),
}
RELEASES = {1: FIRST, 2: SECOND, 3: THIRD}


def released(release):
    return pickle.loads((ROOT / "tests" / "data" / f"release-{release}.pickle").read_bytes())


@pytest.mark.parametrize(
    ("release", "name"), [(release, name) for release in RELEASES for name in RELEASES[release]]
)
def test_a_released_pickle_loads_whole(release, name):
    loaded = released(release)[name]
    value = RELEASES[release][name]
    assert (loaded, hash(loaded), repr(loaded)) == (value, hash(value), repr(value))
    if isinstance(value, sl.Board):
        assert loaded.replace(size=120) == value.replace(size=120)
        assert loaded.summary().equals(value.summary())


@pytest.mark.parametrize("name", ["snakes bite once, small", "one more after a snake"])
def test_a_released_pickle_of_a_step_function_answers_as_it_did(name):
    loaded, board = released(4)[name], GAMES[name]()
    assert (repr(loaded), loaded.shared) == (repr(board), board.shared)
    assert loaded.summary().equals(board.summary())
    assert loaded.simulate(99, seed=1).equals(board.simulate(99, seed=1))
