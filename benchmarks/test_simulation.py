"""The simulator beside its peers. Each benchmark also checks that the games are the right ones."""

from functools import partial

import numpy as np
import peers
import pytest
from boards import THREE_SIXES, scattered
from timing import beside

import snakesladders as sl

CLASSIC = sl.Board.classic()
LOADED = {1: 0.1, 2: 0.1, 3: 0.15, 4: 0.15, 5: 0.2, 6: 0.3}
GAMES = {  # The board, the players, the games, and the plain loop's die.
    "classic": (CLASSIC, 1, 10**7, peers.one_die),
    "exact": (CLASSIC.replace(overshoot="exact"), 1, 5 * 10**6, peers.one_die),
    "bounce": (CLASSIC.replace(overshoot="bounce"), 1, 5 * 10**6, peers.one_die),
    "two_dice": (CLASSIC.replace(die=sl.Die.fair(6, count=2)), 1, 5 * 10**6, peers.two_dice),
    "loaded": (CLASSIC.replace(die=LOADED), 1, 5 * 10**6, peers.loaded_die),
    "long": (sl.Board.from_jumps(scattered(10_000, 50), 10_000), 1, 10**5, peers.one_die),
    "three_sixes": (CLASSIC.replace(rules=THREE_SIXES), 4, 2 * 10**6, None),
    "capture": (CLASSIC.replace(rules=sl.HouseRules(capture=True)), 4, 2 * 10**6, None),
}


def check(turns, board=CLASSIC, players=1):
    if players == 4 and board.rules.capture:  # Too many to solve: the simulators check each other.
        reference = board.simulate(10**6, seed=0, players=players)["turns"]
        mean, error = reference.mean(), reference.std() * (1 / len(turns) + 1e-6) ** 0.5
    else:
        exact = board.summary(players=players).iloc[0]
        mean, error = exact["mean_turns"], exact["std_turns"] / len(turns) ** 0.5
    assert abs(np.mean(turns) - mean) < 5 * error


def measure(benchmark, turns_of, games, rounds):
    turns_of(1000)
    check(benchmark.pedantic(turns_of, [games], rounds=rounds))
    benchmark.extra_info.update(per=games, unit=" a game")


def warmed(run, games, **options):
    run(1000, **options)
    return partial(run, games, **options)


@pytest.mark.benchmark(group="simulate")
@pytest.mark.parametrize("name", GAMES)
def test_simulate(benchmark, name):
    board, players, games, die = GAMES[name]
    plain = peers.prange_loop(board, die) if players == 1 else peers.prange_party(board, players)
    ours = warmed(board.simulate, games, players=players)
    played, turns = beside(
        benchmark, ours, warmed(plain, games), rounds=11, per=games, rehearse=True
    )
    check(played["turns"], board, players)
    check(turns, board, players)
    benchmark.extra_info["unit"] = " a game"


@pytest.mark.benchmark(group="simulate")
def test_threads(benchmark):
    every_core, one = (warmed(CLASSIC.simulate, 10**7, seed=0, threads=n) for n in (None, 1))
    played, alone = beside(benchmark, every_core, one, rounds=60, per=10**7)
    assert played.equals(alone)
    benchmark.extra_info.update(unit=" a game", rolls=float(played["rolls"].mean()))


@pytest.mark.benchmark(group="simulate_distribution")
def test_distribution(benchmark):
    ours = warmed(CLASSIC.simulate_distribution, 10**9, seed=0)
    plain = warmed(peers.prange_loop(CLASSIC), 10**8)
    counted, _ = beside(benchmark, ours, plain, rounds=3, per=10**9, peer_per=10**8)
    assert sl.goodness_of_fit(CLASSIC, counted)["p_value"].item() > 1e-3
    benchmark.extra_info["unit"] = " a game"


@pytest.mark.benchmark(group="other simulators")
def test_one_thread(benchmark):
    measure(benchmark, lambda games: CLASSIC.simulate(games, threads=1)["turns"], 10**7, rounds=3)


@pytest.mark.benchmark(group="other simulators")
@pytest.mark.parametrize(
    ("who", "games"), [("python", 20_000), ("numpy", 10**6), ("quantecon", 50_000)]
)
def test_other(benchmark, who, games):
    loop = {"python": peers.python_loop, "numpy": peers.numpy_loop}.get(who)
    turns_of = partial(loop, CLASSIC) if loop else peers.quantecon_paths(CLASSIC)
    measure(benchmark, turns_of, games, rounds=3)


@pytest.mark.benchmark(group="simulate(1000)")
def test_small_run(benchmark):
    measure(benchmark, lambda games: CLASSIC.simulate(games)["turns"], 1000, rounds=300)


@pytest.mark.benchmark(group="simulate(1000)")
@pytest.mark.parametrize("part", ["tables", "games"])
def test_small_run_part(benchmark, part):
    from snakesladders.board.simulated_games import _game
    from snakesladders.simulation.dice import seeded
    from snakesladders.simulation.plan import Plan

    fresh = partial(Plan, _game(CLASSIC, 1, None, None), seeded(CLASSIC.die.weights, 0), 1000)
    plan, halt = fresh(), np.zeros(1, dtype=np.int32)
    out = plan.empty(1000)
    plan.play(0, out, halt)
    benchmark(
        (lambda: fresh()._with_counts) if part == "tables" else partial(plan.play, 0, out, halt)
    )
    assert out.finished.all()
