import _thread
import io
import threading
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from boards import wrap_around

import snakesladders as sl
from snakesladders._util.progress import progress_bar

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


def test_another_librarys_frame_is_one_value_as_that_of_pandas_is():
    jumps = pd.DataFrame({"start": [4, 9], "end": [8, 1]})
    for given in pa.table(jumps), [pa.table(jumps)]:
        pd.testing.assert_frame_equal(sl.sweep(BOARD, jumps=given), sl.sweep(BOARD, jumps=jumps))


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
        ({"size": [20, 5], "players": [1, 2]}, r"off the board(.|\n)*with size=5, players=1"),
        (
            {"starts": [0, 5, 8], "die": [4, 6]},
            r"line-ups.*\[\[0, 5, 8\]\].*\[\[0\], \[5\], \[8\]\]",
        ),
        ({"starts": range(3)}, "list of line-ups"),
        ({"starts": [[0, 5], [0, 50]]}, r"starts is 50(.|\n)*with starts=\[0, 50\]"),
        ({"starts": [[0, 5]], "players": [2, 3]}, "one square for each player"),
        ({"players": [1, 0]}, "players is 0"),
        ({"rules": ["capture"], "shields": 1}, "rules is 'capture'"),
        ({"die": [6, 4], "roll_again_on": [6, 3]}, r"never shows(.|\n)*die=4, roll_again_on=6"),
        ({"capture": [False, True], "swap": [False, True]}, "capture=True and swap=True.*keep one"),
        ({"bump": [False, True]}, "bump is True.*bump=3"),
        ({"roll_again_after": ["ladder", 6]}, "roll_again_after is 6"),
        ({"players": [3, 2], "until": [1, 3]}, "until is 3, in a game of 2 players"),
        ({"die": [4, [1, 2, 3]]}, "could be faces or weights"),
        ({"die": [4, 6], "columns": "first_player_wins"}, "give players=2"),
        ({"capture": True, "players": [2, 30]}, "simulate"),
        ({"size": range(10**12)}, "past the limit"),
        ({"size": range(10**5), "start": range(10**5)}, "past the limit"),
    ],
    ids=lambda case: str(case)[:20],
)
def test_a_bad_value_is_named_before_any_game_is_solved(values, message, monkeypatch):
    monkeypatch.delattr("snakesladders.design.comparing.summary_row")
    with pytest.raises(ValueError, match=message):
        sl.sweep(BOARD, **values)


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("swap", [False, True]),
        ("block", [False, True]),
        ("bump", [0, 1, 3]),
        ("roll_again_after", ["ladder", "snake"]),
    ],
)
def test_each_rule_of_meeting_or_rolling_again_can_be_varied(rule, values):
    table = sl.sweep(BOARD, players=2, **{rule: values}, columns=["first_player_wins", "std_turns"])
    for value in values:
        board = BOARD.replace(rules=sl.HouseRules(enter_on=2, **{rule: value}))
        wins, summary = board.win_probabilities(2)["probability"], board.summary(players=2)
        assert table.loc[2, value].tolist() == [wins[1], summary["std_turns"].item()]


@pytest.mark.parametrize(
    ("make", "labels"),
    [
        (list, ["[0, 5]", "[5, 0]"]),
        (np.array, ["[0, 5]", "[5, 0]"]),
        (lambda line_ups: map(iter, line_ups), ["[0, 5]", "[5, 0]"]),
        (lambda line_ups: dict(zip("ab", line_ups, strict=True)), ["a", "b"]),
    ],
)
def test_line_ups_can_be_varied(make, labels):
    line_ups = [[0, 5], [5, 0]]
    wins = sl.sweep(BOARD, starts=make(line_ups), die=[4], columns="first_player_wins")
    assert (wins.index.names, wins.loc[4].index.tolist()) == (["die", "starts"], labels)
    expected = [BOARD.replace(die=4).win_probabilities(starts=each).iloc[0, 0] for each in line_ups]
    assert wins["first_player_wins"].tolist() == expected


@pytest.mark.parametrize("starts", [5, [5], {1: 0, 2: 5}, pd.Series({1: 0, 2: 5})], ids=repr)
def test_starts_that_can_only_be_one_line_up_hold_for_every_game(starts):
    means = sl.sweep(BOARD, starts=starts, die=[4, 6])["mean_turns"]
    assert means[6] == BOARD.summary(starts=starts)["mean_turns"].item()


def test_how_many_must_finish_can_be_varied():
    means = sl.sweep(BOARD, until=[1, 2, 3], players=3)["mean_turns"]
    assert means.index.names == ["players", "until"]
    expected = [
        BOARD.summary(players=3, until=k)["mean_turns"].item() for k in ("first", 2, "last")
    ]
    assert means.tolist() == expected


@pytest.mark.parametrize(
    ("board", "values"),
    [
        (BOARD.replace(move=wrap_around, goal=11), {"overshoot": ["exact", "bounce"]}),
        (BOARD, {"capture": [False, True], "die": [4, 6]}),
        (BOARD, {"strategy": ["fastest", "to_win"]}),
        (BOARD, {"move": {str(k): lambda at, roll, n: min(at + roll * k, n) for k in (1, 2)}}),  # noqa: B023
    ],
)
def test_a_keyword_that_changes_nothing_is_pointed_out(board, values):
    with pytest.warns(sl.NoEffectWarning, match=f"every value of {next(iter(values))} ") as caught:
        sl.sweep(board, **values)
    assert len(caught) == 1


def test_games_that_share_a_whole_number_are_not_taken_for_the_same():
    table = sl.sweep(BOARD, die=[4, 6], columns="finish_probability")
    assert table["finish_probability"].tolist() == [1, 1]


def test_ctrl_c_stops_the_game_that_is_being_solved(monkeypatch):
    stopped, test_is_over = threading.Event(), threading.Event()

    def endless_solve(*_):
        try:
            _thread.interrupt_main()
            with progress_bar(None, "steps", False) as advance:
                while not test_is_over.wait(0.01):
                    advance(1)
        finally:
            stopped.set()

    monkeypatch.setattr("snakesladders.design.comparing.summary_row", endless_solve)
    try:
        with pytest.raises(KeyboardInterrupt):
            sl.sweep(BOARD, die=[4], threads=1)
        assert stopped.wait(10)
    finally:
        test_is_over.set()
