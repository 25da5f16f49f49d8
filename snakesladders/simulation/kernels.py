"""The compiled game, which gives the results of `plain_play` much sooner.

One game is a chain of dependent lookups, which leaves a processor idle. So a *batch* of games is
played side by side, one to a *lane*. A *pass* draws about two dozen outcomes for each lane and
plays them, a vector of lanes at a time. Then the games that are over are squeezed out of the lanes.

numba compiles the kernel anew for each width of lane that `packing` chooses.

Scalar constants are cast, because numba turns ``uint64`` with a plain int into ``int64``. Unsigned
indices also skip numba's test for wraparound.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64

from .._util.array_types import Ints, Mask
from .._util.jit import compiled, helper, inlined
from .dice import Dice, Words
from .game import Results
from .packing import Capture, Packed, fields_of
from .vectors import (
    WIDTH,
    add_to_totals,
    as_bits,
    high_product,
    load,
    look_up,
    spread,
    store,
    top_bits,
    where,
)

helper(fields_of)

_LANES = 2048
_ROOM = _LANES + 64  # Rows a power of two apart would fight over the same cache lines.
_LOW, _HALF = uint64(0xFFFFFFFF), uint64(32)
_ZERO, _ONE = uint64(0), uint64(1)
_LIVE, _GOES_LEFT = 0, 1


class Batch(NamedTuple):
    """The games being played."""

    game: Ints
    """For each lane, its game's place in the batch."""
    pieces: Ints
    """A column for each lane: the mover's code, then the others' in the order that they follow."""
    words: Words
    """A column for each lane: the dice of this pass."""
    notes: Ints
    """Row `_LIVE` is room for one vector; `_GOES_LEFT` has an entry for each lane."""
    kept: Ints
    """The lanes whose games go on after this pass."""
    totals: Ints
    """Four entries for each game: its goes, rolls, ladders and snakes."""
    finished: Mask
    """An entry for each game."""


