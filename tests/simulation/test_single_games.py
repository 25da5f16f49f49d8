"""`replay`, `replays`, `play` and `shortest_game`, and reading a game back from its frame."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest
import rulebook
from boards import MEETING_RULES, games
from hypothesis import given
from hypothesis import strategies as st

import snakesladders as sl
from snakesladders import limits
from snakesladders.board.replayed_games import positions_of
from snakesladders.simulation.replays import seeded_games

SPECIAL = sl.Board(
    20,
    snakes={12: 1, 19: 2, 20: 4},
    goal=18,
    squares={3: sl.MissTurn(), 5: sl.Chance({5: 1, 9: 1, 2: 1}), 10: sl.Shield()},
    overshoot="reroll",
)
CAPTURE = sl.Board.classic(rules=sl.HouseRules(capture=True))
DOUBLES = sl.Board(30, die=sl.Die.fair(6, count=2), rules=sl.HouseRules(roll_again_on="doubles"))
TO_WIN = sl.Board(12, snakes={9: 1}, die=sl.Choice({"d2": 2, "d6": 6}), strategy="to_win")
unfinished = pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")


def as_lists(moves):
    return moves.astype(object).where(moves.notna(), None).to_numpy().tolist()


def by_the_rule_book(board, replay, starts):
    """For each row: whom it displaced, to where, and whether it was undone or spent in prison."""
    position = rulebook.opening(board, starts)
    for record in replay.to_dict("records"):
        while position.seat + 1 in rulebook.finished(board, position):
            position = next(rulebook.every_move(board, position)).after
        fitting = [move for move in rulebook.moves(board, position) if rulebook.fits(move, record)]
        move = max(fitting, key=lambda move: move.undone == ("blocked" in record["event"]))
        pairs = enumerate(zip(position.pieces, move.after.pieces, strict=True))
        sent = {at + 1: new.square for at, (old, new) in pairs if old.square != new.square}
        sent.pop(position.seat + 1, None)
        imprisoned = move.roll is None and not position.pieces[position.seat].owes
        yield ", ".join(map(str, sent)), max(sent.values(), default=None), move.undone, imprisoned
        position = move.after


def as_recorded(board, replay):
    for row in replay.astype(object).where(replay.notna(), None).to_dict("records"):
        words = row["event"].split(", ")
        assert (board.rules.meeting_rule in words) == bool(row.get("displaced"))
        displaced = row.get("displaced", ""), row.get("displaced_to")
        yield *displaced, "blocked" in words, "in prison" in words


def check_replay(board, starts, until, seed, max_turns):
    options = {"seed": seed, "starts": starts, "until": until, "max_turns": max_turns}
    replay = board.replay(2, **options)
    rows, totals = rulebook.play(board, replay, starts, until)
    assert as_lists(replay.iloc[:, :6]) == rows
    assert list(as_recorded(board, replay)) == list(by_the_rule_book(board, replay, starts))
    row = board.simulate(3, **options).loc[2].to_dict()
    assert {name: totals[name] for name in row if name != "finished"}.items() <= row.items()
    assert board.play(replay).equals(replay)
    _, squares, *_ = positions_of(board, replay)
    assert ((squares[-1] == (board.goal or board.size)).sum() >= until) == row["finished"]
    assert as_lists(board.replays(20, **options).loc[2]) == as_lists(replay)
    return replay


@unfinished
@pytest.mark.filterwarnings("ignore::snakesladders.SkippedSquareWarning")
@given(games(every_rule=True), st.integers(1, 3), st.integers(0, 99))
def test_a_replay_follows_the_rule_book_and_can_be_played_again(game, until, seed):
    board, starts = game
    check_replay(board, starts, min(until, len(starts)), seed, 12)


@unfinished
@pytest.mark.parametrize("rule", MEETING_RULES, ids=str)
def test_a_crowded_game_records_every_meeting(rule):
    squares = {5: sl.Prison(), 7: sl.Chance({2: 1, 9: 1}), 9: sl.Safe(), 10: sl.MissTurn()}
    board = sl.Board(30, snakes={12: 1, 14: 3}, die=3, squares=squares, rules=sl.HouseRules(**rule))
    replay = check_replay(board, [0, 2, 2, 4], 2, seed=1, max_turns=60)
    words = set(replay["event"].str.split(", ").explode())
    assert {"in prison", "chance", "blocked" if "block" in rule else next(iter(rule))} <= words
    rolled = replay.dropna(subset="roll")
    from_file = pd.read_csv(io.StringIO(replay.to_csv()))
    assert board.play(from_file, until=2).equals(replay)
    log = rolled[["roll", "to_square"]]
    assert board.play(log, starts=[0, 2, 2, 4], until=2).equals(replay.loc[: rolled.index[-1]])


@unfinished
@pytest.mark.parametrize(
    ("board", "options"),
    [
        (CAPTURE, {"players": 3, "until": 2}),
        (CAPTURE, {"starts": [0, 10, 12], "to_move": 3, "max_turns": 20}),
        (sl.Board.preset("goose"), {"players": 2}),
        (SPECIAL, {"max_turns": 6}),
        (TO_WIN, {"players": 2}),
    ],
    ids=["capture", "in progress", "goose", "cut short", "to win"],
)
def test_replays_are_the_very_games_of_simulate(board, options, monkeypatch):
    monkeypatch.setattr(seeded_games, "_PIECES_IN_A_BATCH", 200)
    moves, rows = board.replays(300, seed=5, **options), board.simulate(300, seed=5, **options)
    by_game = moves.groupby("game")
    assert by_game["turn"].max().tolist() == rows["turns"].tolist()
    assert by_game["roll"].count().tolist() == rows["rolls"].tolist()
    snakes = moves["event"].str.contains("snake").groupby("game").sum()
    assert snakes.tolist() == rows["snakes"].tolist()
    winners = moves[moves["event"].str.contains("finish")].groupby("game")["player"].first()
    assert "winner" not in rows or winners.tolist() == rows.query("winner > 0")["winner"].tolist()
    assert board.play(moves).equals(moves)
    some = board.replays([299, 3, 150], seed=5, **options)
    assert some.index.unique("game").tolist() == [299, 3, 150]
    for number in (299, 3, 150):
        one = board.replay(number, seed=5, **options)
        assert as_lists(moves.loc[number]) == as_lists(some.loc[number]) == as_lists(one)
        assert moves.loc[number].index.tolist() == one.index.tolist()
        assert board.play(moves.loc[number]).equals(one)
        assert board.play(pd.read_csv(io.StringIO(one.to_csv()))).equals(one)


def test_a_replay_that_ends_in_a_deadlock_is_refused_as_by_simulate():
    board = CAPTURE.replace(die=sl.Choice({"step": 1, "d6": 6}))
    with pytest.raises(sl.BoardError, match="stop each other from finishing"):
        board.replays(2000, seed=1, starts=[5] * 4, max_turns=500)


def test_replays_are_compact():
    moves = sl.Board.classic().replays(2000, seed=0)
    assert moves.memory_usage(deep=True).sum() < 30 * len(moves)
    assert list(CAPTURE.replays(0, seed=0, players=2)) == list(CAPTURE.play([], players=2))


@pytest.mark.parametrize(
    ("games", "fault"),
    [
        (10**9, "limit"),
        (range(10**9), "limit"),
        ([1, 1], "1 twice"),
        ([True, False], "True"),
        ("12", "'12'"),
        ({1: 2}, "games"),
        (pd.Series([111, 57]), r"games\.index"),
    ],
)
def test_games_that_cannot_be_replayed_are_refused(games, fault):
    with pytest.raises(ValueError, match=fault):
        CAPTURE.replays(games, seed=0)


@pytest.mark.parametrize(("games", "fault"), [(400, "the beginning"), (9000, "first 100 games")])
def test_too_many_moves_are_refused_before_they_are_all_made(games, fault, monkeypatch):
    monkeypatch.setattr(seeded_games, "_PIECES_IN_A_BATCH", 100)
    monkeypatch.setattr(limits, "MOVES_OF_REPLAYS", limits.Limit(10_000, "moves"))
    with pytest.raises(sl.LimitError, match=f"{fault}.*fewer games"):
        CAPTURE.replays(games, seed=0)


def test_a_game_in_progress_goes_on_with_the_player_to_move():
    moves = CAPTURE.play([2, 3], starts=[12, 10], to_move=2)
    assert as_lists(moves[["turn", "player", "from_square"]]) == [[1, 2, 10], [1, 1, 0]]
    assert moves["displaced"].tolist() == ["1", ""]
    assert np.allclose(CAPTURE.odds(moves.iloc[:0]), CAPTURE.odds(moves).iloc[:1], rtol=1e-12)
    assert CAPTURE.play(moves).equals(moves)
    assert CAPTURE.play(moves[["roll", "to_square"]], starts=[12, 10], to_move=2).equals(moves)


def test_a_blocked_roll_still_uses_up_its_chance():
    board = sl.Board(20, squares={2: sl.Chance({5: 1, 9: 1})}, rules=sl.HouseRules(block=True))
    moves = board.play([5, 2, 1, 2], players=2, chances=[5, 9])
    assert moves["event"].tolist() == ["", "blocked", "", "chance, ladder"]
    assert moves["to_square"].tolist() == [5, 0, 6, 9]


def test_play_stops_when_every_piece_is_in_prison():
    board = sl.Board(20, squares={2: sl.Prison(), 4: sl.Prison()})
    with pytest.warns(sl.UnfinishedGamesWarning, match="nobody can roll again"):
        moves = board.play(itertools.cycle([2, 4]), players=2)
    assert moves["event"].tolist() == ["", "", *["missed turn, in prison"] * 2]
    assert board.play([2, 1, 1, 6], players=2)["player"].tolist() == [1, 2, 1, 2, 1]


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        ({"position": [38, 44, 47]}, r"move 3, .* 3 from square 44 should end on 26 .*snake on 47"),
        ({"Position": [1, 7, 10]}, r"move 1, .* should end on 38 .*ladder on 1\), not 1;"),
        ({"from_square": [1, 7, 10]}, "move 1, the piece is on square 0, not 1"),
        ({"turn": [1, 2, 2]}, "move 3, it is turn 3, not 2"),
        ({"where": [38, 44, 47]}, "'where' would go unchecked"),
        ({"to_square": [38, 44, 26], "position": 1}, "two columns named 'to_square' or 'position'"),
        ({"roll": [1, 7, 3]}, "move 2, .* cannot roll 7"),
    ],
)
def test_the_first_wrong_move_of_a_log_is_named(log, fault):
    with pytest.raises(sl.BoardError, match=fault):
        CAPTURE.play(pd.DataFrame({"roll": [1, 6, 3]} | log))


def test_a_log_in_a_dict_is_told_to_be_a_frame():
    with pytest.raises(sl.BoardError, match=r"pd\.DataFrame\(rolls\)"):
        sl.Board(20).play({"roll": [1, 3], "position": [1, 4]})


def test_a_log_that_is_right_is_played_but_not_past_the_end():
    log = pd.DataFrame({"roll": [2, 3, 6, 1], "position": [2, 9, 15, 16]})
    assert SPECIAL.play(log).equals(SPECIAL.play([2, 3, 6, 1], chances=[9]))
    with pytest.raises(sl.BoardError, match="on move 3, the game is already over"):
        sl.Board(5).play(log.assign(position=[2, 5, 5, 5]))


@pytest.mark.parametrize(
    ("rolls", "chances", "fault"),
    [
        ([5], [9, 2], "2 is left over"),
        ([1], iter([9]), "9 is left over"),
        (SPECIAL.play([5], chances=[9]), [2], "2 is left over"),
        ([5], {5: 9}, "chances"),
        ({1, 2}, (), "rolls"),
        ({1: 6, 2: 3}, (), "rolls"),
        ("12", (), "rolls is '12'; give a list"),
    ],
)
def test_nothing_given_to_play_is_passed_over_or_misread(rolls, chances, fault):
    with pytest.raises(sl.BoardError, match=fault):
        SPECIAL.play(rolls, chances=chances)


def test_a_frame_says_what_happened_on_each_move():
    moves = SPECIAL.play([3, 2, 1, 2, 5, 4, 1], chances=[9])
    assert list(moves)[6:] == ["event", "sent_to", "shields"]
    assert as_lists(moves) == [
        [1, 1, 3, 0, 3, 3, "", None, 0],
        [2, 1, None, 3, 3, 3, "missed turn", None, 0],
        [3, 1, 2, 3, 5, 9, "chance, ladder", 9, 0],
        [4, 1, 1, 9, 10, 10, "shield gained", None, 1],
        [5, 1, 2, 10, 12, 12, "shield used", None, 0],
        [6, 1, 5, 12, 17, 17, "", None, 0],
        [7, 1, 4, 17, 17, 17, "does not fit, roll again", None, 0],
        [7, 1, 1, 17, 18, 18, "finish", None, 0],
    ]
    assert SPECIAL.play(moves["roll"], chances=[9]).equals(moves)
    assert SPECIAL.play([]).dtypes.equals(moves.dtypes)


@pytest.mark.parametrize(("chances", "fault"), [((), "none left"), ([7], "the next is 7")])
def test_a_chance_that_is_not_settled_is_refused(chances, fault):
    with pytest.raises(sl.BoardError, match=rf"on move 2, .* \[2, 5, 9\].* {fault}"):
        SPECIAL.play([1, 4], chances=chances)


def test_a_pair_tells_a_double_where_the_total_cannot():
    moves = DOUBLES.play([(3, 3), 2, (1, 3), 7])
    assert moves["double"].tolist() == [True, True, False, False]
    assert moves["turn"].tolist() == [1, 1, 1, 2]
    with pytest.raises(sl.BoardError, match=r"8 may or may not be a double.*\(4, 4\) or \(3, 5\)"):
        DOUBLES.play([8])
    with pytest.raises(sl.BoardError, match=r"cannot roll \(7, 1\)"):
        DOUBLES.play([(7, 1)])


def test_a_roll_must_be_on_the_die_that_the_strategy_chooses():
    board = sl.Board(9, die=sl.Choice({"d2": 2, "d6": 6}), strategy=lambda at, dice: dice[at % 2])
    assert board.play([1, 6])["die"].tolist() == ["d2", "d6"]
    with pytest.raises(sl.BoardError, match=r"on move 2, .* square 2 .* cannot roll 6"):
        board.play([2, 6])


@pytest.mark.parametrize(
    ("die", "pair"),
    [(6, (2, 2)), (sl.Die.fair(2, count=2), (1, 3)), (sl.Die.fair(3, count=2), (1, 4))],
)
def test_a_pair_must_be_on_the_dice_that_the_strategy_chooses(die, pair):
    dice = sl.Choice({"chosen": die, "other": sl.Die.fair(6, count=2)})
    board = DOUBLES.replace(die=dice, strategy=lambda square, options: "chosen")
    with pytest.raises(sl.BoardError, match=rf"cannot roll \({pair[0]}, {pair[1]}\)"):
        board.play([pair])


@pytest.mark.parametrize(("rolls", "players"), [([1, None, 1], 2), ([3, None, None, 1], 1)])
def test_a_missing_roll_is_refused_where_no_turn_is_owed(rolls, players):
    with pytest.raises(sl.BoardError, match=f"missing, but player {players} owes no turn"):
        SPECIAL.play(rolls, players=players)


def test_an_overshoot_by_chance_shows_like_any_other_chance():
    board = sl.Board(7, overshoot=lambda square, roll, size: {square: 1, size: 1})
    assert board.play([6, 2, 2], chances=[6, 7])["event"].tolist() == [
        "",
        "chance",
        "chance, finish",
    ]


def test_play_stops_at_the_win_or_when_the_rolls_run_out():
    board = sl.Board(12)
    assert board.play(itertools.repeat(6))["to_square"].tolist() == [6, 12]
    assert board.play(np.array([1.0, 2.0]), players=2)["player"].tolist() == [1, 2]
    assert board.play([]).dtypes.equals(board.play([1]).dtypes)


def test_a_finished_piece_leaves_the_board_to_the_others():
    moves = sl.Board(6, rules=CAPTURE.rules).play([6, 1, 2, 5, 1, 3, 1], players=3, until="last")
    assert moves["player"].tolist() == [1, 2, 3, 2, 3, 3]
    assert moves["turn"].tolist() == [1, 1, 1, 2, 2, 3]
    assert moves.attrs["until"] == "last"


def test_the_shortest_game_takes_the_lucky_side_of_each_chance():
    board = sl.Board(30, die=2, squares={1: sl.MissTurn(), 2: sl.Chance({0: 9, 28: 1})})
    assert board.shortest_game()["event"].tolist() == ["chance, ladder", "finish"]
    assert sl.Board(4, die=1, snakes={2: 0}).shortest_game().empty


def test_a_replay_tells_where_every_piece_is_and_whose_go_it_is():
    game = CAPTURE.play([2, 3, 1, 6], starts=[0, 0, 2, 50, 60])
    _, squares, seats, _ = positions_of(CAPTURE, game)
    assert squares[[0, -1]].tolist() == [[0, 0, 2, 50, 60], [2, 3, 38, 53, 60]]
    assert seats.tolist() == [0, 1, 2, 3, 4]


def test_a_game_is_read_back_from_a_file_or_from_its_later_moves(tmp_path):
    replay = SPECIAL.replay(0, seed=3, starts=[0, 4], until="last")
    replay.to_csv(tmp_path / "game.csv")
    assert SPECIAL.play(pd.read_csv(tmp_path / "game.csv")).equals(replay)
    later = CAPTURE.replay(0, seed=1, players=2).iloc[5:]
    assert as_lists(CAPTURE.play(later)) == as_lists(later)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda game: game.assign(to_square=game["landed"]), "should end on 38"),
        (lambda game: game.drop(index=3), "player 1's turn, not 2's"),
        (lambda game: game.drop(index=[3, 4]), "the piece is on square 38, not 44"),
        (lambda game: game.assign(turn=1), "it is turn 2, not 1"),
        (lambda game: game.assign(roll=9), "cannot roll 9"),
        (lambda game: game.drop(columns="landed"), "no column 'landed'"),
        (lambda game: game.query("player == 2"), "do not show all of the game's players"),
        (lambda game: game.iloc[1:2], "do not show all of the game's players"),
        (lambda game: game["roll"].tolist(), "give a frame"),
    ],
)
def test_a_frame_that_does_not_fit_the_board_is_refused(spoil, fault):
    with pytest.raises(sl.BoardError, match=fault):
        positions_of(CAPTURE, spoil(CAPTURE.play([1, 2, 6, 1, 3, 2, 1], players=2)))
