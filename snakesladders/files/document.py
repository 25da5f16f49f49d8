"""JSON in the shapes that people give it: maps, pairs, lists of objects, and fields around them."""

import json
import re
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import show
from ..errors import BoardError
from ..rules.house import HouseRules
from .columns import Header, read_unnamed
from .draft import Draft, located
from .words import KINDS, NOTES, SETTINGS, is_numeric, not_modelled, number, word

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_MIXED = {"jumps", "snakes and ladders", "chutes and ladders"}
_WRAPPERS = {"board", "data"}
_RULES = {word(name): name for name in HouseRules.__dataclass_fields__}


def parse_json(text: str) -> Any:
    """The value in `text`, which may not nest too deep or repeat a key."""
    limits.NESTING.check(_depth(text), "this JSON", "flatten it")
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise BoardError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}); "
            "mend it there: keys take double quotes, and comments and last commas are not allowed"
        ) from None
    except BoardError:
        raise
    except ValueError:
        raise BoardError("a number has thousands of digits; shorten it") from None


def read_document(document: Any, draft: Draft, prefix: str = "") -> None:
    """Take down a board, which is either its jumps alone or an object of fields."""
    if not isinstance(document, dict) or _header(tuple(document)):
        _read_jumps(prefix.rstrip("."), document, None, draft)
        return
    for key, value in document.items():
        name, place = word(key), prefix + key
        if is_numeric(key):
            _read_jumps(prefix.rstrip("."), {key: value}, None, draft)
        elif name in KINDS or name in _MIXED:
            draft.lists_jumps = True
            _read_jumps(place, value, KINDS.get(name), draft)
        elif name in _WRAPPERS:
            read_document(value, draft, place + ".")
        elif name not in NOTES:
            with located(f"key {show(place)}"):
                _read_field(key, value, draft)


def _depth(text: str) -> int:
    brackets = _STRING.sub("", text).encode().translate(None, _NOT_BRACKETS)
    opens = np.isin(np.frombuffer(brackets, np.uint8), list(b"[{"))
    return int(np.where(opens, 1, -1).cumsum().max(initial=0))


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(members)) < len(members):
        [(key, _)] = Counter(key for key, _ in members).most_common(1)
        raise BoardError(f"key {show(key)} is given twice in one object; keep one")
    return unique


@lru_cache(maxsize=16)
def _header(keys: tuple[str, ...]) -> Header | None:
    # Numbered from 1, since only a table has an index in column 0.
    return Header.of(dict(enumerate(keys, 1)))


def _read_field(key: str, value: Any, draft: Draft) -> None:
    name = word(key)
    if name in ("rules", "house rules"):
        draft.state("rules", _house_rules(value))
    elif SETTINGS.get(name) == "die" and isinstance(value, dict):
        draft.state("die", _weights(value))
    elif name in SETTINGS:
        draft.state(SETTINGS[name], value)
    elif name in _RULES:
        raise BoardError('this is a house rule; move it into "rules": {...}')
    elif name in ("format", "version"):
        if value not in (1, "1", "1.0"):
            raise BoardError(
                f"{name} {show(value)} is not one that this release knows; upgrade snakesladders, "
                "or delete the key if it is your own"
            )
    else:
        known = "size, ladders, snakes, jumps, die, overshoot, start, rules or notes"
        raise not_modelled(key, f"delete it, or rename it as {known}")


def _weights(die: dict[str, Any]) -> dict[int, Any]:
    weights = {number(face): weight for face, weight in die.items()}
    if len(weights) < len(die):
        raise BoardError(f"the faces {show(list(die))} repeat; give each once")
    return weights


def _house_rules(rules: Any) -> HouseRules:
    known = ", ".join(_RULES.values())
    if not isinstance(rules, dict):
        raise BoardError(f"the rules are {show(rules)}; give an object with any of {known}")
    for key in rules:
        if word(key) not in _RULES:
            raise not_modelled(key, f"delete it, or use one of {known}")
    return HouseRules(**_object([(_RULES[word(key)], value) for key, value in rules.items()]))


def _read_jumps(path: str, jumps: Any, kind: str | None, draft: Draft) -> None:
    if isinstance(jumps, dict) and _header(tuple(jumps)):
        jumps = _records(path, jumps)
    if isinstance(jumps, dict):
        for start, end in jumps.items():
            with located(place := f"{path}[{show(start)}]" if path else f"key {show(start)}"):
                draft.add(place, number(start), number(end), kind)
    elif isinstance(jumps, list):
        for count, item in enumerate(jumps):
            with located(place := f"{path or 'item '}[{count}]"):
                _read_item(place, item, kind, draft)
    else:
        raise BoardError(f"{path} is {show(jumps)}; give a map, or a list of pairs or objects")


def _records(path: str, columns: dict[str, Any]) -> list[dict[str, Any]]:
    """An object for each row, from a list or map for each column, as R and pandas write them."""
    if not any(isinstance(column, list | dict) for column in columns.values()):
        return [columns]
    if not all(isinstance(column, list | dict) for column in columns.values()):
        raise BoardError(
            f"{path or 'the top level'} mixes columns with single values; "
            'put the columns under "jumps", and nothing else'
        )
    records: dict[str, dict[str, Any]] = {}
    for name, column in columns.items():
        for row, value in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(str(row), dict.fromkeys(columns))[name] = value
    return list(records.values())


def _read_item(place: str, item: Any, kind: str | None, draft: Draft) -> None:
    if isinstance(item, list):
        read_unnamed(place, item, kind, draft)
    elif isinstance(item, dict) and (header := _header(tuple(item))):
        cells = {at: value for at, value in enumerate(item.values(), 1) if value not in (None, "")}
        header.read(place, cells, kind, draft)
    elif isinstance(item, dict) and item and all(map(is_numeric, item)):
        for start, end in item.items():
            draft.add(place, number(start), number(end), kind)
    else:
        raise BoardError(
            f"{show(item)} is not a ladder or a snake, and a board models nothing else; "
            'give [3, 22] or {"start": 3, "end": 22}'
        )
