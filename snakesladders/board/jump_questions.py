"""What a jump, or the loading of the die, does to the length of the game."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util.arguments import counted
from .._util.array_types import Floats, Numbers
from .._util.frames import frame
from .._util.threads import available_cores
from ..errors import AccuracyError, LimitError, MissingValueWarning, warn
from ..markov.chain import MOVE_COUNTS, Chain, chances_of, mean_count, representable
from ..markov.long_call import LongCall
from ..markov.positions import visits
from ..markov.races.axis_race import AxisRace
from ..markov.races.race import Race
from ..markov.sensitivity.changes import Changes
from ..markov.sensitivity.die_gradient import die_gradient
from ..markov.sensitivity.precise_means import ACCURACY, Effects, PreciseMeans
from ..markov.sensitivity.what_if import by_updates, solve_anew
from ..markov.summary import Totals, totals
from ..model.piece.arrivals import rides
from ..model.piece.move_table import Moves
from ..rules.choice import Choice
from ..rules.jumps import Jumps
from ..rules.players import ONE

# A race is summed over about ten times its mean number of rounds. If that is very many, its tail
# turns geometric first.
_ROUNDS_PER_MEAN, _MOST_ROUNDS = 10, 10_000
_POSITIONS_AT_ONCE = 10_000_000  # In all the races that are solved side by side: about 300 MB.
_ANEW_AIM = ACCURACY / 100  # Turns. Two means with this error give an effect with room to spare.
# Making and solving one player's board, in multiplications: so many, and more for each move.
_COST_OF_A_BOARD, _COST_OF_ITS_MOVES = 1_000_000, 200
_TRY_SOME = "try the jumps that interest you with replace()"


def jump_stats(
    self: "sl.Board",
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
    is_usual_game = race.starts == (self.start,) and self.step is None
    uses, effects, attrs = _stats_alone(self) if is_usual_game else _stats_in_race(self, race)
    jumps = self.to_frame()
    columns = {
        "end": jumps["end"].array,
        "kind": jumps["kind"].array,
        "mean_uses": uses,
        "effect": np.where(effects == 0, 0.0, effects),  # So that none is shown as -0.0.
    }
    return frame(columns, pd.Index(jumps["start"]), **attrs)


def _stats_alone(self: "sl.Board") -> tuple[Floats, Floats, dict[str, Any]]:
    """Each jump's uses and effect for one player, and the frame's ``attrs``."""
    table, chain = self._engines.table, self._engines.chain
    made, changes = visits.moves_from(chain, self.start), Changes.removing(self.jumps)
    long_call = LongCall()
    removed = _updated(self, changes, long_call)
    try:
        _solve_the_rest(self, changes, removed, long_call)
        effects, bound = _trusted(removed.at(changes.wanted))
    except LimitError as refusal:
        missing = counted(int((~removed.settled).sum()), "row")
        warn(f"effect is left missing in {missing}, since {refusal}", MissingValueWarning)
        effects = np.where(removed.settled, removed.effects, np.nan).ravel()
        bound = float(removed.bounds.max(where=removed.settled, initial=0))
    attrs = {"method": made.method, "error_bound": max(bound, float(made.error_bound))}
    return visits.jump_uses(table, chain, made.values, self.jumps), -effects, attrs


def _stats_in_race(self: "sl.Board", race: Race) -> tuple[Floats, Floats, dict[str, Any]]:
    """The same for any race. It is solved once to count the uses, and again without each jump."""
    jumps, longest = self.jumps, race.moments.mean.values[race.outset].max()
    rounds = np.nan_to_num(min(_ROUNDS_PER_MEAN * longest, _MOST_ROUNDS))
    limits.WHAT_IF_RACES.check(
        int(len(jumps) * rounds) * race.cost,
        f"jump_stats for {counted(len(race.starts), 'player')} on this board",
        "use fewer players, or compare the summaries of boards with and without one jump",
    )
    race.expect_races(1 + len(jumps), self._engines.work_to_make(race))

    def mean_with(others: Jumps) -> PreciseMeans:
        engines = self.replace(jumps=others)._engines
        try:
            changed = engines.race_from(race.starts, until=race.until, long_call=race.long_call)
            return _mean_of(totals(changed, means_only=True))
        except AccuracyError as error:
            (start,) = jumps.keys() - others.keys()
            error.add_note(f"That was on the board without the jump from {start}.")
            raise

    counts = {f"jump {start}": self._engines.uses_of(start, race) for start in jumps}
    present = totals(_also_counting(race, counts), means_only=True)
    uses = np.array(present.counts[len(MOVE_COUNTS) :], dtype=float)
    changes = Changes.removing(jumps)
    removed = solve_anew(mean_with, _mean_of(present), jumps, changes, _races_at_once(race))
    effects, bound = _trusted(removed)
    attrs = present.provenance | {"error_bound": max(present.provenance["error_bound"], bound)}
    return uses, -effects, attrs


def _races_at_once(race: Race) -> int:
    """How many such races to solve side by side. Only an `AxisRace` runs mostly outside Python."""
    if not isinstance(race, AxisRace):
        return 1
    return max(1, min(available_cores(), _POSITIONS_AT_ONCE // race.joint.size))


def _mean_of(found: Totals) -> PreciseMeans:
    return PreciseMeans.single(found.mean, found.provenance["error_bound"] * found.mean)


def _also_counting(race: Race, counts: Mapping[str, Callable[[Moves], Numbers]]) -> Race:
    """The same race, with these extra counts."""
    table = replace(race.game.table, extra_counts=counts)
    chain = replace(Chain.of(table), position=race.chains[0].position)
    return replace(race, chains=(chain,) * len(race.starts), table=table)


def jump_effects(self: "sl.Board") -> pd.DataFrame:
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
        Past 2,000 squares; or past about 200 under best play, where each jump needs a solve.

    Examples
    --------
    A ladder can lengthen the game, and a snake can shorten it.

    >>> sl.Board.classic(overshoot="exact").jump_effects().loc[[(79, 81), (29, 27)]].round(2)
               mean_turns  effect
    start end
    79    81        41.95    2.72
    29    27        38.05   -1.18
    """
    self._engines.rules.refuse_step("jump_effects", _TRY_SOME)
    limits.WHAT_IF_SQUARES.check(self.size, "jump_effects on this board", _TRY_SOME)
    mean_count(self._engines.chain, "turns", self.start)  # Refuses one beyond a float's range.
    squares = np.arange(self.size + 1, dtype=np.int64)
    starts = np.setdiff1d(squares, [0, self._engines.rules.goal, *self.jumps, *self.squares])
    rests = rides(self.size, self.jumps, True).end if self.rules.chain_jumps else squares
    wanted = starts[:, None] != rests  # Any other jump goes nowhere, or round in a cycle.
    changes = Changes(starts, np.broadcast_to(squares, wanted.shape), wanted)
    long_call = LongCall()
    found = _updated(self, changes, long_call)
    method = "low-rank updates" if found.settled.any() else "a solve for each jump"
    _solve_the_rest(self, changes, found, long_call)
    found = found.at(wanted)
    representable(found.means[~np.isinf(found.means)], "the mean with some jump added")
    effects, bound = _trusted(found)
    means = np.where(found.mean_bounds <= ACCURACY, found.means, np.nan)
    levels: Any = [starts, squares]
    codes: Any = np.nonzero(wanted)
    index = pd.MultiIndex(levels, codes, names=["start", "end"], verify_integrity=False)
    bound = max(bound, found.mean_bounds.max(where=~np.isnan(means), initial=0))
    columns = {"mean_turns": means, "effect": effects}
    return frame(columns, index, method=method, error_bound=float(bound))


