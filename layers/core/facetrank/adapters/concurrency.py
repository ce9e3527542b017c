"""Calls in batches, side by side, and again after a pause."""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Items in lists of `size`, the last one shorter."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def batched_by_size(
    items: Iterable[Item], size_of: Callable[[Item], int], room: int, most: int | None = None
) -> Iterator[list[Item]]:
    """Lists of up to `most` items whose sizes fit in `room`. An item that is larger goes alone."""
    batch: list[Item] = []
    used = 0
    for item in items:
        size = size_of(item)
        if batch and (len(batch) == most or used + size > room):
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size
    if batch:
        yield batch


def in_parallel(
    call: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    """The results in the order of the items. After a failure, calls yet to start are dropped."""
    if len(items) <= 1:
        return [call(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(call, items))


def on_all_cores(call: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`in_parallel`, for calls that compute outside the interpreter."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return in_parallel(call, items, cores)


def backoff(failures: int, first: float) -> float:
    """Seconds to pause: twice as many after each failure, and uneven, so that callers spread."""
    return random.uniform(0.5, 1) * first * 2.0 ** (failures - 1)
