"""The move table, cell by cell, against the rule book."""

from collections import Counter
from fractions import Fraction

import rulebook
from boards import any_boards
from hypothesis import given, settings

from snakesladders import Prison
from snakesladders.board import engines_of
from snakesladders.model.piece.move_table import Event


def position_of(board, table, state):
    square, shields, owes, streak, began_on = (int(column[state]) for column in table.states)
    remembered = began_on if board.rules.streak_penalty == "cancel" else None
    return rulebook.Position((rulebook.Piece(square, shields, owes),), 0, streak, remembered)


def essence(board, position):
    """A position without what the rule book remembers for no reason."""
    [piece] = position.pieces
    matters = board.rules.streak_penalty == "cancel" and position.began_on is not None
    return piece, position.streak, position.began_on if matters else piece.square


def rows_for_shared_prisons(table):
    if table.meetings is None:
        return set()
    return {row for state, row in enumerate(table.meetings.in_company) if row != state}


@settings(max_examples=4 * settings().max_examples)
@given(any_boards(10))
def test_each_state_has_the_rulebooks_moves_with_their_exact_chances(board):
    table = engines_of(board).table
    positions = [position_of(board, table, state) for state in range(len(table.square))]
    in_company = rows_for_shared_prisons(table)
    alone = [position for state, position in enumerate(positions) if state not in in_company]
    assert len({essence(board, position) for position in alone}) == len(alone)
    moves, rolled, played = table.moves, table.moves.rolled, table.moves.played
    for state, position in enumerate(positions):
        # A turn can go on in a prison only if another piece is there, and this one is alone.
        in_prison = isinstance(board.squares.get(position.pieces[0].square), Prison)
        if state in in_company or (in_prison and state >= table.turn_states):
            continue
        if state == table.goal:
            assert (moves.next_state[state] == state).all()
            continue
        expected, found = Counter(), Counter()
        for move in rulebook.moves(board, position):
            ladders = sum(end > start for start, end in move.jumps)
            counts = move.ends_turn, ladders, len(move.jumps) - ladders
            throw = move.roll, move.double, move.landed, move.sent_to
            expected[essence(board, move.after), throw, move.played, counts] += move.chance
        for outcome, weight in enumerate(table.weights):
            cell = moves._make(column[state, outcome].item() for column in moves)
            assert cell.ends_turn <= (cell.next_state < table.turn_states)
            face = (cell.roll, cell.double) if rolled[state, outcome] else (None, False)
            sent_to = cell.sent_to if cell.event & (Event.CHANCE | Event.CHOICE) else None
            throw = *face, cell.landed, sent_to
            counts = cell.ends_turn, cell.ladders, cell.snakes
            after = essence(board, positions[cell.next_state])
            chance = Fraction(weight, sum(table.weights))
            found[after, throw, played[state, outcome], counts] += chance
        assert found == expected, position


@given(any_boards(10))
def test_the_shield_events_account_for_every_change_in_shields(board):
    table = engines_of(board).table
    moves, shields = table.moves, table.states.shields
    gained, used = (~moves.without(event) for event in (Event.SHIELD_GAINED, Event.SHIELD_USED))
    change = shields[moves.next_state] - shields[:, None]
    assert (change == gained * 1 - used)[moves.next_state != table.goal].all()
