"""Best play, against every strategy that the rule book can enumerate."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import rulebook
from boards import MEETING_RULES, boards, needs_sixes, scattered
from hypothesis import assume, given, reject, settings
from numpy.testing import assert_allclose

import snakesladders as sl
from snakesladders import limits

D4_OR_D6 = sl.Board.classic(overshoot="exact", die=sl.Choice({"d4": 4, "d6": 6}))
OPTIONAL = sl.HouseRules(optional_ladders=True)


def best_options(board, **query):
    rows = board.best_play(2 if "opponent" in query else 1).query("best")
    for name, value in query.items():
        rows = rows[rows[name] == value]
    return rows["option"].tolist()


def every_strategy(board):
    """Each function of the square and the options, as a board."""
    questions = []
    board.replace(strategy=lambda *question: questions.append(question) or question[1][0])
    questions = list(dict.fromkeys(questions))
    assume(1 < np.prod([len(options) for _, options in questions]) <= 32)
    for answers in itertools.product(*(options for _, options in questions)):
        table = dict(zip(questions, answers, strict=True))
        yield board.replace(strategy=lambda *question, table=table: table[question])


@settings(max_examples=settings().max_examples // 2)
@given(boards(largest=5, choices=True))
def test_no_enumerated_strategy_is_faster_or_likelier_to_finish(board):
    others = [each.expected_turns() for each in every_strategy(board)]
    ours = board.replace(strategy="fastest").expected_turns()
    fewest = np.min([other["mean_turns"] for other in others], axis=0)
    likeliest = np.max([other["finish_probability"] for other in others], axis=0)
    assert (ours["mean_turns"] <= fewest * (1 + 1e-12)).all()
    assert (ours["finish_probability"] >= likeliest * (1 - 1e-12)).all()


def by_die_and_throw(moves):
    """For each die and each of its throws, the moves among which the player chooses."""
    dice = {}
    for move in moves:
        die = [taken for _, options, taken in move.choices if isinstance(taken, str)]
        is_choice = len(move.choices) > len(die)
        throws = dice.setdefault(tuple(die), {})
        key = (move.roll, move.double, move.choices[-1][0]) if is_choice else len(throws)
        throws.setdefault(key, []).append(move)
    return [list(throws.values()) for throws in dice.values()]


def positions_from(board, starts):
    found = {}
    queue = [rulebook.opening(board, starts)]
    for position in queue:
        if position not in found and not rulebook.finished(board, position):
            found[position] = [
                move._replace(chance=float(move.chance))
                for move in rulebook.every_move(board, position)
            ]
            queue += [move.after for move in found[position]]
    return found


def settled(moves_from, worth, best):
    """Value iteration from zero, on the rule book's positions."""
    values = dict.fromkeys(moves_from, 0.0)
    if len(values) >= 150:
        reject()
    choices = [(at, best(at), by_die_and_throw(moves_from[at])) for at in reversed(moves_from)]
    for _ in range(150):
        before = dict(values)
        for position, pick, dice in choices:
            values[position] = pick(
                sum(pick([move.chance * worth(move, values) for move in throw]) for throw in die)
                for die in dice
            )
        if max(abs(values[each] - before[each]) for each in values) < 1e-11:
            return next(iter(values.values()))
    return reject()


@given(boards(largest=8, choices=True))
def test_the_fastest_mean_is_the_rulebooks_even_where_the_piece_remembers(board):
    board = board.replace(strategy="fastest")
    mean = board.expected_turns()["mean_turns"][board.start]
    assume(mean < 12)
    expected = settled(
        positions_from(board, [board.start]),
        lambda move, values: move.ends_turn + values.get(move.after, 0),
        lambda _: min,
    )
    assert mean == pytest.approx(expected, rel=1e-8)
    exact = board.expected_turns(rational=True)["mean_turns"][board.start]
    assert float(exact) == pytest.approx(mean, rel=1e-12)


