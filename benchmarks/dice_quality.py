"""Long checks of the dice, too slow for CI.

python benchmarks/dice_quality.py within | dieharder -a -g 200
python benchmarks/dice_quality.py across | dieharder -a -g 200
python benchmarks/dice_quality.py games
"""

import sys
from contextlib import suppress
from itertools import count

import numpy as np

import snakesladders as sl
from snakesladders.simulation import dice


def write_words(games, blocks):
    """The first so many blocks of game 0, then of game 1, and so on, as raw bytes."""
    key = dice.seeded(sl.Die.fair(6).weights, 0).key
    with suppress(BrokenPipeError):
        for first in count(0, games):
            words = dice.philox(key, first + np.arange(games)[:, None], np.arange(blocks))
            sys.stdout.buffer.write(np.stack(words, axis=-1).tobytes())


def fit_games():
    board = sl.Board.classic()
    games = board.simulate_distribution(10**10, seed=0)
    print(sl.goodness_of_fit(board, games).to_string(float_format="{:.6f}".format))
    print("suspicious turns:", sl.compare_to_exact(board, games)["suspicious"].sum())


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["within"]:
            write_words(games=40, blocks=256)
        case ["across"]:
            write_words(games=10_000, blocks=1)
        case ["games"]:
            fit_games()
        case _:
            sys.exit(__doc__)
