"""Tables and JSON as people type them: the right board, or a message with the place."""

import io

import pytest

import snakesladders as sl

BOARD = sl.Board(ladders={3: 22, 5: 8}, snakes={97: 4})
SMALL = sl.Board(30, ladders={3: 22, 5: 8}, snakes={17: 4})

TABLES = {
    "bare": "3,22\n5,8\n97,4",
    "semicolons and decimal commas": "3,0;22,0\n5,0;8,0\n97,0;4,0\n",
    "tabs": "From\tTo\n3\t22\n5\t8\n97\t4\n",
    "aligned": "  start   end\n   3 \t 22\n   5    8\n  97    4\n",
    "arrows": "3 -> 22\n5->8\n97: 4\n",
    "hyphens": "Ladders\n3-22\n5-8\nSnakes\n97-4\n",
    "dashes": "3\N{EN DASH}22\n5\N{EN DASH}8\n97\N{EN DASH}4\n",
    "colons": "size: 100\n3:22\n5:8\n97:4\n",
    "dated": "Date: 2026-1-9\nfrom,to,date\n3,22,2026-1-9\n5,8,2026-1-9\n97,4,2026-1-9\n",
    "fenced": "```csv\n3,22\n5,8\n97,4\n```\n",
    "markdown": "| start | end |\n|---|--:|\n| 3 | 22 |\n| 5 | 8 |\n| 97 | 4 |\n",
    "CRLF and blank rows": "start,end\r\n\r\n3,22\r\n,\r\n5,8\r\n97,4\r\n\r\n",
    "CR": "3,22\r5,8\r97,4\r",
    "floats": "3.0,2.2e+01\n5.000000000000000000e+00,8.00\n97., 4\n",
    "titles": "Snakes and Ladders, our edition\nYear,1952\n\nstart,end\n3,22\n5,8\n97,4\n",
    "padded title": "My board,,\n,,\n,start,end\n,3,22\n,5,8\n,97,4\n",
    "title without a header": "My board\n3,22\n5,8\n97,4\n",
    "spaced title": "Jumps from bottom to top in class\nstart end\n3 22\n5 8\n97 4\n",
    "comments": '# a 5" board\n3,22 # long\n#9,31\n5,8\n// old\n97,4\n',
    "commented header": "# end start\n22,3\n8,5\n4,97\n",
    "described in a comment": "# columns: to, from\n22,3\n8,5\n4,97\n",
    "empty column": "3,,22\n5,,8\n97,,4\n",
    "numbered by #": "#,to,from\n1,22,3\n2,8,5\n3,4,97\n",
    "pandas": ",start,end\n0,3,22\n4,5,8\n7,97,4\n",
    "pandas twice": ",Unnamed: 0,start,end\n0,0,3,22\n1,1,5,8\n2,2,97,4\n",
    "pandas without names": ",0,1\n0,3,22\n1,5,8\n2,97,4\n",
    "pandas without a header": "0,3,22\n1,5,8\n2,97,4\n",
    "R csv": '"","V1","V2"\n"1",3,22\n"2",5,8\n"3",97,4\n',
    "R table": '"start" "end"\n"1" 3 22\n"2" 5 8\n"3" 97 4\n',
    "phrases": "Starts at,Ends at\n3,22\n5,8\n97,4\n",
    "a question": "Snake or ladder?,Land on,Go to\nL,3,22\nL,5,8\nS,97,4\n",
    "ids by kind": "ladder id,head,tail,snake id,head,tail\n1,22,3,1,97,4\n2,8,5,,,\n",
    "any order and case": "END,Type,Start Square\n22,Ladder,3\n8,L,5\n4,CHUTE,97\n",
    "head high": "kind,head,tail\nladder,22,3\nladder,8,5\nsnake,97,4\n",
    "head low": "kind,head,tail\nladder,3,22\nladder,8,5\nslide,4,97\n",
    "bottom and top": "type,bottom,top\nladder,3,22\nladder,5,8\nsnake,4,97\n",
    "kind in a name": "name,bottom,top\nLadder 1,3,22\nLadder 2,5,8\nSnake 1,4,97\n",
    "kind without a header": "ladder 3 22\nladder 5 8\nsnake 4 97\n",
    "headings": "[Ladders]\n3 22\n5 8\n\nChutes:\n4 97\n",
    "commented headings": "# ladders\n3,22\n5,8\n# the snakes\n4,97\n",
    "two headers": "bottom,top\n3,22\n5,8\n\nhead,tail\n4,97\n",
    "side by side": "ladder_start,ladder_end,SnakeHead,SnakeTail\n3,22,97,4\n5,8,NA,NA\n",
    "under a banner": "Ladders,,Snakes,\nbottom,top,bottom,top\n3,22,4,97\n5,8,,\n",
    "letters for kinds": "L 3 22\nL5-8\nS 97 4\n",
    "kind equals pair": "LADDER=3,22\nLADDER=5,8\nSNAKE=97,4\n",
    "sentences": "A ladder from 3 to 22\nA ladder from 5 to 8\nA snake from 97 to 4\n",
    "typed under headings": "Ladders (up)\n3 to 22\n5 up to 8\n\nSnake(s)\n97 down to 4\n",
    "bullets": "## Ladders\n- 3-22\n• 5 → 8\n## Snakes (tail to head)\n* 4-97\n",
    "a numbered list": "Ladders:\n1. 3 to 22\n2. 5 to 8\nSnakes:\n1) 97 -> 4\n",
    "numbered anew": "Ladders\n1 3 22\n2 5 8\nSnakes\n1 97 4\n",
    "numbered kinds": "Ladder 1: 3 to 22\nLadder 2: 5 to 8\nSnake 1: 97 to 4\n",
    "prose": "Size: 100 squares.\nLadders: 3 to 22 and 5 to 8.\nSnakes: 97 to 4.\n",
    "a heading, then a line": "Ladders\n3 to 22\n5 to 8\nSnakes: 97 to 4\n",
    "a slash": "From (square),To (square),Snake/Ladder\n3,22,L\n5,8,\uff2c\n97,4,S\n",
    "from a web page": "3,\xa022\N{ZERO WIDTH SPACE}\n5,8\n97,4\n",
    "ini": "[board]\nsize = 100\n[ladders]\n3 = 22\n5 = 8\n[snakes]\n97 = 4\n[rules]\nswap = no\n",
    "a comment that agrees": "# the long ladder\n3,22\n97,4\n5,8\n",
    "counted headings": "Ladders (2)\n3 22\n5 8\nSNAKES=1\n4 97\n",
    "totals": "Ladders: 2\nSnakes: 1\nstart,end\n3,22\n97,4\n5,8\n",
    "several to a line": "Ladders: 3-22, 5-8\nSnakes: 97-4\n",
    "several with no kind": "3->22, 5->8; 97->4\n",
    "several under a heading": "Ladders\n(3,22) (5,8)\nSnakes\n97,4\n",
    "Python": "ladders = {3: 22, 5: 8}\nsnakes = {97: 4}\n",
    "no bearing": "Players: Ann, Bo\nruns = 1000\n3,22\n5,8\n97,4\n",
    "no bearing, around a header": "Date: Jan 9, 2026\nfrom,to\n3,22\n5,8\n97,4\nruns,1000\n",
    "numbered with #": "id,start,end\n#1,3,22\n#2,5,8\n#3,97,4\n",
    "quoted #": 'id,start,end\n1,3,22\n"#2",5,8\n# 9,9,31\n3,97,4\n',
    "all quoted": '"id","start","end"\n"#1","3","22"\n"2","5","8"\n"#3","97","4"\n',
    "colours": "colour,start,end\nred,3,22\n#0f0,5,8\n#00ff00,97,4\n",
    "# in a name": "name,start,end\nLadder #1,3,22\nLadder #2,5,8\nSnake #1,97,4\n",
    "# in a name between squares": "start,name,end\n3,big #1,22\n5, #fff,8\n97,,4\n",
    "quoted comment": '"# ours, of 1952",\n"3","22" # long\n5,8\n97,4\n',
    "notes": 'start,end,notes,spare\n3,22,"long,\nvery",\n5,8,1 2 3,\n97,4,,\n',
}

