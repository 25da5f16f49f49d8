"""JSON, YAML and TOML: parsing each to plain values, and reading those values as a board."""

import json
import re
import tomllib
from collections import ChainMap, Counter
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from .. import limits
from .._util.arguments import listed, show
from ..errors import BoardError
from .draft import Draft, located
from .headers import NO_TILES, Header, read_unnamed
from .rows import listed_jumps
from .vocabulary import (
    BOTH_KINDS,
    COLUMN_ROLES,
    HARMLESS,
    KINDS,
    PLAYERS,
    RULE_IN_TITLE,
    SETTINGS,
    SPECIALS,
    is_numeric,
    kind_of,
    number,
    plain,
)

# JSON under a comment is faulty JSON, not a table. [Ladders] is a table's heading.
_JSON = re.compile(r"(?:\s*(?:#|//|/\*).*\n)*\s*(?:\{|\[(?![A-Za-z]|\[[\w.]+\]\]))")
_BY_SUFFIX = {"yaml": "YAML", "yml": "YAML", "toml": "TOML"}

# Keys that hold jumps or special squares. Those of the second set may hold the size instead.
_LISTS = {*KINDS, *BOTH_KINDS, "specials", "special squares"}
_LISTS_OR_SIZES = {"squares", "cells", "tiles", "grid"}
# Keys that only group other keys, as in {"board": {"size": 30}}.
_WRAPPERS = {"board", "data", "game", "settings", "config", "rules", "house rules", "metadata"}
_ABOUT_PLAYERS = HARMLESS | {"count", "min", "max", "names", "number", "token", "piece"}
_SINGLE_VALUES = {*SETTINGS, *HARMLESS}
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def form_of(text: str, suffix: str) -> str:
    """One of "JSON", "YAML", "TOML" and "table". Only a suffix can announce YAML or TOML."""
    return _BY_SUFFIX.get(suffix.lower().lstrip(".")) or ("JSON" if _JSON.match(text) else "table")


def parse(text: str, form: str) -> Any:
    """The value in `text`, which may not repeat a key."""
    try:
        return {"JSON": _parse_json, "YAML": _parse_yaml, "TOML": _parse_toml}[form](text)
    except (BoardError, ImportError, MemoryError, RecursionError):
        raise
    except json.JSONDecodeError as error:
        raise BoardError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}); "
            "mend it there: keys take double quotes, and comments and last commas are not allowed"
        ) from None
    except Exception as error:  # Each parser has several errors, even for a very long number.
        fault = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        cure = "mend it there, or name the file .txt if it is a table"
        raise BoardError(f"not valid {form}: {fault[:300]}; {cure}") from None


def _parse_json(text: str) -> Any:
    if re.fullmatch(r"(?:\{.*\}\n){2,}+\s*", text + "\n"):  # An object to a line.
        text = "[" + text.strip().replace("\n", ",\n") + "]"
    return json.loads(text, object_pairs_hook=_object)


def _parse_toml(text: str) -> Any:
    # tomllib needs memory that grows as the square of the parts in a key such as a.b.c.
    bare = re.sub(r"""'.*?'|"(?:[^"\\]|\\.)*+"?|#.*""", "", text)
    parts = 1 + max(key.count(".") for key in re.split(r"[=,\n]", bare))
    limits.KEY_PARTS.check(parts, "this TOML", "flatten it")
    return tomllib.loads(text)


def _parse_yaml(text: str) -> Any:
    """The values in YAML, built from its nodes, since PyYAML would read 0_22 as 18 and 010 as 8."""
    import yaml

    length = 0  # So far, with each alias counted as a copy of what it names.

    def value(node: Any) -> Any:
        nonlocal length
        length += len(node.value) or 1
        limits.ALIASED_CHARACTERS.check(length - 2 * len(text), "this YAML", "use fewer aliases")
        if not node.tag.startswith("tag:yaml.org"):
            raise yaml.YAMLError(f"it has the unknown tag {node.tag}")
        if node.id == "scalar" and re.fullmatch(r"-?(?:\d+|\d*\.\d+(?:e[-+]\d+)?)", node.value):
            return float(node.value) if "." in node.value else int(node.value)
        if node.id == "scalar":
            return None if node.value.lower() in ("", "~", "null") else node.value
        if node.id == "sequence":
            return [value(item) for item in node.value]
        members = _object([(key.value, value(item)) for key, item in node.value])
        merged = members.pop("<<", [])  # This key merges in other maps, of which the first wins.
        return dict(ChainMap(members, *(merged if isinstance(merged, list) else [merged])))

    root = yaml.compose(text.expandtabs(2), yaml.BaseLoader)  # YAML may not be indented with tabs.
    if isinstance(root, yaml.ScalarNode):
        raise yaml.YAMLError("it has no keys and no list")
    return value(root) if root else {}


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """The members as a dict. The parsers would keep only the last of a repeated key."""
    if len(unique := dict(members)) < len(members):
        [(key, _)] = Counter(key for key, _ in members).most_common(1)
        raise BoardError(f"key {show(key)} is given twice in one object; keep one")
    return unique


