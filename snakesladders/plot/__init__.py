"""Pictures of a board, of how long its games last, and of one game. They need matplotlib.

A function that takes ``ax`` draws there, or else on a new pyplot figure, and returns the Axes.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .boards.board_plot import board as board
    from .boards.pages import printable as printable
    from .boards.position_plots import positions as positions
    from .boards.strategy_plot import strategy as strategy
    from .charts.convergence_plot import convergence as convergence
    from .charts.game_plots import game as game
    from .charts.game_plots import odds as odds
    from .charts.length_plots import cdf as cdf
    from .charts.length_plots import density as density
    from .charts.length_plots import histogram as histogram
    from .charts.matrix_plot import matrix as matrix

_MODULES = {
    "board": ".boards.board_plot",
    "cdf": ".charts.length_plots",
    "convergence": ".charts.convergence_plot",
    "density": ".charts.length_plots",
    "game": ".charts.game_plots",
    "histogram": ".charts.length_plots",
    "matrix": ".charts.matrix_plot",
    "odds": ".charts.game_plots",
    "positions": ".boards.position_plots",
    "printable": ".boards.pages",
    "strategy": ".boards.strategy_plot",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """Import a picture's function when it is asked for, since matplotlib is slow to load."""
    if name not in _MODULES:
        raise AttributeError(f"sl.plot has no {name!r}; use {', '.join(__all__)}")
    if find_spec("matplotlib") is None:
        raise ImportError(
            "pictures need matplotlib; run `pip install matplotlib`, "
            'or `pip install ".[plot]"` in a clone of snakesladders',
            name="matplotlib",
        )
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