JSON = {
    "one map": '{"3": 22, "5": "8", "97": 4.0}',
    "two maps": '{"name": "Mine", "Ladders": {"3": 22, "5": 8}, "chutes": {"97": 4}}',
    "fenced JSON": '```json\n{"3": 22, "5": 8, "97": 4}\n```\n',
    "pairs": "[[3, 22], [5, 8], [97, 4]]",
    "pairs by kind": '{"ladders": [[3, 22], [5, 8]], "slides": [[4, 97]]}',
    "objects": '[{"from": 3, "to": 22}, {"to": 8, "from": 5, "id": 1}, {"97": 4}]',
    "objects by kind": """{"ladders": [{"bottom": 3, "top": 22}, {"head": 8, "tail": 5}],
                           "snakes": {"head": 4, "tail": 97}}""",
    "wrapped": '{"version": 1, "board": {"jumps": [[3, 22], [5, 8], ["snake", 4, 97]]}}',
    "columns": '{"start": [3, 5, 97], "end": [22, 8, 4]}',
    "an array for each end": """{"size": 100, "snakeHeads": [97], "snakeTails": [4],
                                 "ladder_bottoms": [3, 5], "ladder_tops": [22, 8], "runs": 9}""",
    "text": '{"ladders": "3-22, 5-8", "snakes": ["97 -> 4"]}',
    "rows and columns": '{"board": {"rows": 20, "cols": 5}, "3": 22, "5": 8, "97": 4}',
}


