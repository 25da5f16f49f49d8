"""What a file has said so far, each thing with its place, and the fields that it adds up to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._util.arguments import show
from ..errors import BoardError, warn
from ..rules.game_rules import as_goal, as_size
from ..rules.house import HouseRules
from ..rules.jumps import as_jumps
from ..rules.special_squares import Special
from .settings import RULES, setting_value

_ASSUMED_SIZE = 100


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
    """A board that is being read."""

    settings: dict[str, Any] = field(default_factory=dict)
    jumps: dict[int, Jump] = field(default_factory=dict)
    squares: dict[int, Special] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    lists_jumps: bool = False  # Whether the file has a place for jumps, if only an empty one.
    # A heading's count, or a lone number: its place, value and kind, and the jumps before it.
    counts: list[tuple[str, int, str | None, int]] = field(default_factory=list)
    _rising: dict[str, tuple[bool, str]] = field(default_factory=dict)

    def state(self, name: str, value: Any) -> None:
        """Record a setting."""
        if name in self.settings:
            raise BoardError(f"{name} is given twice; keep one")
        self.settings[name] = setting_value(name, value)

    def skip(self, place: str, text: str) -> None:
        """Record something that is left out, for the warning."""
        self.skipped.append(f"{place} ({text[:100]!r})")

    def add(self, place: str, start: int, end: int, kind: str | None = None) -> None:
        """Record a jump whose start is known, which must then agree with its kind."""
        way, found = ("up", "ladder") if end > start else ("down", "snake")
        if kind not in (None, found) and start != end:
            cure = f"swap its start and end, or call it a {found}"
            raise BoardError(f"{kind} {show(start)} -> {show(end)} goes {way}; {cure}")
        if other := self.jumps.get(start):
            raise BoardError(f"a jump already starts on square {start}, at {other.place}; keep one")
        self.jumps[start] = Jump(place, found, end)

    def add_between(self, place: str, one: int, other: int, kind: str, group: str = "") -> None:
        """Record a jump that leads the way its kind does. A `group` is all written one way."""
        rising, first = self._rising.setdefault(group, (other > one, place))
        if group and rising != (other > one) and one != other:
            raise BoardError(
                f"{show(one)}, {show(other)} runs the other way from the {group} at {first}, so "
                "it may be a ladder or a snake; name the squares start and end, or give each kind"
            )
        start, end = sorted((one, other), reverse=kind == "snake")
        self.add(place, start, end)

    def finish(self, given: dict[str, Any]) -> dict[str, Any]:
        """The file's fields, checked against any size and goal that the caller has `given`."""
        has_jumps = self.jumps or self.squares or self.lists_jumps
        if not has_jumps and (self.skipped or not self.settings):
            skipped = f", and did not understand {self.skipped[0]}" if self.skipped else ""
            raise BoardError(f"found no ladders or snakes{skipped}; give each as in 'snake 17 4'")
        fields = dict(self.settings)
        rules = {name: fields.pop(name) for name in RULES.values() if name in fields}
        rows, columns = fields.pop("rows", 0), fields.pop("columns", 0)
        if rows and columns and fields.setdefault("size", rows * columns) != rows * columns:
            raise BoardError(f"the size, {fields['size']}, is not {rows} by {columns}; keep one")
        stated = fields | given
        size = as_size(stated["size"]) if "size" in stated else None
        if not size and (rows or columns or fields.get("goal") not in (None, _ASSUMED_SIZE)):
            raise BoardError("a goal, rows or columns alone do not give the size; state that too")
        self._check_counts(size)
        self._check_jumps(size, as_goal(stated.get("goal"), size or _ASSUMED_SIZE))
        jumps = {start: jump.end for start, jump in self.jumps.items()}
        return fields | {
            "ladders": {start: end for start, end in jumps.items() if end > start},
            "snakes": {start: end for start, end in jumps.items() if end < start},
            "squares": self.squares,
            "rules": HouseRules(**rules),
        }

    def _check_counts(self, size: int | None) -> None:
        kinds = [jump.kind for jump in self.jumps.values()]
        stops = [before for *_, before in self.counts[1:]] + [len(kinds)]
        for (place, value, kind, before), stop in zip(self.counts, stops, strict=False):
            found = kinds[before:].count(kind) if kind else stop - before
            if kind and value != found:
                raise BoardError(f"{place}: the count of {kind}s is {found}, not {value}; mend it")
            if not kind and (size is None or value not in (size, found)):
                raise BoardError(
                    f"{place}: the lone number {show(value)} may be a count, the board's size or "
                    f"half a jump; pass size=, and make it that or {found}, the jumps below it"
                )

    def _check_jumps(self, size: int | None, goal: int) -> None:
        """Find the place of any jump that `Board` would refuse, and query an assumed size."""
        highest = max((max(start, jump.end) for start, jump in self.jumps.items()), default=0)
        last = size or _ASSUMED_SIZE
        for start, (place, _, end) in self.jumps.items():
            if size is None and (max(start, end) > last or start == goal == last):
                raise BoardError(
                    f"{place}: jump {show(start)} -> {show(end)} does not fit the assumed size of "
                    f"{last}; pass size= (the jumps reach square {show(highest)})"
                )
            if not (0 < start <= last and 0 <= end <= last and start not in (end, goal)):
                with located(place):
                    as_jumps({start: end}, last, goal=goal)
        if size is None and len(self.jumps) >= 4 and highest <= last // 2:
            assumed = f"the file states no size, so the board has {last} squares"
            warn(f"{assumed}, but its jumps reach only square {highest}; pass size=", UserWarning)
