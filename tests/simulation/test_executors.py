import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from boards import THREE_SIXES, needs_sixes

import snakesladders as sl
from snakesladders._util.threads import Halted

# A lambda cannot be pickled, which shows that workers get tables and no rules.
BOARD = sl.Board.classic(overshoot=lambda square, roll, size: square, rules=THREE_SIXES)


def spawned_pool():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("make", [ThreadPoolExecutor, spawned_pool])
def test_an_executor_gives_the_local_result_and_stays_open(make):
    with make() as executor:
        for run in (BOARD.simulate, BOARD.simulate_distribution):
            for players in (1, 2):
                remote = run(50_000, seed=1, players=players, executor=executor)
                assert remote.equals(run(50_000, seed=1, players=players))
        assert executor.submit(abs, -1).result() == 1


def test_a_failure_halts_the_games_on_an_executors_threads():
    class FailsSecondTask(ThreadPoolExecutor):
        first = None

        def submit(self, *task):
            if self.first is None:
                self.first = super().submit(*task)
                while not self.first.running():
                    time.sleep(0.01)
                return self.first
            raise OSError("queue full")

    with FailsSecondTask(1) as pool, pytest.raises(OSError, match="queue full"):
        needs_sixes(25).simulate(10_000, max_turns=10**9, executor=pool)
    assert isinstance(pool.first.exception(), Halted)


class Stalled(Executor):
    """Starts no task, and fails the first one a little later."""

    def __init__(self):
        self.futures = []

    def submit(self, *task):
        self.futures.append(future := Future())
        if len(self.futures) == 1:
            threading.Timer(0.3, future.set_exception, [OSError("worker lost")]).start()
        return future


def test_few_tasks_are_in_flight_and_a_failure_cancels_the_rest():
    executor = Stalled()
    with pytest.raises(OSError, match="worker lost"):
        BOARD.simulate_distribution(10**12, executor=executor, threads=3)
    assert [future.cancelled() for future in executor.futures] == [False] + [True] * 5


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning:distributed")
def test_a_dask_cluster_loses_no_game_when_a_worker_is_killed(monkeypatch):
    from distributed import Client, LocalCluster

    # With no dashboard address, Dask's scheduler would still listen on port 8787.
    games, options = 20_000_000, {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    local = BOARD.simulate_distribution(games, seed=5)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster,
        Client(cluster) as client,
    ):
        assert cluster.scheduler.http_server.port != 8787
        assert BOARD.simulate(9999, seed=5, executor=client).equals(BOARD.simulate(9999, seed=5))
        victims = [next(iter(client.run(os.getpid).values()))]
        played = []

        def kill_one_midway(amount):
            played.append(amount)
            if victims and sum(played) > games // 10:
                assert sum(played) < games
                os.kill(victims.pop(), signal.SIGTERM)  # Windows has no SIGKILL.

        monkeypatch.setattr(
            "snakesladders.board.simulated_games.progress_bar",
            lambda *_: nullcontext(kill_one_midway),
        )
        remote = BOARD.simulate_distribution(games, seed=5, executor=client)
        assert not victims
        assert remote.equals(local)
        assert client.submit(abs, -1).result() == 1

        # Dask would warn of a task that held this board's tables, which are over 10 MB.
        large = sl.Board(150_000, die=20)
        assert large.simulate(2000, seed=5, executor=client).equals(large.simulate(2000, seed=5))
        assert not [name for name in cluster.scheduler.worker_plugins if "snakesladders" in name]
