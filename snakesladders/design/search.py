"""The search for a board: each step moves one jump to where it is forecast to do most good.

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
from . import forecast
from .pairs import PairFinder
from .request import Candidate, PlacedJump, Placement, Request, is_ladder

_SHORTLIST = 64  # The best places for a moved jump that are kept.
_SCREENED = 2_000  # Places whose crossings are counted, to fill the shortlist.
_THIRD_JUMPS = 24  # Places for the third jump, in a step that moves three.
_TRIES = 8  # The most boards from the shortlist that one step tries, to find a playable one.
_PATIENCE = 15  # Steps for each jump, without getting closer, before a fresh start.
_CLOSE = 1e-4  # With a miss below this share of the mean, one jump seldom has a better place.
_FINE = 1e-6  # `pairs` is worth compiling only for a tolerance below this share of the mean.
_JITTER = 1.001  # Misses are scaled at random by up to this, so the seed breaks ties, not rounding.
# Under `max_crossings`, a draw that finds no room has tried every pair of squares. So a board gets
# fewer draws if it has more pairs than this, but never fewer than the least.
_FEW_PAIRS, _LEAST_DRAWS = 2_500, 5


class Search:
    """The boards tried for one request, as one random generator decides."""

    def __init__(self, request: Request, rng: np.random.Generator) -> None:
        self._request, self._rng = request, rng
        self._seen: set[int] = set()

    def candidates(self) -> Iterator[Candidate]:
        """A board for each step. They end only if no playable one is drawn, or nothing can move."""
        while candidate := self._random_candidate():
            yield candidate
            if not candidate.placed:
                return
            yield from self._walk(candidate)

    def _random_candidate(self) -> Candidate | None:
        """A playable board, at random."""
        usable, draws = self._request.usable(), limits.RANDOM_DRAWS
        if self._request.legibility.max_crossings is not None:
            draws = min(draws, max(_LEAST_DRAWS, draws * _FEW_PAIRS // len(usable) ** 2))
        for draw in range(draws):
            placed = self._random_placement(usable.copy(), draw)
            if placed is not None and (candidate := self._request.candidate(placed)):
                return candidate
        return None

    def _random_placement(self, free: Mask, draw: int) -> Placement | None:
        """Jumps at random on these squares, or None if they do not all fit."""
        request, rng, placed = self._request, self._rng, Placement()
        for ladder in rng.permutation([True] * request.ladders + [False] * request.snakes):
            for start in rng.permutation(np.flatnonzero(free)):
                ends = np.flatnonzero(request.spans[ladder][start] & free)
                if (end := self._random_end(start, ends, placed, draw)) is not None:
                    break
            else:
                return None
            free[[start, end]] = False
            placed |= {(int(start), end)}
        return placed

    def _random_end(self, start: int, ends: Ints, placed: Placement, draw: int) -> int | None:
        """One of these ends. Under `max_crossings`, later draws favour shorter jumps."""
        legibility, chances = self._request.legibility, None
        if legibility.max_crossings is not None:
            jumps = np.column_stack([np.full_like(ends, start), ends])
            jumps = jumps[legibility.allows(jumps, self._request.with_kept(placed))]
            ends, weights = jumps[:, 1], legibility.lengths(jumps) ** -draw
            chances = weights / weights.sum()
        return int(self._rng.choice(ends, p=chances)) if len(ends) else None

    def _walk(self, candidate: Candidate) -> Iterator[Candidate]:
        """The boards that follow from this one, until they have long stopped getting closer."""
        closest, stalled = candidate.miss, 0
        while stalled < _PATIENCE * len(candidate.placed):
            moved = self._next_candidate(candidate)
            stalled += 1 if moved else _PATIENCE  # Give up sooner on a board with no room to move.
            candidate = moved or candidate
            if candidate.miss < closest:
                closest, stalled = candidate.miss, 0
            yield candidate

    def _next_candidate(self, candidate: Candidate) -> Candidate | None:
        """The most promising board near this one that is new and playable."""
        self._seen.add(hash(candidate.placed))
        try:
            with np.errstate(all="ignore"):  # A jump that makes a trap divides by about zero.
                shortlist = self._moving_three_jumps(candidate) or self._moving_one_jump(candidate)
        except (np.linalg.LinAlgError, EndlessError):  # Without the jump, the game is too long.
            return None
        for placed in islice(self._unseen(shortlist), _TRIES):
            if playable := self._request.candidate(placed):
                return playable
        return None

    def _moving_one_jump(self, candidate: Candidate) -> list[Placement]:
        """The best places for one jump, picked at random; the best first."""
        jump = self._random_jump(candidate.placed)
        rest = candidate.placed - {jump}
        places = self._request.places(rest, is_ladder(jump))
        misses = forecast.misses(self._request, candidate, jump)[places]
        misses *= self._rng.uniform(1, _JITTER, len(misses))
        ranked = np.argwhere(places)[np.argsort(misses)]
        if self._request.legibility.max_crossings is not None and len(ranked):
            # Counting crossings is slow, so take the best few hundred and a thinning sample after.
            ranked = ranked[np.unique(np.geomspace(1, len(ranked), _SCREENED).astype(int)) - 1]
            ranked = ranked[self._request.legibility.allows(ranked, self._request.with_kept(rest))]
        return [rest | {(start, end)} for start, end in ranked[:_SHORTLIST].tolist()]

    def _wants_pairs(self, candidate: Candidate) -> bool:
        """Whether to use `pairs`: the forecast is exact, and only the last digits are wrong."""
        request, rules = self._request, engines_of(self._request.bare).rules
        house = rules.house
        if house.streak_limit or house.roll_again_after or rules.has_shields or rules.has_choices:
            return False
        only_a_mean = not request.target.needs_spread and request.legibility.max_crossings is None
        if len(request.starts) > 1 or not only_a_mean:
            return False
        mean = candidate.figures.mean
        fine = request.target.tol < _FINE * mean
        return fine and candidate.miss < _CLOSE * mean and len(candidate.placed) > 2

    def _moving_three_jumps(self, candidate: Candidate) -> list[Placement]:
        """Take off the two least used jumps, move a third to suit them, and place the two anew."""
        if not self._wants_pairs(candidate):
            return []
        request, start = self._request, self._request.starts[0]
        # In single precision, so that the machine's rounding does not decide a tie.
        uses = forecast.DenseGame(candidate.board).solved().landings[start].astype(np.float32)
        pair = sorted(candidate.placed, key=lambda jump: (uses[jump[0]], jump))[:2]
        third = self._random_jump(candidate.placed.difference(pair))
        rest = candidate.placed - {*pair, third}
        allowed = np.array([request.places(rest, is_ladder(jump)) for jump in (third, *pair)])
        goal = engines_of(request.bare).rules.goal
        allowed[:, :, goal] = False  # `pairs` cannot end a jump there.
        if not allowed.any(axis=(1, 2)).all():
            return []

        assert request.target.mean is not None
        solved = forecast.DenseGame(request.board(rest)).solved()
        finder, found = PairFinder(solved, start, request.target.mean, allowed[1:]), []
        bases = self._unseen(rest | {jump} for jump in finder.third_jumps(allowed[0]))
        for base in islice(bases, _THIRD_JUMPS):
            self._seen.add(hash(base))
            (moved,) = base - rest
            miss, jumps = finder.after(moved).best()
            found.append((miss, base | jumps))
        return [placed for miss, placed in sorted(found, key=itemgetter(0)) if miss < np.inf]

    def _unseen(self, placements: Iterable[Placement]) -> Iterator[Placement]:
        return (placed for placed in placements if hash(placed) not in self._seen)

    def _random_jump(self, placed: Placement) -> PlacedJump:
        return sorted(placed)[int(self._rng.integers(len(placed)))]
