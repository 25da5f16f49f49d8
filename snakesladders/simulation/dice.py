"""What a seed means: how 64-bit words of Philox4x32-10 become outcomes.

A *die* here is the move table's weights, and a *roll* the index of one of its columns.

Word ``w`` of game ``g`` is half of the Philox block with counter ``(g, w // 2)``, under a key drawn
from the seed. For a fair die the word is read as a fraction in [0, 1), and its leading digits in
base ``faces`` are the rolls. For a loaded die, the word first picks a whole tuple of rolls from an
alias table, which holds that tuple as just such a fraction.

Seeded games are the same in every release, so nothing here may change what is rolled.
"""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.arguments import is_number, show, whole
from .._util.array_types import Ints
from .._util.threads import stop_if_halted

Words = NDArray[np.uint64]

_WORD = 2**64
_MOST_RUNS = 2**34  # Fewer runs of rolls share a word, so each is fair to within 2**-30.
_TUPLES = 256  # The most tuples of rolls in an alias table, which then stays in the quickest cache.
_MOST_PER_TUPLE, _MOST_PER_WORD = 8, 32  # In rolls. They bound a die with one face or two.
_BLOCKS_AT_ONCE = 64  # Drawing so many blocks of dice takes little longer than drawing one.

LOW, HALF = np.uint64(0xFFFFFFFF), np.uint64(32)
PHILOX_ROUNDS = 10
SPARE_AT = 2 * PHILOX_ROUNDS  # The place in `Dice.key` of the spare word of the counter.
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85  # What each round of Philox adds to its two key words.
PHILOX_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)


class Dice(NamedTuple):
    """A seeded die, as the kernels take it."""

    key: Words
    """The two key words for each of Philox's ten rounds, then the spare word of its counter."""
    faces: int
    rolls_per_word: int
    alias: Words
    """A row per column: a threshold, and the fractions below and above it. Empty if fair."""
    alias_shift: int
    """The bits of a word below those that pick its column of `alias`; 0 if fair."""


def plain_seed(seed: Any) -> int:
    """An int that stands for anything that ``numpy.random.default_rng`` takes."""
    if is_number(seed):
        return whole(seed, "seed")
    if isinstance(seed, np.random.Generator):
        seed = seed.bit_generator
    try:
        if not isinstance(seed, np.random.BitGenerator | np.random.RandomState):
            seed = np.random.PCG64(seed)
    except (TypeError, ValueError):
        raise ValueError(
            f"seed is {show(seed)}; give a whole number from 0 up, or a numpy Generator"
        ) from None
    # numpy keeps a RandomState's methods the same in every release, but not a Generator's.
    source = seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)
    return int(source.randint(_WORD, dtype=np.uint64)) >> 1  # 63 bits fit a signed integer.


def seeded(weights: tuple[int, ...], seed: int) -> Dice:
    """The dice that `seed` rolls."""
    key = round_keys(*np.random.SeedSequence(seed).generate_state(3).tolist())
    rolls, alias = _rolls_per_word_and_alias(weights)
    alias_shift = 64 - int(math.log2(len(alias))) if len(alias) else 0
    return Dice(key, len(weights), rolls, alias, alias_shift)


def round_keys(k0: int, k1: int, spare: int) -> Words:
    """`Dice.key`, from Philox's two key words and the spare word of its counter."""
    keys = [(k0 + at * _KEY_STEPS[0], k1 + at * _KEY_STEPS[1]) for at in range(PHILOX_ROUNDS)]
    return np.array([*itertools.chain(*keys), spare], dtype=np.uint64) & LOW


def outcomes(dice: Dice, game: Any, block: Any) -> Ints:
    """The rolls in these blocks of these games, which broadcast, along a new first axis."""
    rolls, faces = [], np.uint64(dice.faces)
    for word in philox(dice.key, game, block):
        fraction = _loaded(dice.alias, word) if len(dice.alias) else word
        for _ in range(dice.rolls_per_word):
            # The roll is the whole part of fraction * faces, found from the fraction's two halves.
            carry = ((fraction & LOW) * faces) >> HALF
            rolls.append(((fraction >> HALF) * faces + carry) >> HALF)
            fraction = fraction * faces  # The whole part overflows, which leaves the rest.
    return np.array(rolls).view(np.int64)


