"""Snapshots narrowed to some callers' rights, kept for as long as the whole one lives."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from facetrank.probe import Condition
from facetrank.recent import Recent

Snapshot = TypeVar("Snapshot")

_KEPT = 32  # each may hold a mask per document and a vocabulary

_narrowed: WeakKeyDictionary[Any, Recent[Any]] = WeakKeyDictionary()
_changing = threading.Lock()


def remembered(
    whole: Snapshot, where: Sequence[Condition], make: Callable[[], Snapshot]
) -> Snapshot:
    """The part of a snapshot that meets conditions. The least recently used make room."""
    key = repr(where)
    with _changing:
        part: Snapshot = _narrowed.setdefault(whole, Recent(_KEPT)).get(key, make)
    return part
