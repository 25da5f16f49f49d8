"""Ordinary slips in any public call are read as they were meant, or refused.

The cases come from the signatures, so a new call or argument is tried without being listed here.
"""

import inspect
import pickle
import typing
from io import StringIO
from pathlib import Path
from types import UnionType

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import snakesladders as sl

BOARD = sl.Board(12, jumps={2: 9, 10: 3}, rules=sl.HouseRules(optional_ladders=True))
PLAIN = BOARD.replace(rules=sl.HouseRules())
LENGTHS = PLAIN.simulate(500, seed=1)["turns"].tolist()
GAME = PLAIN.replay(0, seed=1)

CALLS = {
    name: call
    for owner, names in [
        (sl, set(sl.__all__) - {"clamp", "exact", "bounce", "reroll"}),
        (PLAIN, dir(PLAIN)),
        (sl.Die, ["fair", "weighted"]),
        (sl.plot, sl.plot.__all__),
    ]
    for each in sorted(names)
    for name, call in [(f"plot.{each}" if owner is sl.plot else each, getattr(owner, each))]
    if not each.startswith("_") and each not in sl.Board.__dataclass_fields__
    if inspect.isroutine(call) or hasattr(call, "__dataclass_fields__")
}
NEEDED = {  # A good value for each argument that a call cannot do without.
    "board": PLAIN, "boards": {"a": PLAIN, "b": PLAIN}, "count": 2, "faces": [1, 2], "game": GAME,
    "games": LENGTHS, "jumps": {}, "max_turns": 5, "minutes": 1, "of": "snakes", "path": "out.pdf",
    "rolls": [1], "seed": 1, "target": 5, "turns": 2,
}  # fmt: skip
BY_CALL = {
    "HouseRules": {"roll_again_on": 6},
    "design_board": {"size": 30, "ladders": 2, "snakes": 2, "mean_turns": 10, "tol": 0.5},
    "plot.cdf": {"board": PLAIN},
    "plot.density": {"board": PLAIN},
    "plot.game": {"rolls": GAME},
    "plot.histogram": {"board": PLAIN},
    "plot.strategy": {"board": BOARD},
    "replay": {"game": 0},
    "replays": {"games": 2},
    "simulate": {"games": 2},
    "simulate_distribution": {"games": 2},
    "sweep": {"die": [4]},
}
SLIPS = {bool: ["no"], int: [True, 2.5, "3"], float: [True, "0.5", np.nan]}


def call_with(name, **arguments):
    parameters = inspect.signature(CALLS[name]).parameters.values()
    needed = {
        p.name: NEEDED[p.name] for p in parameters if p.default is p.empty and p.name in NEEDED
    }
    needed |= BY_CALL.get(name, {})
    if "within_minutes" in arguments:  # design_board takes one target or the other.
        del needed["mean_turns"]
    return CALLS[name](**needed | arguments)


def hints_of(call):
    return typing.get_type_hints(call.__init__ if inspect.isclass(call) else call)


def taking(argument):
    return [name for name in CALLS if argument in inspect.signature(CALLS[name]).parameters]


@pytest.fixture(autouse=True)
def _leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"read_board"}))
def test_a_switch_or_a_number_of_the_wrong_kind_is_refused_by_its_value(name):
    accepted = []
    for argument, hint in hints_of(CALLS[name]).items():
        is_union = typing.get_origin(hint) in (UnionType, typing.Union)
        kinds = typing.get_args(hint) if is_union else (hint,)
        kind = next((kind for kind in (bool, float, int) if kind in kinds), None)
        for slip in SLIPS.get(kind, []) if argument != "return" else []:
            try:
                call_with(name, **{argument: slip})
            except ValueError as error:
                if repr(slip) in str(error):
                    continue
            accepted.append(f"{argument}={slip!r}")
    assert accepted == []


def test_the_annotations_of_every_public_call_can_be_resolved():
    assert hints_of(sl.Board.summary)["self"] is sl.Board
    assert all("return" in hints_of(call) for call in CALLS.values())


@pytest.mark.parametrize("name", taking("starts"))
@pytest.mark.parametrize(
    "starts", [{0, 5}, "05", {"Ann": 0, "Bo": 5}, pd.DataFrame([[4, 5]]), [False, True]], ids=repr
)
def test_starts_with_no_clear_order_or_values_are_refused(name, starts):
    with pytest.raises(sl.BoardError, match="starts"):
        call_with(name, starts=starts)


