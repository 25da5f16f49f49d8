"""Boards on which ordinary solvers are silently wrong."""

import math
from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pytest
from boards import TRAPPING, needs_sixes
from numpy.testing import assert_allclose

import snakesladders as sl
from snakesladders._util.products import matmul
from snakesladders.board import engines_of
from snakesladders.markov.races.joint_race import JointRace
from snakesladders.markov.summary import totals

missing = pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")


@missing
@pytest.mark.parametrize("k", [1, 5, 10, 11, 15, 20, 25, 50, 100])
def test_moments_keep_their_digits_however_long_the_game(k):
    p = Fraction(1, 6)  # The wait for k successes in a row (Feller, volume 1, XIII.7).
    variance = 1 / ((1 - p) * p**k) ** 2 - (2 * k + 1) / ((1 - p) * p**k) - p / (1 - p) ** 2
    summary = needs_sixes(k).replace(overshoot="exact").summary().iloc[0]
    assert summary["mean_turns"] == pytest.approx(6 * (6**k - 1) / 5, rel=1e-12)
    assert summary["var_turns"] == pytest.approx(variance, rel=1e-11)
    assert summary["mean_snakes"] == pytest.approx(6**k - 1, rel=1e-12)
    assert summary["min_turns"] == k
    if k >= 10:
        assert summary["skew_turns"] == pytest.approx(2, rel=1e-9)


@pytest.mark.parametrize("k", [9, 12, 25, 60])
def test_every_square_of_a_hard_board_is_accurate(k):
    board = needs_sixes(k)
    exact, found = board.expected_turns(rational=True).astype(float), board.expected_turns()
    assert_allclose(found, exact, rtol=1e-11)
    assert abs(found["mean_turns"] / exact["mean_turns"] - 1).max() <= found.attrs["error_bound"]
    assert board.expected_visits()["visits"].sum() == pytest.approx(exact.iloc[0, 0], rel=1e-12)


def test_a_distribution_too_long_to_list_is_refused_but_its_beginning_is_not():
    board = needs_sixes(25)
    with pytest.raises(sl.LimitError, match="max_turns"):
        board.exact_distribution()
    with pytest.raises(sl.LimitError, match="max_count"):
        board.count_distribution("snakes")
    assert board.exact_distribution(25)["pmf"].iloc[-1] == pytest.approx(6.0**-25, rel=1e-13, abs=0)


def test_a_mean_beyond_a_float_raises_rather_than_look_infinite():
    board = needs_sixes(400)
    for ask in (board.summary, board.expected_turns, board.expected_visits):
        with pytest.raises(sl.AccuracyError, match="finite"):
            ask()


def test_a_variance_beyond_a_float_is_missing_rather_than_infinite():
    with pytest.warns(sl.MissingValueWarning, match="var_turns"):
        row = needs_sixes(250).expected_turns().iloc[0]
    assert row["mean_turns"] == pytest.approx(6 * (6**250 - 1) / 5, rel=1e-12)
    assert math.isnan(row["var_turns"])


def test_a_one_faced_die_has_no_variance():
    board = sl.Board(3000, die={3: 1}, ladders={30: 61})
    assert (board.expected_turns()["var_turns"] == 0).all()
    for players in (1, 2):
        summary = board.summary(players=players).iloc[0]
        assert summary[["mean_turns", "var_turns", "mode_turns"]].tolist() == [990, 0, 990]


@pytest.mark.parametrize("sides", [6, 7, 10])
def test_a_game_whose_length_is_certain_has_no_variance_and_no_skew(sides):
    def stops_at_20(square, roll, size):
        return min(square + roll, 20) if square < 20 else None

    again = dict.fromkeys([*range(1, 20), *range(21, 40)], sl.RollAgain())
    board = sl.Board(40, die=sides, squares=again, move=stops_at_20)
    assert (board.expected_turns()["var_turns"] == 0).all()
    for players in (1, 2):
        summary = board.summary(players=players).iloc[0]
        assert summary["mean_turns"] == pytest.approx(2)
        assert summary["var_turns"] == 0
        assert math.isnan(summary["skew_turns"])


@pytest.mark.parametrize("rare", [1e-8, 1e-20, 1e-40])
def test_a_tiny_variance_keeps_its_digits(rare):
    board = sl.Board(40, die={1: 1, 2: rare})
    exact = board.summary(rational=True).astype(float)
    assert 0 < exact["var_turns"].item() < 100 * rare
    assert_allclose(board.summary(), exact, rtol=1e-11)


def test_the_tail_is_not_one_minus_the_cdf():
    coin = sl.Board(1, die={0: 1, 1: 1}).exact_distribution(1000)
    assert_allclose(coin["survival"], 0.5 ** coin.index.to_numpy(), rtol=1e-13)


