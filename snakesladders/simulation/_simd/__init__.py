"""Playing many games at once, in the lanes of vector registers. `with_vectors` is the one way in.

`packing` makes a game's tables narrow, `vector_kernel` plays them, and `vectors` turns that into
machine code. None of it is needed: without it `scalar` plays the same games, more slowly.
"""

import logging
import os
import threading
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from ..._util.array_types import Ints
from ..dice import Dice
from ..timed_game import Play, Results, TimedGame

if TYPE_CHECKING:
    from .packing import Shape

_MOST_PLAYERS = 16  # The code grows with each player. For so many, a compile can take a second.
_MOST_SHIELDS = 7  # The code also grows with each shield that a piece may hold when it is met.
_ROLLS_TO_REPAY = 20_000_000  # The scalar kernel makes so many in the time of one compile.
_SHAPES_AT_ONCE = 8  # So many compiles take no longer than starting the scalar kernel.
_KERNELS_KEPT = 128  # Each holds on to its machine code, so a long program must not keep them all.

_first_shapes: set["Shape"] = set()
"""The shapes of game that this process met first, and compiled at once."""
_scalar_rolls: Counter["Shape"] = Counter()
"""For each other shape, the rolls played without vectors."""

_lock = threading.Lock()
"""Held while LLVM is in use, or `_first_shapes` changes."""
if hasattr(os, "register_at_fork"):  # A child must not inherit the lock in the middle of a compile.
    os.register_at_fork(
        before=_lock.acquire,
        after_in_parent=_lock.release,
        after_in_child=_lock.release,
    )


def with_vectors(scalar: Play, game: TimedGame, dice: Dice, counts: tuple[str, ...]) -> Play:
    """A kernel that plays in vectors once that pays, and otherwise calls the `scalar` one.

    Each shape of game needs a compile of its own. A process's first few shapes get it at once. Any
    other gets it when the scalar kernel has spent as long on that shape as the compile takes.

    Of the four counts in `Results`, only these `counts` are sure to be filled in.
    """
    too_many_shields = game.meetings is not None and game.table.states.shields.max() > _MOST_SHIELDS
    if game.players > _MOST_PLAYERS or too_many_shields:
        return scalar
    try:
        from . import packing, vectors

        with _lock:
            instructions = vectors.instruction_set()
    except Exception:
        _log_failure()
        return scalar
    shape, arguments = packing.pack(game, dice, counts, instructions)
    with _lock:
        if len(_first_shapes) < _SHAPES_AT_ONCE:
            _first_shapes.add(shape)
        at_once = shape in _first_shapes

    def play(most_moves: int, first: int, out: Results, halt: Ints) -> bool:
        kernel = None
        if at_once or _scalar_rolls[shape] >= _ROLLS_TO_REPAY:
            with _lock:
                kernel = _compiled(shape)
        if kernel is not None:
            run = {"most_moves": most_moves, "first": first, "games": len(out.turns), "halt": halt}
            gave_up = kernel(**arguments, **run, **out._asdict())
            return not gave_up
        if completed := scalar(most_moves, first, out, halt):
            _scalar_rolls[shape] += int(out.rolls.sum(dtype="int64"))
        return completed

    return play


@lru_cache(maxsize=_KERNELS_KEPT)
def _compiled(shape: "Shape") -> Callable[..., int] | None:
    """The vector kernel for games of this shape, or None if LLVM cannot compile it."""
    try:
        from .vector_kernel import KernelWriter

        return KernelWriter(shape).compiled()
    except Exception:
        _log_failure()
        return None


def _log_failure() -> None:
    logging.getLogger(__name__).info("no vector code; the scalar kernel plays", exc_info=True)
