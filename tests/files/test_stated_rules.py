"""A file of one's own can state every field that is not a function."""

import io
import json

import openpyxl
import pytest

import snakesladders as sl

SPECIAL = sl.Board(
    100,
    ladders={3: 22},
    squares={
        19: sl.MissTurn(),
        20: sl.MissTurn(2),
        21: sl.RollAgain(),
        23: sl.Shield(),
        31: sl.Hold((5, 6)),
        40: sl.Chance({40: 1, 44: 2}),
        50: sl.Choice([55, 50]),
    },
)
FORMS = {
    "map": """{"jumps": {"3": 22}, "squares": {
        "19": "miss a turn", "20": {"miss_turn": 2}, "21": "roll_again", "23": "shield",
        "31": {"hold": [5, 6]}, "40": {"chance": {"40": 1, "44": 2}},
        "50": {"choice": [55, 50]}}}""",
    "objects": """{"ladders": [[3, 22]], "specialSquares": [
        {"square": 19, "type": "missTurn"}, {"square": 20, "type": "miss_turn", "turns": 2},
        {"21": "roll again"}, ["shield", 23], {"31": {"kind": "hold", "until": [5, 6]}},
        {"square": 40, "kind": "chance", "value": [40, 44, 44]}, ["choice", 50, 55, 50]]}""",
    "header": "kind,start,end,value\nladder,3,22,\nmiss a turn,19,,\nmiss turn,20,20,2\n"
    "roll again,21,,\nshield,23,,\nhold,31,,5 6\nchance,40,,40:1 44:2\nchoice,50,,55 50\n",
    "two tables": "from,to\n3,22\n\nsquare,special,value\n19,Miss a go\n20,skip turn,2\n"
    "21,roll again\n23,shield\n31,hold,5 6\n40,chance,40 44 44\n50,choice,55 50\n",
    "no header": "19,miss a turn\n3,22\n20,miss turn,2\n21,roll again\nshield,23\n31,hold,5,6\n"
    "chance,40,40,44,44\nchoice,50,55,50\n",
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_special_squares(text, read):
    assert read(text, size=100) == SPECIAL


@pytest.mark.parametrize(
    ("stated", "fields"),
    [
        ({"size": 30, "goal": 28, "30": 4}, {"size": 30, "goal": 28, "snakes": {30: 4}}),
        (
            {"overshoot": "reroll", "die": {"-1": 1, "2": 3}},
            {"overshoot": "reroll", "die": {-1: 1, 2: 3}},
        ),
        ({"die": {"faces": [1, 1, 2]}}, {"die": {1: 2, 2: 1}}),
        ({"die": {"weights": [1, 3]}}, {"die": {1: 1, 2: 3}}),
        ({"die": "2d6"}, {"die": sl.Die.fair(6, 2)}),
        ({"dice": {"sides": 6, "count": 2}}, {"die": sl.Die.fair(6, 2)}),
        (
            {"die": {"choice": {"safe": "d2", "bold": {"3": 1}}}},
            {"die": sl.Choice({"safe": 2, "bold": {3: 1}})},
        ),
        ({"strategy": "to_win"}, {"strategy": "to_win"}),
        (
            {"optional_ladders": True, "rules": {"shields": 1}},
            {"rules": sl.HouseRules(shields=1, optional_ladders=True)},
        ),
    ],
    ids=str,
)
def test_json_states_a_field(stated, fields, read):
    assert read(json.dumps(stated), size=fields.get("size", 100)) == sl.Board(**fields)


def test_a_table_states_dice_and_house_rules(read):
    text = "die,2d6\nroll again on,doubles\nstreak limit,3\nstreak penalty,10\ncapture,yes\n3,22"
    rules = sl.HouseRules("doubles", 3, 10, capture=True)
    assert read(text, size=100) == sl.Board(
        100, ladders={3: 22}, die=sl.Die.fair(6, 2), rules=rules
    )


@pytest.mark.parametrize("size", [{"squares": 30}, {"size": [6, 5]}, {"grid": [6, 5]}], ids=str)
def test_json_states_the_size(size, read):
    assert read(json.dumps(size)) == sl.Board(30)


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        ("capture: off", {}),
        ("Swap places: yes", {"rules": sl.HouseRules(swap=True)}),
        ("knock back: 3", {"rules": sl.HouseRules(bump=3)}),
        ("blocking: on", {"rules": sl.HouseRules(block=True)}),
        ("enter on: 1 or 6", {"rules": sl.HouseRules(enter_on=(1, 6))}),
        ("roll again after: a ladder", {"rules": sl.HouseRules(roll_again_after="ladder")}),
        (
            "rollAgainAfter: ladders and chutes",
            {"rules": sl.HouseRules(roll_again_after=("ladder", "snake"))},
        ),
        (
            "roll_again_on: 5,6\nstreak limit: 3\nstreak penalty: miss a turn",
            {"rules": sl.HouseRules((5, 6), 3, "miss_turn")},
        ),
        (
            "safe squares: 8, 14\njail: 31",
            {"squares": {8: sl.Safe(), 14: sl.Safe(), 31: sl.Prison()}},
        ),
        ("die faces: 1, 1, 2", {"die": {1: 2, 2: 1}}),
        ("die faces: 2,1,0", {"die": sl.Die([0, 1, 2])}),
        ("die weights: [1, 1, 2]", {"die": {1: 1, 2: 1, 3: 2}}),
        ("die: [0.25, 0.75]", {"die": {1: 1, 2: 3}}),
        ("move: goose", {"move": sl.Board.preset("goose").move}),
    ],
    ids=range(14),
)
@pytest.mark.parametrize(
    ("jumps", "suffix"), [("start,end\n97,4", ".csv"), ("97 4", ".txt"), ("97: 4", ".yaml")]
)
def test_rules_as_people_type_them(lines, fields, jumps, suffix, read):
    assert read(f"{lines}\n{jumps}", suffix) == sl.Board(snakes={97: 4}, **fields)