@pytest.mark.parametrize(
    "starts",
    [{1: 5, 2: 25}, {2: 25, 1: 5}, pd.Series([5, 25]), pd.Series([25, 5], [2, 1]), iter([5, 25])],
)
def test_starts_are_read_by_player(starts):
    wins = sl.Board(30, jumps={3: 22, 27: 1}).win_probabilities(starts=starts)
    assert wins["probability"][1] == pytest.approx(0.127, abs=5e-4)


@pytest.mark.parametrize(
    "name", sorted(set(taking("starts")) - {"odds", "plot.odds", "design_board"})
)
def test_starts_from_an_iterator_are_read_once(name):
    def answer(starts):
        games = {"games": PLAIN.simulate(500, seed=1, starts=[0, 5])}
        games = games if name in taking("games") and name not in BY_CALL else {}
        starts = [starts] if name == "sweep" else starts  # It takes a list of line-ups.
        return call_with(
            name, starts=starts, **games, **{"seed": 1} if name in taking("seed") else {}
        )

    found = answer(iter([0, 5]))
    if isinstance(found, pd.DataFrame):
        assert found.equals(answer([0, 5]))


@pytest.mark.parametrize(
    "make",
    [
        lambda die: sl.Board.classic(die=die),
        lambda die: sl.Choice({"mine": die}),
        lambda die: sl.sweep(PLAIN, die=[die]),
        lambda die: sl.random_boards(3, die=die),
        lambda die: sl.design_board(mean_turns=30, die=die),
    ],
)
@pytest.mark.parametrize(
    "die", [[1, 2, 3], (6, 6), {1, 2}, np.ones(6), pd.Series([1, 2, 3])], ids=repr
)
def test_bare_whole_numbers_could_be_faces_or_weights(make, die):
    with pytest.raises(sl.BoardError, match=r"sl\.Die\(\[.*sl\.Die\.weighted\(\["):
        make(die)


