"""Writes that no search waits for. They are made in batches, a moment later."""

import logging
import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from facetrank.errors import FacetrankError

Item = TypeVar("Item")

DELAY_SECONDS = 0.25

_MOST_WAITING = 10_000  # from here on searches do wait, so that a slow store fills no memory


class Batcher(Generic[Item]):
    """Hands items to `write`, a batch at a time. If that fails, `warning` is logged.

    On Lambda it never defers, since a function is frozen when it returns.
    """

    def __init__(self, write: Callable[[list[Item]], None], warning: str) -> None:
        self.defers = not os.environ.get("AWS_LAMBDA_FUNCTION_NAME")
        self._write, self._warning = write, warning
        self._waiting: list[Item] = []
        self._timer: threading.Timer | None = None
        self._adding, self._writing = threading.Lock(), threading.Lock()
        self._is_failing = False

    def add(self, item: Item) -> None:
        """Have an item written."""
        with self._adding:
            self._waiting.append(item)
            defers = self.defers and len(self._waiting) < _MOST_WAITING
            if defers and not (self._timer and self._timer.is_alive()):
                # No daemon, so that a program which never closes its engine loses nothing.
                self._timer = threading.Timer(DELAY_SECONDS, self.flush)
                self._timer.daemon = False
                self._timer.start()
        if not defers:
            self.flush()

    def flush(self) -> None:
        """Write what waits. Of a run of failures, only the first is logged."""
        with self._writing:
            with self._adding:
                waiting, self._waiting = self._waiting, []
                if self._timer:
                    self._timer.cancel()
                    self._timer = None
            if not waiting:
                return
            try:
                self._write(waiting)
            except (FacetrankError, ValueError) as error:
                if not self._is_failing:
                    logging.getLogger(__name__).warning("%s: %s", self._warning, error)
                self._is_failing = True
            else:
                self._is_failing = False
