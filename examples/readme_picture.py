"""The README's picture: the classic board, how long its games last, and the odds through one.

Run ``python examples/readme_picture.py docs/classic.png``. With no path, it saves classic.png in
the current folder.
"""

import sys

import matplotlib.pyplot as plt

import snakesladders as sl


def main(path="classic.png"):
    board = sl.Board.classic()
    games = board.simulate(100_000, seed=1)
    panels = [["board", "lengths"], ["board", "odds"]]
    figure, axes = plt.subplot_mosaic(panels, figsize=(13, 6.2), layout="constrained")
    sl.plot.board(board, ax=axes["board"])
    sl.plot.histogram(board, games, width=5, ax=axes["lengths"])
    sl.plot.odds(board, board.replay(0, seed=1, players=2), swings=2, ax=axes["odds"])
    figure.savefig(path, dpi=110)

    mean = board.summary()["mean_turns"].item()
    print(f"Mean turns: {mean:.3f} exact, {games['turns'].mean():.3f} simulated. Saved {path}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
