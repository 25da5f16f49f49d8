"""Boards kept in .xlsx workbooks."""

import datetime
import io
import sys
import zipfile

import openpyxl
import pytest
import xlsxwriter

import snakesladders as sl
from snakesladders import limits
from snakesladders.errors import BoardLimitError

BOARD = sl.Board(ladders={3: 22, 5: 8}, snakes={97: 4})
JUMPS = [["From", "To"], [3, 22.0], ["5", 8], [97, 4]]


@pytest.fixture
def saved(tmp_path):
    def saved(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "mine.xlsx")
        return tmp_path / "mine.xlsx"

    return saved


def test_the_table_is_found_among_titles_and_other_sheets(saved):
    rows = [["Our board"], [], *([None, *row] for row in JUMPS), ["# 9, 31"]]
    path = saved(About=[["Made on a Friday"]], Setup=[["Size", 120]], Jumps=rows)
    assert sl.read_board(path) == BOARD.replace(size=120)


def test_sheets_may_be_named_for_their_kind(saved):
    assert sl.read_board(saved(Ladders=[[3, 22], [5, 8]], Chutes=[[4, 97]])) == BOARD


def test_one_sheet_can_be_picked(saved, read):
    path = saved(Jumps=JUMPS, Results=[["Pupil", "Turns"], [1, 40]])
    assert sl.read_board(path, sheet="Jumps") == BOARD
    with pytest.raises(sl.BoardError, match="pass sheet="):
        sl.read_board(path)
    with pytest.raises(sl.BoardError, match=r"no sheet 'Board'.*'Results'"):
        sl.read_board(path, sheet="Board")
    with pytest.raises(sl.BoardError, match="not a workbook"):
        read("97,4", sheet="Jumps")


def test_a_sheet_of_other_things_is_refused_with_the_cure(saved):
    with pytest.raises(sl.BoardError, match=r"sheet 'Marks', row 1: 'Ann'.*pass sheet="):
        sl.read_board(saved(Jumps=JUMPS, Marks=[["Ann", 40]]))


def test_an_open_workbook_must_be_binary(saved):
    path = saved(Jumps=JUMPS)
    assert sl.read_board(io.BytesIO(path.read_bytes())) == BOARD
    with path.open(encoding="utf-8") as file, pytest.raises(sl.BoardError, match="mode 'rb'"):
        sl.read_board(file)


def test_two_boards_are_not_merged(saved):
    with pytest.raises(sl.BoardError, match="sheets 'Old', 'New' all hold jumps"):
        sl.read_board(saved(Old=JUMPS, New=[[9, 31]]))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["=A2+6", "=B2+9"], "the formula in A5 has no saved result"),
        ([9, datetime.date(2020, 1, 31)], "'2020-01-31.* is not a whole number"),
        ([9, True], "'True' is not a whole number"),
        (["#N/A", 31], "'#N/A' is not a whole number"),
    ],
)
def test_a_faulty_cell_is_placed(row, message, saved):
    with pytest.raises(sl.BoardError, match=rf"mine\.xlsx: sheet 'Jumps', row 5: {message}"):
        sl.read_board(saved(Jumps=[*JUMPS, row]))


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ("content.xml", "an OpenDocument file"),
        ("xl/workbook.xml", "a Strict OOXML workbook"),
        ("word/document.xml", "not a sound"),
    ],
)
def test_another_kind_of_zip_is_refused_by_name(member, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "mine", "w") as archive:
        archive.writestr(member, '<a xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"/>')
    with pytest.raises(sl.BoardError, match=rf"mine: this is {message}.*save it again as \.xlsx"):
        sl.read_board(tmp_path / "mine")


def test_a_merged_cell_holds_for_each_of_its_rows(saved):
    rows = [["Our board"], ["Kind", "Head", "Tail"], ["Ladder", 22, 3], [None, 8, 5], [None, 97, 4]]
    book = openpyxl.load_workbook(path := saved(Jumps=rows))
    book["Jumps"].merge_cells("A1:C1")
    book["Jumps"].merge_cells("A3:A4")
    book["Jumps"]["A5"] = "Snake"
    book.save(path)
    assert sl.read_board(path) == BOARD


def test_a_formula_counts_only_once_it_is_computed(tmp_path):
    def written(formula, result):
        with xlsxwriter.Workbook(tmp_path / "mine.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "start", "end"])
            sheet.write_row(1, 0, ["=ROW()", 97])
            sheet.write_formula(1, 2, formula, None, result)
        return tmp_path / "mine.xlsx"

    assert sl.read_board(written("=B2-93", 4)).jumps == {97: 4}
    with pytest.raises(sl.BoardError, match="the formula in C2 has no saved result"):
        sl.read_board(written("=B2-93", 0))
    # A spreadsheet program clears the flag when it saves, and then 0 is a result.
    stale, computed = written("=B2-97", 0), tmp_path / "computed.xlsx"
    with zipfile.ZipFile(stale) as old, zipfile.ZipFile(computed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'fullCalcOnLoad="1"', b""))
    assert sl.read_board(computed).jumps == {97: 0}


def test_cells_may_begin_with_a_hash(saved):
    rows = [["colour", "start", "end"], ["#ff0000", 3, 22], ["red", 5, 8], ["#00ff00", 97, 4]]
    assert sl.read_board(saved(Jumps=rows)) == BOARD


def test_what_pandas_writes_reads_back(tmp_path):
    BOARD.to_frame().to_excel(tmp_path / "mine.xlsx")
    assert sl.read_board(tmp_path / "mine.xlsx") == BOARD


def test_the_limit_is_on_the_unzipped_size(saved, monkeypatch):
    path = saved(Jumps=JUMPS)
    limit = limits.Limit(path.stat().st_size, "unzipped", BoardLimitError)
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", limit)
    with pytest.raises(sl.LimitError, match="unzipped"):
        sl.read_board(path)


def test_without_openpyxl_the_error_gives_the_command(saved, monkeypatch):
    path = saved(Jumps=JUMPS)
    monkeypatch.setitem(sys.modules, "openpyxl.reader.excel", None)
    with pytest.raises(ImportError, match="pip install openpyxl"):
        sl.read_board(path)
