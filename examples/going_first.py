"""What going first is worth, which head start evens it out, and which rules lengthen the game."""

import numpy as np
import pandas as pd

import snakesladders as sl

board = sl.Board.classic()


def chances(starts):
    return board.win_probabilities(starts=starts)["probability"]


def fairest_starts(players):
    """Move one later player at a time to the best of the first few squares, until none gains."""
    squares, starts = [square for square in range(13) if square not in board.jumps], [0] * players
    while True:
        options = [
            [*starts[:seat], square, *starts[seat + 1 :]]
            for seat in range(1, players)
            for square in squares
        ]
        best = min([starts, *options], key=lambda option: np.ptp(chances(option)))
        if best == starts:
            return starts
        starts = best


print("Chance of winning, in per cent, and then with the fairest head starts found")
for players in (2, 3, 4):
    level, starts = 100 * chances([0] * players), fairest_starts(players)
    print(f"\n{players} players: going first is worth {level[1] - 100 / players:.2f} points")
    table = {"level": level, "start on": starts, "then": 100 * chances(starts)}
    print(pd.DataFrame(table).round(2))

variants = {
    "none": board,
    "a six rolls again": board.replace(roll_again_on=6),
    "three sixes restart": board.replace(roll_again_on=6, streak_limit=3),
    "a six to enter": board.replace(enter_on=6),
    "capture": board.replace(capture=True),
    "exact finish": board.replace(overshoot="exact"),
    "bounce finish": board.replace(overshoot="bounce"),
}

# An evening is measured in rolls: rolling again saves turns, but hardly any time.
evenings = sl.compare_boards(variants, players=2)[["mean_turns", "mean_rolls"]]
evenings["longer by %"] = 100 * (evenings["mean_rolls"] / evenings.loc["none", "mean_rolls"] - 1)
print("\nA game for two, under each house rule")
print(evenings.sort_values("mean_rolls").round(1))
