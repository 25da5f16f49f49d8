import hashlib
import pickle
from collections import Counter

import numpy as np
import pytest
from boards import first_option, wrap_around
from scipy import stats

import snakesladders as sl
from snakesladders.design.batch_moments import BatchSolver
from snakesladders.rules import random_jumps

SPREAD = ["finish_probability", "mean_turns", "var_turns", "std_turns"]
SMALL = {"size": 30, "ladders": 3, "snakes": 4, "seed": 1}
SPECIALS = {4: sl.MissTurn(), 9: sl.Chance({9: 1, 20: 1}), 15: sl.RollAgain(), 22: sl.Shield()}


def singly(count, seed, **options):
    return [sl.Board.random(**options, seed=seed + number) for number in range(count)]


either_way = pytest.mark.parametrize("draw", [singly, sl.random_boards])


def test_seeded_boards_are_the_same_in_every_release():
    sequences = [
        sl.random_boards(10**18, seed=1)[10**17 :: 10**17],
        sl.random_boards(20, **SMALL, die=2, max_span=2, start=3),
        sl.random_boards(10, **SMALL, goal=27, overshoot="bounce", squares=SPECIALS),
    ]
    jumps = [dict(board.jumps) for boards in sequences for board in boards]
    assert hashlib.sha256(repr(jumps).encode()).hexdigest()[:16] == "240ffddca2189ffa"


def test_a_board_does_not_depend_on_the_count_or_the_slice():
    few, many = sl.random_boards(12, **SMALL), sl.random_boards(10**9, **SMALL)
    boards = list(few)
    assert len(set(boards)) == 12
    assert boards == list(many[:12]) == list(pickle.loads(pickle.dumps(few)))
    assert (list(many[11:2:-2][1:]), few[-1], few[np.int8(3)]) == (
        boards[9:2:-2],
        boards[11],
        boards[3],
    )
    with pytest.raises(IndexError, match="no board 12 among 12"):
        few[12]


def test_a_fresh_seed_is_kept_so_that_the_boards_can_be_drawn_again():
    boards = sl.random_boards(3)
    assert boards[2] == sl.random_boards(3, seed=boards.seed)[2] != sl.random_boards(3)[2]
    assert repr(boards).startswith("<3 random boards: size=100, ladders=9, snakes=10, seed=")


def test_plain_and_compiled_code_draw_alike(monkeypatch):
    boards, drawn = sl.random_boards(50, **SMALL, max_span=2), []
    for form in (random_jumps._place.plain, random_jumps._place.compiled):
        monkeypatch.setattr(random_jumps._place, "for_next_job", lambda _, form=form: form)
        drawn.append(boards.jumps(np.arange(50), 0))
    np.testing.assert_array_equal(*drawn)


def test_every_placement_is_as_likely_as_the_rule_says():
    boards = sl.random_boards(20_000, size=5, ladders=1, snakes=1, seed=1)
    seen = Counter(map(tuple, boards.jumps(np.arange(20_000), 0).reshape(-1, 4).tolist()))
    expected = {}
    for foot, head in ((a, b) for a in range(1, 5) for b in range(1, 5) if a != b):
        tops, tails = set(range(foot + 1, 6)) - {head}, set(range(head)) - {foot}
        chance = 1 / 12 / len(tops) / len(tails)
        expected |= {(foot, top, head, tail): chance for top in tops for tail in tails}
    assert seen.keys() == expected.keys()
    counts = [seen[placement] for placement in expected]
    assert stats.chisquare(counts, 20_000 * np.array([*expected.values()])).pvalue > 0.001


@either_way
def test_a_prison_is_not_taken_for_a_trap_that_the_jumps_made(draw):
    boards = draw(2, size=12, ladders=1, snakes=2, seed=1, squares={5: sl.Prison()})
    found = sl.compare_boards(boards, players=2, columns="finish_probability")
    assert found["finish_probability"].tolist() == [1, 1]


@either_way
def test_jumps_keep_off_the_start_the_goal_and_special_squares(draw):
    fields = {"goal": 27, "overshoot": "bounce", "squares": SPECIALS, "start": 2}
    for board in draw(25, **SMALL, **fields):
        assert board == sl.Board.from_jumps(board.jumps, 30, **fields)
        assert (len(board.ladders), len(board.snakes)) == (3, 4)
        assert not board.jumps.keys() & {2, 27, *SPECIALS}
        assert not set(board.jumps.values()) & {27, *SPECIALS, *board.jumps}


@either_way
@pytest.mark.parametrize(
    "fields",
    [
        {"die": 2},
        {"die": 2, "max_span": 1, "rules": sl.HouseRules(chain_jumps=True)},
        {"die": sl.Choice({"coin": 2, "d6": 6}), "strategy": first_option},
        {"die": 2, "squares": dict.fromkeys(range(5, 25, 2), sl.RollAgain())},
    ],
    ids=["traps", "cycles", "traps under a strategy", "endless turns"],
)
def test_a_board_that_may_never_end_is_drawn_again(draw, fields):
    for board in draw(10, **SMALL, **fields):
        assert board.expected_turns().loc[0, "finish_probability"] == 1


