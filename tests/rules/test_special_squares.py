"""Special squares, choices and rule functions as values, and the boards that they cannot make."""

import itertools
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from boards import leap_or_slip, option_by_square

import snakesladders as sl
from snakesladders import Board, Chance, Choice, Hold, HouseRules, MissTurn, RollAgain, Shield

DICE = Choice({"d4": 4, "d6": 6})
OPTIONAL = HouseRules(optional_ladders=True)


def endless_if_chosen():
    return Board(9, die=Choice({"on": 6, "step": 1}), snakes={5: 4}, squares={4: RollAgain()})


def endless_if_blocked():
    """From 3 a two is rolled again. So is a one, which a piece on square 1 would block."""
    rules = HouseRules(roll_again_on=1, block=True)
    return Board(4, die=2, overshoot="reroll", goal=2, snakes={4: 1}, rules=rules)


FAULTS = [  # The mistake, how the message names it, and its cure.
    (lambda: Board(ladders={5: 9}, squares={5: Shield()}), "square 5 holds both", "keep one"),
    (lambda: Board(squares={100: MissTurn()}), "square 100, the goal", "move it"),
    (lambda: Board(goal=68, squares={68: Shield()}), "square 68, the goal", "move it"),
    (lambda: Board(goal=68, snakes={68: 2}), "68 -> 2 starts on the goal", "another square"),
    (lambda: Board(squares={101: Shield()}), "square 101, off the board", "larger size"),
    (lambda: Board(squares={-1: Shield()}), "square -1, off the board", "from 0 to 100"),
    (lambda: Board(squares={2.5: Shield()}), "2.5", "whole square"),
    (lambda: Board(squares={5: Shield}), "square 5 holds the class", "sl.Shield(...)"),
    (lambda: Board(squares={5: 20}), "square 5 holds 20", "ladders or snakes"),
    (lambda: Board(squares={5: np.arange(2)}), "square 5 holds", "sl.Chance"),
    (lambda: Board(squares=30), "squares is 30", "size"),
    (lambda: Board(squares={5: Chance({101: 1})}), "square 5 leads off", "from 0 to 100"),
    (lambda: Board(squares={5: Choice([7, 101])}), "square 5 leads off", "from 0 to 100"),
    (lambda: Board(squares={5: DICE}), "square 5 holds a Choice of dice", "board's die"),
    (lambda: Board(squares={5: Hold(until=7)}), "Hold on square 5 names face 7", "choose among"),
    (lambda: Hold(3), "a face or a number of turns", "until=3"),
    (lambda: Chance({30: 0, 44: 0}), "[30, 44]", "positive weight"),
    (lambda: Chance({30: -1}), "square 30 has weight -1", "from 0 up"),
    (lambda: Chance([30, 44]), "[30, 44]", "{square: weight}"),
    (lambda: Choice([]), "[]", "one or more"),
    (lambda: Choice([4, 4]), "[4, 4]", "each once"),
    (lambda: Choice({None: 6}), "named None", "text"),
    (lambda: Board(die=Choice([4, 6])), "Choice([4, 6])", "name each die"),
    (lambda: MissTurn(0), "is 0", "from 1 up"),
    (lambda: Hold(()), "no face", "until="),
    (lambda: Board(goal=101), "goal is 101", "from 1 to 100"),
    (lambda: Board(goal=68, start=68), "start is 68", "other than the goal"),
    (lambda: Board(100, goal=68).summary(starts=[68]), "is 68", "other than the goal"),
    (lambda: Board(rules=HouseRules("doubles")), "Die.fair(6)", "count=2"),
    (lambda: Board(die=sl.Die.fair(6, 3), rules=HouseRules("doubles")), "count=3", "count=2"),
    (lambda: HouseRules(capture=True, bump=2), "capture=True and bump=2", "keep one"),
    (lambda: HouseRules(swap=True, block=True), "swap=True and block=True", "keep one"),
    (lambda: HouseRules(bump=True), "bump is True", "bump=3"),
    (lambda: HouseRules(bump=-1), "bump is -1", "bump=3"),
    (lambda: HouseRules(block="no"), "block is 'no'", "True or False"),
    (lambda: HouseRules(roll_again_after=6), "roll_again_after is 6", "roll_again_on"),
    (lambda: HouseRules("triples"), "'triples'", "'doubles'"),
    (lambda: HouseRules(shields=True), "shields is True", "whole number"),
    (lambda: Board(rules=HouseRules(6, 3, 100)), "square 100", "other than the goal"),
    (lambda: Board(die=1, snakes={8: 7}, squares={7: RollAgain()}), "7 could never end", "move a"),
    (endless_if_chosen, "square 4 could never end", "RollAgain"),
    (endless_if_blocked, "square 3 could never end", "roll_again_on"),
    (lambda: Board(move=3), "move is 3", "function"),
    (lambda: Board(move=lambda square, roll: 0), "roll of 1 from square 0", "(square, roll, size)"),
    (lambda: Board(move=lambda *_: 101), "returned 101", "from 0 to 100"),
    (lambda: Board(move=lambda *_: {3: 0}), "from square 0", "positive weight"),
    (lambda: Board(overshoot=lambda *_: {101: 1}), "from square 99", "from 0 to 100"),
    (lambda: Board(overshoot=lambda *_: None), "returned None", "whole square"),
    (lambda: Board(strategy="best"), "'best'", "'fastest', 'to_win'"),
    (lambda: Board(die=DICE, strategy=lambda *_: "d8"), "square 0", "('d4', 'd6')"),
    (lambda: Board(die=DICE, strategy=lambda *_: 1 / 0), "ZeroDivisionError", "('d4', 'd6')"),
    (lambda: Board.classic(rules=OPTIONAL, strategy=lambda *_: True), "square 1,", "(38, 1)"),
    (lambda: Board(die=[1, 1e-200], squares={1: Chance({2: 1, 3: 1e-200})}), "1e-300", "raise"),
]


