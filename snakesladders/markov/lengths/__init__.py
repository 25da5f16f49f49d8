"""How long a game lasts and who wins it, for one player or a race of several."""
