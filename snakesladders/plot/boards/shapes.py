"""Ladders, snakes and arrows as polygons, measured in squares so that they suit any figure.

A *curve* is the line along which one of them lies, as closely spaced points.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import NDArray

from ..canvas import INK, LADDER

Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]
Shape: TypeAlias = list[tuple[str, Points]]
"""Coloured outlines, painted in order."""

SQUARE: Points = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
CIRCLE: Points = np.exp(2j * np.pi * np.arange(48) / 48)

_MARKINGS = "#FFFFFF99"


def polygons(outlines: Iterable[Points], **style: Any) -> PolyCollection:
    """Some outlines, as one artist."""
    return PolyCollection([np.column_stack([each.real, each.imag]) for each in outlines], **style)


def paint(
    ax: Axes, shape: Shape, name: str, level: float, rim_level: float = 0, rim: float = 1.3
) -> None:
    """Draw a shape at this z-order, with a white rim so many points wide to set it off."""
    colours, outlines = zip(*shape, strict=True)
    border = polygons(outlines, color="white", linewidth=rim, zorder=rim_level or level)
    body = polygons(outlines, facecolors=[*colours], linewidths=0, zorder=level, gid=name)
    for layer in border, body:
        ax.add_collection(layer, autolim=False)


def placed(shape: Shape, origin: complex, scale: complex = 1) -> Shape:
    """`shape` moved to `origin`. A complex `scale` also turns it."""
    return [(colour, origin + scale * outline) for colour, outline in shape]


def box(centre: complex, width: float, height: float) -> Points:
    """An upright rectangle."""
    return np.asarray(centre + width * SQUARE.real + 1j * height * SQUARE.imag)


def ribbon(curve: Points, width: Any) -> Points:
    """The outline of a band along `curve`, of one width or of a width for each point."""
    half_width = 0.5j * width * headings(curve)
    return np.concatenate([curve + half_width, (curve - half_width)[::-1]])


def ladder(curve: Points, thickness: float = 1) -> Shape:
    """Two rails, and rungs between them."""
    span = curve[-1] - curve[0]
    length, width = abs(span), 0.25 * thickness
    heights = np.linspace(0.1, length - 0.1, max(3, round(length / 0.27)))
    rails = [box(length / 2 + side * width, length, 0.055 * thickness) for side in (0.5j, -0.5j)]
    rungs = [box(height, 0.045 * thickness, width) for height in heights]
    return placed([(LADDER, part) for part in rails + rungs], curve[0], span / length)


def snake(curve: Points, colour: str, thickness: float = 1) -> Shape:
    """A body that tapers to the tail, with diamonds down its back."""
    along = _distances(curve)
    width = thickness * (0.17 * (1 - (along / along[-1]) ** 4) + 0.016)
    spots = np.searchsorted(along, np.arange(0.36, 0.88 * along[-1], 0.24))
    turns = headings(curve)
    diamonds = [curve[at] + 0.27 * width[at] * turns[at] * CIRCLE[::12] for at in spots]
    return [(colour, ribbon(curve, width)), *((_MARKINGS, each) for each in diamonds)]


def snake_head(curve: Points, colour: str, thickness: float = 1) -> Shape:
    """A head that faces away from the body, with eyes and a forked tongue."""
    skull = 0.2 * CIRCLE.real + 0.145j * CIRCLE.imag * (1 + 0.2 * CIRCLE.real)
    fork = np.array([-0.15 + 0.015j, -0.27 + 0.015j, -0.35 + 0.06j, -0.3])
    head = [(colour, skull), (colour, np.concatenate([fork, fork[::-1].conj()]))]
    for eye in -0.03 + 0.068j, -0.03 - 0.068j:
        head += [("white", eye + 0.046 * CIRCLE), (INK, eye - 0.01 + 0.025 * CIRCLE)]
    neck = curve[_distances(curve).searchsorted(0.2)] - curve[0]
    return placed(head, curve[0], thickness * neck / abs(neck))


def arrow(curve: Points, colour: str, width: float = 0.06, dash: float = np.inf) -> Shape:
    """An arrow whose point is the end of `curve`, broken into dashes of this length."""
    along = _distances(curve)
    neck = max(2, int(along.searchsorted(along[-1] - max(3.6 * width, 0.17))))
    stretch = along[: neck + 1] // dash
    strokes = (curve[: neck + 1][stretch == n] for n in np.unique(stretch))
    shaft = [ribbon(stroke, width) for stroke in strokes if len(stroke) > 1]
    base, span = curve[neck - 1], curve[-1] - curve[neck - 1]
    wing = 1j * max(2 * width, 0.07) * span / abs(span)
    point = base + np.array([span, wing, -wing])
    return [(colour, outline) for outline in (*shaft, point)]


def headings(curve: Points) -> Points:
    """The direction of `curve` at each of its points, as a complex number of length 1."""
    return np.asarray(np.exp(1j * np.angle(np.gradient(curve))))


def _distances(curve: Points) -> NDArray[np.float64]:
    """How far along `curve` each of its points lies."""
    return np.append(0.0, abs(np.diff(curve)).cumsum())
