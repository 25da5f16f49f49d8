"""Every route to a number gives the same number."""

import icepool
import numpy as np
import pytest
import rulebook
from boards import any_boards, boards, games
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import snakesladders as sl
from snakesladders.board import engines_of

pytestmark = pytest.mark.filterwarnings(
    "ignore:effect is left missing", "ignore::snakesladders.SkippedSquareWarning"
)


UNTIL = st.sampled_from(["first", "last"])


def brief_and_sure(board, **options):
    # The first few turns show most long games far sooner than their summary would.
    assume(board.exact_distribution(40, **options)["survival"].iloc[-1] < 0.95)
    summary = board.summary(**options).iloc[0]
    assume(summary["mean_turns"] < 300)
    return summary


@settings(max_examples=2 * settings().max_examples)
@given(boards())
def test_floats_match_fractions_on_every_square(board):
    exact = board.expected_turns(rational=True).astype(float)
    assert_allclose(board.expected_turns(), exact, rtol=1e-12, atol=1e-14)


@given(games(largest=6, most_players=2, every_rule=True), UNTIL)
def test_a_summary_in_floats_matches_one_in_fractions(game, until):
    board, starts = game
    assume(len(engines_of(board).table.square) ** len(starts) < 150)
    exact = board.summary(starts=starts, until=until, rational=True).astype(float)
    assert_allclose(board.summary(starts=starts, until=until), exact, rtol=1e-10, atol=1e-12)


@given(games(largest=10, every_rule=True), UNTIL)
def test_the_summary_describes_the_distribution(game, until):
    board, starts = game
    positions = len(engines_of(board).table.square) ** len(starts)
    assume(positions < 3_000 or not board.rules.meeting_rule)  # Larger games take seconds each.
    summary = brief_and_sure(board, starts=starts, until=until)
    listed = board.exact_distribution(tol=1e-25, starts=starts, until=until)
    pmf, turns = listed["pmf"], listed.index.to_numpy(float)
    spread = turns - summary["mean_turns"]
    assert pmf @ turns == pytest.approx(summary["mean_turns"], rel=1e-11)
    assert pmf @ spread**2 == pytest.approx(summary["var_turns"], rel=1e-10, abs=1e-20)
    if summary["var_turns"]:
        skew = pmf @ (spread / summary["std_turns"]) ** 3
        assert skew == pytest.approx(summary["skew_turns"], abs=1e-9)
    assert summary["min_turns"] == pmf[pmf > 0].index[0]
    assert summary["mode_turns"] == pmf[pmf > pmf.max() * (1 - 1e-12)].index[0]
    assert summary["median_turns"] == (listed["cdf"] > 0.5 - 1e-13).idxmax()


@given(any_boards())
def test_count_distributions_have_the_solved_means(board):
    summary = brief_and_sure(board)
    for count in ("rolls", "ladders", "snakes"):
        listed = board.count_distribution(count, tol=1e-20)
        assert listed.index[0] == 0
        assert listed["pmf"] @ listed.index == pytest.approx(summary[f"mean_{count}"], abs=1e-9)
        assert_allclose(listed["cdf"] + listed["survival"], 1, rtol=1e-11)


@given(any_boards())
def test_count_distributions_add_up_to_the_chance_of_finishing(board):
    finish = board.summary()["finish_probability"].item()
    for count in ("rolls", "ladders", "snakes"):
        last = board.count_distribution(count).iloc[-1]
        assert [last["cdf"], last["survival"]] == pytest.approx([finish, 1 - finish], abs=1e-9)


@given(boards())
def test_visits_and_uses_add_up_to_the_means(board):
    summary, visits, jumps = board.summary().iloc[0], board.expected_visits(), board.jump_stats()
    assert visits["visits"].sum() == pytest.approx(summary["mean_turns"], rel=1e-11)
    if engines_of(board).table.moves.played.all():
        assert visits["landings"].sum() == pytest.approx(summary["mean_rolls"], rel=1e-11)
    for kind in ("ladder", "snake"):
        uses = jumps.loc[jumps["kind"] == kind, "mean_uses"].sum()
        assert uses == pytest.approx(summary[f"mean_{kind}s"], rel=1e-11)


