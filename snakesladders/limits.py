"""Every size past which a call refuses, and every budget of work. See ``docs/limits.md``."""

from dataclasses import dataclass
from typing import NamedTuple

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

    def exceeded(self, what: str, cure: str) -> LimitError:
        """The error for `what`, which needs too much, though it is not known how much."""
        return self.error(f"{what} goes past the limit of {self.most:,} {self.unit}; {cure}")


class Budget(NamedTuple):
    """Stored entries and arithmetic to spend: a lump sum, and more for each move eliminated."""

    entries: float
    work: float
    entries_per_move: float = 0
    work_per_move: float = 0


class SearchBudget(NamedTuple):
    """What listing the positions of a step function may take."""

    calls: int
    positions: int
    entries: int
    """Those of the table."""
    characters: float
    """About the length of all the positions as text, which stands for their memory."""


SQUARES = Limit(20_000_000, "squares", BoardLimitError)
FACES = Limit(100_000, "die faces", BoardLimitError)
FACE = Limit(1_000_000_000, "squares in one roll", BoardLimitError)
EXACT_DIGITS = Limit(200_000_000, "digits for its exact weights", BoardLimitError)
DICE = Limit(100, "summed dice", BoardLimitError)
STREAK = Limit(1_000, "rolls in a streak", BoardLimitError)
MISSED_TURNS = Limit(1_000, "missed turns", BoardLimitError)
SHIELDS = Limit(1_000, "shields", BoardLimitError)
OPTIONS = Limit(1_000, "options", BoardLimitError)
OUTCOMES = Limit(100_000, "outcomes of one roll", BoardLimitError)
FUNCTION_CALLS = Limit(20_000_000, "squares and faces to ask about", BoardLimitError)
MOVES = Limit(200_000_000, "move-table entries", BoardLimitError)
PLAYERS = Limit(1_000, "players", BoardLimitError)

DRAWS_IN_A_ROLL = 200
"""A step function that draws more often in one call is taken to be in an endless loop."""
DRAWS_OF_A_ROLL = Limit(250_000, "draws to list its results")
ROLLS_IN_A_TURN = 100_000
"""Where a step function is played directly, a longer turn is taken to be endless."""
FIRST_SEARCH = SearchBudget(10_000, 5_000, 1_000_000, 1e6)
"""Spent when a board is made, to find its step function's slips at once."""
QUICK_SEARCH = SearchBudget(600_000, 100_000, 10_000_000, 3e7)
"""A game that takes more is simulated by calling the function. Seeds depend on these figures."""
FULL_SEARCH = SearchBudget(10_000_000, 1_200_000, 50_000_000, 3e8)
"""For an exact answer."""

ROWS = Limit(200_000_000, "rows in a frame")
CELLS = Limit(50_000_000, "matrix cells")
TURNS = Limit(20_000_000, "turns listed")
JOINT_MOVES = Limit(40_000_000, "joint moves")
JOINT_BYTES = Limit(10_000_000_000, "bytes of memory")
DRAMA_MOVES = Limit(10_000_000, "joint moves")
PLACES = Limit(50, "players")
RATIONAL_STATES = Limit(2_000, "states in fractions")
RATIONAL_RACE_STATES = Limit(5_000, "positions in fractions")
DENSE_STATES = Limit(5_000, "states in a dense matrix")
RATIONAL_DENSE_STATES = Limit(300, "states in a dense matrix of fractions")
RATIONAL_TURNS = Limit(5_000, "turns listed in fractions")

GAMES = Limit(10**18, "games")
SIMULATED_TURNS = Limit(1_000_000_000, "turns in a simulated game")
REPLAYED_MOVES = Limit(20_000_000, "moves in a replay")
MOVES_OF_REPLAYS = Limit(50_000_000, "moves in one frame")
CALLED_MOVES = Limit(5_000_000, "moves of a step function in one frame")
DIAGNOSED_JUMPS = Limit(1_000, "jumps to suspect")

