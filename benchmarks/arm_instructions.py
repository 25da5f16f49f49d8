"""The ARM instructions that the vector kernel takes for each roll, with NEON's lookups and without.

It runs under qemu-user, by the command in CONTRIBUTING.md. The argument is the file to which
instruction_counter.c writes. The kernel is called directly, so that no other thread is counted.
"""

import os
import sys
from pathlib import Path
from unittest import mock

import snakesladders as sl
from snakesladders.board.simulated_games import _simulated_game
from snakesladders.simulation._simd import vectors
from snakesladders.simulation.dice import seeded
from snakesladders.simulation.kernels import KernelSimulator
from snakesladders.simulation.timed_game import Results

CLASSIC = sl.Board.classic()
RUNS = {
    "classic board": (CLASSIC, 1),
    "four players": (CLASSIC, 4),
    "four players, capture": (CLASSIC.replace(capture=True), 4),
    "four players, a six rolls again": (CLASSIC.replace(roll_again_on=6), 4),
}
GAMES = 100_000


def instructions_so_far():
    os.getppid()  # The plugin takes this as its signal to write the count.
    return int(Path(sys.argv[1]).read_text().split()[-1])


def instructions_a_roll(board, players):
    game = _simulated_game(board, players, None, "first", None)
    simulator = KernelSimulator(game, seeded(game.table.weights, 1))
    simulator.fill(0, Results.empty(1, players))  # This call compiles.
    results = Results.empty(GAMES, players)
    before = instructions_so_far()
    simulator.fill(0, results)
    return (instructions_so_far() - before) / results.rolls.sum()


if __name__ == "__main__":
    assert vectors.instruction_set() == vectors.NEON
    for name, run in RUNS.items():
        ours = instructions_a_roll(*run)
        with mock.patch.object(vectors, "instruction_set", return_value=vectors.NO_SHUFFLES):
            general = instructions_a_roll(*run)
        print(f"{name}: {ours:.2f} with NEON's own code, {general:.2f} with the general code")
