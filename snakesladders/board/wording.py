"""A board's rules in plain sentences, in the order in which a player meets them.

A rule is told only if it acts: the move table must show it at work in a move that can occur.
The reader is a child, who knows only the words on the page and takes each sentence by itself.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import Any

import numpy as np

from .._util.arguments import counted
from ..model.meetings import NOTHING, TO_MOVERS_SQUARE
from ..model.piece.move_table import Event
from ..rules import special_squares as kinds
from ..rules.choice import Choice
from ..rules.die import Die, sides_summed
from ..rules.game_rules import GameRules
from ..rules.house import HouseRules
from ..rules.overshoot import GEESE, bounce, clamp, exact, goose, reroll
from ..rules.user_functions import name_of
from .board import Board, engines_of
from .possible_moves import PossibleMoves, squares_in

# The special squares that act when a piece lands there, and those that act when it stops there.
_Fork = kinds.Chance | Choice
_Stop = kinds.MissTurn | kinds.RollAgain | kinds.Shield | kinds.Hold | kinds.Safe | kinds.Prison

_MOST_FACES_LISTED = 20
_MOST_MARKS = 12  # A loaded die is told by its marks, such as 1, 1 and 2, if it has so few.
_MOST_CARDS = 200  # A larger pack is told in per cent.
_LARGEST_FRACTION = 20  # A child can picture "1 time in 20", but hardly "37 times in 233".
_TURN_BACK = "move to the last square, then go backwards for the rest of the move."
_USE_THE_ROLL = "Use that roll for your move"
_JUMP_STARTS = "the bottom of a ladder or the head of a snake"
_PENALTIES = {
    "restart": "Go back to the start, and your turn ends.",
    "forfeit": "Stay where you are, and your turn ends.",
    "cancel": "Go back to where your turn began, and your turn ends.",
    "miss_turn": "Stay where you are. Your turn ends, and you miss your next turn.",
}


def rules_in_words(board: Board) -> list[str]:
    """How to play on `board`. The sentences are plain text, which may hold a user's own."""
    if board.step is not None:
        return _own_rule(engines_of(board).rules, board.step)
    play = PossibleMoves(board)
    opening = [_aim(play.rules), _how_to_roll(play.rules, counts=not play.faces_are_names())]
    parts = _moving, _jumping, _special_squares, _rolling_again, _meeting, _fine_points
    return opening + [sentence for part in parts for sentence in part(play)]


def strategy_in_words(board: Board) -> list[str]:
    """How the answers about `board` make its choices, if it has any."""
    if not engines_of(board).rules.has_choices:
        return []
    if callable(board.strategy):
        return [f"Choices are made by {_function(board.strategy)}"]
    aim = "the fewest turns" if board.strategy == "fastest" else "the best chance of winning"
    return [f"Choices are made for {aim}."]


def _own_rule(rules: GameRules, step: Callable[..., Any]) -> list[str]:
    """Only a step function's docstring can say what a roll does."""
    told = _docstring(step) or ["Then move by this game's own rule."]
    has_no_die = rules.faces == (1,)  # As when the function moves by cards.
    rolling = [] if has_no_die else [_how_to_roll(rules, counts=False)]
    finishing = [] if rules.overshoot is clamp else [_overshooting(rules)]
    return [_aim(rules), *rolling, *told, *finishing]


def _aim(rules: GameRules) -> str:
    return (
        f"Start on square {rules.start:,} and take turns. The first to reach {rules.goal:,} wins."
    )


def _how_to_roll(rules: GameRules, counts: bool) -> str:
    """What to roll and, if a roll `counts` squares, to move by it."""
    move = ", and move that many squares" if counts else ""
    if isinstance(rules.die, Choice):
        named = zip(rules.die.options, rules.dice, strict=True)
        dice = _series((f"{name} ({_die(die)})" for name, die in named), "or")
        return f"Before each roll, pick {dice}. Roll what you picked{move}."
    if counts or sum(rules.die.weights) <= _MOST_MARKS or sides_summed(rules.die):
        return f"Roll {_die(rules.die)}{move}."
    return f"To roll, shuffle the cards, take one, and put it back. {_pack(rules.die)}"


