"""A game's tables, packed into the narrowest integers with which the vector kernel can play it.

The kernel knows a state by its *code*, and finds a move at ``code + outcome`` where it can. The
rows of the move table then overlap: if a move depends only on the square landed on, that leaves
about one entry for each square, and the classic board fits in a few registers.

Each table has named columns. One that is constant, or that repeats the row's code or another
column, takes no room. The others share the bits of a few *words*, each as wide as a lane.

A *trait* is what the kernel holds about a piece: its code and, where the game needs them, its
square, its shields and whether it may be stuck. These are the tables, of which a game has only
those that it needs:

- ``moves``: each move's counts, the mover's traits after it, and what becomes of those it meets.
- ``undone``: the counts and traits if the roll is taken back.
- ``left``: the traits of a piece that is sent to the square that the mover left.
- ``company``: the row by which a piece moves if it is not alone.
- ``labels`` and ``exits``: those of `DeadEnds`.
"""

import math
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..._util.array_types import Ints
from ...model.game.dead_ends import HOPELESS, MAY_FINISH, OPEN
from ...model.meetings import NOTHING, TO_MOVERS_SQUARE, UNDONE, Meetings
from ...model.piece.move_table import MoveTable
from ..dice import Dice
from ..timed_game import TimedGame
from .vectors import InstructionSet

NO_CLASS = 0
"""The ``class`` of a state that is in no closed class. Those are numbered from 1."""

Columns = dict[str, Any]
"""Arrays that broadcast to the shape (other player's state, row, outcome)."""

_LONGEST_STEP = 8  # Rows that must lie further apart than this are not overlapped.
_FEWEST_MOVES = 8  # In a pass. With fewer, beginning and ending games would take most of the time.
_SAMPLE_ROWS = 256  # A column that changes nearly always does so within these, so look there first.
_MOST_SHUFFLED = 256  # The entries that a shuffle's index, which is one byte, can tell apart.


class Field(NamedTuple):
    """Where a column is kept in an entry's words: ``words[word] >> shift & mask``."""

    word: int
    shift: int
    mask: int


Source = Field | int | Literal["own code"]
"""Where a column comes from: a field, a constant, or the code of the row."""


class Layout(NamedTuple):
    """How one table is looked up."""

    columns: tuple[tuple[str, Source], ...]
    words: int
    strides: tuple[int, int, int]
    """The other player's code, the row's code and the outcome are multiplied by these and added."""
    index_bits: int
    shuffled_entries: int
    """If shuffles look the table up, it holds so many entries of its first word, then of its
    second, and so on. Otherwise this is 0, and it holds each entry's words together."""


class Shape(NamedTuple):
    """All that the machine code depends on. Games of the same shape share one compile."""

    players: int
    plays_on: bool
    """Whether the game goes on after the first player has finished."""
    counts: tuple[str, ...]
    faces: int
    rolls_per_word: int
    alias_shift: int
    blocks_per_pass: int
    lane_bits: int
    instructions: InstructionSet
    traits: tuple[str, ...]
    shield_levels: int
    tables: tuple[tuple[str, Layout], ...]

    @property
    def is_loaded(self) -> bool:
        """Whether the rolls come through an alias table."""
        return self.alias_shift > 0


class _Variant(NamedTuple):
    """All that the packed tables depend on, apart from the move table, which includes the die."""

    players: int
    plays_on: bool
    has_dead_ends: bool
    counts: tuple[str, ...]
    instructions: InstructionSet


class _PackedGame(NamedTuple):
    shape: Shape
    tables: dict[str, Ints]
    traits: dict[str, Any]
    """Those of each state."""


_last_packed: WeakKeyDictionary[MoveTable, tuple[_Variant, _PackedGame]] = WeakKeyDictionary()
"""Packing takes longer than a small run, so each board keeps the tables of its last one."""


