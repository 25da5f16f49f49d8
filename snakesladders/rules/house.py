"""The rules that families add."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import listed, show, whole
from ..errors import BoardError
from .die import Die

PENALTIES = ("restart", "forfeit", "cancel")


@dataclass(frozen=True, repr=False)
class HouseRules:
    """Optional rules, each off by default. They combine freely.

    Parameters
    ----------
    roll_again_on : faces
        After such a face, moved or blocked, the same turn goes on unless the game is won.
    streak_limit : int, optional
        With that many roll-again faces in one turn, the last counts as a roll, is not played,
        and ends the turn.
    streak_penalty : {"restart", "forfeit", "cancel"}
        The piece then goes back to the board's start, stays, or goes back to where the turn
        began. It takes no jump.
    enter_on : faces
        A piece on the board's start moves only on these faces. Any other roll is spent.
    chain_jumps : bool
        A jump that ends on another's start goes on, and each one counts.
    capture : bool
        A piece that comes to rest on another's square, after any roll, sends it to the start.

    Examples
    --------
    >>> three_sixes = sl.HouseRules(roll_again_on=(6,), streak_limit=3)
    >>> sl.Board.classic(overshoot="exact", rules=three_sixes).summary()[["mean_turns"]].round(2)
             mean_turns
    players
    1             34.78
    """

    roll_again_on: tuple[int, ...] = ()
    streak_limit: int | None = None
    streak_penalty: str = "restart"
    enter_on: tuple[int, ...] = ()
    chain_jumps: bool = False
    capture: bool = False

    def __post_init__(self) -> None:
        tidy = {
            "roll_again_on": _faces(self.roll_again_on, "roll_again_on"),
            "streak_limit": _streak_limit(self.streak_limit),
            "streak_penalty": _penalty(self.streak_penalty),
            "enter_on": _faces(self.enter_on, "enter_on"),
            "chain_jumps": _switch(self.chain_jumps, "chain_jumps"),
            "capture": _switch(self.capture, "capture"),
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


def check_playable(rules: HouseRules, die: Die) -> None:
    """Refuse rules that make no sense with this die."""
    for name in ("roll_again_on", "enter_on"):
        if lacking := set(getattr(rules, name)).difference(die.faces):
            raise BoardError(
                f"{name} names face {min(lacking)}, which {die} never shows; "
                f"choose among {show(die.faces)}"
            )
    if rules.roll_again_on == die.faces and rules.streak_limit is None:
        raise BoardError(
            f"roll_again_on={show(rules.roll_again_on)} names every face, so a turn can never "
            "end; leave a face out, or set a streak_limit"
        )


def _faces(faces: Iterable[int] | None, name: str) -> tuple[int, ...]:
    given = [] if faces is None else listed(faces)
    return tuple(sorted({whole(face, f"a face in {name}", 0, BoardError) for face in given}))


def _streak_limit(value: Any) -> int | None:
    if value is None:
        return None
    limit = whole(value, "streak_limit", 1, BoardError)
    limits.STREAK.check(limit, "this streak_limit", "use None for no limit")
    return limit


def _penalty(name: Any) -> str:
    if isinstance(name, str) and name.strip().lower() in PENALTIES:
        return name.strip().lower()
    raise BoardError(f"unknown streak_penalty {show(name)}; use {', '.join(map(repr, PENALTIES))}")


def _switch(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise BoardError(f"{name} is {show(value)}; give True or False")
    return bool(value)
