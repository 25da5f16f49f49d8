"""Every question follows a step function, or refuses it by name."""

import enum
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from step_rules import GAMES, SMALL, capture, event_cards, full_pack, small, usual

import snakesladders as sl
from snakesladders.board.wording import rules_in_words

DICE = sl.Choice({"d2": 2, "d6": 6})
LINE_UP = {"starts": [5, 0, 9], "to_move": 2, "until": 2}
CORE = ["turn", "player", "roll", "from_square", "to_square"]


def three_sixes(piece):
    piece.memory = piece.memory + 1 if piece.roll == 6 else 0
    if piece.memory == 3:
        piece.square = piece.memory = 0
    else:
        usual(piece)
        piece.again = piece.roll == 6


ALONE = {
    "expected_turns": lambda b: b.expected_turns(),
    "expected_turns in fractions": lambda b: b.expected_turns(rational=True).astype(str),
    "expected_visits": lambda b: b.expected_visits()["visits"].to_frame(),
    "position_distribution": lambda b: b.position_distribution(5),
    "reach_probability": lambda b: b.reach_probability([12, 14], avoid=18),
    "traps": lambda b: b.traps(),
    "impossible_turns": lambda b: b.impossible_turns(5),
    "tail_decay": lambda b: b.tail_decay(),
    "quasi_stationary": lambda b: b.quasi_stationary(),
    "die_effects": lambda b: b.die_effects(),
    "jump_stats": lambda b: b.jump_stats(),
    "transient_matrix": lambda b: b.transient_matrix(),
    "fundamental_matrix": lambda b: b.fundamental_matrix(),
    "transition_matrix": lambda b: pd.DataFrame(b.transition_matrix(2).toarray()),
    "roll_matrix": lambda b: pd.DataFrame(b.roll_matrix().toarray()),
    "jump_matrix": lambda b: pd.DataFrame(b.jump_matrix().toarray()),
    "shortest_game": lambda b: b.shortest_game()[CORE],
    "race": lambda b: sl.race([b, sl.Board(20)]),
    "drama": lambda b: b.drama(),
    "sweep": lambda b: sl.sweep(b, size=[20, 24], overshoot=["clamp", "bounce"]),
}
TOGETHER = {
    "summary": lambda b: b.summary(**LINE_UP),
    "summary in fractions": lambda b: (
        b.replace(size=9, jumps={3: 7, 8: 2}).summary(starts=[1, 4], rational=True).astype(str)
    ),
    "summary given finish": lambda b: b.replace(die={2: 1, 6: 1, 3: 1}).summary(
        starts=[1, 2], given_finish=True
    ),
    "exact_distribution": lambda b: b.exact_distribution(30, **LINE_UP),
    "quantiles": lambda b: b.quantiles([0, 0.5, 0.99, 1], **LINE_UP),
    "snakes": lambda b: b.count_distribution("snakes", 9, **LINE_UP),
    "landings": lambda b: b.count_distribution(14, 5, **LINE_UP),
    "playing_time": lambda b: b.playing_time(**LINE_UP),
    "finishes_within": lambda b: b.finishes_within([1, 3], players=2),
    "win_probabilities": lambda b: b.win_probabilities(starts=[5, 0, 9], to_move=2),
    "place_probabilities": lambda b: b.place_probabilities(starts=[5, 0, 9], to_move=3),
    "odds": lambda b: b.odds(b.replay(1, seed=2, **LINE_UP)),
    "jump_stats": lambda b: b.jump_stats(starts=[2, 1]),
    "simulate": lambda b: b.simulate(300, seed=1, **LINE_UP),
    "simulate many": lambda b: b.simulate(20_000, seed=1, starts=[5, 0], to_move=2),
    "simulate_distribution": lambda b: b.simulate_distribution(20_000, seed=1, players=2),
    "replays": lambda b: b.replays(30, seed=1, **LINE_UP)[CORE],
    "play": lambda b: b.play([3, 3, 6, 6, 6, 2, 1, 5, 4], players=2)[CORE],
    "goodness_of_fit": lambda b: sl.goodness_of_fit(
        b, b.simulate(999, seed=1, players=2), players=2
    ),
    "compare_to_exact": lambda b: sl.compare_to_exact(b, list(range(3, 30)) * 9, players=2),
    "compare_boards": lambda b: sl.compare_boards([b, b.replace(size=21)], players=2),
}


def twins(name):
    """A board with a step function, and the same game from built-in rules."""
    step, own, built_in = {
        "three sixes": (three_sixes, {"memory": 0}, {"roll_again_on": 6, "streak_limit": 3}),
        "capture": (capture, {}, {"capture": True}),
        "choice": (usual, {"die": DICE}, {"die": DICE}),
    }[name]
    return small(step, overshoot="exact", **own), small(None, overshoot="exact", **built_in)


