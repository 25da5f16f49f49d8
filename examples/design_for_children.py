"""Design a short game for four children, and draw it into childrens_board.png."""

import snakesladders as sl

CHILDREN = 4

board = sl.design_board(
    48,
    players=CHILDREN,
    mean_turns=9,  # About nine goes each,
    std_turns=2.5,  # and seldom many more.
    max_edge=0.04,  # Whoever goes first wins at most 29 games in 100.
    ladders=4,
    snakes=4,
    min_span=6,  # Every jump is worth the excitement,
    max_span=20,  # and none ends in tears.
    min_rows=1,  # No ladder lies flat,
    max_crossings=0,  # and nothing hides anything else.
    keep={46: 33},  # One last scare.
    squares={12: sl.RollAgain(), 27: sl.MissTurn()},
    seed=1,
)

boards = {"designed": board, "classic": sl.Board.classic()}
print(board.to_frame(), end="\n\n")
print(sl.compare_boards(boards, players=CHILDREN)[["mean_turns", "std_turns"]].round(2), end="\n\n")
rounds = board.quantiles(0.99, players=CHILDREN)["turns"].item()
print(f"99 games in 100 are over within {rounds:.0f} rounds.")
first = board.win_probabilities(players=CHILDREN)["probability"].iloc[0]
print(f"The child who goes first wins {first:.0%} of games.")

ax = sl.plot.board(board)
ax.set_title("Nine goes each, for four children")
ax.figure.savefig("childrens_board.png", dpi=150, bbox_inches="tight")
