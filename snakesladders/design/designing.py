"""Designing a board: reading the request, and holding the search to it."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import counted, real, show, whole
from .._util.progress import progress_bar
from ..board import Board, engines_of
from ..errors import BoardError
from ..geometry import Grid, Legibility
from ..markov.counts import rolls_in
from ..rules.game_rules import as_size
from ..rules.jumps import JumpsLike
from ..rules.players import ONE
from ..rules.special_squares import Prison
from ..simulation.dice import plain_seed
from .request import Candidate, Deadline, DesignError, PlacedJump, Request, Target
from .search import Search

_CHANCE, _SECONDS = 0.9, 10  # The defaults for a deadline.


def design_board(
    size: int = 100,
    *,
    mean_turns: float | None = None,
    std_turns: float | None = None,
    within_minutes: float | None = None,
    chance: float = _CHANCE,
    seconds_per_roll: float = _SECONDS,
    ladders: int = 9,
    snakes: int = 10,
    tol: float = 0.01,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    min_span: int = 1,
    max_span: int | None = None,
    min_rows: int = 0,
    max_crossings: int | None = None,
    columns: int | None = None,
    max_edge: float | None = None,
    keep: JumpsLike = (),
    max_steps: int = 2_000,
    seed: Any = None,
    progress: bool | None = None,
    **fields: Any,
) -> Board:
    """A playable board whose games last as long as you ask.

    Every game ends, every jump can be reached, none starts where a player does, and no
    placed jump shares a square with another, or with a special.

    Parameters
    ----------
    size : int
    mean_turns, std_turns : float
        The mean, and optionally the standard deviation, that `Board.summary` is to give.
    within_minutes, chance, seconds_per_roll : float
        In place of `mean_turns`: `Board.finishes_within` is to give at least this chance that the
        game is over in so many minutes, and at most 0.02 more.
    ladders, snakes : int
        How many the board has, those in `keep` included. Each needs two squares of its own, so
        a small board needs fewer than the defaults.
    tol : float
        How far the mean and the standard deviation may be from their targets, in turns.
    players, starts
        How many play, or the square on which each begins. A turn is then a whole round.
    min_span, max_span : int
        The fewest and most squares that a placed jump may cover.
    min_rows : int
        The fewest rows that a placed jump may climb or fall, as `plot.board` draws it.
    max_crossings : int, optional
        The most pairs of jumps that may cross there. A jump that passes within half a square of
        another's end, or of a special square, crosses it too.
    columns : int, optional
        The squares in a row, for those two. Give the same to `plot.board`.
    max_edge : float, optional
        The most by which the first player's chance of winning may exceed ``1 / players``.
    keep : jumps
        Your own, which stay where they are.
    max_steps : int
        The most boards to try.
    seed : optional
        Anything that ``numpy.random.default_rng`` takes. The same seed gives the same board.
    progress : bool, optional
        Show a bar. By default one appears in a terminal or a notebook, after a couple of seconds.
    **fields
        Any other field of `Board`, or a house rule, such as ``die`` or ``capture``.
        Special ``squares`` stay put.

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

    Nine games in ten, with three players, are over in a quarter of an hour:

    >>> board = sl.design_board(within_minutes=15, chance=0.9, players=3, seed=1)
    >>> 0.9 <= board.finishes_within(15, players=3)["probability"].item() <= 0.92
    True
    """
    deadline = _deadline(mean_turns, within_minutes, chance, seconds_per_roll)
    mean = None if mean_turns is None else real(mean_turns, "mean_turns")
    std = None if std_turns is None else real(std_turns, "std_turns")
    edge = None if max_edge is None else real(max_edge, "max_edge", 0, 1)
    target = Target(mean, std, real(tol, "tol"), edge, deadline)
    max_steps = whole(max_steps, "max_steps", 1)
    limits.DESIGN_STEPS.check(max_steps, "this search", "lower max_steps")
    bare = _bare_board(size, keep, fields)
    min_span = whole(min_span, "min_span", 1)
    request = Request(
        bare,
        engines_of(bare).line_up(players, starts),
        _still_to_place(ladders, len(bare.ladders), "ladders"),
        _still_to_place(snakes, len(bare.snakes), "snakes"),
        min_span,
        bare.size if max_span is None else min(whole(max_span, "max_span", min_span), bare.size),
        target,
        Legibility(
            Grid.of(bare.size, columns),
            np.array(list(bare.squares), dtype=np.int64),
            min(whole(min_rows, "min_rows"), bare.size + 1),
            None if max_crossings is None else whole(max_crossings, "max_crossings"),
        ),
    )
    if edge is not None and len(request.starts) == 1:
        raise ValueError(
            f"max_edge is {edge:g}, but one player has no edge; give players=2 or more"
        )
    if edge is not None and edge >= 1 - 1 / len(request.starts):
        raise ValueError(
            f"max_edge is {edge:g}, which every board meets; give how far the first player's "
            f"chance may exceed 1 / {len(request.starts)}, such as 0.01"
        )
    _check_kept(request)
    _check_room(request)
    _check_pace(request)

    best, candidates = None, Search(request, np.random.default_rng(plain_seed(seed))).candidates()
    with progress_bar(max_steps, "boards", progress) as advance:
        for candidate in islice(candidates, max_steps):
            advance(1)
            if target.is_met(candidate.figures):
                return candidate.board
            if best is None or candidate.miss < best.miss:
                best = candidate
    raise _failure(request, best, max_steps)


def _deadline(mean_turns: Any, minutes: Any, chance: Any, seconds: Any) -> Deadline | None:
    """What these arguments ask for, or None if the target is a mean."""
    if (mean_turns is None) == (minutes is None):
        raise ValueError("say how long a game is to last with one of mean_turns and within_minutes")
    chance, seconds = real(chance, "chance", 0, 1), real(seconds, "seconds_per_roll")
    if minutes is not None:
        minutes = real(minutes, "within_minutes")
        return Deadline(minutes, rolls_in(minutes, seconds), chance)
    if (chance, seconds) != (_CHANCE, _SECONDS):
        raise ValueError(
            "chance and seconds_per_roll have no bearing on mean_turns; give within_minutes instead"
        )
    return None


def _bare_board(size: int, keep: JumpsLike, fields: dict[str, Any]) -> Board:
    """The board with only the kept jumps, if it is small enough to design."""
    what = "designing this board"
    limits.DESIGN_SQUARES.check(as_size(size), what, "use a smaller size, or Board.random")
    if "jumps" in fields:
        raise BoardError("design_board places the jumps; give your own as keep=")
    bare = Board.from_jumps(keep, size, **fields)
    engines_of(bare).rules.refuse_step(
        "design_board", "pick the best of random_boards(count, step=...) with compare_boards"
    )
    table = engines_of(bare).every_option
    limits.DESIGN_STATES.check(len(table.square), what, "use fewer squares or a lower streak_limit")
    limits.DESIGN_TURN_STATES.check(table.turn_states, what, "use fewer shields or missed turns")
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


def _check_kept(request: Request) -> None:
    """Refuse kept jumps that no designed board could have."""
    start_of: dict[int, int] = {}
    for start, end in request.bare.jumps.items():
        if start in (request.bare.start, *request.starts):
            raise DesignError(f"kept jump {start} -> {end} starts where a player does; move it")
        if end in start_of:
            raise DesignError(
                f"the kept jumps from {start_of[end]} and {start} both end on {end}; move one"
            )
        start_of[end] = start
    most = request.legibility.max_crossings
    if most is None:
        return
    if (kept := request.legibility.crossings(request.with_kept(frozenset()))) > most:
        raise DesignError(
            f"max_crossings={most}, but the kept jumps alone make {counted(kept, 'crossing')}; "
            "move one, or allow more"
        )


def _check_room(request: Request) -> None:
    """Refuse more jumps than the squares, or the allowed spans, can hold."""
    bare, nothing, jumps = request.bare, frozenset[PlacedJump](), request.ladders + request.snakes
    free = int(request.free(nothing).sum())
    if 2 * jumps > free:
        raise DesignError(
            f"size={bare.size} is too small for "
            f"ladders={show(request.ladders + len(bare.ladders))} and "
            f"snakes={show(request.snakes + len(bare.snakes))}, as each needs two squares of its "
            f"own; ask for at most {free // 2 + len(bare.jumps)} in all, or a size of at least "
            f"{show(bare.size + 2 * jumps - free)}"
        )
    ladders, snakes = request.places(nothing, True), request.places(nothing, False)
    for count, rising in (
        (request.ladders, ladders),
        (request.snakes, snakes.T),
        (jumps, ladders | snakes.T),
    ):
        if count > min(rising.any(axis=0).sum(), rising.any(axis=1).sum()):
            rows = request.legibility.min_rows
            raise DesignError(
                f"there is no room for {counted(count, 'jump')} with "
                f"min_span={show(request.min_span)} and max_span={request.max_span}"
                f"{f' and min_rows={rows}' if rows else ''}; allow other spans, or ask for fewer"
            )


def _check_pace(request: Request) -> None:
    """Refuse a length that even the luckiest game could not match."""
    bare, house, fewest = request.bare, request.bare.rules, 1
    one_roll_a_turn = engines_of(bare).every_option.moves.ends_turn.all()
    may_leap = bare.squares or bare.move or house.swap or house.streak_limit
    if one_roll_a_turn and not (may_leap or house.roll_again_after or bare.goal):
        climb = request.ladders * request.max_span + (bare.ladders.ends - bare.ladders.starts).sum()
        walk = bare.size - max(bare.start, *request.starts) - climb
        fewest = max(1, math.ceil(walk / max(engines_of(bare).rules.faces[-1], 1)))
    target = request.target
    cure = "raise it, or allow more or longer ladders, or use a smaller size"
    if target.mean is not None and target.mean + target.tol < fewest:
        raise DesignError(
            f"mean_turns is {target.mean:g}, but no game here can take fewer than {fewest}; {cure}"
        )
    rolls = (fewest - 1) * len(request.starts) + 1
    if target.deadline is not None and target.deadline.rolls < rolls:
        raise DesignError(
            f"within_minutes={target.deadline.minutes:g} is time for "
            f"{counted(target.deadline.rolls, 'roll')}, but no game here can take fewer than "
            f"{rolls}; {cure}"
        )


def _failure(request: Request, best: Candidate | None, max_steps: int) -> DesignError:
    """The error for a search that ended with this as its closest board."""
    target, most = request.target, request.legibility.max_crossings
    if best is None:
        crossings = "" if most is None else f", within max_crossings={most}"
        cure = "ask for fewer, allow other spans, or change keep or the die"
        if (prisons := len(request.bare.squares.where(Prison))) >= len(request.starts):
            cure = f"a Prison holds a piece until another comes, so give players={prisons + 1}"
        return DesignError(
            "found no way to place the jumps so that each can be reached and every game ends"
            f"{crossings}; {cure}"
        )
    found, deadline = best.figures, target.deadline
    std = "" if target.std is None else f" and std_turns={found.std:.12g}"
    if target.max_edge is not None and found.edge > target.max_edge:
        fault = (
            f"has mean_turns={found.mean:.4g} and an edge of {found.edge:.4g}, past "
            f"max_edge={target.max_edge:g}; raise that, or allow a longer game or a wider spread"
        )
    elif deadline is not None:
        cure = "a larger size or more snakes"
        if found.in_time < deadline.chance:
            cure = "a smaller size or more ladders"
        fault = (
            f"has a chance of {found.in_time:.4g} of being over within {deadline.minutes:g} "
            f"minutes{std}, not {deadline.chance:g} to {deadline.most_chance:g}; try {cure}"
        )
    else:
        cure = f"raise tol or max_steps={max_steps}, or " if best.placed else ""
        fault = (
            f"has mean_turns={found.mean:.12g}{std}, which misses by {best.miss:.3g} with "
            f"tol={target.tol:g}; {cure}allow more jumps or other spans"
        )
    return DesignError(f"the closest board found {fault}, or take this error's .board", best.board)