@compiled
def play(dice: Dice, packed: Packed, most_moves: int, first: int, out: Results, halt: Ints) -> bool:
    """Fill `out` with the games from `first` on, and return True.

    Give up, and return False, once a game has made `most_moves` or ``halt[0]`` is set.
    """
    players, blocks = len(packed.starts), max(1, 8 // dice.rolls_per_word)
    moves_per_pass = 2 * blocks * dice.rolls_per_word
    game, kept = np.zeros(_ROOM, dtype=np.uint32), np.zeros(_ROOM, dtype=np.uint32)
    pieces = np.zeros((players, _ROOM), dtype=packed.starts.dtype)
    notes = np.zeros((2, _ROOM), dtype=packed.starts.dtype)
    words = np.zeros((2 * blocks, _ROOM), dtype=np.uint64)
    totals = np.zeros(4 * _LANES, dtype=np.uint32)
    for begin in range(0, len(out.turns), _LANES):
        batch = Batch(game, pieces, words, notes, kept, totals, out.finished[begin:])
        games = lanes = min(_LANES, len(out.turns) - begin)
        _line_up(batch, games, packed.starts)
        passes = 0
        while lanes:
            if halt[0] or passes * moves_per_pass >= most_moves:
                return False
            for block in range(blocks):
                index = passes * blocks + block
                draw(dice.key, first + begin, game, lanes, index, words[2 * block :])
            for row in range(len(words)):
                _weigh(dice.alias, words[row], lanes)
            passes += 1
            near_end = passes * moves_per_pass >= packed.last_go
            for lane in range(lanes if near_end else 0):
                notes[_GOES_LEFT, lane] = min(packed.last_go - totals[4 * game[lane]], 255)
            going = _play_pass(packed, batch, lanes, near_end)
            if going < lanes:
                _squeeze(batch, going)
            lanes = going
        _write_results(totals, games, players, out, begin)
    return True


@helper
def _line_up(batch: Batch, games: int, starts: Ints) -> None:
    for lane in range(games):
        batch.game[lane], batch.finished[lane] = lane, True
    for entry in range(4 * games):
        batch.totals[entry] = 0
    for seat, start in enumerate(starts):
        for lane in range(games):
            batch.pieces[seat, lane] = start


@helper
def _play_pass(packed: Packed, batch: Batch, lanes: int, near_end: bool) -> int:
    """Play all of `batch.words`. List in `batch.kept` the lanes that go on, and return how many.

    `live` has every bit set in the lanes whose games go on. The others move too, with no marks.
    """
    stride = packed.single if near_end else packed.longest
    pieces, notes, capture = batch.pieces, batch.notes, packed.capture
    fields = fields_of(np.iinfo(pieces.dtype).bits)
    winning = -1 if packed.until_last else packed.goal
    watchful = near_end or len(packed.out_of_play) > 0
    going = _ZERO
    for at in range(0, lanes, WIDTH):
        live = spread(-1, pieces)
        if lanes - at < WIDTH:
            for lane in range(WIDTH):
                notes[_LIVE, lane] = -1 if at + lane < lanes else 0
            live = load(notes, _LIVE, 0)
        mover = load(pieces, 0, at)
        goes = rolls = ladders = snakes = spread(0, pieces)
        for row in range(len(batch.words)):
            word = load(batch.words, row, at)
            top = top_bits(word, stride.group_columns)
            for _ in range(stride.groups_per_word):
                fraction, word, top = _next_group(word, top, stride.group_columns)
                for _ in range(stride.lookups_per_group):
                    outcome = high_product(fraction, stride.columns)
                    fraction *= stride.columns
                    if packed.rows_per_other:
                        mover += load(pieces, 1, at) * packed.rows_per_other
                    mover, marks = look_up(stride.table, mover, outcome)
                    marks &= live
                    live = where(mover == winning, 0, live)
                    goes += _field(marks, 0, fields.rolls)
                    rolls += _field(marks, fields.rolls, fields.rests)
                    ladders += _field(marks, fields.ladders, fields.snakes)
                    snakes += marks >> fields.snakes
                    if len(pieces) > 1:
                        rests = marks & 1 << fields.rests != 0
                        mover = _pass_on(capture, pieces, at, mover, rests, marks & 1 != 0)
                    if watchful:
                        late = _ZERO
                        if near_end:
                            late = as_bits((goes == load(notes, _GOES_LEFT, at)) & (live != 0))
                        suspects = late | as_bits(marks & 1 << fields.may_stop != 0)
                        if suspects:
                            store(pieces, 0, at, mover)
                            store(notes, _LIVE, 0, live)
                            _stop_games(packed.goal, packed.out_of_play, batch, at, suspects, late)
                            live = load(notes, _LIVE, 0)
        store(pieces, 0, at, mover)
        add_to_totals(batch.totals, batch.game, at, (goes, rolls, ladders, snakes))
        bits = as_bits(live != 0)
        while bits:
            batch.kept[going] = at + trailing_zeros(bits)
            bits, going = bits & bits - _ONE, going + _ONE
    return np.int64(going)  # type: ignore[return-value]


@inlined
def _next_group(word: Any, top: Any, base: Any) -> tuple[Any, Any, Any]:
    """Shift the leading digit in this base out of each word, whose highest bits are `top`.

    Return a short fraction that has the same leading digit, and the new `word` and `top`. That
    fraction is `top`, or one more if the rest of the word carries into the digit.
    """
    word *= base
    new_top = top_bits(word, base)
    return where(top * base > new_top, top + 1, top), word, new_top


@inlined
def _field(marks: Any, low: int, high: int) -> Any:
    return marks >> low & (1 << high - low) - 1


@inlined
def _pass_on(capture: Capture, pieces: Ints, at: int, mover: Any, rests: Any, ends: Any) -> Any:
    """Capture where the mover `rests`. Where its turn `ends`, send it to the back of the line.

    Return the piece that moves next.
    """
    square = spread(-1, pieces)
    if capture.applies:
        own = look_up(capture.homes, mover, 0)[0] if capture.movers_remember else mover
        square = where(rests, own, square)
    behind = mover
    for seat in range(len(pieces) - 1, 0, -1):
        other = load(pieces, seat, at)
        if capture.others_remember:
            theirs, home = look_up(capture.homes, other, 0)
            other = where(theirs == square, home, other)
        else:
            other = where(other == square, capture.home, other)
        store(pieces, seat, at, where(ends, behind, other))
        behind = other
    return where(ends, behind, mover)


@helper
def _stop_games(goal: int, labels: Ints, batch: Batch, at: int, suspects: Any, late: Any) -> None:
    """Of the lanes in the bits of `suspects`, stop those that are `late` or have no hope."""
    pieces = batch.pieces
    while suspects:
        bit = trailing_zeros(suspects)
        suspects &= suspects - _ONE
        lane, home, hope = at + np.int64(bit), 0, len(labels) == 0
        for seat in range(len(pieces)):
            home += pieces[seat, lane] == goal
            if not hope:
                label = labels[pieces[seat, lane]]
                hope = label == 0
                for other in range(seat if label > 0 else 0):
                    hope |= labels[pieces[other, lane]] == label
        if late >> bit & _ONE or not hope:
            batch.notes[_LIVE, bit] = 0
            batch.finished[batch.game[lane]] = home == len(pieces)


@helper
def _squeeze(batch: Batch, lanes: int) -> None:
    """Move the lanes in `batch.kept` to the front."""
    game, pieces, kept = batch.game, batch.pieces, batch.kept
    for lane in range(lanes):
        game[lane], pieces[0, lane] = game[kept[lane]], pieces[0, kept[lane]]
    for seat in range(1, len(pieces)):
        for lane in range(lanes):
            pieces[seat, lane] = pieces[seat, kept[lane]]


@helper
def _write_results(totals: Ints, games: int, players: int, out: Results, begin: int) -> None:
    """With several players, `winner` is the one whose go finished the game."""
    turns, rolls = out.turns[begin:], out.rolls[begin:]
    ladders, snakes = out.ladders[begin:], out.snakes[begin:]
    for game in range(games):
        turns[game], rolls[game] = totals[4 * game], totals[4 * game + 1]
        ladders[game], snakes[game] = totals[4 * game + 2], totals[4 * game + 3]
    winner, finished = out.winner[begin:], out.finished[begin:]
    for game in range(games if players > 1 else 0):
        goes = turns[game]
        rounds = np.int32((goes - 0.5) * (1 / players))  # A division that vectorises.
        turns[game], winner[game] = rounds + 1, (goes - rounds * players) * finished[game]


@helper
def _round(counter: Any, k0: Any, k1: Any) -> Any:
    """Each 32-bit value rides in the low half of a 64-bit one, the form that vectorises."""
    p0, p1 = (counter[0] & _LOW) * uint64(0xD2511F53), (counter[2] & _LOW) * uint64(0xCD9E8D57)
    return (p1 >> _HALF) ^ counter[1] ^ k0, p1, (p0 >> _HALF) ^ counter[3] ^ k1, p0


@helper
def draw(key: Words, first: int, game: Ints, lanes: int, block: int, words: Words) -> None:
    """Fill the two rows of `words` with this block of each lane's game.

    This is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11, 2011). Two lanes go through the
    rounds together, each filling the other's waits, so an odd number of lanes needs one to spare.
    """
    key0, key1, spare, index, half = key[0], key[1], key[2], uint64(block), (lanes + 1) // 2
    even, odd = words[0], words[1]
    far_game, far_even, far_odd = game[half:], even[half:], odd[half:]
    for lane in range(half):
        near, far = uint64(first) + uint64(game[lane]), uint64(first) + uint64(far_game[lane])
        a, b = (near, near >> _HALF, index, spare), (far, far >> _HALF, index, spare)
        k0, k1 = key0, key1
        for _ in range(10):
            a, b = _round(a, k0, k1), _round(b, k0, k1)
            k0, k1 = k0 + uint64(0x9E3779B9), k1 + uint64(0xBB67AE85)
        even[lane], odd[lane] = a[0] << _HALF | a[1] & _LOW, a[2] << _HALF | a[3] & _LOW
        far_even[lane], far_odd[lane] = b[0] << _HALF | b[1] & _LOW, b[2] << _HALF | b[3] & _LOW


@helper
def _weigh(alias: Words, word: Words, lanes: int) -> None:
    """Turn each word into the fraction that spells a loaded die's rolls."""
    shift = uint64(64)
    while _ONE << (uint64(64) - shift) < uint64(len(alias)):
        shift -= _ONE
    for lane in range(lanes if len(alias) else 0):
        column, height = word[lane] >> shift, word[lane] & (_ONE << shift) - _ONE
        word[lane] = alias[column, _ONE + uint64(height >= alias[column, 0])]


@compiled
def count_lengths(turns: Ints, finished: Mask, games: Ints) -> Ints:
    """Add each game to the count for its length, or at 0 if unfinished. Lengthen `games` to fit."""
    longest = 0
    for at in range(len(turns)):
        longest = max(longest, turns[at] * finished[at])
    games = _room_for(games, longest)
    for at in range(len(turns)):
        games[uint64(turns[at] * finished[at])] += 1
    return games


@helper
def _room_for(games: Ints, length: int) -> Ints:
    """The counts by length, padded with zeros if they do not reach this far."""
    if length < len(games):
        return games
    longer = np.zeros(length + len(games), dtype=np.int64)
    for at in range(len(games)):
        longer[at] = games[at]
    return longer
