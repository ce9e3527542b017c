"""How a route is declared, and what it is given."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from aws_lambda_powertools.event_handler import Request

from facetrank.access.rights import disclosed, redacted, sees_all
from facetrank.backend import Backend
from facetrank.client.messages import Search
from facetrank.config.collection import Config
from facetrank.engine import Engine
from facetrank.errors import NotFoundError
from facetrank.interfaces.api.access import OWNER_ROLE, Bearer, Role
from facetrank.interfaces.api.problems import RefusalError
from facetrank.model.caller import Caller
from facetrank.model.request import SearchRequest
from facetrank.model.status import ConfigVersion

Route = TypeVar("Route", bound=Callable[..., Any])


class Operation(NamedTuple):
    """A route, and the role that it needs. With no role it is public."""

    method: str
    path: str
    role: Role | None
    function: Callable[..., Any]

    @property
    def writes(self) -> bool:
        """Whether it changes something, and so honours an Idempotency-Key."""
        return self.role not in (None, "reader") and self.method != "GET"


class Operations(list[Operation]):
    """The routes of one module."""

    def add(self, method: str, path: str, role: Role | None) -> Callable[[Route], Route]:
        """Declare a route. Its docstring describes it in the OpenAPI document."""

        def register(function: Route) -> Route:
            self.append(Operation(method, path, role, function))
            return function

        return register


@dataclass(frozen=True, slots=True)
class Call:
    """What a route works with. `rebuild_limit` is the most documents that a request rebuilds."""

    backend: Backend
    bearer: Bearer
    rebuild_limit: int | None

    @property
    def caller(self) -> Caller:
        """Who asks, by the verified token and the source address."""
        return self.bearer.caller

    def request_of(self, body: Search) -> SearchRequest:
        """The caller's search."""
        given = {name: getattr(body, name) for name in body.model_fields_set - {"collection"}}
        return SearchRequest(**given, caller=self.caller)

    def require_owner(self, collection: str, action: str, wanted: Config | None = None) -> None:
        """Refuse what concerns all documents to a caller who may not see them all.

        That goes by the collection's configuration, and by a `wanted` one.
        """
        configs = [wanted] if wanted else []
        with suppress(NotFoundError):
            configs.append(self.backend.engine(collection).config)
        if not all(sees_all(config, self.caller) for config in configs):
            raise RefusalError(
                "forbidden",
                f"{action} concerns documents that are kept from you; it needs the role "
                f"{OWNER_ROLE}, in a token with no tenant",
            )

    def owned(self, collection: str, action: str) -> Engine:
        """A collection's engine, for an action that concerns all its documents."""
        self.require_owner(collection, action)
        return self.backend.engine(collection)

    def config_history(self, collection: str) -> list[ConfigVersion]:
        """The versions of a configuration, as the caller may read them."""
        engine = self.backend.engine(collection)
        history = engine.config_history()
        # A version from before there were permissions names documents that they now cover.
        is_restricted = not sees_all(engine.config, self.caller)
        shown = redacted if is_restricted else partial(disclosed, caller=self.caller)
        return [entry.model_copy(update={"config": shown(entry.config)}) for entry in history]


def call_of(request: Request) -> Call:
    """The call that a request belongs to."""
    call: Call = request.context["call"]
    return call
