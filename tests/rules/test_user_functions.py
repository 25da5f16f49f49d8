"""A board keeps its functions' answers, whatever becomes of the functions."""

import copy
import dataclasses
import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest
from boards import leap_or_slip

import snakesladders as sl

DICE = sl.Choice({"d2": 2, "d4": 4})
FIELDS = ["move", "overshoot", "strategy"]


def fields_with(field, setting):
    """Fields whose function reads ``setting["k"]`` whenever it is asked."""
    functions = {
        "move": lambda square, roll, size: min(square + roll * setting["k"], size),
        "overshoot": lambda square, roll, size: [(0, setting["k"]), (size, 1)],
        "strategy": lambda square, options: options[setting["k"] - 1],
    }
    return {"die": DICE if field == "strategy" else 4, field: functions[field]}


def board_with(field, setting):
    return sl.Board(12, jumps={2: 9, 10: 3}, **fields_with(field, setting))


def stale_and_steady(field):
    """A board whose function has changed since it was made, and one whose function has not."""
    setting = {"k": 1}
    stale = board_with(field, setting)
    setting["k"] = 2
    assert board_with(field, setting) != stale
    return stale, board_with(field, {"k": 1})


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize(
    "twin_of",
    [
        copy.copy,
        copy.deepcopy,
        dataclasses.replace,
        lambda board: pickle.loads(pickle.dumps(board)),
        lambda board: board.replace(start=0),
        lambda board: board.replace(die=2).replace(die=board.die),
    ],
)
def test_a_copy_is_the_same_game(field, twin_of):
    stale, steady = stale_and_steady(field)
    twin = twin_of(stale)
    assert (twin, hash(twin)) == (steady, hash(steady))
    assert twin.summary().equals(steady.summary())


@pytest.mark.parametrize("field", FIELDS)
def test_what_ifs_use_the_answers_that_were_kept(field):
    stale, steady = stale_and_steady(field)
    for ask in sl.Board.jump_stats, sl.Board.jump_effects, lambda b: sl.sweep(b, start=[0, 1]):
        assert ask(stale).equals(ask(steady))
    assert (stale.roll_matrix() != steady.roll_matrix()).nnz == 0
    question = (11, DICE.options) if field == "strategy" else (11, 2, 12)
    assert getattr(stale, field)(*question) == fields_with(field, {"k": 1})[field](*question)


@pytest.mark.parametrize("field", FIELDS)
def test_new_answers_are_taken_only_if_the_old_ones_still_hold(field):
    stale, steady = stale_and_steady(field)
    with pytest.raises(sl.BoardError, match=rf"{field} function <lambda> has changed.*k=k"):
        stale.replace(size=15)
    larger = sl.Board(15, jumps=steady.jumps, **fields_with(field, {"k": 1}))
    assert steady.replace(size=15) == pickle.loads(pickle.dumps(steady)).replace(size=15) == larger


def test_random_boards_notice_a_strategy_that_has_changed():
    setting, optional = {"k": 0}, sl.HouseRules(optional_ladders=True)
    boards = sl.random_boards(
        5, seed=1, rules=optional, strategy=lambda _, ends: ends[setting["k"]]
    )
    setting["k"] = 1
    with pytest.raises(sl.BoardError, match="has changed"):
        boards[3]


