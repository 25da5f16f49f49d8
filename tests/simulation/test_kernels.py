"""The compiled kernels, held to the plain statement of a game.

Run this file with NUMBA_BOUNDSCHECK=1 to check the scalar kernel's indices, and with
NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2 for the vector code that AVX2 alone gets.
"""

import platform
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import rulebook
from boards import MEETING_RULES, THREE_SIXES, TRAPPING, games
from hypothesis import given
from hypothesis import strategies as st
from processes import output_of

import snakesladders as sl
from snakesladders.board.simulated_games import _simulated_game
from snakesladders.model import meetings
from snakesladders.model.game.dead_ends import DeadEnds
from snakesladders.simulation import _simd, scalar
from snakesladders.simulation._simd import packing, vector_kernel, vectors
from snakesladders.simulation.dice import seeded
from snakesladders.simulation.kernels import KernelSimulator
from snakesladders.simulation.run import rows_of
from snakesladders.simulation.timed_game import COUNTS

pytestmark = pytest.mark.filterwarnings(
    "ignore::snakesladders.UnfinishedGamesWarning", "ignore::snakesladders.SkippedSquareWarning"
)

CAPTURE = sl.HouseRules(capture=True)
CHAINED = sl.HouseRules(chain_jumps=True)
CLASSIC = sl.Board.classic()
SPECIALS = {3: sl.MissTurn(2), 7: sl.Chance({7: 1, 30: 1}), 12: sl.Shield(), 20: sl.RollAgain()}
SPECIALS |= {9: sl.Prison(), 14: sl.Prison(), 15: sl.Safe()}
RUNS = {  # A board, how many play, and how many must finish.
    "classic": (CLASSIC, 1, 1),
    "exact": (CLASSIC.replace(overshoot="exact", rules=CAPTURE), 3, 2),
    "every entry of a byte": (sl.Board(249, ladders={60: 190}, snakes={200: 63}), 2, 1),
    "coin": (sl.Board(20, die=2, snakes={15: 3}), 2, 2),
    "two dice": (CLASSIC.replace(die=sl.Die.fair(6, count=2), rules=CAPTURE), 3, 1),
    "three sixes": (CLASSIC.replace(rules=THREE_SIXES), 3, 3),
    "coins": (sl.Board(90, die=2, rules=sl.HouseRules(2, 3)), 2, 1),
    "ladders whatever the roll": (sl.Board(40, ladders={2: 5}, move=lambda at, *_: at + 1), 1, 1),
    "trapping": (TRAPPING, 1, 1),
    "rescuing": (TRAPPING.replace(rules=CAPTURE), 3, 3),
    "wide die": (sl.Board(900, die=300, overshoot="exact"), 1, 1),
    "prisons": (sl.Board(20, squares=dict.fromkeys(range(2, 20, 2), sl.Prison())), 3, 1),
    "goose": (sl.Board.preset("goose"), 3, 2),
    "jammed": (sl.Board(6, die=2, snakes={4: 1}, rules=sl.HouseRules(block=True)), 4, 4),
} | {
    f"specials, {name}": (sl.Board(40, squares=SPECIALS, rules=sl.HouseRules(6, 3, **rule)), 3, 2)
    for rule in MEETING_RULES
    for name in rule
}


def ladder_run(links):
    return sl.Board(links + 30, ladders={s: s + 1 for s in range(2, links + 2)}, rules=CHAINED)


@pytest.fixture(scope="session")
def same_every_way(played_by):
    """A function that gives a run's games, having checked that these kernels agree on them."""

    def check(run, games, kernels=("scalar", "vector"), **options):
        plain = played_by("numpy", run, games, seed=1, **options)
        for kernel in kernels:
            assert played_by(kernel, run, games, seed=1, **options).equals(plain), kernel
        return plain

    return check


def shape_of(board, instructions=vectors.AVX2):
    game = _simulated_game(board, 2, None, "first", None)
    return packing.pack(game, seeded(game.table.weights, 0), COUNTS, instructions)[0]


@given(games(every_rule=True), st.integers(1, 3), st.sampled_from([40, 7, 1]))
def test_the_kernels_play_the_plain_games_under_every_rule(same_every_way, game, until, max_turns):
    board, starts = game
    options = {"starts": starts, "until": min(until, len(starts)), "max_turns": max_turns}
    same_every_way(board.simulate, 150, **options)


