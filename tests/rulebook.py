"""The game played straight from the rule book.

It reads a board's fields and shares no code with the move table, since a wrong table would fool
the solver and the simulator alike. The numbered steps are those of "One roll" in docs/rules.md.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

import pandas as pd


class Piece(NamedTuple):
    square: int
    shields: int = 0
    owes: int = 0


class Position(NamedTuple):
    pieces: tuple
    seat: int = 0
    streak: int = 0
    began_on: int | None = None


class Move(NamedTuple):
    after: Position
    from_square: int
    landed: int
    to_square: int
    ends_turn: bool
    chance: Fraction = Fraction(1)
    roll: int | None = None
    """None for a missed turn, and for the go of a piece that has finished."""
    double: bool = False
    jumps: tuple = ()
    sent_to: int | None = None
    """Where a chance or a choice sent the piece."""
    choices: tuple = ()
    """The square, the options and the option taken, for each choice that was made."""
    played: bool = False
    """Whether the move is a landing."""
    undone: bool = False


def goal(board):
    return board.goal or board.size


def opening(board, starts):
    return Position(tuple(Piece(start, board.rules.shields) for start in starts))


def kind(special):
    return type(special).__name__


def weighted(pairs):
    pairs = [(value, Fraction(weight)) for value, weight in pairs if weight]
    total = sum(weight for _, weight in pairs)
    return [(value, weight / total) for value, weight in pairs]


@cache
def throws(die, doubles_matter):
    """((face, is a double), chance) for each way that the die can fall."""
    sides = (len(die.faces) + 1) // 2
    pairs = list(product(range(1, sides + 1), repeat=2)) if doubles_matter else []
    if Counter(map(sum, pairs)) == dict(zip(die.faces, die.weights, strict=True)):
        return weighted(Counter((a + b, a == b) for a, b in pairs).items())
    return weighted(((face, False), w) for face, w in zip(die.faces, die.weights, strict=True))


def every_move(board, position):
    """Every move from here, under every choice. Those with the same choices have chance 1."""
    piece = position.pieces[position.seat]
    here = piece.square
    alone = [other.square for other in position.pieces].count(here) == 1
    imprisoned = alone and kind(board.squares.get(here)) == "Prison"
    if piece.owes or imprisoned or here == goal(board):  # Step 1.
        paid = piece._replace(owes=max(piece.owes - 1, 0))
        yield Move(next_position(board, position, paid), here, here, here, True)
        return
    choosing = kind(board.die) == "Choice"  # Step 2.
    for at, die in enumerate(board.die.dice if choosing else [board.die]):
        picked = ((here, board.die.options, board.die.options[at]),) if choosing else ()
        for (roll, double), chance in throws(die, board.rules.roll_again_on == "doubles"):
            for move in moves_on_roll(board, position, die, roll, double):
                yield move._replace(
                    chance=chance * move.chance,
                    roll=roll,
                    double=double,
                    choices=picked + move.choices,
                )


def moves_on_roll(board, position, die, roll, double):
    rules, piece = board.rules, position.pieces[position.seat]
    here, special = piece.square, board.squares.get(piece.square)
    began_on = here if position.began_on is None else position.began_on
    again = double if rules.roll_again_on == "doubles" else roll in rules.roll_again_on
    streak = position.streak + again if rules.streak_limit else 0
    goes_on = streak, began_on if rules.streak_limit else None
    waits = next_position(board, position, piece, goes_on if again else None)
    unmoved = Move(waits, here, here, here, not again)

    spent = rules.enter_on and here == board.start and roll not in rules.enter_on
    spent = spent or (kind(special) == "Hold" and roll not in special.until)
    rerolls = getattr(board.overshoot, "__name__", "") == "reroll"
    if rerolls and not spent and here + min(die.faces) <= board.size < here + roll:  # Step 3.
        yield Move(position, here, here, here, False)
    elif streak == rules.streak_limit:  # Step 4.
        named = {"restart": board.start, "forfeit": here, "miss_turn": here, "cancel": began_on}
        rest = named.get(rules.streak_penalty, rules.streak_penalty)
        penalised = Piece(rest, piece.shields, int(rules.streak_penalty == "miss_turn"))
        yield Move(next_position(board, position, penalised), here, here, rest, True)
    elif spent:  # Step 5.
        yield unmoved
    else:
        for landed, chance, stays_put in landings(board, here, roll):  # Step 6.
            if stays_put and not jump_acts_again(board, here):
                yield unmoved._replace(chance=chance)
                continue
            for sent_to, odds, choices in ways_on(board, landed):  # Step 7.
                rest, shields, jumps = ride(board, landed, sent_to, piece.shields)
                earned = any(
                    ("ladder" if end > start else "snake") in rules.roll_again_after
                    for start, end in jumps
                )
                rested, keeps_turn = come_to_rest(board, rest, shields, again or earned)  # Step 8.
                if rules.block and meets_another(board, position, rest):  # Step 9.
                    yield unmoved._replace(chance=chance * odds, choices=choices, undone=True)
                    continue
                after = next_position(board, position, rested, keeps_turn and goes_on)
                yield Move(
                    after, here, landed, rest, not keeps_turn, chance * odds,
                    jumps=jumps, sent_to=sent_to, choices=choices, played=True,
                )  # fmt: skip


def jump_acts_again(board, square):
    """Whether a piece that stays put on this square takes the jump there."""
    rules = board.rules
    has_shields = rules.shields or "Shield" in map(kind, board.squares.values())
    if square in board.ladders:
        return not (rules.optional_ladders or rules.bump)
    return square in board.snakes and not (has_shields or rules.bump)


def landings(board, square, roll):
    """Each square that the roll can land on, its chance, and whether the piece stays put."""
    answer, comes_back = board.move(square, roll, board.size) if board.move else None, False
    if answer is None and square + roll <= board.size:
        answer, comes_back = max(square + roll, 0), roll < 0
    elif answer is None:
        answer = overshoot(board, square, roll)
        comes_back = getattr(board.overshoot, "__name__", "") in ("bounce", "clamp")
    pairs = answer.items() if isinstance(answer, dict) else answer
    ends = weighted([(answer, 1)] if isinstance(answer, int) else pairs)
    return [(end, chance, end == square and not comes_back) for end, chance in ends]


def overshoot(board, square, roll):
    match getattr(board.overshoot, "__name__", ""):
        case "clamp":
            return board.size
        case "exact" | "reroll":
            return square
        case "bounce":
            return max(0, 2 * board.size - square - roll)
    return board.overshoot(square, roll, board.size)


def ways_on(board, landed):
    """Where a chance or a choice on this square may send the piece; None if it has neither."""
    special, top = board.squares.get(landed), board.ladders.get(landed)
    if kind(special) == "Chance":
        return [(*way, ()) for way in weighted(zip(special.ends, special.weights, strict=True))]
    if kind(special) == "Choice" or (top and board.rules.optional_ladders):
        options = (top, landed) if top else special.options
        return [(option, 1, ((landed, options, option),)) for option in options]
    return [(None, 1, ())]


def ride(board, landed, sent_to, shields):
    if sent_to == landed:
        return landed, shields, ()
    taken = [] if sent_to is None else [(landed, sent_to)]
    square = landed if sent_to is None else sent_to
    while square in board.jumps and (board.rules.chain_jumps or not taken):
        end = board.jumps[square]
        if shields and end < square:
            return square, shields - 1, tuple(taken)
        taken.append((square, end))
        square = end
    return square, shields, tuple(taken)


def come_to_rest(board, square, shields, again):
    """The piece, and whether its turn goes on."""
    special = board.squares.get(square)
    match "goal" if square == goal(board) else kind(special):
        case "goal":
            return Piece(square, board.rules.shields), False
        case "MissTurn":
            return Piece(square, shields, special.turns), False
        case "Prison":
            return Piece(square, shields), False
        case "RollAgain":
            return Piece(square, shields), True
        case "Shield":
            return Piece(square, max(shields, 1)), again
    return Piece(square, shields), again


def meets_another(board, position, square):
    """Whether the mover, by coming to rest on this square, meets another piece."""
    is_new = square != position.pieces[position.seat].square
    is_safe = square == goal(board) or kind(board.squares.get(square)) in ("Safe", "Prison")
    return is_new and not is_safe and any(other.square == square for other in position.pieces)


def displaced_to(board, position, square):
    """Where the pieces on this square go when the mover meets them."""
    rules = board.rules
    if square == board.start:
        return square
    if rules.capture:
        return board.start
    if rules.swap:
        return position.pieces[position.seat].square
    back = min(square, max(square - rules.bump, board.start))
    return back - 1 if back == goal(board) else back


def next_position(board, position, piece, goes_on=None):
    pieces, square = list(position.pieces), piece.square
    if meets_another(board, position, square):  # Step 9.
        sent_to = displaced_to(board, position, square)
        if sent_to != square:
            pieces = [Piece(sent_to, p.shields) if p.square == square else p for p in pieces]
    pieces[position.seat] = piece
    if goes_on:
        return Position(tuple(pieces), position.seat, *goes_on)
    return Position(tuple(pieces), (position.seat + 1) % len(pieces))


def moves(board, position):
    """The moves from here under the board's strategy, which must be a function if it matters."""
    return [
        move
        for move in every_move(board, position)
        if all(board.strategy(square, options) == taken for square, options, taken in move.choices)
    ]


