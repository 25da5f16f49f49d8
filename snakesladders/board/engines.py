"""The one way from a board to its move table, and to the chains and races built on that."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..markov.chain import Chain
from ..markov.races import Race, race
from ..model.move_table import MoveTable
from ..rules.players import line_up


@dataclass(frozen=True, eq=False)
class Engines:
    """What a board keeps between questions, so that each solve is done once."""

    table: MoveTable

    @cached_property
    def chain(self) -> Chain:
        """One player's game, in floats."""
        return Chain.of(self.table)

    def chain_in(self, rational: bool) -> Chain:
        """One player's game, in fractions if `rational`."""
        return Chain.of(self.table, rational=True) if rational else self.chain

    def line_up(self, players: int, starts: Iterable[int] | None) -> tuple[int, ...]:
        """The square on which each player begins, from a user's arguments."""
        return line_up(players, starts, self.table.start, self.table.size)

    def race(self, players: int, starts: Iterable[int] | None, rational: bool = False) -> Race:
        """The game of these players."""
        return race(self.table, self.chain_in(rational), self.line_up(players, starts))