def _pack(die: Die) -> str:
    """The cards, with each run of faces that are equally likely told together."""
    total, runs = sum(die.weights), []
    # Within a run, a face less its place in the list is constant.
    places = range(len(die.faces))
    for (_, weight), run in groupby(places, lambda at: (die.faces[at] - at, die.weights[at])):
        first, *others = (die.faces[at] for at in run)
        amount = weight if total <= _MOST_CARDS else f"{100 * weight / total:.3g}%"
        marks = f"each number from {first} to {others[-1]}" if others else f"the number {first}"
        runs.append(f"{amount} for {marks}")
    return f"You need {total if total <= _MOST_CARDS else 'these'} cards: {_series(runs, 'and')}."


def _die(die: Die) -> str:
    """A die in a few words, such as "an ordinary die"."""
    if die.sides:
        return "an ordinary die" if die.sides == 6 else f"a die numbered 1 to {die.sides:,}"
    if sides := sides_summed(die):
        dice = "ordinary dice" if sides == 6 else f"dice numbered 1 to {sides:,}"
        return f"{_spelled(die.faces[0])} {dice}, adding them up"
    if len(die.faces) > _MOST_FACES_LISTED:
        span = f"{len(die.faces):,} numbers from {die.faces[0]:,} to {die.faces[-1]:,}"
        uneven = ", some more likely than others" if max(die.weights) > 1 else ""
        return f"a die with {span}{uneven}"
    if sum(die.weights) <= _MOST_MARKS:
        faces = (f for f, weight in zip(die.faces, die.weights, strict=True) for _ in range(weight))
        return f"a die marked {_series(faces, 'and')}"
    shares = zip(die.faces, map(_share, die.probabilities), strict=True)
    return f"a special die that shows {_series((f'{f} ({share})' for f, share in shares), 'or')}"


def _moving(play: PossibleMoves) -> Iterator[str]:
    rules, moves = play.rules, play.moves
    if rules.house.enter_on and play.holds(rules.start, rules.house.enter_on):
        yield f"To leave the start, you must roll {_faces(rules.house.enter_on)}. {_USE_THE_ROLL}."
    if (play.by_counting & (moves.roll < 0)).any():
        yield "A roll with a minus sign moves you backwards, but never past square 0."
    elsewhere = (moves.landed != play.counted_to) | play.has(Event.STAYED_PUT)
    if rules.move is goose:
        yield from _goose_moves(play)
    elif rules.move and play.faces_are_names():
        yield f"Move by {_function(rules.move)}"
    elif rules.move and (play.by_move_rule & elsewhere).any():
        yield f"Some rolls move you in a special way, by {_function(rules.move)}"
    if rules.goal != rules.size and (np.maximum(moves.landed, play.rest) > rules.goal).any():
        yield f"To win, you must stop exactly on {rules.goal:,}. Going past it does not win."
    passes = play.by_counting & (play.counted_to > rules.size)
    if (passes | play.has(Event.VOID)).any():
        too_big = " But if even the smallest roll would be too big, just stay where you are."
        yield _overshooting(rules) + (too_big if rules.overshoot is reroll and passes.any() else "")


def _overshooting(rules: GameRules) -> str:
    known = (
        (clamp, "you still win." if rules.goal == rules.size else f"stop on {rules.size:,}."),
        (exact, "stay where you are."),
        (bounce, _TURN_BACK),
        (reroll, "do not move, and roll again."),
    )
    usual = next((words for rule, words in known if rule is rules.overshoot), None)
    then = usual or f"move by {_function(rules.overshoot)}"
    return f"If a roll would take you past {rules.size:,}, {then}"


def geese_on(rules: GameRules) -> set[int]:
    """The squares that hold a goose, if the board has the Goose's move rule."""
    return {square for square in GEESE if square < rules.size and rules.move is goose}


def _goose_moves(play: PossibleMoves) -> Iterator[str]:
    rules = play.rules
    if geese := geese_on(rules):
        yield (
            f"If you land on a goose (square {_any_of(geese)}), keep going the same way, "
            "for the same number of squares again."
        )
    if play.has(Event.LANDED_BY_CHANCE).any():
        ways = "go to square 26 for a 6 and a 3, or to square 53 for a 5 and a 4"
        if rules.die != Die.fair(6, count=2):
            ways = _luck(["go to square 26", "go to square 53"], [1, 1])
        yield f"If you are on square 0 and roll a 9, {ways}."
    yield f"If a move would take you past {rules.size:,}, {_TURN_BACK}"


