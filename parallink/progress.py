"""How long work says how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the amount done and the total. It raises to stop work that was cancelled."""


def unwatched(done: int, total: int) -> None:
    """Progress that nobody is waiting on."""


def progress_within(progress: Progress, start: int, size: int, total: int) -> Progress:
    """For a step that takes the whole from `start` to `start + size`."""
    return lambda done, of: progress(min(total, start + size * done // max(of, 1)), total)