def die_effects(self: "sl.Board") -> pd.DataFrame:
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


def _updated(self: "sl.Board", changes: Changes, long_call: LongCall) -> Effects:
    """The effects, by start and end, as far as they follow from this board's solved game."""
    engines, expect = self._engines, partial(long_call.expect, instead=_TRY_SOME)
    return by_updates(engines.rules, self.strategy, engines.table, engines.chain, changes, expect)


def _solve_the_rest(
    self: "sl.Board", changes: Changes, found: Effects, long_call: LongCall
) -> None:
    """Fill in each wanted effect that is not settled yet, by solving that board."""
    rest = changes.wanted & ~found.settled
    if not rest.any():
        return
    boards, moves = int(rest.sum()), self._engines.every_option.moves.next_state.size
    limits.SOLVED_MOVES.check(boards * moves, "a solve for each jump", _TRY_SOME)
    long_call.expect(boards * (_COST_OF_A_BOARD + _COST_OF_ITS_MOVES * moves), _TRY_SOME)

    def mean_with(jumps: Jumps) -> PreciseMeans:
        return _mean_alone(self.replace(jumps=jumps))

    old, changes = _mean_alone(self), changes._replace(wanted=rest)
    found.put(rest, solve_anew(mean_with, old, self.jumps, changes))


def _mean_alone(board: "sl.Board") -> PreciseMeans:
    """One player's mean: infinite if the game may never end, and NaN if floats cannot find it."""
    engines, start = board._engines, board.start
    try:
        chain, loss = engines.chain, 0.0
        if not chain.sure[start]:
            return PreciseMeans.single(np.inf)
        if engines.rules.has_choices and not callable(board.strategy):
            # Rounding may have decided a close choice, and so have cost this many turns.
            loss = engines.fastest.loss_bound * chain.mean("turns").values[start]
            if loss > _ANEW_AIM and len(engines.policy) <= limits.RATIONAL_STATES.most:
                chain, loss = Chain.of(engines.table_for(1, rational=True)), 0.0
        mean = PreciseMeans.of(chain, _ANEW_AIM).at(start)
    except AccuracyError:
        return PreciseMeans.single(np.nan)
    if not np.isfinite(mean.values):
        return PreciseMeans.single(np.nan)
    return mean._replace(error=mean.error + loss)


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