@settings(max_examples=settings().max_examples // 2)
@given(boards(largest=5, choices=True))
def test_playing_to_win_gives_the_value_of_the_rulebooks_game(board):
    board = board.replace(strategy="to_win")
    assume(board.expected_turns()["mean_turns"].max() < 12)
    positions = positions_from(board, [board.start] * 2)

    def assured(seat):
        def worth(move, values):
            return values.get(move.after, rulebook.finished(board, move.after) == [seat + 1])

        return settled(positions, worth, lambda position: max if position.seat == seat else min)

    expected = [assured(0), assured(1)]
    assume(sum(expected) > 1 - 1e-9)  # Otherwise one can keep the game from ending.
    assert_allclose(board.win_probabilities()["probability"], expected, atol=1e-8)


@pytest.mark.parametrize("rule", MEETING_RULES, ids=str)
def test_neither_player_can_do_better_in_a_game_that_may_never_end(rule):
    board = sl.Board(
        8,
        ladders={2: 6},
        squares={1: sl.Safe(), 3: sl.Prison(), 4: sl.Choice([4, 2, 5]), 7: sl.Prison()},
        die=sl.Choice({"d2": 2, "d4": 4}),
        rules=sl.HouseRules(roll_again_after="ladder", **rule),
        strategy="to_win",
    )
    best = board.best_play(2).query("best")
    told_apart = "from_square" in best
    taken = {
        (row.square, row.opponent, row.from_square if told_apart else None, row.option)
        for row in best.itertuples()
    }

    def is_as_told(position, move):
        other, left = position.pieces[1 - position.seat].square, move.from_square
        return all(
            (square, other, left if told_apart else None, option) in taken
            for square, _, option in move.choices
        )

    def best_reply(seat):
        def worth(move, values):
            return values.get(move.after, rulebook.finished(board, move.after) == [seat + 1])

        open_moves = {
            position: [
                each for each in moves if position.seat == seat or is_as_told(position, each)
            ]
            for position, moves in positions.items()
        }
        return settled(open_moves, worth, lambda _: max)

    positions, found = positions_from(board, [0, 0]), board.win_probabilities()["probability"]
    assert found.sum() < 0.99
    assert_allclose(found, [best_reply(0), best_reply(1)], atol=1e-9)


def test_under_swap_a_landing_depends_on_the_square_left():
    board = sl.Board(12, squares={7: sl.Choice([8, 10])}, rules=sl.HouseRules(swap=True))
    rows = board.best_play(2).query("opponent == 10 and option == 10")
    assert rows["from_square"].tolist() == [1, 2, 3, 4, 5, 6]
    assert rows["win_probability"].iloc[0] > rows["win_probability"].iloc[-1]
    assert len(board.best_play()) == 2


@pytest.mark.parametrize("dice", [{"step": 1, "d6": 6}, {"d6": 6, "step": 1}], ids=str)
def test_a_stalemate_is_refused_with_a_cure_that_works(dice):
    """Each steps to the ladder and captures the other, and whoever stops is behind."""
    capture, d6 = sl.HouseRules(capture=True), list(dice).index("d6")
    board = sl.Board(20, ladders={1: 12}, die=sl.Choice(dice), rules=capture, strategy="to_win")
    with pytest.raises(sl.AccuracyError, match=rf"square 0 and the other on 12.*options\[{d6}\]"):
        board.win_probabilities()
    cured = board.replace(strategy=lambda square, options: options[d6])
    assert cured.win_probabilities()["probability"].sum() == pytest.approx(1)


@given(boards(largest=8, choices=True))
def test_each_decision_has_one_best_option_and_none_better(board):
    table = board.best_play()
    assume(len(table))
    values = ["option", "mean_turns", "finish_probability", "best"]
    keys = [name for name in table if name not in values]
    decisions = table.groupby(keys, observed=True)
    assert not table.duplicated([*keys, "option"]).any()
    assert (decisions["best"].sum() == 1).all()
    least = decisions["mean_turns"].transform("min")
    assert (table["mean_turns"] <= least * (1 + 1e-12))[table["best"]].all()


def test_a_dies_row_counts_its_turn_and_a_landings_row_does_not():
    best = D4_OR_D6.best_play().query("best").set_index("square")["mean_turns"]
    assert_allclose(best, D4_OR_D6.expected_turns()["mean_turns"][:100], rtol=1e-13)
    board = sl.Board.classic(overshoot="exact", rules=OPTIONAL)
    board = board.replace(jumps=board.jumps | {79: 81})
    rows = board.best_play().query("square == 79")
    assert rows[["option", "best"]].to_numpy().tolist() == [[81, False], [79, True]]
    assert_allclose(rows["mean_turns"], board.expected_turns()["mean_turns"][[81, 79]])


def test_efrons_dice_take_245_24ths_of_a_turn():
    dice = {"blue": {3: 1}, "black": {4: 4, 0: 2}, "red": {6: 2, 2: 4}, "green": {5: 1, 1: 1}}
    board = sl.Board.preset("classic-48", die=sl.Choice(dice))
    assert board.summary(rational=True)["mean_turns"].item() == Fraction(245, 24)


def test_a_quick_die_that_risks_a_trap_is_passed_over():
    dice = sl.Choice({"quick": {9: 99, 2: 1}, "slow": {3: 1}})
    board = sl.Board(9, die=dice, squares={2: sl.Hold(until=9)}, snakes={8: 2}, overshoot="exact")
    assert board.summary()["mean_turns"].item() == 3
    quick = board.best_play().iloc[0]
    assert quick[["mean_turns", "best"]].tolist() == [np.inf, False]
    assert quick["finish_probability"] == pytest.approx(0.99)


def test_where_no_play_is_sure_the_best_chance_is_taken_and_not_stalled_for():
    dice = sl.Choice({"stall": {0: 1}, "poor": {1: 3, 2: 1}, "fair": {1: 1, 2: 1}})
    board = sl.Board(2, die=dice, move=lambda square, roll, size: 1 if square == 1 else None)
    assert best_options(board, square=0) == ["fair"]
    assert board.summary(rational=True)["finish_probability"].item() == Fraction(1, 2)


def test_a_tie_goes_to_the_first_option_and_a_ladder_is_climbed():
    twins = sl.Board.classic(die=sl.Choice({"red": 6, "blue": sl.Die.weighted([0.1] * 6)}))
    assert set(best_options(twins)) == {"red"}
    assert best_options(sl.Board(9, die={1: 1, 9: 1}, rules=OPTIONAL, ladders={1: 2})) == [2]
    assert best_options(sl.Board(4, die={3: 1}, squares={3: sl.Choice([1, 2, 3])})) == [1]


@pytest.mark.parametrize("first", ["d6", "loaded"])
def test_best_play_is_right_where_the_mean_is_1e19(first):
    """Floats see no difference between the dice on the first squares; each one matters."""
    dice = {"d6": 6, "loaded": [1, 1, 1, 1, 1, 1.1]}
    board = needs_sixes(25).replace(die=sl.Choice({first: dice[first]} | dice))
    assert set(best_options(board)[:144:6]) == {"loaded"}
    six = Fraction(11, 61)
    mean = (six**-25 - 1) / (1 - six)
    assert board.expected_turns()["mean_turns"][0] == pytest.approx(float(mean), rel=1e-12)
    assert board.expected_turns(rational=True)["mean_turns"][0] == mean
    assert board.best_play().attrs["error_bound"] < 1e-9


def test_best_play_that_floats_cannot_find_is_refused(monkeypatch):
    board = needs_sixes(25).replace(die=sl.Choice({"d6": 6, "loaded": [1, 1, 1, 1, 1, 1.1]}))
    with pytest.raises(sl.AccuracyError, match="strategy='fastest'"):
        board.best_play(2)
    monkeypatch.setattr(limits, "RATIONAL_STATES", limits.Limit(10, "states"))
    with pytest.raises(sl.AccuracyError, match="give a strategy function"):
        board.best_play()


@pytest.mark.parametrize("span", [15, None])
def test_a_large_board_meets_bellmans_equation(span):
    size, jumps = 20_000, scattered(20_000, span)
    board = sl.Board.from_jumps(jumps, size, die=sl.Choice({"d3": 3, "d6": 6}), overshoot="exact")
    mean = board.expected_turns()["mean_turns"].to_numpy()
    by_die = [1 + board.replace(die=sides).transition_matrix() @ mean for sides in (3, 6)]
    assert_allclose(np.minimum(*by_die)[:-1], mean[:-1], rtol=1e-9)


def test_a_player_who_is_behind_gambles():
    dice = sl.Choice({"steady": {3: 1}, "wild": {0: 2, 6: 1}})
    board = sl.Board(12, die=dice, strategy="to_win")
    assert set(best_options(board, square=0)) == {"steady"}
    assert best_options(board, square=0, opponent=0) == ["steady"]
    assert best_options(board, square=0, opponent=6) == ["wild"]
    assert board.summary().equals(board.replace(strategy="fastest").summary())
    behind = {"starts": [0, 6], "rational": True}
    assert board.exact_distribution(2, **behind)["pmf"].tolist() == [0, 1]
    assert board.win_probabilities(starts=[0, 6]).loc[1, "probability"] == pytest.approx(1 / 9)


def test_more_than_two_cannot_play_to_win():
    with pytest.raises(sl.BoardError, match="two players, not 3"):
        D4_OR_D6.replace(strategy="to_win").summary(players=3)
    with pytest.raises(sl.BoardError, match="one player or two, not 3"):
        D4_OR_D6.best_play(3)


def test_a_function_is_followed_and_has_no_bearing_on_best_play():
    novice = D4_OR_D6.replace(strategy=lambda square, options: "d6")
    assert_allclose(novice.summary(), D4_OR_D6.replace(die=6).summary(), rtol=1e-12)
    assert novice.best_play().equals(D4_OR_D6.best_play())


def test_a_prisoner_chooses_a_die_only_in_company():
    board = sl.Board(6, die=sl.Choice({"d2": 2, "d4": 4}), squares={3: sl.Prison()})
    assert 3 not in board.best_play()["square"].tolist()
    assert board.best_play(2).query("square == 3")["opponent"].tolist() == [3, 3]


def test_a_board_with_no_choice_has_no_decision():
    assert sl.Board.classic().best_play().empty
    assert list(sl.Board(9).best_play(2))[:2] == ["square", "opponent"]


def test_several_players_plan_as_if_a_prison_only_ended_the_turn():
    board = sl.Board.classic(squares={99: sl.Prison()}, optional_ladders=True)
    climbing = board.replace(strategy=lambda square, options: options[0])
    rounds = board.summary(players=2)["mean_turns"].item()
    assert rounds == pytest.approx(27.579, abs=5e-4)
    assert rounds == pytest.approx(climbing.summary(players=2)["mean_turns"].item())
    assert board.simulate(50, seed=1, players=2).equals(climbing.simulate(50, seed=1, players=2))
