"""Totals over all the players, playing time, and the games that finish, held to the rule book."""

from datetime import timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import rulebook
from boards import THREE_SIXES, TRAPPING, games, needs_sixes, scattered
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import snakesladders as sl
from snakesladders.markov.races.separate_race import SeparateRace

pytestmark = pytest.mark.filterwarnings("ignore::snakesladders.SkippedSquareWarning")
CLASSIC = sl.Board.classic()
SMALL = sl.Board(12, ladders={2: 7}, snakes={10: 3})


class EveryPosition:
    """The rule book's moves from each position that a game can reach. The last row is its end."""

    def __init__(self, board, starts, until):
        positions, self.moves = [rulebook.opening(board, starts)], []
        number = {positions[0]: 0}
        for row, position in enumerate(positions):
            assume(len(positions) < 150)
            for move in rulebook.moves(board, position):
                over = rulebook.is_over(board, move.after, until)
                if not over and move.after not in number:
                    number[move.after] = len(positions)
                    positions.append(move.after)
                self.moves.append((row, -1 if over else number[move.after], move))
        self.size = len(positions) + 1

    def matrix(self, weight):
        """The chances of the moves, each times `weight(move, whether it ends the game)`."""
        cells = [
            (weight(m, to < 0) * float(m.chance), at, to % self.size) for at, to, m in self.moves
        ]
        values, rows, columns = zip(*cells, strict=True)
        return sparse.coo_array((values, (rows, columns)), shape=(self.size, self.size)).toarray()

    def visits(self, weight):
        """The visits to each position from each, within 2**40 of those moves."""
        total, power = np.eye(self.size), self.matrix(weight)
        for _ in range(40):
            total, power = total + total @ power, power @ power
        return total

    def pmf(self, earned, most):
        """The chance of finishing with each total up to `most`."""
        free = self.visits(lambda *move: earned(*move) == 0)
        amounts = {earned(move, to < 0) for _, to, move in self.moves} - {0}
        paying = {
            each: self.matrix(lambda *move, each=each: earned(*move) == each) for each in amounts
        }
        mass = [free[0]]
        for total in range(1, most + 1):
            arriving = [mass[total - each] @ paying[each] for each in amounts if each <= total]
            mass.append(sum(arriving, np.zeros(self.size)) @ free)
        return np.array(mass)[:, -1]


def earnings(of):
    """What a move adds to a total, given the move and whether it ends the game."""
    return {
        "turns": lambda move, last: int(last or (move.ends_turn and move.after.seat == 0)),
        "rolls": lambda move, _: int(move.roll is not None),
        "ladders": lambda move, _: sum(end > start for start, end in move.jumps),
        "snakes": lambda move, _: sum(end < start for start, end in move.jumps),
    }.get(of, lambda move, _: int(move.played and move.landed == of))


@given(games(largest=6, every_rule=True), st.data())
def test_totals_are_the_rule_books(game, data):
    board, starts = game
    options = {"starts": starts, "until": data.draw(st.integers(1, len(starts)))}
    book = EveryPosition(board, **options)
    visits = book.visits(lambda *_: 1)
    assume(visits[0] @ (visits[:, -1] > 0) < 100)  # The moves made while the game can still end.
    for of in ("rolls", "ladders", "snakes", data.draw(st.integers(0, board.size))):
        found, expected = board.count_distribution(of, 12, **options), book.pmf(earnings(of), 12)
        assert_allclose(found["pmf"], expected, rtol=1e-9, atol=1e-15, err_msg=str(of))
        assert_allclose(found["survival"], 1 - expected.cumsum(), atol=1e-9, err_msg=str(of))


