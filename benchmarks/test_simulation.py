"""The simulator beside its peers. Each benchmark also checks that the games are the right ones."""

import json
import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import peers
import pytest
from boards import THREE_SIXES, scattered
from processes import output_of
from timing import alone, beside, self_timed

import snakesladders as sl

PLAIN_LOOP = "a plain `prange` loop"
HASWELL = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
CLASSIC = sl.Board.classic()
LOADED = {1: 0.1, 2: 0.1, 3: 0.15, 4: 0.15, 5: 0.2, 6: 0.3}
CHANCY = sl.Board(
    snakes=CLASSIC.snakes,
    squares={foot: sl.Chance({foot: 1, top: 1}) for foot, top in CLASSIC.ladders.items()}
    | dict.fromkeys([13, 39, 58, 77], sl.MissTurn()),
)


class Run(NamedTuple):
    board: sl.Board
    games: int = 5 * 10**6
    peer: object = peers.prange_loop
    players: int = 1

    def warmed(self):
        """Our call and the peer's, both compiled."""
        ours, peer = partial(self.board.simulate, players=self.players), self.peer(self.board)
        ours(self.games), peer(1000)
        return partial(ours, self.games), partial(peer, self.games)


def four_players(**rules):
    return Run(CLASSIC.replace(**rules), 3 * 10**6, partial(peers.prange_party, players=4), 4)


def with_die(die, roll):
    return Run(CLASSIC.replace(die=die), peer=partial(peers.prange_loop, roll=roll))


HEADLINES = {
    "classic board": Run(CLASSIC, 10**7),
    "four players": four_players(),
    "four players, capture": four_players(rules=sl.HouseRules(capture=True)),
    "four players, three sixes": four_players(rules=THREE_SIXES),
}
RUNS = HEADLINES | {
    "exact finish": Run(CLASSIC.replace(overshoot="exact")),
    "bounce": Run(CLASSIC.replace(overshoot="bounce")),
    "two dice": with_die(sl.Die.fair(6, count=2), peers.two_dice),
    "a loaded die": with_die(LOADED, peers.loaded_die),
    "chance ladders and missed turns": Run(CHANCY, peer=peers.prange_chances),
    "10,000 squares": Run(sl.Board.from_jumps(scattered(10_000, 50), 10_000), 10**5),
}


def check(ours, theirs, board=CLASSIC, players=1):
    if players == 4 and board.rules.capture:  # Too many to solve: the simulators check each other.
        error = ours.std() * (1 / len(ours) + 1 / len(theirs)) ** 0.5
        assert abs(ours.mean() - theirs.mean()) < 5 * error
        return
    exact = board.summary(players=players).iloc[0]
    for turns in ours, theirs:
        error = exact["std_turns"] / len(turns) ** 0.5
        assert abs(np.mean(turns) - exact["mean_turns"]) < 5 * error


@pytest.mark.parametrize("name", RUNS)
def test_simulate(benchmark, name):
    run = RUNS[name]
    (ours, peer), options = run.warmed(), {"per": run.games, "unit": "game", "rehearse": True}
    work = f"`simulate`, {name}"
    played, turns = beside(benchmark, work, ours, PLAIN_LOOP, peer, rounds=5, **options)
    check(played["turns"], turns, run.board, run.players)


def print_pairs(name, rounds, rehearse):
    """Time by pairs, as `beside` does, in the process that calls this."""
    run, times = RUNS[name], {"seconds": [], "peer_seconds": []}
    ours, peer = run.warmed()

    def timed(side, call):
        began = time.perf_counter()
        result = call()
        times[side].append((time.perf_counter() - began) / run.games)
        return result

    kept = []  # Unless rehearsing, every result is kept, so that no call gets memory used before.
    for _ in range(rounds):
        kept.append(timed("peer_seconds", peer))
        time.sleep(0.02)
        if rehearse:
            ours()
        kept.append(timed("seconds", ours))
        check(kept[-1]["turns"], kept[-2], run.board, run.players)
        if rehearse:
            kept.clear()
    print(json.dumps(times))


def in_a_new_process(name, rehearse, **environment):
    code = f"""
        import sys
        sys.path += ["tests", "benchmarks"]
        from test_simulation import print_pairs
        print_pairs({name!r}, 5, {rehearse})
    """
    return lambda: json.loads(output_of(code, **environment))


@pytest.mark.parametrize("name", HEADLINES)
def test_with_avx2_alone(benchmark, name):
    measure = in_a_new_process(name, True, **HASWELL)
    self_timed(benchmark, f"`simulate`, {name}, AVX2 alone", measure, PLAIN_LOOP, unit="game")


