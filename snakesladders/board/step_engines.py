"""The engines of a board with a step function: what a search lists, in place of a built table."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import limits
from .._util.array_types import Ints, Mask, Numbers
from ..errors import BoardError, LimitError
from ..limits import SearchBudget
from ..markov.best_play.winning_play import WinningPlay
from ..markov.chain import Chain
from ..markov.long_call import LongCall
from ..markov.races.race import Race
from ..model.game.dead_ends import DeadEnds
from ..model.game.game import Game
from ..model.piece.decisions import DecisionTable
from ..model.piece.move_table import Moves, MoveTable
from ..simulation.dice import Dice
from ..simulation.kernels import KernelSimulator
from ..simulation.run import Simulator
from ..simulation.timed_game import TimedGame
from ..steps.called_game import CalledGame, CallingSimulator, DieStrategy, PositionSimulator
from ..steps.listed_race import ListedRace
from ..steps.position_search import PositionList, PositionSearch
from ..steps.step_function import StepFunction
from ..steps.step_rule import MEMORY, OTHERS, SHARED, SQUARE, Position
from .engines import Engines

_RaceKey = tuple[tuple[int, ...], int]  # The starts, and how many must finish.

_GAMES_WORTH_A_SEARCH = 10_000  # Calling the function for fewer is quicker than listing their race.
_NO_PLAY_TO_WIN = (
    "the best play against an opponent needs a step function with few states, which never uses "
    "others or shared; use strategy='fastest' and best_play(players=1), or a strategy function"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class StepEngines(Engines):
    """Pieces that never meet have an ordinary table. For the rest, positions are listed."""

    step: StepFunction
    _races: dict[_RaceKey, PositionList] = field(default_factory=dict, init=False)
    """The latest race that was listed."""
    _too_large: dict[tuple[_RaceKey, SearchBudget], str] = field(default_factory=dict, init=False)
    """The refusal of each race that has proved too large for a budget."""

    @cached_property
    def bare(self) -> Engines:
        """Those of the same board without the function."""
        return Engines(self.rules, self.strategy)

    def check(self) -> None:
        """See `Engines`. The function itself was tried out when it was given."""
        self.bare.check()

    @property
    def listing(self) -> PositionList:
        """One piece's states."""
        return self.step.listing(limits.FULL_SEARCH)

    @cached_property
    def decisions(self) -> DecisionTable:
        """See `Engines`."""
        return DecisionTable(self.listing.table(self.rules), len(self.rules.dice), 1)

    def check_squares(self, squares: Iterable[int]) -> None:
        """See `Engines`."""
        if idle := sorted(set(self.listing.idle).intersection(squares)):
            raise BoardError(
                f"this asks about a piece on square {idle[0]} with the first memory, where no game "
                f"from the start puts one, and the rule fails beyond those games: "
                f"{self.listing.failure}"
            )

    def game(self, squares: tuple[int, ...], until: int, rational: bool = False) -> Game:
        """See `Engines`."""
        self.check_squares(squares)
        return super().game(squares, until, rational)

    def pieces_meet(self, players: int) -> bool:
        """Whether so many players can affect each other."""
        return players > 1 and (self.step.pieces_meet or self.listing.pieces_meet)

    def resting_squares(self) -> Mask:
        """See `Engines`. A picture waits for no search, so without a listing any square may be."""
        if self.step.is_listed:
            return super().resting_squares()
        return np.arange(self.rules.size + 1) >= min(self.rules.start, 1)

    def meeting_rule(self) -> str | None:
        """See `Engines`. What is shared belongs to one board, so it does not count here."""
        reads_others = "others" in self.step.uses or self.listing.reads_others
        return "a step function that uses others" if reads_others else None

    def memories(self) -> dict[str, Any]:
        """See `Engines`. The goal has the first ones."""
        columns = {}
        for name, at in ("memory", MEMORY), ("shared", SHARED):
            first = self.step.first_memories[name]
            values = [each[at] if each else first for each in self.listing.positions]
            if name in self.step.uses or any(value is not None for value in values):
                columns[name] = np.fromiter(values, dtype=object)
        return columns

    @cached_property
    def to_win(self) -> WinningPlay:
        """See `Engines`."""
        if self.pieces_meet(2):
            raise BoardError(_NO_PLAY_TO_WIN)
        return WinningPlay.of(self.decisions)

    def race_from(
        self,
        squares: tuple[int, ...],
        rational: bool = False,
        until: int = 1,
        long_call: LongCall | None = None,
    ) -> Race:
        """See `Engines`."""
        if not self.pieces_meet(len(squares)):
            return super().race_from(squares, rational, until, long_call)
        listing = self.race_listing(squares, until)
        table = self._race_table(listing)
        chains = (replace(Chain.of(table, rational), position=_progress(listing)),) * len(squares)
        return ListedRace(chains, squares, until, table=table, long_call=long_call or LongCall())

    def work_to_make(self, race: Race) -> int:
        """See `Engines`. It is that of the search, which calls the function for each roll."""
        return self._listing_behind(race).spent.calls * limits.CALL_COST

    def _listing_behind(self, race: Race) -> PositionList:
        """The list from which a race's table was made."""
        if isinstance(race, ListedRace):
            return self.race_listing(race.starts, race.until)
        return self.listing

    def race_listing(
        self, squares: tuple[int, ...], until: int, budget: SearchBudget = limits.FULL_SEARCH
    ) -> PositionList:
        """The positions of a race, with the opening first and the finish last."""
        race = squares, until
        if (listing := self._races.get(race)) is not None:
            return listing
        if (race, budget) in self._too_large:
            raise LimitError(self._too_large[race, budget])
        first, dice = [None, self.step.code.position(squares)], self.die_strategy(len(squares))
        try:
            with self.step.code.watched() as rule:
                listing = PositionSearch(rule, first, until, dice.rolls_in).run(budget)
        except LimitError as refusal:
            self._too_large[race, budget] = str(refusal)
            raise
        listing = listing.renumbered(np.roll(np.arange(len(listing.positions)), -1))
        self._races.clear()
        self._races[race] = listing
        return listing

    def _race_table(self, listing: PositionList) -> MoveTable:
        """A race's table, whose first state is the opening."""
        return replace(listing.table(self.rules), start=0)

    def die_strategy(self, players: int) -> DieStrategy:
        """Which die is rolled in each position, by a player among so many."""
        faces = self.bare.decisions.moves.roll[0, :, 0].tolist()
        if not self.rules.has_choices:
            return DieStrategy(faces)
        if callable(self.strategy):
            return DieStrategy(faces, by_square=self.bare.policy.tolist())
        if self.strategy == "to_win" and players > 1:
            raise BoardError(_NO_PLAY_TO_WIN)
        try:
            positions, dice = self.listing.positions, self.policy.tolist()
        except LimitError as error:
            error.add_note("To simulate a choice of dice on it, give a strategy function too.")
            raise
        by_state = dict(zip(positions, dice, strict=True))
        for square in self.listing.idle:  # No plan was made for these.
            del by_state[positions[square]]
        return DieStrategy(faces, by_state=by_state)

    def is_simulated_by_table(self, players: int) -> bool:
        """Whether the kernels play this game. It depends only on the board and the players."""
        if players > 1 and self.step.pieces_meet:
            return False
        listing = self.step.quick_listing()
        return listing is not None and not (players > 1 and listing.pieces_meet)

    def called_game(self, squares: tuple[int, ...], until: int, max_turns: int) -> CalledGame:
        """The game that is played by calling the function."""
        strategy, weights = self.die_strategy(len(squares)), self.bare.decisions.wide.weights
        return CalledGame(self.step.code, strategy, weights, squares, until, max_turns)

    def calling_simulator(self, game: CalledGame, dice: Dice, games: int) -> Simulator:
        """What plays so many of these games soonest. The games are the same with either."""
        goes = game.max_turns * game.players
        fits_a_kernel = game.players > 1 and game.until == 1 and goes <= limits.SIMULATED_TURNS.most
        may_be_listed = self.rules.size**game.players <= limits.QUICK_SEARCH.positions
        if fits_a_kernel and may_be_listed and games >= _GAMES_WORTH_A_SEARCH:
            with suppress(LimitError):
                listing = self.race_listing(game.starts, 1, limits.QUICK_SEARCH)
                one_piece = Game(self._race_table(listing), (0,), 1)
                if len(listing.coin) == 1 and Chain.of(one_piece.table).sure[0]:
                    timed = TimedGame(one_piece.table, (0,), 1, goes, DeadEnds.none(one_piece))
                    return PositionSimulator(KernelSimulator(timed, dice), game.players)
        return CallingSimulator(game, dice)

    def jumps_passed(self, table: MoveTable) -> Iterator[tuple[Ints, Ints]]:
        """See `Engines`. A jump need not start where the roll landed, so its start counts too."""
        jumps, results = dict(self.rules.jumps), self._results_in(table.moves).ravel()
        paths = [
            [square for start in taken for square in (start, jumps[start])]
            for taken in self.listing.jumps_taken
        ]
        for at in range(max(map(len, paths))):
            square = np.array([path[at] if at < len(path) else -1 for path in paths])[results]
            yield np.flatnonzero(square >= 0), square[square >= 0]

    def uses_of(self, start: int, race: Race) -> Callable[[Moves], Numbers]:
        """See `Engines`."""
        listing, is_listed = self._listing_behind(race), isinstance(race, ListedRace)
        uses = np.array([taken.count(start) for taken in listing.jumps_taken], dtype=np.int16)
        return lambda moves: uses[listing.results if is_listed else self._results_in(moves)]

    def _results_in(self, moves: Moves) -> Ints:
        """The number in `listing` of each of one piece's moves, under the dice chosen in them."""
        by_die = self.listing.results.reshape(len(self.listing.results), len(self.rules.dice), -1)
        return np.asarray(by_die[np.arange(len(by_die)), moves.die[:, 0]])

    def states_in(self, positions: list[Position], squares: tuple[int, ...]) -> Ints:
        """For the race from these squares, the states in each position, with the mover's first."""
        each_piece: list[list[Any]]
        if self.pieces_meet(len(squares)):
            listing = self.race_listing(squares, 1)
            each_piece = [[position] * len(squares) for position in positions]
        else:
            listing = self.listing
            each_piece = [
                [(square, memory, miss, shared, ()), *((*other, shared, ()) for other in others)]
                for square, memory, miss, shared, others in positions
            ]
        state_of = {position: state for state, position in enumerate(listing.positions)}
        return np.array([[state_of[piece] for piece in pieces] for pieces in each_piece])


def _progress(race: PositionList) -> Ints:
    """For each position, the sum of the pieces' squares. The finish, which is last, has most."""
    totals = [
        each[SQUARE] + sum(other[SQUARE] for other in each[OTHERS])
        for each in race.positions
        if each is not None
    ]
    return np.array([*totals, max(totals) + 1], dtype=np.int32)
