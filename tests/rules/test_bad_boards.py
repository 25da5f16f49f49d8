"""Every fault names the value and the cure."""

import re

import numpy as np
import pandas as pd
import pytest

import snakesladders as sl
from snakesladders import Board, Die, HouseRules

CHAINED = HouseRules(chain_jumps=True)

FAULTS = [
    (lambda: Board(ladders={17: 4}), "ladder 17 -> 4 goes down", "list it under snakes"),
    (lambda: Board(snakes={4: 17}), "snake 4 -> 17 goes up", "list it under ladders"),
    (lambda: Board(ladders={5: 5}), "5 -> 5 goes nowhere", "leave it out"),
    (lambda: Board(ladders={5: 9}, snakes={5: 1}), "two jumps start on square 5", "keep one"),
    (lambda: Board(ladders=[(5, 9), (5, 12)]), "to 9 and to 12", "keep one"),
    (lambda: Board(ladders={5: 101}), "5 -> 101 ends off the board", "0 to 100"),
    (lambda: Board(snakes={5: -1}), "5 -> -1 ends off the board", "0 to 100"),
    (lambda: Board(ladders={0: 5}), "0 -> 5 starts off the board", "1 to 99"),
    (lambda: Board(snakes={100: 5}), "starts on the last square", "1 to 99"),
    (lambda: Board(snakes={10**30: 5}), "1.0000e+30 -> 5 starts off", "larger size"),
    (lambda: Board(snakes=np.array([[1e30, 5]])), "1e+30 -> 5.0 starts off", "larger size"),
    (lambda: Board(ladders={2.5: 9}), "2.5 -> 9", "whole numbers"),
    (lambda: Board(ladders={"2": 9}), "'2' -> 9", "whole numbers"),
    (lambda: Board(ladders={True: 9}), "True -> 9", "whole numbers"),
    (lambda: Board(ladders=np.array([[2, np.nan]])), "nan", "whole numbers"),
    (lambda: Board(ladders=pd.DataFrame({"start": [2], "end": [pd.NA]})), "<NA>", "whole"),
    (lambda: Board(ladders=pd.DataFrame({"a": [2], "b": [9]})), "['a', 'b']", "'start' and 'end'"),
    (lambda: Board(ladders=[1, 38]), "[1, 38]", "pairs"),
    (lambda: Board(ladders=[(1, 38), (4,)]), "(4,)", "pairs"),
    (lambda: Board(ladders=9), "9", "mapping"),
    (lambda: Board(0), "size is 0", "from 1 up"),
    (lambda: Board(10.5), "size is 10.5", "whole"),
    (lambda: Board("classic"), "size is 'classic'", "whole"),
    (lambda: Board(start=100), "start is 100", "0 to 99"),
    (lambda: Board(start=-1), "start is -1", "from 0 up"),
    (lambda: Board(die=0), "sides is 0", "from 1 up"),
    (lambda: Board(die="six"), "'six'", "number of sides"),
    (lambda: Board(die="2d6+1"), "2d6+1", "mapping"),
    (lambda: Board(die={1: -1, 2: 3}), "face 1 has weight -1", "from 0 up"),
    (lambda: Board(die={1: float("nan")}), "weight nan", "finite"),
    (lambda: Board(die={1: float("inf")}), "weight inf", "finite"),
    (lambda: Board(die={1: 0, 2: 0.0}), "every weight", "positive"),
    (lambda: Board(die={}), "every weight", "positive"),
    (lambda: Board(die={1.5: 1}), "is 1.5", "whole number"),
    (lambda: Board(die={10**10: 1}), "10,000,000,000", "lower it"),
    (lambda: Board(die={1: 1, 2: 1e-310}), "face 2", "raise its weight"),
    (lambda: Die((1, 2), (1, 2, 3)), "[1, 2]", "one weight for each face"),
    (lambda: Die.weighted({1, 2}), "{1, 2}", "give a list"),
    (lambda: Board(overshoot="wrap"), "'wrap'", "'clamp', 'exact', 'bounce'"),
    (lambda: Board(overshoot=lambda s, r, n: s + r), "returned 101", "0 to 100"),
    (lambda: Board(overshoot=lambda s, r, n: None), "returned None", "whole square"),
    (lambda: Board(overshoot=lambda s: s), "TypeError", "(square, roll, size)"),
    (lambda: Board.preset("deluxe"), "'deluxe'", "'classic', 'classic-48', 'reddit'"),
    (lambda: Board.classic(dice=2), "'dice'", "die"),
    (lambda: Board.classic(capture=True).replace(swap=True), "capture=True and swap", "to False"),
    (lambda: Board.classic(jumps={}, snakes={}), "jumps", "one or the other"),
    (lambda: Board(rules={"capture": True}), "{'capture': True}", "HouseRules"),
    (lambda: Board(rules=HouseRules(roll_again_on=7)), "roll_again_on names face 7", "among"),
    (lambda: Board(rules=HouseRules(enter_on=(0, 6))), "enter_on names face 0", "among"),
    (lambda: HouseRules(streak_limit=3), "streak_limit=3", "roll_again_on"),
    (lambda: HouseRules(roll_again_on=6, streak_limit=0), "streak_limit is 0", "from 1 up"),
    (lambda: HouseRules(streak_penalty="jail"), "'jail'", "'restart', 'forfeit', 'cancel'"),
    (lambda: HouseRules(capture="no"), "capture is 'no'", "True or False"),
    (lambda: Board(die=2, rules=HouseRules(roll_again_on=(1, 2))), "never end", "streak_limit"),
    (
        lambda: Board.from_jumps({2: 3, 3: 12, 12: 25, 25: 3}, rules=CHAINED),
        "12 -> 25 -> 3",
        "chain_jumps=False",
    ),
    (lambda: Board.from_jumps({3: 9, 9: 3}, rules=CHAINED), "3 -> 9 -> 3", "remove one"),
    (lambda: Board().summary(players=3, starts=[0, 0]), "players=3", "each player"),
    (lambda: Board().summary(players=1, starts=[0, 0]), "players=1", "each player"),
    (lambda: Board().win_probabilities(2, starts=[0, 0, 0]), "players=2", "each player"),
    (lambda: Board().summary(starts=[]), "starts=[]", "each player"),
    (lambda: Board().summary(starts=[0, 100]), "is 100", "0 to 99"),
    (lambda: Board().simulate(1, players=0), "players is 0", "from 1 up"),
    (lambda: Board().play([3, 7]), "cannot roll 7", "among"),
    (lambda: Board.random(10), "9 ladders and 10 snakes", "fewer"),
    (lambda: Board.random(31, die={2: 1}, overshoot="exact", ladders=0, snakes=0), "trap", "die"),
]