def read_document(document: Any, draft: Draft, path: str = "") -> None:
    """Record a board, which is either its jumps alone or an object of fields."""
    match document:
        case {"columns": list(names), "data": list(rows), **rest} if rest.keys() <= {"index"}:
            # As pandas writes with orient="split".
            rows = [listed(row, name="a row of data", error=BoardError) for row in rows]
            document = [{str(at): x for at, x in zip_longest(names, row)} for row in rows]
    fields = document if isinstance(document, dict) else {}
    nested = {key: value for key, value in fields.items() if isinstance(value, list | dict)}
    # Under a key such as "rules", a start and a finish are settings, and not a jump.
    is_one_jump = not (path or nested) and _header(tuple(fields))
    if is_one_jump or not isinstance(document, dict):
        draft.is_board = True
        _read_jumps(path, document, None, draft)
        return
    columns = {}
    if header := _header(tuple(nested)):  # An array for each end, among other fields.
        columns = {key: nested[key] for at, key in header.names.items() if at in header.known}
        _read_jumps(path, columns, None, draft)
    has_squares = any(map(is_numeric, fields))
    for key, value in fields.items():
        if draft.ignores(key) or key in columns:
            continue
        is_empty_list = value is None and not (is_numeric(key) or plain(key) in _SINGLE_VALUES)
        if is_empty_list and has_squares:
            raise BoardError(f"{key} is empty, and jumps stand beside it; indent them under it")
        _read_key(path, key, value, draft)


@lru_cache(maxsize=16)
def _header(keys: tuple[str, ...]) -> Header | None:
    """An object's keys as column names, if they name the squares of a jump."""
    header = Header(dict(enumerate(keys, 1)))  # Only a table has an index in column 0.
    return header if header.pairs else None


def _read_key(path: str, key: str, value: Any, draft: Draft) -> None:
    """Record one key of an object: a square, a list of jumps, a group of fields, or a setting."""
    name, is_nested = plain(key), isinstance(value, list | dict)
    inner = f"{path}.{repr(key[:100])[1:-1]}".removeprefix(".")
    is_dimensions = isinstance(value, list) and len(value) == 2 and all(map(is_numeric, value))
    if is_numeric(key):
        _read_jumps(path, {key: value}, None, draft)
    elif name in _LISTS or (name in _LISTS_OR_SIZES and is_nested and not is_dimensions):
        draft.is_board = True
        _read_jumps(inner, [] if value is None else value, KINDS.get(name), draft)
    elif name in _WRAPPERS and is_nested and not is_dimensions:
        read_document(value, draft, inner)
    elif name in PLAYERS:
        _check_players(inner, value, draft)
    elif name == "title" and RULE_IN_TITLE.search(str(value)):
        draft.refuse(f"key {inner!r}", str(value))
    elif name in ("format", "version") and value in (1, "1", "1.0"):
        pass  # A later version is refused, since it may mean something else by the same keys.
    elif name not in HARMLESS:
        with located(f"key '{inner}'"):
            if not draft.take_setting(name, value) and value not in _EMPTY:
                _check_holds_no_jumps(value)
                draft.refuse(f"key in '{path}'" if path else "key", key)


def _check_holds_no_jumps(value: Any) -> None:
    """Refuse at once an unknown key that may hold jumps, since ignoring it would be no cure."""
    is_nested = isinstance(value, list | dict)
    if (is_nested and len(re.findall(r"\d+", str(value))) > 1) or listed_jumps(str(value)):
        raise BoardError(
            "this unknown key may hold jumps, or a list of boards; keep one board to a file, with "
            "its jumps directly under 'ladders', 'snakes' or 'jumps', and delete anything else"
        )


