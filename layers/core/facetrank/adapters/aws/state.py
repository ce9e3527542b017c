"""The State port on DynamoDB."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from pydantic_core import from_json

from facetrank.adapters.aws.clients import CONNECTIONS, THROTTLING_CODES, make_client, translated
from facetrank.adapters.concurrency import backoff, batched, in_parallel
from facetrank.errors import ConflictError, StoreError, UnavailableError
from facetrank.ports.store import Listed, Place, Record

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

Item = Mapping[str, Any]

_READ_BATCH = 100
_WRITE_BATCH = 25
_MAX_PARTITION_BYTES = 2048
_MAX_KEY_BYTES = 1024
_MAX_RECORD_BYTES = 400 * 1024 - 200  # an item, less its attribute names, numbers and writer
_ATTEMPTS = 8
_FIRST_PAUSE = 0.025

# DynamoDB removes an item up to days after `expires`, a whole second. `deadline` is the exact time.
_LIVE = "(attribute_not_exists(deadline) OR deadline > :now)"
_ABSENT = "attribute_not_exists(pk) OR deadline <= :now"


class DynamoState:
    """A table with the string keys `pk` and `sk`, and `expires` as its time to live."""

    def __init__(self, table_name: str, client: "DynamoDBClient | None" = None) -> None:
        self._table, self._what = table_name, f"the table {table_name}"
        self._client: DynamoDBClient = client or make_client("dynamodb")
        self._refused = self._client.exceptions.ConditionalCheckFailedException
        self._client.meta.events.register_first(
            "needs-retry.dynamodb.UpdateItem",
            _only_if_throttled,  # type: ignore[arg-type]
            unique_id=__name__,
        )
        self._client.meta.events.register(
            "before-parse.dynamodb", _refuse_garbage, unique_id=f"{__name__}.garbage"
        )

    def get(self, partition: str, key: str) -> Record | None:
        """A record, unless it is absent or expired."""
        with translated(self._what):
            answer = self._client.get_item(
                TableName=self._table, Key=_key(partition, key), ConsistentRead=True
            )
        return _record(answer.get("Item"))

    def put(
        self, partition: str, key: str, value: str, *, version: int, expires: float | None = None
    ) -> int:
        """Replace the record of that version (0: none) and return the new one, or ConflictError."""
        if not self._replace({**_item(partition, key, value), **_expiry(expires)}, version):
            raise ConflictError(f"{partition}/{key} was changed by another writer; try again")
        return version + 1

    def add(
        self, partition: str, key: str, amount: int, *, limit: int, expires: float | None = None
    ) -> int | None:
        """Add to a counter atomically and return it; None if it would pass the limit.

        If the answer is lost, this raises UnavailableError, and the amount counts at most once.
        """
        for _ in range(_ATTEMPTS):
            added, item = self._increase(_key(partition, key), amount, limit)
            if added:
                return int(item["value"]["N"])
            old = _record(item)
            total = (int(old.value) if old else 0) + amount
            if total > limit:
                return None
            # The counter is new or expired, or `put` wrote it as text.
            start = {**(item if old else _expiry(expires)), "value": _number(total)}
            if self._replace(start | _key(partition, key), old.version if old else 0):
                return total
        raise UnavailableError(f"other writers keep replacing {partition}/{key}; try again", 1)

    def get_many(self, places: Sequence[Place]) -> dict[Place, str]:
        """The values of those records that exist."""
        values: dict[Place, str] = {}

        def read(request: Any) -> Any:
            answer = self._client.batch_get_item(RequestItems=request)
            for item in answer["Responses"].get(self._table, []):
                if record := _record(item):
                    values[item["pk"]["S"], item["sk"]["S"]] = record.value
            return answer.get("UnprocessedKeys")

        keys = [_key(*place) for place in dict.fromkeys(places)]
        self._finish(
            read, [{"Keys": batch, "ConsistentRead": True} for batch in batched(keys, _READ_BATCH)]
        )
        return values

    def put_many(self, values: Mapping[Place, str | None], *, expires: float | None = None) -> None:
        """Set records whatever they held; None deletes one."""

        def write(request: Any) -> Any:
            return self._client.batch_write_item(RequestItems=request).get("UnprocessedItems")

        writes = [
            {"DeleteRequest": {"Key": _key(*place)}}
            if value is None
            else {"PutRequest": {"Item": {**_item(*place, value), **_expiry(expires)}}}
            for place, value in values.items()
        ]
        self._finish(write, list(batched(writes, _WRITE_BATCH)))

    def everything(self) -> Iterator[Listed]:
        """Every live record. It takes dynamodb:Scan, which no function is granted."""
        scan = self._client.get_paginator("scan")
        with translated(self._what):
            for page in scan.paginate(TableName=self._table, ConsistentRead=True):
                for item in page["Items"]:
                    if record := _record(item):
                        expires = float(item["deadline"]["N"]) if "deadline" in item else None
                        yield Listed(item["pk"]["S"], item["sk"]["S"], record.value, expires)

    def list(self, partition: str) -> dict[str, Record]:
        """A partition's records, in the order of their keys."""
        return dict(self.walk(partition))

    def walk(self, partition: str) -> Iterator[tuple[str, Record]]:
        """The same, a page at a time."""
        pages = self._client.get_paginator("query").paginate(
            TableName=self._table,
            KeyConditionExpression="pk = :partition",
            ExpressionAttributeValues={":partition": {"S": partition}},
            ConsistentRead=True,
        )
        with translated(self._what):
            items = (item for page in pages for item in page["Items"])
            yield from ((item["sk"]["S"], record) for item in items if (record := _record(item)))

    def close(self) -> None:
        """Close the connections. A later call opens them again."""
        self._client.close()

    def _replace(self, item: Item, version: int) -> bool:
        """Write an item in place of that version, and say whether it was there to replace."""
        writer = {"S": uuid4().hex}
        values = {":now": _number(time.time())}
        if version:
            values[":version"] = _number(version)
        with translated(self._what):
            try:
                self._client.put_item(
                    TableName=self._table,
                    Item={**item, "version": _number(version + 1), "writer": writer},
                    ConditionExpression=f"version = :version AND {_LIVE}" if version else _ABSENT,
                    ExpressionAttributeValues=values,
                    ReturnValuesOnConditionCheckFailure="ALL_OLD",
                )
            except self._refused as refusal:
                # A request that is sent again, because its answer was lost, meets its own write.
                return bool(_item_in(refusal).get("writer") == writer)
        return True

    def _increase(self, key: Item, amount: int, limit: int) -> tuple[bool, Item]:
        """Add to a live counter that has room. Returns whether it had, and the item as it is."""
        with translated(self._what):
            try:
                answer = self._client.update_item(
                    TableName=self._table,
                    Key=key,
                    UpdateExpression="ADD #value :amount, version :one",
                    ConditionExpression=(
                        f"attribute_type(#value, :number) AND #value <= :room AND {_LIVE}"
                    ),
                    ExpressionAttributeNames={"#value": "value"},
                    ExpressionAttributeValues={
                        ":amount": _number(amount),
                        ":one": _number(1),
                        ":number": {"S": "N"},
                        ":room": _number(limit - amount),
                        ":now": _number(time.time()),
                    },
                    ReturnValues="ALL_NEW",
                    ReturnValuesOnConditionCheckFailure="ALL_OLD",
                )
            except self._refused as refusal:
                return False, _item_in(refusal)
        return True, answer["Attributes"]

    def _finish(self, send: Callable[[Any], Any], requests: Sequence[object]) -> None:
        """Send batches side by side. `send` returns what DynamoDB left undone, to send again."""

        def finish(request: object) -> None:
            undone = {self._table: request}
            for failures in range(_ATTEMPTS):
                if failures:
                    time.sleep(backoff(failures, _FIRST_PAUSE))
                if not (undone := send(undone)):
                    return
            raise UnavailableError(f"{self._what} is throttling part of a batch; try again")

        with translated(self._what):
            in_parallel(finish, requests, CONNECTIONS)