NEW_RULES = {
    ".json": '{"97": 4, "safe": [8], "squares": {"31": "prison"}, "rules": {"bump": 3, '
    '"rollAgainOn": 6, "streakLimit": 2, "streakPenalty": "miss_turn", '
    '"rollAgainAfter": ["snake"]}}',
    ".yaml": "97: 4\nsquares: {8: safe, 31: prison}\nrules:\n  bump: 3\n  roll_again_on: [6]\n"
    "  streak_limit: 2\n  streak_penalty: miss_turn\n  roll_again_after: [snake]",
    ".toml": 'snakes = [[97, 4]]\nprison = 31\nsquares = {8 = "safe"}\n[rules]\nbump = 3\n'
    'roll_again_on = 6\nstreak_limit = 2\nstreak_penalty = "miss_turn"\nroll_again_after = "snake"',
    ".csv": "bump;3\nroll_again_on;6\nstreak_limit;2\nstreak_penalty;miss_turn\n"
    "roll_again_after;snake\n97;4\n8;safe\n31;prison",
}


@pytest.mark.parametrize("suffix", [*NEW_RULES, ".xlsx"])
def test_every_kind_of_file_knows_the_rules_for_meeting(suffix, read):
    if not (contents := NEW_RULES.get(suffix)):
        book, file = openpyxl.Workbook(), io.BytesIO()
        for line in NEW_RULES[".csv"].splitlines():
            book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split(";")])
        book.save(file)
        contents = file.getvalue()
    rules = sl.HouseRules(6, 2, "miss_turn", bump=3, roll_again_after="snake")
    squares = {8: sl.Safe(), 31: sl.Prison()}
    assert read(contents, suffix) == sl.Board(snakes={97: 4}, squares=squares, rules=rules)


def test_safe_squares_and_prisons_may_be_rows(read):
    text = "kind,start,end\nsnake,97,4\nSafe square,8,\nprison,31,31"
    assert read(text).squares == {8: sl.Safe(), 31: sl.Prison()}