def _check_players(path: str, players: Any, draft: Draft) -> None:
    """Refuse whatever is said of the players beyond who they are, such as where they start."""
    if isinstance(players, list):
        if any(map(is_numeric, players)):  # They may be squares.
            draft.refuse("key", path.rpartition(".")[2])
        for player in players:
            _check_players(path, player, draft)
    elif isinstance(players, dict):
        for key, value in players.items():
            if isinstance(value, dict):
                _check_players(path, value, draft)
            elif plain(key) not in _ABOUT_PLAYERS and value not in _EMPTY:
                # To ignore a player's "start" must not be to ignore the board's.
                name = f"players.{key}" if plain(key) in SETTINGS else key
                draft.refuse(f"key in '{path}'", name)


def _read_jumps(path: str, jumps: Any, kind: str | None, draft: Draft) -> None:
    """Record the jumps and special squares in a map, a list, columns or text."""
    if isinstance(jumps, dict) and _header(tuple(jumps)):
        jumps = _records(path, jumps)
    if isinstance(jumps, dict):
        for key, value in jumps.items():
            with located(place := f"{path}[{show(key)}]" if path else f"key {show(key)}"):
                _read_entry(place, key, value, kind, draft)
    elif isinstance(jumps, list | str):
        for count, item in enumerate([jumps] if isinstance(jumps, str) else jumps):
            with located(place := f"{path or 'item '}[{count}]"):
                _read_item(place, item, kind, draft)
    else:
        raise BoardError(f"{path} is {show(jumps)}; give a map, or a list of pairs or objects")


def _records(path: str, columns: dict[str, Any]) -> list[dict[str, Any]]:
    """An object for each row, from a list or map for each column, as R and pandas write them."""
    if not any(isinstance(column, list | dict) for column in columns.values()):
        return [columns]
    records: dict[str, dict[str, Any]] = {}
    for name, column in columns.items():
        if not isinstance(column, list | dict):
            raise BoardError(f"{path} has the single value {show(name)} among columns; move it")
        for row, value in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(str(row), dict.fromkeys(columns))[name] = value
    return list(records.values())


def _read_entry(place: str, key: str, value: Any, kind: str | None, draft: Draft) -> None:
    """Record an entry of a map, whose key is a square or the label of a row."""
    if kind_of(value, SPECIALS):
        read_unnamed(place, [value, key], None, draft)
    elif not isinstance(value, dict):
        draft.add(place, number(key), number(value), kind)
    elif len(value) == 1 and kind_of(next(iter(value)), SPECIALS):
        read_unnamed(place, [*value, key, *value.values()], None, draft)
    else:
        _read_item(place, value if _header(tuple(value)) else {"square": key} | value, kind, draft)


def _read_item(place: str, item: Any, kind: str | None, draft: Draft) -> None:
    """Record an item of a list: a pair, an object, a small map, or text such as ``3-22``."""
    if isinstance(item, list):
        read_unnamed(place, item, kind, draft)
    elif isinstance(item, dict) and (key := _key_that_nests_squares(item)):
        raise BoardError(
            f"the squares are nested under {show(key)}, as in a tile or a list of boards; give one "
            'board\'s jumps, each with its squares side by side, as in {"start": 3, "end": 22}'
        )
    elif isinstance(item, dict) and (header := _header(tuple(item))):
        cells = {at: value for at, value in enumerate(item.values(), 1) if value not in _EMPTY}
        header.read(place, cells, kind, draft)
    elif isinstance(item, dict) and item and all(map(is_numeric, item)):
        for key, value in item.items():
            _read_entry(place, key, value, kind, draft)
    elif isinstance(item, str) and (jumps := listed_jumps(item)):
        for values in jumps:
            read_unnamed(place, values, kind, draft)
    else:
        cure = f'give [3, 22] or {{"start": 3, "end": 22}} ({NO_TILES})'
        raise BoardError(f"{show(item)} is not a ladder or a snake; {cure}")


def _key_that_nests_squares(item: dict[str, Any]) -> str | None:
    """A key such as ``action`` that holds a list or an object, in an item that gives no end."""
    roles = {key: COLUMN_ROLES.get(plain(key)) for key in item}
    if any(role in ("end", "top", "tail") for role in roles.values()):
        return None
    nested = (key for key in item if isinstance(item[key], list | dict) and not is_numeric(key))
    return next((key for key in nested if item[key] and roles[key] != "value"), None)
