"""Database helpers that every app shares."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django.conf import settings
from django.core.management import call_command
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor

from parallink.home import setup_lock

_decode = msgspec.json.Decoder().decode


def json_text(value: object) -> str:
    return msgspec.json.encode(value).decode()


class JSONTextField(models.Field):
    """JSON kept as text: unlike jsonb it keeps the order of keys, so a file comes out as it went in."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, expression: object, connection: object) -> Any:
        return None if value is None else _decode(value)

    def get_prep_value(self, value: object) -> str | None:
        return None if value is None else json_text(value)


def rows_insert(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> list[int]:
    """Insert database-ready rows and return their ids, in order. Call it inside a transaction.

    Several times faster than `bulk_create`, which builds a model instance for each row.
    """
    if not rows:
        return []
    quote = connection.ops.quote_name
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            from psycopg2.extras import execute_values

            with connection.wrap_database_errors:
                returned = execute_values(cursor.cursor, insert + "%s RETURNING id", rows, None, 2000, True)
            return [row[0] for row in returned]
        cursor.executemany(f"{insert}({', '.join(['%s'] * len(columns))})", rows)
        # SQLite has one writer at a time, so the ids are consecutive.
        last = cursor.execute("SELECT last_insert_rowid()").fetchone()[0]
        return list(range(last - len(rows) + 1, last + 1))


def database_prepare() -> None:
    """Create or upgrade the tables, if that is needed."""
    with setup_lock(settings.HOME):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