@pytest.mark.parametrize("text", [*TABLES.values(), *JSON.values()], ids=[*TABLES, *JSON])
def test_every_form_gives_the_same_board(text, read):
    assert read(text) == BOARD


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["Échelles\nto,from\n22,3\n8,5\n4,97\n", JSON["one map"]])
def test_any_encoding_will_do(text, encoding, read):
    assert read(text.encode(encoding)) == BOARD


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be"])
def test_a_big_endian_mark_is_heeded(encoding, read):
    assert read("\N{BOM}3,22\n5,8\n97,4".encode(encoding)) == BOARD


def test_text_that_is_cut_short_is_refused(read):
    with pytest.raises(sl.BoardError, match="this is not utf-16-le text"):
        read("3,22\n97,41".encode("utf-16")[:-1])


def test_a_windows_code_page_keeps_its_dashes_times_signs_and_spaces(read):
    text = "size:\xa08\xd78\r\n3\N{EN DASH}22\r\n5\N{EN DASH}8\xa0\r\n17\N{EN DASH}4\r\n"
    assert read(text.encode("cp1252")) == SMALL.replace(size=64)


def test_all_that_pandas_writes_from_a_frame_reads_back(read):
    frame = (board := sl.Board.classic()).to_frame()
    orients = "columns", "records", "index", "split", "values", "table"
    for text in (
        *(frame.to_csv(sep=sep, index=index) for sep in ",;\t " for index in (True, False)),
        *(frame.to_json(orient=orient) for orient in orients),
        frame.to_csv(header=False),
        frame.to_json(orient="records", lines=True),
        frame.to_string(),
    ):
        assert read(text) == board, text
    assert read(sl.Board().to_frame().to_csv(), size=100) == sl.Board()


@pytest.mark.parametrize("size", ["BOARD 9 7", "size: 9x7", "Rows,9\nColumns,7", "board=9,7"])
def test_a_size_may_be_rows_and_columns(size, read):
    assert read(f"{size}\nLadders\n3 22\n5 8\nSnakes\n17 4") == SMALL.replace(size=63)


@pytest.mark.parametrize(
    "text",
    [
        "Board size: 30\ndie 4\novershoot = Exact\nStart,1\n3,22\n5,8\n17,4\n",
        '{"boardSize": "30", "die": 4, "overshoot": "exact", "start": 1, "3": 22, "5": 8, "17": 4}',
    ],
)
def test_a_file_may_state_fields_and_keywords_overrule_them(text, read):
    stated = SMALL.replace(size=30, die=4, overshoot="exact", start=1)
    assert read(text) == stated
    assert read(text, size=40, die=6) == stated.replace(size=40, die=6)


