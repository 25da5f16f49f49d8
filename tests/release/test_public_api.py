"""What a released program may rely on, and how the package is put together."""

import ast
import dataclasses
import inspect
import io
import pickle
import re
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from processes import ROOT

import snakesladders as sl

BOARD = sl.Board(30, ladders={3: 22, 11: 26}, snakes={17: 4, 27: 1})
GAMES = list(range(5, 25)) * 9
CHOICES = {"die": sl.Choice({"d4": 4, "d6": 6}), "squares": {8: sl.Shield(), 9: sl.MissTurn()}}
RECORDED = (ROOT / "tests" / "data" / "api.txt").read_text().splitlines()

FRAMES = {
    "presets": lambda b: sl.presets(),
    "to_frame": lambda b: b.to_frame(),
    "exact_distribution": lambda b: b.exact_distribution(),
    "exact_distribution of 2": lambda b: b.exact_distribution(players=2),
    "count_distribution": lambda b: b.count_distribution("snakes"),
    "summary": lambda b: b.summary(),
    "summary of 2": lambda b: b.summary(players=2),
    "quantiles": lambda b: b.quantiles([0.5, 1]),
    "playing_time": lambda b: b.playing_time(players=2),
    "finishes_within": lambda b: b.finishes_within([1, 5], players=2),
    "impossible_turns": lambda b: b.impossible_turns(9),
    "win_probabilities": lambda b: b.win_probabilities(),
    "place_probabilities": lambda b: b.place_probabilities(),
    "expected_turns": lambda b: b.expected_turns(),
    "expected_visits": lambda b: b.expected_visits(),
    "position_distribution": lambda b: b.position_distribution(3),
    "reach_probability": lambda b: b.reach_probability(22),
    "traps": lambda b: b.replace(die={2: 1}, overshoot="exact").traps(),
    "jump_stats": lambda b: b.jump_stats(),
    "jump_effects": lambda b: b.jump_effects(),
    "simulate": lambda b: b.simulate(9, seed=np.int64(1)),
    "simulate of 2": lambda b: b.simulate(9, seed=2**100, players=2),
    "simulate_distribution": lambda b: b.simulate_distribution(9, seed=1),
    "replay": lambda b: b.replay(0, seed=1),
    "replays": lambda b: b.replays(3, seed=1),
    "play": lambda b: b.play([3, 4]),
    "shortest_game": lambda b: b.shortest_game(),
    "histogram": lambda b: sl.histogram(GAMES, 5),
    "compare_to_exact": lambda b: sl.compare_to_exact(b, GAMES),
    "diagnose": lambda b: sl.diagnose(b, b.simulate(99, seed=1)).drop(columns="board"),
    "goodness_of_fit": lambda b: sl.goodness_of_fit(b, GAMES),
    "compare_boards": lambda b: sl.compare_boards({"a": b, "b": b}),
    "sweep": lambda b: sl.sweep(b, die=[4, 6], players=[1, 2]),
    "race": lambda b: sl.race({"a": b, "b": b}),
    "odds": lambda b: b.odds(b.play([3, 4], players=2)),
    "drama": lambda b: b.drama(),
    "tail_decay": lambda b: b.tail_decay(),
    "quasi_stationary": lambda b: b.quasi_stationary(),
    "die_effects": lambda b: b.die_effects(),
    "states": lambda b: b.states(),
    "transient_matrix": lambda b: b.transient_matrix(),
    "fundamental_matrix": lambda b: b.fundamental_matrix(),
    "best_play": lambda b: b.replace(die=CHOICES["die"]).best_play(),
    "best_play of 2": lambda b: b.replace(die=CHOICES["die"]).best_play(2),
    "best_play with shields": lambda b: b.replace(**CHOICES).best_play(),
    "replay with events": lambda b: b.replace(**CHOICES).replay(0, seed=1),
}
each_frame = pytest.mark.parametrize("ask", FRAMES.values(), ids=FRAMES)


def public_names():
    yield from ((name, getattr(sl, name)) for name in sl.__all__)
    yield from ((f"plot.{name}", getattr(sl.plot, name)) for name in sl.plot.__all__)
    for owner in (sl.Board, sl.Die):
        for name, member in inspect.getmembers(owner):
            if not name.startswith("_"):
                yield f"{owner.__name__}.{name}", member