def _only_if_throttled(response: tuple[object, Item] | None, **_: object) -> bool | None:
    """Tells botocore not to repeat an addition that may have been made. None leaves it free to."""
    throttled = response and response[1].get("Error", {}).get("Code") in THROTTLING_CODES
    return None if throttled else False


def _refuse_garbage(response_dict: Item, **_: object) -> None:
    """Botocore takes any page with status 200, such as a proxy's, for a write that succeeded."""
    try:
        if response_dict["status_code"] == HTTPStatus.OK:
            from_json(response_dict["body"])
    except ValueError as error:
        raise StoreError(
            "the answer is not DynamoDB's; check the endpoint and any proxy"
        ) from error


def _key(partition: str, key: str) -> dict[str, Any]:
    for name, limit in (partition, _MAX_PARTITION_BYTES), (key, _MAX_KEY_BYTES):
        if not 0 < len(name.encode()) <= limit:
            raise StoreError(f"{name[:60]!r} cannot be a DynamoDB key; use 1 to {limit} bytes")
    return {"pk": {"S": partition}, "sk": {"S": key}}


def _item(partition: str, key: str, value: str) -> dict[str, Any]:
    if (size := len((partition + key + value).encode())) > _MAX_RECORD_BYTES:
        raise StoreError(
            f"{partition}/{key} takes {size // 1024} KB, and a DynamoDB item must stay under "
            "400 KB; make it smaller"
        )
    return _key(partition, key) | {"value": {"S": value}, "version": _number(1)}


def _expiry(expires: float | None) -> Item:
    if expires is None:
        return {}
    return {"deadline": _number(expires), "expires": _number(math.ceil(expires))}


def _number(number: float) -> dict[str, str]:
    return {"N": str(number)}


def _item_in(refusal: Any) -> Item:
    item: Item = refusal.response.get("Item", {})
    return item


def _record(item: Item | None) -> Record | None:
    if not item or ("deadline" in item and float(item["deadline"]["N"]) <= time.time()):
        return None
    (value,) = item["value"].values()  # text, or a counter's number
    return Record(value, int(item["version"]["N"]))
