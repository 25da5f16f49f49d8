"""Logs as people keep them: players by name, several games, and columns of their own."""

import io

import numpy as np
import pandas as pd
import pytest

import snakesladders as sl

CLASSIC = sl.Board.classic()
FAMILY = sl.Board.classic(capture=True, roll_again_on=6, squares={30: sl.MissTurn()})
LINE_UPS = [["Mum", "Ann", "Bo"], ["Bo", "Ann"], ["Ann", "Gran", "Mum", "Bo"], ["Gran"]] * 5


def family_games():
    """Twenty games as `replay` tells them, with names in place of the players' numbers."""
    games = {}
    for number, names in enumerate(LINE_UPS, 1):
        game, name_of = FAMILY.replay(number, seed=3, players=len(names)), dict(enumerate(names, 1))
        game = game.assign(player=game["player"].map(name_of))
        if "displaced" in game:
            game["displaced"] = [name_of[int(each)] if each else "" for each in game["displaced"]]
        games[number] = game
    return pd.concat(games, names=["game"])


GAMES = family_games()
LOG = (
    GAMES.dropna(subset="roll")
    .reset_index()[["game", "player", "roll", "to_square"]]
    .rename(columns={"to_square": "position"})
    .assign(date=lambda log: pd.Timestamp("2024-01-01") + pd.to_timedelta(log["game"], "D"))
)


def from_csv(text):
    return pd.read_csv(io.StringIO(text))


def as_lists(moves):
    return moves.astype(object).where(moves.notna(), None).to_numpy().tolist()


def test_twenty_games_in_which_different_people_go_first_or_sit_out():
    moves = FAMILY.play(LOG)
    assert moves.index.equals(GAMES.index)
    assert as_lists(moves) == as_lists(GAMES.fillna({"displaced": ""}))
    assert {"missed turn", "capture"} <= set(moves["event"])
    like = FAMILY.replays(1, seed=0, players=2).dtypes.astype(str)
    assert moves.dtypes.astype(str).to_dict() == like.to_dict() | {"player": "category"}


@pytest.mark.parametrize("part", [np.s_[:], 3, [3]], ids=["all", "one game", "one with its number"])
def test_the_result_is_a_log_too_even_from_a_file(part):
    moves = FAMILY.play(LOG).loc[part]
    for again in FAMILY.play(moves), FAMILY.play(from_csv(moves.to_csv())):
        assert again.index.equals(moves.index)
        assert as_lists(again) == as_lists(moves)


def test_a_polars_log_reads_as_pandas_does():
    polars = pytest.importorskip("polars")
    log = polars.read_csv(LOG.to_csv().encode())
    assert FAMILY.play(log).equals(FAMILY.play(LOG))
    assert CLASSIC.play(polars.Series([1, 6])).equals(CLASSIC.play([1, 6]))
    game = CLASSIC.play([1, 6, 2], players=2)
    assert CLASSIC.odds(polars.from_pandas(game)).equals(CLASSIC.odds(game))


def test_a_polars_series_has_no_index_so_it_lists_the_games_to_replay():
    numbers = pytest.importorskip("polars").Series("game", [111, 57])
    assert CLASSIC.replays(numbers, seed=0).equals(CLASSIC.replays([111, 57], seed=0))


def test_a_spreadsheet_as_it_is_typed_reads_like_a_clean_one():
    typed = "Date, Game, Player, Roll, Position,\n1 May,1,Ann,1,38,\n,, Bo ,3,3,\n,,ann,6,44,\n"
    typed += ",,,,,\n2 May,2,BO,4,14,\n,,Ann,2, ,\n"
    clean = {"game": [1, 1, 1, 2, 2], "player": ["Ann", "Bo", "Ann", "Bo", "Ann"]}
    expected = CLASSIC.play(pd.DataFrame(clean | {"roll": [1, 3, 6, 4, 2]}))
    moves = CLASSIC.play(from_csv(typed))
    pd.testing.assert_frame_equal(moves, expected)
    assert moves["to_square"].tolist() == [38, 3, 44, 14, 2]


def test_a_column_of_names_says_who_moved_unless_another_does():
    log = pd.DataFrame({"Name": ["Ann", "Bo"], "roll": [2, 3], "position": [2, 3]})
    assert CLASSIC.play(log)["player"].tolist() == ["Ann", "Bo"]
    assert CLASSIC.play(log.assign(player=[1, 2]))["player"].tolist() == [1, 2]