@pytest.mark.parametrize("name", ["classic board", "four players"])
def test_into_fresh_memory(benchmark, name):
    work, measure = f"`simulate`, {name}, into fresh memory", in_a_new_process(name, False)
    self_timed(benchmark, work, measure, PLAIN_LOOP, unit="game")


GOOSE = sl.Board.preset("goose")
CAPTURE = sl.HouseRules(capture=True)
NEW_RULES = {  # Changes to the classic board with capture, and options of the run.
    "swap": ({"rules": sl.HouseRules(swap=True)}, {}),
    "bump": ({"rules": sl.HouseRules(bump=3)}, {}),
    "block": ({"rules": sl.HouseRules(block=True)}, {}),
    "`Safe`": ({"squares": dict.fromkeys([13, 39, 58, 77], sl.Safe())}, {}),
    "`Prison`": ({"squares": dict.fromkeys([30, 52], sl.Prison())}, {}),
    "`roll_again_after`": ({"rules": replace(CAPTURE, roll_again_after="ladder")}, {}),
    "`until=2`": ({}, {"until": 2}),
}
BESIDE_CAPTURE = {
    name: (CLASSIC.replace(**{"rules": CAPTURE} | changes), options, CLASSIC.replace(rules=CAPTURE))
    for name, (changes, options) in NEW_RULES.items()
} | {  # These need larger tables, so capture is given the same dice and streaks.
    "three sixes that miss a turn": (
        CLASSIC.replace(rules=sl.HouseRules(6, 3, "miss_turn", capture=True)),
        {},
        CLASSIC.replace(rules=sl.HouseRules(6, 3, capture=True)),
    ),
    "the Goose": (
        GOOSE,
        {},
        GOOSE.replace(
            rules=CAPTURE, squares={s: GOOSE.squares[s] for s in {*GOOSE.squares} - {31, 52}}
        ),
    ),
}


@pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")
@pytest.mark.parametrize("name", BESIDE_CAPTURE)
def test_rule_beside_capture(benchmark, name):
    board, options, with_capture = BESIDE_CAPTURE[name]
    ours = partial(board.simulate, 10**6, seed=0, players=4, **options)
    peer = partial(with_capture.simulate, 10**6, seed=0, players=4)
    for run in (ours, peer) * 2:  # Until the vector kernel has taken over.
        run()
    rolls = {"per": int(ours()["rolls"].sum()), "peer_per": int(peer()["rolls"].sum())}
    work = f"`simulate`, four players, {name}"
    played, _ = beside(benchmark, work, ours, "capture", peer, rounds=5, unit="roll", **rolls)
    moves = board.replays(20, seed=0, players=4, **options)
    assert played["rolls"].head(20).tolist() == moves["roll"].groupby("game").count().tolist()


def test_distribution(benchmark):
    ours, (_, peer) = partial(CLASSIC.simulate_distribution, seed=0), RUNS["classic board"].warmed()
    ours(10**6)
    work, options = "`simulate_distribution`", {"per": 10**9, "peer_per": 10**7, "unit": "game"}
    ours = partial(ours, 10**9)
    counted, _ = beside(benchmark, work, ours, PLAIN_LOOP, peer, rounds=2, **options)
    assert sl.goodness_of_fit(CLASSIC, counted)["p_value"].item() > 1e-3


@pytest.mark.parametrize(
    ("name", "make", "games"),
    [
        ("a plain Python loop", lambda board: partial(peers.python_loop, board), 20_000),
        ("vectorised numpy", lambda board: partial(peers.numpy_loop, board), 10**6),
        ("QuantEcon", peers.quantecon_paths, 50_000),
    ],
    ids=["python", "numpy", "quantecon"],
)
def test_other_simulators(benchmark, name, make, games):
    ours, peer = partial(CLASSIC.simulate, 10**7, threads=1), make(CLASSIC)
    ours(), peer(1000)
    options = {"per": 10**7, "peer_per": games, "unit": "game", "rehearse": True}
    work = "`simulate`, classic board, one thread"
    played, turns = beside(benchmark, work, ours, name, partial(peer, games), rounds=3, **options)
    check(played["turns"], turns)


def test_small_run(benchmark):
    CLASSIC.simulate(10**6)
    run = partial(CLASSIC.simulate, 1000, seed=0)
    played = alone(benchmark, "`simulate(1000)`, once compiled", run, rounds=300)
    assert played.equals(CLASSIC.simulate(10**6, seed=0).head(1000))
