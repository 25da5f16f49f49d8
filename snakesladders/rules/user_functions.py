"""A user's ``move``, ``overshoot`` or ``strategy`` function, together with its answers.

A function can change after a board is made, as a lambda does when its loop variable moves on, and
it may not survive pickling. So a board asks it once, and keeps the answers as part of its value.
Whatever is derived from the board uses those answers. If it needs new ones, the function is first
asked all the old questions again, and is refused if it now answers any of them differently.

A pickle holds the answers as plain data, so the board opens under any release and any Python. The
code goes with them where it can, because a worker that changes the die, or draws random boards,
needs new answers. cloudpickle saves it: `pickle` cannot send a lambda, or a notebook's function.
"""

import inspect
import math
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import cloudpickle
import numpy as np

from .._util.arguments import is_whole, show, whole
from .._util.array_types import Ints
from ..errors import BoardError
from .overshoot import BUILT_IN_MOVES, BUILT_IN_RULES
from .special_squares import Chance
from .weights import exact_weights, is_incomplete

Arguments: TypeAlias = tuple[Any, ...]
"""A call's arguments after the square: ``(roll, size)``, or ``(options,)`` for a strategy."""

# A random function could repeat a few answers by luck, so it must repeat about this many at least.
_FEWEST_REPEATS = 500
_BUILT_IN = {"overshoot": BUILT_IN_RULES.values(), "move": BUILT_IN_MOVES.values()}
_USE_PAIRS = (
    "where two outcomes are the same square, a mapping keeps only one of their weights. Return a "
    "list of pairs, [(square, weight), ...], whose repeats add up"
)


class Answers(NamedTuple):
    """What a function said about some squares, in increasing order, for one set of `Arguments`."""

    squares: Ints
    given: tuple[Any, ...]

    def at(self, squares: Ints) -> Self:
        """Those of the answers that are about these squares."""
        if np.array_equal(squares, self.squares):
            return self
        rows = np.flatnonzero(np.isin(self.squares, squares))
        return type(self)(self.squares[rows], tuple(self.given[row] for row in rows))

    def joined(self, other: Self) -> Self:
        """These answers and the `other`, which are about other squares."""
        squares, given = np.append(self.squares, other.squares), self.given + other.given
        order = squares.argsort()
        return type(self)(squares[order], tuple(given[row] for row in order))


