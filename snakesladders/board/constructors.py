"""Making a board from changed fields, or at random."""

import dataclasses
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._util.arguments import whole
from ..errors import BoardError
from ..rules.game_rules import as_goal, as_size
from ..rules.house import HouseRules
from ..rules.jumps import as_jumps
from ..rules.players import as_start
from ..rules.random_jumps import scatter_jumps
from ..simulation.dice import plain_seed

if TYPE_CHECKING:
    from .board import Board

AnyBoard = TypeVar("AnyBoard", bound="Board")

_DRAWS = 100


def random_board(
    cls: type[AnyBoard],
    size: int,
    ladders: int,
    snakes: int,
    max_span: int | None,
    seed: Any,
    fields: dict[str, Any],
) -> AnyBoard:
    """Scatter jumps, and draw again until no player can be trapped."""
    size = as_size(size)
    start = as_start(fields.get("start", 0), size, as_goal(fields.get("goal"), size))
    ladders = whole(ladders, "the number of ladders", 0, BoardError)
    snakes = whole(snakes, "the number of snakes", 0, BoardError)
    span = size if max_span is None else min(whole(max_span, "max_span", 1, BoardError), size)
    rng = np.random.default_rng(plain_seed(seed))
    draws = min(_DRAWS, max(5, 10**7 // size))
    for _ in range(draws):
        jumps = scatter_jumps(size, start, ladders, snakes, span, rng)
        board = cls.from_jumps(jumps, size, **fields)
        if board._engines.chain.sure[start]:
            return board
    raise BoardError(
        f"each of {draws} random boards with {snakes:,} snakes could trap a player; "
        "ask for fewer snakes, or use a die with more faces"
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
