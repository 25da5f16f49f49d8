"""What a jump, or the loading of the die, does to the length of the game."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import counted
from .._util.array_types import Floats, Ints, Mask
from .._util.frames import frame
from .._util.progress import progress_bar
from ..errors import AccuracyError, EndlessError, LimitError, MissingValueWarning, warn
from ..markov.chain import MOVE_COUNTS, Chain, chances_of, mean_count, representable
from ..markov.positions import visits
from ..markov.races.race import Race
from ..markov.sensitivity.die_gradient import die_gradient
from ..markov.sensitivity.precise_means import ACCURACY, Effects
from ..markov.sensitivity.what_if import WhatIf
from ..markov.summary import totals
from ..model.piece.arrivals import rides
from ..model.piece.jumps_taken import taking
from ..model.piece.move_table import Moves
from ..rules.choice import Choice
from ..rules.players import ONE

if TYPE_CHECKING:
    from .board import Board


def jump_stats(
    self: "Board",
    players: int = ONE,
    *,
    starts: Iterable[int] | None = None,
    until: int | str = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """How often each jump is taken, and what it does to the length of the game.

    Parameters
    ----------
    players, starts, until, to_move
        Who plays, as in `summary`. With several players the uses are everybody's together, and a
        turn is a whole round.

    Returns
    -------
    DataFrame
        Indexed by ``start``, with ``end``, ``kind``, ``mean_uses``, and ``effect``: the mean
        turns with the jump, less the mean turns without it, for players who adapt. An effect is
        right to ``error_bound``, which is relative, or in turns for an effect below one turn.
        It is NaN, with a warning, if that would pass 1e-6, if both means are infinite, or if the
        board has too many jumps.

    Raises
    ------
    LimitError
        With several players, if solving their race again for each jump is too much work.

    Examples
    --------
    >>> sl.Board.classic().jump_stats().loc[[28, 87]].round(2)
           end    kind  mean_uses  effect
    start
    28      84  ladder       0.56  -10.35
    87      24   snake       0.48    6.77
    >>> sl.Board.classic().jump_stats(players=4).loc[[28, 87]].round(2)
           end    kind  mean_uses  effect
    start
    28      84  ladder       1.10   -4.11
    87      24   snake       0.54    1.17
    """
    race = self._engines.race(players, starts, until=until, to_move=to_move)
    is_usual_game = race.starts == (self.start,)
    uses, effects, attrs = _stats_alone(self) if is_usual_game else _stats_in_race(self, race)
    jumps = self.to_frame()
    columns = {
        "end": jumps["end"].array,
        "kind": jumps["kind"].array,
        "mean_uses": uses,
        "effect": effects + 0.0,  # Which turns -0.0 into 0.0.
    }
    return frame(columns, pd.Index(jumps["start"]), **attrs)


def _stats_alone(self: "Board") -> tuple[Floats, Floats, dict[str, Any]]:
    """Each jump's uses and effect for one player, and the frame's ``attrs``."""
    table, chain, starts = self._engines.table, self._engines.chain, self.jumps.starts
    made = visits.moves_from(chain, self.start)
    try:
        removed, _ = _what_if(self, starts, starts[:, None], np.ones((len(starts), 1), dtype=bool))
        effects, bound = _trusted(removed)
    except LimitError as refusal:
        warn(f"effect is left missing, since {refusal}", MissingValueWarning)
        effects, bound = np.full(len(starts), np.nan), 0.0
    attrs = {"method": made.method, "error_bound": max(bound, float(made.error_bound))}
    return visits.jump_uses(table, chain, made.values, self.jumps), -effects, attrs


def _stats_in_race(self: "Board", race: Race) -> tuple[Floats, Floats, dict[str, Any]]:
    """The same for any race. It is solved without each jump, and again to count the uses."""
    jumps, starts = self.jumps, self.jumps.starts.tolist()
    # Each solve adds up about ten times the mean number of rounds, unless that is very many.
    rounds = min(10 * race.moments.mean.values[list(race.starts)].max(), 10_000)
    limits.WHAT_IF_RACES.check(
        int(1.5 * len(starts) * np.nan_to_num(rounds)) * race.cost,
        f"jump_stats for {counted(len(race.starts), 'player')} on this board",
        "use fewer players, or compare the summaries of boards with and without one jump",
    )
    uses = {f"jump {start}": partial(taking, jumps, start) for start in starts}
    present, without = totals(_also_counting(race, uses)), np.full((len(starts), 2), np.nan)
    with progress_bar(len(starts), "jumps", None) as advance:
        for row, start in enumerate(starts):
            without[row] = _mean_without(self, race, start)
            advance(1)
    bound, (means, bounds) = present.provenance["error_bound"], without.T
    with np.errstate(invalid="ignore"):
        errors = bounds * means + bound * present.mean
        removed = Effects.of(means, bounds * means, means - present.mean, errors, present.mean)
    effects, in_effects = _trusted(removed)
    attrs = present.provenance | {"error_bound": max(bound, in_effects)}
    return np.array(present.counts[len(MOVE_COUNTS) :], dtype=float), -effects, attrs


def _mean_without(self: "Board", race: Race, start: int) -> tuple[float, float]:
    """The mean of the same race without the jump from `start`, and its relative error bound."""
    try:
        engines = self.replace(jumps=self.jumps.where(self.jumps.starts != start))._engines
        found = totals(engines.race_from(race.starts, until=race.until))
    except EndlessError:  # A turn or the game could then go on for ever.
        return np.inf, 0
    except AccuracyError as error:
        error.add_note(f"That was on the board without the jump from {start}.")
        raise
    return found.mean, found.provenance["error_bound"]


def _also_counting(race: Race, counts: Mapping[str, Callable[[Moves], Mask]]) -> Race:
    """The same race, with these extra counts."""
    table = replace(race.game.table, extra_counts=counts)
    return replace(race, chains=(Chain.of(table),) * len(race.starts), table=table)


def jump_effects(self: "Board") -> pd.DataFrame:
    """What each jump that could be added would do to the length of one player's game.

    Every square that holds nothing is tried with every end, short of closing a cycle of chained
    jumps. Under best play the player adapts to the new jump.

    Returns
    -------
    DataFrame
        Indexed by ``start`` and ``end``, with ``mean_turns``, which is ``inf`` if the game may
        then never end, and ``effect``: that mean less this board's. Both are right to
        ``error_bound``, which is relative, or in turns for an effect below one turn. An effect is
        NaN, with a warning, if that would pass 1e-6, or if both means are infinite.

    Raises
    ------
    LimitError
        Past 2,000 squares; or past about 150 under best play, or where each jump needs a solve.

    Examples
    --------
    A ladder can lengthen the game, and a snake can shorten it.

    >>> sl.Board.classic(overshoot="exact").jump_effects().loc[[(79, 81), (29, 27)]].round(2)
               mean_turns  effect
    start end
    79    81        41.95    2.72
    29    27        38.05   -1.18
    """
    limits.WHAT_IF_SQUARES.check(
        self.size, "jump_effects on this board", "try the jumps that interest you with replace()"
    )
    mean_count(self._engines.chain, "turns", self.start)  # Refuses one beyond a float's range.
    squares = np.arange(self.size + 1, dtype=np.int64)
    starts = np.setdiff1d(squares, [0, self._engines.rules.goal, *self.jumps, *self.squares])
    rests = rides(self.size, self.jumps, True).end if self.rules.chain_jumps else squares
    wanted = starts[:, None] != rests  # Any other jump goes nowhere, or round in a cycle.
    found, method = _what_if(self, starts, np.broadcast_to(squares, wanted.shape), wanted)
    representable(found.means[~np.isinf(found.means)], "the mean with some jump added")
    effects, bound = _trusted(found)
    means = np.where(found.mean_bounds <= ACCURACY, found.means, np.nan)
    levels: Any = [starts, squares]
    codes: Any = np.nonzero(wanted)
    index = pd.MultiIndex(levels, codes, names=["start", "end"], verify_integrity=False)
    bound = max(bound, found.mean_bounds.max(where=~np.isnan(means), initial=0))
    columns = {"mean_turns": means, "effect": effects}
    return frame(columns, index, method=method, error_bound=float(bound))


def die_effects(self: "Board") -> pd.DataFrame:
    """How loading the die towards each face would change the length of one player's game.

    Returns
    -------
    DataFrame
        Indexed by ``face``, with its ``probability`` and the ``gradient`` of the mean turns in its
        weight, the weights summing to 1 and then being normalised again. With a `Choice` of dice
        it is indexed by ``die`` and ``face``, and the player's choices are held as they are.
        ``error_bound`` is relative to the gradient or the mean, whichever is larger. A gradient
        is NaN, with a warning, if that would pass 1e-6, or if the mean is infinite.

    Examples
    --------
    Adding 0.01 to the weight of a six shortens the classic game by about 0.3 turns.

    >>> sl.Board.classic().die_effects().loc[[1, 6]].round(2)
          probability  gradient
    face
    1            0.17     25.82
    6            0.17    -30.19
    """
    rules, moves, chain = self._engines.rules, self._engines.table.moves, self._engines.chain
    dice = np.repeat(np.arange(len(rules.dice)), [len(die.faces) for die in rules.dice])
    faces = np.concatenate([die.faces for die in rules.dice]).astype(np.int64)
    chances = np.concatenate([chances_of(die.weights) for die in rules.dice])
    index = pd.Index(faces, name="face")
    if isinstance(self.die, Choice):
        names = [self.die.options[die] for die in dice]
        index = pd.MultiIndex.from_arrays([names, faces], names=["die", "face"])

    gradient, bound, method = np.full(len(faces), np.nan), 0.0, "graph"
    if chain.sure[self.start]:
        span = int(np.ptp(faces)) + 1  # So that a die and a face make one increasing key.
        shown = (dice * span + faces).searchsorted(moves.die * np.int64(span) + moves.roll)
        gradient, bounds, method = die_gradient(chain, self.start, shown, chances)
        gradient, bound = _within_accuracy(gradient, bounds, "gradient")
    else:
        warn("gradient is left missing, since the mean is infinite", MissingValueWarning)
    columns = {"probability": chances, "gradient": gradient}
    return frame(columns, index, method=method, error_bound=bound)


def _what_if(self: "Board", starts: Ints, ends: Ints, wanted: Mask) -> tuple[Effects, str]:
    engines = self._engines
    what_if = WhatIf(engines.rules, self.strategy, engines.decisions, engines.chain)
    return what_if.effects(starts, ends, wanted)


def _trusted(found: Effects) -> tuple[Floats, float]:
    """The effects that are accurate enough, with a warning for the others; and their bound."""
    if (np.isnan(found.effects) & found.settled).any():
        why = "the mean is infinite both with and without the jump"
        warn(f"effect is left missing where {why}", MissingValueWarning)
    return _within_accuracy(found.effects, found.bounds, "effect")


def _within_accuracy(values: Floats, bounds: Floats, column: str) -> tuple[Floats, float]:
    """The values, but NaN with a warning where the bound is too wide; and the bound on the rest."""
    kept = bounds <= ACCURACY
    if not kept.all():
        warn(
            f"{column} is left missing in {counted(int((~kept).sum()), 'row')}, where it turns on "
            f"a difference of means that floats cannot resolve to {ACCURACY:g}; on a small board, "
            "compare summary(rational=True) before and after the change",
            MissingValueWarning,
        )
    return np.where(kept, values, np.nan), float(bounds.max(where=kept, initial=0))
