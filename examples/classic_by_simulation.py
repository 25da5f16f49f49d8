"""The classic board by simulation, with the exact answers beside it.

This plays 100,000 games, on one thread and on all, and saves five pictures named classic_*.png in
the current folder.
"""

import timeit

import pandas as pd

import snakesladders as sl

GAMES = 100_000
SEED = 1
COUNTS = ["turns", "rolls", "ladders", "snakes"]


def seconds(board, threads):
    """The best of a few runs."""
    runs = timeit.repeat(lambda: board.simulate(GAMES, seed=SEED, threads=threads), number=1)
    return min(runs)


def figures(board, games):
    """Means and typical lengths, simulated and exact."""
    simulated = {f"mean_{count}": games[count].mean() for count in COUNTS}
    simulated["min_turns"] = games["turns"].min()
    simulated["mode_turns"] = games["turns"].mode()[0]
    simulated["median_turns"] = games["turns"].quantile(0.5, interpolation="lower")
    exact = board.summary().iloc[0][list(simulated)]
    return pd.DataFrame({"simulated": pd.Series(simulated), "exact": exact})


def finished_by(board, games, turns):
    """The cdf at some turns, simulated and exact."""
    exact = board.exact_distribution().loc[turns, "cdf"]
    simulated = [(games["turns"] <= turn).mean() for turn in turns]
    return pd.DataFrame({"simulated": simulated, "exact": exact})


def save_pictures(board, games):
    typical = (games["turns"] - games["turns"].median()).abs().idxmin()
    pictures = {
        "classic_board.png": sl.plot.board(board),
        "classic_histogram.png": sl.plot.histogram(board, games, width=5),
        "classic_density.png": sl.plot.density(board, games),
        "classic_cdf.png": sl.plot.cdf(board, games),
        "classic_game.png": sl.plot.game(board.replay(typical, seed=SEED), board),
    }
    for name, ax in pictures.items():
        ax.figure.savefig(name, dpi=150)
    print(f"Saved {', '.join(pictures)}.")


def main():
    board = sl.Board.classic()
    games = board.simulate(GAMES, seed=SEED)
    print(f"The first of {GAMES:,} games:\n{games.head()}\n")

    # A process's first small runs are played in plain numpy. A large one brings in the compiled
    # simulator, so that both timings are of the same code.
    board.simulate(10 * GAMES, seed=SEED)
    sequential, parallel = seconds(board, threads=1), seconds(board, threads=None)
    same = games.equals(board.simulate(GAMES, seed=SEED, threads=1))
    print(f"Sequential: {1000 * sequential:.1f} ms. Parallel: {1000 * parallel:.1f} ms.")
    print(f"Speed-up: {sequential / parallel:.1f}. The same games either way: {same}.\n")

    print(f"{figures(board, games).round(3)}\n")
    cdf = finished_by(board, games, [7, 10, 20, 30, 50, 100, 200])
    print(f"The share of games that are over by each turn:\n{cdf.round(4)}\n")
    save_pictures(board, games)


if __name__ == "__main__":
    main()
