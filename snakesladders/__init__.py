"""Everything about a game of Snakes and Ladders, exactly and by simulation.

>>> import snakesladders as sl
>>> int(sl.Board.classic().exact_distribution()["pmf"].idxmax())
20
"""

from . import plot
from .board import Board
from .board.presets import presets
from .board.race_questions import race
from .checking import compare_to_exact, diagnose, goodness_of_fit, histogram
from .design import DesignError, compare_boards, design_board, random_boards, sweep
from .errors import (
    AccuracyError,
    BoardError,
    LimitError,
    LongCallWarning,
    MissingValueWarning,
    NoEffectWarning,
    SkippedInputWarning,
    SkippedSquareWarning,
    UnfinishedGamesWarning,
)
from .files import read_board
from .rules.choice import Choice
from .rules.die import Die
from .rules.house import HouseRules
from .rules.overshoot import OvershootRule, bounce, clamp, exact, reroll
from .rules.special_squares import Chance, Hold, MissTurn, Prison, RollAgain, Safe, Shield
from .steps.piece import Piece

__version__ = "3.0.0"

__all__ = [
    "AccuracyError",
    "Board",
    "BoardError",
    "Chance",
    "Choice",
    "DesignError",
    "Die",
    "Hold",
    "HouseRules",
    "LimitError",
    "LongCallWarning",
    "MissTurn",
    "MissingValueWarning",
    "NoEffectWarning",
    "OvershootRule",
    "Piece",
    "Prison",
    "RollAgain",
    "Safe",
    "Shield",
    "SkippedInputWarning",
    "SkippedSquareWarning",
    "UnfinishedGamesWarning",
    "bounce",
    "clamp",
    "compare_boards",
    "compare_to_exact",
    "design_board",
    "diagnose",
    "exact",
    "goodness_of_fit",
    "histogram",
    "plot",
    "presets",
    "race",
    "random_boards",
    "read_board",
    "reroll",
    "sweep",
]
