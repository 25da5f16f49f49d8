"""The simulator: dice rolled against the game's tables. See ``docs/kernels.md``.

- `dice`: what a seed rolls.
- `timed_game`: when a game stops, and what is kept of it.
- `reference`, `scalar` and `_simd`: three kernels that play the same games, in plain numpy, in a
  plain numba loop, and in vector registers.
- `kernels`: which of them plays.
- `run`: a whole run. `workers` and `dask_plugin`: sharing it among threads, processes or a cluster.
- `replays`: single games, move by move.
"""