@given(games(largest=7, most_players=2, every_rule=True), st.data())
def test_the_games_that_finish_are_the_rule_books(game, data):
    board, starts = game
    trap = data.draw(st.integers(1, board.size - 1))
    assume(trap not in board.jumps and trap != board.goal)
    board = board.replace(squares={**board.squares, trap: sl.Prison()})
    options = {"starts": starts, "until": data.draw(st.integers(1, len(starts)))}
    book = EveryPosition(board, **options)
    visits = book.visits(lambda *_: 1)
    finish = visits[0, -1]
    assume(finish > 0 and visits[0] @ visits[:, -1] < 200 * finish)
    summary = board.summary(**options, given_finish=True).iloc[0]
    assert summary["finish_probability"] == pytest.approx(finish, rel=1e-9)
    for of in ("turns", "rolls", "ladders", "snakes"):
        mean = visits[0] @ book.matrix(earnings(of)) @ visits[:, -1] / finish
        assert summary[f"mean_{of}"] == pytest.approx(mean, rel=1e-8, abs=1e-12), of

    listed = board.exact_distribution(**options, given_finish=True, tol=1e-20)
    expected = book.pmf(earnings("turns"), 8)[1:] / finish
    assert_allclose(listed["pmf"][:8], expected[: len(listed)], rtol=1e-9)
    assert_allclose(listed["cdf"] + listed["survival"], 1, rtol=1e-10)
    spread = listed.index.to_numpy() - summary["mean_turns"]
    assert listed["pmf"] @ spread**2 == pytest.approx(summary["var_turns"], rel=1e-8, abs=1e-15)
    if summary["var_turns"]:
        skew = listed["pmf"] @ (spread / summary["std_turns"]) ** 3
        assert skew == pytest.approx(summary["skew_turns"], abs=1e-7)
    assert summary["median_turns"] == (listed["cdf"] > 0.5 - 1e-12).idxmax()

    turns = board.quantiles(0.9137, **options, given_finish=True)["turns"].item()
    assert turns == (listed["cdf"] >= 0.9137).idxmax()
    rolls = board.playing_time(0.3137, **options, given_finish=True)["rolls"].item()
    cdf = book.pmf(earnings("rolls"), int(rolls)).cumsum() / finish
    assert cdf[-2] < 0.3137 <= cdf[-1]


@pytest.mark.parametrize("until", [1, 2, 3])
@pytest.mark.parametrize("rules", [sl.HouseRules(), THREE_SIXES, sl.HouseRules(swap=True)], ids=str)
def test_a_whole_listing_has_the_summarys_means_and_an_accurate_tail(rules, until):
    board, options = SMALL.replace(rules=rules), {"players": 3, "until": until}
    summary = board.summary(**options).iloc[0]
    for of in ("rolls", "snakes"):
        listed = board.count_distribution(of, **options)
        assert listed["pmf"] @ listed.index == pytest.approx(summary[f"mean_{of}"], rel=1e-9)
        assert listed["survival"].iloc[-1] < 1e-12 <= listed["survival"].iloc[-2]
        tail = listed[listed["survival"] < 0.5]
        assert_allclose(-tail["survival"].diff()[1:], tail["pmf"][1:], rtol=1e-8)


def test_landings_on_a_square_have_the_mean_of_expected_visits():
    listed = CLASSIC.count_distribution(87)
    assert listed.index.name == "landings"
    mean = CLASSIC.expected_visits().loc[87, "landings"]
    assert listed["pmf"] @ listed.index == pytest.approx(mean, rel=1e-10)
    assert listed.loc[0, "pmf"] == pytest.approx(0.6795364178)


def test_a_stopped_roll_is_no_landing():
    board = sl.Board.preset("hasbro")
    assert board.expected_visits().loc[99, "landings"] == pytest.approx(0.2586034617, abs=1e-10)
    listed = board.count_distribution(99)
    assert listed["pmf"] @ listed.index == pytest.approx(0.2586034617, abs=1e-10)


def test_a_stopped_roll_is_a_landing_if_the_jump_under_the_piece_acts():
    """The first ladder leaves the piece at the foot of the second, from which a 2 cannot fit."""
    board = sl.Board(4, die={2: 1}, ladders={2: 3, 3: 4}, overshoot="exact")
    assert board.expected_visits()["landings"].tolist() == [0, 0, 1, 1, 0]
    assert board.count_distribution(3)["pmf"].tolist() == [0, 1]


@pytest.mark.parametrize("of", ["snakes", "ladders"])
def test_iteration_over_the_free_moves_gives_what_elimination_does(monkeypatch, of):
    """The rarest rows too: nearly every game takes a ladder, and the last have a geometric tail."""
    ladders = {square: square + 6 for square in (1, 2, 3, 4, 5, 13, 14, 15, 16, 17)}
    board = sl.Board(30, ladders=ladders, snakes={27: 0}, rules=sl.HouseRules(capture=True))
    eliminated = board.count_distribution(of, players=2)
    monkeypatch.setattr("snakesladders.markov.step._MANY_STATES", 0)
    monkeypatch.setattr(sl.limits, "CHEAP_ELIMINATION", sl.limits.Budget(10, 10))
    monkeypatch.setattr("snakesladders.markov.walk._DENSE_STATES", 0)
    assert_allclose(board.count_distribution(of, players=2), eliminated, rtol=1e-7, atol=1e-15)


