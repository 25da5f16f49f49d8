import numpy as np
import pytest
from pictures import draw, legend, part, points
from scipy import stats

import snakesladders as sl

BOARD = sl.Board(20, ladders={3: 11}, snakes={17: 4})
GAMES = BOARD.simulate(3_000, seed=1)


def test_the_line_is_the_running_mean_and_the_level_is_the_exact_one():
    ax, exact = draw(sl.plot.convergence, BOARD, GAMES), BOARD.summary()["mean_turns"].item()
    played, mean = part(ax, "mean").get_data()
    assert (played[0], played[-1]) == (1, 3_000)
    assert mean == pytest.approx(GAMES["turns"].expanding().mean().to_numpy()[played - 1])
    assert part(ax, "exact").get_ydata() == pytest.approx([exact] * 2)
    assert legend(ax)[1:] == ["95% confidence", f"Exact: {exact:.2f}"]


@pytest.mark.parametrize("played", [5, 3_000])
def test_the_band_is_students_interval(played):
    band = points(draw(sl.plot.convergence, BOARD, GAMES, confidence=0.9), "band")
    interval = stats.ttest_1samp(GAMES["turns"][:played], 0).confidence_interval(0.9)
    assert np.unique(band[band[:, 0] == played, 1]) == pytest.approx(interval)


def test_every_spelling_of_the_games_gives_one_line():
    turns = GAMES["turns"]
    spellings = [GAMES, turns, turns.tolist(), iter(turns), [GAMES[:100], GAMES[100:]]]
    lines = [part(draw(sl.plot.convergence, BOARD, each), "mean") for each in spellings]
    assert len({tuple(line.get_ydata()) for line in lines}) == 1


def test_several_players_close_on_their_own_mean():
    ax = draw(sl.plot.convergence, BOARD, [5], players=3)
    exact = BOARD.summary(players=3)["mean_turns"].item()
    assert part(ax, "exact").get_ydata()[0] == pytest.approx(exact)


@pytest.mark.parametrize(
    ("board", "games", "options", "message"),
    [
        (BOARD, BOARD.simulate_distribution(100, seed=1), {}, "in the order played"),
        (BOARD, GAMES["turns"].value_counts(), {}, "in the order played"),
        (BOARD, [4, np.inf], {}, "1 of 2 games did not finish"),
        (BOARD, [], {}, "games is empty"),
        (BOARD, GAMES, {"confidence": 95}, "confidence is 95"),
        (sl.Board(9, die=1, snakes={5: 2}), [4], {}, "may never end"),
    ],
)
def test_games_with_no_running_mean_are_refused(board, games, options, message):
    with pytest.raises(ValueError, match=message):
        draw(sl.plot.convergence, board, games, **options)
