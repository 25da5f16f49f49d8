"""Making a board from changed fields, from a grid, or at random."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from .._util.arguments import show
from .._util.frames import as_pandas
from ..errors import BoardError, EndlessError
from ..rules.choice import as_die_or_choice
from ..rules.game_rules import as_size
from ..rules.house import HOUSE_RULES, HouseRules
from ..rules.jumps import as_jumps, by_direction
from ..rules.random_jumps import Draws, Scatter
from ..rules.special_squares import as_specials
from ..simulation.dice import plain_seed

if TYPE_CHECKING:
    from .board import Board

AnyBoard = TypeVar("AnyBoard", bound="Board")

JUMPS_TWICE = "jumps already holds the ladders and snakes; give one or the other"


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
    fields = fields | {"die": as_die_or_choice(fields.get("die", 6))}  # Read once, for all draws.
    draws = Draws(plain_seed(seed))
    return first_that_always_ends(
        scatter, lambda _: cls.from_jumps(scatter.by_draws(draws), size, **fields)
    )


def first_that_always_ends(scatter: Scatter, drawn: Callable[[int], AnyBoard]) -> AnyBoard:
    """Make draws 0, 1, 2, ..., until no player can be trapped and no turn can go on for ever."""
    for draw in range(scatter.draws):
        with suppress(EndlessError):
            board = drawn(draw)
            if not board._engines.can_trap([board.start]):
                return board
    raise BoardError(
        f"each of {scatter.draws} random boards could trap a player; {_trapping_cure(scatter)}"
    )


def _trapping_cure(scatter: Scatter) -> str:
    if scatter.goal is not None:
        return (
            f"a piece that passes the goal, {scatter.goal}, needs a way back, so ask for more "
            "snakes, use overshoot='bounce', or make the goal the last square"
        )
    fewer = f"ask for fewer than {scatter.snakes:,} snakes, or " if scatter.snakes else ""
    return f"{fewer}use a die with more faces or other rules"


def from_fields(cls: type[AnyBoard], fields: dict[str, Any], changes: dict[str, Any]) -> AnyBoard:
    """The board with these `fields`, after a user's `changes`, which may include ``jumps``."""
    if "jumps" in changes:
        if changes.keys() & {"ladders", "snakes"}:
            raise BoardError(JUMPS_TWICE)
        fields = fields | {"ladders": (), "snakes": ()}
    if "step" in changes and changes["step"] is None:
        fields = fields | {"memory": None, "shared": None}
    return cls(**fields | changes)


def refuse_unknown(cls: type["Board"], keywords: Mapping[str, Any]) -> None:
    """Refuse any of these keywords, which name no field, if it is not a house rule either."""
    if unknown := keywords.keys() - HOUSE_RULES:
        name = min(unknown)
        cure = ", ".join([*(field.name for field in dataclasses.fields(cls)), *HOUSE_RULES])
        if name in ("players", "starts"):
            cure = f"it on the question, as in board.summary({name}=...)"
        raise BoardError(f"a board has no field {name!r}; use {cure}")


def refuse_dropping(fields: Mapping[str, Any], changes: Mapping[str, Any], source: str) -> None:
    """Refuse ``squares=`` or ``rules=`` if it could mean either adding to `fields` or replacing.

    `source` is the call that gives the board as it stands. An empty value can only mean replacing.
    """
    own, given = as_specials(fields.get("squares")), as_specials(changes.get("squares"))
    if given and (lost := [square for square in own if square not in given]):
        raise BoardError(
            f"squares= would drop this board's own special squares on {show(lost)}. With "
            f"board = {source}, add to them by board.replace(squares=board.squares | {{...}}), "
            "or replace them by board.replace(squares={...})"
        )
    rules = changes.get("rules")
    if "rules" in fields and isinstance(rules, HouseRules) and rules.in_use:
        dropped = fields["rules"].in_use.keys() - rules.in_use - changes.keys()
        if dropped:
            keywords = ", ".join(f"{name}={value!r}" for name, value in rules.in_use.items())
            raise BoardError(
                f"rules= would drop this board's own {' and '.join(sorted(dropped))}. To add "
                f"rules, give them as keywords: {keywords}. To replace them all, write "
                f"{source}.replace(rules=...)"
            )


def grid_fields(rows: Any) -> dict[str, Any]:
    """The size, ladders and snakes of a grid of destinations whose top row comes first."""
    rows = as_pandas(rows)
    if isinstance(rows, pd.DataFrame):
        _check_holds_only_the_grid(rows)
    # Lists are held as objects, so that numpy does not turn True into 1.
    grid = np.asarray(rows) if hasattr(rows, "shape") else np.array(rows, dtype=object)
    if grid.ndim != 2 or not grid.size:
        raise BoardError(
            f"the grid is {show(rows)}; give rows of equal length, such as [[0, 0], [0, 3]]"
        )
    size = as_size(grid.size)
    upwards = grid[::-1].copy()
    squares = np.arange(1, size + 1)
    in_plain_order = (upwards == squares.reshape(grid.shape))[1::2]
    if in_plain_order.sum() > max(1, in_plain_order.size / 2):
        raise BoardError(
            "the grid numbers every row from the left, so its second row would be read as jumps; "
            "number the rows in a zigzag, or write 0 on each square that has no jump"
        )
    upwards[1::2] = upwards[1::2, ::-1]
    ends = upwards.ravel()
    leads_away = (ends != 0) & (ends != -1) & (ends != squares)
    pairs = zip(squares[leads_away].tolist(), ends[leads_away].tolist(), strict=True)
    # The board checks its own goal, which may be anywhere.
    ladders, snakes = by_direction(as_jumps(list(pairs), size, goal=0))
    return {"size": size, "ladders": ladders, "snakes": snakes}


def _check_holds_only_the_grid(frame: pd.DataFrame) -> None:
    """Refuse a frame that has lost a row to its header, or has gained a row or column of labels."""
    labels, otherwise = frame.columns.tolist(), "If the frame is the grid, give frame.to_numpy()"
    # pandas calls a column with no name "Unnamed: 0", and a second "-1" it calls "-1.1".
    like_cells = any(re.fullmatch(r"\s*-?\d[\d.\s]*|Unnamed: \d+", str(each)) for each in labels)
    if like_cells and not frame.columns.equals(pd.RangeIndex(len(labels))):
        raise BoardError(
            f"the grid's columns are named {show(labels)}, which may be its top row, or may "
            "include an index; read a file of bare numbers with pd.read_csv(path, header=None). "
            f"{otherwise}, after dropping any column of row numbers"
        )
    for edge, cells in ("row", frame.iloc[:1]), ("column", frame.iloc[:, :1]):
        numbers = cells.to_numpy().ravel().tolist()
        counting = [list(range(first, first + len(numbers))) for first in (0, 1)]
        if len(numbers) > 2 and numbers in counting:
            raise BoardError(
                f"the grid's first {edge} is {show(numbers)}, which may be labels and not "
                f"destinations; if so, drop it. {otherwise}"
            )
