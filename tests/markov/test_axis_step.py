"""Large games of pieces that meet, held on small boards to the chain that lists every move."""

from dataclasses import replace
from itertools import cycle
from unittest import mock

import numpy as np
import pytest
from boards import MEETING_RULES, games
from hypothesis import assume, example, given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import snakesladders as sl
from snakesladders.board import engines_of
from snakesladders.markov.chain import MOVE_COUNTS
from snakesladders.markov.distributions import first_turns
from snakesladders.markov.races.axis_race import AxisRace
from snakesladders.markov.races.axis_step import AxisStep
from snakesladders.markov.races.joint_race import JointRace
from snakesladders.markov.races.winning import odds_from, win_chances, win_chances_and_provenance
from snakesladders.markov.step import Step
from snakesladders.markov.summary import totals


@pytest.fixture
def _in_small_parts(monkeypatch):
    """Make small games need several blocks, tiles and threads, as large ones do."""
    monkeypatch.setattr("snakesladders.markov.races.axis_step._BLOCK", 5_000)
    monkeypatch.setattr("snakesladders.markov.races.axis_step._PER_PART", 200)
    monkeypatch.setattr("snakesladders.markov.races.axis_step._TILE", 12)
    monkeypatch.setattr("snakesladders.markov.races.axis_step.available_cores", lambda: 3)


def counting_goes():
    return mock.patch.object(AxisStep, "advance", autospec=True, side_effect=AxisStep.advance)


def both_routes(board, starts, until=1):
    engines = engines_of(board)
    fields = (engines.chain,) * len(starts), tuple(starts), until, "turns", engines.table
    return JointRace(*fields), AxisRace(*fields)


@st.composite
def races(draw, largest=7):
    """Two to four pieces under any rules, of which one is about meetings."""
    board, starts = draw(games(largest, most_players=3, every_rule=True))
    if not board.rules.meeting_rule:
        try:
            rule = draw(st.sampled_from(MEETING_RULES))
            board = board.replace(rules=replace(board.rules, **rule))
        except sl.BoardError:  # A blocked turn that never ends.
            reject()
    starts = [*starts, board.start]
    race = board, starts, draw(st.just(1) | st.integers(1, len(starts)))
    assume(both_routes(*race)[0].joint.moves < 60_000)
    return race


@pytest.mark.usefixtures("_in_small_parts")
@settings(max_examples=2 * settings().max_examples)
@given(races())
def test_a_go_along_the_movers_axis_is_a_go_by_the_listed_moves(race):
    listed, _ = both_routes(*race)
    step, wanted = AxisStep(listed.joint, listed.chain.chances), Step(listed.chain)
    in_play = ~listed.game.is_finished(listed.joint.pieces())
    vector = np.append(np.random.default_rng(0).random(len(in_play)) * in_play, 0)
    given, out = vector[:-1].copy(), np.empty(listed.joint.finish)

    won, counts = step.advance(given.copy(), out)
    assert_allclose([*out, won], wanted.advance(vector), rtol=1e-12)
    assert_allclose(counts, vector @ wanted.mean_counts, rtol=1e-11, atol=1e-11)

    vector[-1] = 0.5
    step.expected(given, out, at_the_finish=0.5)
    assert_allclose(out[in_play], wanted.expected(vector)[:-1][in_play], rtol=1e-12)
    assert (given == vector[:-1]).all()
    assert (step.most_counts() >= wanted.mean_counts.max(axis=0) * (1 - 1e-12)).all()
    for name, means in zip(MOVE_COUNTS, wanted.mean_counts.T, strict=True):
        assert (step.may_count(name) == (means[:-1] > 0)).all()


ALWAYS_AGAIN = sl.HouseRules(roll_again_on=(1, 2), streak_limit=3, capture=True)


