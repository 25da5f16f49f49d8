"""The exact engine: a game as an absorbing Markov chain. See ``docs/methods.md``.

`chain` holds a game's moves, and solves for means. `step` groups the moves into turns, `walk`
repeats that step, and `races` turns the walks of one or more players into rounds. The other modules
here answer questions about a game's length, and each folder answers another family of questions.

Two words recur. *Mass* is probability, as it is spread over the states. With several players, a
*go* is one player's turn, and a *round* is a go for each of them.

In one piece's chain, state ``n`` is a piece on square ``n`` with nothing to remember. So a square's
number is also that of a state.

scipy is imported where it is used, since an ordinary board's first answer needs none of it.
"""