@pytest.mark.parametrize(("make", "fault", "cure"), FAULTS, ids=[fault for _, fault, _ in FAULTS])
def test_a_fault_is_named_with_its_cure(make, fault, cure):
    with pytest.raises(sl.BoardError) as caught:
        make()
    assert fault in str(caught.value)
    assert cure in str(caught.value)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("field", ["overshoot", "move", "strategy"])
def test_a_random_function_is_refused_though_it_seldom_differs_and_has_few_questions(field, seed):
    rng = random.Random(seed)

    def mostly_the_same(square, second, *size):
        return (square, *size)[rng.random() < 0.02] if size else second[rng.random() < 0.02]

    with pytest.raises(sl.BoardError, match=r"different answers.*must not be random"):
        Board(2, die=Choice({"a": 2, "b": 1}), **{field: mostly_the_same})


def test_a_function_that_keeps_state_is_refused():
    calls = itertools.count()
    with pytest.raises(sl.BoardError, match="different answers"):
        Board(1000, move=lambda *_: next(calls) % 7)


def test_a_turn_that_only_a_square_can_end_is_allowed():
    board = Board(3, die=1, rules=HouseRules(roll_again_on=1), squares={2: MissTurn()})
    assert board.summary()[["mean_turns", "mean_rolls"]].iloc[0].tolist() == [3, 3]


def test_a_long_run_of_roll_again_squares_is_one_turn():
    board = Board(3000, die=1, squares=dict.fromkeys(range(1, 3000), RollAgain()))
    assert board.expected_turns()["mean_turns"][0] == 1


def test_a_board_with_every_field_is_a_hashable_picklable_value():
    squares = {9: Chance({9: 0.5, 20: 0.5}), 4: Hold(), 12: Choice([13, 2]), 15: MissTurn(2)}
    fields = {"goal": 28, "die": DICE, "move": leap_or_slip, "strategy": option_by_square}
    board = Board(30, snakes={30: 1}, squares=squares, **fields)
    assert board.squares == squares
    assert list(board.squares) == [4, 9, 12, 15]
    squares[5] = Shield()
    assert board.squares | {5: Shield()} == squares
    for twin in (pickle.loads(pickle.dumps(board)), board.replace()):
        assert {board: "found"}[twin] == "found"
        assert twin.summary().equals(board.summary())
    assert board != board.replace(squares=squares)
    assert repr(board) == (
        "Board(size=30, 0 ladders, 1 snake, 4 special squares, "
        "die=Choice({'d4': Die.fair(4), 'd6': Die.fair(6)}), goal=28, move='leap_or_slip', "
        "strategy='option_by_square')"
    )


def test_equal_rules_are_equal_however_they_are_spelt():
    assert Chance({np.int8(4): 0.5, 2.0: Fraction(2, 2), 9: 0}) == Chance({2: 2, 4: 1})
    assert Board(9, squares={np.int64(3): Hold((6,))}) == Board(9, squares={3: Hold(until=[6.0])})
    assert Board(goal=100, squares={}, strategy=" Fastest") == Board()
    assert (
        Board(die=sl.Die([1, 3, 3])) == Board(die=np.array([0.5, 0, 1])) == Board(die={1: 1, 3: 2})
    )
    assert Choice({"a": 4, "b": 6}) != Choice({"b": 6, "a": 4})


def test_float_weights_are_shown_as_short_chances():
    assert repr(sl.Die.weighted([1 / 3, 2 / 7])) == "Die.weighted({1: 0.538462, 2: 0.461538})"
    assert repr(Chance({1: 0.25, 2: 0.75})) == "Chance({1: 1, 2: 3})"
