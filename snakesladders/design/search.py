"""A walk among playable boards: lift a jump, and put it down where it does most good.

The walk never returns to a board, so it climbs out of small hollows. From a large one it starts
afresh.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from .._util.array_types import Mask
from . import forecast
from .brief import Brief, Draft, Jump, Placement, is_ladder
from .pairs import PairFinder

_DRAWS = 100  # Random boards to draw, before deciding that none is playable.
_SHORTLIST = 64  # Places for a lifted jump.
_THIRDS = 24  # Places for the third jump, in a step that moves three.
_TRIES = 8  # Unplayable boards to pass over in one step.
_PATIENCE = 15  # Steps for each jump, without getting closer, before a fresh start.
_CLOSE = 1e-4  # Of the mean. Nearer than this, one jump seldom has a better place.
_FINE = 1e-6  # Of the mean. A coarser tolerance is met before pairs would have compiled.


class Search:
    """The boards tried for one brief, as one random generator decides."""

    def __init__(self, brief: Brief, rng: np.random.Generator) -> None:
        self._brief, self._rng = brief, rng
        self._seen: set[int] = set()

    def drafts(self) -> Iterator[Draft]:
        """A board for each step. They end only if no playable one is drawn, or nothing can move."""
        while draft := self._drawn():
            yield draft
            if not draft.placed:
                return
            yield from self._walk(draft)

    def _drawn(self) -> Draft | None:
        """A playable board, at random."""
        brief = self._brief
        # Squares that no piece lands on are no use, unless a jump is needed to get past a trap.
        usable = brief.landed_on(brief.bare) | (not brief.always_ends(brief.bare))
        for _ in range(_DRAWS):
            placed = self._scattered(usable & brief.free(frozenset()))
            if placed is not None and (draft := brief.draft(placed)):
                return draft
        return None

    def _scattered(self, free: Mask) -> Placement | None:
        brief, rng, placed = self._brief, self._rng, set()
        for ladder in rng.permutation([True] * brief.ladders + [False] * brief.snakes):
            for start in rng.permutation(np.flatnonzero(free)):
                if len(ends := np.flatnonzero(brief.spans[ladder][start] & free)):
                    break
            else:
                return None
            end = rng.choice(ends)
            free[[start, end]] = False
            placed.add((int(start), int(end)))
        return frozenset(placed)

    def _walk(self, draft: Draft) -> Iterator[Draft]:
        closest, stalled = draft.miss, 0
        while stalled < _PATIENCE * len(draft.placed):
            moved = self._moved(draft)
            stalled += 1 if moved else _PATIENCE  # A board too full to change is soon left.
            draft = moved or draft
            if draft.miss < closest:
                closest, stalled = draft.miss, 0
            yield draft

    def _moved(self, draft: Draft) -> Draft | None:
        """The most promising board near this one that is new and playable."""
        self._seen.add(hash(draft.placed))
        try:
            with np.errstate(all="ignore"):  # A jump that makes a trap divides by about zero.
                shortlist = self._three_moved(draft) if self._wants_pairs(draft) else []
                shortlist = shortlist or self._one_moved(draft)
        except np.linalg.LinAlgError:  # The game is too long for a forecast.
            return None
        tries = islice(self._unseen(shortlist), _TRIES)
        return next(filter(None, map(self._brief.draft, tries)), None)

    def _one_moved(self, draft: Draft) -> list[Placement]:
        jump = self._any_of(draft.placed)
        rest = draft.placed - {jump}
        room = self._brief.room(rest, is_ladder(jump))
        misses = forecast.misses(self._brief, draft, jump)[room]
        misses *= self._rng.uniform(1, 1.001, len(misses))  # Lest rounding be what breaks a tie.
        best = np.argwhere(room)[np.argsort(misses)[:_SHORTLIST]]
        return [rest | {(start, end)} for start, end in best.tolist()]

    def _wants_pairs(self, draft: Draft) -> bool:
        """Whether only the last digits are wrong, and the forecast is exact enough to mend them."""
        brief = self._brief
        exact = len(brief.starts) == 1 and not brief.bare.rules.streak_limit
        fine = brief.target.std is None and brief.target.tol < _FINE * draft.mean
        return exact and fine and draft.miss < _CLOSE * draft.mean and len(draft.placed) > 2

    def _three_moved(self, draft: Draft) -> list[Placement]:
        """Lift the two least used jumps, move a third to suit them, and put them down together."""
        brief, start = self._brief, self._brief.starts[0]
        uses = forecast.Sketch(draft.board).update().landings[start].astype(np.float32)
        pair = sorted(draft.placed, key=lambda jump: (uses[jump[0]], jump))[:2]
        third = self._any_of(draft.placed.difference(pair))
        rest = draft.placed - {*pair, third}
        rooms = np.array([brief.room(rest, is_ladder(jump)) for jump in (third, *pair)])
        rooms[:, :, -1] = False  # A ladder to the finish would need a formula of its own.
        if not rooms.any(axis=(1, 2)).all():
            return []

        update = forecast.Sketch(brief.board(rest)).update()
        finder, found = PairFinder(update, start, brief.target.mean, rooms[1:]), []
        grounds = self._unseen(rest | {jump} for jump in finder.thirds(rooms[0]))
        for ground in islice(grounds, _THIRDS):
            self._seen.add(hash(ground))
            miss, jumps = finder.after(*ground - rest).best()
            found.append((miss, ground | jumps))
        return [placed for miss, placed in sorted(found, key=itemgetter(0)) if miss < np.inf]

    def _unseen(self, placements: Iterable[Placement]) -> Iterator[Placement]:
        return (placed for placed in placements if hash(placed) not in self._seen)

    def _any_of(self, placed: Placement) -> Jump:
        return sorted(placed)[int(self._rng.integers(len(placed)))]