def seeded_outcomes(dice: Dice, number: int, first_block: int = 0) -> Iterator[int]:
    """The endless outcomes of one numbered game."""
    for block in itertools.count(first_block, _BLOCKS_AT_ONCE):
        stop_if_halted()
        yield from outcomes(dice, number, block + np.arange(_BLOCKS_AT_ONCE)).T.ravel().tolist()


def philox(key: Words, game: Any, block: Any) -> tuple[Words, Words]:
    """A block's two words: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11, 2011)."""
    game, block = (np.array(each, dtype=np.uint64, ndmin=1) for each in (game, block))
    c0, c1, c2, c3 = game & LOW, game >> HALF, block & LOW, key[SPARE_AT]
    for k0, k1 in key[:SPARE_AT].reshape(PHILOX_ROUNDS, 2):
        p0, p1 = c0 * PHILOX_MULTIPLIERS[0], c2 * PHILOX_MULTIPLIERS[1]
        c0, c1, c2, c3 = (p1 >> HALF) ^ c1 ^ k0, p1 & LOW, (p0 >> HALF) ^ c3 ^ k1, p0 & LOW
    return (c0 << HALF) | c1, (c2 << HALF) | c3


def _loaded(alias: Words, word: Words) -> Words:
    """The fraction that each word picks from the alias table."""
    column, height = np.divmod(word, np.uint64(_WORD // len(alias)))
    threshold, below, above = alias[column].T
    return np.asarray(np.where(height < threshold, below, above))


@lru_cache(maxsize=16)
def _rolls_per_word_and_alias(weights: tuple[int, ...]) -> tuple[int, Words]:
    """How many rolls a word gives, and through which alias table."""
    faces, total = len(weights), sum(weights)
    per_tuple = max((k for k in range(1, _MOST_PER_TUPLE + 1) if faces**k <= _TUPLES), default=1)
    if all(weight == 1 for weight in weights):
        # A fair die has no table, but its word too holds whole tuples. Seeded games depend on it.
        multiples = range(per_tuple, _MOST_PER_WORD + 1, per_tuple)
        fitting = (k for k in multiples if faces**k < _MOST_RUNS)
        return max(fitting), np.empty((0, 3), dtype=np.uint64)
    # Even the rarest run, whose chance is (min(weights) / total) ** k, must get enough words.
    fitting = (k for k in range(1, per_tuple + 1) if total**k < _MOST_RUNS * min(weights) ** k)
    rolls = max(fitting, default=1)
    return rolls, _alias_table(
        [math.prod(each) for each in itertools.product(weights, repeat=rolls)]
    )


def _alias_table(weights: list[int]) -> Words:
    """Share out the 2**64 words, each outcome to within one, by Walker's method in integers."""
    tuples, total = len(weights), sum(weights)
    columns = 2 ** math.ceil(math.log2(tuples))
    height = _WORD // columns
    edges = [running * _WORD // total for running in itertools.accumulate(weights, initial=0)]
    words = [high - low for low, high in itertools.pairwise(edges)] + [0] * (columns - tuples)

    other = list(range(columns))
    short = [column for column in range(columns) if words[column] < height]
    tall = [column for column in range(columns) if words[column] >= height]
    while short:
        column = short.pop()
        other[column] = donor = tall[-1]
        words[donor] -= height - words[column]
        if words[donor] < height:
            short.append(tall.pop())

    def fraction(outcome: int) -> int:
        """The middle of the fractions whose leading digits are this tuple of rolls."""
        # A column that only pads the table is never picked, but its entry must still fit a word.
        return (2 * outcome + 1) * _WORD // (2 * tuples) % _WORD

    rows = [(words[column], fraction(column), fraction(other[column])) for column in range(columns)]
    return np.array(rows, dtype=np.uint64)
