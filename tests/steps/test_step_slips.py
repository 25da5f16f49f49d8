"""A slip in a step function is refused, and a board keeps the function that it was given."""

import copy
import enum
import pickle
import random
import sys
import threading
import traceback
from collections import namedtuple
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from step_rules import GAMES, capture, small, usual

import snakesladders as sl

SETBACK = 3


def calls_random(piece):
    usual(piece)
    if piece.square == 13 and random.random() < 0.02:
        piece.square = 0


def calls_numpy(piece):
    piece.walk(np.random.default_rng().integers(1, 7))


def remembers_the_last_roll(piece, last=[None]):  # noqa: B006
    piece.walk(0 if piece.roll == last[0] == 6 else piece.roll)
    last[0] = piece.roll


def remembers_snakes(piece, bitten=set()):  # noqa: B006
    piece.walk(piece.roll)
    if piece.square not in bitten:
        bitten.add(piece.square)
        piece.jump()


def remembers_only_in_company(piece, last=[None]):  # noqa: B006
    piece.walk(0 if piece.others and piece.roll == last[0] else piece.roll)
    last[0] = piece.roll


def setting(name, value):
    return lambda piece: setattr(piece, name, value)


def jumps_for_ever(piece):
    while True:
        piece.jump()


def draws_for_ever(piece):
    while piece.draw(range(1, 7)) != 6:
        pass


def walks_for_ever(piece):
    while piece.square < 20:
        piece.walk(0)


