"""Every line, cell and key is understood, or refused, or named in a warning."""

import json
import random
import re
import tracemalloc
import warnings
from pathlib import Path

import pytest

import snakesladders as sl

BOARD = sl.Board.from_jumps({3: 22, 17: 4})
REPORTED = json.loads(Path(__file__).with_name("reported-files.json").read_text("utf-8"))


def outcome(read, *args, **fields):
    """The board or None, and the text of any refusal or warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", sl.SkippedInputWarning)
        try:
            return read(*args, **fields), " ".join(str(each.message) for each in caught)
        except sl.BoardError as error:
            return None, str(error)


@pytest.mark.parametrize("case", REPORTED, ids=lambda case: case["name"])
def test_files_that_were_once_misread(case, read):
    board, said = outcome(read, case["text"].encode(case["encoding"]), case["suffix"])
    if said:
        assert case["names"] in said
    else:
        jumps = {int(start): end for start, end in case["jumps"].items()}
        assert board == sl.Board.from_jumps(jumps, case["size"], die=case.get("faces", 6))


@pytest.mark.parametrize(
    "title", ["Exactly what we drew in class", "Title: Ours", "Strategy for the board", "# 8x8"]
)
def test_a_first_line_of_plain_words_passes_in_silence(title, read):
    assert read(f"{title}\nStart,End\n3,22\n17,4\n") == BOARD


@pytest.mark.parametrize(
    "line",
    [
        *("Overshoot rule: bounce", "bounce,yes", "Roll again on a 6", "Our 8 by 8 board"),
        *("Made on 1-12-2026", "Snakes and Ladders 1-100", "2025-26", "Year 4,2026", "dice: 2"),
        *("Note: a six rolls again", "Ours\nYou must land exactly", "9,7"),
    ],
)
def test_any_other_line_above_the_jumps_is_named_and_a_comment_is_the_cure(line, read):
    *above, last = line.split("\n")
    with pytest.warns(sl.SkippedInputWarning, match=rf"line \d \('{last}'\).*size: 64") as caught:
        assert read(f"{line}\nStart,End\n3,22\n17,4\n") == BOARD
    assert caught[0].filename.endswith("conftest.py")
    assert read("\n".join([*above, f"# {last}", "Start,End\n3,22\n17,4\n"])) == BOARD


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Dimensions: 12\n3,22\n17,4", "line 1"),
        ("id,start,end\n1,3,22\n#123,5,8\n3,17,4", "line 3"),
        ("id,start,end\n1,3,22\n#2,5,\n3,17,4", "line 3"),
        ("id,start,end\nLadders\n1,3,22\n# ladders\n#2,5,8\nSnakes\n3,17,4", "line 5"),
        ("9 7\nladder 3 22\nsnake 17 4", "line 1"),
        ("9 7\nLadders\n3 22\nSnakes\n17 4", "line 1"),
        ("id,start,end\n1,3,22\n#2,5,8\n3,17,4", "line 3"),
        ("id,start,end\n1,3,22\n42\n3,17,4", "line 3"),
        ('{"board": {"mines": 3}, "3": 22, "17": 4}', "key 'board.mines'"),
    ],
)
def test_what_is_skipped_is_placed(text, place, read):
    with pytest.warns(sl.SkippedInputWarning, match=rf"mine\.dat: skipped {place} "):
        assert read(text) == BOARD


def test_a_bare_pair_is_skipped_only_above_jumps_with_a_kind(read):
    assert read("17,4\nchance,30,40,41").snakes == {17: 4}
    with pytest.warns(sl.SkippedInputWarning, match="line 1"):
        assert read("9 7\nL 3 22\nshield 50").jumps == {3: 22}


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


def test_a_files_name_is_escaped(read):
    with pytest.raises(sl.BoardError, match=re.escape(r"mine\u202e.csv: found no")):
        read("Dear diary", "\u202e.csv")


def test_a_small_file_reserves_little_memory(read):
    read("3,22\n17,4\n")  # The first call imports.
    tracemalloc.start()
    try:
        read("3,22\n17,4\n")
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


def test_a_bare_pair_below_a_line_with_a_kind_is_a_jump_and_is_named(read):
    with pytest.warns(UserWarning, match="line 2: '3,22' has no kind") as caught:
        assert read("ladder 5 8\n3,22\n17,4").jumps == {3: 22, 5: 8, 17: 4}
    assert len(caught) == 1


def test_a_title_that_begins_with_shields_is_no_setting(read):
    with pytest.warns(sl.SkippedInputWarning, match="Shields up"):
        assert read("Shields up\n3,22\n17,4") == sl.Board.from_jumps({3: 22, 17: 4})


STRAYS = (
    *("mines: {}", "bonus = {}", "Roll again on a {}", "Class {}B", "First to {} wins", "cost,{}"),
    *("portal {} {}", "portal,{},{}", "Our {}x{} board", "For ages {}-{}", "{}/{}/2026"),
    *("Hint: {} is lucky", "{} players", "{}: swap places", "{},{},7,7"),
)


def test_a_stray_line_never_passes_in_silence(read):
    rng, refused = random.Random(1), []
    for _ in range(600):
        starts = rng.sample(range(2, 59), 6)
        ends = [rng.randrange(start + 1, 60) for start in starts[:3]]
        ends += [rng.randrange(1, start) for start in starts[3:]]
        board = sl.Board.from_jumps(dict(zip(starts, ends, strict=True)), rng.randrange(60, 200))
        lines, suffix = random_file(rng, board)
        assert read("\n".join(lines), suffix) == board, lines
        stray = rng.choice(STRAYS).format(rng.randrange(2, 60), rng.randrange(2, 60))
        lines.insert(rng.choice([0, 1, rng.randrange(len(lines) + 1), len(lines)]), stray)
        found, said = outcome(read, "\n".join(lines), suffix)
        assert said, lines
        assert found in (board, None), lines
        refused.append(found is None)
    assert 100 < sum(refused) < 500
