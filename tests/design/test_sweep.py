import io
from itertools import product

import pandas as pd
import pytest
from boards import wrap_around

import snakesladders as sl

BOARD = sl.Board(12, ladders={2: 9}, snakes={10: 3}, rules=sl.HouseRules(enter_on=2))


def test_each_row_is_the_summary_of_that_combination():
    values = {"die": range(2, 4), "capture": [False, True], "players": (1, 2), "overshoot": "exact"}
    table = sl.sweep(BOARD, until="last", **values)
    combinations = list(product([2, 3], [False, True], [1, 2], ["exact"]))
    assert (table.index.names, table.index.tolist()) == (list(values), combinations)
    for die, capture, players, overshoot in combinations:
        rules = sl.HouseRules(enter_on=2, capture=capture)
        board = BOARD.replace(die=die, overshoot=overshoot, rules=rules)
        expected = board.summary(players=players, until="last").iloc[0]
        assert table.loc[die, capture, players, overshoot].tolist() == expected.tolist()


def test_house_rules_are_laid_over_each_of_the_rules_swept():
    named = {"none": sl.HouseRules(), "sixes": sl.HouseRules(roll_again_on=6)}
    table = sl.sweep(BOARD, rules=named, shields=1, columns="mean_turns")
    both = BOARD.replace(rules=sl.HouseRules(roll_again_on=6, shields=1))
    assert table.loc[("sixes", 1), "mean_turns"] == both.summary()["mean_turns"].item()


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ({"size": iter([14, 12])}, [14, 12]),
        ({"die": [6, sl.Die.fair(3, count=2)]}, ["6", "Die.fair(3, count=2)"]),
        ({"die": {"d4": 4, "loaded": {1: 1, 2: 3}}}, ["d4", "loaded"]),
        ({"roll_again_on": [(), (5, 6)]}, ["()", "(5, 6)"]),
        ({"overshoot": ["exact", wrap_around]}, ["exact", "wrap_around"]),
        ({"ladders": {4: 8}}, ["{4: 8}"]),
        ({"jumps": [{}, {4: 8, 9: 1}]}, ["{}", "{4: 8, 9: 1}"]),
    ],
    ids=lambda case: str(case)[:12],
)
def test_any_value_gets_a_label_that_a_file_can_hold(values, labels):
    table = sl.sweep(BOARD, **values)
    assert (table.index.names, table.index.tolist()) == (list(values), labels)
    assert table["mean_turns"].is_unique
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(table.to_parquet())), table)


def test_no_values_give_no_rows():
    table = sl.sweep(BOARD, die=[], players=[1, 2])
    assert table.empty
    assert table.dtypes.equals(BOARD.summary().dtypes)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "nothing to sweep"),
        ({"dice": [4]}, "no 'dice' to sweep; use size, ladders"),
        ({"die": [4, 4]}, "two values with one label"),
        ({"overshoot": [lambda *_: 0, lambda *_: 1]}, "name them"),
        ({"size": [20, 5], "players": [1, 2]}, r"off the board(.|\n)*with .*'size': 5"),
        ({"players": [1, 0]}, "players is 0"),
        ({"rules": ["capture"], "shields": 1}, "rules is 'capture'"),
        ({"die": [6, 4], "roll_again_on": [6, 3]}, r"never shows(.|\n)*board \(4, 6\)"),
        ({"size": range(10**12)}, "past the limit"),
        ({"size": range(10**5), "start": range(10**5)}, "past the limit"),
    ],
    ids=lambda case: str(case)[:20],
)
def test_a_bad_value_is_named(values, message):
    with pytest.raises(ValueError, match=message):
        sl.sweep(BOARD, **values)
