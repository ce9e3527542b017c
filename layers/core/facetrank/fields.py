"""How the value of a field is read: as a key, a label, a text, a number, a date or a vector."""

import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetrank.text import label_key

Fields = dict[str, Any]
Floats = NDArray[np.float32]

DAY = 86_400.0
MAX_NESTING = 32
MAX_FIELDS = 2_000
MAX_DOCUMENT_MIB = 16
TITLE_NAMES = (
    "title", "name", "subject", "headline", "summary", "question", "标题", "名称", "问题",
)  # fmt: skip

_COLLECTIONS = list, tuple, set, frozenset
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?")  # never backtracks
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def flatten(
    fields: Mapping[str, Any], prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """Every field by its dotted name: `{"a": {"b": 1}}` has the field `a.b`."""
    for name, value in fields.items():
        if isinstance(value, dict) and depth < MAX_NESTING:
            yield from flatten(value, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}", value


def lookup(fields: Mapping[str, Any], name: str | None) -> Any:
    """The value of a field by its dotted name, or None."""
    if name is None or name in fields or "." not in name:
        return fields.get(name)  # type: ignore[arg-type]
    return next((value for found, value in flatten(fields) if found == name), None)


def items(value: object) -> list[Any]:
    """The values that a field holds: none when it is empty, several when it is a list."""
    if isinstance(value, str):
        return [value] if value.strip() else []
    values = value if isinstance(value, _COLLECTIONS) else [value]
    return [v for v in values if v is not None and not (isinstance(v, str) and not v.strip())]


def as_key(value: object) -> str:
    """A single value as text, so that 50, 50.0 and "50" are equal, but "007" and 7 are not."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float) and -math.inf < value < math.inf:
        return str(int(value) if value == int(value) else value)
    if isinstance(value, date):
        return value.isoformat()
    raise ValueError(f"expected text or a number, got {_shown(value)}")


def as_text(value: object) -> str:
    """A field as one text; the items of a list become its paragraphs."""
    return value if isinstance(value, str) else "\n\n".join(map(as_key, items(value)))


def as_labels(value: object) -> list[str]:
    """The distinct labels of a field."""
    if isinstance(value, str):
        return [label_key(value)] if value.strip() else []
    return list(dict.fromkeys(label_key(as_key(item)) for item in items(value)))


def as_number(value: object) -> float | None:
    """The finite number that a value is or spells, or None."""
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    if is_number or (isinstance(value, str) and _NUMBER.fullmatch(value.strip())):
        number = float(str(value))  # by way of text, a huge integer is infinite, not an error
        return number if math.isfinite(number) else None
    return None


def as_time(value: object) -> float | None:
    """An ISO 8601 date or time in epoch seconds, or None. Without a zone, it is UTC."""
    text = value.isoformat() if isinstance(value, date) else value
    if not isinstance(text, str) or not _ISO_DATE.match(text := text.strip()):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def as_scalar(value: object, kind: str | None) -> float:
    """The value of a number or date dimension."""
    scalar = as_time(value) if kind == "date" else as_number(value)
    if scalar is None:
        expected = "a date such as 2026-03-31" if kind == "date" else "a number"
        raise ValueError(f"expected {expected}, got {_shown(value)}")
    return scalar


def as_vector(value: object, size: int | None) -> Floats:
    """The value of a vector dimension, checked against its size."""
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.ndim != 1 or array.dtype.kind not in "fiu":
        raise ValueError(f"expected a list of numbers, got {_shown(value)}")
    if size is not None and len(array) != size:
        raise ValueError(f"expected {size} numbers, got {len(array)}; use one model throughout")
    if array.dtype != np.float32:
        array = array.astype(np.float64, copy=False)
    # In the sum of squares, anything that single precision cannot hold shows up as well.
    if not np.vdot(array, array) < 1e38:
        raise ValueError("the vector holds NaN or infinity; compute it again or leave it out")
    return array.astype(np.float32, copy=False)


def _shown(value: object) -> str:
    return " ".join(repr(value).split())[:60]
