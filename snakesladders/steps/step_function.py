"""What a board holds in place of a step function: its code as it was, and one piece's listing.

A pickle holds the code, for the same version of Python, and the listing as plain data, which is
used only where the code is lost. It names the classes here, so they cannot move.
"""

import inspect
import pickle
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from types import NoneType
from typing import Any, NamedTuple, Self

import cloudpickle
import numpy as np

from .. import limits
from .._util.arguments import show
from ..errors import BoardError, LimitError
from ..limits import SearchBudget
from ..model.piece.columns import Coin, lay_out
from ..model.piece.landings import Landings
from ..rules.game_rules import GameRules
from ..rules.house import HouseRules
from ..rules.overshoot import reroll
from ..rules.special_squares import NO_SPECIALS
from ..rules.user_functions import name_of
from .function_copy import copy_of, digest_of
from .piece import Piece
from .position_search import PositionList, PositionSearch
from .step_rule import Call, Position, StepFailedAloneError, StepRule, check_hashable

StepCallable = Callable[[Piece], Any]

_CALLS_KEPT = 1_000  # They are made again before each use, to see that the function is the same.


class _Live(NamedTuple):
    """The parts of `StepCode` that hold the user's own code and values."""

    function: StepCallable
    memory: Hashable
    shared: Hashable
    calls: list[Call]


class StepCode:
    """A copy of a step function, and some of the calls that it answered when its board was made."""

    digest: str

    def __init__(
        self, step: "StepCallable | StepCode", rules: GameRules, memory: Any, shared: Any
    ) -> None:
        if isinstance(step, StepCode):
            step.rule()  # Refuses code that has changed.
            function, self.digest = step.live.function, step.digest
        else:
            function = copy_of(step, (memory, shared))
            self.digest = digest_of(function)
        self.name = name_of(function)
        self.game = _game_of(rules)
        """What a call can depend on, beside the position."""
        self._live: _Live | None = _Live(function, memory, shared, [])

    @property
    def live(self) -> _Live:
        """The function, unless it was lost in a pickle."""
        if self._live is None:
            raise BoardError(
                f"this needs the code of step function {self.name}, which did not survive "
                "pickling; give it again, as in board.replace(step=...)"
            )
        return self._live

    def rule(self) -> StepRule:
        """The function on its board, if it still does what it did."""
        size, goal, jumps, die, overshoot = self.game
        rules = GameRules(size, goal, 0, jumps, NO_SPECIALS, die, overshoot, None, HouseRules())
        StepRule(self.live.function, rules).repeat(
            self.live.calls,
            "has changed since the board was made, and does something else",
            "an answer would be about another game. Give it again, as in board.replace(step=...)",
        )
        return StepRule(self.live.function, rules)

    def position(self, squares: tuple[int, ...]) -> Position:
        """That of pieces that begin on these squares."""
        _, memory, shared, _ = self.live
        return squares[0], memory, 0, shared, tuple((each, memory, 0) for each in squares[1:])

    def __getstate__(self) -> dict[str, Any]:
        """The user's code and values are pickled apart, so that the rest loads without them."""
        pickled = None
        with suppress(Exception):  # Pickling runs the user's code, which may raise anything.
            function, memory, shared, calls = self.live
            plain = function, memory, shared, [*map(tuple, calls)]
            pickled = sys.implementation.cache_tag, cloudpickle.dumps(plain)
        return {"name": self.name, "digest": self.digest, "game": self.game, "pickled": pickled}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.name, self.digest, self.game = state["name"], state["digest"], state["game"]
        self._live = None
        if state["pickled"] and state["pickled"][0] == sys.implementation.cache_tag:
            with suppress(Exception):
                function, memory, shared, calls = pickle.loads(state["pickled"][1])
                self._live = _Live(function, memory, shared, [*map(Call._make, calls)])