def pack(
    game: TimedGame, dice: Dice, counts: tuple[str, ...], instructions: InstructionSet
) -> tuple[Shape, dict[str, Any]]:
    """The shape of a game of which these `counts` are wanted, and the kernel's arguments."""
    has_dead_ends = bool(game.dead_ends.suspect.any())
    variant = _Variant(game.players, game.until > 1, has_dead_ends, counts, instructions)
    packed_for, packed = _last_packed.get(game.table, (None, None))
    if packed is None or packed_for != variant:
        packed = _packed_game(game, dice, counts, instructions)
        _last_packed[game.table] = variant, packed
    shape, tables, traits = packed
    starts = [[trait[state] for trait in traits.values()] for state in game.starts]
    return shape, tables | {
        "key": dice.key,
        "alias": dice.alias,
        "starts": np.array(starts, dtype=np.uint64),
        "goal": int(traits["code"][game.table.goal]),
        "until": game.until,
        "last_go": min(game.max_turns * game.players, 2**32 - 1),  # The kernel counts in 32 bits.
    }


def _packed_game(
    game: TimedGame, dice: Dice, counts: tuple[str, ...], instructions: InstructionSet
) -> _PackedGame:
    rolls_per_block = 2 * dice.rolls_per_word
    blocks = max(1, _FEWEST_MOVES // rolls_per_block)
    # A go is one player's turn. The kernel counts goes, and makes rounds of them as a game ends.
    counts = tuple("goes" if name == "turns" else name for name in counts)
    by_table = _moves(game, counts)
    most_in_a_pass = blocks * rolls_per_block * game.most_jumps
    largest = max(len(game.table.square), dice.faces, most_in_a_pass)
    code, overlaps = _codes(game, list(by_table.values()), np.min_scalar_type(largest))

    traits = _traits(game, code)
    tables = {name: _move_columns(moves, traits) for name, moves in by_table.items()}
    if game.meetings is not None:
        met, reached = _meeting_columns(game, game.meetings, traits), by_table["moves"]["state"]
        tables["moves"] |= {name: each[reached] for name, each in met.items()}
        tables["company"] = {"code": code[game.meetings.in_company, None]}
        if TO_MOVERS_SQUARE in game.meetings.result:
            tables["left"] = _standing_on(game.table.square[:, None], game.meetings, traits)
    if game.dead_ends.suspect.any():
        tables["labels"], tables["exits"] = _dead_end_columns(game, code)

    packed = {name: _packed(each, code, overlaps, instructions) for name, each in tables.items()}
    shape = Shape(
        players=game.players,
        plays_on=game.until > 1,
        counts=counts,
        faces=dice.faces,
        rolls_per_word=dice.rolls_per_word,
        alias_shift=dice.alias_shift,
        blocks_per_pass=blocks,
        lane_bits=8 * code.itemsize,
        instructions=instructions,
        traits=tuple(traits),
        shield_levels=len(game.meetings.standing) if game.meetings is not None else 0,
        tables=tuple((name, layout) for name, (layout, _) in packed.items()),
    )
    return _PackedGame(shape, {name: table for name, (_, table) in packed.items()}, traits)


def _moves(game: TimedGame, counts: tuple[str, ...]) -> dict[str, Columns]:
    """The state that each move leads to, and its counts, for ``moves`` and for ``undone``."""
    moves = game.moves
    # If the first to finish ends the game, the goal's row is never used, and need not differ.
    rolled = game.rolled if game.until > 1 else moves.rolled
    every: Columns = {"goes": moves.ends_turn, "rolls": rolled}
    every |= {"ladders": moves.ladders, "snakes": moves.snakes}
    columns = {"state": moves.next_state} | {name: every[name] for name in counts}
    outcomes = {"moves": slice(0, game.outcomes)}
    if game.undoes_rolls:
        outcomes["undone"] = slice(game.outcomes, None)
    return {
        table: {name: _reduced(each[..., part]) for name, each in columns.items()}
        for table, part in outcomes.items()
    }


def _reduced(column: Any) -> Any:
    """A column with three axes, cut to length 1 along each in which it never changes."""
    column = column.reshape((1,) * (3 - column.ndim) + column.shape)
    for axis in range(3):
        if _is_constant(column[:, :_SAMPLE_ROWS], axis) and _is_constant(column, axis):
            column = _first(column, axis)
    return column


def _is_constant(column: Any, axis: int) -> bool:
    is_broadcast = column.shape[axis] == 1 or column.strides[axis] == 0
    return is_broadcast or bool((column == _first(column, axis)).all())


def _first(column: Any, axis: int) -> Any:
    """A view of the first entries along an axis. `np.take` would copy a broadcast column whole."""
    first, _ = np.split(column, [1], axis)
    return first


def _codes(game: TimedGame, tables: list[Columns], lane: Any) -> tuple[Ints, bool]:
    """Each state's code, and whether the rows overlap. If they cannot, the code is the state."""
    states = len(game.table.square)
    if game.table.replies is None:
        steps = _steps(tables, states, game.outcomes)
        if steps.sum() + game.outcomes - 1 <= np.iinfo(lane).max:
            return np.append(0, steps.cumsum()).astype(lane), True
    return np.arange(states, dtype=lane), False


def _steps(tables: list[Columns], states: int, outcomes: int) -> Ints:
    """For each row, the fewest entries after which the next can begin: the two agree from there."""
    by_outcome = [table for table in tables if any(each.shape[2] > 1 for each in table.values())]
    columns = [each for table in by_outcome for each in table.values() if each.size > 1]
    steps, unsettled = np.full(states - 1, outcomes), np.arange(states - 1)
    for step in range(1, min(outcomes, _LONGEST_STEP + 1)):
        differ = np.zeros((len(unsettled), outcomes - step), dtype=bool)
        for column in columns:
            full = np.broadcast_to(column[0], (states, outcomes))
            if step == 1:  # Every row is unsettled, and slices need no copy.
                differ |= full[:-1, step:] != full[1:, :-step]
            else:
                differ |= full[unsettled, step:] != full[unsettled + 1, :-step]
        disagree = differ.any(axis=1)
        steps[unsettled[~disagree]] = step
        unsettled = unsettled[disagree]
    return steps


def _traits(game: TimedGame, code: Ints) -> dict[str, Any]:
    """For each state, what the kernel must know about a piece that is in it."""
    traits: dict[str, Any] = {"code": code}
    if game.meetings is not None and len(code) > game.table.size + 1:
        # Some states are more than a square. State n is a plain piece on square n, so a square
        # is known by that state's code.
        traits["square"] = code[game.table.square]
    if game.meetings is not None and len(game.meetings.standing) > 1:
        traits["shields"] = game.table.states.shields
    if game.dead_ends.suspect.any():
        traits["may_stop"] = game.may_stop
    return traits


def _move_columns(moves: Columns, traits: dict[str, Any]) -> Columns:
    """The counts of each move, and the traits of the mover after it."""
    counts = {name: each for name, each in moves.items() if name != "state"}
    return counts | {name: each[moves["state"]] for name, each in traits.items()}


def _meeting_columns(game: TimedGame, meetings: Meetings, traits: dict[str, Any]) -> Columns:
    """By the state that a mover reaches, what becomes of the pieces that it meets there."""
    result = meetings.result[game.table.square]

    def only_where(matters: Any, column: Any) -> Any:
        """The column with one value wherever it is never read, so that it may become constant."""
        filler = column[matters][0] if matters.any() else column[0]
        return np.where(matters, column, filler)

    meets, sent_to = result != NOTHING, only_where(result >= 0, result.clip(0))
    return _standing_on(sent_to, meetings, traits) | {
        "meets": meets,
        "undoes": only_where(meets, result == UNDONE),
        "swaps": only_where(meets, result == TO_MOVERS_SQUARE),
    }


def _standing_on(squares: Ints, meetings: Meetings, traits: dict[str, Any]) -> Columns:
    """The traits of a piece that is sent to these squares, for each number of shields."""
    return {
        displaced_column(name, shields): each[states[squares]]
        for shields, states in enumerate(meetings.standing)
        for name, each in traits.items()
    }


def displaced_column(trait: str, shields: int) -> str:
    """The name of the column that holds this trait of a displaced piece with so many shields."""
    return f"{trait} with {shields} shields"


def _dead_end_columns(game: TimedGame, code: Ints) -> tuple[Columns, Columns]:
    """`DeadEnds` without negative numbers.

    An unused exit becomes the piece's own square, which is never free, since it stands there.
    """
    labels, exits = game.dead_ends.labels[:, None], game.dead_ends.exits
    in_play = np.arange(len(code))[:, None] != game.table.goal
    ways_out = np.where(exits >= 0, exits, game.table.square[:, None])
    used = np.flatnonzero((exits >= 0).any(axis=0))
    is_open = (exits[:, :1] == OPEN) & in_play if exits.size else np.array(True)
    return (
        {
            "may_finish": (labels == MAY_FINISH) & in_play,
            "class": np.where((labels == MAY_FINISH) | (labels == HOPELESS), NO_CLASS, labels),
        },
        {"open": is_open} | {f"exit {at}": code[ways_out[:, [at]]] for at in used},
    )


def _packed(
    columns: Columns, code: Ints, overlaps: bool, instructions: InstructionSet
) -> tuple[Layout, Any]:
    """One table's layout and its array: for shuffles if its entries and index are bytes."""
    sources, words = _sources({name: _reduced(each) for name, each in columns.items()}, code)
    others, _, outcomes = np.broadcast_shapes((1, 1, 1), *(each.shape for each in words))
    per_row = 1 if overlaps else outcomes
    per_other = len(code) * per_row if others > 1 else 0
    strides = per_other, per_row, 1 if outcomes > 1 else 0
    other, _, outcome = np.ogrid[:others, :1, :outcomes]
    place = other * per_other + outcome + code[:, None].astype(np.intp) * per_row
    entries, per_shuffle = int(place.max()) + 1, instructions.shuffle_entries

    if per_shuffle and code.dtype == np.uint8 and entries <= _MOST_SHUFFLED:
        entries = math.ceil(entries / per_shuffle) * per_shuffle
        table = np.zeros((len(words), entries), dtype=np.uint8)
        for at, word in enumerate(words):
            table[at, place] = word
        return Layout(sources, len(words), strides, 8, entries), table

    room = 2 ** math.ceil(math.log2(len(words))) if words else 0  # A load takes 1, 2, 4 or 8 words.
    table = np.zeros((entries, room), dtype=code.dtype)
    for at, word in enumerate(words):
        table[place, at] = word
    index_bits = 8 * np.min_scalar_type(table.size).itemsize
    return Layout(sources, room, strides, index_bits, 0), table


def _sources(columns: Columns, code: Ints) -> tuple[tuple[tuple[str, Source], ...], list[Any]]:
    """Share out the bits of as few words as will hold these columns, the narrowest first."""
    sources: dict[str, Source] = {}
    words: list[Any] = []
    stored: list[tuple[Any, Source]] = [(code[None, :, None], "own code")]
    bits = {name: int(column.max()).bit_length() for name, column in columns.items()}
    used, lane_bits = 0, 8 * code.itemsize
    for name in sorted(columns, key=lambda name: bits[name]):
        column = columns[name]
        same = [source for other, source in stored if np.array_equal(other, column)]
        if column.size == 1:
            sources[name] = int(column.item())
        elif same:
            sources[name] = same[0]
        else:
            if not words or used + bits[name] > lane_bits:
                words.append(0)
                used = 0
            words[-1] = words[-1] | (column.astype(code.dtype) << used)
            sources[name] = Field(len(words) - 1, used, 2 ** bits[name] - 1)
            stored.append((column, sources[name]))
            used += bits[name]
    return tuple(sources.items()), words
