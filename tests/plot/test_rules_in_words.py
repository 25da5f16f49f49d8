import pickle
import re
from collections import Counter
from dataclasses import fields, replace
from functools import lru_cache

import pytest
import rulebook
from boards import any_boards
from hypothesis import given, settings
from hypothesis import strategies as st

import snakesladders as sl
from snakesladders.board import engines_of
from snakesladders.board.wording import rules_in_words, strategy_in_words

BOARD = sl.Board(20, ladders={2: 7}, snakes={8: 1}, rules=sl.HouseRules((6,), 3))
OTHER_FIELDS = {
    "size": 21, "ladders": {}, "snakes": {}, "die": 8, "overshoot": "bounce", "start": 1,
    "goal": 19, "squares": {5: sl.Shield()}, "move": lambda square, roll, size: square or None,
}  # fmt: skip
TOLD_OTHERWISE = {"rules", "strategy", "step", "memory", "shared"}
OTHER_HOUSE_RULES = {
    "roll_again_on": (5,), "streak_limit": 2, "streak_penalty": "miss_turn", "enter_on": (2,),
    "chain_jumps": True, "capture": True, "shields": 1, "optional_ladders": True, "swap": True,
    "bump": 2, "block": True, "roll_again_after": "snake",
}  # fmt: skip
WORDS_FOR = {
    "enter_on": "To leave the start", "chain_jumps": "that one too", "shields": "You begin with",
    "optional_ladders": "you may climb", "streak_limit": "(it|one) does not count",
    "swap": "when you rolled", "capture": "send them back to the start",
    "bump": "never past the start", "block": "stay where you were",
    "roll_again_on": "make your move|(it|one) does not count",
    "roll_again_after": "After you (climb|slide)",
}  # fmt: skip


def told(board):
    return " ".join(rules_in_words(board))


@pytest.mark.parametrize("name", sorted({f.name for f in fields(sl.Board)} - TOLD_OTHERWISE))
def test_every_field_shows_in_the_words(name):
    assert told(BOARD.replace(**{name: OTHER_FIELDS[name]})) != told(BOARD)


@pytest.mark.parametrize("name", [field.name for field in fields(sl.HouseRules)])
def test_every_house_rule_shows_in_the_words(name):
    board = BOARD.replace(ladders={2: 8})
    rules = replace(board.rules, **{name: OTHER_HOUSE_RULES[name]})
    assert told(board.replace(rules=rules)) != told(board)


@lru_cache(20_000)
def seen(board, position):
    """The positions that can follow, and their chances, by what the players would see."""
    found, chances = {}, Counter()
    for move in rulebook.every_move(board, position):
        sight = move.roll, move.after.seat, tuple(each.square for each in move.after.pieces)
        found.setdefault(sight, set()).add(move.after)
        chances[sight] += move.chance
    return found, chances


def plays_alike(one, other):
    """Whether two players could never tell the boards apart, by the rule book."""
    waiting = [tuple(rulebook.opening(board, [board.start] * 2) for board in (one, other))]
    known = set(waiting)
    for here, there in waiting:
        (ours, our_chances), (theirs, their_chances) = seen(one, here), seen(other, there)
        if our_chances != their_chances:
            return False
        for sight in ours:
            pairs = set(zip(sorted(ours[sight]), sorted(theirs[sight]), strict=False)) - known
            known |= pairs
            waiting += [pair for pair in pairs if not rulebook.finished(one, pair[0])]
    return True


def rules_of(board):
    """For each rule: the words that tell it, and the changes to the board that would remove it."""
    for name, words in WORDS_FOR.items():
        if getattr(board.rules, name):
            off = {name: getattr(sl.HouseRules(), name)}
            off |= {"streak_limit": None} if name == "roll_again_on" else {}
            yield words, [off]
    for square in board.squares:
        others = {at: held for at, held in board.squares.items() if at != square}
        yield rf"If you (land|stop) on square (\d+(, | or ))*{square}\b", [{"squares": others}]
    if board.move:
        yield "(Move|special way,) by", [{"move": None}]
    yield "take you past", [{"overshoot": rule} for rule in ("clamp", "exact", "bounce")]


def changed(board, changes):
    """The board after each of these changes, or None where a turn would then never end."""
    for change in changes:
        try:
            yield board.replace(**change)
        except sl.BoardError:
            yield None