class StepFunction:
    """A board's `step`. It can be called as the function can, as from another step function.

    Two are equal if they have the same code, and it read the same values.
    """

    code: StepCode

    def __init__(self, step: StepCallable, rules: GameRules, memory: Any, shared: Any) -> None:
        code = step.code if isinstance(step, StepFunction) else step
        self.__name__ = name_of(step)
        self.__doc__ = inspect.getdoc(step) if code is not step or inspect.isroutine(step) else None
        self.code = StepCode(code, rules, memory, shared)
        self._first_memories = memory, shared
        self._listing: PositionList | None = None
        self._too_large: tuple[SearchBudget, str] | None = None
        """The largest budget that has proved too small, and the refusal."""
        calls, reads_others = self._try_out()
        after = [call.move[0] for call in calls]
        seen = {
            "memory": any(value is not None for value in (memory, *(each[1] for each in after))),
            "shared": any(value is not None for value in (shared, *(each[3] for each in after))),
            "draw": any(call.picks for call in calls),
            "others": reads_others,
        }
        self.uses = {name for name, is_seen in seen.items() if is_seen}
        """The parts of a piece that the function is known to use. A search may find more."""
        self.pieces_meet = reads_others or any(each[3] != shared for each in after)
        """Whether it is known to look at the other pieces, or to change `shared`."""
        self._value = self.code.digest, tuple(each[0] for each in after)

    @property
    def is_listed(self) -> bool:
        """Whether `listing` needs no more search."""
        return self._listing is not None

    def is_for(self, rules: GameRules, memory: Any, shared: Any) -> bool:
        """Whether it would answer for that board just as it does for its own."""
        return (self.code.game, self._first_memories) == (_game_of(rules), (memory, shared))

    def listing(self, budget: SearchBudget) -> PositionList:
        """One piece's states, of which the first are the squares. Raise if they cost more."""
        if self._listing is None:
            if self._too_large and budget.calls <= self._too_large[0].calls:
                raise LimitError(self._too_large[1])
            self._list(self._search(self.code.rule()), budget)
        assert self._listing is not None
        return self._listing

    def quick_listing(self) -> PositionList | None:
        """`listing`, if it takes no more than a simulation waits for, however it was made."""
        with suppress(LimitError):
            listing = self.listing(limits.QUICK_SEARCH)
            if all(map(np.less_equal, listing.spent, limits.QUICK_SEARCH)):
                return listing
        return None

    def _try_out(self) -> tuple[list[Call], bool]:
        """Begin the search, which finds most slips and lists most games.

        Keep and return some of its calls, and whether any looked at the other pieces.
        """
        rule, calls = self.code.rule(), self.code.live.calls
        search = self._search(rule)
        try:
            self._list(search, limits.FIRST_SEARCH)
        except LimitError:
            pass
        except StepFailedAloneError:  # A rule for several players need not work for one.
            if not self._calls_in_company(rule):
                raise
        calls += search.sample(_CALLS_KEPT)
        if rule.reads_others:
            in_company = self._calls_in_company(rule)
            rule.repeat(in_company[::-1])
            calls += in_company
        return calls, rule.reads_others

    def _calls_in_company(self, rule: StepRule) -> list[Call]:
        """Some calls with two pieces. One that fails is left out, as no game may come to it."""
        rules, calls, shuffler = rule.rules, [], np.random.default_rng(0)
        squares = np.delete(np.arange(rules.size + 1), rules.goal)
        for pair in shuffler.choice(squares, (_CALLS_KEPT, 2)).tolist():
            position, roll = self.code.position(pair), int(shuffler.choice(rules.faces))
            with suppress(BoardError):
                move = rule.play_with(position, roll, ())
                calls.append(Call(position, roll, (0,) * len(rule.draws), move))
        return calls

    def _search(self, rule: StepRule) -> PositionSearch:
        rules = rule.rules
        rolls = lay_out(rules, 1, Coin([]), Coin([])).roll.tolist()
        squares = range(min(rules.size, limits.FULL_SEARCH.positions) + 1)
        first = [None if at == rules.goal else self.code.position((at,)) for at in squares]
        return PositionSearch(rule, first, 1, lambda _: rolls)

    def _list(self, search: PositionSearch, budget: SearchBudget) -> None:
        try:
            listing = search.run(budget)
        except LimitError as refusal:
            self._too_large = budget, str(refusal)
            raise
        # The engines want the states on which a turn can begin to come before the others.
        within_a_turn = np.arange(len(listing.positions)) > self.code.game[0]
        within_a_turn[listing.next_state[listing.ends_turn]] = False
        if within_a_turn.any():
            listing = listing.renumbered(np.argsort(within_a_turn, kind="stable"))
        self._listing = listing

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
        listing = None
        with suppress(BoardError):  # The function may have changed, or need several players.
            listing = self._listing or self.quick_listing()
        return vars(self) | {"_listing": listing and _as_plain_data(listing)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _listing=None, _too_large=None)
        with suppress(BoardError):
            self.code.rule()
            return  # The function can list its states again, with their own memories.
        if stored := state["_listing"]:
            self._listing = PositionList(**stored | {"spent": SearchBudget(*stored["spent"])})


def _game_of(rules: GameRules) -> tuple[Any, ...]:
    return rules.size, rules.goal, rules.jumps, rules.die, rules.overshoot


def as_step(step: Any, rules: GameRules, memory: Any, shared: Any) -> StepFunction | None:
    """What a board's ``step``, ``memory`` and ``shared`` mean, under its other rules."""
    memories = {"memory": memory, "shared": shared}
    if step is None:
        for name, value in memories.items():
            if value is not None:
                raise BoardError(f"{name}={show(value)} is for a step function; give step= too")
        return None
    if not callable(step):
        raise BoardError(f"step is {show(step)}; give a function that takes the piece and moves it")
    try:
        for name, value in memories.items():
            check_hashable(value, name)
    except BoardError as error:
        raise BoardError(f"the board {error}") from None
    built_in = [f"{name}={value!r}" for name, value in rules.house.in_use.items()]
    built_in += ["move="] if rules.move else []
    built_in += ["squares="] if rules.squares else []
    built_in += ["overshoot='reroll'"] if rules.overshoot is reroll else []
    if built_in:
        raise BoardError(
            f"a step function gives every rule of a roll, so the board cannot also have "
            f"{' and '.join(built_in)}; write that into the function, as the manual's page "
            '"A rule of your own" does for each built-in rule'
        )
    rules.check()
    Landings(rules)  # Asks an overshoot function what any board asks it, before any other walk.
    if isinstance(step, StepFunction) and step.is_for(rules, memory, shared):
        return step
    return StepFunction(step, rules, memory, shared)


def _as_plain_data(listing: PositionList) -> dict[str, Any]:
    """A listing that any Python can load. A memory that is not a number or text becomes text."""

    @cache
    def plain(value: Any) -> Any:
        return value if type(value) in (NoneType, bool, int, float, str) else repr(value)

    positions = [
        each and (each[0], plain(each[1]), each[2], plain(each[3]), ())
        for each in listing.positions
    ]
    return listing._asdict() | {"positions": positions, "spent": tuple(listing.spent)}