@pytest.mark.parametrize(
    ("step", "fault", "cure"),
    [
        (calls_random, "does different things", r"piece.draw"),
        (calls_numpy, "does different things", r"piece.draw"),
        (remembers_the_last_roll, "does different things", "piece.memory"),
        (remembers_snakes, "does different things", "piece.shared"),
        (remembers_only_in_company, "does different things", "piece.memory"),
        (setting("memory", [1]), r"makes memory \[1\], which cannot be hashed", "tuple"),
        (setting("shared", {1}), r"makes shared \{1\}, which cannot be hashed", "frozenset"),
        (setting("memroy", 1), "memroy", r"did you mean memory\?"),
        (lambda piece: piece.walk(piece.rol), "rol", r"did you mean roll\?"),
        (setting("roll", 1), "roll", "read only"),
        (lambda piece: piece.walk(piece.memory // 2), "NoneType", r"Board\(memory=...\)"),
        (setting("walk", 3), "walk", "read only"),
        (setting("memory", float("nan")), "makes memory NaN", "None"),
        (lambda piece: setattr(piece, "again", piece.jump), "sets again to a function", "call it"),
        (setting("square", 21), "leaves a piece on 21", "from 0 to 20"),
        (setting("square", -1), "leaves a piece on -1", "from 0 to 20"),
        (lambda piece: piece.walk(piece.roll / 2), "walks 0.5 steps", "//"),
        (setting("miss", -1), "sets miss to -1", "whole number"),
        (lambda piece: piece.square + piece.roll, "returns 1", r"piece.walk\(steps\)"),
        (lambda piece: piece.walk(1) or piece.roll == 6, "returns True", "return nothing"),
        (jumps_for_ever, r"calls jump\(\) in a loop", "limit the loop"),
        (draws_for_ever, "calls draw in a loop", "limit the loop"),
        (walks_for_ever, "calls walk in a loop", "limit the loop"),
        (lambda piece: piece.draw([]), "draws from nothing", "refill"),
        (lambda piece: piece.draw(6), "draws from 6", "give the options"),
        (lambda piece: piece.draw({1: 0.3, 2: 0.2}), "less than 1", "every option"),
        (lambda piece: piece.draw({1: -1}), "weights", "from 0 up"),
        (lambda square, roll, size: square, "TypeError", "takes only the piece"),
    ],
)
def test_a_slip_is_refused_with_its_square_roll_and_cure(step, fault, cure):
    with pytest.raises(sl.BoardError, match=rf"{fault}.* roll of \d from square \d+.*; .*{cure}"):
        small(step)


def test_the_users_own_traceback_is_kept():
    def divides(piece):
        piece.walk(1 + 0 // (piece.square - 7))

    with pytest.raises(sl.BoardError, match=r"ZeroDivisionError.*square 7") as caught:
        small(divides)
    assert "0 // (piece.square - 7)" in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("ask", [sl.Board.summary, lambda b, **who: b.simulate(99, seed=1, **who)])
def test_another_piece_may_not_be_left_on_the_goal(ask):
    def helps(piece):
        for each in piece, *piece.others:
            each.walk(piece.roll)

    with pytest.raises(sl.BoardError, match="another piece on the goal"):
        ask(small(helps), starts=[0, 10])


def test_a_rule_for_several_players_need_not_work_for_one():
    def swaps_with_the_next(piece):
        usual(piece)
        if piece.square == 7:
            piece.square, piece.others[0].square = piece.others[0].square, 7

    board = pickle.loads(pickle.dumps(small(swaps_with_the_next)))
    assert board.win_probabilities(2)["probability"].sum() == pytest.approx(1)
    with pytest.raises(sl.BoardError, match=r"IndexError.*others is empty"):
        board.summary()


def test_a_variable_that_only_three_players_use_is_noticed_in_simulation():
    def counts(piece, calls=[0]):  # noqa: B006
        usual(piece)
        if len(piece.others) == 2:
            calls[0] += 1
            piece.walk(calls[0] % 2)

    with pytest.raises(sl.BoardError, match="variable"):
        small(counts).simulate(50, seed=1, players=3)


@pytest.mark.parametrize("ask", [sl.Board.summary, lambda b, **who: b.simulate(9, **who)])
def test_a_turn_that_never_ends_is_refused(ask):
    def rolls_again_in_company(piece):
        piece.walk(0 if piece.others else piece.roll)
        piece.again = bool(piece.others)

    with pytest.raises(sl.BoardError, match=r"turn.*piece\.again"):
        ask(small(rolls_again_in_company), players=2)


@pytest.mark.parametrize(
    ("first", "grown"),
    [(0, lambda m: m + 1), ((), lambda m: (*m, 1)), ((), lambda m: (m,)), (2, lambda m: m * m)],
)
def test_a_memory_that_grows_without_end_is_named_and_can_be_simulated(first, grown, monkeypatch):
    def grows(piece):
        piece.walk(piece.roll)
        piece.square, piece.memory = 0 if piece.square == 2 else piece.square, grown(piece.memory)

    monkeypatch.setattr("snakesladders.limits.FULL_SEARCH", sl.limits.QUICK_SEARCH)
    board = sl.Board(3, die=1, start=2, step=grows, memory=first)
    with pytest.raises(sl.LimitError, match=r"piece\.memory has taken.*simulate\(games\)"):
        board.summary()
    assert board.simulate(2, seed=1)["turns"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"capture": True}, "capture=True"),
        ({"squares": {5: sl.MissTurn()}}, "squares="),
        ({"move": lambda *_: None}, "move="),
        ({"overshoot": "reroll"}, "reroll"),
    ],
)
def test_a_built_in_rule_beside_a_step_is_refused(fields, named):
    with pytest.raises(sl.BoardError, match=f"{named}.*A rule of your own"):
        small(usual, **fields)


def test_a_memory_needs_a_step_and_a_hash():
    with pytest.raises(sl.BoardError, match="memory=0 is for a step function"):
        sl.Board(9, memory=0)
    with pytest.raises(sl.BoardError, match=r"shared set\(\).*frozenset"):
        small(usual, shared=set())
    assert GAMES["snakes bite once, small"]().replace(step=None) == small(None)


def sends_back(piece):
    usual(piece)
    for other in piece.others:
        other.walk(-SETBACK * (piece.square == 7))


def answers(board):
    return board.replace(die=5).summary(players=2), board.simulate(50, seed=1, players=2)


