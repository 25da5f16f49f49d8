"""Settings shared by the tests and the doctests."""

import os

import pytest
from hypothesis import HealthCheck, settings

import snakesladders as sl

os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 60)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Only the whole suite is shared among processes: never the benchmarks, or a file by name."""
    return None if config.args_source is config.ArgsSource.TESTPATHS else 0


def pytest_xdist_setupnodes():
    """Keep the idle threads of each process's BLAS from spinning on the others' cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _doctests_know_sl(doctest_namespace):
    doctest_namespace["sl"] = sl