@pytest.mark.parametrize(("board", "players", "until"), RUNS.values(), ids=RUNS)
def test_the_kernels_play_the_plain_games_of_each_kind(same_every_way, board, players, until):
    same_every_way(board.simulate, 1_000, players=players, until=until, max_turns=60)


@pytest.mark.parametrize("name", ["classic", "rescuing", "three sixes"])
def test_counting_only_lengths_gives_the_lengths_of_the_rows(same_every_way, played_by, name):
    board, players, until = RUNS[name]
    options = {"players": players, "until": until, "max_turns": 60}
    counted = same_every_way(board.simulate_distribution, 1_000, **options)
    rows = played_by("numpy", board.simulate, 1_000, seed=1, **options)
    assert counted["games"].tolist() == np.bincount(rows["turns"] * rows["finished"])[1:].tolist()


def portable_shuffle(name, *operands):
    """What each processor's shuffle does, by its manual, in instructions that any processor has."""
    ir, module, vector = vectors.ir, operands[0].builder.module, operands[0].llvm.type
    function = module.globals.get(f"portable {name}")
    if function is None:
        signature = ir.FunctionType(vector, [vector] * len(operands))
        function = ir.Function(module, signature, f"portable {name}")
        builder = ir.IRBuilder(function.append_basic_block())
        builder.ret(shuffled(name, *(vectors.Value(builder, each) for each in function.args)).llvm)
    call = operands[0].builder.call(function, [each.llvm for each in operands])
    return vectors.Value(operands[0].builder, call)


def shuffled(name, *operands):
    if name == "llvm.x86.avx512.vpermi2var.qi.512":
        low, index, high = operands
        return entries_at(low.picked(range(128), high), index & 127)
    assert name in ("llvm.aarch64.neon.tbl4.v16i8", "llvm.aarch64.neon.tbx4.v16i8")
    a, b, c, d, index = operands[-5:]
    table = a.picked(range(32), b).picked(range(64), c.picked(range(32), d))
    otherwise = operands[0] if "tbx" in name else index.full_like(0)
    return (index < 64).where(entries_at(table, index & 63), otherwise)


def entries_at(table, index):
    builder, found = index.builder, index.llvm
    for lane in map(vectors.ir.IntType(32), range(index.lanes)):
        entry = builder.extract_element(table.llvm, builder.extract_element(found, lane))
        found = builder.insert_element(found, entry, lane)
    return vectors.Value(builder, found)


@pytest.mark.parametrize("kind", ["AVX512", "NEON", "NO_SHUFFLES"])
@pytest.mark.parametrize("name", ["exact", "specials, swap"])
def test_the_code_for_other_processors_gives_the_plain_games(
    same_every_way, monkeypatch, name, kind
):
    monkeypatch.setattr(vectors, "instruction_set", lambda: getattr(vectors, kind))
    monkeypatch.setattr(vectors, "_call", portable_shuffle)
    board, players, until = RUNS[name]
    same_every_way(board.simulate, 500, ["vector"], players=players, until=until, max_turns=200)


@pytest.mark.parametrize(
    ("triple", "features", "kind"),
    [
        ("aarch64-unknown-linux-gnu", "+neon,+crc", "NEON"),
        ("arm64-apple-darwin", "", "NEON"),
        ("aarch64-unknown-linux-gnu", "-neon", "NO_SHUFFLES"),
        ("x86_64-pc-windows-msvc", "+avx,+avx2,-avx512f,-avx512vbmi", "AVX2"),
        ("x86_64-unknown-linux-gnu", "+avx2,+avx512f,+avx512bw,-avx512vbmi", "AVX2"),
        ("x86_64-unknown-linux-gnu", "+avx2,+avx512f,+avx512bw,+avx512vbmi", "AVX512"),
        ("x86_64-unknown-linux-gnu", "+avx2,+avx512vbmi,-avx512f", "AVX2"),
        ("x86_64-unknown-linux-gnu", "+avx2,+avx512vbmi,-avx", "NO_SHUFFLES"),
        ("x86_64-apple-darwin", "+sse4.2", "NO_SHUFFLES"),
    ],
)
def test_each_processor_gets_its_own_shuffles(monkeypatch, triple, features, kind):
    monkeypatch.setattr(vectors.binding, "get_process_triple", lambda: triple)
    monkeypatch.setenv("NUMBA_CPU_FEATURES", features)
    assert vectors.instruction_set.__wrapped__() == getattr(vectors, kind)


