import sys
import tracemalloc

import numpy as np
import pytest
from boards import THREE_SIXES, TRAPPING, needs_sixes

import snakesladders as sl
from snakesladders._util import progress
from snakesladders.simulation.timed_game import TimedGame

BOARDS = {
    "classic": sl.Board.classic(),
    "coin": sl.Board(20, die=2, snakes={15: 3}),
    "two dice": sl.Board.classic(die=sl.Die.fair(6, count=2), overshoot="bounce"),
    "loaded": sl.Board.classic(die={1: 0.3, 2: 0.1, 3: 0.1, 4: 0.1, 5: 0.1, 6: 0.3}),
    "three sixes": sl.Board.classic(rules=THREE_SIXES),
    "wide die": sl.Board(900, die=300, overshoot="exact"),
}
each_board = pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
unfinished = pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")


@each_board
@pytest.mark.parametrize("players", [1, 3])
def test_a_game_does_not_depend_on_the_threads_or_the_other_games(board, players):
    many = board.simulate(30_000, seed=4, threads=3, players=players)
    assert many.equals(board.simulate(30_000, seed=4, threads=1, players=players))
    assert many.head(9).equals(board.simulate(9, seed=4, players=players))


@each_board
@pytest.mark.parametrize("players", [1, 2])
def test_the_distribution_counts_the_same_games_and_fits_the_exact_one(board, players):
    counted = board.simulate_distribution(100_000, seed=3, players=players)
    turns = board.simulate(100_000, seed=3, players=players)["turns"]
    assert counted["games"].tolist() == np.bincount(turns)[1:].tolist()
    assert counted["cdf"].iloc[-1] == 1
    assert sl.goodness_of_fit(board, counted, players=players)["p_value"].item() > 1e-3


@unfinished
@pytest.mark.parametrize("board", [*BOARDS.values(), TRAPPING, needs_sixes(3)], ids=repr)
@pytest.mark.parametrize("max_turns", [25, None, 10**9])
def test_counting_only_lengths_finds_the_lengths_of_the_rows(board, max_turns):
    options = {"seed": 5, "max_turns": max_turns}
    games, counted = (
        board.simulate(70_001, **options),
        board.simulate_distribution(70_001, **options),
    )
    unfinished, *lengths = np.bincount(games["turns"] * games["finished"])
    assert (counted.attrs["unfinished"], counted["games"].tolist()) == (unfinished, lengths)


def test_naming_the_columns_of_one_run_leaves_the_next_alone():
    BOARDS["coin"].simulate(1).columns.name = "count"
    assert BOARDS["coin"].simulate(1).columns.name is None


def test_games_longer_than_sixteen_bits_are_counted_in_full():
    board = sl.Board(300_000, die=1, ladders={9: 10})
    assert board.simulate(3).iloc[:, :4].to_numpy().tolist() == [[299_999, 299_999, 1, 0]] * 3


def test_a_long_chain_counts_every_jump():
    chained = sl.HouseRules(chain_jumps=True)
    board = sl.Board(700, die=1, ladders={s: s + 1 for s in range(1, 600)}, rules=chained)
    assert board.simulate(1).iloc[0, :4].tolist() == [101, 101, 599, 0]
    assert board.count_distribution("ladders")["pmf"].idxmax() == 599
    assert (board.jump_stats()["mean_uses"] == 1).all()


@pytest.mark.parametrize("kernel", ["numpy", "scalar", "vector"])
def test_a_count_that_would_overflow_raises(monkeypatch, played_by, kernel):
    monkeypatch.setattr(TimedGame, "most_moves", 1000)
    with pytest.raises(sl.LimitError, match="lower max_turns"):
        played_by(kernel, needs_sixes(25).simulate, 3)


@pytest.mark.parametrize("players", [1, 3])
def test_trapped_games_are_kept_stopped_early_and_counted_in_a_warning(players):
    with pytest.warns(sl.UnfinishedGamesWarning, match="trapped") as caught:
        games = TRAPPING.simulate(10_000, seed=0, players=players)
    trapped = games[~games["finished"]]
    assert f"{len(trapped):,} of 10,000" in str(caught[0].message)
    assert len(trapped) / 10_000 == pytest.approx(0.5**players, abs=0.02)
    assert (trapped["turns"] == 1).all()


