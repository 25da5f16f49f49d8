"""The compiled loops: the dice, and three ways of playing them.

A game is a chain of dependent lookups, which leaves a processor idle. So each kernel plays a batch
of games side by side, one *lane* each, in short loops over the lanes that either vectorise or
overlap. Finished games are squeezed out of the lanes without a branch. Where it can, a loop
stores only to the lane that it is on: loads behind a store to a computed address may have to wait.

Every constant is cast, because numba turns ``uint64`` with a plain int into ``int64``. Unsigned
indices also skip numba's test for wraparound.
"""

from typing import Any

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from .._util.array_types import Ints, Mask
from .._util.jit import compiled, helper
from .dice import Words

Lanes = NDArray[np.uint32]
Counts = tuple[Ints, Ints, Ints, Ints]
"""Turns, rolls, ladders and snakes, with an entry per game."""

ENDS_TURN, WINS, STUCK, FLAG_BITS = 1, 2, 4, 3
"""The flags below the next state, in each of `play_in_turn`'s moves."""

_LANES = 4096
_PAD = 16  # Rows a power of two apart would fight over the same cache lines.
_LOW, _HALF = uint64(0xFFFFFFFF), uint64(32)
_ZERO, _ONE = uint64(0), uint64(1)
_COUNTS = uint64(16)  # The bits below the row, in each of `play_alone`'s entries.


@helper
def _round(counter: Any, k0: Any, k1: Any) -> Any:
    """Each 32-bit value rides in the low half of a 64-bit one, the form that vectorises."""
    p0, p1 = (counter[0] & _LOW) * uint64(0xD2511F53), (counter[2] & _LOW) * uint64(0xCD9E8D57)
    return (p1 >> _HALF) ^ counter[1] ^ k0, p1, (p0 >> _HALF) ^ counter[3] ^ k1, p0


@helper
def draw(key: Words, first: int, game: Lanes, lanes: int, block: int, words: Words) -> None:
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
def load(alias: Words, word: Words, lanes: int) -> None:
    """Turn each word into the fraction that spells a loaded die's rolls."""
    shift = uint64(64)
    while _ONE << (uint64(64) - shift) < uint64(len(alias)):
        shift -= _ONE
    for lane in range(lanes if len(alias) else 0):
        column, height = word[lane] >> shift, word[lane] & (_ONE << shift) - _ONE
        word[lane] = alias[column, _ONE + uint64(height >= alias[column, 0])]


@helper
def take_digit(word: Words, lanes: int, base: int, digit: Lanes) -> None:
    """Shift the leading digit out of each fraction."""
    radix = uint64(base) & _LOW
    for lane in range(lanes):
        low = (word[lane] & _LOW) * radix
        high = (word[lane] >> _HALF) * radix + (low >> _HALF)
        digit[lane], word[lane] = high >> _HALF, high << _HALF | low & _LOW


