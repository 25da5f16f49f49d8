"""Ladders, snakes and squares as polygons, measured in squares so that they suit any figure."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from matplotlib.collections import PolyCollection
from numpy.typing import NDArray

from .canvas import INK, LADDER

Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]

SQUARE: Points = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
CIRCLE: Points = np.exp(2j * np.pi * np.arange(48) / 48)
STAR: Points = 1j * np.exp(2j * np.pi * np.arange(10) / 10) * np.tile([1, 0.42], 5)

_MARKINGS = "#FFFFFF99"


def polygons(outlines: Iterable[Points], **style: Any) -> PolyCollection:
    """Some outlines, as one artist."""
    return PolyCollection([np.column_stack([each.real, each.imag]) for each in outlines], **style)


def ladder(foot: complex, top: complex) -> PolyCollection:
    """Two rails, and rungs between them."""
    length = abs(top - foot)
    heights = np.linspace(0.1, length - 0.1, max(3, round(length / 0.27)))
    rails = [_box(length / 2 + side, length, 0.055) for side in (0.125j, -0.125j)]
    rungs = [_box(height, 0.045, 0.25) for height in heights]
    return _laid(foot, top, {LADDER: rails + rungs})


def snake(head: complex, tail: complex, colour: str) -> PolyCollection:
    """A winding body that tapers to the tail, with diamonds down its back."""
    length = abs(tail - head)
    along = np.linspace(0, 1, 40 + round(20 * length))
    bends = max(2, round(length / 1.1))
    # The sway fades in, so that the neck meets the head squarely.
    sway = min(0.24, 0.13 * length) * np.tanh(along * length / 0.5)
    spine = along * length + 1j * sway * np.sin(np.pi * bends * along)
    flank = 1j * np.exp(1j * np.angle(np.gradient(spine))) * (0.085 * (1 - along**4) + 0.008)
    body = np.concatenate([spine + flank, (spine - flank)[::-1]])
    spots = np.searchsorted(along, np.arange(0.36, 0.88 * length, 0.24) / length)
    diamonds = [spine[at] + 0.55 * flank[at] * CIRCLE[::12] for at in spots]
    return _laid(head, tail, {colour: [body], _MARKINGS: diamonds})


def snake_head(head: complex, tail: complex, colour: str) -> PolyCollection:
    """A head that faces away from the tail, with eyes and a forked tongue."""
    skull = 0.2 * CIRCLE.real + 0.145j * CIRCLE.imag * (1 + 0.2 * CIRCLE.real)
    fork = np.array([-0.15 + 0.015j, -0.27 + 0.015j, -0.35 + 0.06j, -0.3])
    eyes = (-0.03 + 0.068j, -0.03 - 0.068j)
    parts = {
        colour: [skull, np.concatenate([fork, fork[::-1].conj()])],
        "white": [eye + 0.046 * CIRCLE for eye in eyes],
        INK: [eye - 0.01 + 0.025 * CIRCLE for eye in eyes],
    }
    return _laid(head, tail, parts)


def _box(centre: complex, length: float, width: float) -> Points:
    return np.asarray(centre + length * SQUARE.real + 1j * width * SQUARE.imag)


def _laid(start: complex, end: complex, parts: dict[str, list[Points]]) -> PolyCollection:
    """Outlines by colour, drawn along the real axis, turned to lead from `start` to `end`."""
    turn = (end - start) / abs(end - start)
    outlines = [start + turn * outline for part in parts.values() for outline in part]
    colours = [colour for colour, part in parts.items() for _ in part]
    return polygons(outlines, facecolors=colours, linewidths=0)
