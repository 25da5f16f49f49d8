"""The move table, packed into the narrowest integers with which the kernel can play it.

An entry is a pair: the *code* of the next state, and the move's *marks*. From the lowest bit up,
the marks hold the goes ended, the rolls, two flags, the ladders and the snakes.

A table that fits 256 bytes is looked up in registers. Its rows overlap, and a state's code is the
place at which its row begins. In any other table the code is the state itself.
"""

from typing import Any, NamedTuple

import numpy as np

from .._util.array_types import Ints
from .dice import Dice
from .game import Game

_BYTE = 255  # The highest value of each type is no state's code, so the kernel can mean "nowhere".
_WIDEST_STRIDE = 256  # Columns.
_LARGEST_STRIDE = 1 << 19  # Entries. Past this, cache misses cost more than longer strides save.


class Fields(NamedTuple):
    """The lowest bit of each field of the marks but the first, which is the goes ended."""

    rolls: int
    rests: int
    """Set if the piece may capture."""
    may_stop: int
    """Set if the move ends a turn out of play, so that the game may be over."""
    ladders: int
    snakes: int


def fields_of(bits: int) -> Fields:
    """The layout of marks with so many bits. The kernel compiles this function in."""
    count = 1 if bits == 8 else 3
    ladders = 2 * count + 2
    return Fields(count, 2 * count, 2 * count + 1, ladders, (ladders + bits) // 2)


class Stride(NamedTuple):
    """A table in which one lookup plays so many moves, and how a word is cut up for it."""

    table: Ints
    columns: int
    groups_per_word: int
    lookups_per_group: int
    group_columns: Any
    """``columns ** lookups_per_group``, in the type of integer in which a group is cut up."""


class Capture(NamedTuple):
    """What the kernel needs to send pieces home."""

    applies: bool
    home: int
    homes: Ints
    """For each state, the codes of its square and of where a capture sends it."""
    movers_remember: bool
    """Whether some state is more than a square, so that `homes` is needed for the mover."""
    others_remember: bool
    """Whether a turn can end on such a state, so that it is needed for the others too."""


class Packed(NamedTuple):
    """A game as the kernel takes it, with codes for states."""

    longest: Stride
    single: Stride
    """A move to a lookup, as a game needs when it nears its last go."""
    starts: Ints
    goal: int
    until_last: bool
    last_go: int
    rows_per_other: int
    """If the moves depend on the other player's state, the rows for each such state; else 0."""
    capture: Capture
    out_of_play: Ints
    """`Game.out_of_play`; empty if only the first win or the last go can stop a game."""


def pack(game: Game, dice: Dice, games: int, shuffled: int) -> Packed:
    """Pack for a run of so many games, on a processor that shuffles so many bytes at once."""
    table, states = game.table, len(game.stuck)
    # One player can take several moves to a lookup instead, which only the widest shuffles beat.
    in_registers = shuffled >= (128 if game.players == 1 else 16)
    code = _byte_codes(game) if in_registers else None
    if code is None:
        code = np.arange(states, dtype=_lane_type(game))
    moves = _paired(code, code.take(game.moves.next_state), _marks(game, code.dtype))
    length = _stride_length(game, dice, games, code.dtype)

    out_of_play = np.zeros(int(code[-1]) + 1 if _may_stop(game) else 0, dtype=np.int32)
    if len(out_of_play):
        out_of_play[code] = game.out_of_play
    return Packed(
        _stride(_composed(moves, length), length, dice),
        _stride(moves, 1, dice),
        code[list(game.starts)],
        int(code[table.goal]),
        game.until_last,
        game.max_turns * game.players,
        states if table.replies else 0,
        _capture(game, code),
        out_of_play,
    )


def _capture(game: Game, code: Ints) -> Capture:
    table, states = game.table, np.arange(len(code) if game.captures else 1)
    sent_to = states if table.captured_to is None else table.captured_to.take(states, mode="clip")
    homes = _paired(code[states], code[table.square[states], None], code[sent_to, None])
    remember = (game.captures and n > table.size + 1 for n in (len(code), table.turn_states))
    return Capture(game.captures, int(code[table.start]), homes, *remember)


def _most_jumps(lane: Any) -> int:
    """The most ladders, or snakes, that marks of this type can count."""
    bits = np.iinfo(lane).bits
    return (1 << bits - fields_of(bits).snakes) - 1


def _lane_type(game: Game) -> Any:
    longest = max(game.moves.roll[..., 0].size, len(game.table.weights))
    for lane in np.uint16, np.uint32:
        if longest <= np.iinfo(lane).max and game.most_jumps <= _most_jumps(lane):
            return lane
    return np.uint64


def _byte_codes(game: Game) -> Ints | None:
    """Where each row begins, laid as far over the end of the one before as the two agree.

    Where a move depends only on the square landed on, that leaves about one entry for each square.
    Return None if the table does not fit.
    """
    shape = game.moves.roll.shape
    if game.table.replies or sum(shape) > _BYTE or game.most_jumps > _most_jumps(np.uint8):
        return None
    rows = game.moves.next_state.astype(np.int32) << 8 | _marks(game, np.uint8)
    step = np.full(len(rows), shape[1])
    for shift in range(shape[1] - 1, 0, -1):
        step[1:][(rows[:-1, shift:] == rows[1:, :-shift]).all(axis=1)] = shift
    return (step.cumsum() - shape[1]).astype(np.uint8) if step.sum() <= _BYTE else None


def _may_stop(game: Game) -> bool:
    return game.until_last or bool(game.stuck.any())


def _marks(game: Game, lane: Any) -> Ints:
    moves, goal, fields = game.moves, game.table.goal, fields_of(np.iinfo(lane).bits)
    parts = {fields.rolls: game.rolled, fields.ladders: moves.ladders, fields.snakes: moves.snakes}
    if game.captures:
        parts[fields.rests] = game.rests & (moves.next_state != goal)
    if _may_stop(game):
        labels = game.out_of_play if game.until_last else game.stuck
        parts[fields.may_stop] = moves.ends_turn & (labels != 0).take(moves.next_state)
    marks: Ints = moves.ends_turn.astype(lane)
    for bit, part in parts.items():
        marks |= np.left_shift(part, bit, dtype=lane, casting="unsafe")
    marks[..., goal, :] = game.players > 1  # A finished piece's go only passes to the next player.
    return marks


def _paired(code: Ints, first: Ints, second: Ints) -> Ints:
    """Two tables with a row for each code, laid out as `vectors.look_up` reads them."""
    if code.dtype != np.uint8:
        return np.ascontiguousarray(np.stack([first, second], -1)).reshape(-1, first.shape[-1], 2)
    places = code[:, None] + np.arange(first.shape[1])
    table = np.zeros((2, 128 if places.max() < 128 else 256), dtype=np.uint8)
    table[:, places] = first, second
    return table


def _stride_length(game: Game, dice: Dice, games: int, lane: Any) -> int:
    """The most moves to a lookup whose counts fit the marks, and whose table repays building."""
    if game.players > 1 or lane == np.uint8:
        return 1
    entries = min(_LARGEST_STRIDE, games * game.table.size // 50)
    columns = min(_WIDEST_STRIDE, entries // len(game.stuck))
    lengths = range(2, min(7, _most_jumps(lane) // game.most_jumps) + 1)
    fitting = (k for k in lengths if dice.rolls_per_word % k == 0 and dice.faces**k <= columns)
    return max(fitting, default=1)


def _composed(moves: Ints, length: int) -> Ints:
    """One player's table with a column for each run of so many outcomes."""
    run, may_stop = moves, 1 << fields_of(np.iinfo(moves.dtype).bits).may_stop
    for _ in range(length - 1):
        longer = moves.take(run[..., 0], axis=0)
        longer[..., 1] += run[..., None, 1]
        stopped = run[..., 1] & may_stop != 0
        longer[stopped] = run[stopped][:, None]
        run = longer.reshape(len(moves), -1, 2)
    return run


def _stride(table: Ints, length: int, dice: Dice) -> Stride:
    columns, lookups = dice.faces**length, dice.rolls_per_word // length
    kind = np.uint16 if table.itemsize <= 2 else np.uint32
    fitting = range(1, lookups + 1)
    together = max(k for k in fitting if lookups % k == 0 and columns**k <= np.iinfo(kind).max)
    return Stride(table, columns, lookups // together, together, kind(columns**together))
