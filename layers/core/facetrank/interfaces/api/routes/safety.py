"""The safety breaker: checks, blocklists and the reputation of hosts."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Request
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetrank.application.safeguards import Safeguards
from facetrank.client.messages import DEFAULT_COLLECTION
from facetrank.client.safety import MAX_LISTED_HOSTS, AboutHost, Suspect, Syncing
from facetrank.interfaces.api.operations import Operations, call_of
from facetrank.model.safety import Check, SafetyStatus, Standing, Standings

operations = Operations()


@operations.add("POST", "/v1/safety/check", "reader")
def check_page(request: Request, body: Suspect) -> Check:
    """What a search would do with a page. The page is not fetched."""
    call = call_of(request)
    if body.tenant not in (None, call.caller.tenant):
        call.require_owner(body.collection, "checking for another tenant")
    safety = call.backend.engine(body.collection).safety
    return safety.check(body.url, body.text, body.title, tenant=body.tenant or call.caller.tenant)


@operations.add("GET", "/v1/safety", "admin")
def safety_status(request: Request, collection: str = DEFAULT_COLLECTION) -> SafetyStatus:
    """The blocklists, rules and lookups in force."""
    return _of_owner(request, collection).status()


@operations.add("POST", "/v1/safety/sync", "admin")
def sync_blocklists(request: Request, body: Syncing) -> SafetyStatus:
    """Sync every blocklist now."""
    return _of_owner(request, body.collection).sync(force=body.force)


@operations.add("GET", "/v1/safety/hosts", "admin")
def list_hosts(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED_HOSTS)] = 100,
    tenant: str | None = None,
    collection: str = DEFAULT_COLLECTION,
) -> Standings:
    """The hosts that have been reported or looked up, the worst first."""
    return _of_owner(request, collection).reputations(limit=limit, tenant=tenant)


@operations.add("POST", "/v1/safety/lookup", "admin")
def look_up_host(request: Request, body: AboutHost) -> Standing:
    """Make the configured lookups for a host now."""
    return _of_owner(request, body.collection).look_up(body.host, tenant=body.tenant)


@operations.add("POST", "/v1/safety/dismiss", "admin")
def dismiss_reports(request: Request, body: AboutHost) -> Standing:
    """Discard the users' reports against a host."""
    actor = call_of(request).caller.user or "admin"
    return _of_owner(request, body.collection).dismiss(body.host, tenant=body.tenant, actor=actor)


def _of_owner(request: Request, collection: str) -> Safeguards:
    return call_of(request).owned(collection, "operating the safety breaker").safety
