"""YAML and TOML take the path that JSON takes, under the same limits."""

import pytest
import yaml

import snakesladders as sl

BOARD = sl.Board(30, ladders={3: 22, 10: 20}, snakes={17: 4})
NESTED = {
    "size: 30\nladders:\n  - [3, 22]\n  - [010, 20]\nsnakes: {17: 4}": ".yaml",
    "size: 30\njumps:\n- from: 3\n  to: 22\n  no: 1\n- {from: 10, to: 20}\n- 17:4": ".yml",
    "size: 30\nnotes: &up {kind: ladder}\nsnakes: [[17, 4]]\n"
    "jumps: [{<<: *up, head: 22, tail: 3}, {<<: *up, head: 20, tail: 10}]": ".yaml",
    "size = 30\nladders = [[3, 22], [10, 20]]\n[snakes]\n17 = 4": ".toml",
    "[[jump]]\nfrom = 3\nto = 22\n[board]\nsize = 30\njumps = {10 = 20, 17 = 4}": ".toml",
}
FLAT = {
    "board:\n\tsize: 30\n\tladders:\n\t\t3: 22\n\t\t10: 20\n\tsnakes:\n\t\t17: 4": ".yaml",
    "[board]\nrows = 6\ncolumns = 5\n[jumps]\n3 = 22\n10 = 20\n17 = 4": ".toml",
}


def test_yaml_is_read_without_libyaml(read, monkeypatch):
    for name in "CSafeLoader", "CBaseLoader":
        monkeypatch.delattr(yaml, name, raising=False)
    assert read("size: 9\ndie: [.25, 0.75]", ".yaml") == sl.Board(9, die={1: 1, 2: 3})


@pytest.mark.parametrize(("text", "suffix"), (NESTED | FLAT).items(), ids=range(7))
def test_each_shape_gives_the_same_board(text, suffix, read):
    assert read(text, suffix) == BOARD


@pytest.mark.parametrize(
    ("text", "line"), list(zip(NESTED, [None, 7, 4, None, 6], strict=True)), ids=range(5)
)
def test_under_another_suffix_it_is_refused_or_read_rightly(text, line, read):
    if line is None:
        assert read(text, ".txt") == BOARD
    else:
        with pytest.raises(sl.BoardError, match=f"line {line}: "):
            read(text, ".txt")


def test_yaml_may_merge_several_maps_and_the_first_wins(read):
    text = """
    size: 30
    notes: [&up {kind: ladder, to: 22}, &low {from: 3, to: 9}]
    jumps: [{<<: [*up, *low]}, {<<: [*up, *low], from: 10, to: 20}, [17, 4]]
    """
    assert read(text, ".yaml") == BOARD


@pytest.mark.parametrize("null", ["~", "null", "Null", "NULL"])
def test_yaml_has_several_words_for_nothing(null, read):
    assert read(f"size: 30\ngoal: {null}\nsnakes: {null}\nmines: {null}", ".yaml") == sl.Board(30)


BOMB = f"a0: &a0 [{'long' * 20}]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 20}]\n" for n in range(9)
)
FAULTS = [
    (".yaml", "ladders:\n  3: 22\n  3: 9", "key '3' is given twice"),
    (".yaml", "ladders:\n  3: 22\nmines:\n  5: 1", "key 'mines': .* may hold jumps"),
    (".yaml", "ladders: [[3, 22]\nsnakes: []", "not valid YAML: .*line 2"),
    (".yaml", "size: 30\n---\nsize: 40", "not valid YAML: expected a single document"),
    (".yaml", "size: !!python/object/apply:abs [-30]", "is not a whole number"),
    (".yaml", "ladders: [!optional [3, 99]]", "unknown tag !optional"),
    (".yaml", "jumps: " + "[" * 600, "nested too deeply"),
    (".yaml", "- " * 100_000, "nested too deeply"),
    (".yaml", "jumps: &loop [*loop]", "nested too deeply"),
    (".yaml", BOMB, "for its aliases"),
    (".yaml", "# to do", "found no ladders or snakes"),
    (".yaml", "size: 30\nsnakes:\n4: 17", "snakes is empty, .* indent"),
    *((".yaml", f"ladders: {{6: {odd}}}", f"'{odd}' is not a whole") for odd in ("0_22", "0x16")),
    (".yaml", "ladders: {6: +27}", "may be a square or a step"),
    (".yaml", "3,22\n97,4", r"not valid YAML: .* name the file \.txt"),
    (".toml", "size=30\nLADDER=3,22", r"not valid TOML: .*line 2.* name the file \.txt"),
    (".toml", "size = 30\nsize = 40\n", "not valid TOML: .*line 2"),
    (".toml", "jumps = " + "[" * 100_000, "nested too deeply"),
    (".toml", "a." * 100_000 + "a = 1", "100,001 parts in a key"),
]


@pytest.mark.parametrize(("suffix", "text", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_explained(suffix, text, message, read):
    with pytest.raises(sl.BoardError, match=message):
        read(text, suffix)
