"""Pictures of a board, of how long its games last, and of one game. They need matplotlib.

Each function draws on ``ax``, or else on a new pyplot figure, and returns the Axes.
"""

from .board_plot import board
from .game_plot import game
from .length_plots import cdf, density, histogram

__all__ = ["board", "cdf", "density", "game", "histogram"]
