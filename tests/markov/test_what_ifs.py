"""What-ifs, held to solving each changed board anew."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
import rulebook
from boards import (
    MEETING_RULES,
    TRAPPING,
    any_boards,
    boards,
    mean_turns,
    needs_sixes,
    option_by_square,
    scattered,
    wrap_around,
)
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import snakesladders as sl
from snakesladders import limits
from snakesladders.board import jump_questions
from snakesladders.errors import EndlessError
from snakesladders.markov.chain import mean_count
from snakesladders.markov.sensitivity.low_rank import LowRank

both_infinite = pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")


def resolved(board, jumps):
    """The mean with each of these jumps that the board accepts, by solving it anew.

    It is None for a jump that is refused only because some turn could then go on for ever.
    """
    means = {}
    for start, end in jumps:
        try:
            changed = board.replace(jumps=board.jumps | {start: end})
        except sl.BoardError as refusal:
            if isinstance(refusal, EndlessError) and "could never end" in str(refusal):
                means[start, end] = None
            continue
        means[start, end] = mean_turns(changed)
    return means


def assert_lists_every_jump_rightly(board):
    free = [square for square in range(1, board.size + 1) if square not in board.jumps]
    expected = resolved(board, [(start, end) for start in free for end in range(board.size + 1)])
    found = board.jump_effects()
    assert found.index.tolist() == list(expected)
    means = np.array(list(expected.values()), dtype=float)
    found, means = found[~np.isnan(means)], means[~np.isnan(means)]
    np.testing.assert_allclose(found["mean_turns"], means, rtol=1e-9)
    with np.errstate(invalid="ignore"):
        effects = means - mean_turns(board)
    np.testing.assert_allclose(found["effect"], effects, rtol=1e-9, atol=1e-9)


@cache
def exact_mean(board):
    return mean_count(board._engines.chain_in(rational=True), "turns", board.start)


def without(board, start):
    return board.replace(jumps={at: end for at, end in board.jumps.items() if at != start})


def assert_within_bound(found, exact, bound):
    assert abs(Fraction(found) - exact) <= bound * max(abs(exact), 1)
    assert bound <= 1e-6


def assert_sample_is_right(board, count=20):
    found = board.jump_effects()["mean_turns"]
    sample = found.iloc[[found.argmin(), found.argmax()]].to_dict()
    sample |= found.sample(count, random_state=1).to_dict()
    assert sample == pytest.approx(resolved(board, sample), rel=1e-9)


@both_infinite
@given(any_boards(largest=6))
def test_every_jump_agrees_with_solving_anew_under_any_rules(board):
    assert_lists_every_jump_rightly(board)


@both_infinite
@settings(max_examples=settings().max_examples // 6)
@given(boards(largest=5, choices=True))
def test_a_player_who_plays_fastest_adapts_to_each_jump(board):
    assert_lists_every_jump_rightly(board.replace(strategy="fastest"))


@both_infinite
@given(any_boards(largest=10))
def test_each_effect_is_the_mean_with_the_jump_less_the_mean_without(board):
    try:
        expected = [mean_turns(board) - mean_turns(without(board, at)) for at in board.jumps]
    except EndlessError:
        assume(False)
    np.testing.assert_allclose(board.jump_stats()["effect"], expected, rtol=1e-9, atol=1e-9)


def uses_and_rounds_by_the_rulebook(board, starts, until):
    uses, rounds, known = Counter(), 0.0, {}
    playing = {rulebook.opening(board, starts): 1.0}
    while sum(playing.values()) > 1e-13:
        before, playing = playing, Counter()
        for position, mass in before.items():
            if position not in known:
                known[position] = [(float(m.chance), m) for m in rulebook.moves(board, position)]
            for chance, move in known[position]:
                for start, _ in move.jumps:
                    uses[start] += mass * chance
                if not rulebook.is_over(board, move.after, until):
                    playing[move.after] += mass * chance
                    rounds += mass * chance * (move.ends_turn and move.after.seat == 0)
    return uses, 1 + rounds


@pytest.mark.parametrize(
    ("starts", "until", "rules"),
    [
        ([3], "first", {}),
        ([0, 0, 1], "first", {"chain_jumps": True}),
        ([0, 1], "last", {"shields": 1, "roll_again_after": "ladder"}),
        *(([0, 0], "first", rule) for rule in MEETING_RULES),
    ],
    ids=str,
)
def test_several_players_uses_and_effects_are_the_rulebooks(starts, until, rules):
    board = sl.Board.from_jumps({2: 5, 5: 6, 7: 4}, 8, die=3, rules=sl.HouseRules(**rules))
    found = board.jump_stats(starts=starts, until=until)
    uses, rounds = uses_and_rounds_by_the_rulebook(board, starts, until)
    others = [
        uses_and_rounds_by_the_rulebook(without(board, at), starts, until) for at in (2, 5, 7)
    ]
    np.testing.assert_allclose(found["mean_uses"], [uses[at] for at in (2, 5, 7)], atol=1e-10)
    np.testing.assert_allclose(found["effect"], [rounds - mean for _, mean in others], atol=1e-10)


def test_large_races_solved_side_by_side_agree_with_their_summaries(monkeypatch):
    monkeypatch.setattr(jump_questions, "available_cores", lambda: 2)
    board = sl.Board.from_jumps({3: 22, 11: 26, 37: 4}, 45, block=True)
    assert jump_questions._races_at_once(board._engines.race(3, None)) == 2
    found, summary = board.jump_stats(3), board.summary(players=3).iloc[0]
    others = [without(board, at).summary(players=3)["mean_turns"].item() for at in board.jumps]
    np.testing.assert_allclose(
        found["effect"], summary["mean_turns"] - np.array(others), atol=1e-10
    )
    assert found["mean_uses"][[3, 11]].sum() == pytest.approx(summary["mean_ladders"], rel=1e-10)
    assert found["mean_uses"][37] == pytest.approx(summary["mean_snakes"], rel=1e-10)


def test_the_uses_of_players_who_play_to_win_add_up_to_their_totals():
    dice = sl.Choice({"d2": 2, "d6": 6})
    board = sl.Board(14, ladders={2: 9, 5: 11}, snakes={12: 1}, die=dice, strategy="to_win")
    uses = board.jump_stats(2).groupby("kind", observed=True)["mean_uses"].sum()
    totals = board.summary(players=2)[["mean_ladders", "mean_snakes"]].iloc[0]
    np.testing.assert_allclose(uses[["ladder", "snake"]], totals, rtol=1e-10)


def test_a_jump_that_can_trap_both_players_has_an_infinite_effect():
    with pytest.warns(sl.MissingValueWarning, match="infinite both with and without"):
        found = TRAPPING.jump_stats(players=2)
    np.testing.assert_array_equal(found["effect"], [np.nan, np.inf, np.inf])
    assert found["mean_uses"].tolist() == pytest.approx([1, np.inf, np.inf])


def test_a_stalemate_without_a_jump_is_not_blamed_on_the_board_itself():
    rules, dice = sl.HouseRules(capture=True, chain_jumps=True), sl.Choice({"step": 1, "d6": 6})
    board = sl.Board.from_jumps({1: 12, 12: 2}, 20, die=dice, rules=rules, strategy="to_win")
    with pytest.raises(sl.AccuracyError, match=r"(?s)no best play.*without the jump from 12"):
        board.jump_stats(2)


def test_too_many_races_are_refused_at_once():
    with pytest.raises(sl.LimitError, match=r"jump_stats for 4 players.*fewer players"):
        sl.Board.classic(rules=sl.HouseRules(capture=True)).jump_stats(players=4)


@both_infinite
@pytest.mark.parametrize("traps", [{}, {4: 2, 5: 3, 6: 3}], ids=["sound", "trapping"])
@pytest.mark.parametrize(
    "rules",
    [
        {"roll_again_on": 3},
        {"roll_again_on": 3, "streak_limit": 1, "streak_penalty": "forfeit"},
        {"roll_again_on": 3, "streak_limit": 3, "streak_penalty": "cancel"},
        {"roll_again_on": 2, "enter_on": 2, "chain_jumps": True},
    ],
    ids=str,
)
def test_each_route_keeps_the_house_rules(rules, traps):
    fields = {"die": 3, "overshoot": "exact", "start": 1, "rules": sl.HouseRules(**rules)}
    assert_lists_every_jump_rightly(sl.Board.from_jumps({7: 2} | traps, 9, **fields))


@pytest.mark.parametrize("overshoot", ["clamp", "exact", "bounce", wrap_around])
def test_the_classic_board_needs_only_one_factorisation(overshoot, monkeypatch):
    monkeypatch.delattr(LowRank, "_from_stopped_game")
    assert_sample_is_right(sl.Board.classic(overshoot=overshoot))


@pytest.mark.parametrize("penalty", ["restart", "forfeit", "cancel", 7])
def test_three_sixes_need_no_solve_for_each_jump(penalty, monkeypatch):
    monkeypatch.delattr(jump_questions, "solve_anew")
    rules = sl.HouseRules(roll_again_on=6, streak_limit=3, streak_penalty=penalty)
    assert_sample_is_right(sl.Board(24, ladders={3: 15}, snakes={20: 2}, rules=rules))


def test_three_doubles_that_cancel_the_turn_are_within_the_limit_on_work(monkeypatch):
    monkeypatch.delattr(jump_questions, "solve_anew")
    rules = sl.HouseRules(roll_again_on="doubles", streak_limit=3, streak_penalty="cancel")
    assert_sample_is_right(sl.Board.classic(die="2d6", rules=rules))


@pytest.mark.parametrize(
    "more",
    [
        {"roll_again_after": ("ladder", "snake")},
        {"roll_again_after": "ladder", "chain_jumps": True},
        {"roll_again_after": "snake", "shields": 1},
    ],
    ids=str,
)
def test_a_cancelled_turn_may_come_to_a_new_jump_on_any_streak(more):
    rules = sl.HouseRules(roll_again_on=3, streak_limit=3, streak_penalty="cancel", **more)
    assert_lists_every_jump_rightly(sl.Board.from_jumps({2: 8, 9: 4}, 13, die=3, rules=rules))


@pytest.mark.parametrize(
    "fields",
    [
        {"overshoot": "exact", "squares": {5: sl.Choice([5, 2, 9]), 8: sl.MissTurn()}},
        {"rules": sl.HouseRules(roll_again_on=3, streak_limit=2, shields=1)},
        {"rules": sl.HouseRules(chain_jumps=True, roll_again_after="ladder", bump=2)},
        {"rules": sl.HouseRules(optional_ladders=True, roll_again_on=5), "overshoot": "exact"},
    ],
    ids=str,
)
def test_best_play_adapts_under_other_rules(fields):
    dice = sl.Choice({"d3": 3, "d5": 5})
    assert_sample_is_right(sl.Board(18, ladders={3: 12}, snakes={14: 2}, die=dice, **fields))


@both_infinite
@pytest.mark.parametrize(
    "board",
    [
        sl.Board(30, die="2d6", overshoot="exact"),
        sl.Board(30, die=1),
        needs_sixes(8),
        sl.Board.classic(chain_jumps=True, shields=1, roll_again_after="ladder"),
        sl.Board.classic(squares={5: sl.MissTurn(), 7: sl.Chance({3: 1, 30: 1}), 12: sl.Shield()}),
        sl.Board.classic(die=sl.Choice({"d4": 4, "d6": 6}), strategy=option_by_square),
    ],
    ids=str,
)
def test_traps_long_games_and_other_rules_need_no_solve_for_each_jump(board, monkeypatch):
    monkeypatch.delattr(jump_questions, "solve_anew")
    assert_sample_is_right(board)


def test_an_effect_that_is_too_much_work_is_missing_and_the_others_are_kept(monkeypatch):
    board = sl.Board.from_jumps({3: 6, 6: 9, 11: 2}, 12, chain_jumps=True)
    expected = board.jump_stats()["effect"]
    monkeypatch.setattr(limits, "SOLVED_MOVES", limits.Limit(0, "moves solved in all"))
    with pytest.warns(sl.MissingValueWarning, match="missing in 1 row, since a solve for each"):
        found = board.jump_stats()["effect"]
    np.testing.assert_array_equal(found, [expected[3], np.nan, expected[11]])


HARD_START = sl.Board(150, snakes={s: 0 for s in range(1, 120) if s % 6}, ladders={123: 145})


@pytest.mark.parametrize(
    "board",
    [
        HARD_START,
        HARD_START.replace(jumps=HARD_START.jumps | {140: 0}),
        HARD_START.replace(jumps=HARD_START.jumps | {1: 12}),
        sl.Board(
            12,
            die={1: 10**9, 2: 1},
            snakes={1: 0, 3: 0},
            ladders={7: 10},
            rules=sl.HouseRules(optional_ladders=True),
        ),
    ],
    ids=["easy end", "hard end", "hard ladder", "best play"],
)
def test_an_effect_keeps_its_digits_between_two_huge_means(board):
    found, mean = board.jump_stats(), exact_mean(board)
    for start in 1, 3, max(board.ladders):
        exact = mean - exact_mean(without(board, start))
        assert_within_bound(found["effect"][start], exact, found.attrs["error_bound"])


def test_a_small_change_to_a_huge_mean_keeps_its_digits():
    assert HARD_START.jump_stats()["effect"][123] == pytest.approx(-1.4377430, abs=1e-7)
    found, mean = HARD_START.jump_effects(), exact_mean(HARD_START)
    for start, end in (124, 140), (149, 121), (6, 12), (130, 0), (114, 150):
        exact = exact_mean(HARD_START.replace(jumps=HARD_START.jumps | {start: end})) - mean
        assert_within_bound(found["effect"][start, end], exact, found.attrs["error_bound"])


def test_without_decimals_an_effect_is_right_or_missing(monkeypatch):
    board = HARD_START.replace(jumps=HARD_START.jumps | {1: 2, 140: 0})
    exact = board.jump_stats()["effect"]
    monkeypatch.setattr(limits, "RATIONAL_STATES", limits.Limit(0, "states in fractions"))
    with pytest.warns(sl.MissingValueWarning, match="floats cannot resolve"):
        found = board.replace().jump_stats()
    known = found["effect"].dropna()
    assert 0 < len(known) < len(exact)
    assert (abs(known - exact[known.index]) <= found.attrs["error_bound"] * (abs(known) + 1)).all()


def test_short_jumps_on_a_long_board_keep_their_digits():
    near, far = (sl.Board(size, ladders={500: 507}).jump_stats() for size in (1_000, 8_000))
    assert far["effect"][500] == pytest.approx(near["effect"][500], abs=far.attrs["error_bound"])
    assert far.attrs["error_bound"] < 1e-8


def test_a_board_with_many_jumps_is_updated_a_block_at_a_time(monkeypatch):
    monkeypatch.setattr("snakesladders.markov.sensitivity.low_rank._CELLS_AT_ONCE", 100_000)
    board = sl.Board.from_jumps(scattered(2_500), 2_500)
    found = board.jump_stats()["effect"].iloc[::120]
    expected = [mean_turns(board) - mean_turns(without(board, start)) for start in found.index]
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_a_ladder_can_lengthen_the_game_and_a_snake_can_shorten_it():
    effects = sl.Board.classic(overshoot="exact").jump_effects()
    assert effects.index.names == ["start", "end"]
    assert effects.dtypes.to_dict() == {"mean_turns": float, "effect": float}
    assert len(effects) == 80 * 100
    assert effects.loc[[(79, 81), (29, 27)], "mean_turns"].round(2).tolist() == [41.95, 38.05]
    np.testing.assert_allclose(effects["mean_turns"] - effects["effect"], 39.225122308234960)


@pytest.mark.parametrize("sixes", [8, 20, 40])
def test_no_digit_is_lost_on_a_very_long_game(sixes):
    board = needs_sixes(sixes)
    means = board.jump_effects()["mean_turns"]
    assert means[6, board.size] == pytest.approx(6, rel=1e-12)
    assert means[6, 18] == pytest.approx(6 * (6 ** (sixes - 2) - 1) / 5, rel=1e-12)
    assert means[12, 6] == np.inf
    assert_sample_is_right(board, 8)


def test_a_narrow_escape_is_not_taken_for_a_trap():
    board = sl.Board(4, die={1: 10**30, 2: 1})
    assert board.jump_effects().loc[(2, 1), "mean_turns"] == pytest.approx(1e30, rel=1e-9)


def test_the_snake_that_completes_a_wall_makes_the_mean_infinite():
    means = sl.Board(30, snakes={11: 1, 12: 2, 13: 3, 14: 4, 15: 5}).jump_effects()["mean_turns"]
    walls = [(10, end) for end in range(10)] + [(16, end) for end in range(10)]
    assert means.index[np.isinf(means)].tolist() == sorted([*walls, (16, 10)])


def test_a_jump_can_mend_a_trap():
    with pytest.warns(sl.MissingValueWarning, match="infinite both with and without"):
        effects = TRAPPING.jump_effects()
    assert effects.loc[(2, 8)].tolist() == [1.75, -np.inf]
    assert effects.loc[(7, 8), "mean_turns"] == np.inf
    assert np.isnan(effects.loc[(7, 8), "effect"])


def test_a_jump_that_closes_a_chained_cycle_is_not_listed():
    board = sl.Board(12, ladders={3: 6, 6: 9}, rules=sl.HouseRules(chain_jumps=True))
    assert set(range(13)) - set(board.jump_effects().loc[9].index) == {3, 6, 9}


def test_a_board_with_no_free_square_gives_no_rows():
    assert sl.Board(1).jump_effects().empty
    assert sl.Board(2, ladders={1: 2}).jump_effects().empty


def test_a_mean_beyond_a_float_is_not_called_infinite():
    with pytest.raises(sl.AccuracyError, match="is finite, but"):
        sl.Board(6, die={1: 10**200, 2: 1}, snakes={2: 0}).jump_effects()


@pytest.mark.parametrize(
    "board", [sl.Board(2_001), sl.Board(300, die=sl.Choice({"d4": 4, "d6": 6}))], ids=str
)
def test_too_large_a_board_is_refused(board):
    with pytest.raises(sl.LimitError, match=r"past the limit.*replace\(\)"):
        board.jump_effects()


def slope(board, face, name=None):
    """By a difference in fractions, over so small a step that it is exact as a float."""
    step, dice = Fraction(1, 10**60), board.die
    die = dice if name is None else dice.dice[dice.options.index(name)]
    weights = dict(zip(die.faces, die.probabilities, strict=True))
    loaded = sl.Die.weighted(weights | {face: weights[face] + step})
    if name is not None:
        loaded = sl.Choice(dict(zip(dice.options, dice.dice, strict=True)) | {name: loaded})
    return (exact_mean(board.replace(die=loaded)) - exact_mean(board)) / step


@settings(max_examples=settings().max_examples // 2)
@given(any_boards(largest=6))
def test_a_gradient_is_the_slope_of_the_exact_mean(board):
    assume(board.rules.roll_again_on != "doubles" and mean_turns(board) < np.inf)
    found = board.die_effects()
    labels = [label[::-1] if isinstance(label, tuple) else [label] for label in found.index]
    slopes = [float(slope(board, *label)) for label in labels]
    np.testing.assert_allclose(found["gradient"], slopes, rtol=1e-9, atol=1e-9)


def test_a_gradient_keeps_its_digits_on_a_very_long_game():
    board = needs_sixes(25)
    found = board.die_effects()
    for face in 1, 6:
        assert_within_bound(found["gradient"][face], slope(board, face), found.attrs["error_bound"])


def test_loading_a_total_that_is_a_spent_double_costs_no_turn():
    rules = sl.HouseRules(roll_again_on="doubles", enter_on=4)
    found = sl.Board(4, die=sl.Die.fair(3, count=2), rules=rules).die_effects()
    # The mean is 1 + (p3 + p5) / p4, since a 2 or a 6 is a double and costs nothing.
    assert found["gradient"].tolist() == pytest.approx([0, 3, -4, 3, 0])
    assert found["probability"].tolist() == pytest.approx([1 / 9, 2 / 9, 3 / 9, 2 / 9, 1 / 9])


def test_an_infinite_mean_has_no_gradient():
    with pytest.warns(sl.MissingValueWarning, match="the mean is infinite"):
        assert TRAPPING.die_effects()["gradient"].isna().all()


@both_infinite
@settings(max_examples=settings().max_examples // 4)
@given(boards(largest=6, special=True), st.data())
def test_the_error_bound_holds_with_a_wildly_loaded_die(board, data):
    assume(board.rules.roll_again_on != "doubles")
    weights = {face: 10 ** data.draw(st.integers(0, 12)) for face in board.die.faces}
    board = board.replace(die=sl.Die.weighted(weights))
    found, mean = board.jump_effects(), exact_mean(board)
    bound, known = found.attrs["error_bound"], found[np.isfinite(found["effect"])]
    for (start, end), new_mean, effect in known.iloc[::3].itertuples():
        with suppress(EndlessError):
            exact = exact_mean(board.replace(jumps=board.jumps | {start: end}))
            assert_within_bound(new_mean, exact, bound)
            assert_within_bound(effect, exact - mean, bound)
