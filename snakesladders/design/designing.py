"""Designing a board: reading the request, and holding the search to it."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import real, show, whole
from .._util.progress import progress_bar
from ..board import Board, engines_of
from ..errors import BoardError
from ..rules.game_rules import as_size
from ..rules.jumps import JumpsLike
from ..rules.players import ONE
from ..simulation.dice import plain_seed
from .brief import Brief, DesignError, Draft, Jump, Target
from .search import Search


def design_board(
    size: int = 100,
    *,
    mean_turns: float,
    std_turns: float | None = None,
    ladders: int = 9,
    snakes: int = 10,
    tol: float = 0.01,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    min_span: int = 1,
    max_span: int | None = None,
    keep: JumpsLike = (),
    max_steps: int = 2_000,
    seed: Any = None,
    progress: bool | None = None,
    **fields: Any,
) -> Board:
    """A playable board whose games last as long as you ask.

    No player can be trapped, every jump can be reached, none starts where a player does, and no
    placed jump shares a square with another.

    Parameters
    ----------
    size : int
    mean_turns, std_turns : float
        The mean, and optionally the standard deviation, that `Board.summary` is to give.
    ladders, snakes : int
        How many the board has, those in `keep` included. Each needs two squares of its own, so
        a small board needs fewer than the defaults.
    tol : float
        How far each may be from its target, in turns.
    players, starts
        How many play, or the square on which each begins. A turn is then a whole round.
    min_span, max_span : int
        The fewest and most squares that a placed jump may cover.
    keep : jumps
        Your own, which stay where they are.
    max_steps : int
        The most boards to try.
    seed : optional
        Anything that ``numpy.random.default_rng`` takes. The same seed gives the same board.
    progress : bool, optional
        Show a bar. By default one appears in a terminal or a notebook, after a couple of seconds.
    **fields
        The board's ``die``, ``overshoot``, ``start`` and ``rules``.

    Returns
    -------
    Board

    Raises
    ------
    DesignError
        If the request cannot be met, or was not within `max_steps`. Its ``board`` came closest.

    Examples
    --------
    >>> board = sl.design_board(mean_turns=25, std_turns=12, seed=1)
    >>> board.summary()[["mean_turns", "std_turns"]].round(1)
             mean_turns  std_turns
    players
    1              25.0       12.0
    """
    std = None if std_turns is None else real(std_turns, "std_turns")
    target = Target(real(mean_turns, "mean_turns"), std, real(tol, "tol"))
    max_steps = whole(max_steps, "max_steps", 1)
    limits.DESIGN_STEPS.check(max_steps, "this search", "lower max_steps")
    bare = _bare_board(size, keep, fields)
    min_span = whole(min_span, "min_span", 1)
    brief = Brief(
        bare,
        engines_of(bare).line_up(players, starts),
        _still_to_place(ladders, len(bare.ladders), "ladders"),
        _still_to_place(snakes, len(bare.snakes), "snakes"),
        min_span,
        bare.size if max_span is None else min(whole(max_span, "max_span", min_span), bare.size),
        target,
    )
    for check in (_check_kept, _check_room, _check_pace):
        check(brief)

    best, drafts = None, Search(brief, np.random.default_rng(plain_seed(seed))).drafts()
    with progress_bar(max_steps, "boards", progress) as advance:
        for draft in islice(drafts, max_steps):
            advance(1)
            if draft.miss <= target.tol:
                return draft.board
            if best is None or draft.miss < best.miss:
                best = draft
    raise _failure(target, best, max_steps)


def _bare_board(size: int, keep: JumpsLike, fields: dict[str, Any]) -> Board:
    what = "designing this board"
    limits.DESIGN_SQUARES.check(as_size(size), what, "use a smaller size, or Board.random")
    if "jumps" in fields:
        raise BoardError("design_board places the jumps; give your own as keep=")
    bare = Board.from_jumps(keep, size, **fields)
    limits.DESIGN_STATES.check(
        len(engines_of(bare).chain), what, "use fewer squares or a lower streak_limit"
    )
    return bare


def _still_to_place(wanted: int, kept: int, kind: str) -> int:
    if isinstance(wanted, Iterable):
        raise ValueError(f"{kind} is {show(wanted)}; give how many, and your own jumps as keep=")
    wanted = whole(wanted, f"the number of {kind}")
    if kept > wanted:
        raise DesignError(
            f"{kind}={wanted}, but keep alone has {kept}; count the kept ones in {kind}"
        )
    return wanted - kept


def _check_kept(brief: Brief) -> None:
    ends: dict[int, int] = {}
    for start, end in brief.bare.jumps.items():
        if start in (brief.bare.start, *brief.starts):
            raise DesignError(f"kept jump {start} -> {end} starts where a player does; move it")
        if ends.setdefault(end, start) != start:
            raise DesignError(
                f"the kept jumps from {ends[end]} and {start} both end on {end}; move one"
            )


def _check_room(brief: Brief) -> None:
    bare, nothing, jumps = brief.bare, frozenset[Jump](), brief.ladders + brief.snakes
    free = int(brief.free(nothing).sum())
    if 2 * jumps > free:
        raise DesignError(
            f"size={bare.size} is too small for ladders={show(brief.ladders + len(bare.ladders))} "
            f"and snakes={show(brief.snakes + len(bare.snakes))}, as each needs two squares of its "
            f"own; ask for at most {free // 2 + len(bare.jumps)} in all, or a size of at least "
            f"{show(bare.size + 2 * jumps - free)}"
        )
    ladders, snakes = brief.room(nothing, True), brief.room(nothing, False)
    for count, rising in (
        (brief.ladders, ladders),
        (brief.snakes, snakes.T),
        (jumps, ladders | snakes.T),
    ):
        if count > min(rising.any(axis=0).sum(), rising.any(axis=1).sum()):
            raise DesignError(
                f"there is no room for {count} jump{'s' * (count > 1)} with "
                f"min_span={show(brief.min_span)} and max_span={brief.max_span}; "
                "allow other spans, or ask for fewer"
            )


def _check_pace(brief: Brief) -> None:
    """Refuse a mean that the luckiest game could not match."""
    bare, fewest = brief.bare, 1
    if not bare.rules.roll_again_on:
        climb = brief.ladders * brief.max_span + (bare.ladders.ends - bare.ladders.starts).sum()
        walk = bare.size - max(bare.start, *brief.starts) - climb
        fewest = max(1, math.ceil(walk / max(engines_of(bare).rules.faces[-1], 1)))
    if brief.target.mean + brief.target.tol < fewest:
        raise DesignError(
            f"mean_turns is {brief.target.mean:g}, but no game here can take fewer than {fewest}; "
            "raise it, or allow more or longer ladders, or use a smaller size"
        )


def _failure(target: Target, best: Draft | None, max_steps: int) -> DesignError:
    if best is None:
        return DesignError(
            "found no way to place the jumps so that each can be reached and every game ends; "
            "ask for fewer, allow other spans, or change keep or the die"
        )
    std = "" if target.std is None else f" and std_turns={best.std:.12g}"
    cure = f"raise tol or max_steps={max_steps}, or " if best.placed else ""
    return DesignError(
        f"the closest board found has mean_turns={best.mean:.12g}{std}, which misses by "
        f"{best.miss:.3g} with tol={target.tol:g}; {cure}allow more jumps or other spans, "
        "or take this error's .board",
        best.board,
    )
