"""`Board`, the value that users hold. Its questions check, ask an engine, and label the answer."""

from .board import Board, as_board, engines_of

__all__ = ["Board", "as_board", "engines_of"]
