"""JSON, YAML and TOML parsed to the same plain values, within the limits on size and nesting."""

import json
import re
import tomllib
from collections import Counter
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import show
from ..errors import BoardError

# JSON under a comment is faulty JSON, not a table. [Ladders] is a table's heading.
_JSON = re.compile(r"(?:\s*(?:#|//|/\*).*\n)*\s*(?:\{|\[(?![A-Za-z]|\[[\w.]+\]\]))")
# Lines that show a file to be a table, whatever its suffix.
_NEVER_YAML = re.compile(r'^[\w"](?!.*:(?:\s|$))|^\w+:(?: \w+: | *\n+\d)', re.M)
_NEVER_TOML = re.compile(r'^[\w"][^=\n]*$|\A[^=]*\Z|^\w+ *= *\d+ *[-, ] *\d+$', re.M)
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_YAML_TEXT = "tag:yaml.org,2002:str"


def form_of(text: str, suffix: str) -> str:
    """One of "JSON", "YAML", "TOML" and "table". Only a suffix can announce YAML or TOML."""
    if suffix in (".yaml", ".yml") and not _NEVER_YAML.search(text):
        return "YAML"
    if suffix == ".toml" and not _NEVER_TOML.search(text):
        return "TOML"
    return "JSON" if _JSON.match(text) else "table"


def parse(text: str, form: str) -> Any:
    """The value in `text`, which may not nest too deep or repeat a key."""
    try:
        return {"JSON": _parse_json, "YAML": _parse_yaml, "TOML": _parse_toml}[form](text)
    except (BoardError, ImportError, MemoryError):
        raise
    except json.JSONDecodeError as error:
        raise BoardError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}); "
            "mend it there: keys take double quotes, and comments and last commas are not allowed"
        ) from None
    except Exception as error:  # Each parser has several errors, even for a very long number.
        fault = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise BoardError(f"not valid {form}: {fault[:300]}; mend it there") from None


def _parse_json(text: str) -> Any:
    _check_depth(_bracket_depth(text), "JSON")
    if re.fullmatch(r"(?:\{.*\}\n){2,}+\s*", text + "\n"):  # An object to a line.
        text = "[" + text.strip().replace("\n", ",\n") + "]"
    return json.loads(text, object_pairs_hook=_object)


def _parse_toml(text: str) -> Any:
    bare = re.sub(rf"{_STRING.pattern}|'.*?'|#.*", "", text)
    dots = max((key.count(".") for key in re.split(r"[=,\n]", bare)), default=0)
    _check_depth(dots + _bracket_depth(bare), "TOML")
    return tomllib.loads(text)


def _parse_yaml(text: str) -> Any:
    from yaml import CollectionEndEvent, CollectionStartEvent, CSafeLoader, parse

    text, depth = text.expandtabs(2).replace("\xa0", " "), 0  # YAML takes only plain spaces.
    for event in parse(text, CSafeLoader):  # Checked first, since building nodes recurses in C.
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        _check_depth(depth, "YAML")
    if (root := (loader := CSafeLoader(text)).get_single_node()) is None:
        return {}
    _prepare_node(root, 1, len(text))
    return loader.construct_document(root)


def _prepare_node(node: Any, depth: int, room: int) -> int:
    """Check a YAML node with its aliases written out, and give its length."""
    if node.id == "scalar":
        if re.fullmatch(r"[-+]?(?:0\d+|\d+(?::[\d.]+)+)", node.value):
            node.tag = _YAML_TEXT  # YAML would read 010 as 8, and 3:22 as 202.
        return len(node.value) or 1
    _check_depth(depth, "YAML")
    children, length = node.value, 1
    if node.id == "mapping":
        children = [child for pair in node.value for child in pair]
        for key in _object([(key.value, key) for key in children[::2]]).values():
            key.tag = key.tag if key.value == "<<" else _YAML_TEXT  # As in JSON, but for a merge.
    for child in children:
        length += _prepare_node(child, depth + 1, room - length)
        limits.ALIASED_CHARACTERS.check(length - room, "this YAML", "use fewer aliases")
    return length


def _check_depth(depth: int, form: str) -> None:
    limits.NESTING.check(depth, f"this {form}", "flatten it")


def _bracket_depth(text: str) -> int:
    brackets = _STRING.sub("", text).encode().translate(None, _NOT_BRACKETS)
    opens = np.isin(np.frombuffer(brackets, np.uint8), list(b"[{"))
    return int(np.where(opens, 1, -1).cumsum().max(initial=0))


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(members)) < len(members):
        [(key, _)] = Counter(key for key, _ in members).most_common(1)
        raise BoardError(f"key {show(key)} is given twice in one object; keep one")
    return unique