@pytest.mark.parametrize("rule", ["three sixes", "choice"])
@pytest.mark.parametrize("ask", ALONE.values(), ids=ALONE)
def test_a_question_about_one_piece_follows_the_rule(rule, ask):
    assert_frame_equal(*map(ask, twins(rule)), rtol=1e-9)


@pytest.mark.parametrize("rule", ["three sixes", "capture"])
@pytest.mark.parametrize("ask", TOGETHER.values(), ids=TOGETHER)
def test_a_question_about_several_players_follows_the_rule(rule, ask):
    if rule == "three sixes" and ask is TOGETHER["landings"]:
        rule = (
            "choice"  # The built-in penalty is no landing; a step that never walks lands at rest.
        )
    assert_frame_equal(*map(ask, twins(rule)), rtol=1e-9)


def test_a_stopped_walk_is_no_landing():
    landings = sl.Board.preset("hasbro", step=usual).expected_visits()["landings"]
    assert landings[99] == pytest.approx(0.2586034617)


def test_a_game_that_may_not_end_is_answered_given_that_it_does():
    fields = {"die": {2: 1, 3: 1}, "overshoot": "exact", "jumps": {3: 7}}
    boards = sl.Board(9, step=capture, **fields), sl.Board(9, capture=True, **fields)
    for given_finish in False, True:
        rows = (board.summary(players=2, given_finish=given_finish) for board in boards)
        assert_frame_equal(*rows, rtol=1e-9)


def test_best_play_depends_on_the_memory():
    def tires(piece):
        """After a roll above 2, a roll above 2 is lost."""
        if not (piece.memory and piece.roll > 2):
            usual(piece)
        piece.memory = piece.roll > 2

    board = sl.Board(30, die=DICE, step=tires, memory=False)
    best = board.best_play().query("best and square == 10").set_index("memory")["option"]
    assert best.to_dict() == {False: "d6", True: "d2"}
    assert board.simulate(20_000, seed=1)["turns"].mean() == pytest.approx(
        board.summary()["mean_turns"].item(), rel=0.01
    )


@pytest.mark.parametrize("strategy", ["fastest", lambda square, options: options[square % 2]])
def test_pieces_that_meet_choose_their_dice_by_the_strategy(strategy):
    fields = {"die": sl.Choice({"d4": 4, "d6": 6}), "overshoot": "exact", "strategy": strategy}
    boards = small(capture, **fields), small(None, capture=True, **fields)
    for ask in TOGETHER["summary"], TOGETHER["simulate"], TOGETHER["simulate many"]:
        assert_frame_equal(*map(ask, boards), rtol=1e-9)


def test_states_and_replays_show_what_is_remembered():
    board = GAMES["two sixes running"]()
    assert board.states()["memory"].tolist()[:101] == [None] * 101
    assert set(board.states()["memory"][101:]) == set(range(1, 7))
    game = board.replay(0, seed=1)
    assert game["memory"].tolist() == game["roll"].tolist()
    assert "memory" not in small(usual).replay(0, seed=1)


def test_a_missed_turn_has_no_roll():
    board = sl.Board(2, die=1, step=lambda piece: (piece.walk(1), setattr(piece, "miss", 2)))
    assert board.summary(rational=True)[["mean_turns", "mean_rolls"]].values.tolist() == [[4, 2]]
    assert board.play([1, 1])["event"].tolist() == ["", "missed turn", "missed turn", "finish"]


def test_every_jump_counts_and_the_first_walk_lands():
    def twice(piece):
        for each in piece, piece, *piece.others:
            each.walk(1)
            each.jump()

    board = sl.Board(9, die=1, ladders={1: 3, 4: 6}, step=twice)
    move = board.play([1], players=2).iloc[0]
    assert move[["landed", "to_square", "displaced", "displaced_to"]].tolist() == [1, 6, "2", 3]
    assert board.jump_stats()["mean_uses"].tolist() == [1, 1]
    assert board.reach_probability(4)["probability"][0] == 1


@pytest.mark.parametrize(
    "options", [[1, 2, 2], (2, 1, 2), {1: 1, 2: 2}, {1: Fraction(1, 3), 2: Fraction(2, 3), 3: 0}]
)
def test_a_draw_has_the_chances_of_its_options(options):
    board = sl.Board(2, die=1, step=lambda piece: piece.walk(piece.draw(options)))
    assert board.summary(rational=True)["mean_turns"].item() == Fraction(4, 3)


