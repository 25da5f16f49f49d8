"""Games move by move.

`move_record` stands between whatever plays a game and whatever reads one. `table_moves` and
`seeded_games` fill it in from a move table. `referee` checks it against what `logs` has read, and
`move_frame` turns it into a frame. Those three know nothing of tables.
"""
