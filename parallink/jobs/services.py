"""Starting, cancelling and recovering jobs."""

import logging
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from parallink.accounts.models import User
from parallink.errors import Refused
from parallink.jobs.models import Job

logger = logging.getLogger(__name__)
SILENCE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
MAX_ACTIVE_PER_USER = 20


def job_start(*, kind: str, title: str, owner: User | None, scope: str, arguments: object) -> Job:
    if owner and Job.objects.filter(owner=owner, state__in=Job.ACTIVE).count() >= MAX_ACTIVE_PER_USER:
        raise Refused("too_many_jobs", f"You have {MAX_ACTIVE_PER_USER} jobs under way. Wait for one to end.")
    job = Job.objects.create(kind=kind, title=title, owner=owner, scope=scope, arguments=arguments)
    transaction.on_commit(lambda: _send(job.pk))
    return job


def job_cancel(*, job: Job) -> None:
    """A running job stops when it next reports progress."""
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)
    job.refresh_from_db()


def jobs_recover(*, workers_restarted: bool = False) -> None:
    """Queue again the jobs whose worker or message has been lost."""
    now = timezone.now()
    lost = Job.objects.filter(state__in=Job.ACTIVE, alive_at__lte=now if workers_restarted else now - SILENCE)
    for job in lost.only("state", "attempt"):
        row = lost.filter(pk=job.pk)
        if job.state == Job.State.RUNNING and job.attempt >= MAX_ATTEMPTS:
            row.update(
                state=Job.State.FAILED, error=f"The worker stopped {MAX_ATTEMPTS} times during this job."
            )
        elif row.update(state=Job.State.QUEUED, alive_at=now):
            _send(job.pk)


def _send(job_id: UUID) -> None:
    from kombu.exceptions import OperationalError

    from parallink.celery import run_job

    try:
        run_job.delay(str(job_id))
    except (OperationalError, OSError) as error:
        logger.warning("Job %s waits for the broker: %s", job_id, error)