@unfinished
def test_pieces_in_separate_pits_cannot_free_each_other():
    snakes = {4: 2, 5: 3, 8: 7, 9: 7}
    board = sl.Board(12, die=2, ladders={1: 11}, snakes=snakes, rules=sl.HouseRules(capture=True))
    assert board.simulate(5, starts=[2, 7])["turns"].tolist() == [1] * 5


def test_a_game_at_max_turns_is_cut_there_and_no_sooner():
    board = sl.Board.classic()
    whole = board.simulate(5000, seed=1)["turns"]
    with pytest.warns(sl.UnfinishedGamesWarning, match=f"{(whole > 30).sum():,} of 5,000"):
        cut = board.simulate(5000, seed=1, max_turns=30)
    assert cut["turns"].equals(whole.clip(upper=30))
    assert cut["finished"].equals(whole <= 30)
    with pytest.warns(sl.UnfinishedGamesWarning):
        counted = board.simulate_distribution(5000, seed=1, max_turns=30)
    assert counted.attrs["unfinished"] == (whole > 30).sum()
    assert counted["cdf"].iloc[-1] == (whole <= 30).mean()


def test_a_hopelessly_long_game_stops_at_the_default_limit():
    with pytest.warns(sl.UnfinishedGamesWarning, match="max_turns=1,000,000"):
        assert needs_sixes(25).simulate(4)["turns"].tolist() == [1_000_000] * 4


def peak_bytes(call):
    call(4_000_000)  # Long enough for the vector kernel to be compiled, which takes memory too.
    tracemalloc.start()
    try:
        result = call(4_000_000)
        return tracemalloc.get_traced_memory()[1], result
    finally:
        tracemalloc.stop()


def test_memory_is_the_frame_and_little_else():
    board = sl.Board.classic()
    peak, games = peak_bytes(lambda games: board.simulate(games, threads=2))
    assert peak < 1.1 * games.memory_usage().sum()
    peak, _ = peak_bytes(lambda games: board.simulate_distribution(games, threads=2))
    assert peak < 3_000_000


@pytest.mark.parametrize(
    ("asked", "terminal", "patience", "shown"),
    [
        (True, False, 9, True),
        (False, True, 0, False),
        (None, True, 0, True),
        (None, True, 9, False),
        (None, False, 0, False),
    ],
)
def test_a_bar_shows_if_asked_or_if_someone_waits(
    capsys, monkeypatch, asked, terminal, patience, shown
):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setattr(progress, "_PATIENCE", patience)
    sl.Board.classic().simulate(20_000, progress=asked)
    assert ("20.0k/20.0k" in capsys.readouterr().err) == shown


