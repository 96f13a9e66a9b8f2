from django.db import models

from parallink.db import JSONTextField


class Answer(models.Model):
    """What a live service said, kept so that it is not asked again."""

    key = models.CharField(max_length=64, primary_key=True)
    value = JSONTextField()
    fetched_at = models.DateTimeField(db_index=True)


class Allowance(models.Model):
    """How much may be asked of one operator's services, shared by every process. Times are Unix times."""

    operator = models.CharField(max_length=20, primary_key=True)
    # When the requests made so far will have been paid for, at the permitted rate.
    spent_until = models.FloatField(default=0)
    paused_until = models.FloatField(default=0)
    reason = models.TextField(default="")
