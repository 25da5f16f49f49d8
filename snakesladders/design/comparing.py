"""Boards side by side."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from .._util.arguments import listed, show
from ..board import Board
from ..rules.players import ONE


def compare_boards(
    boards: Mapping[Any, Board] | Iterable[Board],
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
) -> pd.DataFrame:
    """The `Board.summary` of each board, in one frame.

    Parameters
    ----------
    boards : mapping from name to Board
        Or just the boards, which are then numbered from 0.
    players, starts
        How many play, or the square on which each begins.

    Returns
    -------
    DataFrame
        Indexed by ``board``, in the order given, with the columns of `Board.summary`. ``attrs``
        holds the ``method`` and ``error_bound`` of the least accurate row.

    Examples
    --------
    >>> spinners = {sides: sl.Board.classic(die=sides, overshoot="exact") for sides in (6, 15)}
    >>> sl.compare_boards(spinners)[["mean_turns"]].round(2)
           mean_turns
    board
    6           39.23
    15          25.81
    """
    named = dict(boards.items() if hasattr(boards, "items") else enumerate(listed(boards)))
    for name, board in named.items():
        if not isinstance(board, Board):
            raise ValueError(f"board {show(name)} is {show(board)}; give {{name: sl.Board(...)}}")
    index = pd.Index(list(named), name="board", tupleize_cols=False)
    if not named:
        return Board(1).summary().iloc[:0].set_axis(index)
    starts = None if starts is None else listed(starts)  # An iterator would serve only one board.
    rows = []
    for name, board in named.items():
        try:
            rows.append(board.summary(players=players, starts=starts))
        except (ValueError, ArithmeticError) as error:
            error.add_note(f"That was board {show(name)}.")
            raise
    table = pd.concat(rows).set_axis(index)
    table.attrs.update(max((row.attrs for row in rows), key=lambda attrs: attrs["error_bound"]))
    return table
