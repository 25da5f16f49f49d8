"""Nested values in the shapes that people give them: maps, pairs, objects, columns and settings."""

from functools import lru_cache
from itertools import zip_longest
from typing import Any

from .._util.arguments import listed, show
from ..errors import BoardError
from .draft import Draft, located
from .headers import NO_TILES, Header, read_unnamed
from .rows import TWO_SQUARES, listed_jumps
from .settings import NO_BEARING, RULES, setting_named
from .words import KINDS, SPECIALS, is_numeric, kind_of, not_modelled, number, word

_MIXED = {"jump", "jumps", "snakes and ladders", "chutes and ladders", "specials"}
_MIXED |= {"special squares", "squares", "cells", "tiles", "grid"}
_WRAPPERS = {"board", "data", "game", "settings", "config"}


def read_document(document: Any, draft: Draft, path: str = "") -> None:
    """Record a board, which is either its jumps alone or an object of fields."""
    match document:
        case {"columns": list(names), "data": list(rows), **rest} if rest.keys() <= {"index"}:
            # As pandas writes with orient="split".
            document = [{str(at): x for at, x in zip_longest(names, listed(row))} for row in rows]
    fields = document if isinstance(document, dict) else {}
    nested = {key: value for key, value in fields.items() if isinstance(value, list | dict)}
    if fields is not document or (not nested and _header(tuple(fields))):
        _read_jumps(path, document, None, draft)
        return
    columns = {}
    if header := _header(tuple(nested)):  # An array for each end, among other fields.
        columns = {key: nested[key] for at, key in header.names.items() if at in header.known}
        _read_jumps(path, columns, None, draft)
    for key, value in fields.items():
        if key not in columns:
            _read_key(path, key, value, draft)


@lru_cache(maxsize=16)
def _header(keys: tuple[str, ...]) -> Header | None:
    header = Header(dict(enumerate(keys, 1)))  # Only a table has an index in column 0.
    return header if header.pairs else None


def _read_key(path: str, key: str, value: Any, draft: Draft) -> None:
    name, is_nested = word(key), isinstance(value, list | dict)
    inner = f"{path}.{repr(key[:100])[1:-1]}".removeprefix(".")
    if is_numeric(key):
        _read_jumps(path, {key: value}, None, draft)
    elif name in KINDS or (name in _MIXED and (is_nested or not setting_named(name, value))):
        draft.lists_jumps = True
        _read_jumps(inner, [] if value is None else value, KINDS.get(name), draft)
    elif name in _WRAPPERS and is_nested:
        read_document(value, draft, inner)
    elif name not in NO_BEARING:
        with located(place := f"key '{inner}'"):
            if not _read_setting(key, value, draft):
                draft.skip(place, str(value))


def _read_setting(key: str, value: Any, draft: Draft) -> bool:
    """Whether the key was understood. One that may hold squares or a kind is refused if not."""
    if setting := setting_named(name := word(key), value):
        draft.state(setting, value)
    elif name in ("rules", "house rules") and isinstance(value, dict):
        for rule in value:
            if not _read_setting(rule, value[rule], draft):
                raise not_modelled(rule, f"delete it, or use one of {', '.join(RULES.values())}")
    elif name in ("format", "version"):
        if value not in (1, "1", "1.0"):
            raise BoardError(f"{show(value)} is unknown; upgrade snakesladders, or delete the key")
    elif isinstance(value, list | dict) or kind_of(value) or TWO_SQUARES.search(str(value)):
        raise not_modelled(key, "delete it, or rename it as jumps, squares, die, rules or notes")
    else:
        return False
    return True


def _read_jumps(path: str, jumps: Any, kind: str | None, draft: Draft) -> None:
    if isinstance(jumps, dict) and _header(tuple(jumps)):
        jumps = _records(path, jumps)
    if isinstance(jumps, dict):
        for key, value in jumps.items():
            with located(place := f"{path}[{show(key)}]" if path else f"key {show(key)}"):
                _read_entry(place, key, value, kind, draft)
    elif isinstance(jumps, list | str):
        for count, item in enumerate(listed(jumps)):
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
    if isinstance(item, list):
        read_unnamed(place, item, kind, draft)
    elif isinstance(item, dict) and (header := _header(tuple(item))):
        cells = {at: value for at, value in enumerate(item.values(), 1) if value not in (None, "")}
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