@compiled
def play_alone(
    key: Words, alias: Words, strides: Ints, base: int, lookups_per_word: int,
    blocks_per_pass: int, start: int, finish: int, max_turns: int, max_rolls: int,
    first: int, counts: Counts, finished: Mask, halt: Ints,
) -> None:  # fmt: skip
    """Play one player's games, several rolls to a lookup.

    An entry of `strides` is the next row above four 4-bit counts, and a lane's `state` is its last
    entry. The counts widen to 8 bits for a pass and 16 for a few hundred. The row `finish` absorbs
    a win, and the next a stuck piece. A game that passes `max_turns` is dropped some way past it,
    for the caller to redo.
    """
    game, digit = np.empty(_LANES, dtype=np.uint32), np.empty(_LANES, dtype=np.uint32)
    going, index = np.empty(_LANES, dtype=np.uint32), np.empty(_LANES, dtype=np.uint32)
    state, tally = np.empty(_LANES, dtype=strides.dtype), np.empty(_LANES, dtype=np.uint64)
    words, recent = np.empty((2, _LANES + _PAD), dtype=np.uint64), np.empty(_LANES, dtype=np.uint32)
    interval = min(256, max_turns // 16 + 1)  # Passes between checks, before 16 bits can overflow.
    for begin in range(0, len(finished), _LANES):
        batch = lanes = min(_LANES, len(finished) - begin)
        turns, rolls, won = counts[0][begin:], counts[1][begin:], finished[begin:]
        for lane in range(batch):
            game[lane], state[lane], won[lane] = lane, uint64(start) << _COUNTS, True
            recent[lane] = 0
        block, passes = 0, 0
        while lanes and not halt[0]:
            for _ in range(blocks_per_pass):
                draw(key, first + begin, game, lanes, block, words)
                block += 1
                for half in range(2):
                    load(alias, words[half], lanes)
                    for _ in range(lookups_per_word):
                        take_digit(words[half], lanes, base, digit)
                        for lane in range(lanes):
                            digit[lane] += uint32(uint32(state[lane] >> _COUNTS) * uint32(base))
                            recent[lane] += _in_bytes(state[lane])
                        for lane in range(lanes):
                            state[lane] = strides[digit[lane]]
            passes += 1

            if passes == 1:  # Each game is still in its own lane, so this vectorises.
                for lane in range(lanes):
                    tally[lane] = _widened(recent[lane] + _in_bytes(state[lane]))
            else:
                for lane in range(lanes):
                    tally[game[lane]] += _widened(recent[lane] + _in_bytes(state[lane]))
            furthest = uint32(0)
            for lane in range(lanes):
                row = uint32(state[lane] >> _COUNTS)
                state[lane], recent[lane] = uint64(row) << _COUNTS, 0
                going[lane], furthest = row < uint32(finish), max(furthest, row)
            if furthest > finish or passes % interval == 0:
                if passes % interval == 0:
                    _bank(tally, batch, counts, begin, passes > interval)
                for lane in range(lanes):
                    at = game[lane]
                    cut = passes >= interval and (turns[at] > max_turns or rolls[at] >= max_rolls)
                    if cut or state[lane] >> _COUNTS > uint64(finish):
                        going[lane] = won[at] = False
            lanes = _lanes_where(going, lanes, 1, index)
            for lane in range(lanes):
                game[lane], state[lane] = game[index[lane]], state[index[lane]]

        _bank(tally, batch, counts, begin, passes >= interval)
        for lane in range(batch):
            won[lane] &= turns[lane] <= np.int32(max_turns)


@helper
def _in_bytes(entry: Any) -> Any:
    """The four 4-bit counts as 8 bits each, with the middle two swapped."""
    return uint32(entry & uint64(0x0F0F) | (entry & uint64(0xF0F0)) << uint64(12))


@helper
def _widened(counts: Any) -> Any:
    """The four 8-bit counts as 16 bits each, with the middle two swapped back."""
    return counts & uint64(0x00FF00FF) | (counts & uint64(0xFF00FF00)) << uint64(24)


@helper
def _bank(tally: Words, batch: int, counts: Counts, begin: int, adding: bool) -> None:
    """Move the 16-bit tallies into the results."""
    for field in range(4):
        column, shift = counts[field][begin:], uint64(16 * field)
        for lane in range(batch):
            column[lane] = (column[lane] if adding else 0) + np.uint16(tally[lane] >> shift)
    for lane in range(batch):
        tally[lane] = 0


@compiled
def count_alone(
    key: Words, alias: Words, strides: Ints, base: int, lookups_per_word: int,
    blocks_per_pass: int, start: int, finish: int, rolls_per_pass: int, max_turns: int,
    first: int, count: int, halt: Ints,
) -> Ints:  # fmt: skip
    """How many of one player's games took each number of rolls; at 0, how many did not finish.

    An entry of `strides` is just the next row. A game won ``k`` rolls ago is on row ``finish + k``,
    so its length can be read off at the end of the pass. The last row holds the stuck.
    """
    game, digit = np.empty(_LANES, dtype=np.uint32), np.empty(_LANES, dtype=np.uint32)
    state, words = np.empty(_LANES, dtype=np.uint16), np.empty((2, _LANES + _PAD), dtype=np.uint64)
    index, seen = np.empty(_LANES, dtype=np.uint32), np.zeros(len(strides) // base, dtype=np.int64)
    games: Ints = np.zeros(1, dtype=np.int64)
    unfinished = count
    for begin in range(0, count, _LANES):
        lanes, block, rolled = min(_LANES, count - begin), 0, 0
        for lane in range(lanes):
            game[lane], state[lane] = lane, start
        while lanes and rolled < max_turns and not halt[0]:
            for _ in range(blocks_per_pass):
                draw(key, first + begin, game, lanes, block, words)
                block += 1
                for half in range(2):
                    load(alias, words[half], lanes)
                    for _ in range(lookups_per_word):
                        take_digit(words[half], lanes, base, digit)
                        for lane in range(lanes):
                            digit[lane] += uint32(state[lane] * uint32(base))
                        for lane in range(lanes):
                            state[lane] = strides[digit[lane]]
            rolled += rolls_per_pass

            for lane in range(lanes):
                seen[state[lane]] += 1
            for ago in range(rolls_per_pass):
                won, seen[finish + ago] = seen[finish + ago], 0
                if won and rolled - ago <= max_turns:
                    games = _room_for(games, rolled - ago)
                    games[rolled - ago] += won
                    unfinished -= won
            for lane in range(lanes):
                digit[lane] = state[lane] < finish
            lanes = _lanes_where(digit, lanes, 1, index)
            for lane in range(lanes):
                game[lane], state[lane] = game[index[lane]], state[index[lane]]
    games[0] = unfinished
    return games


@compiled
def play_in_turn(
    key: Words, faces: int, rolls_per_word: int, alias: Words, moves: Ints, jumps: Words,
    square: Ints, pits: Ints, captured_to: int, starts: Ints, max_turns: int, max_rolls: int,
    first: int, wanted: Ints, counts: Counts, winner: Ints, halt: Ints,
) -> None:  # fmt: skip
    """Play the `wanted` games a roll at a time, for any players, stopping each on the dot.

    The first row of `piece` is always the mover's, and the last the next player's. A game that has
    stopped makes the tables' last move, which counts nothing, until the lanes are next squeezed.
    """
    players, idle = len(starts), uint32(len(moves) - 1)
    last_go = uint32(min(players * max_turns, max_rolls + 1))
    width = _LANES // 4  # There is more to keep for each lane, in the same cache.
    book = np.empty((5 + players, width + _PAD), dtype=np.uint32)
    game, going, goes, rolls, flags, piece = book[0], book[1], book[2], book[3], book[4], book[5:]
    mover, cell = piece[0], np.empty(width, dtype=np.uint32)
    move, taken = np.empty(width, dtype=np.uint32), np.empty(width, dtype=np.uint64)
    words, index = np.empty((2, width + _PAD), dtype=np.uint64), np.empty(width, dtype=np.uint32)
    for begin in range(0, len(wanted), width):
        lanes = min(width, len(wanted) - begin)
        for lane in range(lanes):
            game[lane], going[lane] = wanted[begin + lane], 1
            goes[lane] = rolls[lane] = flags[lane] = taken[lane] = 0
            for player in range(players):
                piece[player, lane] = starts[-player]
        block = 0
        while lanes and not halt[0]:
            draw(key, first, game, lanes, block, words)
            block += 1
            for half in range(2):
                load(alias, words[half], lanes)
                for _ in range(rolls_per_word):
                    take_digit(words[half], lanes, faces, cell)
                    for lane in range(lanes):
                        chosen = uint32(mover[lane] * uint32(faces) + cell[lane])
                        cell[lane] = chosen if going[lane] else idle
                    for lane in range(lanes):
                        chosen = cell[lane]
                        move[lane], taken[lane] = moves[chosen], taken[lane] + jumps[chosen]
                    seen = uint32(0)
                    for lane in range(lanes):
                        made = move[lane]
                        goes[lane] = gone = uint32(goes[lane] + (made & ENDS_TURN))
                        rolls[lane] += going[lane]
                        going[lane] &= (made & WINS == 0) & (gone != last_go)
                        flags[lane] |= made
                        seen = uint32(seen | made)
                    for lane in range(lanes):
                        mover[lane] = move[lane] >> FLAG_BITS
                    if captured_to >= 0:
                        _capture(piece, lanes, square, uint32(captured_to), cell, index)
                    _rotate(piece, lanes, move, cell, index)
                    if seen & STUCK:
                        _stop_the_stuck(piece, lanes, move, pits, going)

            for lane in range(lanes):
                going[lane] &= rolls[lane] < max_rolls
            for at in range(_lanes_where(going, lanes, 0, index)):
                lane = index[at]
                number, (turn, seat) = game[lane], divmod(max(int(goes[lane]), 1) - 1, players)
                counts[0][number], counts[1][number] = turn + 1, rolls[lane]
                counts[2][number], counts[3][number] = taken[lane] & _LOW, taken[lane] >> _HALF
                winner[number] = seat + 1 if flags[lane] & WINS else 0
            lanes = _lanes_where(going, lanes, 1, index)
            _squeeze(taken, index, lanes)
            for row in range(len(book)):
                _squeeze(book[row], index, lanes)


@helper
def _capture(
    piece: Lanes, lanes: int, square: Ints, home: uint32, rest: Lanes, mask: Lanes
) -> None:
    """Send home every other piece on the mover's square."""
    for lane in range(lanes):
        rest[lane] = square[piece[0, lane]]
    for player in range(1, len(piece)):
        # Masks pass through memory, or the compiler makes masked stores: very slow on some chips.
        for lane in range(lanes):
            mask[lane] = (piece[player, lane] == rest[lane]) * uint32(_LOW)
        for lane in range(lanes):
            piece[player, lane] ^= (piece[player, lane] ^ home) & mask[lane]


@helper
def _rotate(piece: Lanes, lanes: int, move: Lanes, above: Lanes, mask: Lanes) -> None:
    """Where a turn has ended, move each row down one, and the last to the top."""
    last = piece[len(piece) - 1]
    for lane in range(lanes):
        above[lane], mask[lane] = last[lane], (move[lane] & ENDS_TURN) * uint32(_LOW)
    # This would not vectorise if it read two rows at once, or went through them backwards.
    for player in range(len(piece)):
        for lane in range(lanes):
            own = piece[player, lane]
            piece[player, lane], above[lane] = own ^ (own ^ above[lane]) & mask[lane], own


@helper
def _stop_the_stuck(piece: Lanes, lanes: int, move: Lanes, pits: Ints, going: Lanes) -> None:
    """Stop each game whose pieces are all trapped, unless two share a pit and might capture."""
    for lane in range(lanes):
        hope = move[lane] & STUCK == 0
        for player in range(len(piece)):
            if hope:
                break
            pit = pits[piece[player, lane]]
            hope = pit == 0
            for other in range(player if pit > 0 else 0):
                hope |= pits[piece[other, lane]] == pit
        going[lane] &= hope


@helper
def _lanes_where(flag: Lanes, lanes: int, value: int, index: Lanes) -> int:
    """List in `index` the lanes whose flag has this value, and return how many."""
    found = _ZERO
    for first in range(0, lanes, 64):
        # All the loads come first, so that none waits on a store whose address is still unknown.
        bits, count, part = _ZERO, min(64, lanes - first), flag[first:]
        for lane in range(count):
            bits |= uint64(part[lane] == value) << uint64(lane)
        for lane in range(first, first + count):
            index[found] = lane
            found, bits = found + (bits & _ONE), bits >> _ONE
    return int(np.int64(found))


@helper
def _squeeze(row: Ints, index: Lanes, lanes: int) -> None:
    for lane in range(lanes):
        row[lane] = row[index[lane]]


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
