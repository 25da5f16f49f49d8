"""A frame or a series of another library gives the same answer as pandas' own."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import snakesladders as sl

BOARD = sl.Board(30, ladders={3: 22}, snakes={17: 4})
GAMES = BOARD.simulate(300, seed=0).reset_index()
JUMPS = pd.DataFrame({"start": [3, 17], "end": [22, 4]})


def fit(games):
    return sl.goodness_of_fit(BOARD, games).to_dict()


FRAMES = {
    "from_jumps": (JUMPS, lambda jumps: sl.Board.from_jumps(jumps, 30)),
    "ladders": (JUMPS[:1], lambda ladders: sl.Board(30, ladders=ladders)),
    "replace": (JUMPS, lambda jumps: sl.Board(30).replace(jumps=jumps)),
    "games": (GAMES, fit),
    "several runs": (GAMES, lambda games: fit([games, games])),
    "tally": (GAMES["turns"].value_counts().reset_index(), fit),
}
SERIES = {
    "lengths": (GAMES["turns"], fit),
    "faces": (pd.Series([1, 1, 2]), sl.Die),
    "starts": (pd.Series([0, 5]), lambda starts: BOARD.win_probabilities(starts=starts).to_dict()),
}


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table], ids=["polars", "pyarrow"])
@pytest.mark.parametrize(("frame", "answer"), FRAMES.values(), ids=FRAMES)
def test_a_frame_is_read_by_its_columns(frame, answer, convert):
    assert answer(convert(frame)) == answer(frame)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.array], ids=["polars", "pyarrow"])
@pytest.mark.parametrize(("series", "answer"), SERIES.values(), ids=SERIES)
def test_a_series_is_read_by_its_values(series, answer, convert):
    assert answer(convert(series)) == answer(series)


def test_a_frame_where_a_list_belongs_is_refused():
    with pytest.raises(sl.BoardError, match="give one of its columns"):
        sl.Board(die=pl.DataFrame({"face": [1, 2], "weight": [1, 3]}))
