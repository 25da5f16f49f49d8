"""numba's cache of compiled code on disk, made into no more than a convenience.

Importing this module imports numba.
"""

import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.compiler_lock import global_compiler_lock

if hasattr(os, "register_at_fork"):
    # Ctrl-C leaves a compile running on its thread. A child would inherit the lock and no thread.
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


class OptionalCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that misses where numba's would raise, or would load the wrong code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only the function's own file, though its callees are compiled in with it.
        own = Path(function.__code__.co_filename)
        files = sorted({own, *own.parent.glob("*.py")})
        sources = [zlib.crc32(file.read_bytes()) for file in files]
        name = f"{own.stem}.{function.__name__}-{function.__code__.co_firstlineno}"
        self._cache_file = _CheckedFiles(
            self.cache_path, f"{name}.{sys.implementation.cache_tag}", (numba.__version__, sources)
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """The compiled function, or None if it is absent or cannot be read."""
        with suppress(Exception):  # Unpickling a damaged file can raise anything.
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        """Keep the compiled function, if the disk allows."""
        with suppress(Exception):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba's key leaves out this setting, though the code differs with it.
        return super()._index_key(sig, codegen), numba.config.BOUNDSCHECK


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Each entry holds a checksum and its own key, as the index may be written and the data not."""

    def save(self, key: Any, data: Any) -> None:
        contents = serialize.dumps((self._source_stamp, key, data))
        super().save(key, (zlib.crc32(contents), contents))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry is None:
            return None
        checksum, contents = entry
        if checksum != zlib.crc32(contents):
            return None
        stamp, own_key, data = pickle.loads(contents)
        return data if (stamp, own_key) == (self._source_stamp, key) else None
