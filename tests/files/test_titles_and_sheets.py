import openpyxl
import pytest

import snakesladders as sl

BOARD = sl.Board.from_jumps({3: 22, 17: 4})


def read(tmp_path, above, header="Start,End", **fields):
    path = tmp_path / "board.csv"
    path.write_text(f"{above}\n{header}\n3,22\n17,4\n")
    return sl.read_board(path, **fields)


@pytest.mark.parametrize("header", ["Starts at,Ends at", "Land on,Go to"])
def test_a_header_may_be_a_phrase(tmp_path, header):
    assert read(tmp_path, "Last square: 64", header) == BOARD.replace(size=64)


def test_one_sheet_can_be_picked_from_a_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "class.xlsx"
    for row in (["Start", "End"], [3, 22], [17, 4]):
        book.active.append(row)
    results = book.create_sheet("Results")
    for row in (["Pupil", "Turns"], [1, 40]):
        results.append(row)
    book.save(path)
    assert sl.read_board(path, sheet="Sheet") == BOARD
    with pytest.raises(sl.BoardError, match="pass sheet="):
        sl.read_board(path)
    with pytest.raises(sl.BoardError, match=r"no sheet 'Board'.*'Results'"):
        sl.read_board(path, sheet="Board")
    with pytest.raises(sl.BoardError, match="not a workbook"):
        read(tmp_path, "", sheet="Sheet")


def test_a_row_for_every_square_is_refused_with_the_cure(tmp_path):
    (path := tmp_path / "board.csv").write_text("Square,Goes to\n1,\n2,\n3,22\n")
    with pytest.raises(sl.BoardError, match=r"line 2.*delete every row that has no jump"):
        sl.read_board(path)


def test_a_kind_column_may_be_a_question(tmp_path):
    (path := tmp_path / "board.csv").write_text("Snake or ladder?,From,To\nL,3,22\nS,17,4\n")
    assert sl.read_board(path) == BOARD


def test_an_assumed_size_far_above_every_jump_warns(tmp_path):
    (path := tmp_path / "board.csv").write_text("3,22\n5,8\n17,4\n27,1\n")
    with pytest.warns(UserWarning, match="only square 27; pass size="):
        assert sl.read_board(path) == sl.read_board(path, size=100)


@pytest.mark.parametrize("name", ["class.xlsx", "class.CSV"])
def test_saving_never_replaces_a_spreadsheet(tmp_path, name):
    (path := tmp_path / name).write_text("3,22\n")
    with pytest.raises(ValueError, match=r"use class\.json"):
        BOARD.to_json(path)
    assert path.read_text() == "3,22\n"
