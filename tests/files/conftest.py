import pytest

import snakesladders as sl


@pytest.fixture
def read(tmp_path):
    def read(contents, suffix=".dat", **fields):
        path = tmp_path / f"mine{suffix}"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return sl.read_board(path, **fields)

    return read
