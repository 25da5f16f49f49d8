"""The versioned board file, to and from a board's plain fields.

Every version that was ever written must open for ever. To change the format, raise `VERSION` and
teach `decode` the new one beside the old.
"""

import json
import math
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import limits
from .._util.arguments import show, whole
from ..errors import BoardError
from ..rules.die import Die
from ..rules.house import HouseRules
from ..rules.jumps import Jumps
from ..rules.overshoot import BUILT_IN_RULES, OvershootRule
from ..rules.user_functions import name_of

FORMAT = "snakesladders-board"
VERSION = 1

# Version 1's keys are written out, so that a new field in a dataclass cannot change them.
_FIELDS = ("size", "start", "overshoot", "die", "rules", "ladders", "snakes")
_RULES = ("roll_again_on", "streak_limit", "streak_penalty", "enter_on", "chain_jumps", "capture")
_SPREADSHEETS = {".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods"}  # Never to be written over.
_JUMPS_AT_ONCE = 100_000


def save(fields: Mapping[str, Any], path: Path) -> None:
    """Write a board's fields to `path`, whole or not at all."""
    target = path.resolve()  # Write through a link, not over it.
    if target.suffix.lower() in _SPREADSHEETS:
        raise ValueError(
            f"{path} is a spreadsheet's name, and to_json writes JSON; use "
            f"{path.with_suffix('.json').name}, or to_frame().to_csv for a table of the jumps"
        )
    if target.exists() and not target.is_file():
        raise OSError(f"{path} is not an ordinary file; give a file name, such as board.json")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}; make it first")
    # Not tempfile's, which only its owner could read.
    scratch = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        _write(_encode(fields), scratch)
        limits.FILE_BYTES.check(
            scratch.stat().st_size, "this board's file", "pickle the board instead"
        )
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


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
    _check_keys(document, ("format", "version", *_FIELDS), "the file")
    _check_keys(document["die"], ("faces", "weights"), "die")
    _check_keys(document["rules"], _RULES, "rules")
    faces, weights = (_list(document["die"], key) for key in ("faces", "weights"))
    return {name: document[name] for name in _FIELDS} | {
        "die": Die(tuple(_whole_faces(faces)), tuple(weights)),
        "rules": HouseRules(**document["rules"]),
        "ladders": _list(document, "ladders"),
        "snakes": _list(document, "snakes"),
    }


def _write(pieces: Iterable[str], path: Path) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


def _encode(fields: Mapping[str, Any]) -> Iterator[str]:
    """The file in pieces: a line for each field, rule and jump, so that it diffs well."""
    plain = {
        "format": FORMAT,
        "version": VERSION,
        "size": fields["size"],
        "start": fields["start"],
        "overshoot": _overshoot_name(fields["overshoot"]),
    }
    yield "{\n" + _members(plain, "  ")
    rules = {name: getattr(fields["rules"], name) for name in _RULES}
    for name, members in ("die", _die(fields["die"])), ("rules", rules):
        yield f',\n  "{name}": {{\n{_members(members, "    ")}\n  }}'
    for name in "ladders", "snakes":
        yield f',\n  "{name}": ['
        yield from _pairs(fields[name])
        yield "\n  ]" if fields[name] else "]"
    yield "\n}\n"


def _members(members: Mapping[str, Any], indent: str) -> str:
    return ",\n".join(f'{indent}"{name}": {json.dumps(value)}' for name, value in members.items())


def _pairs(jumps: Jumps) -> Iterator[str]:
    for first in range(0, len(jumps), _JUMPS_AT_ONCE):
        some = slice(first, first + _JUMPS_AT_ONCE)
        lines = map("\n    [{}, {}]".format, jumps.starts[some].tolist(), jumps.ends[some].tolist())
        yield "," * (first > 0) + ",".join(lines)


def _overshoot_name(rule: OvershootRule) -> str:
    for name, strategy in BUILT_IN_RULES.items():
        if rule is strategy:
            return name
    raise BoardError(
        f"overshoot rule {name_of(rule)} is code, which a file cannot hold; save "
        "board.replace(overshoot='clamp'), and pass your rule to read_board as overshoot="
    )


def _die(die: Die) -> dict[str, Any]:
    digits = int(math.log10(max(die.weights))) + 1
    limits.WEIGHT_DIGITS.check(digits, "this die", "round its weights, or pickle the board instead")
    return {"faces": die.faces, "weights": die.weights}


def _check_keys(members: Any, keys: Iterable[str], name: str) -> None:
    wanted = ", ".join(keys)
    if not isinstance(members, dict):
        raise BoardError(f"{name} is {show(members)}; give an object with {wanted}")
    for key in sorted(members.keys() ^ set(keys)):
        if key in members:
            raise BoardError(f"{name} has an unknown field {show(key)}; keep only {wanted}")
        raise BoardError(f"{name} lacks {key!r}; add it, for a saved board holds {wanted}")


def _list(members: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(value := members[key], list):
        raise BoardError(f"{key} is {show(value)}; give a list")
    return value


def _whole_faces(faces: list[Any]) -> Iterator[int]:
    return (whole(face, "a face of the die", 0, BoardError) for face in faces)
