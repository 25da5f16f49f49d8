import pytest

import snakesladders as sl


@pytest.mark.parametrize(
    ("faces", "die"),
    [
        (range(1, 7), sl.Die.fair(6)),
        (range(4), sl.Die([0, 1, 2, 3])),
        (range(6, 0, -2), sl.Die([2, 4, 6])),
    ],
)
def test_a_range_lists_the_faces(faces, die):
    assert sl.Board(die=faces).die == die
    assert sl.Choice({"mine": faces}).dice == (die,)
