"""Whatever could change the game is read or refused, and never skipped."""

import ast
import random
import re
import tracemalloc

import pytest

import snakesladders as sl

BOARD = sl.Board.from_jumps({3: 22, 97: 4})


def suggested(error):
    """The list that a refusal offers for ignore=."""
    return ast.literal_eval(str(error.value).partition("pass ignore=")[2])


@pytest.mark.parametrize(
    "title",
    [
        *("What we drew in class", "Title: Ours", "Class 4B, March 2026", "Made on 1-12-2026"),
        *("2025-26", "Year 4,2026", "Teacher: Miss Lee\nRoom 12", "Snakes and Ladders: our game"),
        *("Printed 5 March 2026", "Exported: 2026-03-05 10:30", "For 2-4 players, ages 5-8"),
        *("# 8x8", "5 March 2026", "The Board Game", "Year 4 - Term 2", "Grade 5, unit 3"),
        *("Back to school", "Once upon a time", "Dino Dice Dash", "The Snake Pit", "Ages 5-8"),
        *("Race to the Finish", "Capture the flag", "Snakes and Ladders 1-100", "# The Snake Pit"),
        *("The Snake Pit 5/3/2026", "101 things to climb", "Title: Roll and win"),
        *("Jungle Run: Class 4B edition", "Jungle Run: a game for two", "Theme: Under the Sea"),
        *("Start to Finish", "From Start to Finish", "Heads or Tails", "Jungle Run", "My board"),
        *("Board 2", "Board 4B", "Board 2: Jungle", "Table 1: Snakes and Ladders", "Version 1.2"),
        *("Top to Bottom", "Heads or tails?"),
    ],
)
@pytest.mark.parametrize(
    "table", ["Start,End\n3,22\n97,4", "3;22\n97;4", "3 22\n97 4", "L 3 22\nS 97 4"]
)
def test_a_title_reads_like_a_clean_file(title, table, read):
    assert read(f"{title}\n{table}") == BOARD


@pytest.mark.parametrize(
    "line",
    [
        *("Exact roll to win", "Two dice", "30 squares", "Our 8 by 8 board", "Our 8x8", "Use 2d6"),
        *("You must land exactly", "Class 4B, exact finish", "Title: our 30-square board"),
        *("Overshoot rule: bounce", "bounce,yes", "diceCount = 2", "mines,3", "mode: hard"),
        *("die (two of them): 6", "With a four-sided die", "Sixes: roll again", "Game Mode: Hard"),
        *("Win Rule: Bounce back", "Exact Win: Not needed", "House Rules: Sixes roll again"),
        *("Board 2: two dice", "Too high: Bounce back", "Winning: Must be exact"),
    ],
)
def test_a_line_that_states_a_rule_is_refused_with_a_cure_that_works(line, read):
    text = f"Ours\n{line}\nStart,End\n3,22\n97,4\n"
    with pytest.raises(sl.BoardError, match=r"line 2: .* may change the game") as error:
        read(text)
    assert read(text, ignore=suggested(error)) == read(text, ignore=line) == BOARD
    assert read(text.replace(line, f"# {line}")) == BOARD


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("overshot: exact\nstart,end,speed\n3,22,1\n97,4,2\nwrap: true", ".csv"),
        (
            "overshot: exact\njumps: [{from: 3, to: 22, speed: 1}, [97, 4]]\nrules: {wrap: 1}",
            ".yml",
        ),
        ('{"overshot": 1, "players": {"red": {"speed": 2}}, "3": 22, "97": 4, "wrap": 0}', ".json"),
    ],
)
def test_one_message_lists_everything_unknown(text, suffix, read):
    with pytest.raises(sl.BoardError, match=r"'overshot' \(did you mean overshoot\?\)") as error:
        read(text, suffix)
    assert sorted(suggested(error)) == ["overshot", "speed", "wrap"]
    assert read(text, suffix, ignore=suggested(error)) == BOARD
    with pytest.raises(sl.BoardError, match=r"mine\.\w+: [^;]*'speed'[^;]*: not understood"):
        read(text, suffix, ignore=["overshot", "wrap"])


