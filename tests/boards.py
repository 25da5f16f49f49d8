"""Boards for the tests: awkward ones by name, and seeded ones from Hypothesis."""

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

import snakesladders as sl
from snakesladders.board import engines_of
from snakesladders.markov.summary import mean_count

TRAPPING = sl.Board(8, die=2, ladders={1: 6}, snakes={4: 2, 5: 3})
"""A first roll of 1 wins in the end, and one of 2 circles on squares 2 and 3 for ever."""

THREE_SIXES = sl.HouseRules(roll_again_on=(6,), streak_limit=3)


def needs_sixes(k):
    """A board won only by k sixes in a row, whose mean is 6 (6**k - 1) / 5."""
    return sl.Board(6 * k, snakes={square: 0 for square in range(1, 6 * k) if square % 6})


def scattered(size, span=None, far=0.0, seed=0):
    """Jumps on a fifth of the squares, of up to `span`, but a share `far` of them anywhere."""
    rng = np.random.default_rng(seed)
    starts = rng.choice(size - 1, size // 5, replace=False) + 1
    ends = anywhere = rng.integers(0, size, len(starts))
    if span:
        near = np.clip(starts + rng.integers(-span, span + 1, len(starts)), 0, size - 1)
        ends = np.where(rng.random(len(starts)) < far, anywhere, near)
    return np.column_stack([starts, ends])[starts != ends]


def mean_turns(board):
    """One player's mean, without the rest of the summary."""
    return float(mean_count(engines_of(board).chain, "turns", board.start))


def wrap_around(square, roll, size):
    return (square + roll) % size


dice = st.one_of(
    st.integers(1, 6).map(sl.Die.fair),
    st.just(sl.Die.fair(3, count=2)),
    st.dictionaries(st.integers(0, 9), st.integers(1, 4), min_size=2, max_size=4).map(
        sl.Die.weighted
    ),
)


@st.composite
def house_rules(draw, die):
    faces = st.sampled_from(die.faces)
    again = draw(st.sets(faces, max_size=2))
    return sl.HouseRules(
        roll_again_on=again,
        streak_limit=draw(st.none() | st.integers(1, 3)) if again else None,
        streak_penalty=draw(st.sampled_from(["restart", "forfeit", "cancel"])),
        enter_on=draw(st.just(()) | st.sets(faces, max_size=2)),
        chain_jumps=draw(st.booleans()),
        capture=draw(st.booleans()),
    )


@st.composite
def boards(draw, largest=16, plain=False):
    size, die = draw(st.integers(3, largest)), draw(dice)
    jumps = draw(
        st.dictionaries(st.integers(1, size - 1), st.integers(0, size), max_size=size // 2)
    )
    fields = {
        "die": die,
        "overshoot": draw(st.sampled_from(["clamp", "exact", "bounce", wrap_around])),
        "start": draw(st.integers(0, 2)),
        "rules": sl.HouseRules() if plain else draw(house_rules(die)),
    }
    try:
        return sl.Board.from_jumps({a: b for a, b in jumps.items() if a != b}, size, **fields)
    except sl.BoardError:  # A cycle of chained jumps, or a turn that never ends.
        reject()


@st.composite
def games(draw, largest=16, most_players=3):
    """A board, and the square on which each player begins."""
    board = draw(boards(largest))
    squares = st.just(board.start) | st.integers(0, board.size - 1)
    return board, draw(st.lists(squares, min_size=1, max_size=most_players))