def test_a_fault_is_named_with_the_label_of_its_row():
    log = pd.DataFrame({"roll": [None, 2, 9], "position": [None, 2, 11]}, index=["a", "b", "c"])
    with pytest.raises(sl.BoardError, match=r"on move 2, .* row labelled 'c'"):
        CLASSIC.play(log)


def test_the_name_of_a_file_is_told_to_be_read_first():
    with pytest.raises(sl.BoardError, match=r"pd\.read_csv"):
        CLASSIC.play("log.csv")


def test_empty_rows_after_the_end_are_no_moves():
    assert len(sl.Board(6).play(from_csv("roll,position\n6,6\n,\n,\n"))) == 1


def test_games_keep_their_labels_and_may_be_interleaved():
    log = pd.DataFrame({"game": ["Tue", "Mon", "Tue"], "roll": [1, 4, 6]})
    moves = CLASSIC.play(log)
    assert moves["to_square"].to_dict() == {("Tue", 1): 38, ("Tue", 2): 44, ("Mon", 1): 14}
    assert CLASSIC.play(log.iloc[:0]).index.names == ["game", "move"]


@pytest.mark.parametrize("players", [[0, 1, 0], [2, 1, 2], ["7", "Nan", "7"]])
def test_whoever_moves_first_begins_each_round(players):
    moves = CLASSIC.play(pd.DataFrame({"player": players, "roll": [1, 4, 6]}))
    assert as_lists(moves[["player", "to_square"]].T) == [players, [38, 14, 44]]
    assert CLASSIC.play(moves).equals(moves)


def test_a_numbered_player_may_sit_out_only_in_a_log_of_games():
    log = pd.DataFrame({"player": [1, 3, 1], "roll": [1, 4, 6]})
    with pytest.raises(sl.BoardError, match="move 2, it is player 2's turn, not 3's"):
        CLASSIC.play(log)
    assert CLASSIC.play(log.assign(game=1))["to_square"].tolist() == [38, 14, 44]


def test_a_numbered_player_who_has_yet_to_move_is_in_the_game():
    moves = CLASSIC.play(pd.DataFrame({"player": [2], "roll": [1]}), to_move=2)
    assert CLASSIC.odds(moves).equals(CLASSIC.odds(CLASSIC.play([1], players=2, to_move=2)))


def test_rolls_without_positions_may_be_left_over():
    log = pd.DataFrame({"player": [1, 2, 1], "roll": [6, 2, 4]})
    assert sl.Board(6).play(log)["to_square"].tolist() == [6]


def test_player_0_is_displaced_even_in_a_file():
    board = sl.Board(20, capture=True)
    moves = board.play(pd.DataFrame({"player": [0, 1], "roll": [3, 3]}))
    assert board.play(from_csv(moves.to_csv()))["displaced"].tolist() == ["", "0"]


@pytest.mark.parametrize("first", [0, 7, 8, 9])
def test_the_odds_of_a_named_game_are_those_of_the_numbered_one(first):
    board = sl.Board(30, snakes={20: 2}, capture=True)
    numbered = board.replay(1, seed=1, starts=[0, 3, 1], to_move=2)
    names = {1: "Cy", 2: "Bo", 3: "Ann"}
    log = numbered[["roll", "to_square"]].assign(player=numbered["player"].map(names))
    named = board.play(log, starts={"bo": 3, "Ann": 1})
    expected = board.odds(numbered).rename(columns=names)[["Bo", "Ann", "Cy"]].iloc[first:]
    odds = board.odds(named.iloc[first:])
    assert list(odds) == list(expected)
    assert np.allclose(odds, expected, rtol=1e-9)


def test_the_odds_are_of_one_game():
    moves = FAMILY.play(LOG)
    assert FAMILY.odds(moves.loc[2]).equals(FAMILY.odds(moves.loc[[2]]))
    with pytest.raises(sl.BoardError, match=r"20 games; give one, as in moves\.loc"):
        FAMILY.odds(moves)


def test_a_head_start_goes_with_its_player_whoever_begins():
    log = pd.DataFrame({"game": [1, 1, 2, 2], "player": ["Ann", "Bo", "Bo", "Ann"], "roll": 2})
    assert CLASSIC.play(log, starts={"Bo": 10})["to_square"].tolist() == [2, 12, 12, 2]
    assert CLASSIC.play(log, starts=[5, 5], players=2)["to_square"].tolist() == [7] * 4


