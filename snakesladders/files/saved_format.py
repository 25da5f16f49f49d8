"""The versioned board file, to and from a board's plain fields.

Every version that was ever written must open for ever, and a board is written in the lowest
version that holds it. To change the format, raise `VERSION`, add that version to `_FIELDS` and
`_RULES`, and say in `_lowest_version` which boards need it.
"""

import json
import math
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import limits
from .._util.arguments import show, whole
from ..errors import BoardError
from ..rules.choice import Choice
from ..rules.die import Die
from ..rules.house import HouseRules
from ..rules.overshoot import BUILT_IN_MOVES, BUILT_IN_RULES
from ..rules.special_squares import Chance, Hold, MissTurn, Prison, Safe, Special
from ..rules.user_functions import name_of
from .vocabulary import WITHOUT_VALUES, built_in_move

FORMAT = "snakesladders-board"
VERSION = 3
OPENING = re.compile(rf'\s*{{\s*"format": "{FORMAT}"')

# Each version's keys are written out, so that a new field in a dataclass cannot change them.
_FIELDS: dict[int, tuple[str, ...]] = {
    1: ("size", "start", "overshoot", "die", "rules", "ladders", "snakes")
}
_FIELDS[2] = (*_FIELDS[1], "goal", "strategy", "squares")
_FIELDS[3] = (*_FIELDS[2], "move")
_RULES: dict[int, tuple[str, ...]] = {
    1: ("roll_again_on", "streak_limit", "streak_penalty", "enter_on", "chain_jumps", "capture")
}
_RULES[2] = (*_RULES[1], "shields", "optional_ladders")
_RULES[3] = (*_RULES[2], "swap", "bump", "block", "roll_again_after")
NAMES = (*_FIELDS[VERSION], *_RULES[VERSION])

_SPREADSHEETS = {".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods"}  # Never to be written over.


def save(fields: Mapping[str, Any], path: Path) -> None:
    """Write a board's fields to `path`, whole or not at all."""
    _check_no_functions(fields)
    target = path.resolve()  # Write through a link, not over it.
    _check_target(target, path)
    try:
        _replace(target, _encode(fields))
    except OSError as error:
        cause = error.strerror or error  # The error itself names the temporary file.
        raise OSError(error.errno, f"cannot write {path} ({cause}); save it elsewhere") from None


def is_saved(document: Any) -> bool:
    """Whether parsed JSON claims to be in this format."""
    return isinstance(document, dict) and document.get("format") == FORMAT


def decode(document: dict[str, Any]) -> dict[str, Any]:
    """The fields in a parsed file, for `Board` to check."""
    version = whole(document.get("version"), "version", 1, BoardError)
    if version > VERSION:
        raise BoardError(
            f"the file is in version {show(version)} of the format, and this release reads up to "
            f"version {VERSION}; upgrade snakesladders"
        )
    _check_keys(document, ("format", "version", *_FIELDS[version]), "the file")
    _check_keys(document["rules"], _RULES[version], "rules")
    fields = {name: document[name] for name in _FIELDS[version]} | {
        "die": _decode_dice(document["die"]),
        "rules": HouseRules(**document["rules"]),
        "ladders": _list(document, "ladders"),
        "snakes": _list(document, "snakes"),
    }
    if "move" in fields:
        fields["move"] = built_in_move(fields["move"])
    if "squares" in fields:
        squares = _mapping(fields["squares"], "squares")
        fields["squares"] = {square: _decode_special(square, squares[square]) for square in squares}
    return fields


def _check_no_functions(fields: Mapping[str, Any]) -> None:
    built_in: dict[str, Mapping[str, Any]] = {"overshoot": BUILT_IN_RULES, "move": BUILT_IN_MOVES}
    stand_ins = {"overshoot": "clamp", "move": None, "strategy": "fastest", "step": None}
    for name, stand_in in stand_ins.items():
        rule = fields[name]
        if callable(rule) and rule not in built_in.get(name, {}).values():
            raise BoardError(
                f"{name} rule {name_of(rule)} is code, which a file cannot hold; save "
                f"board.replace({name}={stand_in!r}), and pass your rule to read_board as {name}="
            )


def _check_target(target: Path, path: Path) -> None:
    if target.suffix.lower() in _SPREADSHEETS:
        raise ValueError(
            f"{path} is a spreadsheet's name, and to_json writes JSON; use "
            f"{path.with_suffix('.json').name}, or to_frame().to_csv for a table of the jumps"
        )
    if target.exists() and not target.is_file():
        raise OSError(f"{path} is not an ordinary file; give a file name, such as board.json")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}; make it first")
    # A rename would replace a read-only file. The mode is checked too, as root passes os.access.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(f"{path} is read-only; make it writable, or give another name")


def _replace(target: Path, pieces: Iterable[str]) -> None:
    """Write a new file beside `target`, and then rename it, so that a failure loses nothing."""
    # tempfile is not used, since it makes files that only their owner can read.
    scratch = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("x", encoding="utf-8", newline="\n") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        limits.FILE_BYTES.check(
            scratch.stat().st_size, "this board's file", "pickle the board instead"
        )
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _lowest_version(fields: Mapping[str, Any]) -> int:
    die, rules = fields["die"], fields["rules"]
    rules_in_use = {name for name in _RULES[VERSION] if getattr(rules, name)}
    if (
        rules_in_use.difference(_RULES[2])
        or rules.streak_penalty == "miss_turn"
        or fields["move"] is not None
        or any(isinstance(held, Safe | Prison) for held in fields["squares"].values())
    ):
        return 3
    needs_version_2 = (
        rules_in_use.difference(_RULES[1])
        or rules.roll_again_on == "doubles"
        or isinstance(rules.streak_penalty, int)
        or fields["goal"] is not None
        or fields["squares"]
        or fields["strategy"] != "fastest"
        or fields["overshoot"].__name__ == "reroll"
        or isinstance(die, Choice)
        or die.faces[0] < 0
    )
    return 2 if needs_version_2 else 1


