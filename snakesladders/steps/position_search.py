"""Listing the positions that a step function can reach, and the moves between them."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from .._util.arguments import show
from .._util.array_types import Ints, Mask
from .._util.progress import progress_bar
from ..errors import LimitError
from ..limits import SearchBudget
from ..model.piece.columns import Coin, lay_out
from ..model.piece.decisions import DecisionTable
from ..model.piece.move_table import EVENT_TYPE, Event, Moves, MoveTable, States
from ..rules.game_rules import GameRules
from .piece import STAYED_PUT, Weights
from .step_rule import (
    END_THE_TURN,
    MEMORY,
    MISS,
    OTHERS,
    SHARED,
    SQUARE,
    Call,
    Position,
    Rolled,
    StepRule,
    is_rolling,
    passed_on,
    weights_of,
    without_a_roll,
)

_BATCH = 1_024  # The positions that are followed between two looks at the budget.
_LONGEST_MEMORY = 10_000  # Characters. A memory that prints longer is taken to grow without end.
_USUAL_REPEATS = 2_000  # The calls that are made again, to catch a function that is not steady.
_SUSPECT_REPEATS = 200_000  # The fewest, if the function was seen to have a side effect.
_RESULTS_SAMPLED = 8  # Of a roll with many draws, a sample has only the first few results.
_NO_LANDING = Event.STAYED_PUT.value  # An enum is slow to read.


class PositionList(NamedTuple):
    """Numbered positions, which are called states, and what each outcome does in each.

    Many moves have the same *result*, so each result is described once.
    """

    positions: list[Position | None]
    """None is the end of the game."""
    results: Ints
    """By state and column, the number of the result. A column is a roll and a side of the coin."""
    coin: Weights
    """The weights of the coin whose side decides all the draws of a roll."""
    next_state: Ints
    ends_turn: Mask
    landed: Ints
    event: Ints
    jumps_taken: list[tuple[int, ...]]
    """This and the four before it have an entry for each result."""
    reads_others: bool
    changes_shared: bool
    spent: SearchBudget
    idle: list[int]
    """The squares from which the function was not followed. A piece that is put there stays."""
    failure: str = ""
    """Why there are such squares."""

    @property
    def pieces_meet(self) -> bool:
        """Whether one player's roll can make a difference to another's."""
        return self.reads_others or self.changes_shared

    def renumbered(self, order: Ints) -> "PositionList":
        """The same, with the states in this order."""
        return self._replace(
            positions=[self.positions[state] for state in order.tolist()],
            results=self.results[order],
            next_state=order.argsort().astype(np.int32)[self.next_state],
        )

    def with_squares_first(self, squares: Sequence[Position | None]) -> "PositionList":
        """In the engines' order: these states, the others on which a turn begins, and the rest."""
        square_of = {position: square for square, position in enumerate(squares)}
        rank = np.full(len(self.positions), len(squares) + 1)
        rank[self.next_state[self.ends_turn]] = len(squares)
        square = np.fromiter(map(square_of.get, self.positions, repeat(-1)), np.int64)
        return self.renumbered(np.argsort(np.where(square < 0, rank, square), kind="stable"))

    def table(self, rules: GameRules) -> MoveTable:
        """The listing as the engines read it. Its states for the squares, if any, come first."""
        goal, results = self.positions.index(None), self.results
        columns = lay_out(rules, 1, Coin([self.coin]), Coin([]))
        square = np.array(
            [each[SQUARE] if each else rules.goal for each in self.positions], np.int32
        )
        owed = np.array([each[MISS] if each else 0 for each in self.positions], np.int16)
        jumps = dict(rules.jumps)
        counts = {taken: count_jumps(taken, jumps) for taken in set(self.jumps_taken)}
        flat = chain.from_iterable(map(counts.__getitem__, self.jumps_taken))
        by_result = np.fromiter(flat, np.int64).reshape(-1, 2)
        ladders, snakes = by_result.astype(np.int8 if by_result.max() < 2**7 else np.int32).T
        stays = self.landed[results] == STAYED_PUT
        landed = np.where(stays, square[:, None], self.landed[results])

        def everywhere(row: Any) -> Any:
            return np.broadcast_to(row[: results.shape[1]], results.shape)

        moves = Moves(
            die=everywhere(columns.die.astype(np.int16)),
            roll=everywhere(columns.roll),
            double=everywhere(columns.double),
            rolls_again=everywhere(columns.rolls_again),
            landed=landed,
            sent_to=landed,
            next_state=self.next_state[results],
            ends_turn=self.ends_turn[results],
            ladders=ladders[results],
            snakes=snakes[results],
            event=self.event[results],
        )
        zeros = np.zeros_like(owed)
        turn_states = max(int(self.next_state[self.ends_turn].max()), rules.size) + 1
        states = States(square, zeros, owed, zeros, square)
        return MoveTable(
            rules.size, goal, rules.start, columns.weights, states, turn_states, moves, None
        )


