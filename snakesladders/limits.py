"""The sizes past which a call refuses, rather than exhaust memory or patience."""

from dataclasses import dataclass

from ._util.arguments import show
from .errors import BoardLimitError, LimitError


@dataclass(frozen=True)
class Limit:
    """The most of something that one call will take on."""

    most: int
    unit: str
    error: type[LimitError] = LimitError

    def check(self, amount: int, what: str, cure: str) -> None:
        """Refuse `what`, which needs `amount`, if that is too much."""
        if amount > self.most:
            needed = f"{amount:,}" if amount < 10**20 else show(amount)
            raise self.error(
                f"{what} needs {needed} {self.unit}, past the limit of {self.most:,}; {cure}"
            )


SQUARES = Limit(20_000_000, "squares", BoardLimitError)
FACES = Limit(100_000, "die faces", BoardLimitError)
DICE = Limit(100, "summed dice", BoardLimitError)
STREAK = Limit(1_000, "rolls in a streak", BoardLimitError)
MOVES = Limit(200_000_000, "move-table entries", BoardLimitError)
PLAYERS = Limit(1_000, "players", BoardLimitError)

ROWS = Limit(200_000_000, "rows in a frame")
CELLS = Limit(50_000_000, "matrix cells")
TURNS = Limit(20_000_000, "turns listed")
JOINT_MOVES = Limit(40_000_000, "joint moves")
RATIONAL_STATES = Limit(2_000, "states in fractions")
RATIONAL_TURNS = Limit(5_000, "turns listed in fractions")

GAMES = Limit(10**18, "games")
SIMULATED_TURNS = Limit(1_000_000_000, "turns in a simulated game")

FILE_BYTES = Limit(600_000_000, "bytes", BoardLimitError)
"""Room for a jump on every square of the largest board."""
TABLE_CHARACTERS = Limit(30_000_000, "characters", BoardLimitError)
UNZIPPED_BYTES = Limit(100_000_000, "bytes unzipped", BoardLimitError)
NESTING = Limit(20, "levels of nesting", BoardLimitError)
WEIGHT_DIGITS = Limit(4_000, "digits in a weight", BoardLimitError)
"""Python's JSON parser refuses much longer numbers."""

WHAT_IF_SQUARES = Limit(2_000, "squares")
DESIGN_SQUARES = Limit(1_000, "squares")
DESIGN_STATES = Limit(20_000, "states")
DESIGN_STEPS = Limit(10_000_000, "steps")

DRAWN_SQUARES = Limit(2_500, "squares in a picture")
BINS = Limit(10_000, "bins in a picture")

SOLVED_MOVES = Limit(100_000_000, "moves solved in all")
SEATED_MOVES = Limit(200_000, "moves in a joint chain with seats")
PATH_WORK = Limit(2_000_000_000, "operations")
PRODUCT = Limit(10_000_000_000, "multiplications in one sparse product")