@pytest.mark.parametrize(
    "text",
    [
        "1\n3 14\n1\n17 6\n1\n7 12",
        "Ladders\n3 14\nSnakes\n17 6\nCards\n7 12",
        "Ladders: 1\n3 14\nSnakes: 1\n17 6\nCards: 1\n7 12",
        "A ladder goes 3-14\n17,6",
        "portal 3 14\n17 6",
        "up: 3-14, 7-12\n17,6",
        "3 1z\n17 6",
        "ladder 3\n17 6",
        "start,end,start2,end2\n3,14,17,6",
        "ladder_start,ladder_end,snake_head,snake_end\n3,14,17,6",
        '{"Board": "1", "Type": [{"LadderOBJ": [{"start": 3, "end": 9}]}]}',
        '{"snakes": {"17": 6}, "laders": {"3": 14}}',
        '{"snakes": {"17": 6}, "up": "3-14"}',
        '{"numSnakes": 5, "numLadders": 5, "die": 6}',
    ],
)
def test_no_offer_is_made_to_ignore_what_counts_or_holds_jumps(text, read):
    with pytest.raises(
        sl.BoardError, match=r"a count or|may head|no partner|may hold jumps|not understood"
    ) as error:
        read(text, size=30)
    assert "ignore=" not in str(error.value)


def test_a_board_that_ignoring_leaves_bare_is_refused(read):
    text = '{"Board": "1", "Type": [{"LadderOBJ": [{"start": 3, "end": 9}]}]}'
    with pytest.raises(sl.BoardError, match=r"without \['Type'\] there are no ladders or snakes"):
        read(text, size=30, ignore="Type")
    assert read(text, size=30, ignore="Type", ladders={3: 9}) == sl.Board(30, ladders={3: 9})


ONE = '{"size": 30, "ladders": [[3, 14]]}'


@pytest.mark.parametrize(
    "text",
    [
        f'{{"boards": [{ONE}, {ONE}]}}',
        f'{{"boards": {{"easy": {ONE}, "hard": {ONE}}}}}',
        f'{{"data": [{ONE}, {ONE}]}}',
        f"[{ONE}, {ONE}]",
    ],
)
def test_a_list_of_boards_is_named(text, read):
    with pytest.raises(sl.BoardError, match=r"a list of boards; .* one board"):
        read(text)


@pytest.mark.parametrize(
    "tiles",
    [
        '[{"id": 3, "action": {"type": "ladder", "to": 14}}]',
        '[{"square": 3, "type": "ladder", "action": {"to": 14}}]',
        '{"3": {"action": {"ladder": 14}}}',
    ],
)
def test_a_jump_that_is_nested_in_a_tile_is_named(tiles, read):
    with pytest.raises(sl.BoardError, match="nested under 'action'"):
        read(f'{{"size": 30, "tiles": {tiles}}}')


def test_ignoring_a_players_start_leaves_the_boards_own(read):
    text = '{"start": 1, "players": [{"name": "Ann", "start": 15}], "3": 22, "97": 4}'
    with pytest.raises(sl.BoardError) as error:
        read(text)
    assert read(text, ignore=suggested(error)) == BOARD.replace(start=1)


