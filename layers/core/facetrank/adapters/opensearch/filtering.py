"""Any field, filterable through two of the index's: names and types never reach the mapping."""

import struct
from hashlib import blake2b
from ipaddress import IPv6Address

from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.mapping import token
from facetrank.fields import Fields, as_key, as_number, as_time, flatten, items
from facetrank.probe import Between, Condition

_SIGN = 1 << 63
_ALL_BITS = (1 << 64) - 1


class Filterable:
    """A document's fields as keywords and points, and the kinds of range that each supports."""

    def __init__(self, fields: Fields) -> None:
        self.values: set[str] = set()
        self.points: set[IPv6Address] = set()
        self.kinds: dict[str, set[str]] = {}
        for field, value in flatten(fields):
            kinds = self.kinds.setdefault(field, set())
            for item in items(value):
                self.values.add(token(field))
                if isinstance(item, dict | list):
                    continue
                self.values.add(token(field, as_key(item)))
                for kind, scalar in (("number", as_number(item)), ("date", as_time(item))):
                    if scalar is not None:
                        self.points.add(_point(field, kind, scalar))
                        kinds.add(kind)

    def meets(self, condition: Condition) -> bool:
        """Whether the condition's clause will match, once OpenSearch shows the document."""
        if isinstance(condition, Between):
            low, high = _bounds(condition)
            return any(low <= point <= high for point in self.points)
        has_key = any(token(condition.field, key) in self.values for key in condition.keys)
        is_empty = token(condition.field) not in self.values
        return (has_key or (condition.empty and is_empty)) != condition.negate


def all_of(clauses: list[Json]) -> Json:
    """A clause that matches, without a score, where all of some do."""
    return {"bool": {"filter": clauses}}


def any_of(clauses: list[Json], least: int = 1) -> Json:
    """A clause that matches where at least so many of some do."""
    return {"bool": {"should": clauses, "minimum_should_match": least}}


def none_of(clause: Json) -> Json:
    """A clause that matches where another does not."""
    return {"bool": {"must_not": [clause]}}


def clause_of(condition: Condition) -> Json:
    """The clause that matches where a condition holds."""
    field = condition.field
    if isinstance(condition, Between):
        low, high = map(str, _bounds(condition))
        return {"range": {"ranges": {"gte": low, "lte": high}}}
    clause: Json = {"terms": {"values": [token(field, key) for key in condition.keys]}}
    if condition.empty:
        clause = any_of([clause, none_of({"term": {"values": token(field)}})])
    return none_of(clause) if condition.negate else clause


def _bounds(condition: Between) -> list[IPv6Address]:
    return [_point(condition.field, condition.kind, end) for end in (condition.low, condition.high)]


def _point(field: str, kind: str, value: float) -> IPv6Address:
    """A field's hash, then a double's bits in sortable order, as an IPv6 address.

    `ip` is the one type with 128-bit ranges, so a single field holds every field's numbers exactly.
    """
    (bits,) = struct.unpack(">Q", struct.pack(">d", value + 0.0))  # adding zero makes -0.0 into 0.0
    bits ^= _ALL_BITS if bits & _SIGN else _SIGN
    prefix = blake2b(token(field, kind).encode(), digest_size=8).digest()
    return IPv6Address(prefix + bits.to_bytes(8))
