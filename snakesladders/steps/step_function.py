"""What a board holds in place of a step function: its code, and the list of one piece's states.

A pickle holds the list as plain data, which is used only where the code is lost. It names
`StepFunction`, which cannot move.
"""

import inspect
from contextlib import suppress
from functools import cache, partial
from types import NoneType
from typing import Any, Self

import numpy as np

from .. import limits
from .._util.arguments import show
from ..errors import BoardError, LimitError
from ..limits import SearchBudget
from ..model.piece.columns import Coin, lay_out
from ..model.piece.landings import Landings
from ..rules.game_rules import GameRules
from ..rules.overshoot import reroll
from ..rules.user_functions import name_of
from .piece import Piece, Slip
from .position_search import PositionList, PositionSearch
from .step_code import StepCallable, StepCode
from .step_rule import Call, FailedAloneError, StepRule, UnsteadyError, check_memory

_CALLS_KEPT = 1_000  # They are made again before each use, to see that the function is the same.


class StepFunction:
    """A board's `step`. It can be called as the function can, as from another step function.

    Two are equal if they have the same code, and it read the same values.
    """

    code: StepCode

    def __init__(self, step: StepCallable, rules: GameRules, memory: Any, shared: Any) -> None:
        own = step.func if isinstance(step, partial) else step
        self.__name__, self.__doc__ = name_of(own), inspect.cleandoc(own.__doc__ or "")
        code = step.code if isinstance(step, StepFunction) else step
        self.code = StepCode(code, rules, memory, shared)
        self.first_memories = {"memory": memory, "shared": shared}
        self._listing: PositionList | None = None
        self._too_large: tuple[SearchBudget, str] | None = None
        """The largest budget that has proved too small, and the refusal."""

        with self.code.watched() as rule:
            calls = self._try_out(rule)
        self.code.live.calls.extend(calls)
        squares, memories, _, shareds, _ = zip(
            self.code.position((rules.start,)), *(call.move[0] for call in calls), strict=True
        )
        seen = {
            "memory": any(each is not None for each in memories),
            "shared": any(each is not None for each in shareds),
            "draw": any(call.picks for call in calls),
            "others": rule.reads_others,
        }
        self.uses = {name for name, is_seen in seen.items() if is_seen}
        """The parts of a piece that the function is known to use. A search may find more."""
        self.pieces_meet = rule.reads_others or len(set(shareds)) > 1
        """Whether it is known to look at the other pieces, or to change `shared`."""
        self._value = self.code.digest, squares

    def listing(self, budget: SearchBudget) -> PositionList:
        """One piece's states, of which the first are the squares. Raise if they cost more."""
        if self._listing is not None:
            return self._listing
        if self._too_large and budget.calls <= self._too_large[0].calls:
            raise LimitError(self._too_large[1])
        with self.code.watched() as rule:
            listing = self._list(rule, budget, [])
        self._listing = listing
        return listing

    def quick_listing(self) -> PositionList | None:
        """`listing`, if it takes no more than a simulation waits for, however it was made."""
        with suppress(LimitError):
            listing = self.listing(limits.QUICK_SEARCH)
            if all(map(np.less_equal, listing.spent, limits.QUICK_SEARCH)):
                return listing
        return None

    @property
    def is_listed(self) -> bool:
        """Whether `listing` needs no more search."""
        return self._listing is not None

    def serves(self, rules: GameRules, memories: dict[str, Any]) -> bool:
        """Whether its list of states is whole, and is that board's too."""
        is_whole = self._listing is not None and not self._listing.idle
        return is_whole and self.code.is_on(rules) and self.first_memories == memories

    def _try_out(self, rule: StepRule) -> list[Call]:
        """Begin the search, which finds most slips and lists most games. Give some of its calls."""
        searches: list[PositionSearch] = []
        try:
            with suppress(LimitError):
                self._listing = self._list(rule, limits.FIRST_SEARCH, searches)
        except FailedAloneError:  # A rule for several players need not work for one.
            if not self._calls_in_company(rule):
                raise
        calls = searches[-1].sample(_CALLS_KEPT) if searches else []
        if rule.reads_others:
            in_company = self._calls_in_company(rule)
            rule.repeat(in_company[::-1])
            calls += in_company
        return calls

    def _calls_in_company(self, rule: StepRule) -> list[Call]:
        """Some calls with two pieces. One that fails is left out, as no game may come to it."""
        rules, calls, shuffler = rule.rules, [], np.random.default_rng(0)
        squares = np.delete(np.arange(rules.size + 1), rules.goal)
        pairs = shuffler.choice(squares, (_CALLS_KEPT, 2)).tolist()
        for pair, roll in zip(
            pairs, shuffler.choice(rules.faces, len(pairs)).tolist(), strict=True
        ):
            position = self.code.position(pair)
            with suppress(BoardError):
                move = rule.play_with(position, roll, ())
                calls.append(Call(position, roll, (0,) * len(rule.draws), move))
        return calls

    def _list(
        self, rule: StepRule, budget: SearchBudget, searches: list[PositionSearch]
    ) -> PositionList:
        """Search from every square; or from the start, if the function fails where no game goes.

        Each search that is begun is added to `searches`.
        """
        rules = rule.rules
        if rules.size >= budget.positions:
            raise LimitError(
                f"{rules.size:,} squares are too many for an exact answer with a step function; "
                "use a smaller size, or simulate"
            )
        rolls = lay_out(rules, 1, Coin([]), Coin([])).roll.tolist()
        squares = [self.code.position((at,)) for at in range(rules.size + 1)]
        first = [None if at == rules.goal else each for at, each in enumerate(squares)]
        try:
            try:
                searches.append(PositionSearch(rule, first, 1, lambda _: rolls))
                listing = searches[-1].run(budget)
            except (UnsteadyError, LimitError):
                raise
            except BoardError as error:
                from_start = [None, squares[rules.start]]
                searches.append(PositionSearch(rule, from_start, 1, lambda _: rolls))
                listing = searches[-1].run(budget, idle=first)._replace(failure=str(error))
        except LimitError as refusal:
            self._too_large = budget, str(refusal)
            raise
        return listing.with_squares_first(first)

    def __call__(self, piece: Piece) -> Any:
        """Move the piece as the function did when the board was made."""
        return self.code.live.function(piece)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StepFunction) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)

    def __repr__(self) -> str:
        return f"step function {self.__name__}"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        plain, listing = cache(_as_plain_data), None
        with suppress(BoardError):  # The function may have changed, or need several players.
            listing = self._listing or self.quick_listing()
        stored = listing and listing._asdict() | {
            "positions": [each and tuple(map(plain, each)) for each in listing.positions],
            "spent": tuple(listing.spent),
        }
        memories = {name: _as_plain_data(value) for name, value in self.first_memories.items()}
        return vars(self) | {"_listing": stored, "first_memories": memories}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _listing=None, _too_large=None)
        try:
            self.code.rule()
        except BoardError:
            if stored := state["_listing"]:
                self._listing = PositionList(**stored | {"spent": SearchBudget(*stored["spent"])})
        else:  # The code will list the states again, with the user's own values in them.
            self.first_memories = {"memory": self.code.live.memory, "shared": self.code.live.shared}


