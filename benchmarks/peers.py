"""The simulators that people write for themselves, written with care."""

import random

import numba
import numpy as np

import snakesladders as sl


def jump_array(board):
    ends = np.arange(board.size + 1)
    ends[board.jumps.starts] = board.jumps.ends
    return ends


@numba.njit
def one_die(_):
    return np.random.randint(1, 7)  # noqa: NPY002


@numba.njit
def two_dice(_):
    return np.random.randint(1, 7) + np.random.randint(1, 7)  # noqa: NPY002


@numba.njit
def loaded_die(cdf):
    draw, face = np.random.random(), 1  # noqa: NPY002
    for step in cdf[:-1]:
        face += draw >= step
    return face


def prange_loop(board, roll=one_die):
    """A loop compiled for this board's overshoot rule and die, a game at a time on every core."""
    size, start, ends = board.size, board.start, jump_array(board)
    stays, bounces = board.overshoot is sl.exact, board.overshoot is sl.bounce
    cdf = np.cumsum(np.array(board.die.probabilities, dtype=float))

    @numba.njit(parallel=True)
    def simulate(games, ends):
        counts = np.empty((4, games), dtype=np.int32)
        for game in numba.prange(games):
            square, turns, ladders, snakes = start, 0, 0, 0
            while square != size:
                landed = square + roll(cdf)
                if landed > size:
                    landed = square if stays else 2 * size - landed if bounces else size
                square = ends[landed]
                turns += 1
                ladders += square > landed
                snakes += square < landed
            counts[0, game] = counts[1, game] = turns
            counts[2, game], counts[3, game] = ladders, snakes
        return counts

    return lambda games: simulate(games, ends)[0]


def prange_party(board, players):
    """The same for several players under clamp, with three sixes, capture or neither."""
    size, ends = board.size, jump_array(board)
    sixes, capture = bool(board.rules.roll_again_on), board.rules.capture

    @numba.njit(parallel=True)
    def simulate(games, ends):
        counts = np.empty((5, games), dtype=np.int32)
        for batch in numba.prange(games // 1000):
            squares = np.empty(players, dtype=np.int64)
            for game in range(1000 * batch, 1000 * batch + 1000):
                squares[:] = 0
                seat, turns, rolls, ladders, snakes, streak = 0, 1, 0, 0, 0, 0
                while True:
                    roll = one_die(0)
                    rolls += 1
                    streak = streak + 1 if sixes and roll == 6 else 0
                    if streak == 3:
                        squares[seat] = streak = 0
                    else:
                        landed = min(squares[seat] + roll, size)
                        square = ends[landed]
                        ladders += square > landed
                        snakes += square < landed
                        if square == size:
                            break
                        for other in range(players if capture else 0):
                            if squares[other] == square:
                                squares[other] = 0
                        squares[seat] = square
                    if streak == 0:
                        seat += 1
                        if seat == players:
                            seat, turns = 0, turns + 1
                counts[0, game], counts[1, game], counts[4, game] = turns, rolls, seat + 1
                counts[2, game], counts[3, game] = ladders, snakes
        return counts

    return lambda games: simulate(games, ends)[0]


def prange_chances(board):
    """One player under clamp, where each ladder works half the time and squares cost a turn."""
    size, ends, costs = board.size, jump_array(board), np.zeros(board.size + 1, dtype=np.int64)
    for square, special in board.squares.items():
        if isinstance(special, sl.Chance):
            ends[square] = max(special.ends)
        else:
            costs[square] = special.turns

    @numba.njit(parallel=True)
    def simulate(games, ends, costs):
        counts = np.empty((4, games), dtype=np.int32)
        for game in numba.prange(games):
            square = missed = rolls = ladders = snakes = 0
            while square != size:
                landed = min(square + one_die(0), size)
                square = ends[landed]
                if square > landed and np.random.random() < 0.5:  # noqa: NPY002
                    square = landed
                rolls += 1
                missed += costs[square]
                ladders += square > landed
                snakes += square < landed
            counts[0, game], counts[1, game] = rolls + missed, rolls
            counts[2, game], counts[3, game] = ladders, snakes
        return counts

    return lambda games: simulate(games, ends, costs)[0]


def python_loop(board, games):
    jumps, rows = dict(board.jumps), []
    for _ in range(games):
        square = turns = ladders = snakes = 0
        while square < board.size:
            landed = square + random.randint(1, 6)
            square = jumps.get(landed, landed)
            turns, ladders, snakes = (
                turns + 1,
                ladders + (square > landed),
                snakes + (square < landed),
            )
        rows.append((turns, ladders, snakes))
    return np.array(rows)[:, 0]


def numpy_loop(board, games):
    """All the games at once, dropping each as it ends."""
    rng, ends = np.random.default_rng(), jump_array(board)
    turns, ladders, snakes = np.zeros((3, games), dtype=np.int32)
    playing, squares, turn = np.arange(games), np.zeros(games, dtype=np.intp), 0
    while len(playing):
        landed = np.minimum(squares + rng.integers(1, 7, len(playing)), board.size)
        squares, turn = ends[landed], turn + 1
        ladders[playing[squares > landed]] += 1
        snakes[playing[squares < landed]] += 1
        going = squares != board.size
        turns[playing[~going]] = turn
        playing, squares = playing[going], squares[going]
    return turns


def quantecon_paths(board):
    """QuantEcon cannot stop at the finish, so each path runs 250 turns: enough for 99.997%."""
    import quantecon

    chain = quantecon.MarkovChain(board.transition_matrix())
    return lambda games: (chain.simulate(251, init=0, num_reps=games) != board.size).sum(axis=1)
