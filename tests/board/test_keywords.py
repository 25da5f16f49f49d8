"""House rules are keywords wherever fields are, and no keyword drops a rule in silence."""

import pytest

import snakesladders as sl

GOOSE = sl.Board.preset("goose")


@pytest.mark.parametrize(
    "make",
    [
        lambda **rules: sl.Board(30, **rules),
        sl.Board.classic,
        sl.Board.classic().replace,
        lambda **rules: sl.Board.preset("reddit", **rules),
        lambda **rules: sl.Board.from_jumps({3: 22}, 30, **rules),
        lambda **rules: sl.Board.from_grid([[0, 3, 0], [0, 0, 0], [0, 6, 0]], **rules),
        lambda **rules: sl.Board.random(seed=1, **rules),
        lambda **rules: sl.random_boards(2, seed=1, **rules)[1],
        lambda **rules: sl.design_board(30, ladders=2, snakes=2, mean_turns=9, seed=1, **rules),
    ],
)
def test_a_house_rule_is_a_keyword(make):
    assert make(roll_again_on=6) == make(rules=sl.HouseRules(roll_again_on=6))
    assert make(roll_again_on=6).rules.roll_again_on == (6,)


def test_a_keyword_leaves_the_other_rules_as_they_are():
    both = sl.HouseRules(capture=True, roll_again_on=6)
    assert sl.Board.classic(capture=True).replace(roll_again_on=6).rules == both
    assert sl.Board(30, rules=sl.HouseRules(capture=True), roll_again_on=6).rules == both
    assert sl.Board.classic(rules=both).replace(capture=False).rules.in_use == {
        "roll_again_on": (6,)
    }


def test_a_penalty_waits_while_its_limit_is_switched_off():
    board = sl.Board.classic(roll_again_on=6, streak_limit=3, streak_penalty="cancel")
    assert board.replace(streak_limit=None).replace(shields=0).replace(streak_limit=3) == board
    with pytest.raises(sl.BoardError, match="never given without a streak_limit"):
        sl.Board.classic(roll_again_on=6).replace(streak_penalty="cancel")


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(sl.BoardError, match=r"no field 'captures'.*capture"):
        sl.Board(30, captures=True)


def test_a_preset_keeps_its_own_squares():
    with pytest.raises(sl.BoardError, match=r"\[19, 31, 52\].*board.squares \|"):
        sl.Board.preset("goose", squares={10: sl.MissTurn()})
    added = GOOSE.squares | {10: sl.MissTurn()}
    assert list(sl.Board.preset("goose", squares=added).squares) == [10, 19, 31, 52]
    assert not sl.Board.preset("goose", squares={}).squares


def test_a_preset_keeps_its_own_rules():
    with pytest.raises(sl.BoardError, match=r"own block.*keywords: shields=1.*replace\(rules="):
        sl.Board.preset("goose", rules=sl.HouseRules(shields=1))
    assert sl.Board.preset("goose", shields=1).rules == sl.HouseRules(block=True, shields=1)
    assert GOOSE.replace(rules=sl.HouseRules(shields=1)).rules == sl.HouseRules(shields=1)
