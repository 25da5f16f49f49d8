from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from pictures import cells, part, points, shades, squares_under, texts, written

import snakesladders as sl

SMALL = sl.Board(12, ladders={2: 11}, snakes={9: 3, 7: 0})


def draw(board, *args, **options):
    return sl.plot.board(board, *args, ax=Figure().add_subplot(), **options)


def test_rows_zigzag_up_from_the_bottom_left():
    at = cells(draw(sl.Board.classic()))
    assert sorted(at) == list(range(101))
    assert [at[square] for square in (1, 10, 11, 20, 100)] == [
        (0, 0),
        (9, 0),
        (9, 1),
        (0, 1),
        (0, 9),
    ]


@pytest.mark.parametrize(
    ("size", "asked", "columns", "rows"),
    [(1, None, 1, 1), (30, None, 6, 5), (72, None, 9, 8), (53, None, 8, 7), (30, 10, 10, 3)],
)
def test_each_square_is_next_to_the_one_before(size, asked, columns, rows):
    at = cells(draw(sl.Board(size), columns=asked))
    path = np.array([at[square] for square in range(size + 1)])
    assert (abs(np.diff(path, axis=0)).sum(axis=1) == 1).all()
    assert tuple(path.max(axis=0) + 1) == (columns, rows)


def test_square_0_appears_only_if_a_piece_can_be_there():
    assert 0 not in cells(draw(sl.Board(12, start=1)))
    assert 0 in cells(draw(SMALL.replace(start=1)))


def test_jumps_join_their_squares_and_a_snake_bites_with_its_head():
    ax = draw(SMALL)
    assert squares_under(ax, points(ax, "ladder-2-11")) >= {2, 11}
    for start, end in SMALL.snakes.items():
        assert squares_under(ax, points(ax, f"head-{start}-{end}")) == {start}
        assert squares_under(ax, points(ax, f"snake-{start}-{end}")) >= {start, end}


def test_snakes_that_cross_differ_in_colour():
    apart = {12: 9, 14: 7, 16: 5, 18: 3}
    ax = draw(sl.Board(100, snakes={11: 10, **apart, 20: 1, 21: 2, 22: 19}))
    body, head = (
        [
            tuple(part(ax, f"{piece}-{ends}").get_facecolor()[0])
            for ends in ("20-1", "21-2", "22-19")
        ]
        for piece in ("snake", "head")
    )
    assert body == head
    assert body[0] != body[1] != body[2]


def test_the_start_and_finish_are_marked():
    ax = draw(SMALL.replace(start=4))
    assert squares_under(ax, points(ax, "start")) == {4}
    assert squares_under(ax, points(ax, "finish")) == {12}


def test_square_0_appears_if_a_roll_or_a_chance_can_lead_there():
    assert 0 in cells(draw(sl.Board(12, start=1, die={-1: 1, 2: 1})))
    assert 0 in cells(draw(sl.Board(12, start=1, squares={5: sl.Chance({0: 1, 9: 1})})))


def test_the_star_is_on_a_goal_before_the_last_square():
    ax = draw(sl.Board(12, goal=10, snakes={12: 2}))
    assert squares_under(ax, points(ax, "finish")) == {10}
    assert max(cells(ax)) == 12


def test_each_special_square_has_its_own_mark_and_a_line_in_the_key():
    specials = [sl.MissTurn(), sl.MissTurn(3), sl.RollAgain(), sl.Hold((5, 6)), sl.Shield()]
    specials += [sl.Chance({7: 1, 20: 1}), sl.Choice([1, 15])]
    ax = draw(sl.Board(20, squares=dict(enumerate(specials, 2)) | {12: sl.MissTurn()}))
    marks = {square: points(ax, f"special-{square}") for square in range(2, 9)}
    assert all(squares_under(ax, mark) == {square} for square, mark in marks.items())
    assert len({(mark - mark[0]).round(6).tobytes() for mark in marks.values()}) == len(specials)
    assert written(ax, "special-3") == {3: ["3"]}
    assert written(ax, "special-5") == {5: ["5,6"]}
    captions = [text for text in texts(ax, "key") if len(text.get_text()) > 3]
    assert len(captions) == len(specials)
    assert "Miss 3 turns" in [caption.get_text() for caption in captions]
    assert not any(caption.get_clip_on() for caption in captions)
    ax.figure.draw_without_rendering()
    boxes = [caption.get_window_extent() for caption in captions]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_board_without_special_squares_has_no_key():
    assert not texts(draw(SMALL), "key")


