"""Queries that cost more than they gave, and questions that the knowledge base left open."""

from collections import defaultdict
from dataclasses import dataclass, field

from facetrank.config.collection import Config
from facetrank.config.spending import LONGEST_RULE, Reports
from facetrank.learning.rewards import verdict
from facetrank.model.costs import Gap, Pattern
from facetrank.model.log import SearchRecord
from facetrank.spending.answers import UNAVAILABLE
from facetrank.spending.budgets import EXHAUSTED
from facetrank.text import phrases, words

_LEADING_HITS = 3
_MOST_WORDINGS = 50_000  # a busy month has more than would fit in memory


@dataclass(slots=True)
class _Asked:
    """The searches for one wording."""

    query: str
    searches: int = 0
    useful: int = 0
    cost: float = 0
    users: set[tuple[str | None, str | None]] = field(default_factory=set)


class Queries:
    """Searches grouped by their words. Of too many wordings, the rarer half is forgotten."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._on_the_web: dict[str, _Asked] = {}
        self._unanswered: dict[str, _Asked] = {}

    def add(self, record: SearchRecord) -> None:
        """Count a search."""
        was_answered = record.arbitration and record.arbitration.provider and not _failed(record)
        groups = [self._on_the_web] if was_answered else []
        if record.is_first_page and _is_unanswered(record, self._config):
            groups.append(self._unanswered)
        for group in groups if record.query else ():
            asked = group.setdefault(_wording(record.query), _Asked(record.query))
            asked.searches += 1
            asked.useful += _was_web_useful(record, self._config)
            asked.cost += record.usage.cost
            asked.users.add((record.tenant, record.user))
            if len(group) > _MOST_WORDINGS:
                _thin_out(group)

    def wasteful(self, settings: Reports) -> list[Pattern]:
        """The dearest phrases for which the web was seldom of use. No search counts twice."""
        holders: dict[str, set[str]] = defaultdict(set)
        spelling: dict[str, str] = {}
        for wording, asked in self._on_the_web.items():
            for phrase in (p for p in phrases(asked.query) if len(p) <= LONGEST_RULE):
                holders[key := _wording(phrase)].add(wording)
                spelling.setdefault(key, phrase)
        poor = {
            key: own
            for key, own in holders.items()
            if key and self._is_wasteful(self._pattern("", own), settings)
        }
        found: list[Pattern] = []
        while poor and len(found) < settings.listed:
            patterns = {key: self._pattern(spelling[key], own) for key, own in poor.items()}
            # Of phrases that cover the same searches, the longest rules out the fewest others.
            best = max(patterns, key=lambda key: (patterns[key].cost, len(key), key))
            covered = poor.pop(best)
            if self._is_wasteful(patterns[best], settings):
                found.append(patterns[best])
                poor = {key: rest for key, own in poor.items() if (rest := own - covered)}
        return found

    def unanswered(self, settings: Reports) -> list[Gap]:
        """The questions that most users have asked."""
        gaps = (
            Gap(query=a.query, searches=a.searches, users=len(a.users), cost=round(a.cost, 9))
            for a in self._unanswered.values()
        )
        return sorted(gaps, key=lambda g: (-g.users, -g.searches, g.query))[: settings.listed]

    def _pattern(self, phrase: str, wordings: set[str]) -> Pattern:
        own = [self._on_the_web[wording] for wording in wordings]
        return Pattern(
            phrase=phrase,
            searches=sum(asked.searches for asked in own),
            useful=sum(asked.useful for asked in own),
            cost=round(sum(asked.cost for asked in own), 9),
            example=max(own, key=lambda asked: (asked.searches, asked.query)).query,
        )

    @staticmethod
    def _is_wasteful(pattern: Pattern, settings: Reports) -> bool:
        is_common = pattern.searches >= settings.least_searches and pattern.cost > 0
        return is_common and pattern.useful < settings.low_value_below * pattern.searches


def _thin_out(group: dict[str, _Asked]) -> None:
    for wording in sorted(group, key=lambda wording: group[wording].searches)[: len(group) // 2]:
        del group[wording]


def _wording(text: str) -> str:
    return " ".join(words(text))


def _failed(record: SearchRecord) -> bool:
    """An outage or a spent budget says nothing of what the web has on a query."""
    return not record.usage.web_tokens and not {UNAVAILABLE, EXHAUSTED}.isdisjoint(record.notices)


def _was_web_useful(record: SearchRecord, config: Config) -> bool:
    """By what its user did; or, if they did nothing, by a good match among the first hits."""
    places = [place for place, hit in enumerate(record.hits) if hit.source == "web"]
    if not any(reaction.hit is not None for reaction in record.feedback):
        best = max((record.hits[p].relevance for p in places if p < _LEADING_HITS), default=-1)
        return best >= config.ranking.good_match and verdict(record.feedback) >= 0
    reactions = ([r for r in record.feedback if r.hit == place] for place in places)
    return any(own and verdict(own) >= 0 for own in reactions)


def _is_unanswered(record: SearchRecord, config: Config) -> bool:
    """Facts and live questions are not the knowledge base's to answer."""
    if (arbitration := record.arbitration) and arbitration.route.kind in ("facts", "live"):
        return False
    stored = [hit.relevance for hit in record.hits if hit.source == "kb"]
    if not stored and arbitration and arbitration.kb_relevance is not None:
        stored = [arbitration.kb_relevance]  # the web has filled the page
    return max(stored, default=-1) < config.ranking.good_match
