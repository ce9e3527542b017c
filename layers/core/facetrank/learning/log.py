"""The query log: a partition of the state store for each hour, and a list of each user's."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from facetrank.config.collection import Config
from facetrank.config.learning import Log
from facetrank.fields import DAY
from facetrank.learning.batching import DELAY_SECONDS, Batcher
from facetrank.learning.records import redacted
from facetrank.learning.storage import digest, oversees
from facetrank.model.caller import Caller
from facetrank.model.deferred import Deferred
from facetrank.model.log import SearchRecord
from facetrank.ports.store import Place
from facetrank.resources import Resources

HOUR = 3600

_HELD_AT_ONCE = 10_000
_FEEDBACK = '"feedback":[{'  # spares parsing the many records that have none


class _Stamp(Deferred):
    at: datetime


class QueryLog:
    """A collection's searches."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._hours = resources, resources.partition("log")
        self._batcher = Batcher(self._write, "searches are not logged")
        self._listed: tuple[int, float] | None = None

    def add(self, fields: dict[str, Any], config: Config) -> None:
        """Log a search, given the fields of its record. A failure to write is only a warning."""
        self._batcher.add((self._resources.clock(), fields, config))

    def flush(self) -> None:
        """Write the searches that wait."""
        self._batcher.flush()

    def read(
        self, settings: Log, since: datetime | None, until: datetime | None, with_feedback: bool
    ) -> Iterator[SearchRecord]:
        """The searches from `since` up to `until`, newest first, read an hour at a time."""
        self.flush()
        kept_from = self._resources.clock() - settings.retention_days * DAY
        start = max(kept_from, since.timestamp() if since else kept_from)
        end = until.timestamp() if until else math.inf
        for hour in reversed(self._listed_hours()):
            if start - HOUR < hour * HOUR < end:
                # A record is many times the size of its text, so each is built in its turn.
                texts = self._newest_first(hour, start, end, with_feedback)
                yield from map(SearchRecord.model_validate_json, texts)

    def find(self, request_id: str, settings: Log) -> tuple[Place, SearchRecord] | None:
        """A search that may still get feedback, and where it is kept."""
        now, days = self._resources.clock(), min(settings.feedback_days, settings.retention_days)
        hours = range(int(now // HOUR) + 1, int((now - days * DAY) // HOUR) - 1, -1)
        self.flush()
        for some in (hours[:3], hours[3:]):  # feedback is mostly given at once
            places = [(self._partition(hour), request_id) for hour in some]
            for place, value in self._resources.state.get_many(places).items():
                return place, SearchRecord.model_validate_json(value)
        return None

    def awaited(self, request_id: str, settings: Log) -> tuple[Place, SearchRecord] | None:
        """As `find`, for a search that another process may have answered a moment ago."""
        if (found := self.find(request_id, settings)) or not self._batcher.defers:
            return found
        time.sleep(2 * DELAY_SECONDS)
        return self.find(request_id, settings)

    def first_seen(self, user: str, tenant: str | None) -> float | None:
        """The start of the hour of a user's first search that is still kept."""
        own = self._resources.state.list(self._of_user(user)).items()
        hours = (int(key.partition("/")[0]) for key, r in own if r.value == (tenant or ""))
        return min((hour * HOUR for hour in hours), default=None)

    def forget(self, user: str, asker: Caller | None) -> int:
        """Delete a user's searches, in the tenants that `asker` oversees. Returns how many."""
        self.flush()
        state, own = self._resources.state, self._of_user(user)
        pointers = {
            key: (self._partition(int(key.partition("/")[0])), key.partition("/")[2])
            for key, record in state.list(own).items()
            if oversees(asker, record.value or None)
        }
        if pointers:  # the searches go first, so that an interrupted run can be repeated
            state.put_many(dict.fromkeys(pointers.values()))
            state.put_many({(own, key): None for key in pointers})
        return len(pointers)

    def purge(self, settings: Log) -> int:
        """Delete what has outlived a shortened retention; all else expires by itself."""
        state, count = self._resources.state, 0
        kept_from = self._resources.clock() - settings.retention_days * DAY
        for hour in (hour for hour in self._listed_hours() if (hour + 1) * HOUR < kept_from):
            partition, places = self._partition(hour), list[Place]()
            for key, record in state.walk(partition):
                count += 1
                places.append((partition, key))
                if user := SearchRecord.model_validate_json(record.value).user:
                    places.append((self._of_user(user), f"{hour}/{key}"))
            state.put_many(dict.fromkeys(places))
            state.put_many({(self._hours, str(hour)): None})
        return count

    def _newest_first(
        self, hour: int, start: float, end: float, with_feedback: bool
    ) -> Iterator[str]:
        """A busy hour holds gigabytes, so most of its texts are dropped, and read again in turn."""
        state, partition = self._resources.state, self._partition(hour)
        times: dict[str, float] = {}
        held: dict[Place, str] = {}
        for key, (text, _) in state.walk(partition):
            is_wanted = not with_feedback or _FEEDBACK in text
            if is_wanted and start <= (at := _Stamp.model_validate_json(text).at.timestamp()) < end:
                times[key] = at
                if len(held) < _HELD_AT_ONCE:
                    held[partition, key] = text
        keys = sorted(times, key=times.__getitem__, reverse=True)
        for first in range(0, len(keys), _HELD_AT_ONCE):
            places = [(partition, key) for key in keys[first : first + _HELD_AT_ONCE]]
            texts = held | state.get_many([place for place in places if place not in held])
            yield from (texts[place] for place in places if place in texts)

    def _write(self, waiting: list[tuple[float, dict[str, Any], Config]]) -> None:
        batches: dict[tuple[int, float], dict[Place, str | None]] = defaultdict(dict)
        for at, fields, config in waiting:
            hour, key, caller = int(at // HOUR), fields["request_id"], fields["caller"]
            try:
                record = redacted(fields, config.web) | {"at": datetime.fromtimestamp(at, UTC)}
                text = to_json(record, inf_nan_mode="null").decode()
            except ValueError as error:  # such as a name that is not Unicode
                logging.getLogger(__name__).warning("the search %s is not logged: %s", key, error)
                continue
            batch = batches[hour, expiry(at, config.learning.log)]
            batch[self._partition(hour), key] = text
            if caller and caller.user:
                batch[self._of_user(caller.user), f"{hour}/{key}"] = caller.tenant or ""
        for (hour, expires), batch in batches.items():
            if self._listed != (hour, expires):
                batch[self._hours, str(hour)] = ""
            self._resources.state.put_many(batch, expires=expires)
            self._listed = hour, expires

    def _listed_hours(self) -> list[int]:
        return sorted(map(int, self._resources.state.list(self._hours)))

    def _partition(self, hour: int) -> str:
        return f"{self._hours}/{hour}"

    def _of_user(self, user: str) -> str:
        return f"{self._hours}/users/{digest(user)}"


def expiry(at: float, settings: Log) -> float:
    """When the record of a search is deleted. An hour's records go together."""
    return (at // HOUR + 1) * HOUR + settings.retention_days * DAY
