import tracemalloc
from fractions import Fraction
from itertools import islice

import numpy as np
import pandas as pd
import pytest
import rulebook
from boards import TRAPPING, games, needs_sixes
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import snakesladders as sl
from snakesladders.board import engines_of
from snakesladders.markov.chain import Chain
from snakesladders.markov.distributions import first_turns
from snakesladders.markov.races.joint_race import JointRace
from snakesladders.markov.races.separate_race import SeparateRace
from snakesladders.markov.races.winning import win_chances
from snakesladders.markov.summary import summary_row

CAPTURE = sl.HouseRules(capture=True)


def lottery(odds):
    """A game won with a chance of one in `odds` on every turn."""
    return sl.Board(1, die={0: odds - 1, 1: 1})


@pytest.mark.parametrize(("odds", "players"), [(2, 100), (50_000, 2), (50_000, 100), (3, 1000)])
def test_a_race_of_lotteries_has_its_closed_form(odds, players):
    miss = np.log1p(-1 / odds)
    somebody = -np.expm1(players * miss)
    wins = lottery(odds).win_probabilities(players)["probability"]
    assert_allclose(wins, np.exp(np.arange(players) * miss) / odds / somebody, rtol=1e-10)
    summary = lottery(odds).summary(players=players).iloc[0]
    assert summary["mean_turns"] == pytest.approx(1 / somebody, rel=1e-10)
    assert summary["mean_rolls"] == pytest.approx(odds, rel=1e-10)
    variance = np.exp(players * miss) / somebody**2
    assert summary["var_turns"] == pytest.approx(variance, rel=1e-9, abs=0)


def test_a_long_shot_keeps_its_relative_accuracy():
    board = sl.Board(40, die={0: 1, 1: 1})
    # Player 1 needs 40 heads before player 2 gets one.
    wins = board.win_probabilities(starts=[0, 39])["probability"]
    assert wins[1] == pytest.approx(2 * 3.0**-40, rel=1e-12, abs=0)


def test_if_nobody_may_finish_the_chances_sum_to_less_than_one():
    assert TRAPPING.win_probabilities(3)["probability"].sum() == pytest.approx(7 / 8)
    summary = TRAPPING.summary(players=3).iloc[0]
    assert summary[["finish_probability", "mean_turns"]].tolist() == [7 / 8, np.inf]


def test_one_sure_player_makes_the_race_finite():
    summary = TRAPPING.summary(starts=[2, 6]).iloc[0]
    assert summary[["finish_probability", "mean_turns", "mean_rolls"]].tolist() == [1, 1.5, 3]


@pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")
def test_a_race_too_long_to_list_is_solved_on_the_joint_chain():
    board = needs_sixes(25)
    mean = board.summary(players=2)["mean_turns"].item()
    assert mean == pytest.approx(3 * 6**25 / 5, rel=1e-12)
    assert_allclose(board.win_probabilities()["probability"], 0.5, rtol=1e-12)
    with pytest.raises(sl.LimitError, match="simulate"):
        board.win_probabilities(5)


@pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")
def test_a_remote_but_deep_pit_is_not_cut_from_a_races_mean():
    # A rare 1 leads to square 2, which only a far rarer 5 leaves.
    die = {1: 1e-10, 2: 1, 5: 1e-40}
    board = sl.Board(7, die=die, ladders={1: 2, 2: 7}, snakes={3: 2, 4: 2})
    exact = board.summary(players=2, rational=True)["mean_turns"].item()
    assert exact > 1e19
    assert board.summary(players=2)["mean_turns"].item() == pytest.approx(exact, rel=1e-11)


def test_a_small_race_has_a_summary_in_fractions():
    assert lottery(3).summary(players=2, rational=True)["mean_turns"].item() == Fraction(9, 5)
    assert lottery(3).win_probabilities(rational=True)["probability"].tolist() == [
        Fraction(3, 5),
        Fraction(2, 5),
    ]
    with pytest.raises(sl.LimitError, match="rational=False"):
        sl.Board.classic().summary(players=2, rational=True)


def test_two_players_who_meet_on_thirty_squares_have_odds_in_fractions():
    board = sl.Board(30, ladders={3: 22, 11: 26}, snakes={27: 1, 17: 4}, rules=CAPTURE)
    exact = board.win_probabilities(rational=True)["probability"]
    assert exact.sum() == 1
    assert exact[1].denominator > 10**100
    assert_allclose(exact.astype(float), board.win_probabilities()["probability"], rtol=1e-12)


