"""A rule of the user's own: a ``step`` function, listed as a table or played roll by roll."""
