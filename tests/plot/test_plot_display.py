import base64
import io
import pkgutil
import re
import sys
from functools import partial

import matplotlib
import pytest
from matplotlib import pyplot
from pictures import draw

import snakesladders as sl
from snakesladders.board.wording import rules_in_words

BOARD = sl.Board(9, ladders={2: 7}, snakes={8: 1, 5: 3})
CALLS = [
    (sl.plot.board, BOARD),
    (sl.plot.histogram, BOARD),
    (sl.plot.density, [3, 4, 4]),
    (sl.plot.cdf, BOARD),
    (sl.plot.game, BOARD.play([2, 1])),
    (partial(sl.plot.odds, BOARD), BOARD.play([2, 1], players=2)),
    (sl.plot.matrix, BOARD),
    (sl.plot.strategy, BOARD.replace(rules=sl.HouseRules(optional_ladders=True))),
    (partial(sl.plot.convergence, BOARD), [3, 4, 4]),
]


def rules_shown(board):
    return re.findall("<li>(.*?)</li>", board._repr_html_())


def test_a_notebook_shows_the_picture_and_leaves_no_figure_open():
    before = pyplot.get_fignums()
    png = re.search('base64,(.*?)"', BOARD._repr_html_())[1]
    pixels = pyplot.imread(io.BytesIO(base64.b64decode(png)))[..., :3]
    for colour in ("#0072B2", "#D55E00"):
        assert (abs(pixels - matplotlib.colors.to_rgb(colour)).max(axis=2) < 0.01).any()
    assert pyplot.get_fignums() == before


def test_a_notebook_lists_the_rules_and_how_choices_are_made():
    board = BOARD.replace(rules=sl.HouseRules(optional_ladders=True))
    assert rules_shown(board) == [*rules_in_words(board), "Choices are made for the fewest turns."]


def test_a_users_names_stay_text():
    def rule(square, roll, size):
        """Go <script>home</script>."""
        return 0

    dice = sl.Choice({"<b>": 2, '"><i>': 3})
    page = BOARD.replace(die=dice, overshoot=rule, strategy=lambda _, all: all[0])._repr_html_()
    assert re.findall(r"<(\w+)", page) == ["div", "img", "ul", *["li"] * page.count("</li>")]
    assert all(words in page for words in ("&lt;b&gt;", "&lt;script&gt;", "&lt;lambda&gt;"))


@pytest.mark.parametrize("setting", ["figure.autolayout", "figure.constrained_layout.use"])
def test_the_display_is_the_same_under_any_layout_setting(setting):
    with matplotlib.rc_context({setting: True}):
        page = BOARD._repr_html_()
    assert page == BOARD._repr_html_()


def test_a_large_board_falls_back_to_text():
    assert sl.Board(1_025)._repr_html_() is None


def test_without_matplotlib_a_board_is_text_and_a_plot_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert BOARD._repr_html_() is None
    for name in sl.plot.__all__:
        with pytest.raises(ImportError, match="pip install matplotlib"):
            getattr(sl.plot, name)(BOARD)


def test_no_module_has_the_name_of_a_picture_which_importing_it_would_hide():
    modules = {module.name for module in pkgutil.iter_modules(sl.plot.__path__)}
    assert "boards" in modules
    assert modules.isdisjoint(sl.plot.__all__)


@pytest.mark.parametrize(("plot", "subject"), [*CALLS[4:6], CALLS[-1]])
def test_a_title_that_the_user_adds_lies_clear_of_a_legend_above_the_axes(plot, subject):
    ax = draw(plot, subject)
    title = ax.set_title("A title that is nearly as wide as the whole picture")
    ax.figure.draw_without_rendering()
    others = [*ax.texts, ax.get_legend()]
    assert not any(title.get_window_extent().overlaps(each.get_window_extent()) for each in others)


@pytest.mark.parametrize(("plot", "subject"), CALLS)
def test_a_plot_opens_one_figure_or_uses_ax_and_changes_no_setting(plot, subject):
    pyplot.get_backend()  # Settles the one setting that matplotlib fills in by itself.
    settings, before = dict(matplotlib.rcParams), len(pyplot.get_fignums())
    ax = plot(subject)
    assert plot(subject, ax=ax) is ax
    assert len(pyplot.get_fignums()) == before + 1
    pyplot.close(ax.figure)
    assert dict(matplotlib.rcParams) == settings


def test_a_polars_frame_is_drawn_as_the_same_frame_of_pandas_is():
    polars = pytest.importorskip("polars")

    def drawn(plot, frame):
        ax = draw(plot, frame)
        ax.figure.savefig(pixels := io.BytesIO(), format="raw", dpi=30)
        return pixels.getvalue()

    for plot, frame in [
        (partial(sl.plot.board, BOARD), BOARD.expected_turns()[["mean_turns"]].iloc[3:]),
        (partial(sl.plot.convergence, BOARD), BOARD.simulate(20, seed=1)),
        (sl.plot.game, BOARD.play([2, 1])),
    ]:
        assert drawn(plot, polars.from_pandas(frame.reset_index())) == drawn(plot, frame)
