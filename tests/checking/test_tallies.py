"""Counts are read as what they count, or refused, however pandas has combined them."""

import io
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import snakesladders as sl

BOARD = sl.Board.classic()
LENGTHS = BOARD.simulate(500, seed=0)["turns"].to_numpy()
GAME = np.arange(500).repeat(LENGTHS)
LOG = pd.DataFrame({"game": GAME, "turn": np.concatenate([np.arange(n) + 1 for n in LENGTHS])})
unfinished = pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")

STACKED = {
    "a list": lambda a, b: [a, b],
    "concat": lambda a, b: pd.concat([a, b]),
    "concat, in a file": lambda a, b: pd.read_csv(io.StringIO(pd.concat([a, b]).to_csv())),
    "concat with keys": lambda a, b: pd.concat({"a": a, "b": b}),
}
SUMMED = {
    "summed by turn": lambda a, b: pd.concat([a, b]).groupby("turn").sum(),
    "add": lambda a, b: a.add(b, fill_value=0),
    "add, the other way": lambda a, b: b.add(a, fill_value=0),
    "concat, sorted": lambda a, b: pd.concat([a, b]).sort_index(),
}


def counts(games):
    bins = sl.histogram(games)
    return bins["games"].tolist(), bins.attrs["unfinished"]


def two_runs(second=3000, caps=(None, None)):
    """Two tallies, and the same games with a row each."""
    runs = [(3000, 1, caps[0]), (second, 2, caps[1])]
    tallies = [BOARD.simulate_distribution(n, seed=seed, max_turns=cap) for n, seed, cap in runs]
    rows = [BOARD.simulate(n, seed=seed, max_turns=cap) for n, seed, cap in runs]
    return tallies, pd.concat(rows)


@pytest.mark.parametrize("second", [3000, 700])
@pytest.mark.parametrize("how", STACKED | SUMMED)
def test_finished_runs_may_be_combined_in_any_way(how, second):
    tallies, rows = two_runs(second)
    combined = (STACKED | SUMMED)[how](*tallies)
    assert counts(combined) == counts(rows)
    assert sl.goodness_of_fit(BOARD, combined).equals(sl.goodness_of_fit(BOARD, rows))


@unfinished
@pytest.mark.parametrize("caps", [(40, 40), (20, 60), (None, 30)], ids=str)
@pytest.mark.parametrize("how", STACKED)
def test_runs_put_end_to_end_keep_their_unfinished_games(how, caps):
    tallies, rows = two_runs(700, caps)
    combined = STACKED[how](*tallies)
    assert counts(combined) == counts(rows)
    assert sl.goodness_of_fit(BOARD, combined).equals(sl.goodness_of_fit(BOARD, rows))


@unfinished
@pytest.mark.parametrize("caps", [(40, 40), (15, 60), (None, 30)], ids=str)
@pytest.mark.parametrize("how", SUMMED)
def test_a_sum_that_has_lost_count_of_its_unfinished_games_is_refused(how, caps):
    tallies, _ = two_runs(caps=caps)
    with pytest.raises(ValueError, match=r"in a list, as \[first, second\]"):
        sl.goodness_of_fit(BOARD, SUMMED[how](*tallies))


def test_a_sum_that_could_pass_for_one_run_is_not_read_in_silence():
    with pytest.warns(sl.UnfinishedGamesWarning):
        (a, b), _ = two_runs(caps=(15, 15))
    with pytest.raises(ValueError, match="in a list"):
        sl.goodness_of_fit(BOARD, a + b)
    for summed in (SUMMED["summed by turn"](a, b), a["games"] + b["games"]):
        with pytest.warns(sl.UnfinishedGamesWarning, match="read as one run"):
            sl.goodness_of_fit(BOARD, summed)


def test_a_sum_with_blanks_is_given_the_cure():
    (a, b), _ = two_runs()
    with pytest.raises(ValueError, match=r"is nan.*in a list"):
        sl.histogram(a + b)


def test_part_of_a_run_is_just_those_games():
    tally = BOARD.simulate_distribution(500, seed=0)
    assert counts(tally.loc[:50]) == counts(LENGTHS[LENGTHS <= 50])
    assert counts(tally[tally["games"] > 0].sort_values("games")) == counts(LENGTHS)


def test_every_run_in_a_list_must_have_had_the_same_players():
    runs = [BOARD.simulate_distribution(500, seed=0, players=players) for players in (2, 3)]
    with pytest.raises(ValueError, match="had players=3, not 2"):
        sl.goodness_of_fit(BOARD, runs, players=2)


@unfinished
def test_a_tally_may_have_rows_for_unfinished_games():
    games = BOARD.simulate(2000, seed=0, max_turns=30)
    tally = games.value_counts(["turns", "finished"])
    for form in (tally, tally.reset_index()):
        assert sl.goodness_of_fit(BOARD, form).equals(sl.goodness_of_fit(BOARD, games))
    lengths = games["turns"].astype(float).where(games["finished"], np.inf)
    assert counts(lengths.value_counts()) == counts(games)


