"""Cursors. One names the last hits shown, so that paging survives writes in between."""

import base64
from collections.abc import Sequence
from hashlib import blake2b
from typing import Protocol, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from facetrank.errors import RequestError
from facetrank.model.request import MAX_DEPTH, SearchRequest
from facetrank.retrieval.plan import Plan

_ANCHORS = 3
_LEEWAY = 20  # times the least drift
_MOST_LEEWAY = 0.03  # of the score
_VECTOR_START = 4


class Placed(Protocol):
    """An entry of a result list."""

    @property
    def id(self) -> str: ...
    @property
    def score(self) -> float: ...


Entry = TypeVar("Entry", bound=Placed)


class Cursor(BaseModel):
    """Where a page ended. The clock is kept, so that ages are the same on every page."""

    model_config = ConfigDict(allow_inf_nan=False)

    search: str
    offset: int = Field(ge=1, le=MAX_DEPTH)
    last: list[tuple[str, float]] = Field(min_length=1, max_length=_ANCHORS)
    now: float
    value: float | str | None = None  # of the last hit, if the search is sorted


def cut_page(
    entries: Sequence[Entry], plan: Plan, cursor: Cursor | None
) -> tuple[Sequence[Entry], str | None]:
    """The entries of the page asked for, and the cursor of the next one if there is one."""
    least = plan.min_score
    count = min(
        sum(entry.score >= least for entry in entries) if least else len(entries), MAX_DEPTH
    )
    start = resume_at(entries, cursor)
    end = min(start + plan.request.top_k, count)
    if not start < end < count:
        return entries[start:end], None
    last = [(entry.id, entry.score) for entry in entries[max(end - _ANCHORS, 0) : end]]
    return entries[start:end], write_cursor(plan, end, last)


def write_cursor(
    plan: Plan, offset: int, last: list[tuple[str, float]], value: float | str | None = None
) -> str:
    """The cursor after some hits."""
    cursor = {"search": _search_key(plan.request), "offset": offset, "last": last, "now": plan.now}
    return base64.urlsafe_b64encode(to_json(cursor | {"value": value})).decode()


def read_cursor(request: SearchRequest) -> Cursor | None:
    """The request's cursor, if it has one."""
    if request.cursor is None:
        return None
    try:
        return Cursor.model_validate_json(base64.urlsafe_b64decode(request.cursor))
    except ValueError as error:
        raise RequestError("cursor: not valid; pass a page's `next_cursor` unchanged") from error


def check_cursor(request: SearchRequest, cursor: Cursor | None) -> None:
    """Raise RequestError if a cursor comes from another search."""
    if cursor and cursor.search != _search_key(request):
        raise RequestError("cursor: it belongs to another search; repeat the same arguments")


def resume_at(entries: Sequence[Placed], cursor: Cursor | None) -> int:
    """The position after the last of the cursor's hits that is still where it was."""
    if cursor is None:
        return 0
    shown = dict(cursor.last)
    drifts = {
        position: entry.score - shown[entry.id]
        for position, entry in enumerate(entries)
        if entry.id in shown
    }
    # Any write shifts term statistics, and so all scores alike. An edit moves one score alone.
    common = min(drifts.values(), key=abs) if len(drifts) > 1 else 0
    last_id, last_score = cursor.last[-1]
    leeway = min(_LEEWAY * abs(common), _MOST_LEEWAY * last_score)
    if steady := [position for position, drift in drifts.items() if abs(drift - common) <= leeway]:
        return max(steady) + 1
    return sum((-entry.score, entry.id) <= (-last_score, last_id) for entry in entries)


def _search_key(request: SearchRequest) -> str:
    # A vector is named by its start: hashing all of it would cost a twentieth of a search.
    prefer = {
        code: np.asarray(value[:_VECTOR_START], np.float32).tolist() if _is_vector(value) else value
        for code, value in (request.prefer or {}).items()
    }
    # An empty argument is as good as none, so a cursor can go from one interface to another.
    given = request.query, prefer, request.where, request.scene, request.weights, request.sort
    search: list[object] = [argument or None for argument in given]
    search += [request.group_by, request.typos, request.include_superseded, request.lists_matches]
    return blake2b(to_json(search, fallback=str), digest_size=6).hexdigest()


def _is_vector(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, float | np.floating) for item in value[:_VECTOR_START])
    return isinstance(value, np.ndarray)
