"""An exact call that will take minutes says so before the work. Here the warning is an error."""

import warnings

import pytest
from boards import scattered

import snakesladders as sl
from snakesladders import limits

CROWDED = sl.Board.random(60, ladders=4, snakes=8, seed=1, rules=sl.HouseRules(bump=3, shields=1))
SMALL = sl.Board(24, ladders={3: 14}, snakes={21: 6}, rules=sl.HouseRules(capture=True))
ADVICE = r"will take roughly \d+ minutes?; .* simulate\(100_000, players={}\)"


@pytest.mark.parametrize(
    "ask",
    [
        lambda: CROWDED.playing_time(players=4),
        lambda: CROWDED.summary(players=4),
        lambda: CROWDED.quantiles(0.99, players=4),
        lambda: CROWDED.exact_distribution(players=4),
        lambda: CROWDED.finishes_within(60, players=4),
        lambda: CROWDED.win_probabilities(4),
        lambda: CROWDED.place_probabilities(4),
    ],
)
def test_a_large_game_warns_before_it_lists_a_move(monkeypatch, ask):
    monkeypatch.delattr("snakesladders.markov.races.axis_step.AxisStep.__init__")
    with pytest.raises(sl.LongCallWarning, match=ADVICE.format(4)):
        ask()


def test_a_long_listing_for_one_player_warns_too():
    board = sl.Board.from_jumps(scattered(20_000, span=50), 20_000)
    with pytest.raises(sl.LongCallWarning, match=ADVICE.format(1)):
        board.exact_distribution(2_000_000)


def test_the_estimate_is_for_what_was_asked_and_is_given_once_at_the_users_line(monkeypatch):
    monkeypatch.setattr(limits, "WORK_PER_MINUTE", 100_000_000)
    assert len(SMALL.exact_distribution(2, players=4)) == 2
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        SMALL.summary(players=4)
    assert [(each.category, each.filename) for each in caught] == [(sl.LongCallWarning, __file__)]