@settings(max_examples=settings().max_examples // 2)
@given(races(largest=6))
@example((sl.Board(6, rules=sl.HouseRules((2,), 2, capture=True)), [0, 0], 1))  # Rolls mid-turn.
@example((sl.Board(3, die=2, overshoot="reroll", rules=ALWAYS_AGAIN), [0, 0, 0], 2))
def test_both_routes_give_the_same_answers(race):
    listed, axis = both_routes(*race)
    assert (axis.sure, axis.shortest) == (listed.sure, listed.shortest)
    assert [*map(axis.endless, MOVE_COUNTS)] == [*map(listed.endless, MOVE_COUNTS)]
    for count in "turns", "rolls":
        found, wanted = (first_turns(replace(each, count=count), 40, "") for each in (axis, listed))
        assert_allclose(found[:2], wanted[:2], rtol=1e-11, atol=1e-200)
    assume(first_turns(listed, 60, "").pending[-1] < 1e-3)
    assert_allclose(win_chances(axis), win_chances(listed), rtol=1e-11, atol=1e-29)
    found, wanted = ([*each[:3], *each.counts] for each in map(totals, (axis, listed)))
    assert_allclose(found, wanted, rtol=1e-11, atol=1e-14)
    pieces = listed.joint.pieces()
    in_play = pieces[~listed.game.is_finished(pieces)]
    line_ups = in_play[:: len(in_play) // 20 + 1]
    assert_allclose(odds_from(axis, line_ups), odds_from(listed, line_ups), atol=1e-12)


SMALL = sl.Board(16, ladders={2: 9}, snakes={15: 1, 11: 4}, overshoot="exact")


@pytest.mark.parametrize(("rule", "until"), [*zip(MEETING_RULES, cycle([1, 3, 2]))], ids=str)
def test_a_geometric_tail_spares_rounds_and_keeps_within_its_error_bound(rule, until):
    listed, axis = both_routes(SMALL.replace(rules=sl.HouseRules(**rule)), [0, 0, 0], until)
    with counting_goes() as advance:
        found = totals(axis)
    every_round = first_turns(listed, 600, "")
    assert every_round.survival[-1] < 1e-22
    assert every_round.survival[advance.call_count // 3] > 1e-17  # A plain sum would go on.
    mean = every_round.pmf @ np.arange(1, 601)
    variance = every_round.pmf @ (np.arange(1, 601) - mean) ** 2
    assert found.provenance["error_bound"] < 1e-10
    assert_allclose(found[1:3], [mean, variance], rtol=found.provenance["error_bound"])
    assert_allclose(first_turns(axis, 600, "").survival, every_round.survival, rtol=1e-10)
    assert_allclose(
        first_turns(axis, 600, "").pmf, every_round.pmf, axis.summation(600)["error_bound"]
    )
    wins, attrs = win_chances_and_provenance(axis)
    assert_allclose(wins, win_chances(listed), rtol=attrs["error_bound"])
    assert attrs["error_bound"] < 1e-10


def test_a_race_walks_its_rounds_once_however_often_they_are_read():
    _, axis = both_routes(SMALL.replace(rules=sl.HouseRules(swap=True)), [0, 0, 0])
    with counting_goes() as advance:
        short, longer, again = (first_turns(axis, rounds, "").pmf for rounds in (3, 5, 5))
    assert advance.call_count == 15
    assert longer.tolist() == again.tolist() == [*short, *longer[3:]]


def test_four_players_are_answered_through_the_boards_own_calls():
    board = sl.Board(24, ladders={3: 14}, snakes={21: 6}, rules=sl.HouseRules(block=True))
    assert isinstance(engines_of(board).race(4, None), AxisRace)
    played, summary = board.simulate(20_000, seed=1, players=4), board.summary(players=4).iloc[0]
    for count in "turns", *MOVE_COUNTS:
        assert abs(played[count].mean() - summary[f"mean_{count}"]) < 4 * played[count].sem()
    for player, chance in board.win_probabilities(4)["probability"].items():
        won = played["winner"] == player
        assert abs(won.mean() - chance) < 4 * won.sem()