@either_way
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"snakes": 23, "squares": SPECIALS}, "do not fit the 25 squares"),
        ({"ladders": 0, "die": 1}, "each of 100 random boards could trap.*fewer than 4 snakes"),
        ({"max_span": 0}, "max_span is 0"),
        ({"squares": {31: sl.Shield()}}, "off the board"),
        ({"dice": 2}, "no field 'dice'"),
    ],
    ids=str,
)
def test_a_bad_request_is_named(draw, options, message):
    with pytest.raises(sl.BoardError, match=message):
        draw(1, **SMALL | options)


QUICK = {
    "the usual": {"size": 100, "ladders": 9, "snakes": 10},
    "no jumps": {"ladders": 0, "snakes": 0},
    "an exact finish": {"overshoot": "exact", "start": 5},
    "jumps that end on jumps": {"ladders": 12, "snakes": 8, "max_span": 2, "overshoot": "bounce"},
    "many traps": {"die": 2, "ladders": 4, "snakes": 6},
    "backward faces": {"die": {-2: 1, 0: 1, 1: 2, 5: 3}, "overshoot": wrap_around},
    "an early goal": {"goal": 25, "overshoot": "bounce"},
    "held pieces": {"rules": sl.HouseRules(enter_on=6), "squares": {7: sl.Hold((1, 2))}},
    "huge means": {"die": {-1: 10**3, 1: 1, 2: 1}, "ladders": 0},
    "means too huge": {"die": {-1: 10**8, 1: 1, 2: 1}, "ladders": 0},
    "no spread": {"die": 1, "snakes": 0},
    "hardly any spread": {"die": {1: 10**12, 2: 1}, "snakes": 0},
}
ONE_BY_ONE = {
    "rolling again": {"rules": sl.HouseRules(roll_again_on=6)},
    "a forfeit": {"rules": sl.HouseRules((6,), 1, "forfeit"), "max_span": 1},
    "chains": {"rules": sl.HouseRules(chain_jumps=True), "max_span": 1},
    "shields": {"rules": sl.HouseRules(shields=1)},
    "a chance": {"squares": {9: sl.Chance({9: 1, 20: 1})}},
    "rerolls": {"overshoot": "reroll"},
    "optional ladders": {"rules": sl.HouseRules(optional_ladders=True)},
}


@pytest.mark.parametrize("name", QUICK | ONE_BY_ONE)
def test_each_row_is_that_of_the_board_itself(name):
    options, quick = SMALL | (QUICK | ONE_BY_ONE)[name], name in QUICK
    boards = sl.random_boards(19 if quick else 3, **options)
    assert (BatchSolver.of(boards) is not None) == quick
    table = sl.compare_boards(boards, columns=SPREAD, threads=1)
    expected = sl.compare_boards(list(boards), columns=SPREAD, threads=1)
    assert table.index.equals(expected.index)
    assert table.attrs["error_bound"] < 1e-9
    bound = table.attrs["error_bound"] + expected.attrs["error_bound"]
    np.testing.assert_allclose(table, expected, rtol=bound)


def test_a_huge_mean_keeps_its_digits_on_the_quick_route():
    boards = sl.random_boards(3, **SMALL | QUICK["huge means"])
    means, bound = BatchSolver.of(boards).solve(boards, ("mean_turns",))
    exact = [float(board.expected_turns(rational=True).loc[0, "mean_turns"]) for board in boards]
    assert min(exact) > 1e19
    np.testing.assert_allclose(means[:, 0], exact, rtol=bound)


def test_a_slice_has_the_same_rows_to_the_last_bit():
    boards = sl.random_boards(300, **SMALL, die=3)
    whole, part = (sl.compare_boards(each, columns=SPREAD) for each in (boards, boards[250:3:-7]))
    np.testing.assert_array_equal(whole[250:3:-7], part)


def test_the_quick_route_makes_no_boards(monkeypatch):
    boards = sl.random_boards(5000, **SMALL)
    monkeypatch.delattr(sl.Board, "replace")
    assert sl.compare_boards(boards, columns=SPREAD).notna().all(axis=None)


def test_too_many_boards_are_refused_and_none_give_no_rows():
    with pytest.raises(sl.LimitError, match="compare a slice"):
        sl.compare_boards(sl.random_boards(10**12))
    with pytest.raises(sl.LimitError, match="random boards"):
        sl.random_boards(10**30)
    assert sl.compare_boards(sl.random_boards(0), columns="mean_turns").shape == (0, 1)