def surface():
    """A line for each public name with its arguments, and for each frame with its columns."""
    for name, member in public_names():
        if isinstance(member, type) and issubclass(member, Exception):
            yield f"{name} is a {member.__base__.__name__}"
        elif (inspect.isroutine(member) and callable(member)) or inspect.isclass(member):
            arguments = inspect.signature(member).parameters.values()
            bare = [argument.replace(annotation=argument.empty) for argument in arguments]
            yield f"{name}{inspect.Signature(bare)}"
        else:
            yield name
    for name, ask in FRAMES.items():
        frame = ask(BOARD)
        # Text is `object` in pandas 2 and `str` in pandas 3.
        columns = " ".join(
            f"{c}:{str(t).replace('object', 'str')}" for c, t in frame.dtypes.items()
        )
        yield f"{name} [{' '.join(frame.index.names)}] {columns} {sorted(frame.attrs)}"


def test_all_that_is_offered_is_recorded():
    assert [line for line in surface() if line not in RECORDED] == []


def arguments_in(line):
    """A signature's positional arguments, and the set of its others, each with its default."""
    arguments = ast.parse(f"def f({line.partition('(')[2]}: ...").body[0].args
    padding = [None] * (len(arguments.args) - len(arguments.defaults))
    written = [
        (argument.arg, default and ast.unparse(default))
        for argument, default in zip(
            arguments.args + arguments.kwonlyargs,
            padding + arguments.defaults + arguments.kw_defaults,
            strict=True,
        )
    ]
    rest = {("**", "any")} if arguments.kwarg else set()
    return written[: len(arguments.args)], {*written[len(arguments.args) :], *rest}


def superseded(form):
    """Each recorded line of this form that is offered no more, with the one now under its name."""
    offered = {found[1]: line for line in surface() if (found := re.match(form, line))}
    for line in set(RECORDED) - set(offered.values()):
        if found := re.match(form, line):
            yield line, offered[found[1]]


def test_a_released_name_is_still_offered():
    assert {line for line in RECORDED if not re.search(r"[(\[]", line)} <= set(surface())


def test_a_released_call_gains_only_optional_arguments():
    for before, now in superseded(r"([\w.]+)\("):
        (old, old_keywords), (new, new_keywords) = arguments_in(before), arguments_in(now)
        assert new[: len(old)] == old, before
        now_optional = {(name, None) for name, _ in new_keywords}
        assert old_keywords <= new_keywords | now_optional, before
        assert all(default for _, default in {*new[len(old) :], *new_keywords - old_keywords}), now


def test_a_released_frame_gains_only_attrs():
    for before, now in superseded(r"([\w ]+) \["):
        (old, _, old_attrs), (new, _, new_attrs) = before.rpartition("["), now.rpartition("[")
        assert new == old
        assert set(re.findall(r"\w+", old_attrs)) <= set(re.findall(r"\w+", new_attrs))


def reference_for(name):
    """The words in code in the reference's rows for `name`, and on any page that they defer to."""
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    called = name.removeprefix("Board.").removeprefix("Die.")
    rows = "".join(re.findall(rf"^\|[^|]*`(?i:sl\.|board\.|die\.)?{called}[(`].*", page, re.M))
    if "...)" in rows:
        rows += (ROOT / "docs" / re.search(r"\]\((.*?\.md)", rows)[1]).read_text("utf-8")
    shared = {"players": "`players starts`", "until": "`until`", "rational": "`rational`"}
    rows = re.sub(rf"(?<=[|,] )({'|'.join(shared)})(?=,| \|)", lambda word: shared[word[1]], rows)
    return set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", rows))))


def test_the_reference_lists_every_public_name_with_its_arguments():
    for name, member in public_names():
        wanted = {name.rpartition(".")[2]}
        if (inspect.isroutine(member) and callable(member)) or dataclasses.is_dataclass(member):
            wanted |= inspect.signature(member).parameters.keys() - {"self"}
        if name != "plot" and name.removeprefix("Board.") not in sl.Board.__dataclass_fields__:
            assert wanted <= reference_for(name), name
            assert inspect.getdoc(member) or name == "OvershootRule"


@pytest.mark.parametrize(
    "name", [name for name in FRAMES if not re.search("compare_boards|sweep| with ", name)]
)
def test_the_reference_lists_a_frames_columns(name):
    frame, call = FRAMES[name](BOARD), name.split()[0]
    labels = [frame.columns.name] if frame.columns.name else list(frame)
    assert {*frame.index.names, *labels} <= reference_for(call)


