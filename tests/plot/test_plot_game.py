import io
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from boards import games
from hypothesis import given, settings
from matplotlib.figure import Figure
from pictures import legend, part

import snakesladders as sl

CLASSIC = sl.Board.classic()
LEAPS = ("Ladder", "Snake", "Penalty", "Capture", "Swap", "Bump", "Chance", "Choice")
LEAPS += ("Missed turn", "Shield gained", "Shield used", "Blocked", "In prison")


def draw(rolls, board=None):
    return sl.plot.game(rolls, board, ax=Figure().add_subplot())


def strokes(ax, name):
    """An array of (stroke, end, turn or square)."""
    lines = [line.get_xydata() for line in ax.lines if line.get_gid() == name]
    return np.concatenate([np.empty((0, 2)), *lines]).reshape(-1, 3, 2)[:, :2]


def leaps(ax):
    found = {kind: strokes(ax, kind)[..., 1].tolist() for kind in LEAPS}
    return {kind: squares for kind, squares in found.items() if squares}


def with_rules(board, **rules):
    return board.replace(rules=sl.HouseRules(**rules))


def test_rolls_run_across_their_turns_and_jumps_take_no_time():
    ax = draw(CLASSIC.play([1, 6, 3]))
    rolls = [[[0, 0], [1, 1]], [[1, 38], [2, 44]], [[2, 44], [3, 47]]]
    assert strokes(ax, "Player 1").tolist() == rolls
    assert strokes(ax, "Ladder").tolist() == [[[1, 1], [1, 38]]]
    assert strokes(ax, "Snake").tolist() == [[[3, 47], [3, 26]]]


def test_rolls_in_one_turn_share_its_width():
    ax = draw(with_rules(sl.Board(), roll_again_on=6).play([6, 2, 3]))
    assert strokes(ax, "Player 1")[..., 0].tolist() == [[0, 0.5], [0.5, 1], [1, 2]]


def test_each_player_has_a_line_in_the_order_of_play():
    ax = draw(CLASSIC.play([1, 4], players=2))
    first, second = strokes(ax, "Ladder")[:, 0, 0]
    assert 0 < first < second == 1
    assert [key.get_text() for key in ax.get_legend().texts] == ["Player 1", "Player 2", "Ladder"]


@pytest.mark.parametrize(("penalty", "end"), [("restart", 0), ("cancel", 2), ("miss_turn", 14)])
def test_a_penalty_is_not_a_snake(penalty, end):
    board = with_rules(sl.Board(), roll_again_on=6, streak_limit=3, streak_penalty=penalty)
    assert leaps(draw(board.play([2, 6, 6, 6])))["Penalty"] == [[14, end]]


def test_a_snake_under_a_piece_that_stays_put_is_not_a_penalty():
    board = sl.Board(10, ladders={1: 9}, snakes={9: 2}, overshoot="exact")
    assert leaps(draw(board.play([1, 5]))) == {"Ladder": [[1, 9]], "Snake": [[9, 2]]}


@pytest.mark.parametrize(
    ("rule", "marks"),
    [
        ({"capture": True}, {"Capture": [[5, 0]]}),
        ({"swap": True}, {"Swap": [[5, 2]]}),
        ({"bump": 1}, {"Bump": [[5, 4]]}),
        ({"block": True}, {"Blocked": [[2, 2]]}),
    ],
)
def test_a_meeting_is_marked_when_it_happens_from_the_frame_or_its_csv_or_the_board(rule, marks):
    board = with_rules(sl.Board(), roll_again_on=3, **rule)
    rolls = board.play([2, 5, 3], players=2)
    saved = pd.read_csv(io.StringIO(rolls.to_csv()))
    for ax in draw(rolls), draw(saved), draw(rolls.iloc[:, :6], board):
        assert leaps(ax) == marks
        assert strokes(ax, *marks)[0, :, 0].tolist() == [2, 2]
        assert legend(ax) == ["Player 1", "Player 2", *marks]


def test_pieces_that_are_displaced_together_each_wait_and_then_go():
    board = with_rules(sl.Board(), bump=2)
    ax = draw(board.play([4, 1], starts=[1, 5, 5]))
    assert leaps(ax) == {"Bump": [[5, 3], [5, 3]]}
    assert strokes(ax, "Player 2").tolist() == [[[0, 5], [0.5, 5]], [[0.5, 3], [1, 4]]]


def test_a_turn_in_prison_has_its_own_mark():
    board = sl.Board(9, squares={2: sl.Prison()})
    assert leaps(draw(board.play([2, 1, 3], players=2)))["In prison"][0] == [2, 2]
    assert "Missed turn" not in leaps(draw(board.play([2, 1, 3], players=2)))


