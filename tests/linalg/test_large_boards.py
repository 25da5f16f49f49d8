import numpy as np
import pytest
from boards import THREE_SIXES, needs_sixes, scattered
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import spsolve

import snakesladders as sl
from snakesladders import limits
from snakesladders._util import graph
from snakesladders.board import engines_of
from snakesladders.linalg import elimination, splitting

pytestmark = pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")


@pytest.fixture
def iterating(monkeypatch):
    """Boards are eliminated until this is called, and afterwards find that too dear."""
    monkeypatch.setattr(limits, "CHEAP_ELIMINATION", limits.LAST_RESORT_ELIMINATION)
    stingy = limits.Budget(entries=0, work=1000, entries_per_move=2, work_per_move=20)
    return lambda: monkeypatch.setattr(limits, "CHEAP_ELIMINATION", stingy)


@pytest.mark.parametrize(
    ("span", "far", "fields"),
    [
        (None, 0, {}),
        (20, 0.2, {"overshoot": "bounce"}),
        (300, 0, {"die": sl.Die.fair(6, count=2)}),
        (None, 0, {"rules": THREE_SIXES}),
    ],
)
def test_iteration_matches_elimination_within_its_bound(iterating, span, far, fields):
    eliminated = sl.Board.from_jumps(scattered(1000, span, far), 1000, **fields)
    exact = eliminated.expected_turns()
    iterating()
    iterated = eliminated.replace()
    found = iterated.expected_turns()
    assert (exact.attrs["method"], found.attrs["method"]) == ("elimination", "iteration")
    error = abs(found["mean_turns"] / exact["mean_turns"] - 1).max()
    assert error <= found.attrs["error_bound"] <= 1e-8
    assert_allclose(found, exact, rtol=1e-7)
    assert_allclose(iterated.expected_visits(), eliminated.expected_visits(), rtol=1e-6, atol=1e-9)
    assert_allclose(iterated.summary(), eliminated.summary(), rtol=1e-7)


def test_iteration_handles_traps(iterating):
    jumps = dict(scattered(2000).tolist()) | dict.fromkeys(range(1001, 1007), 1000)
    exact = sl.Board.from_jumps(jumps, 2000).expected_turns()
    iterating()
    found = sl.Board.from_jumps(jumps, 2000).expected_turns()
    assert found.attrs["method"] == "iteration"
    assert 0.01 < found["finish_probability"][0] < 0.99
    assert_allclose(found, exact, rtol=1e-8)


def test_an_unconverged_iteration_falls_back_and_then_raises(monkeypatch):
    monkeypatch.setattr(limits, "CHEAP_ELIMINATION", limits.Budget(entries=0, work=100))
    found = needs_sixes(40).expected_turns()
    assert found["mean_turns"][0] == pytest.approx(6 * (6**40 - 1) / 5, rel=1e-12)
    monkeypatch.setattr(limits, "LAST_RESORT_ELIMINATION", limits.CHEAP_ELIMINATION)
    with pytest.raises(sl.AccuracyError, match=r"iteration (could bound|diverged).*past the limit"):
        needs_sixes(40).expected_turns()


def test_short_jumps_match_scipy_on_a_large_board():
    size = 50_000
    board = sl.Board.from_jumps(scattered(size, 50), size)
    system = sparse.eye_array(size) - board.transition_matrix()[:-1, :-1]
    found = board.expected_turns()
    assert found.attrs["method"] == "elimination"
    assert_allclose(found["mean_turns"][:-1], spsolve(system.tocsc(), np.ones(size)), rtol=1e-8)


@pytest.mark.parametrize(("span", "far"), [(None, 0), (50, 0.05), (3000, 0)])
def test_the_method_is_chosen_for_long_and_mixed_jumps(span, far):
    size = 100_000
    board = sl.Board.from_jumps(scattered(size, span, far), size)
    found = board.expected_turns()
    mean = found["mean_turns"].to_numpy()
    assert found.attrs["method"] == "iteration"
    assert_allclose((mean - board.transition_matrix() @ mean)[:-1], 1, atol=1e-8)


def test_a_large_board_answers_everything_or_says_what_is_missing():
    size = 200_000
    board = sl.Board.from_jumps(scattered(size, 50), size)
    with pytest.warns(sl.MissingValueWarning, match="median_turns"):
        summary = board.summary().iloc[0]
    with pytest.warns(sl.MissingValueWarning, match="a solve for each"):
        jumps = board.jump_stats()
    total = summary["mean_ladders"] + summary["mean_snakes"]
    assert jumps["mean_uses"].sum() == pytest.approx(total, rel=1e-9)
    assert len(board.shortest_game()) == summary["min_turns"]
    turns = board.simulate(400, seed=0)["turns"]
    assert abs(turns.mean() - summary["mean_turns"]) < 4 * summary["std_turns"] / 20


def test_plain_and_compiled_kernels_give_the_same_bits(monkeypatch):
    answers = []
    for threshold in (np.inf, 0):
        monkeypatch.setattr("snakesladders._util.jit._STEPS_BEFORE_COMPILING", threshold)
        board = sl.Board.classic(rules=THREE_SIXES)
        answers.append(np.hstack([board.expected_turns(), board.expected_visits()]))
    assert_array_equal(*answers)


