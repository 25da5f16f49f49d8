"""What the words and values in a board file mean: names, numbers, settings and special squares."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from .._util.arguments import YES_OR_NO, is_whole, show
from ..errors import BoardError
from ..rules.choice import Choice, as_strategy
from ..rules.die import Die, as_die
from ..rules.game_rules import as_size
from ..rules.house import HOUSE_RULES
from ..rules.overshoot import BUILT_IN_MOVES, as_overshoot_rule
from ..rules.special_squares import Chance, Hold, MissTurn, Prison, RollAgain, Safe, Shield, Special

# Words that are dropped from a longer name, so that "the start square" means "start".
_FILLER = {"the", "my", "square", "position"}
# Brackets that add nothing, as in "Snake(s)" or "Snakes (head to tail)". "(optional)" would.
_ASIDE = r"\((?i:(?:s|from|to|up|down|start|end|head|tail|top|bottom|foot|square)\b[ ,/-]*)+\)"


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """Lower case, without punctuation, asides or filler: ``Start_Square`` gives ``start``.

    Every word below is written in this form.
    """
    spaced = re.sub(rf"{_ASIDE}|(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", text))
    parts = re.findall(r"[^\W_]+", spaced.lower())
    return " ".join([part for part in parts if part not in _FILLER] or parts)


def _words(text: str) -> set[str]:
    return set(text.split(", "))


def _synonyms(**meanings: str) -> dict[str, str]:
    """The meaning of each phrase, from the phrases for each meaning."""
    return {phrase: name for name, phrases in meanings.items() for phrase in _words(phrases)}


KINDS = _synonyms(ladder="ladder, ladders", snake="snake, snakes, chute, chutes, slide, slides")
JUMP_LABELS = KINDS | {"l": "ladder", "s": "snake"}
SPECIALS = {name: name for name in ("shield", "hold", "chance", "choice")} | _synonyms(
    hold_until="hold until",
    miss_turn="miss turn, miss a turn, miss a go, skip turn, skip a turn, lose turn, lose a turn",
    roll_again="roll again, throw again, go again, extra roll, extra turn",
    safe="safe, safe squares, safe spot, safe spots, safe zone, safe zones",
    prison="prison, prisons, prison squares, jail, gaol",
)
BOTH_KINDS = _words("jump, jumps, snakes and ladders, chutes and ladders")

RULES = {plain(name): name for name in HOUSE_RULES} | _synonyms(
    roll_again_on="roll again on a",
    capture="captures, capturing",
    swap="swaps, swapping, swap places",
    bump="bumps, bumping, bump back, knock back",
    block="blocks, blocking",
)
DIE_FACES = _words("faces, die faces, dice faces")
DIE_WEIGHTS = _words("die weights, dice weights")
SETTINGS = (
    RULES
    | {name: name for name in ("start", "goal", "overshoot", "move", "strategy")}
    | dict.fromkeys(DIE_FACES | DIE_WEIGHTS, "die")
    | _synonyms(
        size="size, board size, board, grid, dimensions, squares, number of squares, last, "
        "cells, tiles",
        die="die, dice, sides, die sides, dice sides",
        rows="rows, board rows, num rows",
        columns="columns, cols, board columns, board cols, num columns, num cols",
    )
)

NOTES = _words(
    "note, notes, comment, comments, remark, remarks, description, title, name, label, id, "
    "color, colour, author, date, year, created, exported, url, schema"
)
"""Columns and keys that describe a board or a jump, and do not affect play."""
PLAYERS = _words("players, player, player names, player count, num players, number of players")
HARMLESS = NOTES | PLAYERS | _words("seed, runs, games, simulations, iterations")
HARMLESS |= _words("ages, class, teacher, school, made by, generated, printed, updated")
"""Settings that cannot change the game."""

_ROW_LABELS = _words("index, unnamed 0, no, nr, number, row, jump")
COLUMN_ROLES = dict.fromkeys(NOTES | _ROW_LABELS, "note") | _synonyms(
    start="start, starts, from, begin, source, origin, square, start at, starts at, land on",
    end="end, ends, to, finish, destination, dest, target, end at, ends at, go to, "
    "goes to, leads to",
    bottom="bottom, bottoms, foot, feet, base, bases",
    top="top, tops",
    head="head, heads, mouth, mouths",
    tail="tail, tails",
    kind="kind, type, jump kind, jump type, snake or ladder, ladder or snake, snake ladder, "
    "ladder snake, special, effect",
    value="value, turns, until, options, weights",
)
TOTALS = _words("total, totals, grand total, sum, mean, average")
"""Labels of a spreadsheet's last row, whose two numbers would otherwise read as a jump."""

# An error suggests a setting for these names. They are not synonyms, since their values differ.
_NEAR_MISSES = _synonyms(
    overshoot="exact, exact finish, exact roll, exact win, bounce, bounce back, finish, win rule",
    die="dice count, num dice, number of dice, spinner",
    start="start pos",
)
_KNOWN_NAMES = SETTINGS | _NEAR_MISSES | {name: name for name in ("ladders", "snakes", "jumps")}
_LEAST_LIKENESS = 0.7  # By difflib's measure. A letter or two may differ in a short word.

