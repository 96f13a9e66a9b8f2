"""Makes SQLite's writers take turns.

A writer that finds SQLite locked sleeps for longer and longer, so under load newcomers overtake it for
seconds. Here writers queue on a file lock, and only the first in the queue asks SQLite.
"""

import fcntl
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


def turnstile_install(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    if connection.vendor == "sqlite" and _take_turn not in connection.execute_wrappers:
        connection.execute_wrappers.append(_take_turn)


def _take_turn(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: Any) -> Any:
    if context["connection"].connection.in_transaction or not sql.startswith(_WRITES):
        return execute(sql, parameters, many, context)
    with (settings.HOME / "writers.lock").open("ab", buffering=0) as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        return execute(sql, parameters, many, context)
