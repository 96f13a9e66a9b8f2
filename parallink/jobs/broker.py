"""Celery's file broker for one machine, changed so that a worker never sees half a message."""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    def _folder(self, queue: str) -> Path:
        folder: Path = self.control_folder / queue
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = self._folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        draft.write_text(dumps(message))
        draft.rename(draft.with_suffix(".message"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(self._folder(queue).glob("*.message")):
            try:
                message = path.read_text()
                path.unlink()
                return loads(message)
            except (FileNotFoundError, ValueError):
                continue  # taken by another worker, or cut short by a power failure
        raise Empty

    def _size(self, queue: str) -> int:
        return len(list(self._folder(queue).glob("*.message")))


class Transport(filesystem.Transport):
    Channel = Channel
