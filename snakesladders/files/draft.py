"""What a file has said so far, and where. At the end it becomes the arguments of a `Board`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._util.arguments import listed, show
from ..errors import BoardError
from ..rules.game_rules import USUAL_SIZE, as_goal, as_size, doubt_about_usual_size
from ..rules.house import HOUSE_RULES, HouseRules
from ..rules.jumps import as_jumps
from ..rules.special_squares import Special, Specials
from .vocabulary import (
    SETTINGS,
    SPECIALS,
    hint_for,
    number,
    parsed,
    plain,
    setting_value,
    special,
)

_LONGEST_NAME = 100  # A longer line is quoted, and matched with ignore=, by its beginning.
_MOST_LISTED = 50  # Unknown names in one message.


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any fault found inside."""
    try:
        yield
    except BoardError as error:
        raise type(error)(f"{place}: {error}") from None


class Jump(NamedTuple):
    """A ladder or a snake, and where the file has it."""

    place: str
    kind: str
    end: int


@dataclass
class Draft:
    """A board that is being read, with the caller's `keywords` and the names to `ignore`."""

    keywords: dict[str, Any]
    ignore: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    jumps: dict[int, Jump] = field(default_factory=dict)
    squares: dict[int, Special] = field(default_factory=dict)
    counts: dict[tuple[str, str], int] = field(default_factory=dict)  # By heading's place and kind.
    is_board: bool = False  # Whether the file has a setting, a header or a list of jumps.
    empty_rows: list[str] = field(default_factory=list)  # The places of numbered rows with no jump.
    _unknown: dict[str, str] = field(default_factory=dict)  # Each name, as a message lists it.
    # For each group of `add_between`: whether its first jump is written rising, and its place.
    _first_in_group: dict[str, tuple[bool, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._ignored = {plain(name[:_LONGEST_NAME]) for name in self.ignore}
        if isinstance(rules := self.keywords.get("rules"), HouseRules):
            self.keywords = rules.in_use | self.keywords

    def ignores(self, name: str) -> bool:
        """Whether the caller has asked to skip this key, column or line."""
        return bool(self._ignored) and plain(name[:_LONGEST_NAME]) in self._ignored

    def refuse(self, place: str, name: str, hint: str = "") -> None:
        """Record an unknown name that holds no jumps. `check_all_known` refuses them together."""
        name = name[:_LONGEST_NAME]
        if not (self.ignores(name) or name in self._unknown) and len(self._unknown) < _MOST_LISTED:
            self._unknown[name] = f"{place}: {name!r}{hint or hint_for(name)}"

    def take_setting(self, name: str, value: Any) -> bool:
        """Record a setting, or a list such as ``safe: 8, 14``. False if `name` is neither."""
        if (kind := SPECIALS.get(name)) in ("safe", "prison"):
            for square in listed(parsed(value), name=name, error=BoardError):
                self.add_special(number(square), str(kind), [])
            return True
        if not (setting := SETTINGS.get(name)):
            return False
        self.is_board = True
        keyword = "size" if setting in ("rows", "columns") else setting
        if keyword not in self.keywords:
            if setting in self.settings:
                raise BoardError(f"{setting} is given twice; keep one")
            self.settings[setting] = setting_value(name, value)
        return True

    def add_special(self, square: int, kind: str, values: list[Any]) -> None:
        """Record a special square."""
        if square in self.squares:
            raise BoardError(f"square {square} already holds {self.squares[square]}; keep one")
        self.squares[square] = special(kind, values)

    def add(self, place: str, start: int, end: int, kind: str | None = None) -> None:
        """Record a jump whose start is known. Its direction must agree with any `kind`."""
        way, found = ("up", "ladder") if end > start else ("down", "snake")
        if kind not in (None, found) and start != end:
            cure = f"swap its start and end, or call it a {found}"
            raise BoardError(f"{kind} {show(start)} -> {show(end)} goes {way}; {cure}")
        if other := self.jumps.get(start):
            raise BoardError(f"a jump already starts on square {start}, at {other.place}; keep one")
        self.jumps[start] = Jump(place, found, end)

    def add_between(self, place: str, one: int, other: int, kind: str, group: str = "") -> None:
        """Record a jump between two squares: upwards for a ladder, and downwards for a snake.

        All the jumps of one `group` must have their squares in the same order, because one that
        differs may really be of the other kind.
        """
        rising, first = self._first_in_group.setdefault(group, (other > one, place))
        if group and rising != (other > one) and one != other:
            raise BoardError(
                f"{show(one)}, {show(other)} runs the other way from the {group} at {first}, so "
                "it may be a ladder or a snake; name the squares start and end, or give each kind"
            )
        start, end = sorted((one, other), reverse=kind == "snake")
        self.add(place, start, end)

    def last_kind(self) -> str | None:
        """The kind of the jump that was recorded last, if there is one."""
        return next((jump.kind for jump in reversed(self.jumps.values())), None)

    def finish(self) -> dict[str, Any]:
        """The fields that the file states, once they have passed every check."""
        self.check_all_known()
        if self.ignore and self._is_bare():
            raise BoardError(
                f"without {show(self.ignore)} there are no ladders or snakes; do not ignore what "
                "holds them, but give each as in 'snake 17 4', or under 'ladders' and 'snakes'"
            )
        if not (self.jumps or self.squares or self.is_board):
            raise BoardError("found no ladders or snakes; give each as in 'snake 17 4'")
        stated = self.settings | self.keywords
        rules = {name: stated[name] for name in HOUSE_RULES if name in stated}
        fields = {name: value for name, value in self.settings.items() if name not in rules}
        size = self._stated_size(fields.pop("rows", 0), fields.pop("columns", 0))
        self._check_counts()
        size = size or self._usual_size(stated.get("goal"))
        self._check_jumps(size, as_goal(stated.get("goal"), size))
        jumps = {start: jump.end for start, jump in self.jumps.items()}
        return fields | {
            "size": size,
            "ladders": {start: end for start, end in jumps.items() if end > start},
            "snakes": {start: end for start, end in jumps.items() if end < start},
            "squares": self.squares,
            "rules": HouseRules(**rules),
        }

    def check_all_known(self) -> None:
        """Refuse, in one message, everything unknown that has been found so far."""
        if not self._unknown:
            return
        names = [*self.ignore, *self._unknown]
        offer = f". To read the board without what is listed, pass ignore={names}"
        raise BoardError(
            f"{'; '.join(self._unknown.values())}: not understood, and may change the game. Write "
            "a setting as in 'size: 64', 'die: 2d6' or 'overshoot: exact', and a jump as in "
            f"'snake 17 4'{'' if self._is_bare() else offer}"
        )

    def _is_bare(self) -> bool:
        """Whether neither the file nor the caller has put anything on the board."""
        given = self.keywords.keys() & {"jumps", "ladders", "snakes", "squares"}
        return not (self.jumps or self.squares or given)

    def _stated_size(self, rows: int, columns: int) -> int | None:
        """The size that the caller or the file gives, if either does."""
        size = (self.settings | self.keywords).get("size")
        if rows and columns:
            if size not in (None, rows * columns):
                raise BoardError(f"the size, {size}, is not {rows} by {columns}; keep one")
            return as_size(rows * columns)
        if size is None and (rows or columns):
            raise BoardError("rows or columns alone do not give the size; pass size=")
        return None if size is None else as_size(size)

    def _usual_size(self, goal: Any) -> int:
        """100, if the highest square that the file names is in the top row of such a board."""
        jumps = {start: jump.end for start, jump in self.jumps.items()}
        if doubt := doubt_about_usual_size(jumps, Specials(self.squares), goal):
            raise BoardError(
                f"the file states no size, and {doubt}; pass size=, or add a line such as "
                "'size: 100'"
            )
        return USUAL_SIZE

    def _check_counts(self) -> None:
        found = Counter(jump.kind for jump in self.jumps.values())
        for (place, kind), count in self.counts.items():
            if count != found[kind]:
                raise BoardError(f"{place}: the count of {kind}s is {found[kind]}, not {count}")

    def _check_jumps(self, size: int, goal: int) -> None:
        """Raise what `Board` would raise about a faulty jump, but with its place in the file."""
        for start, (place, _, end) in self.jumps.items():
            if not (0 < start <= size and 0 <= end <= size and start not in (end, goal)):
                with located(place):
                    as_jumps({start: end}, size, goal=goal)
