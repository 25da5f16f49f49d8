"""The one way from a board to its move table, and to the chains and races built on that."""

# ruff: noqa: D102 - The members of `SharedEngines` are described in `Engines`.

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np

from .. import limits
from .._util.arguments import show, switch
from .._util.array_types import Ints, Mask, Numbers
from ..errors import BoardError
from ..markov.best_play.fastest_play import FastestPlay
from ..markov.best_play.policy_iteration import Evaluation
from ..markov.best_play.winning_play import WinningPlay
from ..markov.chain import Chain
from ..markov.long_call import LongCall
from ..markov.races.axis_race import AxisRace, joint_race
from ..markov.races.race import Race
from ..markov.races.separate_race import SeparateRace
from ..model.game.deadlock import deadlock, proved_dead
from ..model.game.game import Game
from ..model.meetings import pieces_interact
from ..model.piece.decisions import DecisionTable, policy_of
from ..model.piece.jumps_taken import jump_ends, taking
from ..model.piece.move_table import Moves, MoveTable
from ..model.piece.one_roll import build_table
from ..model.reachability import Reachability
from ..rules.choice import Strategy
from ..rules.game_rules import GameRules
from ..rules.players import as_until, line_up, seat_of
from ..rules.special_squares import Prison


class SharedEngines(Protocol):
    """The part of `Engines` that pictures, checks and designs may use. Best play is not in it."""

    @property
    def rules(self) -> GameRules: ...
    @property
    def every_option(self) -> MoveTable: ...
    @property
    def table(self) -> MoveTable: ...
    @property
    def chain(self) -> Chain: ...
    def resting_squares(self) -> Mask: ...
    def can_trap(self, squares: list[int]) -> bool: ...
    def line_up(self, players: int, starts: Iterable[int] | None) -> tuple[int, ...]: ...
    def race(
        self, players: int, starts: Iterable[int] | None, *, until: int | str, to_move: int = 1
    ) -> Race: ...
    def race_from(self, squares: tuple[int, ...], *, until: int = 1) -> Race: ...


