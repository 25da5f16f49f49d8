"""The ARM instructions that `simulate` takes for each roll, counted under qemu-user.

CONTRIBUTING.md gives the command. The argument is the file to which instruction_counter.c writes.
"""

import os
import sys
from pathlib import Path

import snakesladders as sl

CLASSIC = sl.Board.classic()
RUNS = {
    "classic board": (CLASSIC, 1),
    "four players": (CLASSIC, 4),
    "four players, capture": (CLASSIC.replace(rules=sl.HouseRules(capture=True)), 4),
    "four players, a six rolls again": (CLASSIC.replace(rules=sl.HouseRules(roll_again_on=6)), 4),
}
GAMES = 300_000


def instructions_so_far():
    os.getppid()  # The plugin takes this as its signal to write the count.
    return int(Path(sys.argv[1]).read_text().split()[-1])


for name, (board, players) in RUNS.items():
    board.simulate(GAMES, seed=0, players=players, threads=1, progress=False)  # This one compiles.
    before = instructions_so_far()
    games = board.simulate(GAMES, seed=1, players=players, threads=1, progress=False)
    spent = instructions_so_far() - before
    print(f"{name}: {spent / games['rolls'].sum():.2f} instructions a roll")
