"""The versioned file: what is written comes back equal, for ever."""

import dataclasses
import errno
import json
import os
from fractions import Fraction
from pathlib import Path

import pytest
from boards import any_boards
from hypothesis import given, reject, settings

import snakesladders as sl
from snakesladders import limits
from snakesladders.rules.user_functions import UserFunction

VERSION_1 = Path(__file__).with_name("version-1.json")  # Never regenerate it.
EVERY_FIELD = sl.Board(
    30,
    ladders={3: 22, 5: 8, 11: 26},
    snakes={17: 4, 22: 20, 27: 0},
    die={0: Fraction(1, 3), 1: 1, 2: 2, 6: 0.5},
    overshoot="bounce",
    start=1,
    rules=sl.HouseRules((2, 6), 3, "cancel", (1, 6), chain_jumps=True, capture=True),
)
VERSION_2 = VERSION_1.with_name("version-2.json")  # Nor this.
SPECIALS = {
    2: sl.Chance({2: 1, 9: 2}),
    4: sl.Choice([12, 4]),
    6: sl.MissTurn(2),
    7: sl.RollAgain(),
    8: sl.Shield(),
    10: sl.Hold((1, 2)),
}
EVERY_NEW_FIELD = sl.Board(
    30,
    goal=28,
    ladders={3: 22},
    snakes={17: 4, 30: 1},
    squares=SPECIALS,
    die=sl.Choice({"d\xe9": sl.Die.fair(2, count=2), 7: {-1: 1, 1: 2}, "7": 3}),
    overshoot="reroll",
    rules=sl.HouseRules("doubles", 3, 5, shields=1, optional_ladders=True),
    strategy="to_win",
)
VERSION_3 = VERSION_1.with_name("version-3.json")  # Nor this.
MEETINGS = sl.Board(
    30,
    move=sl.Board.preset("goose").move,
    ladders={3: 22},
    snakes={17: 4},
    squares={8: sl.Safe(), 20: sl.Prison()},
    rules=sl.HouseRules(6, 3, "miss_turn", bump=3, roll_again_after=("ladder", "snake")),
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "board.json"


@pytest.mark.parametrize(
    ("board", "pinned"),
    [(EVERY_FIELD, VERSION_1), (EVERY_NEW_FIELD, VERSION_2), (MEETINGS, VERSION_3)],
    ids=["1", "2", "3"],
)
def test_each_version_opens_and_is_written_as_it_always_was(board, pinned, path):
    assert sl.read_board(pinned) == board
    board.to_json(str(path))
    assert path.read_text() == pinned.read_text()


def test_the_newest_version_has_a_key_for_every_field():
    saved = json.loads(VERSION_3.read_text())
    unsaved = {field.name for field in dataclasses.fields(sl.Board)} - saved.keys()
    assert unsaved == {"step", "memory", "shared"}  # to_json refuses a step, which the others need.
    assert {field.name for field in dataclasses.fields(sl.HouseRules)} == saved["rules"].keys()


@pytest.mark.parametrize(
    "field",
    [
        {"goal": 20},
        {"overshoot": "reroll"},
        {"strategy": "to_win"},
        {"die": {-1: 1, 2: 1}},
        {"die": sl.Choice({4: 4, 6: 6})},
        {"die": sl.Die.fair(6, count=2), "rules": sl.HouseRules("doubles")},
        {"rules": sl.HouseRules(6, streak_limit=3, streak_penalty=0)},
        {"rules": sl.HouseRules(shields=1)},
        {"rules": sl.HouseRules(optional_ladders=True)},
        *({"squares": {square: special}} for square, special in SPECIALS.items()),
    ],
    ids=str,
)
def test_any_one_new_rule_calls_for_version_2(field, path):
    (board := sl.Board(30, **field)).to_json(path)
    assert json.loads(path.read_text())["version"] == 2
    assert sl.read_board(path) == board


@pytest.mark.parametrize(
    "field",
    [
        {"move": MEETINGS.move},
        {"rules": sl.HouseRules(swap=True)},
        {"rules": sl.HouseRules(bump=1)},
        {"rules": sl.HouseRules(block=True)},
        {"rules": sl.HouseRules(roll_again_after="snake")},
        {"rules": sl.HouseRules(6, 2, "miss_turn")},
        {"squares": {8: sl.Safe()}},
        {"squares": {8: sl.Prison()}},
    ],
    ids=range(8),
)
def test_any_one_newer_rule_calls_for_version_3(field, path):
    (board := sl.Board(30, **field)).to_json(path)
    assert json.loads(path.read_text())["version"] == 3
    assert sl.read_board(path) == board


@pytest.mark.parametrize("name", sl.presets().index)
def test_a_preset_comes_back_equal(name, path):
    sl.Board.preset(name).to_json(path)
    assert sl.read_board(path) == sl.Board.preset(name)


@pytest.mark.parametrize("name", ["board.toml", "board.yaml", "board"])
def test_a_saved_board_opens_under_any_name(name, tmp_path):
    EVERY_NEW_FIELD.to_json(tmp_path / name)
    assert sl.read_board(tmp_path / name) == EVERY_NEW_FIELD


@pytest.mark.parametrize("name", ["class.xlsx", "class.CSV"])
def test_saving_never_replaces_a_spreadsheet(tmp_path, name):
    (path := tmp_path / name).write_text("3,22\n")
    with pytest.raises(ValueError, match=r"use class\.json"):
        EVERY_FIELD.to_json(path)
    assert path.read_text() == "3,22\n"


@pytest.mark.parametrize(
    "board",
    [
        sl.Board(1),
        sl.Board(die=sl.Die.fair(6, count=60)),
        sl.Board(die=sl.Die.weighted({1: 1e-200, 2: Fraction(1, 7)})),
        sl.Board.random(250_000, ladders=100_001, snakes=5, die=2, seed=1),
    ],
    ids=["bare", "long weights", "long odds", "large"],
)
def test_a_board_comes_back_equal(board, path):
    board.to_json(path)
    assert sl.read_board(path) == board


@settings(max_examples=40)
@given(board=any_boards())
def test_any_board_comes_back_equal_given_its_functions(board, tmp_path_factory):
    stand_ins = {"overshoot": "clamp", "move": None, "strategy": "fastest"}
    own = {
        name: rule for name in stand_ins if isinstance(rule := getattr(board, name), UserFunction)
    }
    try:
        plain = board.replace(**{name: stand_ins[name] for name in own})
    except sl.BoardError:  # Without its own move, a turn may never end.
        reject()
    plain.to_json(path := tmp_path_factory.getbasetemp() / "any.json")
    assert sl.read_board(path, **own) == board


def test_keywords_overrule_the_file():
    assert sl.read_board(VERSION_1, size=40, snakes={}) == EVERY_FIELD.replace(size=40, snakes={})
    with pytest.raises(sl.BoardError, match="read whole"):
        sl.read_board(VERSION_1, ignore=["capture"])


@pytest.mark.parametrize(
    ("name", "stand_in"), [("overshoot", "clamp"), ("move", None), ("strategy", "fastest")]
)
def test_a_function_is_refused_by_name_with_a_cure_that_works(name, stand_in, path):
    def clamp(*arguments):  # A built-in's name does not make it one.
        return 10

    board = sl.Board(10, **{name: clamp})
    with pytest.raises(sl.BoardError, match=rf"{name} rule clamp is code.*{name}={stand_in!r}"):
        board.to_json(path)
    assert not list(path.parent.iterdir())
    board.replace(**{name: stand_in}).to_json(path)
    assert sl.read_board(path, **{name: clamp}) == board


def test_a_read_only_file_is_kept(path):
    EVERY_FIELD.to_json(path)
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"board\.json is read-only"):
        sl.Board().to_json(path)
    assert sl.read_board(path) == EVERY_FIELD


