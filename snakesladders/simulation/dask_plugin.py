"""Sending a task, with the tables that it holds, to each Dask worker just once.

It goes as a worker plugin, which the scheduler keeps and gives to any worker that joins later.
Data sent by ``Client.scatter`` would be lost with the workers that held it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import WorkerPlugin, get_worker


class _StoredTask(WorkerPlugin):  # type: ignore[misc]  # mypy is not given Dask's types.
    def __init__(self, task: Callable[[Any], Any]) -> None:
        self.task = task


@contextmanager
def sent_once(client: Any, task: Callable[[Any], Any]) -> Iterator[Callable[[Any], Any]]:
    """Store `task` on the workers while the block lasts, and give a small function to call it."""
    name = f"snakesladders-{uuid4()}"
    try:
        client.register_plugin(_StoredTask(task), name=name)
        yield partial(_call_stored, name)
    finally:
        # The results are not to be lost because a worker is joining or leaving just now.
        with suppress(KeyError, OSError, ValueError):
            client.unregister_worker_plugin(name)


def _call_stored(name: str, items: Any) -> Any:
    stored: Any = get_worker().plugins[name]
    return stored.task(items)
