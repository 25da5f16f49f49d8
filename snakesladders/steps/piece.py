"""The piece that a user's step function moves."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import limits
from .._util.arguments import is_number, is_several, is_whole, listed, show
from ..errors import BoardError
from ..rules.game_rules import GameRules
from ..rules.overshoot import BUILT_IN_RULES, bounce, clamp
from ..rules.special_squares import Chance
from ..rules.user_functions import answer_of
from ..rules.weights import exact_weights, falls_short

Option = TypeVar("Option")
Weights = tuple[int, ...]
Waiting = tuple[int, Any, int]
"""The square, memory and missed turns of a piece whose turn it is not."""

STAYED_PUT = -1
"""In place of a landing: the first walk was of no steps, or the overshoot rule stopped it."""


class Slip(Exception):  # noqa: N818 - It is a part of an error, which `StepRule` completes.
    """Something that a step function may not do."""

    def __init__(self, fault: str, cure: str) -> None:
        self.fault, self.cure = fault, cure


class Draw(NamedTuple):
    """One call of `Piece.draw`: the weights of its different options, and the one that came up."""

    weights: Weights
    pick: int
    option: Any


class OtherPiece:
    """One of `Piece.others`. It has `square`, `memory`, `miss`, `walk` and `jump`."""

    __slots__ = "_landed", "_mover", "memory", "miss", "square"

    square: int
    memory: Any
    miss: int
    _landed: int | None

    def __init__(self, mover: "Piece", waiting: Waiting) -> None:
        self.square, self.memory, self.miss = waiting
        self._mover, self._landed = mover, None

    def walk(self, steps: int) -> None:
        """Go so many squares, under the board's overshoot rule. Backwards, stop at 0.

        No ladder or snake acts until you call `jump`.
        """
        mover = self._mover
        mover._actions_left -= 1
        landed = end = self.square + steps
        if not (type(end) is int and 0 <= end <= mover._size and steps and mover._actions_left > 0):
            end, landed = mover._unusual_walk(self.square, steps)
        self.square = end
        if self._landed is None:
            self._landed = landed

    def jump(self) -> bool:
        """Take the ladder or snake that starts on this square, and say whether there was one."""
        mover = self._mover
        mover._actions_left -= 1
        if mover._actions_left < 0:
            raise _endless("jump()")
        if self.square not in mover._jumps:
            return False
        mover._jumps_taken += (self.square,)
        self.square = mover._jumps[self.square]
        return True

    def __repr__(self) -> str:
        return f"the piece on {self.square}"


class Piece(OtherPiece):
    """What a board's ``step`` function is given for each roll: the piece that rolled.

    The piece wins if it is on the goal when the function returns.

    Attributes
    ----------
    square : int
        Where the piece is. Assign to put it elsewhere; nothing there acts.
    memory : hashable
        This piece's own, at first the board's ``memory``. Assign to change it.
    shared : hashable
        The same, but one for all the players, at first the board's ``shared``.
    again : bool
        Set it to True for another roll in this turn.
    miss : int
        The turns that the piece must miss. Above 0 it ends the turn, whatever `again` says.

    Examples
    --------
    >>> def two_sixes_running(piece):
    ...     if piece.roll == piece.memory == 6:
    ...         piece.square = 0
    ...     else:
    ...         piece.walk(piece.roll)
    ...         piece.jump()
    ...     piece.memory = piece.roll
    >>> sl.Board.classic(step=two_sixes_running).summary()["mean_turns"].round(2).item()
    48.41
    """

    __slots__ = (
        "_actions_left", "_draws", "_jumps", "_jumps_taken", "_ladders", "_others", "_overshoots",
        "_pick", "_roll", "_rules", "_size", "_snakes", "_waiting", "again", "shared",
    )  # fmt: skip

    shared: Any
    again: bool

    # `StepRule` sets these before each roll, and reads them after it.
    _roll: int
    _waiting: tuple[Waiting, ...]
    _others: tuple[OtherPiece, ...] | None
    _jumps_taken: tuple[int, ...]
    _draws: tuple[Draw, ...]
    _actions_left: int
    _pick: Callable[[Weights], int]

    def __init__(self, rules: GameRules) -> None:
        self._mover, self._rules, self._size = self, rules, rules.size
        self._jumps = dict(zip(rules.jumps.starts.tolist(), rules.jumps.ends.tolist(), strict=True))
        self._ladders = MappingProxyType({a: b for a, b in self._jumps.items() if b > a})
        self._snakes = MappingProxyType({a: b for a, b in self._jumps.items() if b < a})
        self._overshoots: dict[tuple[int, int], int | Chance] = {}

    @property
    def roll(self) -> int:
        """The face that was rolled."""
        return self._roll

    @property
    def ladders(self) -> Mapping[int, int]:
        """The board's, from foot to top. Read them here, so that the rule follows `replace`."""
        return self._ladders

    @property
    def snakes(self) -> Mapping[int, int]:
        """The board's, from head to tail."""
        return self._snakes

    @property
    def others(self) -> list[OtherPiece]:
        """The other pieces that have not finished, the next to move first.

        Each has `square`, `walk`, `jump`, `memory` and `miss`. A player alone has none.
        """
        if self._others is None:
            goal = self._rules.goal
            self._others = tuple(
                OtherPiece(self, each) for each in self._waiting if each[0] != goal
            )
        return list(self._others)

    def draw(self, options: Iterable[Option] | Mapping[Option, Any]) -> Option:
        """By chance, one item of a sequence, or one key of ``{option: weight}``.

        An item that is listed twice is twice as likely. Nothing is removed from `options`.
        """
        if len(self._draws) >= limits.DRAWS_IN_A_ROLL:
            raise _endless("draw")
        given: tuple[Any, ...] | None = None
        if isinstance(options, Mapping):
            items, given = tuple(options), tuple(options.values())
        elif isinstance(options, tuple | list | str):
            items = tuple(options)
        elif is_several(options):
            items = tuple(listed(options, limits.OUTCOMES.most + 1, name="a draw", any_order=True))
        else:
            raise Slip(f"draws from {show(options)}", "give the options, as in draw([1, 2, 3])")
        try:
            places, weights = _different_options(items, given)
        except TypeError:  # Options that cannot be hashed are told apart by their places.
            places, weights = _different_options(tuple(range(len(items))), given)
        pick = self._pick(weights)
        option: Option = items[places[pick]]
        self._draws += (Draw(weights, pick, option),)
        return option

    def _unusual_walk(self, square: int, steps: int) -> tuple[int, int]:
        """The end and the landing of a walk of no steps, or of one that leaves the track."""
        if self._actions_left < 0:
            raise _endless("walk")
        steps = int(steps) if isinstance(steps, bool | np.bool_) else steps
        if not (is_whole(square) and is_whole(steps)):
            fault = f"walks {show(steps)} steps from {show(square)}"
            raise Slip(fault, "give whole numbers, and divide with // and not /")
        square, steps = int(square), int(steps)
        end, overshoot = max(square + steps, 0), self._rules.overshoot
        if end <= self._size:
            return end, end if steps else STAYED_PUT
        if overshoot in BUILT_IN_RULES.values():
            answer: Any = overshoot(square, steps, self._size)
        elif (answer := self._overshoots.get((square, steps))) is None:
            answer = answer_of("overshoot", overshoot, square, (steps, self._size))
            self._overshoots[square, steps] = answer
        if isinstance(answer, Chance):
            answer = self.draw(dict(zip(answer.ends, answer.weights, strict=True)))
        return answer, answer if answer != square or overshoot in (bounce, clamp) else STAYED_PUT


