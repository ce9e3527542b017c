"""Matches in the order of a field. A cursor holds the last value, so writes cannot shift a page."""

import math
from dataclasses import replace
from functools import cmp_to_key, partial
from typing import Any, Literal, NamedTuple

from facetrank.fields import lookup
from facetrank.model.request import MAX_DEPTH
from facetrank.ports.index import Document, Order, View
from facetrank.probe import AnyOf, Between, Either
from facetrank.retrieval.evidence import Evidence, gather
from facetrank.retrieval.grouping import Groups
from facetrank.retrieval.paging import Cursor, write_cursor
from facetrank.retrieval.plan import Plan
from facetrank.retrieval.selection import narrowed, visible
from facetrank.retrieval.stages import scored
from facetrank.retrieval.values import collated, countable, label_dimensions, scalars

Kind = Literal["number", "date", "text"]


class Sorted(NamedTuple):
    """A document's place in an order. `value` is None if it has none."""

    value: Any
    id: str


def sort_field(sort: str) -> str:
    """The field of `price` or `-price`."""
    return sort.removeprefix("-")


def kind_of(field: str, plan: Plan, view: View) -> Kind:
    """How a field is compared: as its dimension says, or else as most of its values allow."""
    for dimension in plan.config.dimensions:
        if dimension.source == field and dimension.kind in ("number", "date"):
            return "date" if dimension.kind == "date" else "number"
    held = view.contents().fields.get(field, ())
    options: tuple[Literal["number", "date"], ...] = "number", "date"
    if not (kinds := [kind for kind in options if kind in held]):
        return "text"
    tests = [Either([AnyOf(field, [], empty=True, negate=True)])]
    tests += [Either([Between(field, kind, -math.inf, math.inf)]) for kind in kinds]
    everything = visible(plan.request, plan.config)
    filled, *counts = view.count([narrowed(everything, test) for test in tests])
    most = (kind for kind, count in zip(kinds, counts, strict=True) if 2 * count > filled)
    return next(most, "text")


def sorted_page(plan: Plan, view: View, cursor: Cursor | None) -> tuple[list[Evidence], str | None]:
    """The documents of the page asked for, and the cursor of the next one if there is one."""
    plan, size = ungated(plan), plan.request.top_k
    following = sorted_matches(plan, view, size + 1, cursor)
    shown = following[:size]
    ranked = {entry.id: entry for entry in scored(plan, view, [entry.id for entry in shown])}
    on_page = [ranked[entry.id] for entry in shown if entry.id in ranked]
    evidence = gather(plan, view, on_page, explain=plan.request.explain)
    offset = (cursor.offset if cursor else 0) + size
    if len(following) <= size or offset >= MAX_DEPTH:
        return evidence, None
    return evidence, write_cursor(plan, offset, [(shown[-1].id, 0)], shown[-1].value)


def sorted_matches(plan: Plan, view: View, count: int, cursor: Cursor | None) -> list[Sorted]:
    """The first `count` matches after a cursor."""
    sort = plan.request.sort or ""
    order = Order(sort_field(sort), kind_of(sort_field(sort), plan, view), sort.startswith("-"))
    place = cmp_to_key(partial(_compare, order))
    start = place(Sorted(cursor.value, cursor.last[-1][0])) if cursor else None
    groups, seen = Groups(plan), set[str]()
    found: list[Sorted] = []
    while True:
        depth = min((cursor.offset if cursor else 0) + count + len(seen), MAX_DEPTH + 1)
        handles = view.first(groups.remaining().probe, order, depth)
        documents = dict(zip(view.ids(handles), view.fetch(handles.tolist()), strict=True))
        entries = (Sorted(_value(d, order, plan), name) for name, d in documents.items())
        new = [entry for entry in sorted(entries, key=place)[:depth] if entry.id not in seen]
        seen.update(entry.id for entry in new)
        leading = [e for e in _good(new, plan, view) if not groups.leader_of(documents[e.id])]
        found += [entry for entry in leading if start is None or place(entry) > start]
        if len(found) >= count or len(handles) < depth or not new:
            return found[:count]


def ungated(plan: Plan) -> Plan:
    """The coarse filter's gate chooses candidates, and an order has no need of any."""
    return replace(plan, probes=[replace(probe, gate={}) for probe in plan.probes])


def _good(entries: list[Sorted], plan: Plan, view: View) -> list[Sorted]:
    if not plan.min_score:
        return entries
    ranked = scored(plan, view, [entry.id for entry in entries])
    enough = {entry.id for entry in ranked if entry.score >= plan.min_score}
    return [entry for entry in entries if entry.id in enough]


def _value(document: Document, order: Order, plan: Plan) -> float | str | None:
    """Of several values, the one that puts the document earliest."""
    value, earliest = lookup(document.fields, order.field), max if order.descending else min
    if order.kind != "text":
        return earliest(scalars(value, order.kind), default=None)
    own = countable(value, label_dimensions(plan.config).get(order.field))
    return earliest(map(collated, own), default=None)


def _compare(order: Order, a: Sorted, b: Sorted) -> int:
    if a.value == b.value:
        return (a.id > b.id) - (a.id < b.id)
    if type(a.value) is not type(b.value):
        return 1 if a.value is None else -1
    return 1 if (a.value > b.value) != order.descending else -1
