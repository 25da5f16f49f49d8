import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.transforms import Bbox
from pictures import cells, part, texts

import snakesladders as sl
from snakesladders.board.wording import rules_in_words
from snakesladders.geometry import Grid, Legibility

BOARD = sl.Board(12, ladders={2: 11}, snakes={9: 3}, squares={5: sl.MissTurn()})


def rules_on(page):
    return [text.get_text() for text in page.texts if text.get_gid() == "rules"]


@pytest.mark.parametrize(("paper", "points"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_the_file_is_one_page_of_the_paper_whatever_the_settings(paper, points, tmp_path):
    with matplotlib.rc_context({"savefig.bbox": "tight", "figure.autolayout": True}):
        sl.plot.printable(BOARD, tmp_path / "page.pdf", paper)
    (box,) = re.findall(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", (tmp_path / "page.pdf").read_bytes())
    assert tuple(round(float(side)) for side in box) == points
    assert not pyplot.get_fignums()


def test_the_title_board_key_and_every_rule_fit_the_page_apart(tmp_path):
    dice = sl.Choice({r"$\nonsense$": 4, "W" * 30: 6})
    rules = sl.HouseRules((4,), 3, 1, (1, 4), True, True, 2, True)
    board = BOARD.replace(die=dice, rules=rules)
    page = sl.plot.printable(board, tmp_path / "page.svg", "A5", title=r"$\a$ long title " * 5)
    (ax,), (title, *listed) = page.axes, page.texts
    assert " ".join(rules_on(page)).split() == " ".join(rules_in_words(board)).split()
    captions = ["Start", "Finish", "Climb up", "Slide down", "Miss a turn"]
    assert [caption.get_text() for caption in texts(ax, "key")] == captions
    page.draw_without_rendering()
    boxes = [
        Bbox.union([line.get_window_extent() for line in listed]),
        ax.bbox,
        title.get_window_extent(),
    ]
    assert all(page.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert boxes[0].y1 < boxes[1].y0 < boxes[1].y1 < boxes[2].y0


def test_the_users_text_replaces_the_rules_or_follows_them(tmp_path):
    def printed(**text):
        return rules_on(sl.plot.printable(sl.Board(2), tmp_path / "page.svg", **text))

    own = """
        Draw a card.

        Pay $1 or $2.
    """
    assert printed(rules_text=own, notes=["Enjoy."]) == [
        "Draw a card.",
        "",
        "Pay $1 or $2.",
        "Enjoy.",
    ]
    assert printed(notes="By Ada") == [*rules_in_words(sl.Board(2)), "By Ada"]
    with pytest.raises(ValueError, match="notes is 7; give text"):
        printed(notes=7)


def test_rules_that_do_not_fit_go_whole_on_further_pages(tmp_path):
    rules = [f"Rule {number}." for number in range(45)]
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        for name in "game.pdf", "game.svg":
            assert not rules_on(sl.plot.printable(BOARD, tmp_path / name, rules_text=rules))
    assert (tmp_path / "game.pdf").read_bytes().count(b"/MediaBox") == 3
    pages = [(tmp_path / f"game-page-{number}.svg").read_text("utf-8") for number in (2, 3)]
    assert re.findall(r">(Rule \d+\.)<", "".join(pages)) == rules


def test_markup_and_control_characters_stay_text_in_a_well_formed_svg(tmp_path):
    text = "$a_b$\t<i>&--\x00."
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        sl.plot.printable(BOARD, tmp_path / "page.svg", title=text, notes=text, labels={1: text})
    shown = "".join("".join(ElementTree.parse(tmp_path / "page.svg").getroot().itertext()).split())
    assert shown.count("$a_b$<i>&--.") == 3


def test_the_goose_has_its_name_and_a_badge_on_each_goose_and_prison(tmp_path):
    page = sl.plot.printable(sl.Board.preset("goose"), tmp_path / "page.svg")
    (ax,), geese = page.axes, {5, 9, 14, 18, 23, 27, 32, 36, 41, 45, 50, 54, 59}
    assert page.texts[0].get_text() == "The Game of the Goose"
    names = (re.fullmatch(r"special-(\d+)", each.get_gid() or "") for each in ax.collections)
    assert {int(name[1]) for name in names if name} == geese | {19, 31, 52}
    assert {"Move as far again", "Prison"} < {caption.get_text() for caption in texts(ax, "key")}


@pytest.mark.parametrize(("title", "shown"), [(None, "Snakes and Ladders"), ("", "")])
def test_an_empty_title_is_no_title(title, shown, tmp_path):
    page = sl.plot.printable(sl.Board(2), tmp_path / "a.svg", title=title)
    assert page.texts[0].get_text() == shown


def columns_on(page):
    return 1 + max(column for column, _ in cells(page.axes[0]).values())


@pytest.mark.parametrize(
    ("size", "options", "columns"),
    [
        (40, {}, 5),
        (40, {"notes": ["A rule."] * 15}, 7),
        (40, {"columns": 10}, 10),
        (30, {}, 5),
        (100, {"paper": "legal"}, 10),
        (1, {}, 1),
    ],
)
def test_the_columns_suit_the_space_above_the_rules(size, options, columns, tmp_path):
    assert columns_on(sl.plot.printable(sl.Board(size), tmp_path / "a.svg", **options)) == columns


@pytest.mark.parametrize("size", [26, 40, 53])
def test_no_other_columns_would_give_much_larger_squares(size, tmp_path):
    def side(columns):
        page = sl.plot.printable(sl.Board(size), tmp_path / "a.svg", columns=columns)
        page.draw_without_rendering()
        return np.diff(page.axes[0].transData.transform([(0, 0), (1, 0)])[:, 0]).item()

    assert side(None) > 0.92 * max(map(side, range(4, 9)))


@pytest.mark.parametrize("seed", range(3))
def test_a_board_that_was_designed_to_be_legible_is_legible_on_the_page(seed, tmp_path):
    looks = {"min_rows": 1, "max_crossings": 0}
    board = sl.design_board(40, mean_turns=12, tol=0.5, ladders=3, snakes=3, seed=seed, **looks)
    grid = Grid(40, columns_on(sl.plot.printable(board, tmp_path / "a.svg")))
    legibility, jumps = Legibility(grid, np.arange(0), **looks), np.array([*board.jumps.items()])
    assert legibility.crossings(jumps) == 0
    assert legibility.steep()[jumps[:, 0], jumps[:, 1]].all()


def test_an_arrowhead_points_from_each_square_into_the_next(tmp_path):
    (ax,) = sl.plot.printable(BOARD, tmp_path / "page.svg").axes
    at, marks = cells(ax), part(ax, "way").get_paths()
    for square in range(BOARD.size):
        point, wing, *_ = np.round(marks[square].vertices).tolist()
        assert (tuple(wing), tuple(point)) == (at[square], at[square + 1])


@pytest.mark.parametrize(
    ("board", "paper", "message"),
    [
        (BOARD, "A11", "unknown paper 'A11'; use 'A3'"),
        (sl.Board(401), "A4", "past the limit of 400"),
        ("classic", "A4", "give a Board"),
    ],
)
def test_a_page_that_cannot_be_made_leaves_no_file(board, paper, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        sl.plot.printable(board, tmp_path / "page.pdf", paper)
    assert not list(tmp_path.iterdir())
