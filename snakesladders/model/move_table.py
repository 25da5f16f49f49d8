"""The move table: every rule, evaluated once for every state and face.

A *state* is a square, plus whatever a rule must remember inside a turn. States ``0..size`` are the
squares themselves, with nothing to remember, and every turn begins and ends on one of them. The
engines read this table and know no rule by name.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import limits
from .._util.array_types import Ints, Mask
from .._util.blockwise import looked_up
from ..errors import BoardError
from ..rules.die import Die
from ..rules.house import HouseRules
from ..rules.jumps import Jumps
from ..rules.overshoot import OvershootRule, landing_squares

_SHRINK = "use fewer squares, fewer faces or a lower streak_limit"


class Moves(NamedTuple):
    """What each roll does: a row per state, a column per face."""

    landed: Ints
    """The square reached before any jump. A roll that is not played lands where it stands."""
    next_state: Ints
    ends_turn: Mask
    ladders: Ints
    snakes: Ints


class Rides(NamedTuple):
    """For each square, where a piece that lands there comes to rest, and by how many jumps."""

    end: Ints
    ladders: Ints
    snakes: Ints


@dataclass(frozen=True, eq=False)
class MoveTable:
    """A game as the engines see it. The last square leads only to itself."""

    size: int
    start: int
    die: Die
    square: Ints
    """The square of each state."""
    moves: Moves
    captured_to: int | None
    """Where a piece goes when another comes to rest on it; None if pieces share squares."""

    @property
    def goal(self) -> int:
        """The state that wins."""
        return self.size

    @property
    def weights(self) -> tuple[int, ...]:
        """The exact weight of each column."""
        return self.die.weights


def build_table(
    size: int, jumps: Jumps, die: Die, overshoot: OvershootRule, start: int, rules: HouseRules
) -> MoveTable:
    """Evaluate the rules of a checked board."""
    # Each length of streak needs about a state for each square.
    layers = rules.streak_limit or 1
    limits.MOVES.check((size + 1) * layers * len(die.faces), "this board", _SHRINK)
    landed = landings(size, die, overshoot)
    end, ladders, snakes = (
        looked_up(ride, landed) for ride in rides(size, jumps, rules.chain_jumps)
    )
    if rules.enter_on:
        spent = start, ~_among(die, rules.enter_on)
        landed[spent] = end[spent] = start
        ladders[spent] = snakes[spent] = 0
    again = _among(die, rules.roll_again_on)
    ends_turn = ~again | (end == size) if again.any() else np.ones(end.shape, dtype=bool)

    square: Ints = np.arange(size + 1, dtype=np.int32)
    moves = Moves(landed, end, ends_turn, ladders, snakes)
    if rules.streak_limit:
        square, moves = _count_streaks(
            moves, again, start, rules.streak_limit, rules.streak_penalty
        )
    return MoveTable(size, start, die, square, moves, start if rules.capture else None)


def landings(size: int, die: Die, overshoot: OvershootRule) -> Ints:
    """The square that each face reaches from each square, before any jump."""
    faces = np.array(die.faces, dtype=np.int32)
    landed = np.arange(size + 1, dtype=np.int32)[:, None] + faces
    first = max(0, size - die.faces[-1])
    row, face = np.nonzero(landed[first:size] > size)
    landed[first + row, face] = landing_squares(overshoot, first + row, faces[face], size)
    landed[size] = size
    return landed


def rides(size: int, jumps: Jumps, chained: bool) -> Rides:
    """Follow the jump on each square, and if `chained` those that it leads to."""
    end = np.arange(size + 1, dtype=np.int32)
    ladders, snakes = np.zeros((2, size + 1), dtype=np.int32 if chained else np.int8)
    starts = jumps.starts
    end[starts] = jumps.ends
    ladders[starts], snakes[starts] = jumps.ends > starts, jumps.ends < starts
    if not chained:
        return Rides(end, ladders, snakes)

    is_start = (ladders + snakes) > 0
    for _ in range(len(jumps).bit_length()):  # Each pass doubles the length followed.
        starts = starts[is_start[end[starts]]]
        onward = end[starts]
        ladders[starts] += ladders[onward]
        snakes[starts] += snakes[onward]
        end[starts] = end[onward]
    for endless in starts[is_start[end[starts]]][:1]:
        raise _cycle_error(jumps, int(end[endless]))
    return Rides(end, ladders, snakes)


def _cycle_error(jumps: Jumps, first: int) -> BoardError:
    cycle = [first, jumps[first]]
    while cycle[-1] != first and len(cycle) <= 20:
        cycle.append(jumps[cycle[-1]])
    shown = " -> ".join(map(str, cycle)) + ("" if cycle[-1] == first else " -> ...")
    return BoardError(
        f"chained jumps go round in a cycle, {shown}; remove one, or set chain_jumps=False"
    )


def _among(die: Die, faces: tuple[int, ...]) -> Mask:
    chosen = set(faces)
    return np.array([face in chosen for face in die.faces])


def _count_streaks(
    plain: Moves, again: Mask, start: int, limit: int, penalty: str
) -> tuple[Ints, Moves]:
    """Add a layer of states for each length of streak, remembering where the penalty leads."""
    size = len(plain.landed) - 1
    square: Ints = np.arange(size + 1)
    penalty_square = square if penalty == "cancel" else np.full_like(square, start)
    squares, layers, states = [], [], 0
    for streak in range(1, limit + 1):
        states += len(square)
        limits.MOVES.check(states * len(again), "this board", _SHRINK)
        layer = Moves._make(column[square] for column in plain)
        squares.append(square)
        layers.append(layer)
        if streak < limit:
            row, face = np.nonzero(~layer.ends_turn)
            memory = penalty_square[row] * (size + 1) + layer.next_state[row, face]
            memories, index = np.unique(memory, return_inverse=True)
            layer.next_state[row, face] = states + index
            penalty_square, square = np.divmod(memories, size + 1)

    unplayed = row, _ = np.nonzero(again & (square != size)[:, None])
    layer.landed[unplayed] = square[row]
    layer.next_state[unplayed] = (square if penalty == "forfeit" else penalty_square)[row]
    layer.ends_turn[unplayed] = True
    layer.ladders[unplayed] = layer.snakes[unplayed] = 0
    stacked = Moves._make(map(np.concatenate, zip(*layers, strict=True)))
    return np.concatenate(squares).astype(np.int32), stacked
