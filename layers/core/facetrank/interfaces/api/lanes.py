"""Threads for requests, of which only a few compute at a time.

Many threads that compute fight over the interpreter: each is slower, and the event loop starves.
Yet requests also wait, for stores, models and the web, and must then not hold up the others.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

IN_HAND = 96  # requests that run or wait; more would only wait ever longer

_THREADS = 32
_TURNS = 2  # one may run the model or the scan while the other has the interpreter
_TICK_SECONDS = 0.01
_TICKS_PER_TURN = 20
_BUSY = 0.2  # of a core


class Lane:
    """Requests start in the order of their arrival, each when it gets a turn."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "request")
        self._turns = asyncio.Semaphore(_TURNS)
        self._in_hand = 0

    @property
    def is_full(self) -> bool:
        """Whether another request should be refused."""
        return self._in_hand >= IN_HAND

    @property
    def is_behind(self) -> bool:
        """Whether a queue has formed."""
        return self._in_hand > 2 * _TURNS

    async def run(self, call: Callable[..., Result], *arguments: Any) -> Result:
        """The result of a call on one of the threads."""
        self._in_hand += 1
        try:
            async with self._turns:
                work = asyncio.get_running_loop().run_in_executor(self._threads, call, *arguments)
                await _turn(work)
            return await work
        finally:
            self._in_hand -= 1

    def close(self) -> None:
        """Finish the calls that run."""
        self._threads.shutdown()


async def _turn(work: asyncio.Future[Any]) -> None:
    """A turn ends with its work, when the process falls idle, or when it has lasted too long."""
    for _ in range(_TICKS_PER_TURN):
        spent = time.process_time()
        await asyncio.wait([work], timeout=_TICK_SECONDS)
        if work.done() or time.process_time() - spent < _BUSY * _TICK_SECONDS:
            return
