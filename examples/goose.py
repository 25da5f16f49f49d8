"""The Game of the Goose for one player, through a move rule and special squares.

Editions differ, so these are the rules played here:

- Roll two dice. Square 63 wins, and a roll that passes it goes back by the excess.
- On a goose, move the same number again, in the direction that you were going.
- A first nine would ride the geese home. So from the start, a six and a three go to 26, and a five
  and a four to 53.
- The bridge on 6 leads to 12, the maze on 42 back to 30, and death on 58 back to the start.
- At the inn on 19, miss two turns.
- Alone, nobody comes to free you from the well on 31 or the prison on 52: roll a 5, 7 or 9.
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
    squares={19: sl.MissTurn(2), 31: sl.Hold(until=(5, 7, 9)), 52: sl.Hold(until=(5, 7, 9))},
)

print(goose.summary().T.round(3).to_string(header=False))
print(f"\nA million simulated games: {goose.simulate(10**6, seed=1)['turns'].mean():.3f} turns")
print(f"\nThe shortest game:\n{goose.shortest_game().to_string()}")