def test_a_board_keeps_the_values_that_its_function_read(monkeypatch):
    steady, stale = answers(small(sends_back)), small(sends_back)
    monkeypatch.setattr(sys.modules[__name__], "SETBACK", 1)
    for twin in stale, copy.deepcopy(stale), pickle.loads(pickle.dumps(stale)):
        assert twin == stale != small(sends_back)
        assert all(found.equals(each) for found, each in zip(answers(twin), steady, strict=True))


def test_functions_made_in_a_loop_keep_their_own_values():
    boards = [sl.Board(6, die=1, step=lambda piece: piece.walk(k)) for k in (1, 2, 3)]  # noqa: B023
    assert sl.sweep(boards[0], size=[6, 12])["mean_turns"].tolist() == [6, 12]
    assert len({*boards, *map(copy.copy, boards)}) == 3


def test_a_change_that_cannot_be_kept_out_is_refused():
    class Settings:
        setback = 3

    def rule(piece):
        usual(piece)
        for other in piece.others:
            other.walk(-Settings.setback * (piece.square == 7))

    board, alone = small(rule), small(usual).summary()
    Settings.setback = 1
    assert board.summary().equals(alone)
    for ask in board.win_probabilities, lambda: board.simulate(9, players=2):
        with pytest.raises(sl.BoardError, match="has changed since the board was made"):
            ask()


def test_the_copy_recognises_the_users_own_objects():
    class Mood(enum.Enum):
        FRESH, TIRED = 1, 2

    token, state = object(), SimpleNamespace(lock=threading.Lock())

    def rule(piece):
        with state.lock:
            piece.walk(3 if piece.memory == (Mood.FRESH, token, usual) else 1)
        piece.memory = Mood.TIRED

    board = sl.Board(5, die=1, step=rule, memory=(Mood.FRESH, token, usual))
    assert board.summary()["mean_turns"].item() == 3


@pytest.mark.parametrize("name", ["snakes bite once, small", "event cards"])
def test_a_pickle_answers_from_its_table_under_another_python(name, monkeypatch):
    board = GAMES[name]()
    with monkeypatch.context() as patch:
        patch.setattr(sys.implementation, "cache_tag", "cpython-27")
        stored = pickle.dumps(board)
    loaded = pickle.loads(pickle.dumps(pickle.loads(stored)))
    assert loaded == board
    assert loaded.replace(start=2).summary().equals(board.replace(start=2).summary())
    assert loaded.simulate(99, seed=1).equals(board.simulate(99, seed=1))
    for ask in loaded.win_probabilities, lambda: loaded.replace(die=4):
        with pytest.raises(sl.BoardError, match=r"did not survive pickling.*replace\(step="):
            ask()


def test_one_step_function_may_call_another_boards():
    inner = small(capture)
    assert (
        small(lambda piece: inner.step(piece)).summary(players=2).equals(inner.summary(players=2))
    )


def late_setback(piece, settings):
    """It reads `settings` only after more rolls than the first search follows."""
    usual(piece)
    piece.memory = (piece.memory + 1) % 40
    if piece.memory == 0:
        piece.square = settings.square


def test_a_value_that_is_read_late_is_kept_or_its_change_is_refused():
    class Settings:
        square = 0

    class Own:
        pass

    own = Own()
    own.square = 0
    copied = sl.Board.classic(step=lambda piece: late_setback(piece, own), memory=0)
    shared = sl.Board.classic(step=lambda piece: late_setback(piece, Settings), memory=0)
    own.square = Settings.square = 99
    assert copied.summary()["mean_turns"].item() == pytest.approx(42.23, abs=0.005)
    with pytest.raises(sl.BoardError, match=r"has changed.*Settings\.square"):
        shared.summary()