def test_a_slow_listing_shows_a_bar_too(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    needs_sixes(8).exact_distribution(50_000)
    assert "/50.0k" in capsys.readouterr().err


@pytest.mark.parametrize("stream", [None, object()])
def test_no_error_stream_is_needed(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    assert len(sl.Board.classic().exact_distribution(9)) == len(sl.Board.classic().simulate(9))


def test_a_piece_can_free_another_from_a_pit_that_it_only_passes_over():
    rules = sl.HouseRules(roll_again_on=1, streak_limit=2, streak_penalty="cancel", capture=True)
    board = sl.Board(4, die=1, start=3, rules=rules)
    assert board.simulate(1, starts=[1, 0])["winner"].item() == 1
    assert board.replay(0, seed=0, starts=[1, 0])["to_square"].iloc[-1] == 4


@pytest.mark.parametrize("board", [BOARDS["classic"], BOARDS["three sixes"]], ids=repr)
def test_playing_on_until_the_last_keeps_the_winner_and_the_longest_game(board):
    first = board.simulate(20_000, seed=1, players=3)
    last = board.simulate(20_000, seed=1, players=3, until="last")
    assert last["winner"].equals(first["winner"])
    assert (last["turns"] >= first["turns"]).all()
    assert (last.attrs["until"], "until" in first.attrs) == ("last", False)
    alone = board.exact_distribution()
    longest_of_three = 1 + (1 - alone["cdf"] ** 3).sum() + alone.index[0] - 1
    assert abs(last["turns"].mean() - longest_of_three) < 4 * last["turns"].sem()
    assert (
        abs(last["rolls"].mean() - 3 * board.summary()["mean_rolls"].item())
        < 4 * last["rolls"].sem()
    )


def test_a_game_until_the_last_keeps_its_winner_when_another_piece_is_trapped():
    with pytest.warns(sl.UnfinishedGamesWarning, match="trapped"):
        games = TRAPPING.simulate(3, starts=[2, 7], until="last")
    assert games[["turns", "finished", "winner"]].to_numpy().tolist() == [[1, False, 2]] * 3


STEP_OR_ROLL = sl.Board.classic(die=sl.Choice({"step": 1, "d6": 6}), capture=True)


@pytest.mark.parametrize("run", [sl.Board.simulate, sl.Board.simulate_distribution])
@pytest.mark.parametrize("options", [{}, {"max_turns": 500, "to_move": 3}])
def test_a_deadlock_too_rare_for_the_trial_games_is_refused_when_it_happens(run, options):
    assert STEP_OR_ROLL.simulate(9, seed=1, starts=[5] * 4)["finished"].all()
    with pytest.raises(sl.BoardError, match=r"as if alone.*from squares.*options: options\[-1\]"):
        run(STEP_OR_ROLL, 2000, seed=1, starts=[5] * 4, **options)


def test_games_cut_short_or_left_in_prison_are_no_deadlock():
    with pytest.warns(sl.UnfinishedGamesWarning, match="max_turns=1$"):
        STEP_OR_ROLL.simulate(2000, seed=1, starts=[5] * 4, max_turns=1)
    prisons = dict.fromkeys([2, 5, 7], sl.Prison())
    board = sl.Board(12, die=sl.Choice({"d3": 3, "d4": 4}), squares=prisons, capture=True)
    with pytest.warns(sl.UnfinishedGamesWarning, match="nobody able to move"):
        board.simulate_distribution(2000, seed=1, players=2)


@pytest.mark.parametrize("players", [1, 2])
def test_a_replay_too_long_to_list_is_refused_before_it_is_played(monkeypatch, players):
    monkeypatch.setattr("snakesladders.simulation.replays.seeded_games._MOVES_UNCHECKED", 100)
    board = sl.Board(9, die={0: 10**12, 1: 1}, rules=sl.HouseRules(roll_again_on=0))
    with pytest.raises(sl.LimitError, match=r"moves in a replay.*streak_limit"):
        board.replay(0, seed=0, players=players)
    assert len(sl.Board(500, die=1).replay(0, seed=0, players=players)) == 499 * players + 1


def test_the_player_to_move_goes_first_and_keeps_their_number():
    board, options = sl.Board.classic(), {"starts": [50, 0, 70], "to_move": 2}
    games = board.simulate(20_000, seed=1, **options)
    assert (games.attrs["starts"], games.attrs["to_move"]) == ([50, 0, 70], 2)
    assert games["rolls"].equals(board.simulate(20_000, seed=1, starts=[0, 70, 50])["rolls"])
    shares = games["winner"].value_counts(normalize=True).sort_index()
    exact = board.win_probabilities(**options)["probability"]
    assert shares.tolist() == pytest.approx(exact.tolist(), abs=4 * 0.5 / 20_000**0.5)
    counted = board.simulate_distribution(20_000, seed=1, **options)
    assert counted["games"].tolist() == np.bincount(games["turns"])[1:].tolist()
    with pytest.raises(sl.BoardError, match="to_move is 3; give a player from 1 to 2"):
        board.simulate(1, players=2, to_move=3)


@pytest.mark.parametrize("kernel", ["numpy", "scalar", "vector"])
def test_the_goose_stops_as_soon_as_nobody_can_move(played_by, kernel):
    goose = sl.Board.preset("goose")
    with pytest.warns(sl.UnfinishedGamesWarning, match="nobody able to move"):
        games = played_by(kernel, goose.simulate, 10_000, seed=1, players=2)
    stuck = games[~games["finished"]]
    assert len(stuck) / 10_000 == pytest.approx(0.226389550527, abs=4 * 0.42 / 100)
    with pytest.warns(sl.UnfinishedGamesWarning):
        moves = goose.replay(stuck.index[0], seed=1, players=2)
    assert set(moves.groupby("player")["to_square"].last()) == {31, 52}
    assert moves["from_square"].iloc[-1] != moves["to_square"].iloc[-1]
    assert moves["turn"].iloc[-1] == stuck["turns"].iloc[0]
