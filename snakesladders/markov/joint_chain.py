"""The chain of all the players at once.

A state lists the piece about to roll, then the others' squares in the order that they follow. The
list rotates when a turn ends, so the chain need not record whose turn it is, and what it counts as
a turn is one player's go.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Numbers
from ..model.move_table import MoveTable
from .chain import Chain


def joint_chain(table: MoveTable, solo: Chain, starts: Sequence[int]) -> tuple[Chain, int]:
    """The joint chain, with the finish as its last state, and the state in which it begins."""
    capture = table.captured_to is not None
    seeds = [*starts, table.start] if capture else list(starts)
    movers = np.flatnonzero(graph.reachable(solo.targets, seeds) & ~solo.mask(solo.finish))
    rests, others, faces = int((movers < table.size).sum()), len(starts) - 1, len(solo.chances)
    line_ups = rests**others
    limits.JOINT_MOVES.check(
        len(movers) * line_ups * faces,
        f"an exact answer for {len(starts)} players{' with capture' * capture} on this board",
        f"use simulate(games, players={len(starts)}){', or leave capture out' * capture}",
    )
    finish = len(movers) * line_ups
    index = np.zeros(len(solo), dtype=np.int32)
    index[movers] = np.arange(len(movers))

    # Axes: the mover's state, the others' squares as one number in base `rests`, the face.
    after = solo.targets[movers, None, :]
    waiting = np.arange(line_ups, dtype=np.int32)[:, None]
    if table.captured_to is not None:
        home, lined_up = index[table.captured_to], waiting
        for place in (rests**power for power in range(others)):
            other = lined_up // place % rests
            caught = movers[other] == table.square[after]
            waiting = waiting + caught * (home - other) * place
    ends = solo.counts["turns"][movers, None, :]
    targets = np.where(ends, waiting * rests + index[after], index[after] * line_ups + waiting)
    targets = np.where(after == solo.finish, finish, targets).astype(np.int32)

    counts = {
        name: _and_finish(np.repeat(count[movers], line_ups, axis=0), count[solo.finish])
        for name, count in solo.counts.items()
    }
    chain = replace(
        solo,
        targets=_and_finish(targets.reshape(-1, faces), finish),
        counts=counts,
        finish=finish,
        square=np.arange(finish + 1, dtype=np.int32),
    )
    return chain, sum(int(index[start]) * rests**power for power, start in enumerate(starts[::-1]))


def with_seats(joint: Chain, players: int) -> Chain:
    """A copy of the joint chain for each player to move, in which a turn is a whole round."""
    states = joint.finish
    targets, ends = joint.targets[:states], joint.counts["turns"][:states]
    seat, wins = np.arange(players)[:, None, None], targets == joint.finish
    seated = np.where(wins, players * states, (seat + ends) % players * states + targets)
    counts = {
        name: _and_finish(np.tile(count[:states], (players, 1)), count[states])
        for name, count in joint.counts.items()
    }
    faces = targets.shape[1]
    counts["turns"] = _and_finish((wins | ends & (seat == players - 1)).reshape(-1, faces), True)
    return replace(
        joint,
        targets=_and_finish(seated.reshape(-1, faces).astype(np.int32), players * states),
        counts=counts,
        finish=players * states,
        square=np.arange(players * states + 1, dtype=np.int32),
    )


def _and_finish(rows: Numbers, last: object) -> Numbers:
    return np.vstack([rows, np.full((1, rows.shape[1]), last, dtype=rows.dtype)])