def _jumping(play: PossibleMoves) -> Iterator[str]:
    moves, house, shielded = play.moves, play.rules.house, play.has(Event.SHIELD_USED)
    # The counts include the way out of a Chance or a Choice, which is told with its square.
    if (play.has(Event.CHOICE) & np.isin(moves.landed, play.rules.jumps.starts)).any():
        yield "If you land at the bottom of a ladder, you may climb to the top, or stay there."
    elif (moves.ladders > (moves.sent_to > moves.landed)).any():
        yield "If you land at the bottom of a ladder, climb to the top."
    if (shielded | (moves.snakes > (moves.sent_to < moves.landed))).any():
        yield "If you land on the head of a snake, slide down to its tail."
    if (moves.ladders + moves.snakes + shielded > 1).any():
        yield f"If {_carriers(play.rules)} takes you to {_JUMP_STARTS}, you must take that one too."
    if shielded.any():
        if house.shields:
            yield f"You begin with {counted(house.shields, 'shield')}."
        yield (
            "If you come to the head of a snake and have a shield, "
            "you lose one shield and do not slide down."
        )


def _carriers(rules: GameRules) -> str:
    """What takes a piece on from where it lands on this board, such as "a ladder or a snake"."""
    on_the_board = {
        "a ladder": any(end > start for start, end in rules.jumps.items()),
        "a snake": any(end < start for start, end in rules.jumps.items()),
        "a special square": bool(rules.squares.forks()),
    }
    return _series((name for name, present in on_the_board.items() if present), "or")


def _special_squares(play: PossibleMoves) -> Iterator[str]:
    acting, alike = play.acting_squares(), defaultdict(list)
    forks = _forks_in_words({at: held for at, held in acting.items() if isinstance(held, _Fork)})
    for square, special in acting.items():
        if isinstance(special, _Fork):
            alike["land", forks[square]].append(square)
        else:
            alike["stop", _special(special)].append(square)
    for (verb, action), squares in alike.items():
        yield f"If you {verb} on square {_any_of(squares)}, {action}."
    if list(acting.values()).count(kinds.Prison()) > 1:
        yield "If everybody is stuck in prison, the game ends and nobody wins."


def _special(special: _Stop) -> str:
    """What a player does who stops on a special square."""
    match special:
        case kinds.MissTurn(turns=turns):
            missed = "turn" if turns == 1 else f"{turns:,} turns"
            return f"your turn ends, and you miss your next {missed}"
        case kinds.RollAgain():
            return "roll again"
        case kinds.Shield():
            return "take a shield, unless you already have one"
        case kinds.Hold(until=faces):
            return f"you are stuck there until you roll {_faces(faces)}. {_USE_THE_ROLL}"
        case kinds.Safe():
            return "you are safe while you are there. Players may always share that square"
        case kinds.Prison():
            return (
                "you are in prison, and your turn ends. You miss every turn while you are alone "
                "there. Players may always share a prison"
            )


def _forks_in_words(forks: Mapping[int, _Fork]) -> dict[int, str]:
    """What a player does on each `Chance` and `Choice`, in words that the most squares share.

    From 10, "go to square 13" is also "go forward 3 squares". A square's moves may be told all as
    places, or all as distances, or each in the way that more squares have in common.
    """
    moves = [(square, end) for square, fork in forks.items() for end in _outcomes(fork)]
    places = Counter(end for _, end in moves)
    distances = Counter(end - square for square, end in moves)
    wordings = {}
    for square, fork in forks.items():
        ends = set(_outcomes(fork))
        common = {end for end in ends if distances[end - square] > places[end]}
        wordings[square] = [_fork(square, fork, some) for some in (set(), ends, common)]
    sharers = Counter(words for each in wordings.values() for words in set(each))
    return {
        square: max(each, key=lambda words: sharers[words]) for square, each in wordings.items()
    }


def _outcomes(fork: _Fork) -> dict[int, int]:
    """The weight of each square to which a fork leads."""
    if isinstance(fork, Choice):
        return dict.fromkeys(fork.options, 1)
    return dict(zip(fork.ends, fork.weights, strict=True))