def finished(board, position):
    """The players, from 1, whose pieces are on the goal."""
    return [seat for seat, piece in enumerate(position.pieces, 1) if piece.square == goal(board)]


def needed(until, players):
    return {"first": 1, "last": players}.get(until, until)


def is_over(board, position, until):
    return len(finished(board, position)) >= needed(until, len(position.pieces))


def play(board, rolls, starts, until="first"):
    """The first six columns of a replay, and the game's row of a simulation.

    `rolls` are faces, if those decide everything; else a replay, whose rows pick among the moves.
    """
    records = (
        rolls.to_dict("records") if hasattr(rolls, "columns") else [{"roll": r} for r in rolls]
    )
    position, turn, rows, jumps, winner = opening(board, starts), 1, [], [], 0
    for record in records:
        while position.seat + 1 in finished(board, position):
            position = next(every_move(board, position)).after
            turn += position.seat == 0
        open_to = moves if callable(board.strategy) else every_move
        fitting = [move for move in open_to(board, position) if fits(move, record)]
        assert len({(move.after, move.jumps) for move in fitting}) == 1, (record, fitting)
        made = fitting[0]
        rows.append([turn, position.seat + 1, made.roll, *made[1:4]])
        jumps += made.jumps
        position = made.after
        winner = winner or next(iter(finished(board, position)), 0)
        if is_over(board, position, until):
            break
        turn += made.ends_turn and position.seat == 0
    ladders = sum(end > start for start, end in jumps)
    totals = {"turns": rows[-1][0], "rolls": sum(row[2] is not None for row in rows)}
    return rows, {**totals, "ladders": ladders, "snakes": len(jumps) - ladders, "winner": winner}


