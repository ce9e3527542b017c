"""Why one named document is not on a page. One that the caller may not see does not exist."""

import json

from facetrank.fields import lookup
from facetrank.model.browsing import Reason, Whereabouts
from facetrank.model.page import Page
from facetrank.ports.index import Document, View
from facetrank.probe import Either, Named, Probe
from facetrank.retrieval.evidence import gather
from facetrank.retrieval.grouping import Groups
from facetrank.retrieval.paging import read_cursor
from facetrank.retrieval.plan import Plan
from facetrank.retrieval.selection import CURRENT, MATCHING, narrowed, visible
from facetrank.retrieval.sorting import sorted_matches, ungated
from facetrank.retrieval.stages import ranking, scored
from facetrank.retrieval.values import spelled

PLACES = 1_000  # how far down a document's place is worked out

_SHOWN_CHARACTERS = 80


def whereabouts(document_id: str, page: Page, plan: Plan, view: View) -> Whereabouts:
    """The first thing that keeps a document off a page."""
    plan = ungated(plan) if plan.request.sort else plan
    everything = visible(plan.request, plan.config)
    handles = view.locate(everything, [document_id])[:1]
    found = Whereabouts(id=document_id, reason="not_found", message="There is no such document.")
    if not len(handles):
        return found
    (name,), (document,) = view.ids(handles), view.fetch(handles.tolist())
    for test in (*(Either([c], field=c.field) for c in plan.probe.where), *plan.probe.selection):
        if not len(view.locate(narrowed(everything, test), [name])):
            found.reason, found.message = _failed(test.field or "", document, plan, view, name)
            found.field = test.field if found.reason == "filtered" else None
            return found
    if not (own := scored(plan, view, [name])):
        found.reason, found.message = (
            "filtered",
            "It is under the `coarse` thresholds.",
        )
        return found
    (evidence,) = gather(plan, view, own, explain=True)
    found.score = evidence.relevance
    found.similarities = {part.code: part.similarity for part in evidence.dimensions}
    found.reason, found.message = _placed(found, name, document, page, plan, view)
    return found


def _failed(
    field: str, document: Document, plan: Plan, view: View, name: str
) -> tuple[Reason, str]:
    if field == CURRENT:
        newer = ", ".join(spelled(lookup(document.fields, plan.config.searching.superseded_field)))
        return "superseded", f"It is superseded by {newer}; `include_superseded` shows it."
    if field == MATCHING:
        alone = narrowed(visible(plan.request, plan.config), Either([Named([name])]))
        return "no_match", f"It is no match, since {_lacking(plan, view, alone)}."
    where = {f: t for c in plan.understood.conditions if c.applied for f, t in c.where.items()}
    wanted = _shown((where | (plan.request.where or {})).get(field))
    held = _shown(lookup(document.fields, field))
    return "filtered", f"Its {field} is {held}, which fails the condition {wanted}."


def _lacking(plan: Plan, view: View, alone: Probe) -> str:
    wordings = (plan.findings.wordings or [])[bool(plan.findings.corrections) :]  # not as mistyped
    held = view.known(alone, sorted({term for terms in wordings for term in terms}))
    fewest = min(([t for t in terms if t not in held] for terms in wordings), key=len, default=[])
    return f"it has no word for {', '.join(fewest)}" if fewest else "others are nearer in meaning"


def _placed(
    found: Whereabouts, name: str, document: Document, page: Page, plan: Plan, view: View
) -> tuple[Reason, str]:
    order = _order(plan, view)
    found.place = order.index(name) + 1 if name in order else None
    if hit := next((h for h in page.hits if h.source == "kb" and h.id == document.id), None):
        found.score = hit.score
        return "shown", f"It is hit {page.hits.index(hit) + 1} of this page."
    if (found.score or 0) < plan.min_score:
        found.place = None
        return "under_min_score", f"It scores {found.score:.3f}, under {plan.min_score:g}."
    if not found.place and (leader := _leader(document, order, plan, view)):
        return "grouped", f"{leader} stands for its {plan.request.group_by}."
    if found.place and (cursor := read_cursor(plan.request)) and found.place <= cursor.offset:
        return "earlier_page", f"It is in place {found.place}, on an earlier page."
    place = f"in place {found.place}" if found.place else f"below place {PLACES}"
    return "outranked", f"It scores {found.score:.3f}, and is {place} among stored documents."


def _order(plan: Plan, view: View) -> list[str]:
    if plan.request.sort:
        return [entry.id for entry in sorted_matches(plan, view, PLACES, None)]
    return [entry.id for entry in ranking(plan, view, PLACES)]


def _leader(document: Document, order: list[str], plan: Plan, view: View) -> str | None:
    if not plan.request.group_by:
        return None
    groups = Groups(plan)
    for hit in view.fetch(view.locate(plan.probe, order).tolist()):
        groups.leader_of(hit)
    return groups.leader_of(document)


def _shown(value: object) -> str:
    return (
        "empty"
        if value is None
        else json.dumps(value, ensure_ascii=False, default=str)[:_SHOWN_CHARACTERS]
    )