@pytest.mark.parametrize(
    ("line", "keyword"),
    [
        ("die: [1, 2, 3]", {"die": 4}),
        ("dice: 2", {"die": 4}),
        ("size: large", {"size": 120}),
        ("rows: many", {"size": 120}),
        ("overshoot: wrap round", {"overshoot": "bounce"}),
        ("capture: sometimes", {"rules": sl.HouseRules(capture=True)}),
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".yaml"])
def test_a_keyword_overrules_a_value_that_cannot_be_read(line, keyword, suffix, read):
    with pytest.raises(sl.BoardError):
        read(f"{line}\n97: 4", suffix)
    assert read(f"{line}\n97: 4", suffix, **keyword) == sl.Board(snakes={97: 4}, **keyword)


def test_a_house_rule_as_a_keyword_adds_to_the_files_own(read):
    board = read("capture: yes\nstreak limit: 3\n97,4", roll_again_on=6)
    assert board == sl.Board(snakes={97: 4}, capture=True, roll_again_on=6, streak_limit=3)
    assert read("capture: yes\n97,4", capture=False) == sl.Board(snakes={97: 4})


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_keyword_may_not_drop_the_files_own_rules_or_squares(is_saved, read, tmp_path):
    text = "capture: yes\n97,4\n19,shield"
    if is_saved:
        read(text).to_json(tmp_path / "saved.json")
        text = (tmp_path / "saved.json").read_text()
    with pytest.raises(sl.BoardError, match="would drop this board's own capture"):
        read(text, rules=sl.HouseRules(roll_again_on=6))
    with pytest.raises(sl.BoardError, match=r"would drop this board's own special squares on \[19"):
        read(text, squares={10: sl.MissTurn()})
    assert read(text, rules=sl.HouseRules(), squares={}) == sl.Board(snakes={97: 4})


@pytest.mark.parametrize(
    "text",
    [
        "31,hold until,3",
        "square,kind,until\n31,hold,3",
        '{"31": {"hold": [3]}}',
        '{"31": {"hold_until": 3}}',
    ],
)
def test_a_hold_names_its_face(text, read):
    assert read(text, size=40).squares == {31: sl.Hold(until=3)}


@pytest.mark.parametrize("line", ["Roll again on a 6", "roll again on 6"])
def test_a_rule_needs_no_colon(line, read):
    assert read(f"{line}\n97,4") == sl.Board(snakes={97: 4}, roll_again_on=6)


def test_the_callers_goal_frees_the_last_square(read):
    assert read("72,51", size=72, goal=68) == sl.Board(72, goal=68, snakes={72: 51})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"die": [1, 2, 3]}', "faces or weights; call it die_faces .* die_weights"),
        ("die: 1 2 3", "faces or weights"),
        ("die weights: 1,000 2,000", "may have thousands"),
        ("dice: 2", "may count the dice or their sides"),
        ("board: 10", "may be the size or one side"),
        ("size: 30\nswap: yes\ncapture: yes", "keep one"),
        ("size: 30\nbump: yes", "as in bump=3"),
        ("move: duck", "unknown move 'duck'"),
        ('{"dice": {"min": 1, "max": 6}}', "no single reading"),
        ('{"dice": {"amount": 2, "eyes": 6}}', "no single reading"),
        ('{"dice": [6, 4]}', "faces or weights"),
        ("rows: 8x8\ncolumns: 2\n3,8", "line 1: '8x8' is not a whole number"),
        ("kind,start,end\nchoice,50,55 50", "line 2: .* in a column 'value'"),
        ("goal: 30\n3,22", "the goal, 30, need not be the last square"),
        ("19,shield\n19,roll again", "line 2: square 19 already holds Shield"),
        ("19,shield\n19,99", "square 19 holds both"),
        ("31,hold,3", "line 1: hold 3 may give a face or a number of turns"),
        ("square,kind,turns\n31,hold,3", "line 2: hold 3 may give a face or a number of turns"),
        ("chance,30,44", "line 1: .* give two squares or more"),
        ("kind,start,end\nmiss turn,19,20", "line 2: a miss_turn square has no end"),
        ("start,end,turns\n3,22,1", "line 2: 'turns'.*: not understood"),
    ],
)
def test_a_doubtful_rule_is_refused(text, message, read):
    with pytest.raises(sl.BoardError, match=message):
        read(text)
