"""A segment: the search arrays of a range of documents, in one file that never changes.

Rows are in the order of the documents' ids, so a tie within a segment goes to the lower row.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self

import numpy as np

from facetrank.adapters.embedded import arrays, tables
from facetrank.adapters.embedded.arrays import Arrays, Strings
from facetrank.adapters.embedded.columns import BUILDERS, LabelColumn, TextColumn
from facetrank.adapters.embedded.filtering import FilterBuilder, Filters
from facetrank.adapters.embedded.scan import SCANNED_FROM, Scan, build_scan
from facetrank.adapters.embedded.values import Values, ValuesBuilder
from facetrank.adapters.embedded.vectors import Compact
from facetrank.config.collection import Config
from facetrank.fields import lookup
from facetrank.probe import Handles, Mask
from facetrank.text import ANALYSIS_VERSION

# A file of another layout or analysis is rebuilt from the tables.
_LAYOUT = f"3/{ANALYSIS_VERSION}"


class Segment:
    """A segment's arrays, by what they are for."""

    def __init__(self, stored: Arrays, header: dict[str, Any]) -> None:
        self._stored, self._header = stored, header
        self.keys: Handles = stored["keys"]
        self.count = len(self.keys)
        self.ids = Strings(arrays.part(stored, "ids"))
        self.origin_names: list[str] = header["origins"]
        self.origins = stored["origins"]
        self.filters = Filters(arrays.part(stored, "filters"), header["ranges"], self.count)
        self.values = Values(arrays.part(stored, "values"), header["values"])
        kinds: dict[str, str] = header["kinds"]
        columns = {code: arrays.part(stored, f"column{i}") for i, code in enumerate(kinds)}
        self.filled: dict[str, Mask] = {code: column["filled"] for code, column in columns.items()}
        self.texts = {c: TextColumn(columns[c]) for c, kind in kinds.items() if kind == "text"}
        self.labels = {c: LabelColumn(columns[c]) for c, kind in kinds.items() if kind == "label"}
        self.worded: dict[str, TextColumn | LabelColumn] = {**self.texts, **self.labels}
        self.scalars = {c: column["values"] for c, column in columns.items() if "values" in column}
        self.vectors: dict[str, Compact] = {
            code: column["vectors"]
            for code, column in columns.items()
            if "vectors" in column and code not in self.labels
        }

    @classmethod
    def load(cls, path: Path) -> Self:
        """Map a segment's file; OSError or ValueError if it is missing, damaged or outdated."""
        stored, header = arrays.load(path)
        if header["layout"] != _LAYOUT:
            raise ValueError(f"{path} has the layout {header['layout']}")
        return cls(stored, header)

    @classmethod
    def build(cls, connection: Connection, config: Config, first: int, last: int) -> Self:
        """Build the segment of a range of keys from the tables."""
        segment = cls(*_collect(connection, config, tables.keys_between(connection, first, last)))
        if segment.vectors and len(segment.scan_owners) >= SCANNED_FROM:
            parts = [(matrix, segment._scan_rows(c)) for c, matrix in segment.vectors.items()]
            segment._stored |= {f"scan/{n}": shard for n, shard in enumerate(build_scan(parts))}
        return segment

    def save(self, path: Path) -> None:
        """Write the segment's file."""
        arrays.save(path, self._stored, self._header)

    def rows_of(self, ids: Iterable[str]) -> Handles:
        """The rows of those ids that the segment has, deleted or not."""
        places = ((bisect_left(self.ids, name), name) for name in set(ids))
        found = sorted(row for row, name in places if row < self.count and self.ids[row] == name)
        return np.array(found, np.int64)

    def count_among(self, rows: Handles) -> dict[str | None, Counter[str]]:
        """Some documents per origin: all under None, and those with a value per dimension."""

        def by_origin(rows: Handles) -> Counter[str]:
            counts = np.bincount(self.origins[rows]).tolist()
            return Counter({n: c for n, c in zip(self.origin_names, counts, strict=False) if c})

        filled = {code: by_origin(rows[mask[rows]]) for code, mask in self.filled.items()}
        return {None: by_origin(rows)} | filled

    @cached_property
    def counts(self) -> dict[str | None, Counter[str]]:
        """`count_among` all the documents, deleted or not."""
        return self.count_among(np.arange(self.count))

    @cached_property
    def scan(self) -> Scan | None:
        """The fast scan, if the segment is large enough to have one."""
        if not (shards := arrays.part(self._stored, "scan")):
            return None
        return Scan(shards.values(), {c: m.shape[1] for c, m in self.vectors.items()})

    @cached_property
    def scan_owners(self) -> Handles:
        """The document of each row of the scan: a row per document, then one per later passage."""
        later = [self.texts[code].owners for code in self.vectors if code in self.texts]
        return np.concatenate([np.arange(self.count), *later])

    def _scan_rows(self, code: str) -> Handles:
        """A dimension's vector for each row of the scan: its first, unless the row is its own."""
        rows, start = self.scan_owners.copy(), self.count
        for other in (other for other in self.vectors if other in self.texts):
            later = len(self.texts[other].owners)
            if other == code:
                rows[start : start + later] = np.arange(self.count, self.count + later)
            start += later
        return rows


def _collect(
    connection: Connection, config: Config, keys: list[int]
) -> tuple[Arrays, dict[str, Any]]:
    count, dimensions = len(keys), config.by_code
    columns = {code: BUILDERS[d.kind](d, count) for code, d in dimensions.items()}
    filled = {code: np.zeros(count, bool) for code in dimensions}
    filters, ids, origins = FilterBuilder(), [], np.zeros(count, np.int32)
    values = ValuesBuilder(config)
    origin_numbers: dict[str, int] = {}
    for row, (document, vectors) in enumerate(tables.with_vectors(connection, keys)):
        ids.append(document.id)
        origins[row] = origin_numbers.setdefault(document.origin, len(origin_numbers))
        filters.add(row, document.fields)
        values.add(row, document.fields)
        for code, spans in document.layout.items():
            value = lookup(document.fields, dimensions[code].source)
            columns[code].add(row, value, spans, vectors.get(code, []))
            filled[code][row] = True

    filter_arrays, ranges = filters.finish()
    value_arrays, extents = values.finish()
    stored: Arrays = {"keys": np.array(keys, np.int64), "origins": origins}
    stored |= arrays.nested("values", value_arrays)
    stored |= arrays.nested("ids", arrays.pack_strings(ids)) | arrays.nested(
        "filters", filter_arrays
    )
    for i, (code, column) in enumerate(columns.items()):
        stored |= arrays.nested(f"column{i}", column.arrays() | {"filled": filled[code]})
    header = {
        "layout": _LAYOUT,
        "kinds": {code: dimension.kind for code, dimension in dimensions.items()},
        "origins": list(origin_numbers),
        "ranges": ranges,
        "values": extents,
    }
    return stored, header