def test_an_arrow_points_to_each_end_of_a_chance_or_a_choice():
    ax = draw(sl.Board(20, squares={7: sl.Chance({19: 1, 2: 1}), 8: sl.Choice([8, 15, 17])}))
    for name, start, end in [("chance", 7, 19), ("chance", 7, 2), ("choice", 8, 15)]:
        strokes = part(ax, f"{name}-{start}-{end}").get_paths()
        assert squares_under(ax, [strokes[0].vertices[0]]) == {start}
        assert squares_under(ax, [strokes[-1].vertices[0]]) == {end}


def test_a_chance_of_three_outcomes_has_its_badge_and_no_arrows():
    ax = draw(sl.Board(20, squares={7: sl.Chance({7: 1, 19: 1, 2: 1})}))
    assert squares_under(ax, points(ax, "special-7")) == {7}
    assert not [each for each in ax.collections if str(each.get_gid()).startswith("chance")]


@pytest.mark.parametrize("snakes", [{95: 6, 86: 15}, {50: 41, 49: 43}, {99: 2, 82: 19, 79: 22}])
def test_snakes_along_one_line_lie_apart(snakes):
    ax = draw(sl.Board(100, snakes=snakes))
    bodies = [part(ax, f"snake-{start}-{end}").get_paths()[0] for start, end in snakes.items()]
    for one, other in combinations(bodies, 2):
        assert one.contains_points(other.vertices).mean() < 0.05


