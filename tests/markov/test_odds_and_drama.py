"""Who was winning, and how the lead changes, held to the rule book and to simulation."""

from collections import Counter

import numpy as np
import pytest
import rulebook
from boards import TRAPPING, any_boards, games, needs_sixes
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import snakesladders as sl

pytestmark = pytest.mark.filterwarnings(
    "ignore::snakesladders.SkippedSquareWarning", "ignore::snakesladders.UnfinishedGamesWarning"
)
few = settings(max_examples=settings().max_examples // 2)


def chances_from(board, position, known):
    """By the rule book, each player's chance of winning soon, and the chance that none does."""
    wins, waiting = np.zeros(len(position.pieces)), {position: 1.0}
    for _ in range(50):
        for over in [each for each in waiting if rulebook.finished(board, each)]:
            wins[rulebook.finished(board, over)[0] - 1] += waiting.pop(over)
        waiting = rulebook.one_go(board, waiting, known)
    return wins, sum(waiting.values())


@few
@given(games(largest=6, most_players=2, every_rule=True), st.integers(0, 99))
def test_the_odds_after_each_move_follow_the_rulebook(game, seed):
    board, starts = game
    replay = board.replay(0, seed=seed, starts=starts, max_turns=2).head(4)
    odds = board.odds(replay, starts=starts)
    position, known = rulebook.opening(board, starts), {}
    for move, record in enumerate(replay.to_dict("records"), 1):
        made = (each for each in rulebook.moves(board, position) if rulebook.fits(each, record))
        position = next(made).after
        wins, undecided = chances_from(board, position, known)
        assert (odds.loc[move] >= wins - 1e-12).all()
        assert (odds.loc[move] <= wins + undecided + 1e-12).all()


@pytest.mark.parametrize("capture", [False, True])
def test_the_odds_are_the_mean_of_those_after_the_next_roll_even_in_a_streak(capture):
    rules = sl.HouseRules(roll_again_on=6, streak_limit=3, capture=capture)
    board = sl.Board(30, ladders={3: 22}, snakes={27: 1}, rules=rules)
    odds = [board.odds(board.play([5, 6, 6, roll], players=2)) for roll in range(1, 7)]
    assert_allclose(odds[0].loc[3], sum(each.loc[4] for each in odds) / 6, rtol=1e-12)
    no_streak = board.win_probabilities(starts=[5, 12], to_move=2)["probability"]
    assert odds[0].loc[3, 2] < no_streak[2] - 0.01


def test_the_odds_begin_at_the_win_probabilities_and_stay_with_the_first_to_finish():
    board = sl.Board.classic()
    replay = board.replay(0, seed=1, players=3, until="last")
    odds, won = board.odds(replay), (replay["to_square"] == 100).idxmax()
    assert odds.index.tolist() == list(range(len(replay) + 1))
    assert_allclose(odds.loc[0], board.win_probabilities(3)["probability"], rtol=1e-12)
    assert (odds.loc[won:] == (odds.columns == replay.loc[won, "player"])).all(axis=None)
    assert odds.loc[won - 1].max() < 1


def test_a_player_alone_has_the_chance_of_finishing():
    assert TRAPPING.odds(TRAPPING.play([2, 1]))[1].tolist() == [0.5, 0, 0]


def test_the_odds_of_a_race_too_long_to_list_are_solved():
    board = needs_sixes(12)
    odds = board.odds(board.play([6, 1] * 11, players=2))
    assert odds.loc[22, 1] == pytest.approx(1 / 6 + 5 / 12, rel=1e-6)


GAMBLE = sl.Board(
    12, snakes={11: 2}, die=sl.Choice({"safe": 2, "bold": {0: 3, 5: 1}}), strategy="to_win"
)


def test_the_odds_of_players_who_play_to_win_are_those_from_where_they_stand():
    replay = GAMBLE.replay(0, seed=3, players=2)
    odds, squares = GAMBLE.odds(replay), [0, 0]
    for move, row in replay.iloc[:-1].iterrows():
        squares[row["player"] - 1] = row["to_square"]
        now = GAMBLE.win_probabilities(starts=squares, to_move=3 - row["player"])
        assert_allclose(odds.loc[move], now["probability"], atol=1e-12)


def drama_by_the_rulebook(board, behind):
    """Lead changes, comebacks and what is undecided, from {(leader, who trailed): positions}."""
    waiting, known = {(0, frozenset()): {rulebook.opening(board, [board.start] * 2): 1.0}}, {}
    changes = comeback = 0
    for go in range(120):
        playing, waiting = waiting, {}
        for (leader, trailed), positions in playing.items():
            for position, mass in rulebook.one_go(board, positions, known).items():
                if rulebook.finished(board, position):
                    comeback += mass * (go % 2 + 1 in trailed)
                    continue
                first, second = (piece.square for piece in position.pieces)
                memory = leader, trailed
                if go % 2 and first != second:
                    ahead = 1 if first > second else 2
                    changes += mass * (leader == 3 - ahead)
                    memory = (
                        ahead,
                        trailed | ({3 - ahead} if abs(first - second) >= behind else set()),
                    )
                waiting.setdefault(memory, Counter())[position] += mass
    return changes, comeback, sum(sum(each.values()) for each in waiting.values())


@few
@given(any_boards(largest=6), st.integers(1, 3))
def test_drama_follows_the_rulebook(board, behind):
    assume(board.summary(players=2)["mean_turns"].item() < 4)
    *expected, undecided = drama_by_the_rulebook(board, behind)
    assume(undecided < 1e-9)
    assert_allclose(board.drama(behind).loc[behind], expected, atol=1e-7)


def test_drama_under_play_to_win_is_that_of_replayed_games():
    changes, comebacks = [], []
    for game in range(300):
        replay = GAMBLE.replay(game, seed=1, players=2)
        squares = replay["to_square"].to_numpy()[: (len(replay) - 1) // 2 * 2].reshape(-1, 2)
        ahead = (squares[:, 0] - squares[:, 1]) * (1 if len(replay) % 2 else -1)
        changes.append(np.count_nonzero(np.diff(np.sign(ahead[ahead != 0]))))
        comebacks.append((ahead <= -3).any())
    for seen, exact in zip((changes, comebacks), GAMBLE.drama().loc[3], strict=True):
        assert abs(np.mean(seen) - exact) < 4 * np.std(seen) / len(seen) ** 0.5


def test_trapped_pieces_may_change_the_lead_for_ever():
    assert TRAPPING.drama()["lead_changes"].item() == np.inf


def test_drama_refuses_a_bad_gap_and_a_huge_board():
    assert sl.Board(5).drama(10**30)["comeback"].item() == 0
    with pytest.raises(ValueError, match="behind is 0"):
        sl.Board(5).drama(0)
    with pytest.raises(sl.LimitError, match="drama"):
        sl.Board(5000).drama()
