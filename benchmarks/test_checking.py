"""Checking games of several players. Each run is a new process, so nothing is cached in memory."""

import subprocess
import sys

from processes import ROOT
from timing import self_timed

PROGRAM = """
import time, snakesladders as sl
board = sl.Board.classic(capture=True)
games = board.replace(die=7).simulate(10_000, seed=1, players=2)
began = time.perf_counter()
likeliest = sl.diagnose(board, games, players=2).loc[1, "change"]
assert likeliest == "the die has a face too many: 1 to 7"
print(time.perf_counter() - began)
"""


def test_a_first_diagnosis_of_two_players_with_capture(benchmark):
    def measure():
        command = [sys.executable, "-c", PROGRAM]
        return {"seconds": [float(subprocess.check_output(command, cwd=ROOT)) for _ in range(3)]}

    self_timed(benchmark, "`diagnose` for two players with capture, in a new process", measure)
