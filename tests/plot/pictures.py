"""Reading a picture back."""

import numpy as np
from matplotlib.figure import Figure


def draw(plot, *args, **options):
    return plot(*args, ax=Figure().add_subplot(), **options)


def part(ax, name):
    (found,) = (artist for artist in [*ax.collections, *ax.lines] if artist.get_gid() == name)
    return found


def points(ax, name):
    return np.concatenate([path.vertices for path in part(ax, name).get_paths()])


def texts(ax, name):
    return [text for text in ax.texts if text.get_gid() == name]


def cells(ax):
    """The column and row in which each square's number is written."""
    return {int(n.get_text()): tuple(map(round, n.get_position())) for n in texts(ax, "number")}


def squares_under(ax, xy):
    square_at = {cell: square for square, cell in cells(ax).items()}
    return {square_at.get((round(x), round(y))) for x, y in xy}


def written(ax, name):
    """The texts of this name on each square."""
    found = {}
    for text in texts(ax, name):
        (square,) = squares_under(ax, [text.get_position()])
        found.setdefault(square, []).append(text.get_text())
    return found


def shades(ax):
    """The value by which each square is shaded, or None."""
    return dict(zip(sorted(cells(ax)), part(ax, "squares").get_array().tolist(), strict=True))


def legend(ax):
    return [key.get_text() for key in ax.get_legend().texts]