@given(games(largest=8, every_rule=True))
@settings(max_examples=30)
@pytest.mark.filterwarnings("ignore::UserWarning")  # Of starts on jumps, and unfinished games.
def test_under_any_rules_each_players_line_is_unbroken(game):
    board, starts = game
    ax = draw(board.replay(0, seed=1, starts=starts, max_turns=6))
    leaping = {tuple(map(tuple, stroke)) for kind in LEAPS for stroke in strokes(ax, kind)}
    for player in range(1, len(starts) + 1):
        for (_, end), (start, _) in pairwise(strokes(ax, f"Player {player}")):
            reached = {tuple(end)}
            for _ in range(2):  # A chance, and then a jump.
                reached |= {to for origin, to in leaping if origin in reached}
            assert tuple(start) in reached


def test_the_jumps_drawn_are_those_that_the_simulator_counted():
    board = with_rules(CLASSIC, roll_again_on=(5, 6), streak_limit=2, capture=True)
    for game in board.simulate(3, seed=1, players=2).itertuples():
        ax = draw(board.replay(game.Index, seed=1, players=2), board)
        assert len(strokes(ax, "Ladder")) == game.ladders
        assert len(strokes(ax, "Snake")) == game.snakes


@pytest.mark.parametrize("with_board", [True, False])
def test_missed_turns_shields_chances_and_choices_are_marked(with_board):
    squares = {1: sl.Shield(), 2: sl.MissTurn(2), 4: sl.Chance({6: 1}), 7: sl.Choice([7, 9])}
    board = sl.Board(12, die=1, snakes={3: 0}, ladders={10: 11}, squares=squares)
    ax = draw(board.replay(0, seed=1), board if with_board else None)
    assert leaps(ax) == {
        "Shield gained": [[1, 1]],
        "Missed turn": [[2, 2], [2, 2]],
        "Shield used": [[3, 3]],
        "Chance": [[4, 6]],
        "Choice": [[7, 9]],
        "Ladder": [[10, 11]],
    }
    assert strokes(ax, "Missed turn")[:, 0, 0].tolist() == [3, 4]
    assert set(legend(ax)) == set(leaps(ax))


def test_a_chance_and_the_snake_that_follows_it_are_drawn_apart():
    board = sl.Board(9, die=1, snakes={5: 3}, squares={1: sl.Chance({5: 1})})
    board = with_rules(board, chain_jumps=True)
    assert leaps(draw(board.play([1]), board)) == {"Chance": [[1, 5]], "Snake": [[5, 3]]}


def test_each_die_that_was_chosen_has_a_lane_of_its_rolls():
    dice = sl.Choice({"$one$": 1, "two": {2: 1}, "unused": 3})
    board = sl.Board(6, die=dice, strategy=lambda square, names: names[square >= 2])
    strip, *_ = draw(board.replay(0, seed=1), board).child_axes
    assert [name.get_text() for name in strip.get_yticklabels()] == [r"\$one\$", "two"]
    assert strip.collections[0].get_offsets().tolist() == [[1, 0], [2, 0], [3, 1], [4, 1]]


def test_the_line_of_the_finish_is_at_the_goal():
    board = sl.Board(12, goal=10)
    assert part(draw(board.play([4]), board), "finish").get_ydata() == [10, 10]


def test_players_keep_the_names_that_a_log_gave_them():
    log = {
        "game": [1, 2, 2, 2],
        "player": ["Cy", "Bo Peep", "Ann", "Bo Peep"],
        "roll": [1, 2, 3, 1],
    }
    ax = draw(with_rules(sl.Board(20), capture=True).play(pd.DataFrame(log)).loc[2])
    assert legend(ax) == ["Ann", "Bo Peep", "Capture"]
    assert leaps(ax) == {"Capture": [[3, 0]]}
    assert strokes(ax, "Player Ann")[..., 1].tolist() == [[0, 3], [3, 3]]


def test_one_players_rows_can_be_drawn_alone():
    rolls = CLASSIC.play([2, 1, 3, 6, 2, 3], players=2).query("player == 2")
    assert leaps(draw(rolls, CLASSIC)) == {"Ladder": [[1, 38]], "Snake": [[47, 26]]}


@pytest.mark.parametrize(
    ("rolls", "board", "message"),
    [
        (CLASSIC, None, "give a frame from replay"),
        (CLASSIC.to_frame(), None, "no column 'turn'"),
        (CLASSIC.play([]), None, "rolls is empty"),
        (CLASSIC.play([1]).drop(columns="event"), None, "give the board too"),
        (pd.concat([CLASSIC.play([1, 2])] * 2), None, "give one game"),
        (CLASSIC.play([1]), "classic", "give a Board"),
    ],
)
def test_bad_arguments_are_refused(rolls, board, message):
    with pytest.raises(ValueError, match=message):
        draw(rolls, board)