@pytest.mark.parametrize(
    "board", [sl.Board.classic(), sl.Board.preset("goose"), needs_sixes(25)], ids=range(3)
)
def test_fractions_refined_from_floats_are_those_of_elimination(monkeypatch, board):
    def answers(copy):
        chain = Chain.of(engines_of(copy).table, rational=True)
        visits = chain.solver.solve_transposed(chain.numbers(chain.mask(0))).values
        return copy.summary(rational=True), pd.DataFrame(visits)

    eliminated = answers(board)
    monkeypatch.setattr("snakesladders.linalg.solver._FEW_FRACTIONS", 0)
    assert all(map(pd.DataFrame.equals, answers(board.replace()), eliminated))


def test_capture_changes_nothing_for_one_player():
    plain, capturing = sl.Board.classic(), sl.Board.classic(rules=CAPTURE)
    assert capturing.summary().equals(plain.summary())
    assert capturing.simulate(999, seed=1).equals(plain.simulate(999, seed=1))


def test_capture_can_free_a_trapped_piece():
    board = TRAPPING.replace(rules=CAPTURE)
    assert board.win_probabilities(starts=[2, 3])["probability"].sum() == pytest.approx(1)
    assert board.simulate(999, seed=1, starts=[2, 3])["finished"].all()


def test_exact_capture_is_refused_past_its_size():
    with pytest.raises(sl.LimitError, match=r"memory.*simulate\(games, players=5\)"):
        sl.Board.classic(rules=CAPTURE).win_probabilities(5)
    for players in 6, 1000:
        with pytest.raises(sl.LimitError, match="simulate"):
            sl.Board.preset("goose").summary(players=players)


def test_the_longest_game_with_capture_is_found_on_the_joint_chain():
    # In lockstep, each piece catches the other on square 1 for ever; with a head start, never.
    board = sl.Board(5, die=1, rules=CAPTURE)
    assert board.quantiles([0.5, 1], starts=[0, 2])["turns"].tolist() == [3, 3]
    assert board.quantiles([0.5, 1], players=2)["turns"].tolist() == [np.inf, np.inf]


def test_a_quantile_of_a_race_that_may_never_end():
    turns = TRAPPING.quantiles([0.4, 0.75, 0.8], players=2)["turns"]
    assert turns.tolist() == [2, 3, np.inf]


def test_a_rare_capture_that_makes_a_game_very_long_counts_in_its_mean():
    die = {1: 1, 2: 1e-60, 3: 1e-30, 4: 1e-30}
    board = sl.Board(4, ladders={1: 3}, die=die, overshoot="bounce", start=1, rules=CAPTURE)
    assert board.summary(starts=[3, 1, 1])["mean_turns"].item() == pytest.approx(7 / 6, rel=1e-12)


def test_a_rare_but_very_long_turn_counts_in_a_races_rolls():
    # A rare 2 leads to square 2, where the piece rolls again until a far rarer 3.
    squares = {2: sl.Hold(until=3), 1: sl.Chance({1: 1, 5: 9})}
    board = sl.Board(
        5, die={1: 1, 2: 1e-30, 3: 1e-60}, squares=squares, ladders={3: 5, 4: 5},
        rules=sl.HouseRules(roll_again_on=(1, 2)),
    )  # fmt: skip
    exact = board.summary(players=2, rational=True)["mean_rolls"].item()
    assert board.summary(players=2)["mean_rolls"].item() == pytest.approx(exact, rel=1e-11)


@pytest.mark.parametrize(
    "call", ["win_probabilities", "summary", "quantiles", "exact_distribution"]
)
def test_a_start_on_a_jump_is_kept_with_one_warning(call):
    with pytest.warns(sl.SkippedSquareWarning, match="square 80 skips the jump to 100") as caught:
        found = getattr(sl.Board.classic(), call)(starts=[80, 0])
    assert [each.filename for each in caught] == [__file__]
    assert found.equals(getattr(sl.Board.classic(start=80), call)(starts=[80, 0]))


def test_many_starts_need_no_more_memory_than_a_few():
    board = sl.Board(30_000)
    tracemalloc.start()
    listed = board.exact_distribution(3, starts=range(28_990, 29_990))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # A row of mass for each start would take 240 MB.
    assert_allclose(listed, sl.Board(18).exact_distribution(3, starts=range(8)), rtol=1e-12)


