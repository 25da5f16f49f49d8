"""Per-square answers and matrices under every rule, held to the rule book."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import rulebook
from boards import TRAPPING, any_boards, boards, needs_sixes, option_by_square
from hypothesis import assume, given
from numpy.testing import assert_allclose
from rulebook import Piece, Position

import snakesladders as sl


def pieces_of(board):
    return [Piece(*row) for row in board.states().itertuples(index=False)]


def one_turn(board):
    """The rule book's chances from each of the board's states to each."""
    pieces, known = pieces_of(board), {}
    matrix = np.zeros((len(pieces), len(pieces)))
    for row, piece in zip(matrix, pieces, strict=True):
        for after, chance in rulebook.one_go(board, {Position((piece,)): 1.0}, known).items():
            row[pieces.index(after.pieces[0])] += chance
    return matrix


def every_position(board, opening):
    """The moves from each position of one player's game that is not over."""
    moves, waiting = {}, [opening]
    while waiting:
        position = waiting.pop()
        if position not in moves and not rulebook.finished(board, position):
            moves[position] = rulebook.moves(board, position)
            waiting += [move.after for move in moves[position]]
    return moves


def flows(board, stops=lambda move: False):
    """Each move, and how often it is made within 2**40 moves, in a game that also `stops`."""
    moves = every_position(board, rulebook.opening(board, [board.start]))
    number = {position: at for at, position in enumerate(moves)}
    power, made = np.zeros((len(moves), len(moves))), np.eye(len(moves))[0]
    for position, options in moves.items():
        for move in options:
            if move.after in moves and not stops(move):
                power[number[position], number[move.after]] += move.chance
    for _ in range(40):
        made, power = made + made @ power, power @ power
    return [(move, made[number[at]] * move.chance) for at in moves for move in moves[at]]


@given(any_boards(10))
def test_turns_take_a_piece_where_the_rule_book_does(board):
    turn, squares = one_turn(board), board.states()["square"]
    assert_allclose(board.transition_matrix().toarray(), turn, atol=1e-14)
    three = np.linalg.matrix_power(turn, 3)
    assert_allclose(board.transition_matrix(3).toarray(), three, atol=1e-14)
    by_square = np.bincount(squares, three[board.start])
    assert_allclose(board.position_distribution(3).loc[3], by_square, atol=1e-14)
    can_finish = np.linalg.matrix_power(turn > 0, len(turn))[:, rulebook.goal(board)]
    assert board.traps().index.tolist() == np.flatnonzero(~can_finish[: board.size + 1]).tolist()


@pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")
@given(any_boards(10))
def test_visits_landings_and_uses_are_the_rule_books(board):
    mean = board.expected_turns()["mean_turns"][board.start]
    assume(mean < 1e4)
    visits, landings, uses = Counter([board.start]), Counter(), Counter()
    for move, flow in flows(board):
        visits[move.to_square] += flow * (move.ends_turn and move.to_square != rulebook.goal(board))
        landings[move.landed] += flow * move.played
        uses.update({start: flow * move.jumps.count((start, end)) for start, end in move.jumps})
    expected = [[visits[square], landings[square]] for square in range(board.size + 1)]
    assert_allclose(board.expected_visits(), expected, rtol=1e-9)
    assert mean == pytest.approx(visits.total(), rel=1e-9)
    assert_allclose(board.jump_stats()["mean_uses"], [uses[at] for at in board.jumps], rtol=1e-9)


@pytest.mark.parametrize("on", ["rest", "either"])
@given(any_boards(10))
def test_reach_probability_is_the_rule_books(on, board):
    target, avoid = board.size - 1, board.size // 2 + 2
    assume(len({board.start, target, avoid}) == 3 and avoid <= board.size)

    def first_met(move):
        passed = [move.landed] * move.played + [end for _, end in move.jumps]
        touched = [*passed, move.to_square] if on == "either" else [move.to_square]
        return next((square for square in touched if square in (target, avoid)), None)

    made = flows(board, lambda move: first_met(move) is not None)
    expected = sum(flow for move, flow in made if first_met(move) == target)
    found = board.reach_probability(target, avoid=avoid, on=on)["probability"][board.start]
    assert found == pytest.approx(expected, rel=1e-9)


def test_a_snakes_head_counts_unless_only_resting_is_asked_about():
    found = sl.Board.classic().reach_probability(100, avoid=[87])["probability"][0]
    assert found == pytest.approx(0.6795364178, abs=1e-10)
    board = sl.Board.classic(overshoot="exact")
    assert board.reach_probability(87, on="rest")["probability"][0] == 0
    unbitten = board.reach_probability(100, avoid=board.snakes)["probability"][0]
    assert unbitten == pytest.approx(board.count_distribution("snakes")["pmf"][0], rel=1e-12)
    shielded = board.replace(rules=sl.HouseRules(shields=1))
    assert shielded.reach_probability(87, on="rest")["probability"][0] > 0


def test_squares_are_read_no_further_than_the_first_fault():
    for endless in range(10**10), itertools.count():
        with pytest.raises(ValueError, match="target has 101"):
            sl.Board.classic().reach_probability(endless)
    with pytest.raises(ValueError, match="on is 'land'; give 'either' or 'rest'"):
        sl.Board.classic().reach_probability(5, on="land")


