"""What every picture shares: its colours, its axes and its legend."""

from collections.abc import Sequence
from typing import cast

from matplotlib import pyplot, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform, blended_transform_factory

from .._util.arguments import show
from .lettering import font_for

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, SKY, GREEN = "#0072B2", "#56B4E9", "#009E73"
VERMILION, ORANGE, PURPLE = "#D55E00", "#E69F00", "#CC79A7"
RED, VIOLET = "#C1272D", "#7B3294"  # Only for marks that also differ in shape.
INK, GREY = "#222222", "#777777"
LADDER, SNAKE = BLUE, VERMILION
PLAYER_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, INK, SKY, VERMILION)

COLOUR_BAR_INCHES = 1.6


def axes(ax: Axes | None, inches: tuple[float, float]) -> Axes:
    """The user's axes, or else those of a new pyplot figure."""
    if ax is None:
        return pyplot.figure(figsize=inches, layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise ValueError(f"ax is {show(ax)}; give one matplotlib Axes")
    return ax


def chart(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """Labelled axes with whole turns along the bottom, and little else to distract."""
    ax = axes(ax, (7.5, 4.5))
    ax.set_xlabel(xlabel, fontsize="large")
    ax.set_ylabel(ylabel, fontsize="large")
    whole_ticks(ax.xaxis)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color=GREY, alpha=0.2)
    ax.set_axisbelow(True)
    return ax


def whole_ticks(axis: Axis) -> None:
    """Tick an axis of counts at round whole numbers, written out in full."""
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        axis.set_major_formatter("{x:,.12g}")


def points_above(ax: Axes) -> Transform:
    """Coordinates with x as a share of the axes' width, and y in points above their top."""
    points = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    to_the_top = ScaledTranslation(0, 1, cast(Affine2D, ax.transAxes))
    return blended_transform_factory(ax.transAxes, points + to_the_top)


def legend_above(ax: Axes, keys: Sequence[Artist], gap: float = 0) -> None:
    """Put the legend `gap` points above the axes, in as many columns as fit."""
    if not keys:
        return
    font = font_for(str(key.get_label()) for key in keys)
    font.set_size(rcParams["legend.fontsize"])
    for columns in range(min(len(keys), 6), 0, -1):
        legend = ax.legend(
            handles=keys, ncols=columns, loc="lower center", bbox_to_anchor=(0.5, gap),
            bbox_transform=points_above(ax), frameon=False, handletextpad=0.4, columnspacing=1.2,
            prop=font,
        )  # fmt: skip
        if legend.get_window_extent().width <= 1.1 * ax.bbox.width:
            break
    # matplotlib would write a title over the legend, but it keeps one clear of inset axes.
    top = (legend.get_window_extent().y1 - ax.bbox.y1) * 72 / ax.figure.dpi
    ax.inset_axes((0, 0, 1, top), transform=points_above(ax)).set_axis_off()
