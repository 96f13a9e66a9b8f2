"""Asks a service politely: identified, within its rate, and not again while it has asked for a pause."""

import fcntl
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec
from django.conf import settings
from django.db.models import F
from django.db.models.functions import Greatest

from knowledge.entities import Unavailable
from knowledge.models import Allowance
from parallink import __version__

if TYPE_CHECKING:
    import httpx

TIMEOUT = 4
MAX_BYTES = 50 * 1024**2
AT_ONCE = 3
SLOT_WAIT = 1
PAUSE_AFTER_FAILURE = 10
PAUSE_AFTER_REFUSAL = 60
LONGEST_PAUSE = 3600


@dataclass(frozen=True)
class Operator:
    name: str
    per_minute: int
    burst: int


# Wikimedia allows an identified client 200 requests a minute over all of its sites.
WIKIMEDIA = Operator("wikimedia", per_minute=160, burst=40)


@cache
def _http() -> "httpx.Client":
    import httpx

    return httpx.Client(timeout=TIMEOUT)


def ask(operator: Operator, title: str, url: str, parameters: dict[str, Any], contact: str) -> dict[str, Any]:
    """The service's JSON answer. `title` names the service in messages."""
    import httpx

    _spend(operator, title)
    agent = f"Parallink/{__version__} ({contact}) httpx/{httpx.__version__}"
    try:
        with (
            _slot(operator, title),
            _http().stream("GET", url, params=parameters, headers={"User-Agent": agent}) as response,
        ):
            body = _body(response)
    except httpx.HTTPError:
        raise _pause(operator, PAUSE_AFTER_FAILURE, f"{title} cannot be reached.") from None
    answer = None
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        answer = msgspec.json.decode(body, type=dict[str, Any])
    error = answer.get("error") if answer else None
    code = error.get("code") if isinstance(error, dict) else error
    if response.status_code == 429 or code in ("maxlag", "ratelimited"):
        raise _pause(operator, _retry_after(response), f"{title} has asked for a pause.")
    if response.status_code in (401, 403):
        message = f"{title} refused the request. An owner should check the corpus's contact address."
        raise _pause(operator, PAUSE_AFTER_REFUSAL, message)
    if response.status_code != 200 or answer is None:
        raise _pause(
            operator, PAUSE_AFTER_FAILURE, f"{title} is not working (status {response.status_code})."
        )
    if code:
        raise Unavailable(f"{title} could not answer ({str(code)[:60]}).")
    return answer


def _body(response: "httpx.Response") -> bytes:
    import httpx

    deadline, body = time.monotonic() + TIMEOUT, bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_BYTES or time.monotonic() > deadline:
            raise httpx.ReadTimeout("The answer does not end.")
    return bytes(body)


def _retry_after(response: "httpx.Response") -> float:
    with suppress(ValueError):
        if (seconds := float(response.headers.get("Retry-After", ""))) >= 0:
            return min(seconds, LONGEST_PAUSE)
    return PAUSE_AFTER_REFUSAL


def _spend(operator: Operator, title: str) -> None:
    now, cost = time.time(), 60 / operator.per_minute
    allowance, _ = Allowance.objects.get_or_create(operator=operator.name)
    if allowance.paused_until > now:
        raise _paused(allowance.reason, allowance.paused_until - now)
    affordable = Allowance.objects.filter(
        operator=operator.name, spent_until__lte=now + (operator.burst - 1) * cost
    )
    if not affordable.update(spent_until=Greatest(F("spent_until"), now) + cost):
        raise Unavailable(f"{title} is being asked as often as it allows. Try again in a moment.")


def _pause(operator: Operator, seconds: float, reason: str) -> Unavailable:
    Allowance.objects.filter(operator=operator.name).update(paused_until=time.time() + seconds, reason=reason)
    return _paused(reason, seconds)


def _paused(reason: str, seconds: float) -> Unavailable:
    return Unavailable(f"{reason} It will be tried again in {math.ceil(seconds)} s.")


@contextmanager
def _slot(operator: Operator, title: str) -> Iterator[None]:
    """One of the few requests that this machine may have under way at once."""
    deadline = time.monotonic() + SLOT_WAIT
    while time.monotonic() < deadline:
        for number in range(AT_ONCE):
            with (settings.HOME / f"{operator.name}-{number}.lock").open("a") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
        time.sleep(0.02)
    raise Unavailable(f"{title} is busy with other annotators' searches. Try again in a moment.")
