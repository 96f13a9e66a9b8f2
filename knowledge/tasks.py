import msgspec

from knowledge.index.summary import IndexSummary
from knowledge.live.base import answers_forget
from knowledge.services import IndexOrder, index_make_ordered
from parallink.jobs.models import Job
from parallink.jobs.runner import chore, handles
from parallink.progress import Progress

chore(answers_forget)


@handles("index")
def make_index(job: Job, progress: Progress) -> IndexSummary:
    return index_make_ordered(
        order=msgspec.convert(job.arguments["order"], IndexOrder), job=job, progress=progress
    )
