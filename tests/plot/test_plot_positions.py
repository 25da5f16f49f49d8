import base64
import io
import re

import numpy as np
import pytest
from matplotlib import pyplot
from pictures import part, shades
from PIL import Image, ImageSequence

import snakesladders as sl

BOARD = sl.Board(9, die=2, ladders={2: 6}, snakes={8: 3})


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def titles(figure):
    return [ax.get_title() for ax in figure.axes[:-1]]


def test_each_panel_is_shaded_by_its_turn_on_one_scale_without_the_goal():
    figure, per_cent = sl.plot.positions(BOARD, [0, 1, 3]), 100 * BOARD.position_distribution(3)
    assert titles(figure) == ["After 0 turns", "After 1 turn", "After 3 turns: 12% finished"]
    for ax, turn in zip(figure.axes, [0, 1, 3], strict=False):
        assert shades(ax) == pytest.approx(per_cent.loc[turn].to_dict() | {9: None})
        assert part(ax, "squares").get_clim() == (0, 50)


def test_a_goal_before_the_last_square_is_the_one_left_out():
    figure = sl.plot.positions(sl.Board(4, die=4, goal=3), [1])
    assert shades(figure.axes[0]) == {0: 0, 1: 25, 2: 25, 3: None, 4: 25}
    assert titles(figure) == ["After 1 turn: 25% finished"]


@pytest.mark.parametrize(("last", "turns"), [(0, [0]), (3, [1, 2, 3]), (32, [1, 2, 4, 8, 16, 32])])
def test_one_number_means_a_few_turns_up_to_it(last, turns):
    assert [int(title.split()[1]) for title in titles(sl.plot.positions(BOARD, last))] == turns


def test_a_gif_has_a_frame_for_each_turn_in_the_colours_of_its_chances(tmp_path):
    film = sl.plot.positions(BOARD, 3, animate=True)
    film.save(tmp_path / "film.gif", fps=5, dpi=40)
    squares, ax = part(film.figure.axes[0], "squares"), film.figure.axes[0]
    x, y = ax.transData.transform((-0.35, -0.35)) * 40 / film.figure.dpi  # A corner of square 1.
    with Image.open(tmp_path / "film.gif") as gif:
        frames = [np.asarray(each.convert("RGB"), int) for each in ImageSequence.Iterator(gif)]
        assert gif.info["duration"] == 200
    seen = np.array([frame[-round(y), round(x)] for frame in frames])
    assert abs(seen - squares.to_rgba(np.array([0, 50, 0, 0]), bytes=True)[:, :3]).max() < 8
    assert frames[0][0, 0].tolist() == [255, 255, 255]
    star = abs(np.array(frames) - (0xE6, 0x9F, 0x00)).max(axis=3) < 16
    assert star.any(axis=(1, 2)).all()


def test_a_gifs_colour_bar_is_smooth(tmp_path):
    film = sl.plot.positions(BOARD, [2], animate=True)
    film.save(tmp_path / "film.gif")
    bar = part(film.figure.axes[0], "squares").colorbar.ax.bbox
    with Image.open(tmp_path / "film.gif") as gif:
        column = np.asarray(gif.convert("RGB"), int)[::-1, round(bar.intervalx.mean())]
    assert abs(np.diff(column[round(bar.y0) + 3 : round(bar.y1) - 3], axis=0)).max() <= 4


def test_a_gif_draws_the_numbers_no_more_often_for_having_more_frames(tmp_path):
    def draws(turns):
        film, drawn = sl.plot.positions(BOARD, turns, animate=True), []
        numbers = part(film.figure.axes[0], "numbers")
        numbers.draw = lambda renderer: drawn.append(numbers.get_visible())
        film.save(tmp_path / "film.gif", dpi=20)
        return sum(drawn)

    assert draws(1) == draws(4) > 0


def test_a_frame_saved_as_a_vector_picture_has_its_jumps_as_shapes():
    svg, film = io.StringIO(), sl.plot.positions(BOARD, 1, animate=True)
    film.figure.canvas.draw()  # Or matplotlib warns, during some later test, that it never played.
    film.figure.savefig(svg, format="svg", bbox_inches="tight")
    assert re.search(r'<g id="ladder-2-6">\s*<path', svg.getvalue())


def test_matplotlibs_own_writers_play_it_too():
    page = sl.plot.positions(sl.Board(2), 1, animate=True).to_jshtml()
    assert len(set(re.findall('base64,(.*?)"', page, re.S))) == 2


def test_a_notebook_plays_the_animation_and_keeps_no_figure():
    page = sl.plot.positions(BOARD, [1, 2], animate=True)._repr_html_()
    with Image.open(io.BytesIO(base64.b64decode(re.search('gif;base64,(.*?)"', page)[1]))) as gif:
        assert gif.n_frames == 2
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("turns", "animate", "message"),
    [
        (-1, False, "turns is -1"),
        ([1, 2.5], False, "a turn is 2.5"),
        ([], True, "turns is empty"),
        (range(10**12), False, "past the limit of 36"),
        (10**12, True, "past the limit of 500"),
    ],
)
def test_bad_turns_are_refused_before_a_figure_opens(turns, animate, message):
    with pytest.raises(ValueError, match=message):
        sl.plot.positions(BOARD, turns, animate=animate)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("fps", [0.5, 3, 15, 30, 50])
def test_each_frame_of_a_gif_ends_on_time_though_delays_are_whole_hundredths(fps, tmp_path):
    sl.plot.positions(BOARD, 5, animate=True).save(tmp_path / "film.gif", fps=fps, dpi=40)
    with Image.open(tmp_path / "film.gif") as gif:
        ends = np.cumsum([frame.info["duration"] for frame in ImageSequence.Iterator(gif)])
    assert ends == pytest.approx(1_000 * np.arange(1, 7) / fps, abs=5)


@pytest.mark.parametrize("writer", [None, "pillow"])
@pytest.mark.parametrize("fps", [0, 0.001, 60, 1_000, "4"])
def test_a_speed_at_which_no_gif_can_play_is_refused(fps, writer, tmp_path):
    film = sl.plot.positions(BOARD, 1, animate=True)
    film.figure.canvas.draw()
    with pytest.raises(ValueError, match=r"a GIF plays from 0\.01 to 50 frames a second"):
        film.save(tmp_path / "film.gif", writer, fps=fps)
    assert not list(tmp_path.iterdir())