RULE_IN_TITLE = re.compile(
    r"""\b(?:
        \d+ [\s-]* (?:squares?|cells|tiles|spaces) | \d+ \s* (?:[x\xd7]|by) \s* \d+
      | \d*d\d+ | (?:two|three|2|3) \s dice | sided \s (?:die|dice)
      | exact \s (?:roll|throw|finish) | land \s exactly
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
"""The phrases that state a size, a die or a finish. A title with none of them is passed over."""

UNCOMPUTED = "the formula in "  # With a cell's name, this stands for a formula that has no result.

_NUMERIC = re.compile(rf"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?|#N/A|#[A-Z/0]+[!?]|{UNCOMPUTED}\w+")
_DECIMAL = re.compile(r"-?\d{1,18}(?:[.,]\d{0,30})?(?:[eE][+-]?0?\d)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:[.,]\d{3})+")
# "9x7", "9 by 7" or "9,7", but not "1 200" or "30,0", each of which is one number.
_DIMENSIONS = re.compile(r"(\d{1,4})(?:\s*(?:[xX\xd7*]|by)\s*|[\s,]+(?!\d{3}|0))(\d{1,4})")
SWITCHES = YES_OR_NO | {"on": True, "off": False}
WITHOUT_VALUES: dict[str, type[RollAgain | Shield | Safe | Prison]] = {
    "roll_again": RollAgain,
    "shield": Shield,
    "safe": Safe,
    "prison": Prison,
}


def kind_of(value: Any, among: dict[str, str] = KINDS) -> str | None:
    """The kind of jump or special square that `value` names, if any."""
    return among.get(plain(value)) if isinstance(value, str) and not value.isdecimal() else None


def only_kind_in(text: str) -> str | None:
    """The kind of jump that `text` mentions, unless it mentions both or neither."""
    kinds = {KINDS[word] for word in plain(text).split() if word in KINDS}
    return kinds.pop() if len(kinds) == 1 else None


def hint_for(unknown: str) -> str:
    """What to say, in brackets, after a name that was not understood. It may be nothing."""
    if plain(unknown) in SETTINGS:
        return " (which has no value)"
    close = get_close_matches(plain(unknown), _KNOWN_NAMES, n=1, cutoff=_LEAST_LIKENESS)
    return f" (did you mean {_KNOWN_NAMES[close[0]]}?)" if close else ""


def is_numeric(value: Any) -> bool:
    """Whether `value` is meant as a number, even a faulty one such as ``8.5`` or ``#REF!``."""
    if isinstance(value, str):
        return value.isdecimal() or bool(_NUMERIC.fullmatch(value.strip()))
    return type(value) in (int, float)


def number(value: Any) -> int:
    """The whole number that `value` is or spells, such as ``38``, ``38.0`` or ``1e+05``."""
    text = value.strip() if isinstance(value, str) else ""
    if (text.isdecimal() and len(text) < 19) or is_whole(value):
        return int(value)
    if text.startswith(UNCOMPUTED):
        raise BoardError(f"{text} has no saved result; recalculate the workbook, and save it")
    if text.startswith("+"):
        raise BoardError(f"{show(text)} may be a square or a step; write the square, with no sign")
    if _GROUPED.fullmatch(text):
        raise BoardError(f"{show(text)} may have thousands or decimals; write digits alone")
    if _DECIMAL.fullmatch(text) and is_whole(exact := Decimal(text.replace(",", "."))):
        return int(exact)
    raise BoardError(f"{show(value)} is not a whole number; write one in digits, such as 38")


def parsed(value: Any) -> Any:
    """Text as the switch, number, list (``5,6``) or weights (``1:2 6:1``) that it spells."""
    if not isinstance(value, str):
        return value
    # The comma in 1,000 is kept, so that `number` refuses it.
    parts = re.split(r"(?:[\s;|]|,(?!0\d\d)|\b(?:and|or)\b)+", value.strip(" []()"))
    if all(map(is_numeric, parts)):
        if len(parts) == 1:
            return number(parts[0])
        return [float(part) if re.fullmatch(r"0\.\d+", part) else number(part) for part in parts]
    weights = dict(re.findall(r"(?<![\d.])(-?\d+):(\d{1,99})(?=[\s,;|]|$)", value))
    if len(weights) == len(parts):
        return {key: int(weight) for key, weight in weights.items()}
    return SWITCHES.get(value.lower(), value)


def setting_value(name: str, value: Any) -> Any:
    """A setting's value as `Board` or `HouseRules` takes it. `name` is a key of `SETTINGS`."""
    match SETTINGS[name]:
        case "size" if dimensions := _DIMENSIONS.fullmatch(str(value).strip("[]")):
            return as_size(int(dimensions[1]) * int(dimensions[2]))
        case "size" if name in ("board", "grid", "dimensions"):
            raise BoardError(f"{show(value)} may be the size or one side; write size: 64, or 8x8")
        case "size" | "rows" | "columns":
            return as_size(number(value.removesuffix(" squares") if type(value) is str else value))
        case "die":
            return _die(parsed(value), name)
        case "overshoot":
            return as_overshoot_rule(value)
        case "strategy":
            return as_strategy(value)
        case "move":
            return built_in_move(value)
        case "start" | "shields":
            return number(value)
        case "goal":
            return None if value is None else number(value)
        case "roll_again_after" if not isinstance(value, dict):
            return _kinds(parsed(value))
        case "roll_again_on" | "enter_on" if parsed(value) is True:
            raise BoardError(f"{show(value)} is not a face of the die; write '{name}: 6'")
        case "streak_penalty":
            return kind_of(value, SPECIALS) or parsed(value)
    return parsed(value)


def built_in_move(name: Any) -> Any:
    """The function that a file's ``move`` names, or None."""
    if name not in (None, *BUILT_IN_MOVES):
        raise BoardError(f"unknown move {show(name)}; a file can name only {[*BUILT_IN_MOVES]}")
    return BUILT_IN_MOVES.get(name)


def special(kind: str, values: list[Any]) -> Special:
    """The special square of this kind, with the turns, faces or squares that follow it."""
    value: Any = parsed(values[0]) if len(values) == 1 else list(map(parsed, values))
    match kind, value:
        case _, [] | True if kind in WITHOUT_VALUES:
            return WITHOUT_VALUES[kind]()
        case "miss_turn", _ if len(values) < 2:
            return MissTurn(*map(number, values))
        case "hold", int() | float():
            raise BoardError(
                f"hold {value} may give a face or a number of turns; call the square 'hold until' "
                "for a face, or 'miss a turn' for turns"
            )
        case "hold" | "hold_until", faces:
            return Hold(until=faces) if values else Hold()
        case "chance", dict(weights):
            return Chance(_weights(weights))
        case "chance" | "choice", [_, _, *_] as ends:
            return Chance(Counter(map(number, ends))) if kind == "chance" else Choice(ends)
    cure = "give two squares or more" if kind in ("chance", "choice") else "give fewer values"
    raise BoardError(f"a {kind} square cannot take {show(values)}; {cure}")


def _die(value: Any, name: str = "die") -> Any:
    """The die that a setting gives. Its `name` may say whether a list holds faces or weights."""
    match value:
        case int() | float() if name == "dice":
            raise BoardError(
                f"dice: {show(value)} may count the dice or their sides; write die: 2d6, or die: 6"
            )
        case list() if name in DIE_FACES:
            return Die(map(number, value))
        case list() if name in DIE_WEIGHTS:
            return Die.weighted(value)
        case list() if all(is_whole(each) or isinstance(each, str) for each in value):
            raise BoardError(
                f"the die {show(value)} may list faces or weights; call it die_faces for what is "
                "printed on the faces, or die_weights. Two dice are 2d6"
            )
        case _ if name in DIE_WEIGHTS and not isinstance(value, dict):
            raise BoardError(f"the die's weights are {show(value)}; give one for each face")
        case {"faces": list(faces)} if value.keys() <= {"faces", "weights"}:
            return Die(map(number, faces), value.get("weights"))
        case {"weights": list(weights)} if len(value) == 1:
            return Die.weighted(weights)
        case {"sides": sides} if value.keys() <= {"sides", "count"}:
            return Die.fair(sides, count=value.get("count", 1))
        case {"choice": dict(dice)} if len(value) == 1:
            return Choice({option: _die(parsed(die)) for option, die in dice.items()})
        case dict() if len(value) == 1 and all(map(is_numeric, value)) and 1 not in value.values():
            raise BoardError(
                f"the die {show(value)} has one face, but may mean a range; write die: 6 for six "
                "sides, or list every face with its weight"
            )
        case dict() if all(map(is_numeric, value)):
            return (Die.weighted if name in DIE_WEIGHTS else as_die)(_weights(value))
        case dict():
            forms = '6, "2d6", {"faces": [1, 1, 2]}, {"1": weight, ...} or {"choice": {name: die}}'
            raise BoardError(f"the die {show(value)} has no single reading; give {forms}")
    return as_die(value)


def _weights(given: dict[str, Any]) -> dict[int, Any]:
    """Weights by face or by square, from a map whose keys are text."""
    if len(weights := {number(key): weight for key, weight in given.items()}) < len(given):
        raise BoardError(f"the numbers {show(list(given))} repeat; give each once")
    return weights


def _kinds(value: Any) -> list[str]:
    """The kinds of jump in ``ladders and chutes``, or in a list. Other words stay as they are."""
    words = plain(str(value or "")).split()
    return [kind_of(word) or word for word in words if word not in ("a", "and", "or", "none")]