def _fork(square: int, fork: _Fork, as_distances: set[int]) -> str:
    """What a player does on a `Chance` or a `Choice`, with some of its ends told as distances."""

    def go(end: int) -> str:
        if end == square:
            return "stay there"
        if end not in as_distances:
            return f"go to square {end:,}"
        return f"go {'forward' if end > square else 'back'} {counted(abs(end - square), 'square')}"

    weights = _outcomes(fork)
    ends = sorted(weights, key=lambda end: (end in as_distances, end))
    if isinstance(fork, Choice):
        return f"you choose: {_series(map(go, ends), 'or')}"
    return _luck([go(end) for end in ends], [weights[end] for end in ends])


def _luck(actions: Sequence[str], weights: Sequence[int]) -> str:
    """A chance, and how to settle it: by an ordinary die if that can, or else by cards."""
    total = sum(weights)
    if len(actions) == 1:
        return actions[0]
    if 6 % total == 0:
        cuts = [0, *accumulate(6 // total * weight for weight in weights)]
        faces = [_any_of(range(low + 1, high + 1)) for low, high in pairwise(cuts)]
        ways = [
            f"If it shows {some}, {action}" for some, action in zip(faces, actions, strict=True)
        ]
        return f"roll an ordinary die to see what happens. {'. '.join(ways)}"
    weighted = list(zip(actions, weights, strict=True))
    if total <= _MOST_CARDS:
        cards = _series((f'{weight} marked "{action}"' for action, weight in weighted), "and")
        return f"shuffle {total} cards, do what the top one says, and put it back. You need {cards}"
    ways = [f"{action} ({_share(Fraction(weight, total))})" for action, weight in weighted]
    return f"luck decides: {_series(ways, 'or')}"


def _rolling_again(play: PossibleMoves) -> Iterator[str]:
    house, moves = play.rules.house, play.moves
    by_face, by_jump, _ = play.reasons_to_roll_again()
    if by_face.any():
        yield f"If you roll {_lucky_roll(house)}, make your move and then roll again."
    if play.has(Event.PENALTY).any():
        penalty = house.streak_penalty
        go = f"Go to square {penalty}, and your turn ends."
        then = _PENALTIES[penalty] if isinstance(penalty, str) else go
        if house.streak_limit == 1:
            yield f"If you roll {_streak(house)}, it does not count. {then}"
        else:
            yield f"But if you roll {_streak(house)}, the last one does not count. {then}"
    for kind, earned in by_jump.items():
        jump, way = ("climb a ladder", 1) if kind == "ladder" else ("slide down a snake", -1)
        at_a_fork = earned & (np.sign(moves.sent_to - moves.landed) == way)
        if at_a_fork.any():
            jump += f", or a special square takes you {'forward' if way > 0 else 'back'}"
        if earned.any():
            yield f"After you {jump}, roll again."


def _lucky_roll(house: HouseRules) -> str:
    """The roll that earns another, such as "a 6"."""
    return "a double" if isinstance(house.roll_again_on, str) else _faces(house.roll_again_on)


def _streak(house: HouseRules) -> str:
    """The rolls that bring the penalty, such as "a 6 three times in one turn"."""
    times = house.streak_limit or 1
    if times == 1:
        return _lucky_roll(house)
    how_often = "twice" if times == 2 else f"{_spelled(times)} times"
    return f"{_lucky_roll(house)} {how_often} in one turn"


def _meeting(play: PossibleMoves) -> Iterator[str]:
    rules, house, meets = play.rules, play.rules.house, play.meeting != NOTHING
    if not meets.any():
        return
    if house.block:
        yield (
            "If your move would end on the same square as another player, "
            "you cannot make it: stay where you were."
        )
        return
    goes = "back to the start"
    if house.swap:
        goes = "to the square that you were on when you rolled"
    if house.bump:
        goes = f"back {counted(house.bump, 'square')}, but never past the start"
    yield f"If you stop on the same square as another player, send them {goes}."
    if house.bump and (play.rest[meets] - house.bump == rules.goal).any():
        yield f"If that would put them on {rules.goal:,}, send them back one more square."
    if house.swap and (play.origin[play.rest == rules.start] != rules.start).any():
        yield "But players may share the start."
    waits_on_a_square = np.isin(play.rest[meets], rules.squares.where(kinds.MissTurn)).any()
    if waits_on_a_square or (house.streak_penalty == "miss_turn" and play.has(Event.PENALTY).any()):
        yield (
            "If you are waiting to miss a turn when another player sends you away, "
            "stop waiting: play your next turn as usual."
        )


def _fine_points(play: PossibleMoves) -> Iterator[str]:
    """What players would argue over, on a board where it can arise."""
    rules, moves, origin, rest = play.rules, play.moves, play.origin, play.rest
    jumped = moves.ladders + moves.snakes > 0
    leads_on = {*rules.jumps, *rules.squares.forks()}
    if squares := leads_on & squares_in(rest[jumped & ~play.has(Event.SHIELD_USED)]):
        yield (
            f"If {_carriers(rules)} takes you to square {_any_of(squares)}, "
            "your move ends there: ignore what is on that square."
        )

    acts_on_arrival = leads_on | squares_in(
        rules.squares.where(kinds.MissTurn, kinds.RollAgain, kinds.Shield)
    )
    if rules.start in acts_on_arrival:
        yield f"When the game begins, ignore what is on square {rules.start:,}."
    by_penalty = squares_in(rest[play.has(Event.PENALTY) & (rest != origin)])
    by_player = squares_in(play.meeting) | squares_in(origin[play.meeting == TO_MOVERS_SQUARE])
    causes = []
    if by_player & acts_on_arrival:
        causes.append("by another player")
    if by_penalty & acts_on_arrival:
        causes.append(f"for rolling {_streak(rules.house)}")
    if causes:
        holding = squares_in(rules.squares.where(kinds.Hold, kinds.Prison))
        but = " But you can still get stuck there." if holding & (by_penalty | by_player) else ""
        yield f"If you are sent to a square {_series(causes, 'or')}, ignore what is on it.{but}"

    by_face, by_jump, by_square = play.reasons_to_roll_again()
    if (np.sum([by_face, *by_jump.values(), by_square], axis=0) > 1).any():
        yield "If one move gives you two reasons to roll again, you get just one more roll."
    stopping = np.isin(rest, rules.squares.where(kinds.MissTurn, kinds.Prison))
    if (stopping & moves.played & moves.rolls_again).any():
        yield "If you stop on a square that ends your turn, do not roll again, whatever you rolled."

    idle = squares_in(origin[play.has(Event.STAYED_PUT)])
    if idle & acts_on_arrival:
        yield "If a roll does not move you, that does not count as landing on your square again."
    jumps_in_place = squares_in(origin[jumped & (moves.landed == origin)]) & set(rules.jumps)
    if squares := jumps_in_place - idle:
        yield (
            f"If you are on square {_any_of(squares)} and a roll leaves you there, "
            "take the ladder or snake that starts there."
        )


def _function(function: Callable[..., Any]) -> str:
    """The end of a sentence: the first paragraph of a function's docstring, or else its name."""
    if paragraphs := _docstring(function):
        return f"this rule: {paragraphs[0]}"
    return f'the rule called "{name_of(function)}".'


def _docstring(function: Callable[..., Any]) -> list[str]:
    """The paragraphs of a function's docstring, each on one line."""
    paragraphs = re.split(r"\n\s*\n", function.__doc__ or "")
    return [" ".join(words) for words in map(str.split, paragraphs) if words]


def _share(chance: Fraction) -> str:
    """Such as "1 time in 4" or "15.8%"."""
    if chance.denominator <= _LARGEST_FRACTION:
        return f"{counted(chance.numerator, 'time')} in {chance.denominator}"
    per_cent = f"{float(100 * chance):.3g}%"
    return "nearly always" if per_cent == "100%" else per_cent


def _spelled(count: int) -> str:
    """A small count as a word, so that it is not taken for a face or a square."""
    return {2: "two", 3: "three", 4: "four", 5: "five"}.get(count, f"{count:,}")


def _faces(faces: Sequence[int]) -> str:
    """Some faces of a die, such as "a 1 or 6", or "an 8"."""
    first = min(faces)
    return f"{'an' if first in (11, 18) or str(first).startswith('8') else 'a'} {_any_of(faces)}"


def _any_of(numbers: Iterable[int]) -> str:
    """Faces or squares in increasing order, such as "1, 2 or 3"."""
    return _series((f"{number:,}" for number in sorted(numbers)), "or")


def _series(items: Iterable[object], conjunction: str) -> str:
    """Such as "1, 2 or 3"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