def test_the_list_stops_at_the_first_turn_below_tol():
    survival = sl.Board.classic().exact_distribution(tol=1e-9)["survival"]
    assert survival.iloc[-1] < 1e-9 <= survival.iloc[-2]


def test_a_float_cdf_shows_false_gaps_and_the_graph_does_not():
    board = sl.Board.preset("reddit")
    listed = board.exact_distribution(3000)
    assert (listed["cdf"].diff().loc[1000:] == 0).any()
    assert (listed["pmf"].loc[7:] > 0).all()
    assert board.impossible_turns(10**6)["turn"].tolist() == [1, 2, 3, 4, 5, 6]


def test_impossible_lengths_may_repeat_for_ever():
    board = sl.Board(
        3,
        die={1: 1, 9: 1},
        overshoot=lambda square, *_: 3 * (square == 2) or square + 1 - (square == 1) * 2,
    )
    assert board.impossible_turns(1001)["turn"].tolist() == [1, *range(2, 1001, 2)]


def test_a_trap_gives_a_chance_of_finishing_and_infinite_means():
    summary = TRAPPING.summary().iloc[0]
    assert summary["finish_probability"] == 0.5
    assert summary[["mean_turns", "var_turns", "mean_rolls", "mean_snakes"]].eq(np.inf).all()
    assert summary["mean_ladders"] == 0.5
    assert TRAPPING.exact_distribution().to_dict("list") == {
        "pmf": [0, 0.25, 0.25],
        "cdf": [0, 0.25, 0.5],
        "survival": [1, 0.75, 0.5],
    }
    assert TRAPPING.quantiles([0.25, 0.5, 0.6, 1])["turns"].tolist() == [2, 3, np.inf, np.inf]
    visits = TRAPPING.expected_visits()["visits"]
    assert visits.tolist() == [1, 0, np.inf, np.inf, 0, 0, 0.5, 0.25, 0]


def test_a_trap_that_no_game_reaches_spoils_nothing():
    board = TRAPPING.replace(ladders={1: 6, 2: 6}, snakes={5: 3, 4: 3})
    assert board.summary()[["finish_probability", "mean_turns"]].iloc[0].tolist() == [1, 2.5]
    assert board.traps()["reachable"].to_dict() == {2: False, 3: False}


def test_a_remote_trap_still_makes_the_game_unsure():
    board = TRAPPING.replace(die={1: 1, 2: 1e-30})
    summary = board.summary().iloc[0]
    assert summary["finish_probability"] < 1
    assert summary["mean_turns"] == np.inf


def test_a_game_that_cannot_finish():
    board = sl.Board(5, die={2: 1}, overshoot="exact")
    summary = board.summary().iloc[0]
    assert summary[["finish_probability", "min_turns", "mean_snakes"]].tolist() == [0, np.inf, 0]
    assert board.exact_distribution()["survival"].tolist() == [1]
    assert board.impossible_turns(3)["turn"].tolist() == [1, 2, 3]
    assert board.win_probabilities()["probability"].tolist() == [0, 0]


def test_a_quantile_that_the_cdf_meets_exactly_is_met():
    for sides in (6, 7, 10, 49):
        board = sl.Board(sides, die=sides)
        cdf = board.exact_distribution(4, rational=True)["cdf"]
        assert board.quantiles(cdf)["turns"].tolist() == [1, 2, 3, 4]


def test_the_end_quantiles_are_the_shortest_and_longest_games():
    assert sl.Board(2000).quantiles([0, 1])["turns"].tolist() == [334, 2000]
    assert sl.Board.classic().quantiles([0, 1])["turns"].tolist() == [7, np.inf]
    assert sl.Board(20).quantiles(1, starts=[0, 5])["turns"].item() == 15


def test_reach_probability_solves_the_gamblers_ruin():
    # From each even square, a 1 hits a snake that leads two down, and a 2 goes two up.
    board = sl.Board(20, die={1: 2, 2: 1}, snakes={s + 1: s - 2 for s in range(2, 20, 2)})
    found = board.reach_probability(20, avoid=0)["probability"][::2]
    assert_allclose(found, (2.0 ** np.arange(11) - 1) / (2**10 - 1), rtol=1e-14)


def test_a_jumps_effect_is_the_difference_that_it_makes():
    board = sl.Board.classic(overshoot="exact")
    effect = board.replace(jumps=board.jumps | {79: 81}).jump_stats().loc[79, "effect"]
    assert effect == pytest.approx(41.95 - 39.225, abs=0.005)
    with pytest.warns(sl.MissingValueWarning, match="infinite both with and without"):
        assert_allclose(TRAPPING.jump_stats()["effect"], [np.nan, np.inf, np.inf])