def test_the_kernels_read_any_meetings_table(same_every_way, monkeypatch):
    def mixed(rules):
        results = [1, meetings.TO_MOVERS_SQUARE, meetings.UNDONE, meetings.NOTHING]
        return np.array([*results * 5, meetings.NOTHING], dtype=np.int32)

    usual = sl.Board(20, rules=sl.HouseRules(bump=1)).simulate(500, seed=1, players=3)
    monkeypatch.setattr("snakesladders.model.piece.one_roll.meeting_results", mixed)
    board = sl.Board(20, rules=sl.HouseRules(bump=2))
    assert board._engines.table_for(3).meetings.result.tolist() == mixed(None).tolist()
    assert not same_every_way(board.simulate, 500, players=3).equals(usual)


@pytest.mark.parametrize(("rule", "until"), [({}, "first"), ({"block": True}, "last")])
def test_two_players_who_play_to_win_answer_each_other(same_every_way, rule, until):
    board = sl.Board(
        14,
        snakes={9: 1, 12: 4},
        die=sl.Choice({"safe": {2: 1, 3: 1}, "bold": {1: 3, 6: 1}}),
        strategy="to_win",
        rules=sl.HouseRules(**rule),
    )
    rows = same_every_way(board.simulate, 20_000, players=2, until=until)
    fastest = board.replace(strategy="fastest").simulate(20_000, seed=1, players=2, until=until)
    assert not rows.equals(fastest)
    exact = board.win_probabilities()["probability"].loc[1]
    assert (rows["winner"] == 1).mean() == pytest.approx(exact, abs=4 * 0.5 / 20_000**0.5)
    replay = board.replay(7, seed=1, players=2, until=until)
    _, totals = rulebook.play(board, replay, [0, 0], until)
    assert rows.loc[7].to_dict() == totals | {"finished": True}


@pytest.mark.parametrize(("links", "bits"), [(10, 8), (11, 16), (2_730, 16), (2_731, 32)])
def test_a_long_chain_widens_the_lanes_and_every_jump_is_counted(same_every_way, links, bits):
    assert shape_of(ladder_run(links)).lane_bits == bits
    assert same_every_way(ladder_run(links).simulate, 100, players=2)["ladders"].max() >= links


@pytest.mark.parametrize("links", [3, 4])
def test_chains_on_every_roll_overflow_no_lane(played_by, links):
    # A one-sided die makes 64 moves in a pass, and here each of them climbs the whole chain.
    chain = {square: square + 1 for square in range(1, links + 1)}
    board = sl.Board(9, die=1, ladders=chain, move=lambda *_: 1, rules=CHAINED)
    game = _simulated_game(board, 1, None, "first", 300)
    game = replace(game, dead_ends=DeadEnds.none(game))
    run = KernelSimulator(game, seeded(game.table.weights, 1))
    assert played_by("vector", rows_of, run, 1, range(1)).ladders.tolist() == [300 * links]


@pytest.mark.parametrize("size", [127, 128, 254, 255, 256, 2**16 - 2, 2**16 - 1, 2**16])
def test_games_are_right_on_both_sides_of_each_width(played_by, size):
    board = sl.Board(size, die=1, rules=CAPTURE)
    both = played_by("vector", board.simulate, 1, starts=[size - 3, 0], until="last")
    assert both.iloc[0].tolist() == [size, size + 3, 0, 0, True, 1]


