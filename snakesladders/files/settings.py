"""The values of settings and special squares, whether a table or a document states them."""

import re
from collections import Counter
from typing import Any

from .._util.arguments import show
from ..errors import BoardError
from ..rules.choice import Choice, as_strategy
from ..rules.die import Die, as_die
from ..rules.game_rules import as_size
from ..rules.house import HouseRules
from ..rules.overshoot import as_overshoot_rule
from ..rules.special_squares import Chance, Hold, MissTurn, RollAgain, Shield, Special
from .words import NOTES, is_numeric, number, synonyms, word

RULES = {word(name): name for name in HouseRules.__dataclass_fields__}
SETTINGS = RULES | {name: name for name in ("start", "goal", "overshoot", "strategy")}
SETTINGS |= synonyms(
    size="size, board size, squares, number of squares, last, cells, tiles",
    rows="rows, board rows, num rows",
    columns="columns, cols, board columns, board cols, num columns, num cols",
    die="die, sides, die sides, dice sides, faces, die faces, dice faces",
)
NO_BEARING = NOTES - {"jump"} | {"players", "player", "player names", "player count", "seed"}
NO_BEARING |= {"num players", "number of players", "runs", "games", "simulations", "iterations"}

# In "1 200" and "30,0" the mark belongs to one number.
_DIMENSIONS = re.compile(r"(\d{1,4})(?:\s*(?:[xX\xd7*]|by)\s*|[\s,]+(?!\d{3}|0))(\d{1,4})")
_SWITCHES = {"yes": True, "true": True, "no": False, "false": False}


def setting_named(name: str, value: Any) -> str | None:
    """The setting that `name` stands for. ``dice: 2`` and ``board: 10`` have two readings."""
    if name in ("board", "grid", "dimensions") and _DIMENSIONS.fullmatch(str(value)):
        return "size"
    return "die" if name == "dice" and not is_numeric(value) else SETTINGS.get(name)


def setting_value(name: str, value: Any) -> Any:
    """The value as `Board` or `HouseRules` takes it."""
    if name == "size" and (dimensions := _DIMENSIONS.fullmatch(str(value).strip("[]"))):
        return as_size(int(dimensions[1]) * int(dimensions[2]))
    if name in ("size", "rows", "columns"):
        return as_size(number(value))
    check: Any = {"die": _die, "overshoot": as_overshoot_rule, "strategy": as_strategy}.get(name)
    return check(_parsed(value)) if check else _parsed(value)


def special(kind: str, values: list[Any]) -> Special:
    """The special square of this kind, with the turns, faces or squares that follow it."""
    value: Any = _parsed(values[0]) if len(values) == 1 else list(map(_parsed, values))
    match kind, value:
        case "roll_again" | "shield", [] | True:
            return RollAgain() if kind == "roll_again" else Shield()
        case "miss_turn", turns:
            return MissTurn(turns) if values else MissTurn()
        case "hold", faces:
            return Hold(faces) if values else Hold()
        case "chance", dict(weights):
            return Chance(_weights(weights))
        case "chance" | "choice", [_, _, *_] as ends:
            return Chance(Counter(map(number, ends))) if kind == "chance" else Choice(ends)
    cure = "give two squares or more" if kind in ("chance", "choice") else "give only its square"
    raise BoardError(f"a {kind} square cannot take {show(values)}; {cure}")


def _parsed(value: Any) -> Any:
    """Text as the number, list (``1 6``), weights (``1:2 6:1``) or switch that it spells."""
    if not isinstance(value, str) or is_numeric(value):
        return number(value) if is_numeric(value) else value
    parts = re.split(r"[\s,;|]+", value.strip())
    if all(map(is_numeric, parts)):
        return list(map(number, parts))
    weights = dict(re.findall(r"(?<![\d.])(-?\d+):(\d{1,99})(?=[\s,;|]|$)", value))
    if len(weights) == len(parts):
        return {key: int(weight) for key, weight in weights.items()}
    return _SWITCHES.get(value.lower(), value)


def _die(value: Any) -> Any:
    match value:
        case str() if found := re.fullmatch(r"(\d{0,9})[dD](\d{1,9})", value):
            return Die.fair(int(found[2]), int(found[1] or 1))
        case {"sides": sides} if value.keys() <= {"sides", "count"}:
            return Die.fair(sides, value.get("count", 1))
        case {"choice": dict(dice)} if len(value) == 1:
            return Choice({name: _die(_parsed(die)) for name, die in dice.items()})
        case dict() if all(map(is_numeric, value)):
            return Die.weighted(_weights(value))
        case dict() | list():  # [6, 2] may be faces, weights, two dice, or sides and a count.
            forms = '6, "2d6", {"1": weight, ...} or {"choice": {"name": die, ...}}'
            raise BoardError(f"the die {show(value)} has no single reading; give {forms}")
    return as_die(value)


def _weights(given: dict[str, Any]) -> dict[int, Any]:
    if len(weights := {number(key): weight for key, weight in given.items()}) < len(given):
        raise BoardError(f"the numbers {show(list(given))} repeat; give each once")
    return weights
