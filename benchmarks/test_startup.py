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


def first_simulation(games, cache):
    """The seconds of the imports and of the call, in a new process."""
    code = f"""if True:
        import time
        began = time.perf_counter()
        import pandas, scipy.sparse, snakesladders as sl
        imported = time.perf_counter()
        turns = sl.Board.classic().simulate({games}, seed=1)["turns"]
        print(imported - began, time.perf_counter() - imported, turns.sum())
    """
    command, environment = [sys.executable, "-c", code], os.environ | {"NUMBA_CACHE_DIR": cache}
    imports, call, turns = subprocess.check_output(command, cwd=ROOT, env=environment).split()
    assert int(turns) == sl.Board.classic().simulate(games, seed=1)["turns"].sum()
    return float(imports), float(call)


@pytest.mark.parametrize(
    ("games", "cached", "rounds"), [(10_000, False, 7), (10**6, False, 2), (10**6, True, 3)]
)
def test_first_simulation(benchmark, tmp_path, games, cached, rounds):
    def measure():
        folders = [str(tmp_path / str(0 if cached else at)) for at in range(rounds + cached)]
        times = [first_simulation(games, folder) for folder in folders][cached:]
        imports, calls = map(list, zip(*times, strict=True))
        return {"seconds": calls, "peer_seconds": imports}

    work = f"a first `simulate({games:_})`, {'full' if cached else 'empty'} compile cache"
    self_timed(benchmark, work, measure, "importing pandas, scipy and us")
    assert bool(list(tmp_path.rglob("*.nbi"))) == (games > 10_000)