def test_json_may_hold_a_loaded_die_and_house_rules(read):
    text = '{"die": {"1": 0.25, "6": 0.75}, "rules": {"rollAgainOn": [6]}, "size": 100}'
    assert read(text) == sl.Board(die={1: 1, 6: 3}, rules=sl.HouseRules(roll_again_on=(6,)))


FAULTS = {
    "kind,start,end\nsnake,4,17": "line 2: snake 4 -> 17 goes up; swap",
    "Ladders\nfrom,to\n17,4": "line 3: ladder 17 -> 4 goes down",
    "Ladders\n3,22\n17,4": "line 3: 17, 4 runs the other way from the ladder at line 2",
    "head,tail\n3,22\n17,4": "line 3: .* may be a ladder or a snake",
    "bottom,top\n17,4": "line 2: ladder 17 -> 4 goes down",
    "Snakes\nladder,3,22": "line 2: .* both a ladder and a snake",
    "100\n3,22": "line 1: '100' may be a size, a count or",
    "size,30\n3,22\n1\n5,8": "line 3: '1' may be a size, a count or",
    "3,99\nsize,": r"line 2: 'size' \(which has no value\)",
    "1,3,22\n2,99": "line 1: .* is not a ladder or a snake",
    "start,end\n1,22,99": "line 2: '99' is in a column with no name",
    "3,22\n80,120\n5,144": "the file states no size, and its highest square is 144; pass size=",
    "size,20\n3,22": "line 2: jump 3 -> 22 ends off the board",
    "size,30\nsize,40": "line 2: size is given twice",
    "3,22\n\n3,9": "line 3: a jump already starts on square 3, at line 1",
    "size,9\n3,3": "line 2: jump 3 -> 3 goes nowhere",
    "start,end,skip a turn\n3,22,\n5,8,yes": "line 3: 'skip a turn'.*: not understood",
    "type,start,end\nskip,3,3": "line 2: 'skip' is not a known kind",
    "Square,Goes to\n1,\n2,\n3,22": "line 2.*delete every row that has no jump",
    "name,start,end\na,3,22\nb,5,8\nTotal,8,30": "line 4: this row of totals",
    "start,end\n3,": "line 2: 'end' is empty",
    "start,end\n3,22,9": "line 2: '9' is in a column with no name",
    "3,22,9\n5,8,1": "line 1: .* is not a ladder or a snake",
    "l,38\n3,22": "line 1: 'l,38' may be a size, a count or",
    "size: 30\nA ladder goes 3-22": "line 2: 'A ladder goes 3-22' may be a size, a count or",
    "1-100\n3 22\n5 8": "line 1: '1-100' may be a size, a count or",
    "3,22\n#REF!,4": "line 2: '#REF!' is not a whole number",
    "3,22\n5,8.5": "line 2: '8.5' is not a whole number",
    "3;22\n5;1.000": "line 2: .* thousands or decimals",
    "Ziel,Anfang\n22,3": "line 1: .* names that say which way",
    "3,22\nAnother board\n5,8": "line 2: 'Another board' may head the rows below",
    'start,end,note\n3,22,"\n5,8,"\n': "line 2: a quote opens here",
    "bottom top head tail\n3 22 17 4\n    19 7": "line 3: spaces do not show",
    "Ladders,Snakes\n9,10": "line 2: .* need a header",
    '// mine\n{"3": 22}': "line 1, column 1: not valid JSON",
    "3,22\n15,swap places\n5,8": "line 2: '15,swap places' may be .* a faulty jump",
    "Ladders: 3\n3,22\n5,8": "line 1: the count of ladders is 2, not 3",
    "kind,head,tail\nladder,22,3\n,8,5": "line 3: the kind is empty, and may be ladder",
    "rows: 8\n3,22": "rows or columns alone do not give the size",
    "size: 10\nrows: 8\ncols: 8\n3,8": "the size, 10, is not 8 by 8",
    "colour,start,end\n#f00,3,22\n#0f0,5,8\n9 7": "line 4: '9 7' may be a size, a count or",
    "colour,start,end\n#ff0000,3,x\nred,17,4": "line 2: 'x' is not a whole number",
    "colour,start,end,speed\n#ff0000,3,22,9\nred,17,4,": "line 2: 'speed'.*: not understood",
    "name,start,end\nplayer,3,\nb,17,4": "line 2: 'end' is empty",
    "L 3 22\nS 17 4\nDrawn by us": "line 3: 'Drawn by us': not understood",
    "3,22\n17,4\nname,5,8": "line 3: 'name,5,8' may be a size, a count or",
    "kind,start,end\nsnake,17,4\nladder,1,\nladder,3,22": "line 3: 'end' is empty",
    "": "this is empty",
    "Dear diary": "found no ladders or snakes",
    '{"snakes": {"4": 17}}': r"snakes\['4'\]: snake 4 -> 17 goes up",
    '{"ladders": [{"start": 17, "end": 4}]}': r"ladders\[0\]: ladder 17 -> 4 goes down",
    '{"ladders": [], "skip_turn": [15]}': "key: 'skip_turn'.*: not understood",
    '{"rules": {"skip": 1}}': "key in 'rules': 'skip'.*: not understood",
    '{"version": 2, "3": 22}': "key: 'version'.*: not understood",
    '{"rules": {"start": 1, "finish": 100}}': "key in 'rules': 'finish'",
    '{"players": [["Ann", 15]], "97": 4}': "key: 'players'.*: not understood",
    '{"size": 9, "roll_again_after": {"snake": false}}': "roll_again_after is",
    "Goal: have fun\n97,4": "line 1: 'have fun' is not a whole number.* begin it with #",
    '{"snakes": 10}': "snakes is 10; give a map",
    '[{"from": 3, "to": 22, "skip": true}]': r"item \[0\]: 'skip'.*: not understood",
    '{"start": [3, 5], "end": [22]}': r"item \[1\]: 'end' is empty",
    "[3, 22]": r"item \[0\]: 3 is not a ladder or a snake",
    "[[true, 22]]": r"item \[0\]: True is not a whole number",
    '{"3": 22, "3": 9}': "key '3' is given twice",
    '{\n"3": 22,\n5: 8}': "line 3, column 1: not valid JSON",
    "[[3, " + "9" * 5000 + "]]": "not valid JSON: .* 5000 digits",
    "[" * 100_000: "this is nested too deeply",
    '{"board": ' * 600 + "{}" + "}" * 600: "this is nested too deeply",
}