def test_another_process_gets_the_same_games():
    stale, steady = zip(*map(stale_and_steady, FIELDS), strict=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert sl.compare_boards(stale, executor=pool).equals(sl.compare_boards(steady))
        swept = sl.sweep(steady[0], die=[4, 6], executor=pool)
    assert swept.equals(sl.sweep(steady[0], die=[4, 6]))


def test_a_board_whose_function_cannot_be_pickled_opens_whole():
    lock = threading.Lock()
    board = sl.Board(9, move=lambda square, roll, size: 0 if lock.locked() else size)
    loaded = pickle.loads(pickle.dumps(board))
    assert loaded == board
    assert loaded.replace(start=3).summary()["mean_turns"].item() == pytest.approx(1)
    with pytest.raises(sl.BoardError, match=r"did not survive pickling.*replace\(move="):
        loaded.replace(die=8)


@pytest.mark.parametrize("field", FIELDS)
def test_a_pickle_opens_with_its_answers_under_another_python(field, monkeypatch):
    board = board_with(field, {"k": 1})
    with monkeypatch.context() as patch:
        patch.setattr(sys.implementation, "cache_tag", "cpython-27")
        stored = pickle.dumps(board)
    loaded = pickle.loads(stored)
    assert loaded == board
    assert loaded.jump_stats().equals(board.jump_stats())
    with pytest.raises(sl.BoardError, match="did not survive pickling"):
        loaded.replace(size=15)


def test_a_function_may_refer_to_its_own_board():
    board = sl.Board(9)
    board = board.replace(move=lambda *_: board.size, overshoot=lambda *_: board.start)
    assert pickle.loads(pickle.dumps(board)).replace(die=8) == board.replace(die=8)


def opened_as_released(board, move, monkeypatch):
    """`board` from a pickle that holds `move` alone, without its answers."""
    as_released = board.__getstate__() | {"move": move}
    with monkeypatch.context() as patch:
        patch.setattr(sl.Board, "__getstate__", lambda _: as_released)
        return pickle.loads(pickle.dumps(board))


def test_a_pickle_that_holds_a_bare_function_is_asked_when_it_is_opened(monkeypatch):
    board = sl.Board(30, move=leap_or_slip)
    loaded = opened_as_released(board, leap_or_slip, monkeypatch)
    assert (loaded, hash(loaded)) == (board, hash(board))
    assert loaded.move == leap_or_slip


def win_one_time_in_four(roll, square, size):
    return {size: 0.1, 0: 0.3}


def test_a_pickle_opens_with_a_function_that_a_new_board_would_refuse(monkeypatch):
    loaded = opened_as_released(sl.Board(9), win_one_time_in_four, monkeypatch)
    for board in loaded, loaded.replace(die=8), pickle.loads(pickle.dumps(loaded)):
        assert board.summary()["mean_turns"].item() == pytest.approx(4)


def remembering_its_last_call(field):
    last = [None]

    def two_sixes_running(square, roll, size):
        again, last[0] = roll == last[0] == 6, roll
        return 0 if again else min(square + roll, size)

    def low_after_a_higher_square(square, options):
        before, last[0] = last[0] or 0, square
        return options[before == square - 1]

    return low_after_a_higher_square if field == "strategy" else two_sixes_running


@pytest.mark.parametrize("field", FIELDS)
def test_a_function_that_remembers_its_last_call_is_refused(field):
    die = DICE if field == "strategy" else 6
    with pytest.raises(sl.BoardError, match=r"gave different answers.*step function"):
        sl.Board.classic(die=die, **{field: remembering_its_last_call(field)})


def test_the_weights_of_outcomes_that_coincide_add_up():
    board = sl.Board(30, move=lambda s, r, n: [(min(s + r, n), 3), (min(s + 2 * r, n), 2), (0, 1)])
    assert board.summary()["mean_turns"].item() == pytest.approx(13.603969041, abs=1e-9)


@pytest.mark.parametrize(
    "fields",
    [
        {"move": lambda s, r, n: {min(s + r, n): 3, min(s + 2 * r, n): 2, 0: 1}},
        {"move": lambda s, r, n: {min(s + r, n): 0.5, min(s + 2 * r, n): 0.3, 0: 0.2}},
        {"overshoot": lambda s, r, n: {s: 1, 2 * n - s - r: 1, 0: 1}},
    ],
)
def test_a_mapping_that_has_lost_a_weight_is_refused(fields):
    with pytest.raises(sl.BoardError, match=r"keeps only one of.*list of pairs"):
        sl.Board(30, **fields)


def test_pairs_that_leave_out_an_outcome_are_refused():
    with pytest.raises(sl.BoardError, match="for every outcome"):
        sl.Board(30, move=lambda square, roll, size: [(size, 0.3)])


LAST_ROLL = [None]


def two_sixes_running(square, roll, size):
    again, LAST_ROLL[0] = roll == LAST_ROLL[0] == 6, roll
    return 0 if again else None


def test_a_pickle_with_a_function_that_keeps_state_opens_but_is_not_answered(monkeypatch):
    loaded = opened_as_released(sl.Board.classic(), two_sixes_running, monkeypatch)
    assert loaded.replace(move=None) == sl.Board.classic()
    with pytest.raises(sl.BoardError, match="step function"):
        loaded.summary()