class UserFunction:
    """What a board holds in place of a user's function. It can be called as the function can.

    Two are equal if they have one name, and gave their boards the same answers.
    """

    rescales_chances = False
    """Whether weights of any total are taken, as they were for the boards pickled before 2.0."""
    _first_mapping: tuple[float, str] | None = None
    """The total and the text of the first mapping of several squares that the function gave."""

    def __init__(self, field: str, function: Callable[..., Any]) -> None:
        self.field, self.__name__ = field, name_of(function)
        self.__doc__ = inspect.getdoc(function) if inspect.isroutine(function) else None
        self._known: dict[Arguments, Answers] = {}
        """The answers given to this board, and to the boards that it was derived from."""
        if isinstance(function, UserFunction) and function.field == field:
            vars(self).update(vars(function))  # A derived board inherits the code and the answers.
        else:
            self._function = function
        self._own: dict[Arguments, Answers] | None = None
        """The answers that this board was made with, by which it is compared."""

    def answers(self, questions: Mapping[Arguments, Ints]) -> dict[Arguments, Answers]:
        """The checked answers about these squares, each array of which is in increasing order."""
        known, new = dict(self._known), {}
        for arguments, squares in questions.items():
            if arguments not in known:
                new[arguments] = squares
            elif len(
                lacking := np.setdiff1d(squares, known[arguments].squares, assume_unique=True)
            ):
                new[arguments] = lacking
        for arguments, found in self._learn(new).items():
            known[arguments] = known[arguments].joined(found) if arguments in known else found
        wanted = {arguments: known[arguments].at(at) for arguments, at in questions.items()}
        if self._own is None:  # The first to ask is the board, as it is being made.
            self._own, self._known = wanted, known
        return wanted

    def _learn(self, questions: Mapping[Arguments, Ints]) -> dict[Arguments, Answers]:
        """Ask new questions, and make sure that the function always answers alike."""
        if not questions:
            return {}
        if self._function is None:
            raise BoardError(
                f"this change needs new answers from {self!r}, whose code did not survive "
                f"pickling; give it again, as in board.replace({self.field}=...)"
            )
        shuffler = np.random.default_rng(0)
        self._repeat(
            self._known,
            shuffler,
            "has changed its answer since the board was made,",
            "this change needs new answers, which would be about another game. Fix the values "
            "that it reads, as k=k does in a lambda's arguments, and give it to the board again",
        )
        found, distinct = {}, dict[Any, Any]()  # Equal answers share one object, to save memory.
        for arguments, squares in questions.items():
            given = (self._ask(square, arguments) for square in squares.tolist())
            found[arguments] = Answers(squares, tuple(distinct.setdefault(a, a) for a in given))
        cure = "it is asked when the board is made, so it must not be random or keep state"
        if self.field != "strategy":
            cure += ". For a chance, return [(square, weight), ...]"
        cure += ". For a rule that remembers, write a step function and use piece.memory"
        for _ in range(max(1, _FEWEST_REPEATS // sum(map(len, questions.values())))):
            self._repeat(found, shuffler, "gave different answers", cure)
        return found

    def _repeat(
        self,
        earlier: Mapping[Arguments, Answers],
        shuffler: np.random.Generator,
        fault: str,
        cure: str,
    ) -> None:
        """Ask these questions again, and refuse the function if an answer differs.

        They are shuffled, since a function that remembers its last call repeats itself in order.
        """
        groups = list(earlier.items())
        sizes = np.array([len(answers.given) for _, answers in groups], dtype=np.intp)
        order = shuffler.permutation(sizes.sum())
        in_group = np.arange(len(groups)).repeat(sizes)[order]
        rows = order - (sizes.cumsum() - sizes)[in_group]
        for group, row in zip(in_group.data, rows.data, strict=True):
            arguments, (squares, given) = groups[group]
            square = squares.item(row)
            if self._ask(square, arguments) != given[row]:
                raise self._refusal(fault, square, arguments, cure)

    def _ask(self, square: int, arguments: Arguments) -> Any:
        try:
            answer = self._function(square, *arguments)
        except Exception as error:
            raise self._refusal(f"raised {error!r}", square, arguments) from error
        try:
            if self.field == "strategy":
                return _option(answer, arguments[0])
            if answer is None and self.field == "move":
                return None
            landing = _landing(answer, arguments[1], self.rescales_chances)
        except (TypeError, ValueError) as error:
            cure = str(error) if isinstance(error, BoardError) else ""  # Ours have their own cure.
            raise self._refusal(f"returned {show(answer)}", square, arguments, cure) from error
        if isinstance(landing, Chance) and isinstance(answer, Mapping):
            self._check_total(answer, square, arguments)
        return landing

    def _check_total(self, weights: Mapping[int, Any], square: int, arguments: Arguments) -> None:
        """Refuse mappings whose totals differ: a square that is written twice loses a weight."""
        total = sum(map(float, weights.values()))
        if self._first_mapping is None:
            self._first_mapping = total, show(weights)
        usual, example = self._first_mapping
        if not math.isclose(total, usual) and not self.rescales_chances:
            raise self._refusal(
                f"returned {example} with a total of {usual:g}, but {show(weights)} with {total:g}",
                square,
                arguments,
                _USE_PAIRS,
            )

    def _refusal(self, fault: str, square: int, arguments: Arguments, cure: str = "") -> BoardError:
        if self.field == "strategy":
            where = f"on square {square}, where the options are {show(arguments[0])}"
            usual = "it must take (square, options) and return one of the options"
        else:
            where = f"for a roll of {arguments[0]} from square {square}"
            usual = (
                "it must take (square, roll, size) and return a whole square from 0 to "
                f"{arguments[1]}, or [(square, weight), ...] with a positive weight for every "
                "outcome"
            )
            if self.field == "move":
                usual += ", or None for the usual move"
        return BoardError(f"{self!r} {fault} {where}; {cure or usual}")

    def __call__(self, square: int, *arguments: Any) -> Any:
        """The answer that the board keeps; for a question that it never asked, the function's."""
        if (known := self._known.get(arguments)) is not None:
            row = known.squares.searchsorted(square)
            if row < len(known.squares) and known.squares[row] == square:
                answer = known.given[row]
                is_chance = isinstance(answer, Chance)
                return list(zip(answer.ends, answer.weights, strict=True)) if is_chance else answer
        if self._function is None:
            raise BoardError(f"{self!r} was never asked that, and did not survive pickling")
        return self._function(square, *arguments)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, UserFunction):
            return self._value() == other._value()
        return callable(other) and other is vars(self).get("_function")

    def __hash__(self) -> int:
        return hash(self._value())

    def _value(self) -> tuple[Any, ...]:
        own = (self._own or {}).items()
        answers = ((key, at.astype(np.int64).tobytes(), given) for key, (at, given) in own)
        return self.field, self.__name__, frozenset(answers)

    def __repr__(self) -> str:
        return f"{self.field} function {self.__name__}"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """The answers, with the code pickled apart, so that they load even where it does not."""
        if "_pickled" not in vars(self):
            # Set first, to end the recursion if the code refers to its own board.
            self._pickled: tuple[str, bytes] | None = None
            with suppress(Exception):  # Pickling runs the user's code, which may raise anything.
                self._pickled = sys.implementation.cache_tag, cloudpickle.dumps(self._function)
        return {name: value for name, value in vars(self).items() if name != "_function"}

    @cached_property
    def _function(self) -> Any:
        """After unpickling, the code; None if it is lost, or is for another version of Python."""
        if self._pickled and self._pickled[0] == sys.implementation.cache_tag:
            with suppress(Exception):
                return pickle.loads(self._pickled[1])
        return None


def remembering(field: str, rule: Any) -> Any:
    """`rule` as a new board holds it: a `UserFunction`, unless it is one of the library's own."""
    is_users = isinstance(rule, UserFunction) or is_bare_function(field, rule)
    return UserFunction(field, rule) if is_users else rule


def is_bare_function(field: str, rule: Any) -> bool:
    """Whether `rule` is a user's function that is not yet held with its answers."""
    is_built_in = any(rule is each for each in _BUILT_IN.get(field, ()))
    return callable(rule) and not is_built_in and not isinstance(rule, UserFunction)


def answers_of(
    field: str, function: Callable[..., Any], questions: Mapping[Arguments, Ints]
) -> dict[Arguments, Answers]:
    """The answers of the function in one of a board's fields."""
    asked = function if isinstance(function, UserFunction) else UserFunction(field, function)
    return asked.answers({key: squares for key, squares in questions.items() if len(squares)})


def answer_of(field: str, function: Callable[..., Any], square: int, arguments: Arguments) -> Any:
    """One answer of that function."""
    return answers_of(field, function, {arguments: np.array([square])})[arguments].given[0]


def name_of(function: Callable[..., Any]) -> str:
    """What to call `function` in a message."""
    return getattr(function, "__name__", type(function).__name__)


def _option(answer: Any, options: tuple[Any, ...]) -> Any:
    if isinstance(answer, bool | np.bool_):
        raise ValueError("True and False are not options, though they equal 1 and 0")
    return options[options.index(answer)]


def _landing(answer: Any, size: int, any_total: bool) -> int | Chance:
    """A square on the board, or a chance between several, from a mapping or a list of pairs."""
    if is_whole(answer) and 0 <= answer <= size:
        return int(answer)
    given = answer.items() if isinstance(answer, Mapping) else answer
    pairs = [(whole(end, "a square"), weight) for end, weight in given]
    ends, weights = exact_weights(pairs, "square", "the answer")
    if ends[-1] > size:
        raise ValueError(f"square {ends[-1]} is off the board")
    # Near the last square a mapping's outcomes may all coincide, so its lone square is certain.
    is_lone = isinstance(answer, Mapping) and len(answer) == 1
    if not (is_lone or any_total) and is_incomplete([weight for _, weight in pairs]):
        missing = "the chances do not add up to 1, so give one for every outcome"
        raise BoardError(f"{missing}; {_USE_PAIRS}" if isinstance(answer, Mapping) else missing)
    return Chance(dict(zip(ends, weights, strict=True))) if len(ends) > 1 else ends[0]