@pytest.mark.parametrize(("text", "message"), FAULTS.items(), ids=range(len(FAULTS)))
def test_a_fault_names_the_file_and_the_place(text, message, read):
    with pytest.raises(sl.BoardError, match=rf"mine\.dat: {message}"):
        read(text)


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_is_read_by_its_suffix_and_left_open(mode, tmp_path):
    (path := tmp_path / "mine.toml").write_text('notes = """\n5 18\n"""\nsnakes = [[97, 4]]')
    with path.open(mode) as file:
        assert sl.read_board(file).jumps == {97: 4}
        with pytest.raises(sl.BoardError, match=r"mine\.toml: .*seek\(0\)"):
            sl.read_board(file)


def test_text_or_bytes_in_memory_will_do():
    assert sl.read_board(io.StringIO("\N{BOM}3,22\r\n5,8\r\n97,4")) == BOARD
    assert sl.read_board(io.BytesIO(JSON["pairs"].encode("utf-16"))) == BOARD
    yaml = "jumps:\n- {from: 3, to: 22}\n- [5, 8]\n- [97, 4]"
    assert sl.read_board(io.StringIO(yaml), suffix=".yaml") == BOARD
    with pytest.raises(sl.BoardError, match="StringIO: line 2: 'x' is not a whole number"):
        sl.read_board(io.StringIO("start,end\n3,x"))


@pytest.mark.parametrize("source", ["3,22\n97,4", b"3,22", {3: 22}, None])
def test_what_is_not_a_file_is_explained(source):
    with pytest.raises(TypeError, match=r"StringIO.*from_jumps"):
        sl.read_board(source)


def test_a_table_has_a_limit(read):
    with pytest.raises(sl.LimitError, match="limit of 30,000,000"):
        read("3,22\n" * 6_000_001)


def test_an_unknown_keyword_is_explained(read):
    with pytest.raises(sl.BoardError, match="no field 'cells'"):
        read("3,99", cells=30)
