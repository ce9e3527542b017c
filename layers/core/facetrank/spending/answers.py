"""A provider's answers: paid for in advance, shared by identical searches, and kept."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter
from pydantic_core import to_json

from facetrank.arbitration import routing
from facetrank.arbitration.pages import SCORED_CHARACTERS
from facetrank.arbitration.trail import WebAnswer
from facetrank.config.collection import Config
from facetrank.config.providers import Provider
from facetrank.config.spending import Cache
from facetrank.errors import ConflictError, StoreError, WebRefusedError, WebSearchError
from facetrank.model.allowance import Allowance
from facetrank.model.arbitration import Route
from facetrank.model.request import SearchRequest
from facetrank.model.web import WebResult
from facetrank.ports.web import WebSearch
from facetrank.resources import Resources
from facetrank.spending import budgets
from facetrank.spending.shelves import Shelves, key_of

UNAVAILABLE = "web_unavailable"

_RESULTS = TypeAdapter(list[WebResult])
_POLL_SECONDS = 0.05
_SLOW = "the provider is slow to answer the same query for another search"


def may_ask_provider(request: SearchRequest, config: Config) -> bool:
    """Whether a search could come to call a provider. An experiment's variant may name one."""
    web = config.web
    is_set = web.is_set or web.facts.is_set or web.live.is_set or bool(request.variant)
    return is_set and request.web != "never" and request.web_results is None


def lifetime(route: Route, settings: Cache, *, is_empty: bool) -> float:
    """The most seconds for which what a provider has found may be kept."""
    if is_empty:
        return settings.empty_seconds
    return settings.ordinary_seconds if route.prefers_recent else settings.tail_seconds


def _key(provider: Provider, query: str, route: Route, request: SearchRequest) -> str:
    """No tenant learns from a quick or free answer what another has asked."""
    tenant = request.caller.tenant if request.caller else None
    service = provider.model_dump(mode="json", include=set(Provider.model_fields))
    # The letter gives answers partitions of their own, so the web's function can read no page.
    return "w" + key_of(to_json([service, route.kind == "live", ascii((tenant, query))]))


class Answers:
    """An answer whose `calls` is 1, and which is no failure, holds the allowance's deposit."""

    def __init__(
        self, resources: Resources, shelves: Shelves, open_provider: Callable[[Provider], WebSearch]
    ) -> None:
        self._resources, self._state = resources, resources.state
        self._shelves, self._open_provider = shelves, open_provider
        self._flights: dict[str, Future[WebAnswer]] = {}
        self._boarding = threading.Lock()

    def get(self, query: str, route: Route, request: SearchRequest, config: Config) -> WebAnswer:
        """What the route's provider finds for a query, or why it finds nothing."""
        provider, settings = routing.provider_of(route, config.web), config.spending.cache
        allowance = request.allowance or Allowance()
        key = _key(provider, query, route, request)
        keys, fewer = [key], config.spending.budgets.low_results
        if allowance.web == "cheap" and fewer < provider.results:
            provider = provider.model_copy(update={"results": fewer})
            keys.append(key := _key(provider, query, route, request))
        answer = partial(self._call, provider, query, route)
        if settings.enabled:
            if provider.service.storable and route.kind != "live":
                for known in keys:  # the start of a full answer is cheaper than a call
                    if kept := self._kept(known, settings):
                        return replace(kept, results=kept.results[: provider.results])
                answer = partial(self._stored, key, answer, route, provider.timeout, settings)
            answer = partial(self._shared, key, answer)
        return self._paid(allowance, answer)

    def _paid(self, allowance: Allowance, ask: Callable[[], WebAnswer]) -> WebAnswer:
        accounts, deposit = allowance.accounts, allowance.deposit
        try:
            if short := budgets.reserve(self._state, accounts, deposit):
                return WebAnswer(failure=budgets.advice(short), code=budgets.EXHAUSTED, calls=0)
        except StoreError:
            return WebAnswer(failure=budgets.UNCOUNTED, calls=0)
        is_spent = False
        try:
            answer = ask()
            is_spent = bool(answer.calls) and not answer.failure
            return answer
        finally:
            if not is_spent:
                with suppress(StoreError):
                    budgets.release(self._state, accounts, deposit)

    def _shared(self, key: str, ask: Callable[[], WebAnswer]) -> WebAnswer:
        """Of the threads that want one answer, the first asks and the others wait."""
        own: Future[WebAnswer] = Future()
        with self._boarding:
            flight = self._flights.setdefault(key, own)
        if flight is not own:
            return replace(deepcopy(flight.result()), calls=0)
        try:
            own.set_result(ask())
        except BaseException as error:
            own.set_exception(error)
        finally:
            with self._boarding:
                del self._flights[key]
        return deepcopy(own.result())

    def _stored(
        self, key: str, ask: Callable[[], WebAnswer], route: Route, wait: float, settings: Cache
    ) -> WebAnswer:
        """Of the processes that want one answer, the first asks and the others watch the store."""
        claim, deadline = self._shelves.place(key, "claim"), time.monotonic() + wait
        with suppress(StoreError):
            try:
                self._state.put(*claim, "", version=0, expires=time.time() + 2 * wait)
            except ConflictError:
                while self._state.get(*claim):
                    time.sleep(_POLL_SECONDS)
                    if time.monotonic() > deadline:
                        return self._kept(key, settings) or WebAnswer(failure=_SLOW, calls=0)
        try:
            if kept := self._kept(key, settings):
                return kept
            if not (answer := ask()).failure:
                seconds = lifetime(route, settings, is_empty=not answer.results)
                found = _RESULTS.dump_json(answer.results)
                self._shelves.put(key, found, seconds, settings, shared=True)
            return answer
        finally:
            with suppress(StoreError):
                self._state.put_many({claim: None})

    def _kept(self, key: str, settings: Cache) -> WebAnswer | None:
        found = self._shelves.get(key, settings, shared=True)
        return WebAnswer(_RESULTS.validate_json(found), calls=0) if found else None

    def _call(self, provider: Provider, query: str, route: Route) -> WebAnswer:
        answer = WebAnswer(fetched_at=time.time())
        try:
            answer.results = self._open_provider(provider).search(query, live=route.kind == "live")
        except WebSearchError as error:
            answer.failure, answer.calls = str(error), int(not isinstance(error, WebRefusedError))
        for result in answer.results:
            result.text = result.text[:SCORED_CHARACTERS]
        return answer
