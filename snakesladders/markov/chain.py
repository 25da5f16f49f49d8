"""A game as a Markov chain whose step is one roll.

With ``Q`` the chances of moving between transient states, ``N = (I - Q)^-1`` holds the expected
visits, and ``N b`` the expected total of anything that earns ``b`` per roll. Turns, ladders and
snakes are all such rewards, so no house rule needs a formula of its own.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from .. import limits
from .._util.array_types import Ints, Mask, Numbers
from .._util.blockwise import looked_up, over_rows
from .._util.products import matmul
from ..errors import AccuracyError
from ..linalg.elimination import EXIT, Solution
from ..linalg.solver import Solver
from ..model.piece.move_table import MoveTable
from ..model.reachability import Reachability

MOVE_COUNTS = ("rolls", "ladders", "snakes")
"""What a game counts, beside its turns."""

NEAR_UNDERFLOW = 1e-300
"""A smaller chance is a sum of terms that may have lost digits to underflow."""


@dataclass(frozen=True, eq=False)
class Chain(Reachability):
    """Where each outcome leads from each state, and what the move counts as."""

    counts: Mapping[str, Numbers]
    """For turns and each of `count_names`, a table of the same shape as `targets`."""
    weights: tuple[int, ...]
    """The exact weight of each outcome."""
    position: Ints
    """A place on a line for each state, such as its square. The solver eliminates the states from
    the highest place down, and takes a move between distant places to be a long one."""
    number: type = float
    """The kind of number in its answers: float, or on a small board Fraction or Decimal."""
    _means: dict[str, Solution] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, table: MoveTable, rational: bool = False) -> Self:
        """The chain of one player's game."""
        if rational:
            limits.RATIONAL_STATES.check(len(table.square), "this game", "leave rational=False")
        targets, number = table.moves.next_state, Fraction if rational else float
        return cls(targets, table.goal, counts_of(table), table.weights, table.square, number)

    @property
    def count_names(self) -> list[str]:
        """What it counts beside turns: `MOVE_COUNTS`, and then any extra counts of its table."""
        return [name for name in self.counts if name != "turns"]

    @property
    def rational(self) -> bool:
        """Whether its answers are fractions."""
        return self.number is Fraction

    @cached_property
    def chances(self) -> Numbers:
        """The chance of each outcome."""
        return chances_of(self.weights, self.number)

    def numbers(self, mask: Mask) -> Numbers:
        """A mask as ones and zeros, in this chain's kind of `number`."""
        return np.asarray(np.where(mask, self.number(1), self.number(0)))

    def endless(self, count: str) -> Mask:
        """The states from which the expected `count` is infinite."""
        trapped = np.flatnonzero(self.closed_classes > 0)
        return self.reaching(self.mask(trapped[self.counts[count][trapped].any(axis=1)]))

    @cached_property
    def solver(self) -> Solver:
        """The solver for totals over the transient states. A move to any other ends the total."""
        return Solver(self.within(self.transient), self.chances, self.position)

    def within(self, states: Mask) -> Ints:
        """`targets`, with `EXIT` for every move that leads out of these states."""
        stays = np.where(states, np.arange(len(self), dtype=np.int32), EXIT)
        return looked_up(stays, self.targets)

    def discounted(self, states: Mask, chance: float) -> Solver:
        """A solver on these states, for a game that is given up with this chance after a turn."""
        # Each outcome has two columns: one in which play goes on, and one in which it is given up.
        onward = np.where(states[:, None], self.within(states), EXIT)
        targets = np.hstack([onward, np.where(self.counts["turns"], EXIT, onward)])
        chances = np.outer([1 - chance, chance], self.chances).ravel()
        return Solver(targets, chances, self.position)

    def stopped_on(self, states: Mask) -> Self:
        """The game in which a piece that reaches one of these states stays there."""
        own = np.arange(len(self), dtype=np.int32)[:, None]
        return replace(self, targets=np.where(states[:, None], own, self.targets))

    def per_roll(self, values: Callable[[slice], Numbers]) -> Numbers:
        """From each state, the mean value of one roll. `values` gives those of some rows."""
        return over_rows(self.targets, lambda rows: self.averaged(values(rows), rows))

    def mean_per_move(self, count: str) -> Numbers:
        """From each state, the mean that one move adds to one of the `counts`."""
        return self.per_roll(lambda rows: self.counts[count][rows])

    def chances_from(self, rows: slice) -> Numbers:
        """The chance of each outcome from these states: here one row, which serves for all."""
        return self.chances[None]

    def averaged(self, values: Numbers, rows: slice) -> Numbers:
        """For each of these rows of `targets`, the mean of a value for each outcome."""
        return matmul(values, self.chances)

    def chance_to_finish_next(self) -> Numbers:
        """From each state, the chance that the next move finishes."""
        return self.per_roll(lambda rows: self.targets[rows] == self.finish)

    def total(self, rewards: Numbers) -> Solution:
        """The expected total of a reward per roll, until the finish or a closed class."""
        solution = self.solver.solve(rewards)
        return solution._replace(values=np.where(self.transient, solution.values, self.number(0)))

    @cached_property
    def steps(self) -> Solution:
        """The mean number of moves, of any kind."""
        return self.total(self.numbers(np.ones(len(self), dtype=bool)))

    def mean(self, count: str) -> Solution:
        """From each state, the expected total of one of the `counts`."""
        if count not in self._means:
            self._means[count] = self.total(self.mean_per_move(count))
        return self._means[count]

    @cached_property
    def finish_probability(self) -> Solution:
        """From each state, the chance of finishing.

        It is exactly 0 or 1 only where the graph of moves shows that, and NaN where it is too small
        for the solver to tell from its own error.
        """
        doubtful = self.live & ~self.sure
        if not doubtful.any():
            return Solution(self.numbers(self.sure), "graph", 0.0)
        found = self.total(self.chance_to_finish_next())
        chance = strictly_between_0_and_1(found.values) if self.number is float else found.values
        return found._replace(values=np.where(doubtful, chance, self.numbers(self.sure)))


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenFinish(Chain):
    """A chain conditioned on finishing, by Doob's h-transform. It answers for means and moments.

    With ``h`` the chance of finishing, a move from ``s`` to ``t`` has its chance multiplied by
    ``h(t) / h(s)``. The total of a reward ``b`` is then ``N (h b) / h``, with the original ``N``.
    So it keeps the original's moves and solver, and weighs what goes in and what comes out.
    """

    original: Chain
    finishing: Solution
    """The chance ``h`` of finishing from each state."""

    @classmethod
    def of_chain(cls, chain: Chain) -> Self:
        """Condition a chain on finishing."""
        finishing = chain.finish_probability
        return cls(
            chain.targets, chain.finish, chain.counts, chain.weights, chain.position, chain.number,
            original=chain, finishing=finishing._replace(values=np.nan_to_num(finishing.values)),
        )  # fmt: skip

    @cached_property
    def sure(self) -> Mask:
        """Every game that can finish now does."""
        return self.live

    def endless(self, count: str) -> Mask:
        """No state is endless, since no game that finishes has been in a trap."""
        return self.mask([])

    def chances_from(self, rows: slice) -> Numbers:
        """The chance of each outcome from these states, a row each. One into a trap has none."""
        onward = self.finishing.values[self.targets[rows]]
        return np.asarray(self.chances * (onward / self._divisor[rows, None]))

    def averaged(self, values: Numbers, rows: slice) -> Numbers:
        """See `Chain`."""
        return np.asarray((values * self.chances_from(rows)).sum(axis=1))

    def total(self, rewards: Numbers) -> Solution:
        """See `Chain`."""
        values, method, error = self.original.total(rewards * self.finishing.values)
        return Solution(values / self._divisor, method, error + 2 * self.finishing.error_bound)

    def stopped_on(self, states: Mask) -> Self:
        """See `Chain`."""
        return replace(super().stopped_on(states), original=self.original.stopped_on(states))

    @cached_property
    def _divisor(self) -> Numbers:
        return np.where(self.finishing.values > 0, self.finishing.values, self.number(1))