def count_jumps(taken: Sequence[int], jumps: dict[int, int]) -> tuple[int, int]:
    """How many of the jumps from these squares are ladders, and how many are snakes."""
    ladders = sum(jumps[start] > start for start in taken)
    return ladders, len(taken) - ladders


class PositionSearch:
    """Follows every roll from the `first` positions, until `until` pieces have finished.

    `rolls_in` gives the faces to try in a position, which are equally many in all of them.
    """

    def __init__(
        self,
        rule: StepRule,
        first: Sequence[Position | None],
        until: int,
        rolls_in: Callable[[Position], Sequence[int]],
    ) -> None:
        self._rule, self._until, self._rolls_in = rule, until, rolls_in
        self._positions = list(first)
        self._state_of = {position: state for state, position in enumerate(first)}
        self._results = array("i")
        """Four numbers for each result: its next state, `ends_turn`, `landed` and `event`."""
        self._jumps_taken: list[tuple[int, ...]] = []
        self._result_of: dict[Rolled, int] = {}
        self._chances: dict[tuple[tuple[int, ...], Weights], int] = {}
        """A number for each set of results between which the draws of a roll decide."""
        self._cells = array("i")
        """For each state and roll, its result; or -1 minus the number of its chance."""
        self._width = len(rolls_in(next(filter(None, first))))
        self._followed = self._calls = 0
        self._characters = 0.0

    def run(self, budget: SearchBudget, idle: Sequence[Position | None] = ()) -> PositionList:
        """List the game, or raise `LimitError`. Either way, refuse an unsteady function.

        Each of `idle` that the game does not reach gets a state too, which leads only to itself.
        """
        side_effects = self._rule.side_effects()
        self._rule.draw_by(_first_option)
        try:
            self._follow_all(budget)
        except LimitError:
            self._check_steady(side_effects)  # Else the positions may be many only by a slip.
            raise
        self._check_steady(side_effects)
        unreached = [each for each in idle if each is not None and each not in self._state_of]
        for position in unreached:
            self._cells.extend([self._result_without_a_roll(position)] * self._width)
        listing = self._listing(budget, [square for square, *_ in unreached])
        if not listing.ends_turn.all():
            table = listing.table(self._rule.rules)
            dice = listing.results.shape[1] // len(table.weights)
            DecisionTable(table, dice, 1).check_turns_end(END_THE_TURN)
        return listing

    def sample(self, count: int) -> list[Call]:
        """Some of the calls that were made, in a shuffled order."""
        calls = (
            Call(position, roll, tuple(draw.pick for draw in draws), move)
            for position, roll, _ in self._shuffled_rolls(count)
            for move, draws in islice(self._rule.every_result(position, roll), _RESULTS_SAMPLED)
        )
        return list(islice(calls, count))

    def _follow_all(self, budget: SearchBudget) -> None:
        positions, done = self._positions, 0
        with progress_bar(None, "positions", None) as advance:
            while done < len(positions):
                batch = positions[done : done + _BATCH]
                self._characters += len(batch) * _characters_in(positions[-1])
                for position in batch:
                    self._follow(position)
                    if self._calls > budget.calls or len(positions) > budget.positions:
                        raise self._too_many()
                if self._characters > budget.characters:
                    raise self._too_many()
                done += len(batch)
                advance(len(batch))

    def _follow(self, position: Position | None) -> None:
        """Add the row of this state."""
        if position is None or not is_rolling(position, self._rule.rules.goal):
            self._cells.extend([self._result_without_a_roll(position)] * self._width)
        else:
            self._cells.extend([self._cell(position, roll) for roll in self._rolls_in(position)])
            self._calls += self._width
        self._followed += 1

    def _cell(self, position: Position, roll: int) -> int:
        move = self._rule.play(position, roll)
        if self._rule.draws:
            return self._result_by_chance(position, roll)
        result = self._result_of.get(move)
        return self._result(move) if result is None else result

    def _result(self, move: Rolled) -> int:
        """The number of a move's result."""
        result = self._result_of.setdefault(move, len(self._jumps_taken))
        if result == len(self._jumps_taken):
            after, ends_turn, landed, jumps_taken = move
            event = _NO_LANDING if landed == STAYED_PUT and not jumps_taken else 0
            landed = after[SQUARE] if landed is None else landed
            self._results.extend((self._state(after, ends_turn), ends_turn, landed, event))
            self._jumps_taken.append(jumps_taken)
        return result

    def _result_without_a_roll(self, position: Position | None) -> int:
        state, event = self._state_of[None], 0
        if position is not None:
            state, event = self._state(without_a_roll(position)[0], True), Event.MISSED_TURN.value
        self._results.extend((state, True, STAYED_PUT, event))
        self._jumps_taken.append(())
        return len(self._jumps_taken) - 1

    def _result_by_chance(self, position: Position, roll: int) -> int:
        """The cell of a roll in which the function draws."""
        moves, draws = zip(*self._rule.every_result(position, roll), strict=True)
        self._rule.draw_by(_first_option)
        self._calls += 2 * sum(map(len, draws))  # A draw takes about as long as two plain calls.
        chance = tuple(map(self._result, moves)), weights_of(draws)
        return -1 - self._chances.setdefault(chance, len(self._chances))

    def _state(self, after: Position, ends_turn: bool) -> int:
        """The number of the position to which a move leads."""
        goal, position = self._rule.rules.goal, after
        square, _, _, shared, others = after
        if square == goal:
            if 1 + sum(other == goal for other, *_ in others) >= self._until:
                return self._state_of[None]
            position = goal, None, 0, shared, others  # What a winner remembers has no effect.
        if ends_turn:
            position = passed_on(position)
        state = self._state_of.setdefault(position, len(self._positions))
        if state == len(self._positions):
            self._positions.append(position)
        return state

    def _listing(self, budget: SearchBudget, idle: list[int]) -> PositionList:
        """Give each roll a column for each side of a coin that can decide any of the chances."""
        coin = Coin({weights for _, weights in self._chances})
        entries = len(self._cells) * len(coin)
        if entries > budget.entries:
            raise self._too_many()
        cells = np.array(self._cells, dtype=np.int32)
        results = cells[:, None].repeat(len(coin), axis=1)
        if self._chances:
            picks = {weights: coin.picks(weights) for weights in {w for _, w in self._chances}}
            by_side = np.array([np.take(each, picks[weights]) for each, weights in self._chances])
            results[cells < 0] = by_side[-1 - cells[cells < 0]]
        next_state, ends_turn, landed, event = np.array(self._results, np.int32).reshape(-1, 4).T
        first_shared = next(filter(None, self._positions))[SHARED]
        return PositionList(
            self._positions,
            results.reshape(len(self._positions), -1),
            coin.weights,
            next_state.copy(),
            ends_turn.astype(bool),
            landed.copy(),
            event.astype(EVENT_TYPE),
            self._jumps_taken,
            self._rule.reads_others,
            any(after[SHARED] != first_shared for after, *_ in self._result_of),
            SearchBudget(self._calls, len(self._positions), entries, self._characters),
            idle,
        )

    def _check_steady(self, side_effects: tuple[Any, ...]) -> None:
        """Follow rolls again in another order, and refuse the function if a result differs."""
        is_suspect = self._rule.side_effects() != side_effects
        calls, rolls = self._calls, len(self._cells)
        wanted = max(calls, _SUSPECT_REPEATS) if is_suspect else _USUAL_REPEATS
        rolls_wanted = wanted * rolls // max(calls, rolls, 1)  # A roll with draws takes many calls.
        self._rule.draw_by(_first_option)
        for position, roll, cell in self._shuffled_rolls(rolls_wanted, repeating=True):
            if self._cell(position, roll) != cell:
                raise self._rule.unsteady(position, roll)
        self._calls = calls  # What the search spent must not depend on how much was repeated.

    def _shuffled_rolls(
        self, count: int, repeating: bool = False
    ) -> Iterator[tuple[Position, int, int]]:
        """The position, face and cell of so many rolls that were followed, each once if it can."""
        shuffler, cells = np.random.default_rng(0), self._followed * self._width
        for _ in range(-(-count // cells) if repeating and cells else 1):
            for at in shuffler.choice(cells, min(count, cells), replace=False).tolist():
                position = self._positions[at // self._width]
                if position is not None and is_rolling(position, self._rule.rules.goal):
                    yield position, self._rolls_in(position)[at % self._width], self._cells[at]

    def _too_many(self) -> LimitError:
        """The refusal, which names what takes the most values."""
        positions = list(filter(None, self._positions))
        players = 1 + len(positions[-1][OTHERS])
        values = {
            "piece.memory": dict.fromkeys(map(itemgetter(MEMORY), positions)),
            "piece.shared": dict.fromkeys(map(itemgetter(SHARED), positions)),
        }
        name = max(values, key=lambda name: len(values[name]))
        cause, cures = "", ["use fewer players"] if players > 1 else []
        if len(values[name]) > 1:
            examples = " and ".join(map(show, list(values[name])[-2:]))
            cause = f", and {name} has taken {len(values[name]):,} values, such as {examples}"
            cures.append(f"keep less in {name}")
        call = f"simulate(games, players={players})" if players > 1 else "simulate(games)"
        return LimitError(
            "this step function has too many positions for an exact answer: the search stopped at "
            f"{len(positions):,}{cause}; use {call}, whose rolls give the playing time too. Or "
            f"{', or '.join([*cures, 'use a smaller board'])}"
        )


def _first_option(weights: Weights) -> int:
    return 0


def _characters_in(position: Position | None) -> float:
    """The length of a position as text, which stands for its memory; infinite if it is too long."""
    try:
        length = len(repr(position))
    except (RecursionError, ValueError):  # It is nested too deeply, or holds too long a number.
        return math.inf
    return length if length <= _LONGEST_MEMORY else math.inf