@pytest.mark.parametrize("suffix", [".txt", ".yaml"])
def test_a_known_setting_can_be_ignored_too(suffix, read):
    assert read("capture: yes\n3: 22\n97: 4", suffix, ignore=["Capture"]) == BOARD


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Dimensions: 12\n3,22\n97,4", "line 1"),
        ("Space 3: Go To 22\n97,4", "line 1"),
        ("Space 19: Miss a Turn\n97,4", "line 1"),
        ("Roll a 6: go again\n97,4", "line 1"),
        ("Board 12\n3,22\n97,4", "line 1"),
        ("Start Steps\n3 19\n91 4", "line 1"),
        ("dst src\n22 3\n4 97", "line 1"),
        ("Finish to Start\n22 3\n4 97", "line 2"),
        ("Ladders: 3.22\n97,4", "line 1"),
        ("id,start,end\n1,3,22\n#123,5,8\n3,97,4", "line 3"),
        ("id,start,end\n1,3,22\n#2,5,\n3,97,4", "line 3"),
        ("die: 1:6\n3,22\n97,4", "line 1"),  # In R and MATLAB, that is 1 to 6.
        ("hex,start,end\n#ff0000,3,22\n#00ff00,97,4", "line 2"),
        ("9 7\nladder 3 22\nsnake 97 4", "line 1"),
        ("9 7\nLadders\n3 22\nSnakes\n97 4", "line 1"),
        ("9,7\nstart,end\n3,22\n97,4", "line 1"),
        ("ladder 3 22\n97,4", "line 2"),
        ("start,end\n3,+19\n97,4", "line 2"),
        ("start,end (steps)\n3,19\n97,4", "line 1"),
        ("kind,start,end\nladder (optional),3,22\nsnake,97,4", "line 2"),
        ("97,4\n19,miss a turn (2)", "line 2"),
        ("97,4\nmiss a turn,19,25", "line 2"),
        ("roll again,6\n97,4", "line 1"),
        ("shield: 2\n97 4", "line 1"),
        ("3,22\n# now for our snakes\n4,97", "line 2"),
        ("Ladders\n2026-03-22 00:00:00\n5-98", "line 2"),  # A spreadsheet made a date of 3-22.
        ('{"title": "Exact roll to win", "97": 4}', "key 'title'"),
        ('{"row": 12, "97": 4}', "key"),
        ('{"dice": 2.0, "97": 4}', "key 'dice'"),
        ('{"board": {"mines": 3}, "3": 22, "97": 4}', "key in 'board'"),
    ],
)
def test_what_has_two_readings_is_refused_by_its_place(text, place, read):
    with pytest.raises(sl.BoardError, match=rf"mine\.dat: {place}: "):
        read(text)


def test_a_boards_number_is_never_its_size(read):
    assert read("Board 8\nsize: 30\n3,22").size == 30
    with pytest.raises(sl.BoardError, match="states no size"):
        read("Board 8\n3,22\n63,4")


def test_a_numbered_row_with_no_jump_is_skipped_with_a_warning(read):
    with pytest.warns(sl.SkippedInputWarning, match=r"mine\.dat: skipped .*line 3") as caught:
        assert read("id,start,end\n1,3,22\n2,,\n3,97,4") == BOARD
    assert caught[0].filename.endswith("conftest.py")


@pytest.mark.parametrize("text", ["3,91", "95,shield", "chance,5,6,99", "goal: 100"])
def test_a_square_in_the_nineties_shows_that_there_are_100(text, read):
    assert read(text).size == 100


@pytest.mark.parametrize("text", ["3,90", "3,101", "100,4", "start,end", "overshoot: exact", "[]"])
def test_any_other_file_needs_a_size(text, read):
    with pytest.raises(sl.BoardError, match=r"states no size, .* pass size="):
        read(text)
    assert read(text, size=120).size == 120