@pytest.mark.parametrize("faces", [1, 2])
def test_the_shortcut_for_small_graphs_finds_the_same_states(monkeypatch, faces):
    rng = np.random.default_rng(0)
    for _ in range(50):
        targets, goal = rng.integers(0, 600, (600, faces), dtype=np.int32), rng.random(600) < 0.01
        monkeypatch.setattr(graph, "_SMALL", 0)
        searched = graph.reaching(targets, goal)
        monkeypatch.setattr(graph, "_SMALL", np.inf)
        assert_array_equal(graph.reaching(targets, goal), searched)


def test_if_sweeps_fail_the_short_moves_are_eliminated(iterating, monkeypatch):
    jumps = scattered(2000)
    exact = sl.Board.from_jumps(jumps, 2000).expected_turns()
    iterating()
    monkeypatch.setattr(limits, "LAST_RESORT_ELIMINATION", limits.CHEAP_ELIMINATION)
    monkeypatch.setattr("snakesladders.linalg.splitting._sweep", lambda *_: None)
    assert_allclose(sl.Board.from_jumps(jumps, 2000).expected_turns(), exact, rtol=1e-7)


def test_a_path_too_long_for_the_shortcut_is_still_found():
    path = np.column_stack([np.arange(300), np.arange(300, 600)]).ravel()
    targets = np.arange(601, dtype=np.int32)[:, None]
    targets[path[1:], 0] = path[:-1]
    assert graph.reaching(targets, np.arange(601) == 0).tolist() == [True] * 600 + [False]


def behind_sixes(sixes):
    """Past square 2000, anything but so many sixes in a row falls into a trap on square 1000."""
    jumps = dict(scattered(2000).tolist()) | dict.fromkeys(range(1001, 1007), 1000)
    size = 2000 + 6 * sixes
    jumps |= {square: 1000 for square in range(2001, size) if square % 6 != 2}
    return sl.Board.from_jumps(jumps, size)


def test_iteration_keeps_the_digits_of_a_tiny_chance(iterating):
    exact = behind_sixes(15).expected_turns()["finish_probability"]
    iterating()
    found = behind_sixes(15).expected_turns()
    assert found.attrs["method"] == "iteration"
    assert 0 < exact[0] < 1e-12
    assert_allclose(found["finish_probability"], exact, rtol=found.attrs["error_bound"])
    assert found.attrs["error_bound"] < 1e-6


def test_iteration_does_not_pass_off_its_noise_as_a_far_tinier_chance(iterating):
    iterating()
    board = behind_sixes(150)
    with pytest.warns(sl.MissingValueWarning, match="finish_probability"):
        assert np.isnan(board.expected_turns()["finish_probability"][0])
    with pytest.raises(sl.AccuracyError, match=r"chance.* is finite, but"):
        board.win_probabilities(1)


@pytest.mark.parametrize("overshoot", ["exact", "bounce"])
@pytest.mark.parametrize("by_ladder", [False, True])
def test_a_short_game_on_a_board_of_long_ones_keeps_its_digits(iterating, overshoot, by_ladder):
    jumps = {start: end for start, end in scattered(2000).tolist() if start < 1800}
    jumps |= {square: 1000 for square in range(1001, 1042) if (square - 1000) % 6}
    jumps = {start: end for start, end in jumps.items() if start not in range(1000, 1043, 6)}
    jumps |= dict.fromkeys(range(1, 7), 1950) if by_ladder else {}
    board = sl.Board.from_jumps(jumps, 2000, overshoot=overshoot, start=0 if by_ladder else 1950)
    summary, squares = board.summary(), board.expected_turns()
    iterating()
    found = board.replace().summary()
    assert found.attrs["method"] == "iteration"
    assert squares["var_turns"].max() > 1e6 * summary["var_turns"].item()
    assert_allclose(found, summary, rtol=1e-7)
    assert_allclose(board.replace().expected_turns(), squares, rtol=1e-6)


def test_a_wide_die_makes_no_more_ghosts_than_there_are_states():
    chain = engines_of(sl.Board.from_jumps(scattered(5000), 5000, die=500)).chain
    targets = chain.within(chain.transient)
    cut = splitting.swept(targets, chain.chances, chain.position)
    assert len(cut.ends) < len(targets) / 2
    true_ends = np.concatenate([np.arange(len(targets)), cut.ends, [elimination.EXIT]])
    assert_array_equal(true_ends[cut.targets], targets)


def test_a_coarse_chain_that_would_fill_in_is_made_coarser(iterating, monkeypatch):
    jumps = scattered(2000, 300)
    exact = sl.Board.from_jumps(jumps, 2000).expected_turns()
    iterating()
    monkeypatch.setattr("snakesladders.linalg.iteration._FILL", 20)
    found = sl.Board.from_jumps(jumps, 2000).expected_turns()
    assert found.attrs["method"] == "iteration"
    assert_allclose(found, exact, rtol=1e-7)
