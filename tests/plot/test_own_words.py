"""A user's labels, colours and fonts."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import FontEntry, findfont
from matplotlib.transforms import Bbox
from pictures import cells, draw, part, points, squares_under, texts, written

import snakesladders as sl

BOARD = sl.Board(12, ladders={2: 11}, snakes={9: 3}, squares={5: sl.MissTurn()})
NOT_IN_THE_DEFAULT_FONT = "\N{MATHEMATICAL SCRIPT CAPITAL A}"  # It is in one that matplotlib ships.


def test_every_label_is_whole_plain_text_inside_its_square_and_below_the_number():
    labels = {
        0: "Off we go", 1: "cat", 2: "hippopotamus", 3: "Name three animals that live in the sea",
        4: r"$\nonsense$ <b>", 5: "two\nlines", 6: "W" * 60, 7: 3.5,
    }  # fmt: skip
    ax = draw(sl.plot.board, BOARD, labels=labels | {8: None, 9: " "})
    ax.figure.draw_without_rendering()
    shown = {square: "".join(text.split()) for square, (text,) in written(ax, "label").items()}
    assert shown == {square: "".join(str(label).split()) for square, label in labels.items()}
    assert written(ax, "label")[2] == ["hippopotamus"]
    assert written(ax, "label")[3][0].split() == labels[3].split()
    for square, label in zip(labels, texts(ax, "label"), strict=True):
        x, y = cells(ax)[square]
        room = Bbox([(x - 0.5, y - 0.5), (x + 0.5, y + 0.12)]).transformed(ax.transData)
        assert all(room.contains(*corner) for corner in label.get_window_extent().corners())


def test_a_badge_and_a_snakes_head_move_out_of_a_labels_way():
    ax = draw(sl.plot.board, BOARD, labels=pd.Series({5: "rest", 9: "oops"}))
    for square, name in {5: "special-5", 9: "head-9-3"}.items():
        assert squares_under(ax, [points(ax, name).mean(axis=0)]) == {square}
        assert points(ax, name)[:, 1].min() > cells(ax)[square][1]


def test_a_jumps_destination_is_written_on_its_first_square():
    ax = draw(sl.plot.board, BOARD, labels={9: "oops"}, destinations=True)
    assert written(ax, "label") == {2: ["→ 11"], 9: ["oops\n→ 3"]}


def test_squares_take_the_users_colours_and_text_on_dark_ones_is_white():
    colours = {3: "black", 4: (1, 0, 0, 0.5)}
    ax = draw(sl.plot.board, BOARD, colors=colours, labels={3: "night", 4: "day"})
    squares = part(ax, "colours")
    assert squares.get_facecolor().tolist() == [[0, 0, 0, 1], [1, 0.5, 0.5, 1]]
    middles = [outline.vertices[:4].mean(axis=0) for outline in squares.get_paths()]
    assert [squares_under(ax, [middle]) for middle in middles] == [{3}, {4}]
    assert [label.get_color() == "white" for label in texts(ax, "label")] == [True, False]
    assert np.flatnonzero((part(ax, "numbers").get_facecolor() == 1).all(axis=1)).tolist() == [3]


@pytest.mark.parametrize("font", ["dejavu serif", findfont("DejaVu Serif")])
def test_a_font_is_given_by_its_name_or_its_file(font):
    ax = draw(sl.plot.board, BOARD, labels={1: "cat"}, font=font)
    assert {text.get_fontname() for text in ax.texts} == {"DejaVu Serif"}


def test_letters_that_the_font_lacks_come_from_another_wherever_a_user_can_write(tmp_path):
    """Warnings are errors, and matplotlib warns of each letter that it draws as a box."""
    word = NOT_IN_THE_DEFAULT_FONT
    board = sl.Board(4, die=sl.Choice({word: 3, "other": 1}))
    for ax in [
        draw(sl.plot.board, board, pd.Series(range(5), name=word), labels={1: word}),
        draw(sl.plot.cdf, board, label=word),
        draw(sl.plot.strategy, board),
        draw(sl.plot.game, board.replay(0, seed=1), board),
        draw(sl.plot.game, BOARD.play(pd.DataFrame({"player": [word, "$_$"], "roll": 1}))),
    ]:
        ax.figure.savefig(io.BytesIO(), format="raw", dpi=30)
    sl.plot.printable(board, tmp_path / "page.pdf", title=word, notes=word)


def test_a_letter_that_no_font_has_is_named_with_the_cure(monkeypatch):
    manager, own = matplotlib.font_manager.fontManager, matplotlib.get_data_path()
    monkeypatch.setattr(manager, "ttflist", [f for f in manager.ttflist if own in f.fname])
    monkeypatch.setattr("snakesladders.plot.lettering.findSystemFonts", list)
    with pytest.raises(UserWarning, match=r"no installed font has the letters '蛇'.*Noto.*font="):
        draw(sl.plot.board, BOARD, labels={1: "a 蛇"})


def test_an_older_matplotlib_is_said_to_misplace_letters_that_need_shaping(monkeypatch):
    monkeypatch.setattr(matplotlib, "__version_info__", (3, 10, 0))
    with pytest.warns(UserWarning, match="pip install -U matplotlib"):
        draw(sl.plot.board, BOARD, labels={1: "נחש"})


@pytest.fixture
def fonts(monkeypatch):
    """The font manager, with a list of fonts that the test may change."""
    manager = matplotlib.font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", manager.ttflist.copy())
    return manager


@pytest.fixture
def malformed_font(tmp_path):
    """A font whose style has a name that is not valid UTF-16."""
    with TTFont(findfont("DejaVu Serif")) as font:
        names = font["name"]
        names.removeNames(nameID=2)
        names.setName(b"\xd8\x00\x00", 2, 3, 1, 0x409)
        font.save(tmp_path / "malformed.ttf")
    return str(tmp_path / "malformed.ttf")


def test_a_malformed_font_among_those_installed_is_passed_over(fonts, malformed_font, monkeypatch):
    with pytest.raises(UnicodeDecodeError):
        fonts.addfont(malformed_font)
    monkeypatch.setattr("snakesladders.plot.lettering.findSystemFonts", lambda: [malformed_font])
    ax = draw(sl.plot.board, BOARD, labels={1: NOT_IN_THE_DEFAULT_FONT}, font="DejaVu Serif")
    ax.figure.savefig(io.BytesIO(), format="raw", dpi=30)
    assert texts(ax, "label")[0].get_fontname() == "DejaVu Serif"


def test_a_font_that_was_damaged_after_matplotlib_listed_it_is_passed_over(fonts, tmp_path):
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    fonts.ttflist.append(FontEntry(str(tmp_path / "damaged.ttf"), "Damaged Sans"))
    ax = draw(sl.plot.board, BOARD, labels={1: NOT_IN_THE_DEFAULT_FONT})
    assert "Damaged Sans" not in texts(ax, "label")[0].get_fontfamily()


@pytest.mark.usefixtures("fonts")
def test_a_malformed_font_that_the_user_gives_is_refused_by_name(malformed_font):
    with pytest.raises(ValueError, match="cannot be read as a font"):
        draw(sl.plot.board, BOARD, font=malformed_font)