def test_a_draw_may_be_of_things_that_cannot_be_hashed_or_sorted():
    def cards(piece):
        piece.walk(piece.draw([{"steps": 1}, {"steps": 2}])["steps"])
        piece.draw([usual, capture, None])
        if piece.others:
            piece.draw(piece.others).square = 0

    assert sl.Board(2, die=1, step=cards).summary()["mean_turns"].item() == pytest.approx(1.5)
    wins = sl.Board(2, die=1, step=cards).win_probabilities(2, rational=True)
    assert wins["probability"].tolist() == [Fraction(2, 3), Fraction(1, 3)]


def test_a_walk_follows_an_overshoot_function():
    def win_or_stay(square, roll, size):
        return [(size, 1), (square, 3)]

    doubled = small(lambda piece: (piece.walk(2 * piece.roll), piece.jump()), overshoot=win_or_stay)
    expected = small(None, die=sl.Die([2, 4, 6, 8, 10, 12]), overshoot=win_or_stay)
    assert_frame_equal(doubled.summary(), expected.summary(), rtol=1e-9)


@pytest.mark.parametrize("players", [1, 3])
@pytest.mark.parametrize("step", [event_cards, full_pack])
def test_a_replay_with_draws_is_the_simulated_game_and_can_be_played_again(step, players, tmp_path):
    board = small(step)
    games, moves = (ask(40, seed=3, players=players) for ask in (board.simulate, board.replays))
    assert moves.groupby("game")["turn"].max().tolist() == games["turns"].tolist()
    assert moves.groupby("game")["roll"].count().tolist() == games["rolls"].tolist()
    moves.to_csv(tmp_path / "log.csv")
    assert_frame_equal(board.play(pd.read_csv(tmp_path / "log.csv")), moves)


def test_given_rolls_take_their_draws_from_chances():
    board = small(event_cards)
    game = board.play([5, 2], chances=["on 3"])
    assert game["to_square"].tolist() == [12, 4]
    assert game["drew"].dropna().to_dict() == {1: "on 3"}
    with pytest.raises(sl.BoardError, match=r"draws one of \['back 3',.*chances="):
        board.play([5])


def test_a_game_too_large_to_list_is_simulated(monkeypatch):
    monkeypatch.setattr("snakesladders.limits.FULL_SEARCH", sl.limits.QUICK_SEARCH)
    board = sl.Board(40, start=26, die=1, step=full_pack)
    with pytest.raises(sl.LimitError, match=r"piece.shared has taken [\d,]+ values.*simulate"):
        board.summary()
    # Two cards fall short of 14 in 78 of the 169 pairs; the six pairs of equal cards are rarer.
    short = (78 * 16 - 6 * 4) / (52 * 51)
    turns = board.simulate(20_000, seed=1)["turns"]
    assert (turns > 2).mean() == pytest.approx(short, abs=4 * 0.5 / 20_000**0.5)


def test_a_seed_gives_the_same_games_on_threads_and_processes():
    board = small(event_cards)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for players in 1, 2:
            here = board.simulate(1_500, seed=5, players=players, threads=1)
            assert here.equals(board.simulate(1_500, seed=5, players=players, threads=3))
            assert here.equals(board.simulate(1_500, seed=5, players=players, executor=pool))
        assert sl.compare_boards([board], executor=pool).equals(sl.compare_boards([board]))


def test_random_boards_are_solved_under_the_rule():
    def no_jumps(piece):
        piece.walk(piece.roll)

    boards = sl.random_boards(3, 30, ladders=3, snakes=3, seed=1, step=no_jumps)
    means = sl.compare_boards(boards, columns="mean_turns")["mean_turns"]
    assert np.allclose(means, sl.Board(30).summary()["mean_turns"].item())


@pytest.mark.parametrize(
    ("ask", "way_round"),
    [
        (lambda board: board.to_json("never.json"), r"replace\(step=None\)"),
        (lambda board: board.jump_effects(), "jump_effects cannot.*replace"),
        (lambda board: board.drama(), "drama cannot.*replays"),
        (lambda board: board.replace(die=DICE).best_play(2), "strategy function"),
        (lambda board: board.replace(die=DICE, strategy="to_win").simulate(9, players=2), "others"),
        (lambda board: sl.race([board, board]), "uses others.*win_probabilities"),
        (lambda board: sl.diagnose(board, [5, 9] * 99), "diagnose cannot.*goodness_of_fit"),
        (lambda board: sl.design_board(20, mean_turns=9, step=board.step), "random_boards"),
        (lambda _: sl.Board(20, jumps=SMALL, step=jumps_on_even_rolls).jump_matrix(), "transition"),
    ],
)
def test_a_call_that_cannot_follow_the_rule_says_what_to_do(ask, way_round):
    with pytest.raises(sl.BoardError, match=way_round):
        ask(small(capture))