def matters(board, words, if_refused=True):
    """Whether the game changes without this rule. A board may be refused without it."""
    others = changed(board, dict(rules_of(board)).get(words, []))
    return any(not plays_alike(board, other) if other else if_refused for other in others)


def matters_alone(board, words):
    """The same, once another rule that may do the same job is removed."""
    others = [change for each, changes in rules_of(board) if each != words for change in changes]
    others.append({"ladders": {}, "snakes": {}})
    return any(matters(other, words) for other in changed(board, others) if other)


@given(any_boards(largest=7))
@settings(max_examples=50)
def test_a_rule_is_told_if_and_only_if_it_changes_the_game(board):
    page = told(board)
    for words, changes in rules_of(board):
        if not re.search(words, page):
            # A shield that is never used still stops the snake under a piece that stays put, and
            # so on. The fine point about such a piece then tells all that the rule does.
            without = (told(other) for other in changed(board, changes) if other)
            is_fine_point = "count as landing" in page and any(each != page for each in without)
            assert is_fine_point or not matters(board, words, if_refused=False), words
        elif engines_of(board).rules.faces[0] > 0:  # Or a rule may forbid a roll that goes nowhere.
            assert matters(board, words) or matters_alone(board, words), words


def test_the_goose_is_told_as_a_family_would_play_it():
    assert rules_in_words(sl.Board.preset("goose")) == [
        "Start on square 0 and take turns. The first to reach 63 wins.",
        "Roll two ordinary dice, adding them up, and move that many squares.",
        "If you land on a goose (square 5, 9, 14, 18, 23, 27, 32, 36, 41, 45, 50, 54 or 59), keep "
        "going the same way, for the same number of squares again.",
        "If you are on square 0 and roll a 9, go to square 26 for a 6 and a 3, or to square 53 for "
        "a 5 and a 4.",
        "If a move would take you past 63, move to the last square, then go backwards for the rest "
        "of the move.",
        "If you land at the bottom of a ladder, climb to the top.",
        "If you land on the head of a snake, slide down to its tail.",
        "If you stop on square 19, your turn ends, and you miss your next turn.",
        "If you stop on square 31 or 52, you are in prison, and your turn ends. You miss every "
        "turn while you are alone there. Players may always share a prison.",
        "If everybody is stuck in prison, the game ends and nobody wins.",
        "If your move would end on the same square as another player, you cannot make it: stay "
        "where you were.",
    ]


def test_a_candy_land_deck_is_told_as_cards():
    def next_colour(square, card, size):
        """Go to the next square of the card's colour, or to its picture."""
        if card > 12:
            return 9 * (card - 12)
        return min(square + (card - square - 1) % 6 + 1 + 6 * (card > 6), size)

    deck = sl.Die.weighted([6] * 6 + [4] * 6 + [1] * 6)
    assert rules_in_words(sl.Board(60, die=deck, move=next_colour))[1:] == [
        "To roll, shuffle the cards, take one, and put it back. You need 66 cards: 6 for each "
        "number from 1 to 6, 4 for each number from 7 to 12 and 1 for each number from 13 to 18.",
        f"Move by this rule: {next_colour.__doc__}",
    ]


def test_the_rules_come_in_the_order_of_play():
    rules = sl.HouseRules((5, 6), 3, "cancel", (1,), chain_jumps=True, capture=True)
    squares = {4: sl.MissTurn(), 5: sl.Hold((1, 6)), 9: sl.MissTurn(), 11: sl.Choice([11, 15])}
    assert rules_in_words(BOARD.replace(goal=18, ladders={2: 8}, rules=rules, squares=squares)) == [
        "Start on square 0 and take turns. The first to reach 18 wins.",
        "Roll an ordinary die, and move that many squares.",
        "To leave the start, you must roll a 1. Use that roll for your move.",
        "To win, you must stop exactly on 18. Going past it does not win.",
        "If a roll would take you past 20, stop on 20.",
        "If you land at the bottom of a ladder, climb to the top.",
        "If you land on the head of a snake, slide down to its tail.",
        "If a ladder, a snake or a special square takes you to the bottom of a ladder or the head "
        "of a snake, you must take that one too.",
        "If you stop on square 4 or 9, your turn ends, and you miss your next turn.",
        "If you stop on square 5, you are stuck there until you roll a 1 or 6. Use that roll for "
        "your move.",
        "If you land on square 11, you choose: stay there or go to square 15.",
        "If you roll a 5 or 6, make your move and then roll again.",
        "But if you roll a 5 or 6 three times in one turn, the last one does not count. Go back to "
        "where your turn began, and your turn ends.",
        "If you stop on the same square as another player, send them back to the start.",
        "If you are waiting to miss a turn when another player sends you away, stop waiting: play "
        "your next turn as usual.",
        "If you are sent to a square for rolling a 5 or 6 three times in one turn, ignore what is "
        "on it. But you can still get stuck there.",
        "If you stop on a square that ends your turn, do not roll again, whatever you rolled.",
    ]


