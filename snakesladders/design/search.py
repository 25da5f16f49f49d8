"""A walk among playable boards: lift a jump, and put it down where it does most good.

This is a tabu search: it never returns to a board, so it escapes small local minima. When it stops
getting closer, it starts afresh.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from .. import limits
from .._util.array_types import Ints, Mask
from ..board import engines_of
from ..errors import EndlessError
from ..rules.special_squares import Shield
from . import forecast
from .brief import Brief, Candidate, PlacedJump, Placement, is_ladder
from .pairs import PairFinder

_SHORTLIST = 64  # Places for a lifted jump.
_SCREENED = 2_000  # Places whose crossings are counted, to fill the shortlist.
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

    def candidates(self) -> Iterator[Candidate]:
        """A board for each step. They end only if no playable one is drawn, or nothing can move."""
        while candidate := self._drawn():
            yield candidate
            if not candidate.placed:
                return
            yield from self._walk(candidate)

    def _drawn(self) -> Candidate | None:
        """A playable board, at random."""
        usable, draws = self._brief.usable(), limits.RANDOM_DRAWS
        if self._brief.legibility.max_crossings is not None:
            # A draw that finds no room has tried every pair of squares.
            draws = min(draws, max(5, draws * 50**2 // len(usable) ** 2))
        for draw in range(draws):
            placed = self._scattered(usable.copy(), draw)
            if placed is not None and (candidate := self._brief.candidate(placed)):
                return candidate
        return None

    def _scattered(self, free: Mask, draw: int) -> Placement | None:
        brief, rng, placed = self._brief, self._rng, Placement()
        for ladder in rng.permutation([True] * brief.ladders + [False] * brief.snakes):
            for start in rng.permutation(np.flatnonzero(free)):
                ends = np.flatnonzero(brief.spans[ladder][start] & free)
                if (end := self._any_end(start, ends, placed, draw)) is not None:
                    break
            else:
                return None
            free[[start, end]] = False
            placed |= {(int(start), end)}
        return placed

    def _any_end(self, start: int, ends: Ints, placed: Placement, draw: int) -> int | None:
        """One of these ends. Long jumps leave less room uncrossed, so later draws avoid them."""
        legibility, chances = self._brief.legibility, None
        if legibility.max_crossings is not None:
            jumps = np.column_stack([np.full_like(ends, start), ends])
            jumps = jumps[legibility.allows(jumps, self._brief.with_kept(placed))]
            ends, weights = jumps[:, 1], legibility.lengths(jumps) ** -draw
            chances = weights / weights.sum()
        return int(self._rng.choice(ends, p=chances)) if len(ends) else None

    def _walk(self, candidate: Candidate) -> Iterator[Candidate]:
        closest, stalled = candidate.miss, 0
        while stalled < _PATIENCE * len(candidate.placed):
            moved = self._moved(candidate)
            stalled += 1 if moved else _PATIENCE  # A board too full to change is soon left.
            candidate = moved or candidate
            if candidate.miss < closest:
                closest, stalled = candidate.miss, 0
            yield candidate

    def _moved(self, candidate: Candidate) -> Candidate | None:
        """The most promising board near this one that is new and playable."""
        self._seen.add(hash(candidate.placed))
        try:
            with np.errstate(all="ignore"):  # A jump that makes a trap divides by about zero.
                shortlist = self._three_moved(candidate) if self._wants_pairs(candidate) else []
                shortlist = shortlist or self._one_moved(candidate)
        except (np.linalg.LinAlgError, EndlessError):  # Without the jump, the game is too long.
            return None
        tries = islice(self._unseen(shortlist), _TRIES)
        return next(filter(None, map(self._brief.candidate, tries)), None)

    def _one_moved(self, candidate: Candidate) -> list[Placement]:
        jump = self._any_of(candidate.placed)
        rest = candidate.placed - {jump}
        room = self._brief.room(rest, is_ladder(jump))
        misses = forecast.misses(self._brief, candidate, jump)[room]
        misses *= self._rng.uniform(1, 1.001, len(misses))  # So that rounding breaks no tie.
        ranked = np.argwhere(room)[np.argsort(misses)]
        if self._brief.legibility.max_crossings is not None and len(ranked):
            # The best few hundred, and ever fewer of the rest.
            ranked = ranked[np.unique(np.geomspace(1, len(ranked), _SCREENED).astype(int)) - 1]
            ranked = ranked[self._brief.legibility.allows(ranked, self._brief.with_kept(rest))]
        return [rest | {(start, end)} for start, end in ranked[:_SHORTLIST].tolist()]

    def _wants_pairs(self, candidate: Candidate) -> bool:
        """Whether only the last digits are wrong, and the forecast is exact enough to mend them."""
        brief, rules = self._brief, engines_of(self._brief.bare).rules
        remembers = (
            rules.house.streak_limit or rules.house.shields or Shield() in rules.squares.values()
        )
        if len(brief.starts) > 1 or remembers or rules.has_choices:
            return False
        if brief.target.std is not None or brief.legibility.max_crossings is not None:
            return False
        fine = brief.target.tol < _FINE * candidate.mean
        return fine and candidate.miss < _CLOSE * candidate.mean and len(candidate.placed) > 2

    def _three_moved(self, candidate: Candidate) -> list[Placement]:
        """Lift the two least used jumps, move a third to suit them, and put them down together."""
        brief, start = self._brief, self._brief.starts[0]
        uses = forecast.DenseGame(candidate.board).solved().landings[start].astype(np.float32)
        pair = sorted(candidate.placed, key=lambda jump: (uses[jump[0]], jump))[:2]
        third = self._any_of(candidate.placed.difference(pair))
        rest = candidate.placed - {*pair, third}
        rooms = np.array([brief.room(rest, is_ladder(jump)) for jump in (third, *pair)])
        rooms[:, :, engines_of(brief.bare).rules.goal] = False  # That needs another formula.
        if not rooms.any(axis=(1, 2)).all():
            return []

        solved = forecast.DenseGame(brief.board(rest)).solved()
        finder, found = PairFinder(solved, start, brief.target.mean, rooms[1:]), []
        bases = self._unseen(rest | {jump} for jump in finder.third_jumps(rooms[0]))
        for base in islice(bases, _THIRDS):
            self._seen.add(hash(base))
            miss, jumps = finder.after(*base - rest).best()
            found.append((miss, base | jumps))
        return [placed for miss, placed in sorted(found, key=itemgetter(0)) if miss < np.inf]

    def _unseen(self, placements: Iterable[Placement]) -> Iterator[Placement]:
        return (placed for placed in placements if hash(placed) not in self._seen)

    def _any_of(self, placed: Placement) -> PlacedJump:
        return sorted(placed)[int(self._rng.integers(len(placed)))]
