import pytest
from pictures import draw

import snakesladders as sl


def entries(ax):
    return ax.images[0].get_array()


@pytest.mark.parametrize("turns", [1, 3])
def test_the_picture_is_the_matrix_with_its_zeros_blank(turns):
    board = sl.Board.classic()
    shown = entries(draw(sl.plot.matrix, board, turns))
    matrix = board.transition_matrix(turns).toarray()
    assert (shown.filled(0) == matrix).all()
    assert (shown.mask == (matrix == 0)).all()


def test_a_small_matrix_has_its_entries_written_with_a_row_for_each_start():
    ax = draw(sl.plot.matrix, sl.Board(3, die={1: 1, 2: 2}, snakes={2: 0}))
    found = {text.get_position()[::-1]: text.get_text() for text in ax.texts}
    assert found == {
        (0, 0): "2/3", (0, 1): "1/3", (1, 0): "1/3", (1, 3): "2/3", (2, 3): "1", (3, 3): "1",
    }  # fmt: skip
    assert ax.yaxis_inverted()


def test_a_chance_that_is_no_short_fraction_is_not_written_as_one():
    ax = draw(sl.plot.matrix, sl.Board(2, die=[0.501, 0.499]))
    assert [text.get_text() for text in ax.texts[:2]] == ["0.50", "0.50"]


def test_one_snake_shows_on_a_large_board():
    ax = draw(sl.plot.matrix, sl.Board(24_999, snakes={20_050: 1_050}))
    assert entries(ax).shape == (250, 250)
    assert entries(ax)[200, 10] == pytest.approx(1 / 6)
    assert "100 by 100" in ax.images[0].colorbar.ax.get_ylabel()
