"""What arbitration did in one search, as data."""

from typing import Literal

from pydantic import BaseModel, Field

from facetrank.config.web import Tier

RouteKind = Literal["kb", "web", "supplied", "facts", "live"]
Action = Literal["dropped", "demoted", "promoted"]


class Flag(BaseModel):
    """Something that whoever reads a hit should know first."""

    code: str
    message: str


class Route(BaseModel):
    """Where a search looked besides the knowledge base (`kb`: nowhere), and why."""

    kind: RouteKind = "kb"
    reason: str = "no_provider"
    prefers_recent: bool = False


class Ruling(BaseModel):
    """A page or document that was not left where its score put it."""

    id: str
    action: Action
    code: str
    message: str


class WebScore(BaseModel):
    """A page as it arrived. It has no `relevance` if it was dropped unread."""

    url: str
    tier: Tier | None = None
    provider_score: float | None = None
    relevance: float | None = None
    score: float | None = None


class Arbitration(BaseModel):
    """The record of one search.

    `channels` are all that applied, among them the one that the query's `intent` added.
    `kb_relevance` is the best text relevance in the knowledge base, if it was measured. `storable`
    says whether the provider's terms let its results be kept, and `cacheable` whether this page
    may answer a later search. A live answer is younger than `max_age_seconds`.
    """

    route: Route = Field(default_factory=Route)
    channels: list[str] = Field(default_factory=lambda: ["default"])
    intent: str | None = None
    provider: str | None = None
    kb_relevance: float | None = None
    web: list[WebScore] = Field(default_factory=list)
    rulings: list[Ruling] = Field(default_factory=list)
    storable: bool = True
    cacheable: bool = True
    max_age_seconds: float | None = None
