"""The shortcuts that steer the search. A wrong one would only slow it, so each is checked alone."""

import itertools

import numpy as np
import pytest
from boards import mean_turns

import snakesladders as sl
from snakesladders.design import forecast
from snakesladders.design.brief import Brief, Target
from snakesladders.design.pairs import PairFinder

PLACED = frozenset({(3, 14), (22, 9), (27, 17)})
NEARBY = [(4, 13), (2, 15), (7, 18), (3, 12)]
AGAIN = sl.HouseRules(roll_again_on=(6,))


@pytest.fixture(autouse=True)
def _traps_may_divide_by_zero():
    with np.errstate(all="ignore"):
        yield


def forecast_and_measured(starts, std, jumps):
    """The miss with the ladder 3 -> 14 moved to each of these places, found both ways."""
    brief = Brief(sl.Board(30, rules=AGAIN), starts, 1, 2, 1, 30, Target(20, std, 0.01))
    misses = forecast.misses(brief, brief.draft(PLACED), (3, 14))
    measured = [brief.draft(PLACED - {(3, 14)} | {jump}).miss for jump in jumps]
    return [misses[jump] for jump in jumps], measured


@pytest.mark.parametrize("std", [None, 50])
def test_one_players_forecast_is_exact(std):
    np.testing.assert_allclose(*forecast_and_measured((0,), std, [*NEARBY, (19, 30)]), rtol=1e-12)


@pytest.mark.parametrize("starts", [(0, 0, 0), (0, 5)])
@pytest.mark.parametrize("std", [None, 50])
def test_a_races_forecast_is_right_to_first_order(starts, std):
    np.testing.assert_allclose(*forecast_and_measured(starts, std, NEARBY), atol=0.005)


def test_the_pair_finder_recovers_a_hidden_pair():
    base = sl.Board(30, snakes={27: 17}, overshoot="exact", rules=AGAIN)
    squares = np.arange(31)
    free = ~np.isin(squares, [0, 17, 27, 30])
    rise = squares - squares[:, None]
    rooms = np.array([rise > 0, rise < 0]) & free & free[:, None]
    for ladder, snake in itertools.product([(3, 14), (15, 21)], [(22, 9), (6, 1)]):
        hidden = base.replace(jumps=base.jumps | dict([(12, 5), ladder, snake]))
        finder = PairFinder(forecast.Sketch(base).update(), 0, mean_turns(hidden), rooms)
        miss, pair = finder.after((12, 5)).best()
        assert pair == {ladder, snake}
        assert miss < 1e-12
