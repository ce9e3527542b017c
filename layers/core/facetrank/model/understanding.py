"""What was read into the text of a query."""

from typing import Literal

from pydantic import BaseModel, Field

Ground = Literal["named", "near", "hits"]


class UnderstoodLabel(BaseModel):
    """A label that the query names, that is near it in meaning, or that its best hits carry."""

    dimension: str
    label: str
    ground: Ground
    confidence: float


class UnderstoodCondition(BaseModel):
    """A phrase read as a filter, in the form of `where`. One not `applied` was searched as text."""

    phrase: str
    where: dict[str, dict[str, float | str]]
    applied: bool


class Understanding(BaseModel):
    """All of it is empty under `understand=False`."""

    labels: list[UnderstoodLabel] = Field(default_factory=list)
    conditions: list[UnderstoodCondition] = Field(default_factory=list)
    versions: list[str] = Field(default_factory=list)
