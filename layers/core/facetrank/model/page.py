"""The answer to a search."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from facetrank.config.web import Tier
from facetrank.model.arbitration import Arbitration, Flag
from facetrank.model.browsing import Correction, FacetValue, Whereabouts
from facetrank.model.review import ReviewTicket
from facetrank.model.understanding import Understanding

Source = Literal["kb", "web"]


class Notice(BaseModel):
    """Something that the caller should know, though the call succeeded."""

    code: str
    message: str


class DimensionScore(BaseModel):
    """One dimension's part in a score: `contribution` is `weight` times `similarity`."""

    code: str
    similarity: float
    weight: float
    contribution: float
    missing: bool = False
    below_threshold: bool = False
    semantic: float | None = None
    lexical: float | None = None
    inferred: list[str] = []


class Explanation(BaseModel):
    """How a score came about.

    relevance = sum(contribution) * penalty
    score = (relevance * trust * freshness + recency) * alignment * adjustment
    """

    dimensions: list[DimensionScore]
    penalty: float
    text_relevance: float
    tier: Tier
    trust: float
    freshness: float
    recency: float
    alignment: float
    adjustment: float = 1.0
    notes: list[str]


class Hit(BaseModel):
    """One document or web page of a result page."""

    id: str
    source: Source
    score: float
    relevance: float
    title: str
    headings: list[str] = []  # above the snippet, outermost first
    snippet: str
    url: str | None
    fields: dict[str, Any]
    flags: list[Flag] = []
    withheld: bool = False  # a risky page, whose text only an operator is shown, with `explain`
    explanation: Explanation | None


class Usage(BaseModel):
    """What a search took. `web_query` is the text that was sent to the provider.

    `tokens` are those of the page's text. Budgets count its `web_tokens`, and `budget_left` is what
    the tightest of them has left. `cost` is in dollars. `cached` is about the whole page.
    `stages` has the milliseconds of each stage.
    """

    milliseconds: float
    candidates: int
    web_calls: int
    web_query: str | None
    web_milliseconds: float | None = None
    tokens: int = 0
    web_tokens: int = 0
    budget_left: int | None = None
    cost: float = 0
    cached: bool = False
    stages: dict[str, float] = Field(default_factory=dict)


class Page(BaseModel):
    """The answer to a search."""

    request_id: str
    status: Literal["ok", "no_good_match"]
    scene: str | None
    channel: str = "default"
    understood: Understanding = Field(default_factory=Understanding)
    corrections: list[Correction] = Field(default_factory=list)
    hits: list[Hit]
    total: int | None = None
    facets: dict[str, list[FacetValue]] = Field(default_factory=dict)
    whereabouts: Whereabouts | None = None
    next_cursor: str | None
    notices: list[Notice]
    review: ReviewTicket | None = None
    arbitration: Arbitration = Field(default_factory=Arbitration)
    usage: Usage