def fits(move, record):
    """Whether a move agrees with what a row of a replay says of the dice and the choices."""
    if move.roll is None or pd.isna(record["roll"]):
        return move.roll is None and pd.isna(record["roll"])
    own = {"roll": move.roll, "double": move.double}
    if "sent_to" in record or "event" in record:
        own |= {"landed": move.landed, "to_square": move.to_square}
    if move.sent_to is not None:
        own["sent_to"] = move.sent_to
    if move.choices and "die" in record:
        own["die"] = move.choices[0][2]
    return all(record.get(name, value) == value for name, value in own.items())


def one_go(board, waiting, known, number=float):
    """Where {position: chance} is after a go, dropping only turns too long to reach 1e-20."""
    rolling, waiting = waiting, Counter()
    while sum(rolling.values()) > 1e-20:
        onward = Counter()
        for position, mass in rolling.items():
            if position not in known:
                known[position] = [(move, number(move.chance)) for move in moves(board, position)]
            for move, chance in known[position]:
                (waiting if move.ends_turn else onward)[move.after] += mass * chance
        rolling = onward
    return waiting


def every_game(board, starts, rounds, number=float, until="first"):
    """By brute force: {(round, the player whose move ends the game): chance}."""
    ends, waiting, known = Counter(), {opening(board, starts): number(1)}, {}
    for go in range(rounds * len(starts)):
        waiting = one_go(board, waiting, known, number)
        for position in [position for position in waiting if is_over(board, position, until)]:
            ends[go // len(starts) + 1, go % len(starts) + 1] += waiting.pop(position)
    return ends
