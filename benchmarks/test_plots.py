"""Pictures."""

import io

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from timing import alone, beside

import snakesladders as sl

BOARD = sl.Board.classic()
TURNS = 30


def test_animation(benchmark, tmp_path):
    """Each side goes from the board to a GIF of the same size, so ours pays for its first frame."""

    def ours():
        film = sl.plot.positions(BOARD, TURNS, animate=True)
        film.save(tmp_path / "ours.gif")
        plt.close(film.figure)

    def by_hand():
        frames = []
        for _, chances in BOARD.position_distribution(TURNS).iterrows():
            figure = Figure(figsize=(8.5, 6.8))
            sl.plot.board(BOARD, chances, ax=figure.add_axes((0, 0, 0.8, 1)))
            figure.savefig(tiff := io.BytesIO(), format="tiff")
            frames.append(Image.open(tiff).convert("RGB"))
        frames[0].save(tmp_path / "by_hand.gif", save_all=True, append_images=frames[1:])

    work, peer = "`plot.positions` as a GIF", "`plot.board` for each frame"
    beside(benchmark, work, ours, peer, by_hand, rounds=2, per=TURNS + 1, unit="frame")
    for name in "ours.gif", "by_hand.gif":
        with Image.open(tmp_path / name) as gif:
            assert gif.n_frames == TURNS + 1


def test_density(benchmark):
    games = BOARD.simulate(10**7, seed=0)

    def draw():
        ax = sl.plot.density(BOARD, games, ax=Figure().subplots())
        ax.figure.savefig(io.BytesIO(), format="png")
        return ax

    ax = alone(benchmark, "`plot.density` of 10⁷ games, to PNG", draw, rounds=3)
    smoothed, exact = (curve.get_ydata() for curve in ax.get_legend_handles_labels()[0])
    assert np.abs(smoothed - exact).max() < 0.05