def test_a_very_high_power_of_the_matrix_is_still_stochastic():
    last = sl.Board.classic().transition_matrix(10**18).toarray()[:, 100]
    assert_allclose(last, 1, rtol=1e-14)


def test_a_turn_that_almost_never_ends_still_has_a_matrix():
    rules = sl.HouseRules(roll_again_on=0)
    matrix = sl.Board(2, die={0: 1e30, 1: 1}, rules=rules).transition_matrix().toarray()
    assert_allclose(matrix, [[0, 1, 0], [0, 0, 1], [0, 0, 1]], rtol=1e-12)


@missing
@pytest.mark.parametrize(("k", "depth"), [(40, 40), (50, 50), (110, 50)])
def test_a_short_game_that_may_rarely_turn_hard_keeps_its_moments(k, depth):
    # Only k sixes in a row miss a ladder to the finish, and lead on to a board that needs more.
    size = 6 * (k + depth)
    jumps = {s: size if s < 6 * k else 6 * k + 6 * (s % 2) for s in range(1, size) if s % 6}
    board = sl.Board.from_jumps(jumps, size)
    assert_allclose(board.summary(), board.summary(rational=True).astype(float), rtol=1e-10)
    exact = board.expected_turns(rational=True).astype(float)
    assert_allclose(board.expected_turns(), exact, rtol=1e-10)


@pytest.mark.parametrize("k", [370, 405, 414, 420])
def test_underflow_never_passes_for_a_probability(k):
    board, top = needs_sixes(k).replace(size=6 * k + 6), 6 * k
    with pytest.warns(sl.MissingValueWarning) if k > 370 else nullcontext():
        chance = board.reach_probability(top + 1, avoid=range(top + 2, top + 7))["probability"][0]
    assert_allclose(chance, 1 / 6 if k == 370 else np.nan, rtol=1e-12)


def test_a_count_that_floats_cannot_follow_raises():
    with pytest.raises(sl.AccuracyError):
        needs_sixes(420).count_distribution("ladders", 1)


def test_a_slow_doomed_branch_does_not_make_a_short_distribution_too_long(monkeypatch):
    monkeypatch.setattr("snakesladders.limits.FIRST_LISTING_WORK", 0)
    # A first 1 leads to the home straight. Anything else needs 15 sixes, only to reach a pit.
    jumps = {s: 12 for s in range(2, 108) if s % 6} | dict.fromkeys(range(103, 109), 102)
    board = sl.Board.from_jumps(jumps | {1: 110}, 1200)
    assert board.exact_distribution()["cdf"].iloc[-1] == pytest.approx(1 / 6)


def test_a_race_that_only_its_meetings_make_long_is_solved_without_a_long_sum(monkeypatch):
    # Alone, a piece takes four turns. Two send each other back until one of them rolls a 2.
    board = sl.Board(4, die={1: 10**6, 2: 1}, rules=sl.HouseRules(capture=True))
    monkeypatch.setattr(JointRace, "rounds", lambda *_, **__: pytest.fail("it was summed"))
    mean = totals(engines_of(board).race_from((0, 0), rational=True)).mean
    assert totals(engines_of(board).race_from((0, 0))).mean == pytest.approx(mean, rel=1e-12)
    assert mean > 20_000


def test_a_quantile_just_below_a_remote_trap_is_finite():
    board = sl.Board(8, die={0: 1, 1: 1, 2: 1e-13}, ladders={1: 8}, snakes={3: 2, 4: 2})
    cdf = board.exact_distribution(60, rational=True)["cdf"]
    assert board.quantiles(1 - 1e-12)["turns"].item() == (cdf >= Fraction(1 - 1e-12)).idxmax()


def test_a_dense_product_ignores_the_processors_flags():
    """Apple's BLAS sets them in sound products. A true overflow sets them on any processor."""
    huge = np.full((20, 20), 1e300)
    with np.errstate(all="raise"):
        assert np.isinf(matmul(huge, huge)).all()


@pytest.mark.parametrize("chance", [1e-20, 1e-150, 1e-200])
def test_a_trap_has_its_stationary_distribution_however_slowly_it_mixes(chance):
    found = sl.Board(5, snakes={3: 1}, die={0: 1, 1: chance}).quasi_stationary()["probability"]
    assert found.loc[[1, 2]].tolist() == pytest.approx([0.5, 0.5], rel=1e-12)


def test_a_trap_has_its_stationary_distribution_though_most_of_it_is_hardly_visited():
    # The piece steps up four times as often as down, and a snake keeps it below square 2,000.
    board = sl.Board(2_001, snakes={2_000: 1_999}, die={-1: 1, 1: 4})
    found = board.quasi_stationary()["probability"]
    assert found.loc[[1_999, 1_998]].tolist() == pytest.approx([3 / 4, 3 / 16], rel=1e-12)
