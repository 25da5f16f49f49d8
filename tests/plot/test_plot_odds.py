from itertools import combinations

import numpy as np
import pytest
from boards import any_boards
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from pictures import draw, legend, part, texts

import snakesladders as sl

CLASSIC = sl.Board.classic()
GAME = CLASSIC.play([1, 3, 6, 6, 3, 6, 2, 6], players=2)


def names(ax):
    return [label.get_text() for label in texts(ax, "swing")]


def test_each_player_has_a_line_through_their_odds():
    ax, odds = draw(sl.plot.odds, CLASSIC, GAME), 100 * CLASSIC.odds(GAME)
    for player in odds:
        turns, chances = part(ax, f"Player {player}").get_data()
        assert chances == pytest.approx(odds[player].to_numpy())
        assert turns[::2].tolist() == [0, 1, 2, 3, 4]
    assert legend(ax) == ["Player 1", "Player 2", "Ladder", "Snake"]


def test_the_largest_swings_are_named_where_they_happened():
    ax, odds = draw(sl.plot.odds, CLASSIC, GAME, swings=2), 100 * CLASSIC.odds(GAME)
    assert sorted(names(ax)) == ["Ladder 1 → 38", "Ladder 28 → 84"]
    ladder = texts(ax, "swing")[names(ax).index("Ladder 1 → 38")]
    assert ladder.xy == (pytest.approx(0.5), pytest.approx(odds.loc[1, 1]))
    assert not names(draw(sl.plot.odds, CLASSIC, GAME, swings=0))


def test_a_capture_is_marked_on_the_move_that_made_it():
    board = sl.Board(12, rules=sl.HouseRules(capture=True))
    game = board.play([6, 1, 6], players=3)
    ax, odds = draw(sl.plot.odds, board, game), 100 * board.odds(game)
    assert part(ax, "Capture").get_xydata().tolist() == [[1, odds.loc[3, 1]]]
    assert names(ax) == ["Capture 6 → 0"]


def test_named_players_have_the_lines_and_swings_of_numbered_ones():
    named = GAME.assign(player=GAME["player"].map({1: "Zoe", 2: "Al"}))
    ax, numbered = draw(sl.plot.odds, CLASSIC, named), draw(sl.plot.odds, CLASSIC, GAME)
    assert legend(ax)[:2] == ["Al", "Zoe"]
    assert np.allclose(part(ax, "Player Zoe").get_ydata(), part(numbered, "Player 1").get_ydata())
    marks = [[label.xy for label in texts(each, "swing")] for each in (ax, numbered)]
    assert len(marks[0]) > 0
    assert np.allclose(*marks)


def test_prison_is_marked_once_on_the_move_that_led_there():
    board = sl.Board(9, die=3, squares={2: sl.Prison()})
    ax = draw(sl.plot.odds, board, board.play([2, 1, 3, 3], players=2))
    assert part(ax, "In prison").get_xdata().tolist() == [0.5]
    assert "In prison" in names(ax)


@pytest.mark.parametrize("swings", [4, 9])
def test_names_lie_apart_between_the_lines_and_the_legend(swings):
    ax = draw(sl.plot.odds, CLASSIC, CLASSIC.replay(3, seed=1, players=4), swings=swings)
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in texts(ax, "swing")]
    assert len(boxes) == swings
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    room = Bbox([(ax.bbox.x0, ax.bbox.y1), (ax.bbox.x1, ax.get_legend().get_window_extent().y0)])
    assert all(room.contains(*corner) for box in boxes for corner in box.corners())


@given(any_boards(largest=8), st.data())
@settings(max_examples=15)
@pytest.mark.filterwarnings("ignore::UserWarning")  # Of starts on jumps, and unfinished games.
def test_under_any_rules_each_mark_lies_on_a_players_line(board, data):
    squares = [square for square in range(board.size + 1) if square != (board.goal or board.size)]
    starts = data.draw(st.lists(st.sampled_from([board.start, *squares]), min_size=2, max_size=2))
    ax = draw(sl.plot.odds, board, board.replay(0, seed=1, starts=starts, max_turns=8))
    lines = {tuple(point) for n in (1, 2) for point in part(ax, f"Player {n}").get_xydata()}
    assert (np.diff(part(ax, "Player 1").get_xdata()) > 0).all()
    marks = (line.get_xydata() for line in ax.lines if line.get_linestyle() == "None")
    assert {tuple(point) for mark in marks for point in mark} <= lines


@pytest.mark.parametrize(
    ("board", "game", "options", "message"),
    [
        (CLASSIC, CLASSIC.play([1]), {}, "one player"),
        (sl.Board(), GAME, {}, "board"),
        ("classic", GAME, {}, "give a Board"),
        (CLASSIC, GAME, {"swings": -1}, "swings is -1"),
    ],
)
def test_bad_arguments_are_refused(board, game, options, message):
    with pytest.raises(ValueError, match=message):
        draw(sl.plot.odds, board, game, **options)