@given(boards(10, special=True) | boards(10, choices=True))
def test_a_roll_and_then_a_jump_is_one_move(board):
    kept = {"chain_jumps", "shields", "optional_ladders"}
    board = board.replace(rules=sl.HouseRules(**{key: getattr(board.rules, key) for key in kept}))
    roll, jump = board.roll_matrix().toarray(), board.jump_matrix().toarray()
    for square in range(board.size + 1):
        moves = rulebook.moves(board, rulebook.opening(board, [square]))
        landed, rests = np.zeros((2, board.size + 1))
        for move in moves:
            landed[move.landed] += move.chance
            rests[move.to_square] += move.chance
        assert_allclose(roll[square], landed, atol=1e-15)
        if all(move.played for move in moves):
            assert_allclose(roll[square] @ jump, rests, atol=1e-15)


def test_the_two_halves_of_a_turn_follow_best_play():
    rules = sl.HouseRules(optional_ladders=True)
    board = sl.Board.classic(die=sl.Choice({"d4": 4, "d6": 6}), rules=rules)
    board = board.replace(jumps=board.jumps | {79: 81})
    product = board.roll_matrix() @ board.jump_matrix()
    assert_allclose(product.toarray(), board.transition_matrix().toarray(), atol=1e-15)
    assert board.jump_matrix()[79, 79] == 1
    assert (board.replace(strategy=option_by_square).roll_matrix() != board.roll_matrix()).nnz


@given(any_boards(8))
def test_q_is_a_turn_and_n_is_the_sum_of_its_powers(board):
    turn, labels = one_turn(board), board.states()
    begun = np.linalg.matrix_power((turn > 0) | np.eye(len(turn), dtype=bool), len(turn))
    kept = labels[begun[board.start] & (labels.index != rulebook.goal(board))]
    kept = kept.sort_values(list(labels))
    transient, fundamental = board.transient_matrix(), board.fundamental_matrix()
    assert transient.index.equals(kept.set_index(transient.index.names).index)
    assert transient.index.is_unique
    assert fundamental.columns.equals(transient.index)
    assert_allclose(transient, turn[np.ix_(kept.index, kept.index)], atol=1e-14)

    exact, visits = board.transient_matrix(rational=True), board.fundamental_matrix(rational=True)
    assert_allclose(fundamental, visits.astype(float), rtol=1e-12)
    finite = np.isfinite(fundamental).all().to_numpy()
    identity, visits = np.eye(len(kept), dtype=int)[:, finite], visits.to_numpy()[:, finite]
    assert (visits == identity + exact.to_numpy() @ visits).all()
    assert all(type(entry) is Fraction for entry in [*exact.to_numpy().flat, *visits.flat])


def test_n_is_infinite_only_where_a_trap_is_circled():
    inf = np.inf
    assert TRAPPING.fundamental_matrix().to_dict("split") == {
        "index": [0, 2, 3, 6, 7],
        "columns": [0, 2, 3, 6, 7],
        "data": [
            [1, inf, inf, 0.5, 0.25],
            [0, inf, inf, 0, 0],
            [0, inf, inf, 0, 0],
            [0, 0, 0, 1, 0.5],
            [0, 0, 0, 0, 1],
        ],
    }


def test_n_keeps_its_digits_where_inverting_would_lose_them_all():
    assert needs_sixes(25).fundamental_matrix().loc[0, 0] == pytest.approx(6.0**25, rel=1e-12)


def test_the_labels_gain_a_level_only_for_what_a_piece_remembers():
    plain = sl.Board(6, die=2, snakes={4: 1})
    waiting = plain.replace(squares={2: sl.MissTurn()})
    both = waiting.replace(rules=sl.HouseRules(shields=1))
    assert [board.transient_matrix().index.names for board in (plain, waiting, both)] == [
        ["square"],
        ["square", "turns_owed"],
        ["square", "shields", "turns_owed"],
    ]
    assert waiting.transient_matrix().loc[(2, 1), (2, 0)] == 1


def test_too_large_a_dense_matrix_is_refused():
    with pytest.raises(sl.LimitError, match=r"transition_matrix\(\)"):
        sl.Board(10_000).fundamental_matrix()
    with pytest.raises(sl.LimitError, match="rational=False"):
        sl.Board(1_000).fundamental_matrix(rational=True)


def test_reach_probability_in_fractions():
    found = sl.Board(4, die=2, snakes={3: 1}).reach_probability(4, avoid=3, rational=True)
    assert found["probability"].tolist() == [Fraction(3, 8), Fraction(1, 4), Fraction(1, 2), 0, 1]
    assert {type(each) for each in found["probability"]} == {Fraction}


@pytest.mark.parametrize(
    ("preset", "rolls"),
    [
        ("classic", [1, 6, 6, 1, 4, 6, 3]),
        ("reddit", [3, 6, 2, 6, 6, 6, 3]),
        ("hi-ho-cherry-o", [4, 4, 2]),
    ],
)
def test_of_equally_short_games_the_one_that_is_farthest_ahead_is_given(preset, rolls):
    assert sl.Board.preset(preset).shortest_game()["roll"].tolist() == rolls
