import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import snakesladders as sl
from snakesladders.simulation import dice

DICE = [
    sl.Die.fair(1),
    sl.Die.fair(2),
    sl.Die.fair(6),
    sl.Die.fair(20),
    sl.Die.fair(10_000),
    sl.Die.fair(6, count=2),
    sl.Die.weighted({0: 1 / 3, 1: math.pi, 9: 0.01}),
    sl.Die.weighted({1: 1, 2: 1e-7}),
    sl.Die.weighted({face: face for face in range(1, 301)}),
]


def faces(die, seed, game, count):
    return list(itertools.islice(dice.seeded_outcomes(dice.seeded(die.weights, seed), game), count))


def philox(c0, c1, c2, c3, k0, k1):
    """The two words of this counter and key."""
    return [word.item() for word in dice.philox(dice.round_keys(k0, k1, c3), c1 << 32 | c0, c2)]


@pytest.mark.parametrize(
    ("counter_and_key", "expected"),
    [  # The known-answer vectors of the Random123 library.
        ("0 0 0 0 0 0", "6627e8d5e169c58d bc57ac4c9b00dbd8"),
        ("ffffffff " * 6, "408f276d41c83b0e a20bc7c66d5451fd"),
        (
            "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0",
            "d16cfe0994fdcceb 5001e42024126ea1",
        ),
    ],
)
def test_philox_gives_the_published_answers(counter_and_key, expected):
    words = philox(*(int(word, 16) for word in counter_and_key.split()))
    assert words == [int(word, 16) for word in expected.split()]


@pytest.mark.parametrize("game", [0, 5, 2**32 + 5, 10**18])
def test_rolls_are_the_leading_digits_of_each_word(game):
    k0, k1, spare = np.random.SeedSequence(7).generate_state(3).tolist()
    expected = []
    for block in range(10):
        for word in philox(game % 2**32, game >> 32, block, spare, k0, k1):
            expected += map(int, np.base_repr(word * 6**12 >> 64, 6).zfill(12))
    assert faces(sl.Die.fair(6), 7, game, 240) == expected


@pytest.mark.parametrize("die", DICE, ids=repr)
def test_every_tuple_of_rolls_is_fair_to_within_two_to_the_minus_thirty(die):
    _, sides, rolls, alias, _ = dice.seeded(die.weights, 0)
    if not len(alias):
        assert sides**rolls * 2**30 < 2**64  # A tuple's share of the words is out by less than one.
        return
    words, height = Counter(), 2**64 // len(alias)
    for threshold, below, above in alias.tolist():
        words[below * sides**rolls >> 64] += threshold
        words[above * sides**rolls >> 64] += height - threshold
    for index, chances in enumerate(itertools.product(die.probabilities, repeat=rolls)):
        assert abs(Fraction(words[index], 2**64) / math.prod(chances) - 1) < Fraction(1, 2**30)


@pytest.mark.parametrize("die", [DICE[1], DICE[2], DICE[3], DICE[5], DICE[6]], ids=repr)
def test_successive_rolls_are_independent_with_the_dies_chances(die):
    sides, chances = len(die.faces), np.array(die.probabilities, dtype=float)
    rolled = np.array(faces(die, 1, 0, 600_001))
    for pairs in (rolled[:-1].reshape(-1, 2), rolled[1:].reshape(-1, 2)):
        observed = np.bincount(pairs @ [sides, 1], minlength=sides**2)
        expected = len(pairs) * np.outer(chances, chances).ravel()
        assert stats.chisquare(observed, expected).pvalue > 1e-4


def test_neighbouring_seeds_and_games_share_no_run_of_rolls():
    runs = [
        tuple(rolled[at : at + 24])
        for seed in range(10)
        for game in range(30)
        for rolled in [faces(DICE[2], seed, game, 96)]
        for at in range(0, 73, 12)
    ]
    assert len(set(runs)) == len(runs)


def test_a_games_dice_do_not_depend_on_the_board_or_the_players():
    alone = sl.Board(1000).replay(3, seed=9)["roll"].tolist()
    together = sl.Board.classic().replay(3, seed=9, players=2)["roll"].tolist()
    assert together == alone[: len(together)]


@pytest.mark.parametrize(
    "seed",
    [None, 2**100, np.int8(3), [1, 2], np.random.SeedSequence(4), np.random.default_rng(5)],
    ids=lambda seed: type(seed).__name__,
)
def test_any_seed_is_recorded_as_a_plain_int_that_repeats_the_run(seed):
    games = sl.Board.classic().simulate(50, seed=seed)
    assert type(games.attrs["seed"]) is int
    assert sl.Board.classic().simulate(50, seed=games.attrs["seed"]).equals(games)


@pytest.mark.parametrize(
    ("make", "seed"),
    [
        (np.random.RandomState, 703819759469818466),
        (np.random.MT19937, 2825161324967326737),
        (np.random.default_rng, 5765488047046174021),
        (np.random.SeedSequence, 5765488047046174021),
    ],
)
def test_numpys_sources_of_chance_stand_for_the_same_seed_in_every_release(make, seed):
    assert sl.Board(9).simulate(1, seed=make(7)).attrs["seed"] == seed


def test_a_generator_moves_on_between_runs():
    board, generator = sl.Board.classic(), np.random.default_rng(0)
    assert not board.simulate(50, seed=generator).equals(board.simulate(50, seed=generator))


@pytest.mark.parametrize(
    ("die", "players", "rolls"),
    [
        (6, 1, [30, 10, 29, 28, 13, 70, 22, 25]),
        (6, 3, [208, 37, 32, 86, 30, 43, 60, 49]),
        (20, 1, [22, 11, 9, 11, 9, 11, 7, 10]),
        (sl.Die.fair(6, count=2), 1, [6, 27, 14, 14, 21, 14, 14, 21]),
        ({1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 2}, 1, [27, 31, 90, 42, 72, 19, 16, 11]),
    ],
)
def test_a_seed_gives_the_same_games_in_every_release(die, players, rolls):
    games = sl.Board.classic(die=die).simulate(8, seed=2026, players=players)
    assert games["rolls"].tolist() == rolls