@pytest.mark.parametrize(
    ("contents", "named"),
    [
        ('<?xml version="1.0"?>\n<ladder start="3" end="22"/>', "XML"),
        (BOARD.to_frame().to_html(), "HTML"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\0\0", r"\.xls"),
        (BOARD.to_frame().to_parquet(), "Parquet"),
        (b"\x89PNG\0", "neither text nor"),
        ("0,3,0\n0,0,0\n0,6,0", "from_grid"),
        ("[[-1, -1], [-1, 3]]", "from_grid"),
        ('{"tiles": [{"id": 1}, {"id": 2, "ladder": 9}]}', "an object for each tile"),
        ('[{"square": 1, "to": null}, {"square": 2, "to": 9}]', "an object for each tile"),
    ],
    ids=range(9),
)
def test_a_form_that_is_not_read_is_named(contents, named, read):
    with pytest.raises(sl.BoardError, match=named):
        read(contents)


def test_a_special_square_in_the_column_of_ends_is_sent_to_a_column_of_kinds(read):
    with pytest.raises(sl.BoardError, match=r"line 3: 'miss a turn' .* column 'kind'"):
        read("start,end\n97,4\n50,miss a turn")


def test_a_files_name_is_escaped(read):
    with pytest.raises(sl.BoardError, match=re.escape(r"mine\u202e.csv: found no")):
        read("Dear diary", "\u202e.csv")


def test_a_small_file_reserves_little_memory(read):
    read("3,22\n97,4\n")  # The first call imports.
    tracemalloc.start()
    try:
        read("3,22\n97,4\n")
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def random_file(rng, board):
    """The lines of `board` in one of the accepted forms, and the file's suffix."""
    kinds = {"ladder": list(board.ladders.items()), "snake": list(board.snakes.items())}
    jumps = [(kind, *pair) for kind, pairs in kinds.items() for pair in pairs]
    sep = rng.choice([",", ";", "\t", " "])

    def each(line):
        return [line.replace("|", sep).format(*jump) for jump in jumps]

    def by_kind(heading, line):
        return [
            text
            for kind, pairs in kinds.items()
            for text in (heading.format(kind, len(pairs)), *(line.format(*pair) for pair in pairs))
        ]

    listed = [f"{kind}s: " + ", ".join(f"{a}-{b}" for a, b in kinds[kind]) for kind in kinds]
    lines, suffix = rng.choice(
        [
            (each("{1}|{2}"), ".txt"),
            ([f"to{sep}from", *each("{2}|{1}")], ".csv"),
            ([sep.join(["colour", "kind", "start", "end"]), *each("#ff0000|{}|{}|{}")], ".csv"),
            (each("{}|{}|{}"), ".txt"),
            (each("{:.1}={},{}"), ".cfg"),
            (by_kind("{}s:", f"{{}}{sep}{{}}"), ".txt"),
            (by_kind("{}s={}", "{}:{}"), ".txt"),
            (listed, ".txt"),
            (by_kind("{}s:", "  {}: {}"), ".yaml"),
            (by_kind("{}s:", "  - [{}, {}]"), ".yml"),
            (by_kind("[{}s]", "{} = {}"), ".toml"),
        ]
    )
    return [f"size{' =' if suffix == '.toml' else ':'} {board.size}", *lines], suffix


STRAYS = (
    *("mines: {}", "bonus = {}", "portal {} {}", "portal,{},{}", "Our {}x{} board"),
    *("Up {}-{}", "Hint: {} is lucky", "{}: swap places", "{},{},7,7"),
)


def test_a_stray_line_is_always_refused(read):
    rng = random.Random(1)
    for _ in range(150):
        starts = rng.sample(range(2, 59), 6)
        ends = [rng.randrange(start + 1, 60) for start in starts[:3]]
        ends += [rng.randrange(1, start) for start in starts[3:]]
        board = sl.Board.from_jumps(dict(zip(starts, ends, strict=True)), rng.randrange(60, 200))
        lines, suffix = random_file(rng, board)
        assert read("\n".join(lines), suffix) == board, lines
        stray = rng.choice(STRAYS).format(rng.randrange(2, 60), rng.randrange(2, 60))
        lines.insert(rng.choice([0, 1, rng.randrange(len(lines) + 1), len(lines)]), stray)
        with pytest.raises(sl.BoardError):
            read("\n".join(lines), suffix)