@pytest.mark.parametrize(
    ("die", "meant"),
    [
        (sl.Die(range(1, 7)), sl.Die.fair(6)),
        (sl.Die([3, 1, 2, 2, 1, 3]), sl.Die.fair(3)),
        (sl.Die([1, 2, 1], [0.25, 0.5, 0.25]), sl.Die.fair(2)),
        (sl.Die.weighted([1, 1, 2]), sl.Die([1, 2, 3, 3])),
        ([0.25, 0.75], sl.Die([1, 2, 2, 2])),
        (iter([0.25, 0.75]), sl.Die([1, 2, 2, 2])),
        (pd.Series([6, 1, 6]).value_counts(), sl.Die([1, 6, 6])),
        ([0.33, 0.33, 0.33], sl.Die.fair(3)),
        (sl.Die.fair(6, 2), sl.Die.fair(6, count=2)),
        (sl.Die.fair(2, count=3), sl.Die([3, 4, 4, 4, 5, 5, 5, 6])),
        ("2d6", sl.Die.fair(6, count=2)),
        (" D8", sl.Die.fair(8)),
    ],
)
def test_a_die_with_one_reading_is_read(die, meant):
    assert sl.Board(die=die).die == meant


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: sl.Die(6), r"Die\.fair"),
        (lambda: sl.Die({1: 1, 6: 3}), r"Die\.weighted"),
        (lambda: sl.Die([0.25, 0.75]), "0.25; give a whole number"),
        (lambda: sl.Die({6, 1}, [3, 1]), "no order"),
        (lambda: sl.Board(die=pd.Series([0.25, 0.75])), "row numbers"),
        (lambda: sl.Board(die=pd.Series([1, 2], [6, 6])), "6 twice"),
        (lambda: sl.Board(die=pd.DataFrame({1: [1], 2: [3]})), "one of its columns"),
        (lambda: sl.Board(die={6: 0.5}), "no other face"),
        (lambda: sl.Board(die={6: 2}), "no other face"),
        (lambda: sl.Board(die=[0.5]), "no other face"),
        (lambda: sl.Board(die=[0.1] * 5), "no other face"),
        (lambda: sl.Board(die={5: 0.2, 6: 0.3}), "no other face"),
        (lambda: sl.Board(die={3: 6}), r"write sl\.Die\.weighted\(\{3: 6\}\)"),
        (lambda: sl.read_board(StringIO('{"size": 9, "die": {"6": 0.3}}')), "has one face"),
        (lambda: sl.Board(die=np.bincount([1, 2, 2, 3]) / 4), "may not begin with face 1"),
        (lambda: sl.Board(die=np.convolve([1 / 6] * 6, [1 / 6] * 6).round(3)), "write '2d6'"),
        (lambda: sl.Die.fair(2, 6), r"fair\(6, count=2\) or Die\.fair\(2, count=6\)"),
        (lambda: sl.HouseRules(roll_again_on=(6, 6)), "doubles"),
        (lambda: sl.HouseRules(roll_again_on=6, streak_penalty="miss_turn"), "add streak_limit"),
        (lambda: sl.sweep(PLAIN, roll_again_on=6, streak_penalty="cancel"), "add streak_limit"),
        (lambda: sl.Board(move=lambda roll, square, size: size), "in that order"),
        (lambda: sl.Board(overshoot=lambda at, size, face: at), r"takes \(at, size, face\)"),
        (lambda: sl.Board.preset("goose", overshoot="exact"), "never be used"),
        (lambda: sl.Board(ladders={3: 14}, snakes={38: 22}), "no size.*highest square is 38"),
        (lambda: sl.Board.from_jumps({3: 90}), "no size.*highest square is 90"),
        (lambda: sl.Board(squares={7: sl.Chance({7: 1, 20: 1})}), "no size.*highest square is 20"),
        (lambda: sl.Board(goal=40), "no size.*the goal, 40"),
        (lambda: sl.read_board(StringIO("size: 9\nroll again on,yes")), "line 2.*roll again on: 6"),
        (lambda: sl.read_board(StringIO("What,From,To\nMiss a turn,6,"), size=9), "'What' 'kind'"),
        (lambda: sl.read_board(StringIO("From,To,Word\n3,6,up"), size=9), "'Word' .a column"),
        (lambda: sl.Board(ladders=9), r"Board\.random"),
        (lambda: PLAIN.finishes_within(np.timedelta64(1, "h")), "timedelta64.*give a number"),
        (lambda: sl.compare_to_exact(PLAIN, LENGTHS, alpha=0.95), "below 0.5"),
        (lambda: sl.design_board(mean_turns=30, players=2, max_edge=0.55), "every board meets"),
        (lambda: sl.plot.board(PLAIN, PLAIN.exact_distribution(9)["pmf"]), "indexed by turn"),
        (lambda: sl.Die(pd.Series([1, 1, 6]).value_counts()), r"labels \[1, 6\]"),
        (lambda: sl.Die([1, 2], pd.Series({2: 3, 1: 1})), "labels"),
        (lambda: PLAIN.reach_probability(12, avoid=pd.Series({10: 3})), "labels"),
        (lambda: sl.Board.from_grid([[7, 8, 9], [4, 5, 6], [1, 8, 3]]), "zigzag"),
        (lambda: sl.Chance({22: 0.5}), "the rest of the time"),
        (lambda: sl.Chance({22: 30}), "the rest of the time"),
        (lambda: sl.Chance({22: 0.3, 5: 0.2}), "the rest of the time"),
        (lambda: sl.Chance(pd.Series([22, 5])), "row numbers"),
        (lambda: sl.Board(move=lambda *_: {0: 0.1, 100: 0.2}), "one for every outcome"),
        (lambda: sl.Choice({11, 15}), "no order"),
        (lambda: sl.Board(jumps=pd.DataFrame({"start": [4], "end": [17], "kind": "Snake"})), "way"),
        (lambda: sl.Board(jumps=pd.DataFrame({"end": [9, 22]})["end"][1:]), "row numbers"),
        (lambda: [sl.Board(9, jumps=each) for each in [zip([3], [8], strict=True)] * 2], "before"),
        (lambda: [PLAIN.reach_probability(12, avoid=each) for each in [iter([10])] * 2], "before"),
        (lambda: sl.random_boards(3, 30, ladders=2, snakes=0, goal=20, seed=1), "passes the goal"),
        (lambda: sl.Hold({5: False, 6: True}), "mapping"),
        (lambda: sl.HouseRules(roll_again_on={6: 3}), "mapping"),
        (lambda: sl.HouseRules(enter_on="16"), "'16'"),
        (lambda: sl.HouseRules(roll_again_after={"ladder": False}), "mapping"),
        (lambda: sl.Board(jumps=[{22, 3}, {17, 4}]), "pairs"),
        (lambda: sl.Board(jumps=[{"start": 3, "end": 22}]), "pairs"),
        (lambda: sl.Board(jumps=np.array([[3, 17, 20], [22, 4, 5]])), "pairs"),
        (lambda: sl.Board(jumps=pd.Series([], dtype=int), ladders={2: 9}), "one or the other"),
        (lambda: PLAIN.reach_probability({2: 9}), "mapping"),
        (lambda: PLAIN.reach_probability(12, avoid=PLAIN.to_frame()), "one of its columns"),
        (lambda: PLAIN.reach_probability(12, avoid=np.arange(13) == 10), "avoid has False"),
        (lambda: PLAIN.quantiles({0.5: "median"}), "q is the mapping"),
        (lambda: PLAIN.play({1: 6, 2: 3}), "mapping"),
        (lambda: sl.goodness_of_fit(PLAIN, set(LENGTHS)), "give a sequence"),
        (lambda: sl.histogram({7, 9}), "give a sequence"),
        (lambda: sl.compare_boards({BOARD, PLAIN}), "no order"),
        (lambda: sl.compare_boards(pd.Series([BOARD, PLAIN], ["a", "a"])), "'a' twice"),
    ],
)
def test_a_value_with_two_readings_is_refused(slip, message):
    with pytest.raises(ValueError, match=message):
        slip()


