"""Pictures of a board, of how long its games last, and of one game. They need matplotlib.

A function that takes ``ax`` draws there, or else on a new pyplot figure, and returns the Axes.
"""

from .board_plot import board
from .convergence_plot import convergence
from .game_plot import game
from .length_plots import cdf, density, histogram
from .matrix_plot import matrix
from .odds_plot import odds
from .position_plots import positions
from .printed_page import printable
from .strategy_plot import strategy

__all__ = [
    "board",
    "cdf",
    "convergence",
    "density",
    "game",
    "histogram",
    "matrix",
    "odds",
    "positions",
    "printable",
    "strategy",
]
