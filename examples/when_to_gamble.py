"""The fastest play is not the play that wins: a player who is behind should gamble.

The steady die covers more ground on average, so a player alone prefers it. Against an opponent who
is well ahead, a steady pace is an almost sure loss.
"""

import snakesladders as sl

dice = sl.Choice({"steady": {2: 1, 3: 1, 4: 1}, "wild": {0: 3, 10: 1}})
fastest = sl.Board(30, die=dice)
to_win = fastest.replace(strategy="to_win")

print("Alone, on square 10:")
print(fastest.best_play().query("square == 10").round(3).to_string(index=False))

print("\nOn square 10, the chance of winning with each die, by the opponent's square:")
duel = to_win.best_play(players=2).query("square == 10 and opponent % 3 == 0 and opponent < 25")
print(duel.pivot_table("win_probability", "opponent", "option").round(3).to_string())

print("\nThe chance of winning from square 10 against 20, when both players play")
for name, board in {"for the fewest turns": fastest, "to win": to_win}.items():
    print(f"  {name}: {board.win_probabilities(starts=[10, 20]).loc[1, 'probability']:.3f}")