@each_frame
def test_a_frame_survives_files_pickle_and_concat(ask):
    frame = ask(BOARD)
    assert not {str(column) for column in frame} & set(dir(pd.DataFrame))
    assert pickle.loads(pickle.dumps(frame)).attrs == frame.attrs
    assert pd.concat([frame, ask(BOARD)]).dtypes.equals(frame.dtypes)
    assert_frame_equal(
        pd.read_parquet(io.BytesIO(frame.to_parquet())), frame, check_column_type=False
    )
    text = pd.read_csv(io.StringIO(frame.to_csv()), index_col=frame.index.names)
    text = text.fillna({"event": ""})  # In CSV, empty text is the same as a missing value.
    assert_frame_equal(
        text.set_axis(frame.columns, axis=1), frame, check_dtype=False, check_categorical=False
    )


@each_frame
def test_changing_a_frame_changes_no_later_answer(ask):
    board = BOARD.replace()
    frame = ask(board)
    for column in range(frame.shape[1]):
        frame.iloc[:, column] = frame.iloc[::-1, column].to_numpy()
    frame.attrs.clear()
    for again in (ask, FRAMES["summary"], FRAMES["expected_turns"]):
        assert_frame_equal(again(board), again(BOARD.replace()))


@pytest.mark.parametrize("name", ["roll_matrix", "jump_matrix", "transition_matrix"])
def test_changing_a_matrix_changes_no_later_answer(name):
    board = BOARD.replace()
    matrix = getattr(board, name)()
    assert (type(matrix).__name__, matrix.has_canonical_format) == ("csr_array", True)
    matrix.data[:] = matrix.indices[:] = 0
    assert (getattr(board, name)() != getattr(BOARD, name)()).nnz == 0
    assert board.summary().equals(BOARD.summary())


def test_changing_what_a_board_was_built_from_changes_nothing():
    ladders, snakes, die = {3: 22}, np.array([[17, 4]]), {1: 1, 2: 1}
    board = sl.Board(30, ladders=ladders, snakes=snakes, die=die)
    ladders[5], snakes[0, 1], die[2] = 9, 1, 5
    assert board == sl.Board.from_jumps({3: 22, 17: 4}, 30, die=2)


@pytest.mark.parametrize(
    ("name", "empty"),
    [
        ("simulate", lambda: BOARD.simulate(0)),
        ("simulate of 2", lambda: BOARD.simulate(0, players=2)),
        ("simulate_distribution", lambda: BOARD.simulate_distribution(0)),
        ("exact_distribution", lambda: BOARD.exact_distribution(0)),
        ("impossible_turns", lambda: BOARD.impossible_turns(0)),
        ("quantiles", lambda: BOARD.quantiles([])),
        ("playing_time", lambda: BOARD.playing_time([])),
        ("finishes_within", lambda: BOARD.finishes_within([])),
        ("traps", BOARD.traps),
        ("to_frame", sl.Board().to_frame),
        ("jump_stats", sl.Board().jump_stats),
        ("histogram", lambda: sl.histogram([])),
    ],
)
def test_an_empty_frame_keeps_its_columns(name, empty):
    assert empty().empty
    assert empty().dtypes.equals(FRAMES[name](BOARD).dtypes)


def test_ordinary_spellings_work():
    assert BOARD.simulate(1e3, seed=1.0, threads=np.int8(2), players=np.int64(2)).equals(
        BOARD.simulate(1000, seed=1, players=2)
    )
    assert sl.Board.preset("Classic", size=np.uint8(100), overshoot="Bounce") == sl.Board.classic(
        overshoot=sl.bounce
    )
    assert BOARD.win_probabilities(starts=np.array([0, 5, 5])).shape == (3, 1)


LAYERS = [
    "_util errors geometry limits",
    "rules linalg",
    "model",
    "markov simulation",
    "steps",
    "board",
    "checking design files plot",
    "__init__",
]


def imports_in(node):
    """The imports at any depth, but for annotations and for the two methods that may look up."""
    for child in ast.iter_child_nodes(node):
        for_annotations = isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"
        if isinstance(child, ast.ImportFrom):
            yield child
        elif not for_annotations and getattr(child, "name", "") not in ("to_json", "_repr_html_"):
            yield from imports_in(child)


def test_imports_run_one_way_with_no_cycle():
    package, imports = Path(sl.__file__).parent, {}
    layer = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
    paths = {py.relative_to(package).with_suffix("").parts: py for py in package.rglob("*.py")}
    for here, path in paths.items():
        imports[here] = set()
        for node in imports_in(ast.parse(path.read_text("utf-8"))):
            if node.level:
                module = (*here[: -node.level], *filter(None, (node.module or "").split(".")))
                for alias in node.names:
                    options = [(*module, alias.name), (*module, alias.name, "__init__"), module]
                    files = (option for option in options if option in paths)
                    imports[here].add(next(files, (*module, "__init__")))
        assert all(layer[there[0]] <= layer[here[0]] for there in imports[here]), here
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
