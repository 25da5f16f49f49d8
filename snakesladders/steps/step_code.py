"""A step function's code as it was when its board was made, and the checks that it still is.

A pickle holds the code for the same version of Python. It names `StepCode`, which cannot move.
"""

import pickle
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import cloudpickle

from ..errors import BoardError
from ..rules.game_rules import GameRules
from ..rules.house import HouseRules
from ..rules.special_squares import NO_SPECIALS
from ..rules.user_functions import name_of
from .function_copy import copy_of, differs_from_its_copy, digest_of, local_digest_of, parts_of
from .piece import Piece
from .step_rule import KEEPS_STATE, Call, Position, StepRule, UnsteadyError

StepCallable = Callable[[Piece], Any]

_GIVE_IT_AGAIN = "give it again, as in board.replace(step=...)"


class _Live(NamedTuple):
    """The user's own code and values."""

    function: StepCallable
    memory: Hashable
    shared: Hashable
    calls: list[Call]
    """Some that it answered when the board was made."""


class StepCode:
    """A copy of a step function, with the board on which it is called."""

    digest: str
    _attributes: list[tuple[Any, str]]

    def __init__(
        self, step: "StepCallable | StepCode", rules: GameRules, memory: Any, shared: Any
    ) -> None:
        if isinstance(step, StepCode):
            step.check_recognises((memory, shared))
            function, self._attributes = step.rule().function, step._attributes
            self.digest = step.digest
        else:
            function, self._attributes = copy_of(step, (memory, shared))
            self.digest = digest_of(function)
        self.name, self._board = name_of(function), fields_of(rules)
        self._hold(_Live(function, memory, shared, []))

    def _hold(self, live: _Live | None) -> None:
        self._live, self._refusal = live, ""
        self._as_made = self._uncopied_values()

    def _uncopied_values(self) -> dict[str, str]:
        """Digests of the values that the copy shares with the user, by their names."""
        values = {
            f"{owner.__name__}.{name}": getattr(owner, name, None)
            for owner, name in self._attributes
        }
        if self._live:
            values |= {"the first memory": self._live.memory, "the first shared": self._live.shared}
        return {name: local_digest_of(value) for name, value in values.items()}

    @property
    def live(self) -> _Live:
        """The function and its first memories, unless they were lost in a pickle."""
        if self._live is None:
            raise BoardError(
                f"this needs the code of step function {self.name}, which did not survive "
                f"pickling; {_GIVE_IT_AGAIN}. To send it to workers, keep what cannot be pickled, "
                "such as a cached function, in a module that they can import"
            )
        return self._live

    def is_on(self, rules: GameRules) -> bool:
        """Whether these rules are its own board's, wherever the pieces start."""
        return self._board | {"start": rules.start} == fields_of(rules)

    def position(self, squares: tuple[int, ...]) -> Position:
        """That of pieces that begin on these squares."""
        _, memory, shared, _ = self.live
        return squares[0], memory, 0, shared, tuple((each, memory, 0) for each in squares[1:])

    def rule(self) -> StepRule:
        """The function on its board, if it still does what it did."""
        if self._refusal:
            raise BoardError(self._refusal)
        rules = GameRules(**self._board, squares=NO_SPECIALS, move=None, house=HouseRules())
        changed = f"step function {self.name} has changed since the board was made"
        if name := self._changed_value():
            raise BoardError(f"{changed}, as {name} has; {_GIVE_IT_AGAIN}")
        try:
            StepRule(self.live.function, rules).repeat(self.live.calls)
        except UnsteadyError as error:
            raise BoardError(f"{changed}; {_GIVE_IT_AGAIN}") from error
        return StepRule(self.live.function, rules)

    @contextmanager
    def watched(self) -> Iterator[StepRule]:
        """`rule`, for a search or for many games.

        A function that is found to keep state is refused from then on. By then its variables may
        have filled up, so that it would seem steady the next time.
        """
        rule = self.rule()
        try:
            yield rule
            if name := self._changed_value():
                raise UnsteadyError(f"step function {self.name} alters {name}; {KEEPS_STATE}")
        except UnsteadyError as error:
            self._refusal = str(error)
            raise

    def check_recognises(self, memories: tuple[Any, Any]) -> None:
        """Refuse new first memories with an object in them that the copy has its own copy of."""
        known = parts_of((self.live.memory, self.live.shared))
        for identity, part in parts_of(memories).items():
            if identity not in known and differs_from_its_copy(part):
                raise BoardError(
                    f"the board's copy of step function {self.name} would not recognise {part!r}; "
                    "give step= again, together with memory= and shared="
                )

    def _changed_value(self) -> str | None:
        now = self._uncopied_values()
        return next((name for name in now if now[name] != self._as_made[name]), None)

    def __getstate__(self) -> dict[str, Any]:
        """The user's code and values are pickled apart, so that the rest loads without them."""
        pickled = None
        with suppress(Exception):  # Pickling runs the user's code, which may raise anything.
            self.rule()  # Code that has changed is left out.
            function, memory, shared, calls = self.live
            plain = function, memory, shared, [*map(tuple, calls)]
            pickled = sys.implementation.cache_tag, cloudpickle.dumps(plain)
        return {"name": self.name, "digest": self.digest, "board": self._board, "code": pickled}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.name, self.digest, self._board = state["name"], state["digest"], state["board"]
        self._attributes, live = [], None
        if state["code"] and state["code"][0] == sys.implementation.cache_tag:
            with suppress(Exception):
                function, memory, shared, calls = pickle.loads(state["code"][1])
                live = _Live(function, memory, shared, [*map(Call._make, calls)])
        self._hold(live)


def fields_of(rules: GameRules) -> dict[str, Any]:
    """Those of a board's rules that a step function does not replace."""
    names = "size", "goal", "start", "jumps", "die", "overshoot"
    return {name: getattr(rules, name) for name in names}