TALLY = pd.Series(LENGTHS, name="turns").value_counts()
READABLE = {
    "last turn of each game": LOG.groupby("game")["turn"].max(),
    "last round of each game": LOG.rename(columns={"turn": "round"}).groupby("game")["round"].max(),
    "last row of each game": LOG.groupby("game").tail(1),
    "a column of any name": pd.Series(LENGTHS, name="game_duration"),
    "turns in another order": pd.Series(LENGTHS, name="turns").sort_values(),
    "games with words beside them": pd.DataFrame({"turns": LENGTHS, "class": "4B"}),
    "numbered games": pd.DataFrame({"game": range(500), "turns": LENGTHS, "size": 100}),
    "simulated games without their index": BOARD.simulate(500, seed=0).reset_index(drop=True),
    "unnamed lengths, counted": pd.Series(LENGTHS).value_counts(),
    "a tally of any name": TALLY.rename("frequency"),
    "bincount as a mapping": dict(enumerate(np.bincount(LENGTHS))),
    "bincount as a Series": pd.Series(np.bincount(LENGTHS)).rename_axis("turns"),
    "bincount as a frame": pd.DataFrame(enumerate(np.bincount(LENGTHS)), None, ["turns", "games"]),
}


@pytest.mark.parametrize("games", READABLE.values(), ids=READABLE)
def test_counts_are_read_by_what_they_count(games):
    assert counts(games) == counts(LENGTHS)


AMBIGUOUS_TALLIES = {
    "frequency by game_length": TALLY.rename("frequency").rename_axis("game_length"),
    "frequency with no index name": TALLY.rename("frequency").rename_axis(None),
    "counts of game_duration": pd.Series(LENGTHS, name="game_duration").value_counts(),
    "size of each n": pd.DataFrame({"n": LENGTHS}).groupby("n").size(),
    "turns and frequency": TALLY.reset_index(name="frequency"),
    "turns and frequency as objects": TALLY.reset_index(name="frequency").astype(object),
    "turns and size": pd.DataFrame({"turns": LENGTHS}).groupby("turns", as_index=False).size(),
}
AMBIGUOUS_LENGTHS = {
    "unnamed games, counted": pd.Series(GAME).value_counts(),
    "rows of each game": LOG["game"].value_counts(),
    "size of each trial": LOG.rename(columns={"game": "trial"}).groupby("trial").size(),
    "length of each trial": pd.Series(LENGTHS, name="length").rename_axis("trial"),
    "games beside the board's size": pd.DataFrame({"turns": LENGTHS, "size": 100}),
}
AMBIGUOUS = AMBIGUOUS_TALLIES | AMBIGUOUS_LENGTHS


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_counts_with_two_readings_are_refused_and_the_cure_works(name):
    with pytest.raises(ValueError, match="could be the games of each length") as error:
        sl.histogram(AMBIGUOUS[name])
    cures = re.search(r"first give (.*), and for the second (.*?\))\. ", str(error.value))
    cure = cures[1 if name in AMBIGUOUS_TALLIES else 2]
    assert counts(eval(cure, {"games": AMBIGUOUS[name]})) == counts(LENGTHS)


def test_a_hundred_games_of_two_lengths_are_not_two_games():
    tally = pd.Series({1: 52, 2: 48}, name="frequency").rename_axis("game_length")
    with pytest.raises(ValueError, match=r"rename_axis\('turns'\)"):
        sl.goodness_of_fit(sl.Board(2, die=2), tally)
    fit = sl.goodness_of_fit(sl.Board(2, die=2), tally.rename_axis("turns"))
    assert fit.loc[100, "observed_mean"] == 1.48


def test_the_lengths_in_a_log_of_several_players_are_its_rounds():
    log = BOARD.replays(20, seed=0, players=3).reset_index()
    with pytest.raises(ValueError, match=re.escape("log.groupby('game')['turn'].max()")):
        sl.histogram(log["game"].value_counts())
    rounds = log.groupby("game")["turn"].max()
    assert counts(rounds) == counts(BOARD.simulate(20, seed=0, players=3))


def test_a_bare_bincount_is_given_its_cure():
    with pytest.raises(ValueError, match=re.escape("dict(enumerate(counts))")):
        sl.histogram(np.bincount(LENGTHS))


@pytest.mark.parametrize(
    "games",
    [
        Counter(GAME.tolist()),
        dict(enumerate(LENGTHS, 1)),
        dict(enumerate(LENGTHS, 1000)),
        {f"game {number}": length for number, length in enumerate(LENGTHS)},
    ],
    ids=["counted", "from 1", "from 1000", "named"],
)
def test_a_mapping_from_games_to_lengths_is_not_taken_for_a_tally(games):
    with pytest.raises(ValueError, match=r"rename_axis\('turns'\).*list\(games.values\(\)\)"):
        sl.histogram(games)
    assert counts(list(games.values())) == counts(LENGTHS)


@pytest.mark.parametrize("log", [LOG, LOG.set_index("game")], ids=["column", "index"])
def test_a_row_for_each_turn_is_not_a_row_for_each_game(log):
    with pytest.raises(ValueError, match="each game's 'turns'"):
        sl.histogram(log)
