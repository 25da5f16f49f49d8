"""The simulator beside its peers. Each benchmark also checks that the games are the right ones."""

from functools import partial

import numpy as np
import peers
import pytest
from boards import THREE_SIXES, scattered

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


def measure(benchmark, turns_of, games, board=CLASSIC, players=1, rounds=7):
    turns_of(1000)
    turns = benchmark.pedantic(turns_of, [games], rounds=rounds)
    exact = board.summary(players=players) if players < 4 or not board.rules.capture else None
    if exact is None:  # Too many players to solve, so the two simulators check each other.
        reference = board.simulate(10**6, seed=0, players=players)["turns"]
        mean, error = reference.mean(), reference.std() * (1 / games + 1e-6) ** 0.5
    else:
        mean, error = exact["mean_turns"].item(), exact["std_turns"].item() / games**0.5
    assert abs(np.mean(turns) - mean) < 5 * error
    benchmark.extra_info.update(per=games, unit=" a game")


@pytest.mark.parametrize("who", ["ours", "plain"])
@pytest.mark.parametrize("name", GAMES)
def test_simulate(benchmark, name, who):
    board, players, games, die = GAMES[name]
    benchmark.group = f"simulate: {name}"

    def ours(games):
        return board.simulate(games, players=players)["turns"]

    plain = peers.prange_loop(board, die) if players == 1 else peers.prange_party(board, players)
    measure(
        benchmark,
        ours if who == "ours" else plain,
        games,
        board,
        players,
        25 if who == "ours" else 5,
    )


@pytest.mark.benchmark(group="simulate: classic")
def test_one_thread(benchmark):
    measure(benchmark, lambda games: CLASSIC.simulate(games, threads=1)["turns"], 10**7, rounds=25)
    benchmark.extra_info["rolls"] = 10**7 * CLASSIC.summary()["mean_rolls"].item()


@pytest.mark.benchmark(group="simulate_distribution")
def test_distribution(benchmark):
    CLASSIC.simulate_distribution(1000)
    counted = benchmark.pedantic(CLASSIC.simulate_distribution, [10**9], {"seed": 0}, rounds=3)
    assert sl.goodness_of_fit(CLASSIC, counted)["p_value"].item() > 1e-3
    benchmark.extra_info.update(per=10**9, unit=" a game")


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
    from snakesladders.simulation.dice import seeded
    from snakesladders.simulation.plan import Plan

    fresh = partial(Plan, CLASSIC._game(1, None, None), seeded(CLASSIC.die, 0), 1000)
    plan, halt = fresh(), np.zeros(1, dtype=np.int32)
    out = plan.empty(1000)
    plan.play(0, out, halt)
    benchmark(
        (lambda: fresh()._with_counts) if part == "tables" else partial(plan.play, 0, out, halt)
    )
    assert out.finished.all()