@pytest.mark.filterwarnings("ignore::snakesladders.SkippedSquareWarning")
@settings(max_examples=settings().max_examples // 3)
@given(games(largest=5, every_rule=True), st.integers(2, 3))
def test_play_for_a_later_place_follows_the_rulebook(game, until):
    board, starts = game
    starts = [*starts, board.start, board.start][:3]
    ends = rulebook.every_game(board, starts, rounds=3, until=until)
    ends = np.array([[ends[turn, player] for player in (1, 2, 3)] for turn in (1, 2, 3)], float)
    listed = board.exact_distribution(3, starts=starts, until=until)
    assert_allclose(listed["pmf"], ends.sum(axis=1), rtol=1e-11, atol=1e-18)
    assert_allclose(listed["survival"], 1 - ends.sum(axis=1).cumsum(), atol=1e-13)
    race = engines_of(board).race(3, starts, until=until)
    by_round = np.concatenate([block.wins for block in islice(race.rounds(), 3)])
    assert_allclose(by_round[:3], ends, rtol=1e-11, atol=1e-18)


@pytest.mark.filterwarnings("ignore::snakesladders.SkippedSquareWarning")
@settings(max_examples=settings().max_examples // 3)
@given(games(largest=6, most_players=4, every_rule=True), st.data())
def test_players_who_never_meet_have_the_game_of_their_joint_chain(game, data):
    board, starts = game
    separate = engines_of(board).race(
        len(starts), starts, until=data.draw(st.integers(1, len(starts)))
    )
    assume(isinstance(separate, SeparateRace) and len(starts) > 1 and separate.joint.moves < 20_000)
    assume(first_turns(separate, 60, "").pending[-1] < 1e-3)
    joint = JointRace(separate.chains, separate.starts, separate.until, table=separate.table)
    assert separate.longest() == joint.longest()
    assert summary_row(separate).values == pytest.approx(
        summary_row(joint).values, rel=1e-9, abs=1e-12, nan_ok=True
    )
    assert_allclose(win_chances(separate), win_chances(joint), rtol=1e-11)


def test_a_place_that_a_player_cannot_take_has_no_chance():
    board = sl.Board(12, snakes={10: 2}, rules=CAPTURE)
    places = board.place_probabilities(starts=[11, 0, 0])
    assert places.loc[1].tolist() == pytest.approx([1, 0, 0], abs=0, rel=1e-14)
    assert_allclose(places.loc[2:, 2], board.win_probabilities()["probability"], rtol=1e-12)
    assert_allclose(TRAPPING.place_probabilities(2).sum(axis=1), 0.5)
    with pytest.raises(sl.LimitError, match="win_probabilities"):
        TRAPPING.place_probabilities(51)


STEP_OR_ROLL = sl.Board.classic(die=sl.Choice({"step": 1, "d6": 6}), rules=CAPTURE)


@pytest.mark.parametrize(
    "call",
    [
        lambda board: board.win_probabilities(2),
        lambda board: board.place_probabilities(2),
        lambda board: board.summary(players=3),
        lambda board: board.drama(),
        lambda board: board.simulate(9, players=2),
        lambda board: board.simulate_distribution(9, players=12),
        lambda board: board.replay(0, seed=0, players=2),
    ],
)
def test_a_deadlock_of_the_default_strategy_is_refused_with_a_cure(call):
    with pytest.raises(sl.BoardError, match=r"as if alone.*options: options\[-1\]"):
        call(STEP_OR_ROLL)


def test_the_cure_for_a_deadlock_works():
    cured = STEP_OR_ROLL.replace(strategy=lambda square, options: options[-1])
    assert cured.win_probabilities(2)["probability"].sum() == pytest.approx(1)
    assert cured.simulate(99, players=12, seed=0)["finished"].all()
    stubborn = STEP_OR_ROLL.replace(strategy=lambda square, options: "d6" if square else "step")
    assert stubborn.win_probabilities(2)["probability"].tolist() == [0, 0]  # As it was asked.


def test_a_prison_is_no_deadlock_of_the_strategy():
    squares = {2: sl.Prison(), 5: sl.Prison(), 7: sl.Prison()}
    board = sl.Board(12, die=sl.Choice({"d3": 3, "d4": 4}), squares=squares, rules=CAPTURE)
    assert 0.1 < board.win_probabilities(2)["probability"].sum() < 0.9


def test_until_the_last_everybody_must_finish():
    summary = TRAPPING.summary(players=3, until="last").iloc[0]
    assert summary[["finish_probability", "mean_turns"]].tolist() == [1 / 8, np.inf]
    assert TRAPPING.summary(starts=[2, 6], until="last")["finish_probability"].item() == 0
    assert sl.Board(20).quantiles([0, 1], starts=[0, 15], until="last")["turns"].tolist() == [4, 20]
    listed = lottery(3).exact_distribution(3, players=2, until="last", rational=True)
    assert listed["cdf"].tolist() == [(1 - Fraction(2, 3) ** turn) ** 2 for turn in (1, 2, 3)]
    with pytest.raises(sl.BoardError, match="until is 'all'"):
        TRAPPING.summary(until="all")


@pytest.mark.parametrize("until", ["first", "last"])
@pytest.mark.parametrize("capture", [False, True])
def test_players_who_play_to_win_have_the_games_that_are_simulated(capture, until):
    die = sl.Choice({"safe": 2, "bold": {0: 3, 5: 1}})
    board = sl.Board(12, die=die, strategy="to_win", rules=sl.HouseRules(capture=capture))
    exact, options = board.summary(players=2, until=until).iloc[0], {"players": 2, "until": until}
    played = board.simulate(20_000, seed=1, **options)
    for count in ("turns", "rolls"):
        assert abs(played[count].mean() - exact[f"mean_{count}"]) < 4 * played[count].sem()
    fastest = board.replace(strategy="fastest").summary(**options)["mean_turns"].item()
    assert abs(fastest - exact["mean_turns"]) > 8 * played["turns"].sem()
    assert board.quantiles(0.5, **options)["turns"].item() == exact["median_turns"]


@pytest.mark.parametrize("rules", [sl.HouseRules(), CAPTURE])
def test_to_move_passes_the_first_go_on(rules):
    board = sl.Board(12, rules=rules)
    third_first = board.win_probabilities(starts=[7, 0, 3])["probability"].tolist()
    found = board.win_probabilities(starts=[0, 3, 7], to_move=3)["probability"].tolist()
    assert found == third_first[1:] + third_first[:1]
    places = board.place_probabilities(starts=[0, 3, 7], to_move=3)
    assert places.loc[[3, 1, 2]].to_numpy().tolist() == (
        board.place_probabilities(starts=[7, 0, 3]).to_numpy().tolist()
    )
    assert board.summary(starts=[0, 3, 7], to_move=3).equals(board.summary(starts=[7, 0, 3]))
    with pytest.raises(sl.BoardError, match="to_move is 3; give a player from 1 to 2"):
        board.win_probabilities(to_move=3)


def test_a_race_between_boards_has_its_closed_form():
    wins = sl.race({"a": lottery(2), "b": lottery(5), "c": lottery(2)})["probability"]
    assert wins.to_dict() == pytest.approx({"a": 5 / 8, "b": 1 / 8, "c": 2 / 8}, rel=1e-13)
    in_a_list = sl.race([lottery(2), lottery(5), lottery(2)])["probability"]
    assert in_a_list.to_dict() == dict(enumerate(wins, 1))


def test_a_race_between_boards_matches_a_printed_figure():
    jumps = {3: 16, 5: 7, 15: 25, 18: 20, 21: 32, 12: 2, 14: 11, 17: 4, 31: 19, 35: 22}
    board = sl.Board.from_jumps(jumps, 36, start=1)
    wins = sl.race({"plain": board, "shielded": board.replace(rules=sl.HouseRules(shields=1))})
    assert wins.loc["shielded", "probability"] == pytest.approx(0.6136017, abs=1e-7)


def test_a_race_between_boards_of_very_different_sizes():
    large, small = sl.Board(1500, die=600), sl.Board(12)
    first = large.exact_distribution(12)["pmf"] @ small.exact_distribution(12)[["survival", "pmf"]]
    assert sl.race({1: large, 2: small}).loc[1, "probability"] == pytest.approx(first.sum())


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        ({}, "for each player"),
        (TRAPPING, "for each player"),
        ({TRAPPING, lottery(2)}, "order"),
        ([TRAPPING, 3], "the board of 2 is 3"),
        ({"a": 3}, "the board of 'a' is 3"),
        ({"a": TRAPPING, "b": TRAPPING.replace(rules=CAPTURE)}, "'b' has capture"),
        (
            dict.fromkeys("ab", sl.Board(9, die=sl.Choice({"a": 2, "b": 3}), strategy="to_win")),
            "to_win",
        ),
    ],
)
def test_a_race_between_boards_refuses_what_it_cannot_honour(boards, message):
    with pytest.raises(sl.BoardError, match=message):
        sl.race(boards)


