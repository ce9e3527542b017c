"""`engine.reviews`, behind the HTTP API."""

from pydantic import Field

from facetrank.client.connection import Connection, refuse_caller
from facetrank.client.messages import InCollection
from facetrank.model.caller import Caller
from facetrank.model.review import MAX_NOTE, Case, CaseList, CaseStatus, Winner

MAX_LISTED_CASES = 500


class InCase(InCollection):
    """A request that names a review case."""

    id: str


class Ruled(InCase):
    """A verdict on a case."""

    winner: Winner
    note: str = Field(default="", max_length=MAX_NOTE)


class RemoteReviews:
    """The cases that the token's bearer may see."""

    def __init__(self, server: Connection, collection: str) -> None:
        self._server, self._collection = server, collection

    def list(
        self,
        status: CaseStatus | None = None,
        *,
        expert: str | None = None,
        limit: int = 100,
        caller: Caller | None = None,
    ) -> CaseList:
        """Cases, the most pressing first. An escalated case counts as open too."""
        query = self._fields(caller, status=status, expert=expert, limit=str(limit))
        return self._server.read("/v1/reviews", CaseList, **query)

    def get(self, case_id: str, *, caller: Caller | None = None) -> Case:
        """A case with its difference report, or NotFoundError."""
        return self._server.read("/v1/reviews/case", Case, **self._fields(caller, id=case_id))

    def decide(
        self, case_id: str, winner: Winner, note: str = "", *, caller: Caller | None = None
    ) -> Case:
        """Say which source is right: kb, web, both or neither."""
        body = self._fields(caller, id=case_id, winner=winner, note=note)
        return self._server.write("POST", "/v1/reviews/decide", Case, body)

    def undo(self, case_id: str, *, caller: Caller | None = None) -> Case:
        """Withdraw a verdict. The case is open again, and due anew."""
        body = self._fields(caller, id=case_id)
        return self._server.write("POST", "/v1/reviews/undo", Case, body)

    def _fields(self, caller: Caller | None, **given: str | None) -> dict[str, str]:
        refuse_caller(caller)
        named = {name: value for name, value in given.items() if value is not None}
        return named | {"collection": self._collection}