@lru_cache(maxsize=4096)
def _different_options(
    items: tuple[Hashable, ...], given: tuple[Any, ...] | None
) -> tuple[tuple[int, ...], Weights]:
    """Where each different option first stands among `items`, and its weight.

    The options are sorted. They may have come from a set, whose order can differ from one process
    to the next, and a seed must give the same games in all of them.
    """
    if not items:
        raise Slip("draws from nothing", "refill a pile when it runs out, as in `pile or CARDS`")
    if len(items) > limits.OUTCOMES.most:
        raise Slip(f"draws from more than {limits.OUTCOMES.most:,} options", "give it fewer")
    first_place = {item: place for place, item in reversed(list(enumerate(items)))}
    in_order = sorted(dict.fromkeys(items), key=_sort_key)
    rank = {item: rank for rank, item in enumerate(in_order)}
    pairs = zip(map(rank.__getitem__, items), given or [1] * len(items), strict=True)
    try:
        ranks, weights = exact_weights(pairs, "option", "a draw")
    except BoardError as error:
        cure = "give numbers from 0 up, and some above 0"
        raise Slip(f"draws with weights {show(given)}", cure) from error
    if given and falls_short(given):
        fault = f"draws with chances {show(given)}, which add up to less than 1,"
        raise Slip(fault, "list every option")
    return tuple(first_place[in_order[each]] for each in ranks), weights


def _sort_key(option: Any) -> tuple[str, Any]:
    """Orders options of any kinds. Two that it cannot tell apart keep the order that they had."""
    if is_number(option):
        return "number", option
    if isinstance(option, str):
        return "text", option
    if isinstance(option, frozenset):
        return "set", sorted(map(_sort_key, option))
    if isinstance(option, tuple):
        return "tuple", list(map(_sort_key, option))
    if is_dataclass(option):
        return "fields", [_sort_key(getattr(option, each.name, None)) for each in fields(option)]
    return "name", option.name if isinstance(option, Enum) else getattr(option, "__name__", "")


def _endless(action: str) -> Slip:
    cure = "limit the loop, as in `for _ in range(10)`"
    return Slip(f"calls {action} in a loop that may never end", cure)