def mean_count(chain: Chain, count: str, start: int) -> Any:
    """The mean of a count for one player's game from `start`."""
    if chain.endless(count)[start]:
        return math.inf
    return representable(chain.mean(count).values[[start]], f"the mean number of {count}")[0]


def provenance(solutions: Iterable[Solution]) -> dict[str, Any]:
    """The method and error bound, for ``attrs``, of the least accurate of some solutions."""
    # Among exact solutions, name one that needed arithmetic.
    worst = max(solutions, key=lambda found: (found.error_bound, found.method != "graph"))
    return {"method": worst.method, "error_bound": float(worst.error_bound)}


def counts_of(table: MoveTable) -> dict[str, Numbers]:
    """What each move counts as, for turns, each of `MOVE_COUNTS`, and the table's extra counts."""
    moves = table.moves
    return {
        "turns": moves.ends_turn,
        "rolls": moves.rolled,
        "ladders": moves.ladders,
        "snakes": moves.snakes,
        **{name: marked(moves) for name, marked in table.extra_counts.items()},
    }


def chances_of(weights: tuple[int, ...], number: type = float) -> Numbers:
    """Exact weights as chances of this kind of number."""
    total = sum(weights)
    if number is float:  # A weight may be too large for a float, though its chance is not.
        return np.array([weight / total for weight in weights])
    return np.array([number(weight) / total for weight in weights])


def strictly_between_0_and_1(chance: Any) -> Any:
    """Keep rounding from turning a possibility into an impossibility or a certainty."""
    return np.clip(chance, np.nextafter(0, 1), np.nextafter(1, 0))


def representable(values: Numbers, what: str) -> Numbers:
    """These values, which are known to be finite. Raise if floats could not find one."""
    if values.dtype != object and not np.isfinite(values).all():
        raise AccuracyError(
            f"{what} is finite, but depends on chances too small to resolve in floats; "
            "on a small board, summary and expected_turns are exact with rational=True"
        )
    return values
