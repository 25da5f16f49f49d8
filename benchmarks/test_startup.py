"""The first call in a new process."""

import subprocess
import sys
from functools import partial

import pytest
from processes import ROOT, output_of
from timing import beside


@pytest.mark.benchmark(group="a new process")
def test_first_answer(benchmark, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    ours, imports = (
        partial(subprocess.check_call, [sys.executable, "-c", code], cwd=ROOT)
        for code in (
            "import snakesladders as sl; sl.Board.classic().exact_distribution()",
            "import pandas, scipy.sparse",
        )
    )
    beside(benchmark, ours, imports, rounds=9)
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.benchmark(group="a new process")
@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_first_simulation(benchmark, tmp_path, cache):
    code = """
        import numba, time
        began = time.perf_counter()
        sl.Board.classic().simulate(1000)
        print(time.perf_counter() - began)
    """
    seconds = []

    def run():
        folder = tmp_path / (str(len(seconds)) if cache == "cold" else "kept")
        seconds.append(float(output_of(code, NUMBA_CACHE_DIR=str(folder))))

    benchmark.pedantic(run, rounds=4)
    assert list(tmp_path.rglob("*.nbi"))
    benchmark.extra_info["seconds"] = min(seconds)
