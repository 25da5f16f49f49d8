"""The first call in a new process."""

import os
import subprocess
import sys
from functools import partial

import pytest
from processes import ROOT
from timing import beside, self_timed

import snakesladders as sl


def test_first_answer(benchmark, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    ours, imports = (
        partial(subprocess.check_call, [sys.executable, "-c", code], cwd=ROOT)
        for code in (
            "import snakesladders as sl; sl.Board.classic().exact_distribution()",
            "import pandas, scipy.sparse",
        )
    )
    work = "import and `exact_distribution()`, new process"
    beside(benchmark, work, ours, "`import pandas, scipy.sparse`", imports, rounds=7)
    assert not list(tmp_path.rglob("*.nbi"))


def seconds_of(call, cache, before=""):
    """In a new process: the seconds of the imports and of a call, and its mean number of turns."""
    code = f"""if True:
        import sys, time
        sys.path.append("benchmarks")
        began = time.perf_counter()
        import pandas, scipy.sparse, snakesladders as sl
        board = sl.Board.classic()
        {before}
        imported = time.perf_counter()
        {call}
        print(imported - began, time.perf_counter() - imported, turns.mean())
    """
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
    return [float(each) for each in printed.split()]


def test_first_small_simulation(benchmark, tmp_path):
    call = "turns = board.simulate(10_000, seed=1)['turns']; assert 'numba' not in sys.modules"

    def measure():
        imports, calls, means = zip(*(seconds_of(call, tmp_path) for _ in range(7)), strict=True)
        assert set(means) == {sl.Board.classic().simulate(10_000, seed=1)["turns"].mean()}
        return {"seconds": calls, "peer_seconds": imports}

    self_timed(benchmark, "a first `simulate(10_000)`", measure, "importing pandas, scipy and us")


def beside_a_first_loop(benchmark, tmp_path, games, players, note="", before=""):
    """Each side begins with an empty compile cache, and imports its own compiler."""
    ours = f"turns = board.simulate({games}, players={players})['turns']"
    loop = "prange_loop(board)" if players == 1 else f"prange_party(board, {players})"
    peer = f"import peers; turns = peers.{loop}({games})"
    exact = sl.Board.classic().summary(players=players).iloc[0]

    def measure():
        times = {"peer_seconds": [], "seconds": []}
        for at in range(3):
            for side, call in zip(times, (peer, ours), strict=True):
                _, seconds, mean = seconds_of(call, tmp_path / f"{side}{at}", before)
                assert abs(mean - exact["mean_turns"]) < 5 * exact["std_turns"] / games**0.5
                times[side].append(seconds)
        return times

    work = f"a first `simulate({games:_}, players={players})`, empty compile cache{note}"
    self_timed(benchmark, work, measure, "a plain `prange` loop's first call")


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize("games", [300_000, 10**6, 10**7])
def test_first_large_simulation(benchmark, tmp_path, games, players):
    beside_a_first_loop(benchmark, tmp_path, games, players)


def test_first_simulation_without_vector_code(benchmark, tmp_path):
    before = "sl.simulation._simd._MOST_PLAYERS = 0"
    beside_a_first_loop(benchmark, tmp_path, 10**6, 1, ", scalar kernel alone", before)
