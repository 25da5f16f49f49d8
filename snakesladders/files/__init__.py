"""Board files, in which every line, cell and key is understood, refused, or named in a warning.

`text` and `workbook` cut a file into `rows` for `table`. `parsers` gives nested values to
`document`. Both share `words`, `headers` and `settings`, and fill in a `draft`.
"""

from .reading import read_board

__all__ = ["read_board"]
