"""Queries that are compiled once, for the few that run on every keystroke.

Django takes several times longer to build such a query than the database takes to answer it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from inspect import signature
from itertools import islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models

M = TypeVar("M", bound=models.Model)


class _Argument(models.Expression):
    def __init__(self, position: int) -> None:
        super().__init__(models.Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared:
    """Wraps a function that builds a `values_list` from integers or strings. Calling it gives the rows."""

    def __init__(self, build: Callable[..., "models.QuerySet[Any, Any]"]) -> None:
        self.build = build

    @cached_property
    def _compiled(self) -> tuple[Any, str, Sequence[Any]]:
        arguments = map(_Argument, range(len(signature(self.build).parameters)))
        compiler = self.build(*arguments).query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return compiler, sql, parameters

    def __call__(self, *arguments: int | str) -> list[Sequence[Any]]:
        compiler, sql, parameters = self._compiled
        if any(isinstance(value, int) and value.bit_length() > 63 for value in arguments):
            return []
        with connection.cursor() as cursor:
            cursor.execute(
                sql, [arguments[p.position] if isinstance(p, _Argument) else p for p in parameters]
            )
            return list(compiler.results_iter([cursor.fetchall()]))


def columns(model: type[models.Model], path: str = "") -> list[str]:
    return [path + field.attname for field in model._meta.concrete_fields]


def instance(model: type[M], values: Iterator[Any]) -> M:
    """Make an object from the next values of a row that was selected with `columns`."""
    names = columns(model)
    return model.from_db(DEFAULT_DB_ALIAS, names, list(islice(values, len(names))))
