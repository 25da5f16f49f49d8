"""What a file has said so far, each thing with its place, and the fields that it adds up to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._util.arguments import show
from ..errors import BoardError, warn
from ..rules.die import as_die
from ..rules.game_rules import as_size
from ..rules.jumps import as_jumps
from ..rules.overshoot import as_overshoot_rule
from .words import is_numeric, number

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
    start: int
    end: int


class Mention(NamedTuple):
    """A number that may be the board's size."""

    place: str
    value: int


@dataclass
class Draft:
    """A board in the reading."""

    fields: dict[str, Any] = field(default_factory=dict)
    jumps: list[Jump] = field(default_factory=list)
    lists_jumps: bool = False
    """Whether the file has a place for jumps, if only an empty one."""
    sizes_in_prose: list[Mention] = field(default_factory=list)
    lone_numbers: list[tuple[Mention, int]] = field(default_factory=list)
    """Each with the number of jumps before it."""
    _rising: dict[str, tuple[bool, str]] = field(default_factory=dict)

    def state(self, name: str, value: Any) -> None:
        """Take down a field other than the jumps."""
        if name in self.fields:
            raise BoardError(f"{name} is given twice; keep one")
        if name in ("size", "start") or is_numeric(value):
            value = number(value)
        check: Any = {"size": as_size, "die": as_die, "overshoot": as_overshoot_rule}.get(name)
        self.fields[name] = check(value) if check else value

    def add(self, place: str, start: int, end: int, kind: str | None = None) -> None:
        """Take down a jump whose start is known, which must then agree with its kind."""
        if kind and start != end and (kind == "ladder") != (end > start):
            way, other = ("up", "ladder") if end > start else ("down", "snake")
            raise BoardError(
                f"{kind} {show(start)} -> {show(end)} goes {way}; "
                f"swap its start and end, or call it a {other}"
            )
        self.jumps.append(Jump(place, start, end))

    def add_between(self, place: str, one: int, other: int, kind: str) -> None:
        """Take down a jump that leads whichever way its kind does."""
        start, end = sorted((one, other), reverse=kind == "snake")
        self.add(place, start, end)

    def check_alike(self, place: str, one: int, other: int, group: str) -> None:
        """Refuse a pair that runs against the first of its group, for it may be the other kind."""
        rising, first = self._rising.setdefault(group, (other > one, place))
        if rising != (other > one) and one != other:
            raise BoardError(
                f"{show(one)}, {show(other)} runs the other way from the {group} at {first}, so "
                "it may be a ladder or a snake; name the squares start and end, or give its kind "
                "beside a head and a tail"
            )

    def finish(self, size: Any) -> dict[str, Any]:
        """The file's fields, checked against the caller's `size`, if any, or else its own."""
        if not (self.jumps or self.fields or self.lists_jumps):
            raise BoardError("found no ladders or snakes; give each as two squares, such as 3,22")
        if assumed := size is None and "size" not in self.fields:
            self._check_size_can_be_assumed()
        size = as_size(self.fields.get("size", _ASSUMED_SIZE) if size is None else size)
        self._check_lone_numbers(size)
        self._check_jumps(size)
        if assumed:
            self._warn_if_small()
        return self.fields | {
            "ladders": {start: end for _, start, end in self.jumps if end > start},
            "snakes": {start: end for _, start, end in self.jumps if end < start},
        }

    def _check_size_can_be_assumed(self) -> None:
        for (place, value), _ in self.lone_numbers:
            raise BoardError(
                f"{place}: the lone number {show(value)} may be a count, the board's size or half "
                f"a jump; pass size=, write 'size: {value}', complete it or delete it"
            )
        for place, value in self.sizes_in_prose:
            if value != _ASSUMED_SIZE:
                raise BoardError(
                    f"{place}: this speaks of {show(value)} squares, but is only a title or a "
                    f"comment; pass size={value}, or whatever the size is"
                )
        for place, start, end in self.jumps:
            if start >= _ASSUMED_SIZE or end > _ASSUMED_SIZE:
                highest = max(max(jump.start, jump.end) for jump in self.jumps)
                raise BoardError(
                    f"{place}: jump {show(start)} -> {show(end)} does not fit the assumed size of "
                    f"{_ASSUMED_SIZE}; pass size= (the jumps reach square {show(highest)})"
                )

    def _warn_if_small(self) -> None:
        """So many jumps seldom all fall in the lower half of a board."""
        highest = max((max(start, end) for _, start, end in self.jumps), default=0)
        if len(self.jumps) >= 4 and highest <= _ASSUMED_SIZE // 2:
            warn(
                f"the file states no size, so the board has {_ASSUMED_SIZE} squares, though its "
                f"jumps reach only square {highest}; pass size=",
                UserWarning,
            )

    def _check_lone_numbers(self, size: int) -> None:
        """Let pass those that are the size, or count the jumps down to the next one."""
        stops = [before for _, before in self.lone_numbers[1:]] + [len(self.jumps)]
        for ((place, value), before), stop in zip(self.lone_numbers, stops, strict=False):
            if value not in (size, stop - before):
                raise BoardError(
                    f"{place}: the lone number {show(value)} is neither the size, {size}, nor "
                    f"the count of the jumps below it, {stop - before}; complete it or delete it"
                )

    def _check_jumps(self, size: int) -> None:
        """Find the place of any jump that `Board` would refuse."""
        places: dict[int, str] = {}
        for place, start, end in self.jumps:
            if not (0 < start < size and 0 <= end <= size and start != end):
                with located(place):
                    as_jumps({start: end}, size)
            if start in places:
                raise BoardError(
                    f"{place}: a jump already starts on square {start}, at {places[start]}; "
                    "keep one"
                )
            places[start] = place