def jumps_on_even_rolls(piece):
    piece.walk(piece.roll)
    if piece.roll % 2 == 0:
        piece.jump()


def test_a_piece_that_has_missed_a_turn_takes_the_best_die():
    def rests(piece):
        usual(piece)
        piece.miss = 1

    def rests_and_looks(piece):
        rests(piece)
        assert len(piece.others) < 2

    apart, together = (sl.Board(20, die=DICE, step=step) for step in (rests, rests_and_looks))
    assert_frame_equal(apart.summary(players=2), together.summary(players=2), rtol=1e-9)
    assert apart.play(game := apart.replay(0, seed=1)).equals(game)


@pytest.mark.parametrize("first", [1, 2])
def test_a_game_must_be_given_from_its_first_move(first):
    game = small(three_sixes, memory=0).play([6, 6, 1, 2], players=2)
    with pytest.raises(sl.BoardError, match="from its first move"):
        small(three_sixes, memory=0).odds(game.iloc[first:])


def test_a_seed_gives_the_same_draws_in_whatever_order_a_set_lists_them():
    suits = list(enum.Enum("Suit", "CLUBS HEARTS SPADES"))
    cards = [*suits, None, "joker", 7, frozenset("ab"), frozenset("c"), ("x", 1), sl.MissTurn(2)]

    def games(order):
        board = sl.Board(50, die=1, step=lambda piece: piece.walk(cards.index(piece.draw(order))))
        return board.simulate(20, seed=1)

    assert games(cards).equals(games(cards[::-1]))


def test_a_rule_that_reads_the_jumps_follows_a_change_to_them():
    def half_way_up(piece):
        piece.walk(piece.roll)
        piece.square = (piece.square + piece.ladders.get(piece.square, piece.square)) // 2
        piece.square = piece.snakes.get(piece.square, piece.square)

    board, halved = small(half_way_up), sl.Board(20, jumps={3: 7, 8: 10, 14: 4, 18: 9})
    assert np.allclose(board.jump_stats()["effect"], halved.jump_stats()["effect"])
    assert board.play([3])["event"].item() == "moved"


def test_a_race_refuses_two_boards_that_would_share_a_memory():
    tame = GAMES["snakes bite once, small"]()
    assert (
        sl.race([tame, small(None)])["probability"][1] > small(None).win_probabilities().iloc[0, 0]
    )
    with pytest.raises(sl.BoardError, match=r"shared.*piece\.memory.*win_probabilities"):
        sl.race([tame, tame])


def pushes_the_others(piece):
    usual(piece)
    if piece.square == 7:
        for steps, other in enumerate(piece.others, 2):
            other.walk(-steps)


def test_a_replay_plays_again_though_a_piece_was_moved_before_its_first_roll():
    board = small(pushes_the_others)
    game = board.play([2, 1, 1, 2], starts=[5, 12, 19])
    assert game["from_square"].tolist() == [5, 10, 16, 7]
    assert board.play(game).equals(game)


def test_the_pictures_follow_the_rule(tmp_path):
    from matplotlib import pyplot as plt

    board = small(pushes_the_others)
    ax = sl.plot.game(board.play([2, 1, 1, 2], starts=[5, 12, 19]), board)
    strokes = [
        line.get_ydata()[:2].tolist() for line in ax.lines if line.get_gid() == "Moved by another"
    ]
    assert strokes == [[12, 10], [19, 16]]
    for each in GAMES["snakes bite once, small"](), small(full_pack, die=1):
        printed = " ".join(rules_in_words(each))
        assert each.step.__doc__ in printed
        assert ("Roll" in printed) == (each.die.sides == 6)
        sl.plot.printable(each, tmp_path / "page.png", labels={5: "Card"})
    plt.close("all")
    assert "past 20, stay where you are" in rules_in_words(small(usual, overshoot="exact"))[-1]


def test_a_replay_shows_the_options_drawn_and_a_change_to_another_piece(tmp_path):
    def tosses(piece):
        usual(piece)
        if piece.draw([True, False]) and piece.others:
            piece.others[0].miss = piece.draw([1, 2])

    board = small(tosses)
    game = board.play([1, 1], players=2, chances=[True, 1, False])
    assert game["drew"].tolist() == [(True, 1), None, False]
    assert game["event"].tolist() == ["changes another", "missed turn", ""]
    game.to_csv(tmp_path / "game.csv")
    assert board.play(pd.read_csv(tmp_path / "game.csv")).equals(game)
