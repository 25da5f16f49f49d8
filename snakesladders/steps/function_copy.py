"""Copying a function with the values that it reads, so that later changes to them have no effect.

cloudpickle does the copying. It would save a module's functions by name, so for the while it is
told to copy those of the function's own module. Classes and modules are not copied.
"""

import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from enum import Enum
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

_registering = threading.Lock()


class FunctionCopy(NamedTuple):
    """A copy, and what it still shares with the original."""

    function: Callable[..., Any]
    attributes: list[tuple[Any, str]]
    """The values that it may read from a class or a module, each by its owner and name."""


def copy_of(function: Callable[..., Any], compared_with: Any) -> FunctionCopy:
    """A copy of `function`; or the function itself, if a value that it reads cannot be pickled.

    Nothing in `compared_with` is copied, since the copy must still recognise it.
    """
    kept = parts_of(compared_with)
    with suppress(Exception):  # Pickling runs the user's code, which may raise anything.
        function = _Restorer(_pickled_by_value(function, kept), kept).load()
    names = {name for code in kept.values() if isinstance(code, CodeType) for name in code.co_names}
    attributes = [
        (owner, name)
        for owner in kept.values()
        if isinstance(owner, type | ModuleType)
        for name in sorted(names.intersection(vars(owner)))
        if not callable(getattr(owner, name, None))
    ]
    return FunctionCopy(function, attributes)


def parts_of(value: Any) -> dict[int, Any]:
    """A hashable value, and all that its tuples and frozensets hold, by their identities."""
    parts = {id(value): value}
    if isinstance(value, tuple | frozenset):
        for each in value:
            parts |= parts_of(each)
    return parts


def differs_from_its_copy(value: Any) -> bool:
    """Whether `copy_of` would make this value into one that does not equal it."""
    return _equals_only_itself(value) and not _is_kept(value)


def digest_of(value: Any) -> str:
    """Text that differs if the value does. For a function, that includes the values it reads."""
    with suppress(Exception):
        return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()
    return str(id(value))


def local_digest_of(value: Any) -> str:
    """`digest_of` for comparisons within this process. It takes a class by its identity."""
    with suppress(Exception), _registering:
        copier = _Copier({})
        copier.dump(value)
        return hashlib.sha256(copier.stream.getvalue()).hexdigest()
    return str(id(value))


def _equals_only_itself(value: Any) -> bool:
    kind: Any = type(value)
    return kind.__eq__ is object.__eq__


def _is_kept(value: Any) -> bool:
    """Whether a copy refers to this value, in place of copying it."""
    # Code cannot change, and a copy may lose the name of its file, which a traceback needs.
    if isinstance(value, type | ModuleType | Enum | CodeType):
        return True
    package = type(value).__module__.partition(".")[0]
    if package == __name__.partition(".")[0]:  # The library's own values cannot change either.
        return True
    # What is left of Python's own objects are such things as files, locks and sentinels.
    is_pythons = package in sys.stdlib_module_names and package != "random"
    return (
        is_pythons and _equals_only_itself(value) and not isinstance(value, FunctionType | partial)
    )


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a value for this process. What belongs in `kept` is only referred to."""

    def __init__(self, kept: dict[int, Any]) -> None:
        self.stream, self._kept = io.BytesIO(), kept
        super().__init__(self.stream)

    def persistent_id(self, value: Any) -> int | None:
        if _is_kept(value):
            self._kept[id(value)] = value
        return id(value) if id(value) in self._kept else None


class _Restorer(pickle.Unpickler):
    def __init__(self, pickled: bytes, kept: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._kept = kept

    def persistent_load(self, key: int) -> Any:
        return self._kept[key]


def _pickled_by_value(function: Callable[..., Any], kept: dict[int, Any]) -> bytes:
    own = function.func if isinstance(function, partial) else function
    module, copier = sys.modules.get(own.__module__), _Copier(kept)
    with _registering, ExitStack() as afterwards:
        if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            afterwards.callback(cloudpickle.unregister_pickle_by_value, module)
        copier.dump(function)
    return copier.stream.getvalue()