def test_an_unwritable_folder_is_reported_under_the_name_given(path, monkeypatch):
    def denied(self, *args, **kwargs):  # No mode would stop root.
        raise PermissionError(errno.EACCES, "Permission denied", str(self))

    monkeypatch.setattr(Path, "open", denied)
    with pytest.raises(PermissionError, match=r"board\.json \(Permission denied\)") as raised:
        sl.Board().to_json(path)
    assert ".tmp" not in str(raised.value)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space left")

    EVERY_FIELD.to_json(path)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        sl.Board().to_json(path)
    assert sl.read_board(path) == EVERY_FIELD
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_again_keeps_links_and_permissions(path):
    sl.Board().to_json(path)
    path.chmod(0o640)
    link = path.with_name("link.json")
    link.symlink_to(path)
    EVERY_FIELD.to_json(link)
    assert sl.read_board(path) == EVERY_FIELD
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_path_that_cannot_be_a_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no folder .*nowhere"):
        sl.Board().to_json(tmp_path / "nowhere" / "board.json")
    with pytest.raises(OSError, match="not an ordinary file"):
        sl.Board().to_json(tmp_path)
    with pytest.raises(FileNotFoundError):
        sl.read_board(tmp_path / "absent.json")


def test_what_could_not_be_read_is_not_written(path, monkeypatch):
    with pytest.raises(sl.LimitError, match="digits in a weight"):
        sl.Board(die={1: 10**5000, 2: 10**5000 + 1}).to_json(path)
    monkeypatch.setattr(limits, "FILE_BYTES", limits.Limit(100, "bytes"))
    with pytest.raises(sl.LimitError, match="bytes"):
        EVERY_FIELD.to_json(path)
    assert not list(path.parent.iterdir())


