"""Games with step functions. data/steps.json has their figures, from a separate solver."""

import snakesladders as sl

SMALL = {3: 11, 8: 12, 14: 4, 18: 9}
EVENTS = {"on 3": 3, "back 3": -3, "miss a turn": 0, "roll again": 0}


def usual(piece):
    piece.walk(piece.roll)
    piece.jump()


def two_sixes_running(piece):
    last, piece.memory = piece.memory, piece.roll
    if (last, piece.roll) == (6, 6):
        piece.square = 0
    else:
        usual(piece)


def bites_once(piece):
    """A snake that has bitten anybody never bites again."""
    piece.walk(piece.roll)
    head = piece.square
    if head not in piece.shared:
        piece.jump()
        if piece.square < head:
            piece.shared |= {head}


def one_more_after_a_snake(piece):
    piece.walk(piece.roll + piece.memory)
    head = piece.square
    piece.memory = 1 if piece.jump() and piece.square < head else 0


def six_again_if_it_moved(piece):
    before = piece.square
    usual(piece)
    if piece.square != before:
        piece.again = piece.roll == 6


def event_cards(piece):
    usual(piece)
    if piece.square % 5 == 0 and piece.square in range(5, 16):
        pile = sorted(piece.shared or [*EVENTS, "back 3"])
        card = piece.draw(pile)
        pile.remove(card)
        piece.shared = tuple(pile)
        piece.walk(EVENTS[card])
        piece.jump()
        piece.miss = card == "miss a turn"
        piece.again = card == "roll again"


def leader_goes_back(piece):
    usual(piece)
    if piece.square in (6, 13):
        for leader in sorted(piece.others, key=lambda other: -other.square)[:1]:
            leader.walk(-3)


def capture(piece):
    before = piece.square
    usual(piece)
    if piece.square != before:
        for other in piece.others:
            other.square = 0 if other.square == piece.square else other.square


def cards_for_a_die(piece):
    pack = piece.shared or frozenset(range(1, 7))
    card = piece.draw(pack)
    piece.shared = pack - {card}
    piece.walk(card)
    piece.jump()


def full_pack(piece):
    """Move by a card from a pack of 52, which has far too many states to list."""
    pack = list(piece.shared or list(range(1, 14)) * 4)
    pack.remove(card := piece.draw(pack))
    piece.shared = tuple(pack)
    piece.walk(card)
    piece.jump()


def small(step, **fields):
    return sl.Board(20, jumps=SMALL, step=step, **fields)


GAMES = {
    "the usual game": lambda: sl.Board.classic(step=usual),
    "two sixes running": lambda: sl.Board.classic(step=two_sixes_running),
    "snakes bite once": lambda: sl.Board.classic(step=bites_once, shared=frozenset()),
    "snakes bite once, small": lambda: small(bites_once, shared=frozenset()),
    "one more after a snake": lambda: sl.Board(
        6, snakes={5: 1}, die=2, step=one_more_after_a_snake, memory=0
    ),
    "a six again if it moved": lambda: sl.Board(8, overshoot="exact", step=six_again_if_it_moved),
    "event cards": lambda: small(event_cards, shared=()),
    "the leader goes back": lambda: small(leader_goes_back, overshoot="bounce"),
    "capture": lambda: sl.Board.classic(step=capture),
    "cards for a die": lambda: sl.Board.classic(die=1, step=cards_for_a_die, shared=frozenset()),
}
