"""The Game of the Goose, built from a move rule, special squares and a house rule.

Editions differ. This one is `Board.preset("goose")`, written out so that you can change it:

- Roll two dice. Square 63 wins, and a roll that passes it goes back by the excess.
- On a goose, move the same number again, in the direction that you were going.
- A first nine would ride the geese home. So from the start, a six and a three go to 26, and a five
  and a four to 53.
- The bridge on 6 leads to 12, the maze on 42 back to 30, and death on 58 back to the start.
- At the inn on 19, miss a turn.
- The well on 31 and the prison on 52 hold you until somebody else arrives.
- A roll that would put you on another's square is undone.
"""

import snakesladders as sl

GEESE = {5, 9, 14, 18, 23, 27, 32, 36, 41, 45, 50, 54, 59}


def ride_the_geese(square, roll, size):
    if square == 0 and roll == 9:
        return {26: 1, 53: 1}
    while True:
        square += roll
        if square > size:
            square, roll = 2 * size - square, -roll
        if square not in GEESE:
            return max(square, 0)


goose = sl.Board(
    63,
    die=sl.Die.fair(6, count=2),
    move=ride_the_geese,
    ladders={6: 12},
    snakes={42: 30, 58: 0},
    squares={19: sl.MissTurn(), 31: sl.Prison(), 52: sl.Prison()},
    block=True,
)
assert (goose.transition_matrix() != sl.Board.preset("goose").transition_matrix()).nnz == 0

wins = goose.win_probabilities(players=2)
print(wins.round(4))
print(f"\nNobody wins {1 - wins['probability'].sum():.1%} of the games: both are locked up.")
print(f"\nThe shortest game:\n{goose.shortest_game().to_string()}")