@pytest.mark.parametrize("sides", [2**15 - 2, 2**16])
def test_a_die_with_as_many_faces_as_sixteen_bits_hold(same_every_way, sides):
    die = sl.Die.weighted([1, 2] * (sides // 2)) if sides < 2**16 else sides
    board = sl.Board(2, die=die, move=lambda _, roll, __: roll % 3)
    assert same_every_way(board.simulate, 300)["turns"].max() > 5


@pytest.mark.parametrize("kernel", ["scalar", "vector"])
def test_games_numbered_past_32_bits_get_their_own_dice(played_by, kernel):
    game, first = _simulated_game(CLASSIC, 1, None, "first", None), 2**32 - 3
    run = KernelSimulator(game, seeded(game.table.weights, 1))
    turns = played_by(kernel, rows_of, run, 1, range(first, first + 6)).turns
    assert turns.tolist() == [len(CLASSIC.replay(first + at, seed=1)) for at in range(6)]


def test_small_tables_are_packed_for_the_registers():
    def moves(board, instructions):
        layout = dict(shape_of(board, instructions).tables)["moves"]
        return layout.words, layout.shuffled_entries

    assert moves(CLASSIC, vectors.AVX2) == (2, 112)
    assert moves(CLASSIC, vectors.NEON) == (2, 128)
    assert moves(CLASSIC, vectors.NO_SHUFFLES) == (2, 0)
    assert moves(CLASSIC.replace(rules=THREE_SIXES), vectors.AVX512) == (2, 0)


def test_the_garbage_collector_may_free_a_kernel():
    code = """
        import gc
        from snakesladders.simulation._simd.vectors import Program
        program = Program()
        cycle = [program.compiled(program.number("n") + 1)]
        cycle.append(cycle)
        answer = cycle[0](n=41)
        del cycle
        print(answer, gc.collect() > 0)
    """
    assert output_of(code) == "42 True"


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names x86 processors")
def test_naming_a_processor_neither_adds_features_nor_removes_them(monkeypatch):
    def chosen(name):
        monkeypatch.setenv("NUMBA_CPU_NAME", name)
        return vectors.instruction_set.__wrapped__()

    monkeypatch.delenv("NUMBA_CPU_FEATURES", raising=False)
    avx2_alone = vectors.binding.FeatureMap(avx2=True, avx512f=False)
    monkeypatch.setattr(vectors.binding, "get_host_cpu_features", lambda: avx2_alone)
    assert chosen("icelake-server") == chosen("nehalem") == vectors.AVX2
    assert chosen("generic") == vectors.NO_SHUFFLES
    monkeypatch.setenv("NUMBA_CPU_FEATURES", "+avx512vbmi")
    assert chosen("icelake-server") == chosen("generic") == vectors.AVX512


def test_boards_that_differ_in_their_jumps_share_a_compile():
    assert len({shape_of(sl.Board.random(seed=seed)) for seed in range(10)}) == 1


@pytest.mark.parametrize(
    ("owner", "part"), [(vectors, "instruction_set"), (vector_kernel.KernelWriter, "compiled")]
)
def test_the_scalar_kernel_plays_if_llvm_fails(played_by, monkeypatch, caplog, owner, part):
    def fail(*_):
        raise RuntimeError("LLVM has changed")

    plain = played_by("numpy", CLASSIC.simulate, 100, seed=1)
    monkeypatch.setattr(owner, part, fail)
    monkeypatch.setattr(_simd, "_compiled", _simd._compiled.__wrapped__)
    monkeypatch.setattr(_simd, "_first_shapes", set())
    with caplog.at_level("INFO"):
        assert CLASSIC.simulate(100, seed=1).equals(plain)
    assert "LLVM has changed" in caplog.text


def test_vectors_take_over_once_the_scalar_kernel_has_repaid_their_compile(monkeypatch):
    played, scalar_kernel = [], scalar._play_games

    def counted(*arguments):
        played.append(len(arguments[-2].turns))
        return scalar_kernel(*arguments)

    monkeypatch.setattr(scalar, "_play_games", counted)
    monkeypatch.setattr(_simd, "_scalar_rolls", Counter())
    monkeypatch.setattr(_simd, "_first_shapes", set())
    monkeypatch.setattr(_simd, "_SHAPES_AT_ONCE", 0)
    monkeypatch.setattr(_simd, "_ROLLS_TO_REPAY", 200_000)
    runs = [CLASSIC.simulate(2_000, seed=1, threads=1) for _ in range(5)]  # 72,000 rolls each.
    assert 5_000 < sum(played) <= 6_000
    assert runs[0].equals(runs[-1])


def test_a_crowd_is_played_by_the_scalar_kernel(played_by, monkeypatch):
    monkeypatch.delattr(_simd, "_compiled")
    board, options = sl.Board(30, rules=sl.HouseRules(swap=True)), {"seed": 1, "players": 40}
    assert board.simulate(50, **options).equals(played_by("numpy", board.simulate, 50, **options))
