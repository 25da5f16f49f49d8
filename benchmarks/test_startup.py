"""The first call in a new process."""

import subprocess
import sys

import pytest
from processes import ROOT, output_of


@pytest.mark.benchmark(group="a new process")
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(
            "import snakesladders as s; s.Board.classic().exact_distribution()", id="ours"
        ),
        pytest.param("import pandas, scipy.sparse", id="imports"),
    ],
)
def test_first_answer(benchmark, monkeypatch, tmp_path, code):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-c", code]
    benchmark.pedantic(subprocess.check_call, [command], {"cwd": ROOT}, rounds=9)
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
