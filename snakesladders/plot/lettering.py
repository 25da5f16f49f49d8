"""Text in pictures: fonts that have its letters, lines that fit, and sizes that follow a board."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from .._util.arguments import show
from .._util.products import matmul
from ..errors import warn

Font: TypeAlias = str | PathLike[str]
"""The name of an installed font, or the path of a font file."""

LINE_SPACING = 1.25
_SHRINK = 0.93  # From one size of type that is tried to the next.

# Chinese and Japanese have no spaces, so a line may end after any of their characters, unless
# punctuation follows.
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\s*(?:[{_CJK}][\u3001-\u303f\uff01-\uff1f]*|[^\s{_CJK}]+)")


class ScaledText(Text):
    """Plain text whose height is in data units, so that it scales with a board or a matrix."""

    def __init__(self, at: complex, text: str, height: float, **style: Any) -> None:
        usual: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
        super().__init__(at.real, at.imag, text, parse_math=False, **usual | style)
        self._height = height

    def draw(self, renderer: RendererBase) -> None:
        """Draw at the size that the squares now have."""
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize(max(self._height * abs(right - left) / renderer.points_to_pixels(1), 1))
        super().draw(renderer)


def is_dark(colours: Any) -> Any:
    """Which of these RGBA colours need white text."""
    return matmul(np.asarray(colours)[..., :3], np.array([0.3, 0.59, 0.11])) < 0.5


def literal(text: object) -> str:
    """A user's words, which matplotlib must not read as mathematics, or hide from a legend."""
    words = printed(str(text)).replace("$", r"\$")
    return f" {words}" if words.startswith("_") else words


def printed(text: str) -> str:
    """A user's text with spaces for tabs and other control characters, which no font draws."""
    return "\n".join(re.sub("[\0-\x1f\x7f]", " ", line) for line in text.splitlines())


def font_for(texts: Iterable[str], font: Font | None = None) -> FontProperties:
    """`font`, or matplotlib's default, followed by installed fonts that have the letters it lacks.

    matplotlib takes each letter from the first font in such a list that has it.
    """
    families = matplotlib.rcParams["font.family"].copy() if font is None else [_family(font)]
    letters = {c for c in set().union(*texts) if c.isprintable()}
    if matplotlib.__version_info__ < (3, 11) and any(map(_needs_shaping, letters)):
        cure = "run `pip install -U matplotlib` for version 3.11 or later"
        warn(f"this matplotlib misplaces Hindi, Arabic and similar letters; {cure}", UserWarning)
    for family in families:
        letters -= _letters_in(findfont(FontProperties(family=[family])), letters)
    if letters:
        files = _installed_fonts()
        found = {family: _letters_in(file, letters) for family, file in files.items()}
        for family in sorted(found, key=lambda family: len(found[family]), reverse=True):
            if found[family] & letters:
                families.append(family)
                letters -= found[family]
    if letters:
        warn(
            f"no installed font has the letters {show(''.join(sorted(letters)))}, so they will "
            "show as boxes; install one, such as the Noto font for their script, and restart "
            "Python, or give a font file as font=",
            UserWarning,
        )
    return FontProperties(family=families)


def wrapped(text: str, width: float, font: FontProperties) -> list[str]:
    """The lines of `text`, none wider than `width` times the size of the type."""
    lines = []
    for paragraph in text.splitlines():
        lines.append("")
        for word in _WORD.findall(paragraph):
            # A word that is longer than a line may be broken at any letter.
            pieces = [word] if width_of(word.lstrip(), font) <= width else list(word)
            for piece in pieces:
                if lines[-1] and width_of(lines[-1] + piece, font) > width:
                    lines.append("")
                lines[-1] = (lines[-1] + piece).lstrip()
    return lines


def fitted(
    text: str, width: float, height: float, largest: float, font: FontProperties
) -> tuple[Sequence[str], float]:
    """The lines of `text`, and the size of type up to `largest`, that best fill a box."""
    widest_word = max(width_of(word.lstrip(), font) for word in _WORD.findall(text))
    # A word is broken only if it would otherwise be under a third of the largest size. It is made a
    # little narrower than the box, so that rounding cannot break it.
    size = float(np.clip(0.999 * width / (widest_word or 1), largest / 3, largest))
    while len(lines := wrapped(text, width / size, font)) * LINE_SPACING * size > height:
        size *= _SHRINK
    return lines, size


@lru_cache(4_096)
def width_of(line: str, font: FontProperties) -> float:
    """The width of a line, as a multiple of the size of its type."""
    points, _, _ = text_to_path.get_text_width_height_descent(line, font, ismath=False)
    return float(points / font.get_size_in_points())


def _family(font: Font) -> str:
    """The name by which matplotlib knows a user's font."""
    if isinstance(font, str | PathLike) and (path := Path(font).expanduser()).is_file():
        try:
            fontManager.addfont(path)
            return FontProperties(fname=path).get_name()
        except Exception as error:  # A malformed font can raise any kind.
            raise ValueError(
                f"{show(path.name)} cannot be read as a font; give the path of a .ttf or .otf file"
            ) from error
    if isinstance(font, str):
        names = [*_installed_fonts(), "serif", "sans-serif", "monospace"]
        if name := next((name for name in names if name.lower() == font.strip().lower()), None):
            return name
    raise ValueError(
        f"font is {show(font)}; give the name of an installed font, such as 'DejaVu Serif', "
        "or the path of a .ttf or .otf file"
    )


def _installed_fonts() -> dict[str, str]:
    """A file for each font family, with the plain sans-serif families first.

    Like matplotlib, this passes over a font that raises any error on being read.
    """
    # matplotlib lists the fonts on its first run, and does not notice later changes.
    for file in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(Exception):
            fontManager.addfont(file)
    files: dict[str, str] = {}
    for font in sorted(
        fontManager.ttflist, key=lambda f: (f.weight != 400, "Sans" not in f.name, f.name)
    ):
        # Last Resort has a box for every letter.
        if font.name not in files and "lastresort" not in font.name.lower().replace(" ", ""):
            with suppress(Exception):
                get_font(font.fname)  # The file may have been damaged or removed.
                files[font.name] = font.fname
    return files


def _letters_in(file: str, letters: set[str]) -> set[str]:
    face = get_font(file)
    return {letter for letter in letters if face.get_char_index(ord(letter))}


def _needs_shaping(letter: str) -> bool:
    """Whether a letter is written right to left, or is a vowel sign of an Indian script."""
    return unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter) == "Mc"