def test_every_jump_of_a_crowded_board_begins_and_ends_on_its_squares():
    board = sl.Board.random(64, ladders=12, snakes=16, seed=1)
    ax = draw(board)
    for start, end in board.snakes.items():
        body = part(ax, f"snake-{start}-{end}").get_paths()[0].vertices
        assert squares_under(ax, [body[0]]) == {start}
        assert squares_under(ax, [body[len(body) // 2]]) == {end}
    for start, end in board.ladders.items():
        rails = part(ax, f"ladder-{start}-{end}").get_paths()[:2]
        assert squares_under(ax, (rails[0].vertices + rails[1].vertices) / 2) == {start, end}


def test_on_a_shaded_board_jumps_are_thin_grey_arrows():
    ax = draw(SMALL, range(13))
    for name, start, end in [("ladder", 2, 11), ("snake", 9, 3)]:
        jump = part(ax, f"{name}-{start}-{end}")
        assert np.ptp(jump.get_facecolor()[:, :3]) == 0
        dot, _, point = jump.get_paths()
        assert squares_under(ax, dot.vertices) == {start}
        assert squares_under(ax, point.vertices[:1]) == {end}


def test_a_goal_that_dwarfs_the_other_squares_is_written_and_left_off_the_scale():
    board = sl.Board.classic()
    chances = board.position_distribution(20).loc[20]
    ax = draw(board, chances)
    assert part(ax, "squares").get_clim() == (0, chances.drop(100).max())
    assert (shades(ax)[100], written(ax, "value")) == (None, {100: ["0.275"]})
    assert part(ax, "squares").colorbar.ax.get_ylabel() == ""


def test_text_grows_with_the_figure():
    ax, sizes = draw(SMALL, labels={1: "cat"}), []
    for inches in (3, 6):
        ax.figure.set_size_inches(inches, inches)
        ax.figure.draw_without_rendering()
        sizes.append(ax.texts[0].get_fontsize())
    assert sizes[1] == pytest.approx(2 * sizes[0])


@pytest.mark.parametrize(
    "spell",
    [
        lambda series: series[::-1],
        lambda series: series.map(Fraction),
        lambda series: series.astype("Int64"),
        pd.Series.to_frame,
        pd.Series.to_dict,
        pd.Series.to_numpy,
        list,
    ],
)
def test_values_shade_their_own_squares(spell):
    squares = part(draw(SMALL, spell(pd.Series(np.arange(13) ** 2))), "squares")
    assert squares.get_array().tolist() == [square**2 for square in range(13)]
    assert squares.get_clim() == (0, 144)


def test_a_square_that_is_not_drawn_does_not_stretch_the_scale():
    squares = part(draw(sl.Board(3, start=1), [99, 1, 2, 3]), "squares")
    assert squares.get_array().tolist() == [1, 2, 3]
    assert squares.get_clim() == (1, 3)


def test_infinite_and_missing_values_are_named_and_left_off_the_scale():
    ax = draw(sl.Board(5), {0: 1, 1: np.inf, 2: -np.inf, 3: np.nan, 5: 5})
    assert written(ax, "value") == {1: ["∞"], 2: ["\N{MINUS SIGN}∞"], 3: ["n/a"]}
    assert part(ax, "squares").get_array().tolist() == [1, None, None, None, None, 5]
    assert part(ax, "squares").get_clim() == (1, 5)


def test_a_norm_sets_the_scale():
    ax = draw(sl.Board(2), [-1, 0, 4], norm=CenteredNorm())
    assert part(ax, "squares").get_clim() == (-4, 4)


def test_no_finite_value_means_no_colour_bar():
    ax = draw(sl.Board(4), [np.inf] * 5)
    ax.figure.draw_without_rendering()
    assert part(ax, "squares").colorbar is None


def test_numbers_are_light_on_dark_squares():
    ax = draw(sl.Board(1), [0, 1], cmap="gray")
    assert (part(ax, "numbers").get_facecolor() == 1).all(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("size", [4, 12])
def test_the_colour_bar_and_its_name_fit_the_figure(size):
    values = pd.Series(np.linspace(-0.0004, 0, size + 1), name=r"$\nonsense^$")
    ax = sl.plot.board(sl.Board(size), values)
    pyplot.close(ax.figure)
    ax.figure.draw_without_rendering()  # Which would raise, were the name read as mathematics.
    name = part(ax, "squares").colorbar.ax.yaxis.label
    assert "nonsense" in name.get_text()
    assert name.get_window_extent().x1 <= ax.figure.bbox.x1


@pytest.mark.parametrize(
    ("board", "options", "message"),
    [
        ("classic", {}, "give a Board"),
        (sl.Board(2_501), {}, "2,501 squares in a picture, past the limit of 2,500"),
        (SMALL, {"columns": 0}, "columns is 0"),
        (SMALL, {"values": range(12)}, "13 numbers for squares 0 to 12"),
        (SMALL, {"values": {13: 1}}, "indexed by 13"),
        (SMALL, {"values": {1: "high"}}, "give numbers"),
        (SMALL, {"values": pd.Series([1, 2], index=[3, 3])}, "3 twice"),
        (SMALL, {"values": pd.DataFrame({"a": [1], "b": [2]})}, "choose one"),
        (SMALL, {"labels": ["cat", "dog"]}, "give a mapping by square"),
        (SMALL, {"labels": pd.Series(["cat", "dog"])}, "may be only row numbers"),
        (SMALL, {"values": pd.Series(range(12))}, "13 numbers for squares 0 to 12"),
        (SMALL, {"labels": {3: ["cat"]}}, "for square 3; give text or a number"),
        (SMALL, {"labels": {3: "x" * 201}}, "the label on square 3 needs 201"),
        (SMALL, {"colors": {3: (255, 0, 0)}}, r"or \(1, 0.84, 0\)"),
        (SMALL, {"destinations": "no"}, "destinations is 'no'"),
        (SMALL, {"labels": {"3": "cat"}}, "labels is indexed by '3'"),
        (SMALL, {"colors": {13: "red"}}, "colors is indexed by 13"),
        (SMALL, {"colors": {3: "rouge"}}, "'rouge' for square 3"),
        (SMALL, {"font": "No Such Font"}, "font is 'No Such Font'"),
        (SMALL, {"font": __file__}, "path of a .ttf or .otf file"),
        (SMALL, {"ax": [1, 2]}, "one matplotlib Axes"),
    ],
)
def test_bad_arguments_are_refused_before_a_figure_opens(board, options, message):
    before = pyplot.get_fignums()
    with pytest.raises(ValueError, match=message):
        sl.plot.board(board, **options)
    assert pyplot.get_fignums() == before
