"""Copying a function with the values that it reads, so that later changes to them have no effect.

cloudpickle does the copying. It would save a module's functions by name, so it is told to copy the
functions of the function's own module too.
"""

import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

_registering = threading.Lock()


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a value for this process, but only refers to the parts that a copy would not equal.

    Those are the objects that are equal only to themselves, such as classes, modules and files.
    Functions are among them only if `copies_functions` is off. Code is never copied: it cannot
    change, and a copy may lose the name of its file, which a traceback needs.
    """

    def __init__(self, kept: dict[int, Any], copies_functions: bool) -> None:
        self.stream, self._kept, self._copies_functions = io.BytesIO(), kept, copies_functions
        super().__init__(self.stream)

    def persistent_id(self, value: Any) -> int | None:
        is_copied = self._copies_functions and isinstance(value, FunctionType | partial)
        kind: Any = type(value)
        is_unique = kind.__eq__ is object.__eq__ and value is not None
        is_the_librarys = kind.__module__.partition(".")[0] == __name__.partition(".")[0]
        if (is_unique and not is_copied) or is_the_librarys or isinstance(value, CodeType):
            self._kept[id(value)] = value
        return id(value) if id(value) in self._kept else None


class _Restorer(pickle.Unpickler):
    def __init__(self, pickled: bytes, kept: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._kept = kept

    def persistent_load(self, key: int) -> Any:
        return self._kept[key]


def copy_of(function: Callable[..., Any], compared_with: Any) -> Callable[..., Any]:
    """A copy of `function`, or the function itself if it cannot be copied.

    The functions in `compared_with` are not copied, since the copy must still recognise them.
    """
    kept: dict[int, Any] = {}
    with suppress(Exception):  # Pickling runs the user's code, which may raise anything.
        _Copier(kept, copies_functions=False).dump(compared_with)
        function = _Restorer(_pickled_by_value(function, kept), kept).load()
    return function


def digest_of(function: Callable[..., Any]) -> str:
    """Text that differs if the code differs, or a value that it reads."""
    with suppress(Exception):
        return hashlib.sha256(cloudpickle.dumps(function)).hexdigest()
    return str(id(function))


def _pickled_by_value(function: Callable[..., Any], kept: dict[int, Any]) -> bytes:
    own = function.func if isinstance(function, partial) else function
    module, copier = sys.modules.get(own.__module__), _Copier(kept, copies_functions=True)
    with _registering:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [module] if module and module.__name__ not in registered else []
        for each in modules:
            cloudpickle.register_pickle_by_value(each)
        try:
            copier.dump(function)
        finally:
            for each in modules:
                cloudpickle.unregister_pickle_by_value(each)
    return copier.stream.getvalue()