@pytest.mark.parametrize("capture", [False, True])
@pytest.mark.parametrize(
    ("question", "size"), [("win_probabilities", 2), ("exact_distribution", 60)]
)
def test_a_race_is_within_its_error_bound_of_the_fractions(capture, question, size):
    board = sl.Board(14, ladders={3: 9}, snakes={13: 2}, rules=sl.HouseRules(6, capture=capture))
    found, exact = (
        getattr(board, question)(size, starts=[0, 1], rational=each) for each in (False, True)
    )
    assert exact.attrs == {"method": "fractions", "error_bound": 0}
    assert found.attrs["error_bound"] < 1e-11
    assert_allclose(found, exact.astype(float), rtol=found.attrs["error_bound"])


def test_a_race_is_summed_though_nearly_all_its_games_are_trapped_before_any_is_won():
    board = sl.Board(
        600,
        move=lambda square, *_: 1 if square == 1 else None,
        snakes=dict.fromkeys(range(3, 600, 2), 1),
    )
    alone, race = (board.summary(players=count, given_finish=True).iloc[0] for count in (1, 2))
    # Both hardly ever finish, so the race is the game of whichever does.
    assert race["finish_probability"] / alone["finish_probability"] == pytest.approx(2, rel=1e-9)
    assert race["mean_turns"] == pytest.approx(alone["mean_turns"], rel=1e-9)