def _encode(fields: Mapping[str, Any]) -> Iterator[str]:
    """The file in pieces: a line for each field, rule, jump and special, so that it diffs well."""
    version = _lowest_version(fields)
    plain = {
        "format": FORMAT,
        "version": version,
        "size": fields["size"],
        "start": fields["start"],
        "overshoot": fields["overshoot"].__name__,
    }
    if version > 1:
        plain |= {"goal": fields["goal"], "strategy": fields["strategy"]}
    if version > 2:
        plain["move"] = fields["move"] and fields["move"].__name__
    yield "{\n  " + ",\n  ".join(_members(plain))
    if isinstance(die := fields["die"], Choice):
        named = zip(die.options, die.dice, strict=True)
        dice = [{"name": name, **_encode_die(each)} for name, each in named]
        yield from _block("die", "[]", map(json.dumps, dice))
    else:
        yield from _block("die", "{}", _members(_encode_die(die)))
    rules = {name: getattr(fields["rules"], name) for name in _RULES[version]}
    yield from _block("rules", "{}", _members(rules))
    for name in "ladders", "snakes":
        starts, ends = fields[name].starts.data, fields[name].ends.data  # These yield plain ints.
        yield from _block(name, "[]", map("[{}, {}]".format, starts, ends))
    if version > 1:
        squares = ([square, _encode_special(held)] for square, held in fields["squares"].items())
        yield from _block("squares", "[]", map(json.dumps, squares))
    yield "\n}\n"


def _members(members: Mapping[str, Any]) -> Iterator[str]:
    return (f'"{name}": {json.dumps(value)}' for name, value in members.items())


def _block(name: str, brackets: str, lines: Iterator[str]) -> Iterator[str]:
    """A top-level key, and its lines between a pair of brackets."""
    yield f',\n  "{name}": {brackets[0]}'
    comma = ""
    for line in lines:
        yield f"{comma}\n    {line}"
        comma = ","
    yield f"\n  {brackets[1]}" if comma else brackets[1]


def _encode_die(die: Die) -> dict[str, Any]:
    _check_digits(die.weights, "this die")
    return {"faces": die.faces, "weights": die.weights}


def _encode_special(held: Special) -> Any:
    match held:
        case Chance():
            _check_digits(held.weights, "a Chance")
            return {"chance": list(zip(held.ends, held.weights, strict=True))}
        case Choice():
            return {"choice": held.options}
        case MissTurn():
            return {"miss_turn": held.turns}
        case Hold():
            return {"hold": held.until}
    return next(name for name, kind in WITHOUT_VALUES.items() if isinstance(held, kind))


def _check_digits(weights: Iterable[int], owner: str) -> None:
    digits = int(math.log10(max(weights))) + 1
    limits.WEIGHT_DIGITS.check(digits, owner, "round its weights, or pickle the board instead")


def _decode_dice(dice: Any) -> Die | Choice:
    if not isinstance(dice, list):
        return _decode_die(dice, ("faces", "weights"))
    decoded = [_decode_die(die, ("name", "faces", "weights")) for die in dice]
    named = [[die["name"], each] for die, each in zip(dice, decoded, strict=True)]
    return Choice(_mapping(named, "die"))


def _decode_die(die: Any, keys: tuple[str, ...]) -> Die:
    _check_keys(die, keys, "die")
    return Die(_list(die, "faces"), _list(die, "weights"))


def _decode_special(square: Any, held: Any) -> Special:
    match held:
        case {"chance": weights} if len(held) == 1:
            return Chance(_mapping(weights, f"the chance on square {show(square)}"))
        case {"choice": list(options)} if len(held) == 1:
            return Choice(options)
        case {"miss_turn": turns} if len(held) == 1:
            return MissTurn(turns)
        case {"hold": faces} if len(held) == 1:
            return Hold(until=faces)
        case str() if held in WITHOUT_VALUES:
            return WITHOUT_VALUES[held]()
    raise BoardError(
        f"square {show(square)} holds {show(held)}; give one of {[*WITHOUT_VALUES]}, or an object "
        "with one of chance, choice, miss_turn and hold"
    )


def _check_keys(members: Any, keys: tuple[str, ...], name: str) -> None:
    """Require an object with exactly these keys."""
    wanted = ", ".join(keys)
    if not isinstance(members, dict):
        raise BoardError(f"{name} is {show(members)}; give an object with {wanted}")
    if unknown := members.keys() - keys:
        raise BoardError(f"{name} has an unknown field {show(min(unknown))}; keep only {wanted}")
    if lacking := keys - members.keys():
        raise BoardError(f"{name} lacks {min(lacking)!r}; add it, for a saved board holds {wanted}")


def _list(members: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(value := members[key], list):
        raise BoardError(f"{key} is {show(value)}; give a list")
    return value


def _mapping(pairs: Any, name: str) -> dict[Any, Any]:
    """A list of ``[key, value]`` pairs as a dict. JSON's own keys could not be numbers."""
    with suppress(TypeError, ValueError):
        if isinstance(pairs, list) and len(mapping := dict(pairs)) == len(pairs):
            return mapping
    raise BoardError(f"{name} is {show(pairs)}; give a list of pairs, with no key twice")