def test_the_others_may_play_on_for_second_place():
    log = pd.DataFrame({"player": ["Ann", "Bo", "Bo"], "roll": [6, 2, 4]})
    with pytest.raises(sl.BoardError, match="move 2, the game is already over; give until='last'"):
        sl.Board(6).play(log)
    assert sl.Board(6).play(log, until="last")["turn"].tolist() == [1, 1, 2]


def test_chances_are_taken_in_order_through_all_the_games():
    board = sl.Board(20, squares={5: sl.Chance({2: 1, 9: 1})})
    log = pd.DataFrame({"game": [1, 2], "roll": 5})
    assert board.play(log, chances=[9, 2])["to_square"].tolist() == [9, 2]


@pytest.mark.parametrize("position", ["position", "from_square", "landed"])
def test_a_column_of_ones_own_is_passed_over_only_if_a_position_is_checked(position):
    squares = {"position": [38, 44], "from_square": [0, 38], "landed": [1, 44]}[position]
    log = pd.DataFrame({"date": "1 May", "roll": [1, 6], position: squares})
    assert CLASSIC.play(log).equals(CLASSIC.play([1, 6]))
    with pytest.raises(sl.BoardError, match="'date' would go unchecked"):
        CLASSIC.play(log.assign(**{position: None}))


@pytest.mark.parametrize(
    ("change", "options", "fault"),
    [
        ({"position": [38, 2, 44, 4]}, {}, "^in game 2, on move 1, Bo's roll of 4 .* end on 14"),
        ({"player": ["Anne", "Bo", "Bo", "Bo"]}, {}, "move 3, it is Anne's turn, not Bo's"),
        ({"player": ["Anne", "Bo", "Ann", "Bo"]}, {}, r"move 3, .* \['Anne', 'Bo', 'Ann'\]"),
        ({"player": ["Ann", "Bo", "Ann", "Anne"], "game": 1}, {}, "'Anne' is spelt in two ways"),
        ({"position": [38, 2, 44, 4]}, {}, r"the roll or the square may .* row labelled 3\)$"),
        ({"roll": ["1", "2", "6", "four"]}, {}, "^in game 2, on move 1, .* cannot roll 'four'"),
        ({"game": [None, 1, 1, 2]}, {}, "first row is in no game"),
        ({"player": ["Lee, A", "Bo", "Lee, A", "Bo"]}, {}, "'Lee, A', but commas"),
        ({}, {"players": 2}, r"^in game 2, .* for 2 players, but the log has \['Bo'\]"),
        ({}, {"starts": [0, 10]}, "give the squares by name"),
        ({}, {"starts": {"Tom": 10}}, "starts has 'Tom'"),
        ({}, {"starts": {"Bo": 100}}, "on or past the last square"),
        ({}, {"to_move": 2}, "to_move is 2"),
    ],
)
def test_a_fault_is_named_with_its_game_and_its_player(change, options, fault):
    log = {"game": [1, 1, 1, 2], "player": ["Ann", "Bo", "Ann", "Bo"], "roll": [1, 2, 6, 4]}
    log["position"] = [38, 2, 44, 14]
    with pytest.raises(sl.BoardError, match=fault):
        CLASSIC.replace(capture=True).play(pd.DataFrame(log | change), **options)


@pytest.mark.parametrize("blank", ["", " ", None])
@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_a_blank_cell_is_an_empty_one(blank, kind):
    log = pd.DataFrame(
        {"game": ["a", blank, blank, "b", blank], "roll": ["1", "2", blank, "3", "4"]}, dtype=kind
    )
    moves = sl.Board(30).play(log)
    assert moves["to_square"].to_dict() == {("a", 1): 1, ("a", 2): 3, ("b", 1): 3, ("b", 2): 7}


@pytest.mark.parametrize("events", [[None, None], ["", "Blocked"], ["not blocked", "bad luck"]])
def test_a_logs_events_are_not_checked(events):
    log = pd.DataFrame({"player": [1, 2], "roll": [3, 3], "position": [3, 0], "event": events})
    assert sl.Board(30, block=True).play(log)["event"].tolist() == ["", "blocked"]


