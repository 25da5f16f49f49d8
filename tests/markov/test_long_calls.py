"""An exact call that will take minutes says so before the work. Here the warning is an error."""

import warnings

import pytest
from boards import scattered

import snakesladders as sl
from snakesladders import limits
from snakesladders.board import engines_of
from snakesladders.markov.races.winning import win_chances

CROWDED = sl.Board.random(60, ladders=4, snakes=8, seed=1, bump=3, shields=1)
SMALL = sl.Board(24, ladders={3: 14}, snakes={21: 6}, capture=True)
TWO_DICE = sl.Choice({"d4": 4, "d6": 6})
ADVICE = r"will take roughly [\d,]+ minutes?; .* simulate\(100_000, players={}\)"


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


@pytest.mark.parametrize("capture", [False, True])
def test_a_long_count_warns_once_of_the_users_own_game(monkeypatch, capture):
    monkeypatch.setattr(limits, "WORK_PER_MINUTE", 100)
    with pytest.warns(sl.LongCallWarning, match=ADVICE.format(2)) as caught:
        SMALL.replace(capture=capture).count_distribution("snakes", 500, starts=[0, 5], until=2)
    assert len(caught) == 1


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


def captures(piece):
    piece.walk(piece.roll)
    piece.jump()
    for other in piece.others:
        if other.square == piece.square:
            other.square = 0


@pytest.mark.parametrize(
    ("board", "players"),
    [(SMALL, 4), (SMALL.replace(capture=False, step=captures), 2)],
    ids=["built in", "step"],
)
@pytest.mark.parametrize("question", ["jump_stats", "place_probabilities"])
def test_a_call_that_solves_several_races_warns_once_of_them_all(
    monkeypatch, board, players, question
):
    engines = engines_of(board)
    one = engines.race(players, None)
    win_chances(one)
    one_race = max(one.long_call.work, engines.work_to_make(one))
    monkeypatch.setattr(limits, "WORK_PER_MINUTE", 1.5 * one_race)
    board.win_probabilities(players)  # One race alone gives no warning.
    with pytest.warns(sl.LongCallWarning, match=ADVICE.format(players)) as caught:
        getattr(board, question)(players)
    assert [each.filename for each in caught] == [__file__]


def test_large_questions_about_two_players_warn_before_they_solve(monkeypatch):
    monkeypatch.delattr("snakesladders.markov.races.drama.with_seats")
    monkeypatch.delattr("snakesladders.markov.best_play.winning_play.WinningPlay.best")
    with pytest.raises(sl.LongCallWarning, match="in games from replays"):
        sl.Board.random(1_300, ladders=10, snakes=60, seed=1, capture=True).drama()
    with pytest.raises(sl.LongCallWarning, match="strategy='fastest'"):
        sl.Board.random(1_000, ladders=50, snakes=50, seed=1, die=TWO_DICE).best_play(2)


@pytest.mark.parametrize(
    ("size", "rules"),
    [
        (280, {"die": 2, "optional_ladders": True}),
        (480, {"roll_again_on": 6, "streak_limit": 3, "streak_penalty": "cancel"}),
    ],
    ids=["a solve for each", "updates"],
)
def test_trying_very_many_jumps_warns(size, rules):
    with pytest.raises(sl.LongCallWarning, match="try the jumps that interest you"):
        sl.Board.random(size, seed=1, **rules).jump_effects()
