"""Solving ``(I - Q) x = b`` by elimination and by iteration. Nothing here knows the game."""