@given(boards())
def test_visits_are_the_positions_summed_over_all_turns(board):
    assume(board.summary()["mean_turns"].item() < 15)
    positions = board.position_distribution(len(board.exact_distribution(tol=1e-14)))
    assert_allclose(positions.sum()[:-1], board.expected_visits()["visits"][:-1], atol=1e-9)


@given(boards())
def test_positions_are_rows_of_the_transition_matrix(board):
    positions = board.position_distribution(7)
    for turns in (0, 1, 2, 7):
        row = board.transition_matrix(turns).toarray()[board.start]
        by_square = np.bincount(board.states()["square"], row)  # A piece may also owe a turn.
        assert_allclose(positions.loc[turns], by_square, rtol=1e-11)
    assert_allclose(positions[board.size][1:], board.exact_distribution(7)["cdf"], rtol=1e-12)


@given(boards(plain=True))
def test_a_roll_and_then_a_jump_is_a_turn(board):
    product = board.roll_matrix() @ board.jump_matrix()
    assert_allclose(product.toarray(), board.transition_matrix().toarray(), rtol=1e-14)


@given(any_boards())
def test_impossible_turns_are_the_exact_zeros(board):
    pmf = board.exact_distribution(40, rational=True)["pmf"]
    assert board.impossible_turns(40)["turn"].tolist() == pmf.index[pmf == 0].tolist()


@given(boards())
def test_reaching_the_last_square_is_finishing(board):
    finish = board.expected_turns()["finish_probability"]
    assert_allclose(board.reach_probability(board.size)["probability"], finish, rtol=1e-12)
    assert board.traps().index.tolist() == finish.index[finish == 0].tolist()


@settings(max_examples=settings().max_examples // 2)
@given(boards(largest=12, plain=True))
def test_icepool_gets_the_same_mean_from_the_rules(board):
    assume(board.expected_turns()["finish_probability"].min() == 1)

    def step(square, roll):
        if square == board.size:
            return square
        return rulebook.play(board, [roll], [square])[0][0][-1]

    die = icepool.Die(dict(zip(board.die.faces, board.die.weights, strict=True)))
    theirs = icepool.mean_time_to_absorb(step, board.start, die)
    assert board.summary(rational=True)["mean_turns"].item() == theirs


def test_sparse_and_dense_walks_agree(monkeypatch):
    board = sl.Board(400, snakes={390: 3}, rules=sl.HouseRules(roll_again_on=6))
    leaping = board.exact_distribution(3000)
    monkeypatch.setattr("snakesladders.markov.walk._DENSE_STATES", 0)
    assert_allclose(board.exact_distribution(3000), leaping, rtol=1e-11, atol=1e-300)
    assert np.count_nonzero(leaping["pmf"]) > 2900


@pytest.mark.parametrize("penalty", ["restart", "cancel"])
def test_short_runs_of_free_moves_sum_to_what_elimination_gives(monkeypatch, penalty):
    rules = sl.HouseRules(roll_again_on=6, streak_limit=3, streak_penalty=penalty, capture=True)
    board = sl.Board(25, snakes={20: 3}, rules=rules)
    summed = board.exact_distribution(30, players=2)
    monkeypatch.setattr("snakesladders.markov.step._SHORT_RUN", 0)
    assert_allclose(board.exact_distribution(30, players=2), summed, rtol=1e-12)


def test_a_geometric_end_to_a_races_sum_changes_no_total(monkeypatch):
    board = sl.Board.classic(rules=sl.HouseRules(capture=True))
    extrapolated = board.summary(players=2), board.win_probabilities()
    monkeypatch.setattr("snakesladders.markov.walk.GeometricFit.is_close_enough", lambda *_: False)
    assert_allclose(board.summary(players=2), extrapolated[0], rtol=1e-12)
    assert_allclose(board.win_probabilities(), extrapolated[1], rtol=1e-13)
