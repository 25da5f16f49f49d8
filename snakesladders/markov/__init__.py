"""The exact engine: a game as an absorbing Markov chain. See ``docs/methods.md``.

The files here hold the chain, its moments and its steps. Each folder holds one family of questions.
scipy is imported where it is used, since an ordinary board's first answer needs none of it.
"""