@pytest.mark.parametrize(
    ("die", "words"),
    [
        (4, "a die numbered 1 to 4"),
        (sl.Die.fair(6, count=2), "two ordinary dice, adding them up"),
        ({-1: 1, 3: 2}, "a die marked -1, 3 and 3"),
        (
            sl.Die.weighted([0.1, 0.2, 1 / 3]),
            "a special die that shows 1 (15.8%), 2 (31.6%) or 3 (52.6%)",
        ),
        ([0.05, 0.95], "a special die that shows 1 (1 time in 20) or 2 (19 times in 20)"),
        (
            sl.Die.weighted(range(1, 51)),
            "a die with 50 numbers from 1 to 50, some more likely than others",
        ),
    ],
)
def test_a_die_is_told_readably(die, words):
    assert f"Roll {words}, and move that many squares." in rules_in_words(sl.Board(9, die=die))


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        (
            {3: 2, 8: 1},
            "roll an ordinary die to see what happens. If it shows 1, 2, 3 or 4, stay there. "
            "If it shows 5 or 6, go to square 8",
        ),
        (
            {1: 0.25, 8: 0.75},
            "shuffle 4 cards, do what the top one says, and put it back. "
            'You need 1 marked "go to square 1" and 3 marked "go to square 8"',
        ),
        ({1: 1, 8: 999}, "luck decides: go to square 1 (0.1%) or go to square 8 (99.9%)"),
        ({8: 1}, "go to square 8"),
    ],
)
def test_a_chance_is_settled_by_a_die_where_one_can(weights, words):
    board = sl.Board(9, squares={3: sl.Chance(weights)})
    assert f"If you land on square 3, {words}." in rules_in_words(board)


@pytest.mark.parametrize(
    ("ends", "actions"),
    [
        (lambda at: [0, 20, 35], ["go to square 0", "go to square 20", "go to square 35"]),
        (
            lambda at: [at - 3, at, at + 3],  # 10 and 16 both lead to 13.
            ["go back 3 squares", "stay there", "go forward 3 squares"],
        ),
        (
            lambda at: [at - 1, 20, at + 2],
            ["go to square 20", "go back 1 square", "go forward 2 squares"],
        ),
        (lambda at: [0, 20, at], ["go to square 0", "go to square 20", "stay there"]),
    ],
)
def test_a_rule_is_told_once_for_all_the_squares_that_share_it(ends, actions):
    def sentences(kind):
        squares = {at: kind(ends(at)) for at in (10, 16, 24, 31)}
        return [each for each in rules_in_words(sl.Board(40, squares=squares)) if "land on" in each]

    case = "If you land on square 10, 16, 24 or 31,"
    assert sentences(sl.Choice) == [f"{case} you choose: {{}}, {{}} or {{}}.".format(*actions)]
    assert sentences(lambda ends: sl.Chance(dict.fromkeys(ends, 1))) == [
        f"{case} roll an ordinary die to see what happens. If it shows 1 or 2, {actions[0]}. "
        f"If it shows 3 or 4, {actions[1]}. If it shows 5 or 6, {actions[2]}."
    ]


@given(st.dictionaries(st.integers(1, 8), st.sets(st.integers(0, 9), min_size=2, max_size=3)))
@settings(max_examples=40)
def test_the_words_for_a_square_lead_where_the_square_does(ends):
    board = sl.Board(9, die=9, squares={at: sl.Choice(sorted(ends[at])) for at in ends})
    read = {}
    for squares, actions in re.findall(r"land on square ([^.]*), you choose: ([^.]*)", told(board)):
        for at in map(int, re.findall(r"\d+", squares)):
            read[at] = {at} if "stay there" in actions else set()
            for way, number in re.findall(r"go (to square|forward|back) (\d+)", actions):
                n = int(number)
                read[at].add({"to square": n, "forward": at + n, "back": at - n}[way])
    assert read == ends