def test_no_chance_is_lost_in_counting_the_ladders_of_a_large_game():
    listed = CLASSIC.replace(rules=sl.HouseRules(capture=True)).count_distribution(
        "ladders", 3, players=3
    )
    assert listed.loc[0, "pmf"] == pytest.approx(2.381419e-6, rel=1e-6)
    assert_allclose(listed["cdf"] + listed["survival"], 1, rtol=1e-9)


def test_counts_on_a_long_board_have_the_summarys_mean():
    board = sl.Board.from_jumps(scattered(400, span=30), 400, overshoot="reroll")
    listed = board.count_distribution("snakes", players=3)
    mean = board.summary(players=3)["mean_snakes"].item()
    assert listed["pmf"] @ listed.index == pytest.approx(mean, rel=1e-10)


def test_playing_time_and_finishes_within_read_one_distribution():
    board, options = CLASSIC.replace(rules=THREE_SIXES), {"players": 3, "seconds_per_roll": 7.5}
    times = board.playing_time([0.1, 0.9], **options)
    assert times["minutes"].tolist() == (times["rolls"] / 8).tolist()
    just_in_time = board.finishes_within(times["minutes"], **options)["probability"]
    a_second_short = board.finishes_within(times["minutes"] - 1 / 60, **options)["probability"]
    assert (a_second_short.to_numpy() < times.index).all()
    assert (just_in_time.to_numpy() >= times.index).all()


def test_the_minutes_of_playing_time_always_fit_their_rolls():
    times = CLASSIC.playing_time(np.linspace(0.01, 0.99, 50), players=2)
    assert (
        CLASSIC.finishes_within(times["minutes"], players=2)["probability"] >= times.index
    ).all()


def test_a_game_in_progress_is_counted_from_the_player_to_move():
    board = sl.Board(12, die=1)
    assert board.playing_time(0.5, starts=[5, 11])["rolls"].item() == 2
    assert board.playing_time(0.5, starts=[5, 11], to_move=2)["rolls"].item() == 1
    assert board.summary(starts=[5, 11], to_move=2)["mean_rolls"].item() == 1


def test_reading_rolls_off_the_rounds_gives_what_convolution_does(monkeypatch):
    read_off = CLASSIC.count_distribution("rolls", 150, players=3)
    monkeypatch.setattr(SeparateRace, "every_go_is_one_roll", False)
    convolved = CLASSIC.count_distribution("rolls", 150, players=3)
    assert_allclose(convolved, read_off, rtol=1e-10, atol=1e-18)


@pytest.mark.parametrize("game", [{}, {"players": 2}, {"players": 3, "until": "last"}], ids=str)
def test_a_game_of_few_turns_may_have_any_number_of_rolls(game):
    board = sl.Board(10, snakes={1: 0}, roll_again_on=1)
    assert board.quantiles(1, **game)["turns"].item() == 5
    assert board.playing_time(1, **game)["rolls"].item() == np.inf


def test_the_most_rolls_are_found_though_their_chance_underflows():
    assert sl.Board(400, squares={7: sl.MissTurn()}).playing_time(1)["rolls"].item() == 400


def test_playing_time_keeps_its_other_rows_if_the_longest_game_is_past_the_limit(monkeypatch):
    monkeypatch.setattr("snakesladders.limits.PATH_WORK", sl.limits.Limit(1, "operations"))
    with pytest.warns(sl.MissingValueWarning):
        rolls = sl.Board(10).playing_time([0.5, 1])["rolls"]
    assert rolls.fillna(-1).tolist() == [3, -1]


def test_a_tolerance_at_the_bottom_of_a_floats_range_still_ends_a_listing():
    assert CLASSIC.playing_time(5e-324)["rolls"].item() == 7
    rare = sl.Board(12, die={1: 1, 2: 10**30}, ladders={1: 8}, snakes={5: 3, 6: 4})
    listed = rare.exact_distribution(tol=1e-300, given_finish=True)
    assert listed["cdf"].iloc[-1] == pytest.approx(1)


