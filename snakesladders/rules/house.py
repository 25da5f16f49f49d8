"""The rules that families add."""

from dataclasses import dataclass, fields
from typing import Any, Self

from .. import limits
from .._util.arguments import is_whole, listed, show, switch, whole, word
from ..errors import BoardError
from .die import as_faces

PENALTIES = ("restart", "forfeit", "cancel", "miss_turn")
DOUBLES = "doubles"
JUMP_KINDS = ("ladder", "snake")
MEETING_RULES = ("capture", "swap", "bump", "block")
"""The fields that say what happens when a piece comes to rest on another's square."""

_LEFT_OUT: Any = ...  # Unlike None, this does not say that the user wants no streak limit.


@dataclass(frozen=True, repr=False)
class HouseRules:
    """Optional rules, each off by default. Each is also a keyword of `Board`.

    They combine freely, except that a board has at most one of `capture`, `swap`, `bump` and
    `block`. Those act when a roll or a penalty leaves a piece on a new square, and others stand
    there. Nobody is sent away from the start.

    Parameters
    ----------
    roll_again_on : faces, or "doubles"
        After such a roll, whether or not the piece moves, the turn goes on unless the game is won.
        Doubles need ``Die.fair(sides, count=2)``.
    streak_limit : int, optional
        With that many roll-again faces in one turn, the last counts as a roll, is not played,
        and ends the turn.
    streak_penalty : {"restart", "forfeit", "cancel", "miss_turn"} or int
        The piece then goes back to the board's start, stays, goes back to where the turn began,
        stays and misses a turn, or goes to this square. The square there does not act.
        A `streak_limit` must be given with it, if only as None.
    enter_on : faces
        A piece on the board's start moves only on these faces. Any other roll is spent.
    chain_jumps : bool
        A jump that ends on another's start goes on, and each one counts.
    capture : bool
        When pieces meet, the others go to the start.
    shields : int
        Each piece begins with so many. One that meets a plain snake gives one up, and stays.
    optional_ladders : bool
        On landing at a ladder's foot the player may stay, as the board's ``strategy`` decides.
    swap : bool
        When pieces meet, the others go to the square on which the mover stood before this roll.
    bump : int
        When pieces meet, the others go back so many squares, but never below the start.
    block : bool
        When pieces meet, the mover's roll is undone. It still counts as a roll.
    roll_again_after : "ladder", "snake", or both
        A roll on which the piece takes such a jump earns another.

    Examples
    --------
    >>> three_sixes = sl.HouseRules(roll_again_on=6, streak_limit=3)
    >>> sl.Board.classic(rules=three_sixes) == sl.Board.classic(roll_again_on=6, streak_limit=3)
    True
    """

    roll_again_on: tuple[int, ...] | str = ()
    streak_limit: int | None = _LEFT_OUT
    streak_penalty: str | int = "restart"
    enter_on: tuple[int, ...] = ()
    chain_jumps: bool = False
    capture: bool = False
    shields: int = 0
    optional_ladders: bool = False
    swap: bool = False
    bump: int = 0
    block: bool = False
    roll_again_after: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        limit_is_left_out = self.streak_limit is _LEFT_OUT
        tidy = {
            "roll_again_on": _roll_again_on(self.roll_again_on),
            "streak_limit": None if limit_is_left_out else _streak_limit(self.streak_limit),
            "streak_penalty": _penalty(self.streak_penalty),
            "enter_on": as_faces(self.enter_on, "enter_on"),
            "shields": _shields(self.shields),
            "bump": _bump(self.bump),
            "roll_again_after": _jump_kinds(self.roll_again_after),
        }
        for name in "chain_jumps", "capture", "optional_ladders", "swap", "block":
            tidy[name] = switch(getattr(self, name), name, BoardError)
        vars(self).update(tidy)
        if self.streak_penalty != "restart" and limit_is_left_out:
            raise BoardError(
                f"streak_penalty={self.streak_penalty!r} is never given without a streak_limit; "
                "add streak_limit=3 for the third roll-again face in a turn, or drop the penalty"
            )
        if self.streak_limit and not self.roll_again_on:
            raise BoardError(
                f"streak_limit={self.streak_limit} counts roll-again faces, and there are none; "
                "add roll_again_on=6, or set streak_limit=None"
            )
        stated = [f"{name}={getattr(self, name)}" for name in MEETING_RULES if getattr(self, name)]
        if len(stated) > 1:
            raise BoardError(
                f"{' and '.join(stated)} each say what happens when pieces meet; keep one, "
                "and set any other to False"
            )

    @property
    def meeting_rule(self) -> str | None:
        """The name of the rule that acts when pieces meet, or None if they share squares."""
        return next((name for name in MEETING_RULES if getattr(self, name)), None)

    @property
    def in_use(self) -> dict[str, Any]:
        """The keywords that make these rules, without those that are off."""
        off = HouseRules()
        names = {name for name in HOUSE_RULES if getattr(self, name) != getattr(off, name)}
        if "streak_penalty" in names:
            names.add("streak_limit")
        return {name: getattr(self, name) for name in HOUSE_RULES if name in names}

    def with_changes(self, changes: dict[str, Any]) -> Self:
        """These rules, with some added, changed or switched off."""
        return type(self)(**self.in_use | changes) if changes else self

    def __repr__(self) -> str:
        keywords = (f"{name}={value!r}" for name, value in self.in_use.items())
        return f"HouseRules({', '.join(keywords)})"


HOUSE_RULES = tuple(field.name for field in fields(HouseRules))


def _roll_again_on(faces: Any) -> tuple[int, ...] | str:
    if not isinstance(faces, str):
        return as_faces(faces, "roll_again_on")
    if word(faces) != DOUBLES:
        raise BoardError(f"roll_again_on is {show(faces)}; give faces, such as (6,), or 'doubles'")
    return DOUBLES


def _jump_kinds(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    names = listed(given, 100, name="roll_again_after", any_order=True, error=BoardError)
    kinds = {word(name).removesuffix("s") for name in names}
    if not kinds <= set(JUMP_KINDS):
        raise BoardError(
            f"roll_again_after is {show(given)}; give 'ladder', 'snake' or ('ladder', 'snake'). "
            "For faces of the die, use roll_again_on"
        )
    return tuple(sorted(kinds))


def _bump(value: Any) -> int:
    if value is False:
        return 0
    if not is_whole(value) or value < 0:
        raise BoardError(
            f"bump is {show(value)}; give the number of squares that the other piece goes back, "
            "as in bump=3"
        )
    return int(value)


def _shields(value: Any) -> int:
    shields = whole(value, "shields", 0, BoardError)
    limits.SHIELDS.check(shields, "each piece", "give it fewer")
    return shields


def _streak_limit(value: Any) -> int | None:
    if value is None:
        return None
    limit = whole(value, "streak_limit", 1, BoardError)
    limits.STREAK.check(limit, "this streak_limit", "use None for no limit")
    return limit


def _penalty(penalty: Any) -> str | int:
    if word(penalty) in PENALTIES:
        return word(penalty)
    if is_whole(penalty) and penalty >= 0:
        return int(penalty)
    raise BoardError(
        f"unknown streak_penalty {show(penalty)}; use {', '.join(map(repr, PENALTIES))}, "
        "or a square"
    )