FILE_BYTES = Limit(600_000_000, "bytes", BoardLimitError)
"""Room for a jump on every square of the largest board."""
TABLE_CHARACTERS = Limit(30_000_000, "characters", BoardLimitError)
ALIASED_CHARACTERS = Limit(1_000_000, "characters more for its aliases", BoardLimitError)
UNZIPPED_BYTES = Limit(100_000_000, "bytes unzipped", BoardLimitError)
KEY_PARTS = Limit(20, "parts in a key", BoardLimitError)
WEIGHT_DIGITS = Limit(4_000, "digits in a weight", BoardLimitError)
"""Python's JSON parser refuses much longer numbers."""

BOARDS = Limit(100_000_000, "boards")
RANDOM_BOARDS = Limit(10**18, "random boards")
RANDOM_DRAWS = 100
"""Draws of a random board, before giving up on finding one that always ends."""
BATCH_UNKNOWNS = 256
"""With more snakes, and squares moved back to, random boards are solved one by one."""
BATCH_CELLS = 200_000
"""Likewise if those unknowns times the squares are more than this."""

WHAT_IF_SQUARES = Limit(2_000, "squares")
UPDATE_WORK = Limit(60_000_000_000, "multiplications in low-rank updates")
WHAT_IF_RACES = Limit(60_000_000_000, "multiplications in a race for each jump")
BEST_PLAY_DIGITS = 4_000
"""Decimal digits with which to tell choices apart on a very long game."""

DESIGN_SQUARES = Limit(1_000, "squares")
DESIGN_STATES = Limit(20_000, "states")
DESIGN_TURN_STATES = Limit(3_000, "states on which a turn can begin")
DESIGN_STEPS = Limit(10_000_000, "steps")

DRAWN_SQUARES = Limit(2_500, "squares in a picture")
PRINTED_SQUARES = Limit(400, "squares on a printed page")
LABEL = Limit(200, "characters in a label")
PANELS = Limit(36, "boards in one picture")
FRAMES = Limit(500, "frames in an animation")
BINS = Limit(10_000, "bins in a picture")

SOLVED_MOVES = Limit(100_000_000, "moves solved in all")
SEATED_MOVES = Limit(200_000, "moves between positions")
PATH_WORK = Limit(2_000_000_000, "operations")
PRODUCT = Limit(10_000_000_000, "multiplications in one sparse product")

CALL_COST = 5_000
"""What Python spends around one operation on arrays, in multiplications."""
WORK_PER_MINUTE = 60_000_000_000
"""Multiplications that an ordinary computer makes in a minute. A longer call gives a warning."""
LISTING_WORK = 40_000_000_000
"""Multiplications for a distribution that the user asked for: a few minutes at most."""
SIDE_LISTING_WORK = LISTING_WORK // 10
"""For one column among others, such as the median in a summary."""
CHOSEN_LISTING_WORK = LISTING_WORK * 10
"""For a listing whose length the user chose."""
FIRST_LISTING_WORK = 20_000_000
"""Spent before asking whether the rest of a listing is within reach."""
LEAST_JOINT_ROUNDS = 2_000
"""Rounds that any game of pieces that meet may be followed for, if it fits in memory."""
BOUNDING_STEPS = 10_000
"""Goes spent on bounding what is left of a race, before it is solved on its joint chain instead."""
TAIL_WORK = 1_500_000_000
"""Multiplications spent on waiting for a long game's tail to turn geometric."""
SQUARING_WORK = 30_000_000
"""Multiplications of long integers, for the powers of a small board's matrix."""
DECAY_WORK = 3_000_000_000
"""Multiplications for `tail_decay` and for `quasi_stationary`."""

CHEAP_ELIMINATION = Budget(entries=3e6, work=5e7, entries_per_move=8, work_per_move=60)
"""Past this, iteration is tried."""
LAST_RESORT_ELIMINATION = Budget(entries=2e8, work=2e10)
"""For when iteration has failed."""
RATIONAL_BITS = 60_000
"""To which an answer in fractions is refined from floats, before elimination is tried."""
RATIONAL_ELIMINATION = Budget(entries=1e6, work=1e6)