def test_the_extremes_of_playing_time():
    assert CLASSIC.playing_time([0, 1], players=3)["rolls"].tolist() == [19, np.inf]
    assert CLASSIC.playing_time(0, players=3, until="last")["rolls"].item() == 21
    assert sl.Board(10).playing_time([0, 1], players=2, until="last")["rolls"].tolist() == [4, 20]
    streaks = sl.Board(200, rules=sl.HouseRules(roll_again_on=6))
    assert streaks.playing_time(0, players=2)["rolls"].item() == 34
    assert TRAPPING.playing_time([0.4, 0.6])["minutes"].tolist() == [pytest.approx(0.5), np.inf]
    assert CLASSIC.finishes_within([0, 1e300], players=2)["probability"].tolist() == [
        0,
        pytest.approx(1),
    ]


def test_a_short_time_is_answered_however_long_the_game():
    board = needs_sixes(6).replace(rules=sl.HouseRules(roll_again_on=6))
    assert board.finishes_within(1, players=2)["probability"].item() == pytest.approx(6.0**-6)
    with pytest.raises(sl.LimitError, match="simulate"):
        needs_sixes(25).replace(rules=board.rules).playing_time(players=2)


def test_the_games_that_finish_in_fractions():
    summary = TRAPPING.summary(given_finish=True, rational=True).iloc[0]
    assert summary[["finish_probability", "mean_turns", "var_turns"]].tolist() == [
        Fraction(1, 2),
        Fraction(5, 2),
        Fraction(1, 4),
    ]
    listed = TRAPPING.exact_distribution(3, given_finish=True, rational=True)
    assert listed["survival"].tolist() == [1, Fraction(1, 2), 0]
    exact = TRAPPING.summary(players=2, given_finish=True, rational=True)
    assert_allclose(TRAPPING.summary(players=2, given_finish=True), exact.astype(float), rtol=1e-12)
    assert TRAPPING.quantiles([0, 1], given_finish=True)["turns"].tolist() == [2, 3]


def test_the_far_tail_of_the_games_that_finish_keeps_its_digits():
    board = sl.Board(2, die={0: 2, 1: 1, 2: 1}, squares={1: sl.Prison()})
    survival = board.exact_distribution(200, given_finish=True)["survival"]
    assert_allclose(survival, 0.5**survival.index, rtol=1e-11)


def test_very_long_games_that_finish_keep_their_moments():
    hard = needs_sixes(15)
    trapped = hard.replace(
        size=92, goal=91, squares={90: sl.Chance({91: 1, 92: 1}), 92: sl.Prison()}
    )
    columns = ["mean_turns", "std_turns", "skew_turns", "median_turns"]
    assert_allclose(trapped.summary(given_finish=True)[columns], hard.summary()[columns], rtol=1e-9)


@pytest.mark.parametrize("ask", ["summary", "quantiles", "exact_distribution", "playing_time"])
def test_given_finish_needs_a_game_that_can_finish(ask):
    with pytest.raises(sl.BoardError, match="no game can finish"):
        getattr(TRAPPING, ask)(starts=[2, 3], given_finish=True)
    with pytest.raises(ValueError, match="True or False"):
        getattr(TRAPPING, ask)(given_finish="no")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: CLASSIC.count_distribution(101), "a square from 0 to 100"),
        (lambda: CLASSIC.count_distribution(True), "cannot count True"),
        (lambda: CLASSIC.count_distribution("landings"), "a square from 0 to 100"),
        (lambda: CLASSIC.playing_time(15), "finishes_within"),
        (lambda: CLASSIC.playing_time(seconds_per_roll=0), "seconds_per_roll is 0"),
        (lambda: CLASSIC.finishes_within(-1), "minutes is -1"),
        (lambda: CLASSIC.finishes_within("15"), "minutes is '15'"),
        (lambda: CLASSIC.finishes_within(timedelta(minutes=15)), "minutes is"),
        (lambda: CLASSIC.finishes_within({15: 0.9}), "mapping"),
    ],
)
def test_bad_arguments_are_named(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


def test_a_summary_is_a_plain_frame():
    summary = SMALL.summary()
    assert type(summary) is pd.DataFrame
    plain = pd.DataFrame(summary).assign(min_turns=9.0)
    assert plain.compare(summary).iloc[0].tolist() == [9, 2]