def test_capitals_do_not_matter_in_to_move():
    log = pd.DataFrame({"player": ["Ann", "Bo"], "roll": [3, 4]})
    assert sl.Board(30).play(log, to_move="ann")["player"].tolist() == ["Ann", "Bo"]


@pytest.mark.parametrize(
    ("fields", "rolls", "game"),
    [
        ({"size": 6}, [6, 1, 1, 1, 1, 4, 1], {"players": 3, "until": "last"}),
        ({"size": 30, "squares": {3: sl.MissTurn()}}, [3, 1, 1], {}),
        ({"size": 30, "squares": {3: sl.Shield()}}, [3, 1, 4], {}),
    ],
    ids=["finished", "owing a turn", "shielded"],
)
def test_moves_that_hide_what_a_piece_remembers_ask_for_the_whole_game(fields, rolls, game):
    board = sl.Board(**fields)
    later = board.play(rolls, **game).iloc[1:]
    with pytest.raises(sl.BoardError, match="give the game from its first move"):
        board.play(later)


def test_the_odds_are_not_guessed_for_moves_that_may_begin_on_a_streak():
    board = sl.Board(30, roll_again_on=6, streak_limit=3)
    later = board.play([6, 6, 1, 2, 3], players=2).iloc[1:]
    assert board.play(later)["to_square"].tolist() == [12, 13, 2, 16]
    with pytest.raises(sl.BoardError, match="perhaps on a streak"):
        board.odds(later)


DOUBLES = sl.Board(30, die="2d6", roll_again_on="doubles")


@pytest.mark.parametrize("words", [["yes", "No"], ["TRUE", "false"], [1, 0], ["1", "0"]], ids=str)
def test_a_double_may_be_written_as_a_word(words):
    moves = DOUBLES.play(pd.DataFrame({"roll": [4, 4], "double": words}))
    assert moves["double"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("roll", "double"), [(5, True), (2, False), (4, "perhaps"), ((1, 3), True)]
)
def test_a_double_that_does_not_fit_its_roll_is_named(roll, double):
    with pytest.raises(sl.BoardError, match=f"on move 1, 'double' is {double!r}"):
        DOUBLES.play(pd.DataFrame({"roll": [roll], "double": [double]}))


def test_only_the_word_blocked_settles_a_chance():
    board = sl.Board(30, block=True, squares={3: sl.Chance({3: 1, 5: 1})})
    log = pd.DataFrame({"player": [1, 2], "roll": [5, 3]})
    assert board.play(log.assign(event=["", "chance, Blocked"]))["to_square"].tolist() == [5, 0]
    with pytest.raises(sl.BoardError, match="chances="):
        board.play(log.assign(event=["", "not blocked"]))


def test_a_player_has_one_start_however_their_name_is_spelt():
    log = pd.DataFrame({"player": ["Ann", "Bo"], "roll": [3, 4]})
    with pytest.raises(sl.BoardError, match="'Ann' in two spellings"):
        sl.Board(30).play(log, starts={"Ann": 1, "ann": 5})


def test_a_player_who_is_only_displaced_may_have_a_start():
    log = pd.DataFrame({"player": ["Ann"], "roll": [3], "position": [3], "displaced": ["Bo"]})
    moves = sl.Board(30, capture=True).play(log, starts={"Bo": 3})
    assert moves["displaced"].tolist() == ["Bo"]


@pytest.mark.parametrize(
    ("roll", "why"), [(3, r"2 \(by the jumps from 3\)"), (4, r"1 \(by the snake on 4\)"), (5, "5,")]
)
def test_a_wrong_position_is_told_only_of_jumps_that_exist(roll, why):
    board = sl.Board(30, ladders={3: 10}, snakes={4: 1, 10: 2}, chain_jumps=True)
    with pytest.raises(sl.BoardError, match=f"should end on {why}"):
        board.play(pd.DataFrame({"roll": [roll], "position": [21]}))


def test_a_roll_may_be_an_array_of_one_face_or_of_a_pair():
    assert DOUBLES.play([np.array(3), np.array([2, 2])])["to_square"].tolist() == [3, 7]


@pytest.mark.parametrize("column", ["from_square", "player"])
def test_a_replays_first_row_may_have_an_empty_cell(column):
    board = sl.Board.classic()
    game = board.play([1, 6, 3])
    log = game.astype(object)
    log.loc[1, column] = None
    assert board.play(log).equals(game)