def test_a_sweep_keeps_a_penalty_through_the_row_that_has_no_limit():
    limited = PLAIN.replace(rules=sl.HouseRules(6, streak_limit=2, streak_penalty="miss_turn"))
    expected = sl.compare_boards([PLAIN.replace(rules=sl.HouseRules(6)), limited]).to_numpy()
    stated = sl.sweep(PLAIN, roll_again_on=6, streak_penalty="miss_turn", streak_limit=[None, 2])
    for table in stated, sl.sweep(limited, streak_limit=[None, 2]):
        np.testing.assert_array_equal(table, expected)


def test_a_stored_board_opens_whole_with_what_could_not_be_typed():
    board = PLAIN.replace(die=sl.Choice({"efron": sl.Die.weighted({3: 6}), "d6": 6}))
    board.replace(rules=sl.HouseRules(6, streak_limit=2, streak_penalty="cancel")).to_json("a.json")
    text = Path("a.json").read_text().replace('"streak_limit": 2', '"streak_limit": null')
    opened = sl.read_board(StringIO(text))
    assert (opened.die, opened.rules.streak_penalty) == (board.die, "cancel")
    assert pickle.loads(pickle.dumps(opened)).replace(start=0) == opened
    as_played = board.replace(rules=sl.HouseRules(6)).summary()["mean_turns"].item()
    assert opened.summary()["mean_turns"].item() == pytest.approx(as_played)


def test_a_die_with_one_face_is_not_shown_as_a_sum_of_dice():
    assert repr(sl.Die([6])) == "Die([6])"


def test_a_series_gives_its_names_to_a_choice_or_a_sweep():
    dice = pd.Series({"d4": 4, "d6": 6})
    assert sl.Choice(dice) == sl.Choice({"d4": 4, "d6": 6})
    assert sl.sweep(PLAIN, die=dice).index.tolist() == ["d4", "d6"]


def test_part_of_a_column_gives_its_values():
    rolls = GAME["roll"][GAME["turn"] > 1]
    assert sl.Board().play(rolls)["roll"].tolist() == rolls.tolist() != []


def test_an_iterator_serves_every_draw_of_a_random_board():
    options = {"ladders": 0, "snakes": 4, "seed": 3}
    assert sl.Board.random(12, die=iter([0.5, 0.5]), **options) == sl.Board.random(
        12, die=2, **options
    )


def test_an_iterator_serves_every_combination_of_a_sweep():
    table = sl.sweep(sl.Board(12), jumps=[iter(PLAIN.jumps.items())], die=[4, 6])
    assert table["mean_turns"].tolist() == sl.sweep(PLAIN, die=[4, 6])["mean_turns"].tolist()


def test_a_board_with_no_size_has_100_squares_if_it_is_bare_or_reaches_the_top_row():
    boards = sl.Board(), sl.Board.from_jumps({3: 91}), sl.Board(squares={99: sl.MissTurn()})
    assert [(board.size, type(board.size)) for board in boards] == [(100, int)] * 3
