"""Making a board from changed fields, or at random."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..errors import BoardError, EndlessError
from ..rules.game_rules import as_goal, as_size
from ..rules.house import HouseRules
from ..rules.jumps import as_jumps
from ..rules.random_jumps import Scatter
from ..simulation.dice import plain_seed

if TYPE_CHECKING:
    from .board import Board

AnyBoard = TypeVar("AnyBoard", bound="Board")


def random_board(
    cls: type[AnyBoard],
    size: int,
    ladders: int,
    snakes: int,
    max_span: int | None,
    seed: Any,
    fields: dict[str, Any],
) -> AnyBoard:
    """A board with jumps placed at random, on which every game ends."""
    scatter = Scatter.of(size, ladders, snakes, max_span, fields)
    rng = np.random.default_rng(plain_seed(seed))
    return first_that_always_ends(
        scatter, lambda _: cls.from_jumps(scatter.by_generator(rng), size, **fields)
    )


def first_that_always_ends(scatter: Scatter, drawn: Callable[[int], AnyBoard]) -> AnyBoard:
    """Make draws 0, 1, 2, ..., until no player can be trapped and no turn can go on for ever."""
    for draw in range(scatter.draws):
        with suppress(EndlessError):
            board = drawn(draw)
            if board._engines.chain.sure[board.start]:
                return board
    raise BoardError(
        f"each of {scatter.draws} random boards with {scatter.snakes:,} snakes could trap a "
        "player; ask for fewer snakes, or use a die with more faces or other rules"
    )


def from_fields(cls: type[AnyBoard], fields: dict[str, Any], changes: dict[str, Any]) -> AnyBoard:
    """The board with these `fields`, after a user's `changes`, which may include ``jumps``."""
    known = [field.name for field in dataclasses.fields(cls)]
    if unknown := changes.keys() - {*known, "jumps"}:
        name = min(unknown)
        cure = ", ".join(known)
        if name in HouseRules.__dataclass_fields__:
            cure = f"rules=sl.HouseRules({name}=...)"
        elif name in ("players", "starts"):
            cure = f"it on the question, as in board.summary({name}=...)"
        raise BoardError(f"a board has no field {name!r}; use {cure}")
    fields = fields | changes
    if "jumps" in fields:
        if changes.keys() & {"ladders", "snakes"}:
            raise BoardError("jumps already holds the ladders and snakes; give one or the other")
        size = as_size(fields.get("size", 100))
        jumps = as_jumps(fields.pop("jumps"), size, goal=as_goal(fields.get("goal"), size))
        rises = jumps.ends > jumps.starts
        fields.update(ladders=jumps.where(rises), snakes=jumps.where(~rises))
    return cls(**fields)
