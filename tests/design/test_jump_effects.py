import numpy as np
import pytest
from boards import THREE_SIXES, TRAPPING, boards, mean_turns, needs_sixes, wrap_around
from hypothesis import given

import snakesladders as sl
from snakesladders.markov.what_if import WhatIf

both_infinite = pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")


def resolved(board, jumps):
    """The mean with each of these jumps that the board accepts, by solving it anew."""
    means = {}
    for start, end in jumps:
        try:
            changed = board.replace(jumps=board.jumps | {start: end})
        except sl.BoardError:
            continue
        means[start, end] = mean_turns(changed)
    return means


def assert_lists_every_jump_rightly(board):
    free = [square for square in range(1, board.size) if square not in board.jumps]
    expected = resolved(board, [(start, end) for start in free for end in range(board.size + 1)])
    found = board.jump_effects()["mean_turns"]
    assert found.index.tolist() == list(expected)
    np.testing.assert_allclose(found, list(expected.values()), rtol=1e-9)


def assert_sample_is_right(board, count=20):
    found = board.jump_effects()["mean_turns"]
    sample = found.iloc[[found.argmin(), found.argmax()]].to_dict()
    sample |= found.sample(count, random_state=1).to_dict()
    assert sample == pytest.approx(resolved(board, sample), rel=1e-9)


@both_infinite
@given(boards(largest=7))
def test_every_jump_agrees_with_solving_anew_under_any_rules(board):
    assert_lists_every_jump_rightly(board)


@both_infinite
@pytest.mark.parametrize("traps", [{}, {4: 2, 5: 3, 6: 3}], ids=["sound", "trapping"])
@pytest.mark.parametrize(
    "rules",
    [
        {"roll_again_on": 3},
        {"roll_again_on": 3, "streak_limit": 1, "streak_penalty": "forfeit"},
        {"roll_again_on": 3, "streak_limit": 3, "streak_penalty": "cancel"},
        {"roll_again_on": 2, "enter_on": 2, "chain_jumps": True},
    ],
    ids=str,
)
def test_each_route_keeps_the_house_rules(rules, traps):
    fields = {"die": 3, "overshoot": "exact", "start": 1, "rules": sl.HouseRules(**rules)}
    assert_lists_every_jump_rightly(sl.Board.from_jumps({7: 2} | traps, 9, **fields))


@pytest.mark.parametrize("overshoot", ["clamp", "exact", "bounce", wrap_around])
def test_the_classic_board_needs_only_one_factorisation(overshoot, monkeypatch):
    monkeypatch.delattr(WhatIf, "_stopping_at")
    assert_sample_is_right(sl.Board.classic(overshoot=overshoot))


def test_three_sixes_agree_with_solving_anew():
    assert_sample_is_right(sl.Board(24, ladders={3: 15}, snakes={20: 2}, rules=THREE_SIXES))


def test_a_ladder_can_lengthen_the_game_and_a_snake_can_shorten_it():
    effects = sl.Board.classic(overshoot="exact").jump_effects()
    assert effects.index.names == ["start", "end"]
    assert effects.dtypes.to_dict() == {"mean_turns": float, "effect": float}
    assert len(effects) == 80 * 100
    assert effects.loc[[(79, 81), (29, 27)], "mean_turns"].round(2).tolist() == [41.95, 38.05]
    np.testing.assert_allclose(effects["mean_turns"] - effects["effect"], 39.225122308234960)


@pytest.mark.parametrize("sixes", [8, 20, 40])
def test_no_digit_is_lost_on_a_very_long_game(sixes):
    board = needs_sixes(sixes)
    means = board.jump_effects()["mean_turns"]
    assert means[6, board.size] == pytest.approx(6, rel=1e-12)
    assert means[6, 18] == pytest.approx(6 * (6 ** (sixes - 2) - 1) / 5, rel=1e-12)
    assert means[12, 6] == np.inf
    assert_sample_is_right(board, 8)


def test_a_narrow_escape_is_not_taken_for_a_trap():
    board = sl.Board(4, die={1: 10**30, 2: 1})
    assert board.jump_effects().loc[(2, 1), "mean_turns"] == pytest.approx(1e30, rel=1e-9)


def test_the_snake_that_completes_a_wall_makes_the_mean_infinite():
    means = sl.Board(30, snakes={11: 1, 12: 2, 13: 3, 14: 4, 15: 5}).jump_effects()["mean_turns"]
    walls = [(10, end) for end in range(10)] + [(16, end) for end in range(10)]
    assert means.index[np.isinf(means)].tolist() == sorted([*walls, (16, 10)])


def test_a_jump_can_mend_a_trap():
    with pytest.warns(sl.MissingValueWarning, match="infinite both with and without"):
        effects = TRAPPING.jump_effects()
    assert effects.loc[(2, 8)].tolist() == [1.75, -np.inf]
    assert effects.loc[(7, 8), "mean_turns"] == np.inf
    assert np.isnan(effects.loc[(7, 8), "effect"])


def test_a_jump_that_closes_a_chained_cycle_is_not_listed():
    board = sl.Board(12, ladders={3: 6, 6: 9}, rules=sl.HouseRules(chain_jumps=True))
    assert set(range(13)) - set(board.jump_effects().loc[9].index) == {3, 6, 9}


def test_a_board_with_no_free_square_gives_no_rows():
    assert sl.Board(1).jump_effects().empty
    assert sl.Board(2, ladders={1: 2}).jump_effects().empty


def test_a_mean_beyond_a_float_is_not_called_infinite():
    with pytest.raises(sl.AccuracyError, match="is finite, but"):
        sl.Board(6, die={1: 10**200, 2: 1}, snakes={2: 0}).jump_effects()


@pytest.mark.parametrize(
    "board", [sl.Board(2_001), sl.Board(300, rules=THREE_SIXES), sl.Board(1_000, die=200)], ids=str
)
def test_too_large_a_board_is_refused(board):
    with pytest.raises(sl.LimitError, match=r"past the limit.*replace\(\)"):
        board.jump_effects()