@dataclass(frozen=True, eq=False)
class Engines:
    """What a board keeps between questions, so that each table and solve is made once."""

    rules: GameRules
    strategy: Strategy
    has_company: bool = False
    """Whether the fastest play is planned as if a `Prison` only ended the turn."""

    def check(self) -> None:
        """Find every fault of the board. Best play is not solved until it is wanted."""
        self.rules.check()
        self.decisions.check_turns_end(
            "move a RollAgain square, or change roll_again_on or the die"
        )
        if callable(self.strategy):
            self.policy  # noqa: B018 - Asking the function checks its answers.

    @cached_property
    def decisions(self) -> DecisionTable:
        """The table with every choice still open."""
        return build_table(self.rules)

    @property
    def every_option(self) -> MoveTable:
        """`decisions` as a move table, with a column for each option of each outcome."""
        return self.decisions.wide

    @cached_property
    def table(self) -> MoveTable:
        """One player's game under the strategy."""
        return self.decisions.follow(self.policy) if self.rules.has_choices else self.decisions.wide

    @cached_property
    def chain(self) -> Chain:
        """The chain of `table`, in floats."""
        return Chain.of(self.table)

    def check_squares(self, squares: Iterable[int]) -> None:
        """Refuse any of these on which the rules are not defined. Built-in rules always are."""

    def resting_squares(self) -> Mask:
        """For each square, whether it is the start, or a move from another square can end there."""
        table, found = self.every_option, np.zeros(self.rules.size + 1, dtype=bool)
        ends = table.square[table.moves.next_state]
        found[self.rules.start] = found[ends[ends != table.square[:, None]]] = True
        return found

    def meeting_rule(self) -> str | None:
        """What to call the rule by which a piece acts on the others, if there is one."""
        if not pieces_interact(self.rules):
            return None
        return self.rules.house.meeting_rule or "a Prison"

    def memories(self) -> dict[str, Any]:
        """What a step function remembers in each state, as columns of a frame."""
        return {}

    def jumps_passed(self, table: MoveTable) -> Iterator[tuple[Ints, Ints]]:
        """In order, the squares on which jumps put a piece: flat indices of moves, and squares."""
        return ((cells, square) for cells, square, _ in jump_ends(table.moves, self.rules.jumps))

    def uses_of(self, start: int, race: Race) -> Callable[[Moves], Numbers]:
        """Counts how often each of the race's moves takes the jump from this square."""
        return partial(taking, self.rules.jumps, start)

    def work_to_make(self, race: Race) -> int:
        """About the multiplications in making such a race, beyond those of solving it."""
        return 0

    def can_trap(self, squares: list[int]) -> bool:
        """Whether a piece from one of these squares can be trapped, other than by a `Prison`."""
        table, moves = self.table, self.table.moves_in_company
        graph = self.chain if moves is table.moves else Reachability(moves.next_state, table.goal)
        return not graph.sure[squares].all()

    def chain_in(self, rational: bool) -> Chain:
        """One player's game, in fractions if `rational`."""
        if switch(rational, "rational"):
            return Chain.of(self._exact_table, rational=True)
        return self.chain

    def among(self, players: int) -> "Engines":
        """The engines of one of so many players. Several can free each other from a `Prison`."""
        plans_alone = self.strategy == "fastest" and self.rules.has_choices and not self.has_company
        if players > 1 and plans_alone and len(self.rules.squares.where(Prison)):
            return self._in_company
        return self

    def table_for(self, players: int, rational: bool = False) -> MoveTable:
        """The table by which each of so many players moves."""
        own = self.among(players)
        table = own._exact_table if rational else own.table
        if players == 1 or self.strategy != "to_win" or not self.rules.has_choices:
            return table
        if players > 2:
            raise BoardError(
                f"strategy='to_win' is for two players, not {players}; use strategy='fastest'"
            )
        return self.to_win.table(table, rational=True) if rational else self._table_to_win

    def line_up(self, players: int, starts: Iterable[int] | None) -> tuple[int, ...]:
        """The square on which each player begins, from a user's arguments."""
        return line_up(players, starts, self.rules)

    def race(
        self,
        players: int,
        starts: Iterable[int] | None,
        rational: bool = False,
        until: int | str = "first",
        to_move: int = 1,
    ) -> Race:
        """The game of these players, from a user's arguments. Player `to_move` is seated first."""
        squares = self.seated(players, starts, to_move)
        return self.race_from(squares, rational, as_until(until, len(squares)))

    def seated(self, players: int, starts: Iterable[int] | None, to_move: int) -> tuple[int, ...]:
        """`line_up`, beginning with the square of player `to_move`."""
        squares = self.line_up(players, starts)
        seat = seat_of(to_move, len(squares))
        return squares[seat:] + squares[:seat]

    def race_from(
        self,
        squares: tuple[int, ...],
        rational: bool = False,
        until: int = 1,
        long_call: LongCall | None = None,
    ) -> Race:
        """The game of players on squares that `line_up` has already checked.

        If one call solves several races, the later ones are given the first one's `long_call`.
        """
        long_call = long_call or LongCall()
        game = self.game(squares, until, rational)
        chain = self.among(game.players).chain_in(rational)
        if game.independent:
            chains = (chain,) * game.players
            return SeparateRace(chains, squares, until, table=game.table, long_call=long_call)
        race = joint_race(chain, game, long_call)
        if isinstance(race, AxisRace) and self.ignores_others(game):
            self._refuse_deadlock(game, race.dead())  # Trial games may miss a rare one.
        return race

    def game(self, squares: tuple[int, ...], until: int, rational: bool = False) -> Game:
        """The game that every engine plays from these squares."""
        game = Game(self.table_for(len(squares), rational), squares, until)
        if self.ignores_others(game) and (squares, until) not in self._without_deadlock:
            self._refuse_deadlock(game)
            self._without_deadlock.add((squares, until))
        return game

    def ignores_others(self, game: Game) -> bool:
        """Whether the players choose as if alone, though their pieces can meet."""
        return self.strategy == "fastest" and self.rules.has_choices and not game.independent

    def refuse_deadlock_at(self, game: Game, pieces: Ints) -> None:
        """Raise if the position in which a game stopped, the next to move first, is a deadlock."""
        self._refuse_deadlock(game, proved_dead(game, pieces[None]))

    @cached_property
    def _without_deadlock(self) -> set[tuple[tuple[int, ...], int]]:
        return set()

    def _refuse_deadlock(self, game: Game, dead: Ints | None = None) -> None:
        """Raise if the default strategy can keep a game from ending. Suggest one that cannot."""
        any_choice = replace(game, table=self.decisions.wide)
        if (pieces := deadlock(game, any_choice, dead)) is None:
            return
        cure = "give a strategy function that chooses otherwise there"
        for index, option in (-1, limits.OPTIONS.most), (0, 0):
            table = self.decisions.follow(np.full_like(self.policy, option))
            can_finish = Chain.of(table).sure[list(game.starts)].all()
            if can_finish and deadlock(replace(game, table=table), any_choice) is None:
                cure += f", such as strategy=lambda square, options: options[{index}]"
                break
        raise BoardError(
            "with strategy='fastest' each player chooses as if alone, and from squares "
            f"{show(game.table.square[pieces].tolist())} they would then stop each other from "
            f"finishing for ever; {cure}"
        )

    @cached_property
    def policy(self) -> Ints:
        """What one player chooses at each node of `decisions`."""
        if callable(self.strategy):
            return policy_of(self.strategy, self.rules, self.decisions)
        return self.fastest.policy

    @cached_property
    def fastest(self) -> Evaluation:
        """One player's best play, whatever the strategy."""
        return self._fastest_play().best

    @cached_property
    def to_win(self) -> WinningPlay:
        """Two players' best play, whatever the strategy."""
        return WinningPlay.of(self.decisions)

    def _fastest_play(self) -> FastestPlay:
        wide = self.decisions.wide
        if not self.has_company:
            return FastestPlay.of(self.decisions)
        return FastestPlay.of(
            replace(self.decisions, wide=replace(wide, moves=wide.moves_in_company))
        )

    @cached_property
    def _in_company(self) -> "Engines":
        return replace(self, has_company=True)

    @cached_property
    def _exact_table(self) -> MoveTable:
        """`table`, with best play confirmed in fractions, so that rounding decides no choice."""
        if callable(self.strategy) or not self.rules.has_choices:
            return self.table
        return self.decisions.follow(self._fastest_play().exactly(self.policy).policy)

    @cached_property
    def _table_to_win(self) -> MoveTable:
        return self.to_win.table(self.table)