def as_step(step: Any, rules: GameRules, memory: Any, shared: Any) -> StepFunction | None:
    """What a board's ``step``, ``memory`` and ``shared`` mean, under its other rules."""
    memories = {"memory": memory, "shared": shared}
    for name, value in memories.items():
        if step is None and value is not None:
            raise BoardError(f"{name}={show(value)} is for a step function; give step= too")
        try:
            check_memory(value, name)
        except Slip as slip:
            raise BoardError(f"the board {slip.fault}; {slip.cure}") from None
    if step is None:
        return None
    if not callable(step):
        raise BoardError(f"step is {show(step)}; give a function that takes the piece and moves it")
    _check_no_built_in_rule(rules)
    rules.check()
    Landings(rules)  # Asks an overshoot function what any board asks it, before any other walk.
    if isinstance(step, StepFunction) and step.serves(rules, memories):
        return step
    return StepFunction(step, rules, memory, shared)


def _check_no_built_in_rule(rules: GameRules) -> None:
    built_in = [f"{name}={value!r}" for name, value in rules.house.in_use.items()]
    built_in += ["move="] if rules.move else []
    built_in += ["squares="] if rules.squares else []
    built_in += ["overshoot='reroll'"] if rules.overshoot is reroll else []
    if built_in:
        raise BoardError(
            "a step function gives every rule of a roll, so the board cannot also have "
            f"{' and '.join(built_in)}; write that into the function, as the manual's page "
            '"A rule of your own" does for each built-in rule'
        )


def _as_plain_data(value: Any) -> Any:
    """A memory that any Python can load. A value of the user's own class becomes text."""
    if type(value) in (tuple, frozenset):
        return type(value)(map(_as_plain_data, value))
    return value if type(value) in (NoneType, bool, int, float, str) else repr(value)
