"""Spreading work over all cores, in order, with only a little of it in memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class Workers:
    """Without a pool, the work is done in the calling thread."""

    def __init__(self, pool: ProcessPoolExecutor | None, backlog: int, pulse: Callable[[], None]) -> None:
        self._pool = pool
        self._backlog = backlog
        self._pulse = pulse

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[tuple[Task, Result]]:
        if self._pool is None:
            yield from ((task, work(task)) for task in tasks)
            return
        waiting: deque[tuple[Task, Future[Result]]] = deque()
        for task in tasks:
            waiting.append((task, self._pool.submit(work, task)))
            if len(waiting) > self._backlog:
                yield self._finished(*waiting.popleft())
        while waiting:
            yield self._finished(*waiting.popleft())

    def _finished(self, task: Task, future: Future[Result]) -> tuple[Task, Result]:
        while not wait([future], timeout=0.5).done:
            self._pulse()
        return task, future.result()


@contextmanager
def working(processes: int, pulse: Callable[[], None]) -> Iterator[Workers]:
    # A daemonic process, such as a child of Celery's prefork pool, may have no children.
    if processes < 2 or multiprocessing.current_process().daemon:
        yield Workers(None, 0, pulse)
        return
    # Forking is unsafe in a process with threads.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    try:
        yield Workers(pool, 3 * processes, pulse)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