def test_a_function_that_keeps_state_is_refused_every_time():
    def once_for_each_square(piece, seen=set()):  # noqa: B006
        usual(piece)
        piece.memory = min(piece.memory + 1, 40)
        if piece.memory == 40 and piece.square not in seen:
            seen.add(piece.square)
            piece.square = 0

    board = sl.Board.classic(step=once_for_each_square, memory=0)
    for ask in board.summary, board.summary, lambda: board.replace(die=4):
        with pytest.raises(sl.BoardError, match="does different things"):
            ask()


def test_a_memory_may_not_be_changed_in_place():
    class Bag:
        key = False

    def finds_a_key(piece):
        usual(piece)
        piece.memory.key |= piece.square == 5

    with pytest.raises(sl.BoardError, match=r"alters the first memory|does different things"):
        sl.Board(10, step=finds_a_key, memory=Bag())


def test_the_copy_recognises_its_first_memory_by_identity():
    class Card:
        pass

    first, card = (0, 0), Card()

    def rule(piece):
        piece.walk(3 if piece.memory is first or piece.memory is card else 1)
        piece.memory = 1

    board = sl.Board(5, die=1, step=rule, memory=first)
    assert board.summary()["mean_turns"].item() == 3
    assert board.replace(step=rule, memory=card).summary()["mean_turns"].item() == 3
    with pytest.raises(sl.BoardError, match=r"would not recognise.*give step= again"):
        board.replace(memory=card)


def test_a_pickle_takes_the_class_of_its_memory_along():
    purse = namedtuple("Purse", "coins")
    board = small(usual, memory=purse(3))
    assert pickle.loads(pickle.dumps(board)).memory.coins == 3


def test_a_function_need_not_work_where_no_game_goes():
    def first_roll_sets_the_speed(piece):
        if piece.square == 0:
            piece.memory = piece.roll
        piece.walk(piece.memory)

    board = sl.Board(6, step=first_roll_sets_the_speed)
    mean = (6 + 3 + 2 + 2 + 2 + 1) / 6
    assert board.summary()["mean_turns"].item() == pytest.approx(mean)
    assert set(board.simulate(999, seed=1)["turns"]) == {1, 2, 3, 6}
    for ask in board.expected_turns, board.transition_matrix, lambda: board.summary(starts=[2]):
        with pytest.raises(sl.BoardError, match=r"no game from the start.*TypeError"):
            ask()


def test_a_turn_need_not_end_where_no_game_goes():
    def rerolls(piece):
        piece.again = piece.square + piece.roll > 10
        piece.walk(0 if piece.again else piece.roll)

    board = sl.Board(10, die=sl.Die([2, 4]), step=rerolls)
    assert board.summary()["mean_turns"].item() == pytest.approx(3.5625)


def test_a_walk_takes_any_whole_number():
    for steps in lambda roll: roll / 2 * 2, np.int8, lambda roll: roll - 1 + np.True_:
        board = sl.Board(10, step=lambda piece, steps=steps: piece.walk(steps(piece.roll)))
        assert board.summary().equals(sl.Board(10).summary())


def test_no_plan_is_followed_on_a_square_where_the_function_was_not():
    def knocks_on(piece):
        assert piece.square != 1
        piece.walk(piece.roll)
        for other in piece.others:
            other.square += other.square == piece.square == 2

    dice = sl.Choice({"slow": sl.Die([2]), "fast": sl.Die([2, 6])})
    with pytest.raises(sl.BoardError, match="plans for a player alone"):
        sl.Board(12, die=dice, step=knocks_on).win_probabilities()
    with pytest.raises(sl.BoardError, match="no game from the start"):
        sl.Board(6, die=dice, step=lambda p: p.walk(p.roll + 0 // (p.square - 1))).best_play(2)


def test_pickling_a_board_does_not_count_as_a_change_to_its_memory():
    class Last(NamedTuple):
        roll: int = 0

    board = small(lambda piece: usual(piece) or setattr(piece, "memory", Last(1)), memory=Last())
    before = board.replay(0, seed=1)
    pickle.loads(pickle.dumps(board))
    assert board.replay(0, seed=1).equals(before)
