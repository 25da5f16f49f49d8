"""Writing a board to a file."""

from os import PathLike
from pathlib import Path

from .. import fileformat
from .layout import Layout


class Saving(Layout):
    """The way out to a file. `read_board` is the way back."""

    def to_json(self, path: str | PathLike[str]) -> None:
        """Save every field in a versioned JSON file, which `read_board` reads back equal.

        The write is atomic: if it fails, a file already at `path` is left as it was.

        Parameters
        ----------
        path : str or Path

        Raises
        ------
        BoardError
            If the overshoot rule is a function of your own, which a file cannot hold.
        ValueError
            If `path` is named as a spreadsheet, which it would replace.

        Examples
        --------
        >>> import tempfile
        >>> board = sl.Board.classic(overshoot="bounce")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     board.to_json(f"{folder}/board.json")
        ...     sl.read_board(f"{folder}/board.json") == board
        True
        """
        fileformat.save(self.__getstate__(), Path(path).expanduser())
