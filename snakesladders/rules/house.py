"""The rules that families add."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import is_whole, show, whole
from ..errors import BoardError
from .die import as_faces

PENALTIES = ("restart", "forfeit", "cancel")
DOUBLES = "doubles"


@dataclass(frozen=True, repr=False)
class HouseRules:
    """Optional rules, each off by default. They combine freely.

    Parameters
    ----------
    roll_again_on : faces, or "doubles"
        After such a roll, moved or blocked, the same turn goes on unless the game is won.
        Doubles need ``Die.fair(sides, count=2)``.
    streak_limit : int, optional
        With that many roll-again faces in one turn, the last counts as a roll, is not played,
        and ends the turn.
    streak_penalty : {"restart", "forfeit", "cancel"} or int
        The piece then goes back to the board's start, stays, goes back to where the turn began,
        or goes to this square. The square there does not act.
    enter_on : faces
        A piece on the board's start moves only on these faces. Any other roll is spent.
    chain_jumps : bool
        A jump that ends on another's start goes on, and each one counts.
    capture : bool
        A piece that comes to rest on another's square, after any roll, sends it to the start.
    shields : int
        Each piece begins with so many. One that meets a plain snake gives one up, and stays.
    optional_ladders : bool
        On landing at a ladder's foot the player may stay, as the board's ``strategy`` decides.

    Examples
    --------
    >>> three_sixes = sl.HouseRules(roll_again_on=(6,), streak_limit=3)
    >>> sl.Board.classic(overshoot="exact", rules=three_sixes).summary()[["mean_turns"]].round(2)
             mean_turns
    players
    1             34.78
    """

    roll_again_on: tuple[int, ...] | str = ()
    streak_limit: int | None = None
    streak_penalty: str | int = "restart"
    enter_on: tuple[int, ...] = ()
    chain_jumps: bool = False
    capture: bool = False
    shields: int = 0
    optional_ladders: bool = False

    def __post_init__(self) -> None:
        tidy = {
            "roll_again_on": _roll_again_on(self.roll_again_on),
            "streak_limit": _streak_limit(self.streak_limit),
            "streak_penalty": _penalty(self.streak_penalty),
            "enter_on": as_faces(self.enter_on, "enter_on"),
            "chain_jumps": _switch(self.chain_jumps, "chain_jumps"),
            "capture": _switch(self.capture, "capture"),
            "shields": _shields(self.shields),
            "optional_ladders": _switch(self.optional_ladders, "optional_ladders"),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if self.streak_limit and not self.roll_again_on:
            raise BoardError(
                f"streak_limit={self.streak_limit} counts roll-again faces, and there are none; "
                "add roll_again_on=(6,), or drop the limit"
            )

    def __repr__(self) -> str:
        changed = [f.name for f in fields(self) if getattr(self, f.name) != f.default]
        return f"HouseRules({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"


def _roll_again_on(faces: Any) -> tuple[int, ...] | str:
    if not isinstance(faces, str):
        return as_faces(faces, "roll_again_on")
    if faces.strip().lower() != DOUBLES:
        raise BoardError(f"roll_again_on is {show(faces)}; give faces, such as (6,), or 'doubles'")
    return DOUBLES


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
    if isinstance(penalty, str) and penalty.strip().lower() in PENALTIES:
        return penalty.strip().lower()
    if is_whole(penalty) and penalty >= 0:
        return int(penalty)
    raise BoardError(
        f"unknown streak_penalty {show(penalty)}; use {', '.join(map(repr, PENALTIES))}, "
        "or a square"
    )


def _switch(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise BoardError(f"{name} is {show(value)}; give True or False")
    return bool(value)