def test_the_file_limit_has_room_for_a_jump_on_every_square():
    squares = limits.SQUARES.most
    assert squares * len(f"    [{squares}, {squares}],\n") < limits.FILE_BYTES.most


def test_an_oversized_file_is_refused_unread(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES.most + 1)
    with pytest.raises(sl.LimitError, match=r"board\.json.*600,000,000"):
        sl.read_board(path)
    path.unlink()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 4, "portals": []}, "version 4 .* up to version 3; upgrade"),
        ({"version": 2}, "lacks 'goal'"),
        ({"goal": 20}, "unknown field 'goal'"),
        ({"version": None}, "version is None"),
        ({"skip": [5]}, "unknown field 'skip'"),
        ({"rules": {"capture": True}}, "rules lacks 'chain_jumps'"),
        ({"die": 6}, "die is 6; give an object"),
        ({"die": {"faces": [[1]], "weights": [1]}}, "a face of the die"),
        ({"die": {"faces": [1, 2], "weights": [1]}}, "do not pair up"),
        ({"snakes": None}, "snakes is None; give a list"),
        ({"ladders": [[17, 5]]}, "ladder 17 -> 5 goes down"),
        ({"ladders": [[3, 22], [4]]}, "the ladders are"),
    ],
)
def test_a_faulty_saved_file_is_explained(changes, message, path):
    path.write_text(json.dumps(json.loads(VERSION_1.read_text()) | changes))
    with pytest.raises(sl.BoardError, match=rf"board\.json: .*{message}"):
        sl.read_board(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"squares": {"6": "shield"}}, "squares is .*; give a list of pairs"),
        ({"squares": [[6, "shield"], [6, "roll_again"]]}, "no key twice"),
        ({"squares": [[6, "portal"]]}, "square 6 holds 'portal'"),
        ({"squares": [[6, {"miss_turn": 1, "hold": [1]}]]}, "square 6 holds"),
        ({"squares": [[6, {"chance": [6, 9]}]]}, "the chance on square 6 is"),
        ({"die": [{"faces": [1], "weights": [1]}]}, "die lacks 'name'"),
        ({"die": [{"name": "a", "faces": [1], "weights": [1]}] * 2}, "no key twice"),
    ],
)
def test_a_fault_in_version_2_is_explained(changes, message, path):
    path.write_text(json.dumps(json.loads(VERSION_2.read_text()) | changes))
    with pytest.raises(sl.BoardError, match=rf"board\.json: .*{message}"):
        sl.read_board(path)