@pytest.mark.parametrize(("make", "value", "cure"), FAULTS, ids=[fault[1] for fault in FAULTS])
def test_a_fault_is_named_with_its_cure(make, value, cure):
    with pytest.raises(sl.BoardError, match=re.escape(value)) as caught:
        make()
    assert cure in str(caught.value)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda b: b.exact_distribution(-1), "max_turns is -1"),
        (lambda b: b.exact_distribution(tol=0), "tol is 0"),
        (lambda b: b.quantiles(50), "q is 50"),
        (lambda b: b.quantiles([float("nan")]), "q is nan"),
        (lambda b: b.count_distribution("turns"), "exact_distribution"),
        (lambda b: b.transition_matrix(1.5), "turns is 1.5"),
        (lambda b: b.reach_probability(101), "target has 101"),
        (lambda b: b.reach_probability([]), "target is empty"),
        (lambda b: b.reach_probability(5, avoid=[5]), "square 5 is both"),
        (lambda b: b.simulate(-1), "games is -1"),
        (lambda b: b.simulate(True), "games is True"),
        (lambda b: b.simulate(9, seed=-1), "seed is -1"),
        (lambda b: b.simulate(9, seed="one"), "seed is 'one'"),
        (lambda b: b.simulate(9, threads=0), "threads is 0"),
        (lambda b: b.simulate(9, max_turns=0), "max_turns is 0"),
        (lambda b: b.simulate(9, executor="dask"), "executor is 'dask'"),
        (lambda b: b.replay(0, seed=None), "attrs"),
    ],
)
def test_a_bad_argument_is_named(ask, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        ask(Board.classic())
