"""The Celery app. A message holds only a job's id; the job's row is the truth."""

import logging
import os
import threading
import time
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parallink.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
logger = logging.getLogger(__name__)
SWEEP_SECONDS = 10
CHORE_SECONDS = 3600

app = Celery("parallink")
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.REDIS_URL:
    app.conf.update(broker_url=settings.REDIS_URL, worker_prefetch_multiplier=1)
else:
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="parallink.jobs.broker:Transport",
        broker_transport_options={"control_folder": str(settings.HOME / "queue"), "polling_interval": 0.05},
        worker_prefetch_multiplier=0,
    )


@app.task(name="parallink.run_job")
def run_job(job_id: str) -> None:
    from parallink.jobs.runner import job_run

    job_run(job_id=job_id)


@signals.worker_ready.connect
def _start_sweeping(**kwargs: Any) -> None:
    threading.Thread(target=_sweep, daemon=True).start()


def _sweep() -> None:
    from parallink.jobs.runner import chores_run
    from parallink.jobs.services import jobs_recover

    chores_due = 0.0
    while True:
        time.sleep(SWEEP_SECONDS)
        try:
            jobs_recover()
            if time.monotonic() >= chores_due:
                chores_due = time.monotonic() + CHORE_SECONDS
                chores_run()
        except Exception:
            logger.exception("The sweep for lost jobs failed.")
        finally:
            connections.close_all()
