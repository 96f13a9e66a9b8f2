"""Runs jobs on a worker. Each app names its handlers and chores in its `tasks` module."""

import errno
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import OperationalError, connections
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from parallink.errors import Refused
from parallink.jobs.models import Job
from parallink.progress import Progress

logger = logging.getLogger(__name__)
Handler = Callable[[Job, Progress], object]
HEARTBEAT_SECONDS = 5
PROGRESS_SECONDS = 0.2
KEPT_FOR = timedelta(days=7)

_handlers: dict[str, Handler] = {}
_chores: list[Callable[[], None]] = []


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register a job's work. It must tolerate being run again, and may set `job.file`."""
    return lambda handler: _handlers.setdefault(kind, handler)


def chore(function: Callable[[], None]) -> Callable[[], None]:
    """Register tidying that a worker does every hour."""
    _chores.append(function)
    return function


class Superseded(Exception):
    """The job was cancelled, or handed to another worker."""


class _Attempt:
    """One worker's hold on a job. Once the hold is lost, nothing more is written to the row."""

    def __init__(self, job: Job) -> None:
        self.row = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
        self.reported_at = time.monotonic()
        self.ended = threading.Event()

    def report(self, done: int, total: int) -> None:
        if time.monotonic() - self.reported_at >= PROGRESS_SECONDS:
            if not self.row.update(done=done, total=total):
                raise Superseded
            self.reported_at = time.monotonic()

    def beat(self) -> None:
        while not self.ended.wait(HEARTBEAT_SECONDS):
            with suppress(OperationalError):
                self.row.update(alive_at=timezone.now())
            connections.close_all()


def job_run(*, job_id: str) -> None:
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if not waiting.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, alive_at=timezone.now()):
        return
    autodiscover_modules("tasks")
    job = Job.objects.get(pk=job_id)
    attempt = _Attempt(job)
    threading.Thread(target=attempt.beat, daemon=True).start()
    try:
        result = _handlers[job.kind](job, attempt.report)
        if not attempt.row.update(state=Job.State.DONE, done=F("total"), result=result, file=job.file):
            _file_delete(job)
    except Superseded:
        pass
    except Exception as error:
        attempt.row.update(state=Job.State.FAILED, error=_explain(job, error))
    finally:
        attempt.ended.set()


def _explain(job: Job, error: Exception) -> str:
    if isinstance(error, Refused):
        return error.message
    logger.error("Job %s failed.", job.pk, exc_info=error)
    if getattr(error, "errno", None) == errno.ENOSPC:
        return "The server's disk is full."
    return f"Something went wrong on the server. Its log has the details under job {job.pk}."


def _file_delete(job: Job) -> None:
    if job.file:
        default_storage.delete(job.file)
        default_storage.delete(job.file.rpartition("/")[0])


def chores_run() -> None:
    autodiscover_modules("tasks")
    for job in Job.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).exclude(state__in=Job.ACTIVE):
        _file_delete(job)
        job.delete()
    for function in _chores:
        function()
