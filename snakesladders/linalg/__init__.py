"""Solving ``(I - Q) x = b`` for an absorbing Markov chain, by elimination and by iteration.

``Q`` is given as a table of `targets`, with a row for each state and a column for each outcome,
and the `chances` of the outcomes. Each state has a `position` on a line, along which most moves
are short. Nothing here knows the game.
"""