@pytest.mark.parametrize(
    ("words", "changes", "arises"),
    [
        ("takes you to square 8", {"ladders": {2: 8}}, True),
        ("takes you to square 8", {"squares": {4: sl.Choice([4, 8])}}, True),
        (
            "takes you to square",
            {"ladders": {2: 8}, "rules": sl.HouseRules(chain_jumps=True)},
            False,
        ),
        ("takes you to square 7", {"squares": {7: sl.Chance({7: 1, 9: 1})}}, True),
        ("takes you to square", {"squares": {7: sl.MissTurn(), 4: sl.Choice([4, 9])}}, False),
        ("just one more roll", {"squares": {9: sl.RollAgain()}}, True),
        ("just one more roll", {"squares": {4: sl.RollAgain()}}, False),  # No 6 lands there.
        ("just one more roll", {"squares": {9: sl.RollAgain()}, "rules": sl.HouseRules()}, False),
        ("whatever you rolled", {"squares": {9: sl.MissTurn()}}, True),
        ("whatever you rolled", {"squares": {4: sl.MissTurn()}}, False),
        ("count as landing", {"squares": {15: sl.MissTurn()}, "overshoot": "exact"}, True),
        ("count as landing", {"squares": {14: sl.MissTurn()}, "overshoot": "exact"}, False),
        ("count as landing", {"squares": {15: sl.MissTurn()}}, False),
        ("on square 17 and a", {"ladders": {2: 17}, "snakes": {17: 1}, "overshoot": "exact"}, True),
        ("on square 17 and a", {"snakes": {17: 1}, "overshoot": "exact"}, False),
        ("ignore what is on it", {"rules": sl.HouseRules(bump=1)}, True),
        ("ignore what is on it", {"rules": sl.HouseRules(capture=True)}, False),
        ("put them on 15", {"goal": 15, "rules": sl.HouseRules(bump=2)}, True),
        ("share the start", {"start": 1, "rules": sl.HouseRules(swap=True)}, True),
        ("share the start", {"rules": sl.HouseRules(swap=True)}, False),
        ("you are safe", {"squares": {4: sl.Safe()}, "rules": sl.HouseRules(block=True)}, True),
        ("you are safe", {"squares": {4: sl.Safe()}}, False),
        ("the game begins, ignore what is on square 2", {"start": 2}, True),
        ("the game begins", {"start": 3}, False),
        (
            "smallest roll",
            {"overshoot": "reroll", "die": "2d3", "rules": sl.HouseRules()},
            True,
        ),
        ("smallest roll", {"overshoot": "reroll"}, False),
        ("stop waiting", {"rules": sl.HouseRules((6,), 3, "miss_turn", capture=True)}, True),
        ("stop waiting", {"rules": sl.HouseRules((6,), 3, capture=True)}, False),
        ("a 5 or 6 twice in one turn", {"rules": sl.HouseRules((5, 6), 2)}, True),
        ("roll an 8, it does not count", {"die": 8, "rules": sl.HouseRules((8,), 1)}, True),
        ("nobody wins", {"squares": {4: sl.Prison()}}, False),
        ("miss your next turn", {"rules": sl.HouseRules((6,), 3, "miss_turn")}, True),
    ],
)
def test_a_fine_point_is_told_only_where_it_can_arise(words, changes, arises):
    assert (words in " ".join(rules_in_words(BOARD.replace(**changes)))) == arises


def test_a_function_is_told_by_the_first_paragraph_of_its_docstring():
    def geese(square, roll, size):
        """On a goose, move the same again.

        This is not for players.
        """
        return 8 if square + roll == 4 else None

    words = "Some rolls move you in a special way, by this rule: On a goose, move the same again."
    board = sl.Board(9, move=geese)
    for copy in board, board.replace(start=1), pickle.loads(pickle.dumps(board)):
        assert words in rules_in_words(copy)


def test_a_function_without_a_docstring_is_told_by_its_name():
    def home(square, roll, size):
        return 0

    assert 'past 9, move by the rule called "home".' in told(sl.Board(9, overshoot=home))


def test_a_strategy_is_told_only_where_there_is_a_choice():
    board = BOARD.replace(strategy="to_win")
    assert not strategy_in_words(board)
    (words,) = strategy_in_words(board.replace(squares={3: sl.Choice([3, 4])}))
    assert "chance of winning" in words


@given(any_boards())
@settings(max_examples=40)
def test_any_board_has_whole_sentences(board):
    assert all(each[0].isupper() and each.endswith(".") for each in rules_in_words(board))
