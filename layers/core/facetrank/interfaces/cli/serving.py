"""The command that serves the HTTP API."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facetrank.backend import Backend
from facetrank.client.connection import is_loopback
from facetrank.errors import ConfigError, needs_extra
from facetrank.interfaces.cli.target import Target, targeted

if TYPE_CHECKING:
    from facetrank.interfaces.api.access import ClaimNames
    from facetrank.interfaces.api.server import Server

_SAFE_TOKEN_LENGTH = 24


def _claim(description: str, default: str) -> Any:
    return typer.Option(metavar="NAME", help=description, show_default=default)


@targeted
def serve(
    target: Target,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535, help="0: any.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name to answer to.")
    ] = None,
    issuer: Annotated[str | None, typer.Option(metavar="URL", help="Accept its JWTs.")] = None,
    audience: Annotated[str | None, typer.Option(help="The `aud` that JWTs must have.")] = None,
    jwks: Annotated[
        str | None, typer.Option(metavar="URL|FILE", help="The keys, if not by discovery.")
    ] = None,
    roles_claim: Annotated[str | None, _claim("Lists the roles.", "cognito:groups")] = None,
    groups_claim: Annotated[str | None, _claim("Lists the groups.", "groups, or the roles")] = None,
    tenant_claim: Annotated[str | None, _claim("Names the tenant.", "tenant")] = None,
    tier_claim: Annotated[str | None, _claim("Names the tier.", "tier")] = None,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="Serve https.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    jobs: Annotated[bool, typer.Option(help="Run the periodic jobs too.")] = True,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, max=64, help="Processes; one a core for heavy load.")
    ] = 1,
) -> None:
    """Serve the HTTP API. The admin token is FACETRANK_TOKEN, or is made and printed."""
    if target.remote is not None or target.collection:
        raise ConfigError("serve offers a whole store; leave out --remote and --collection")
    if tls_key and not tls_cert:
        raise ConfigError("--tls-key is the key of a certificate; give --tls-cert too")
    with needs_extra("server"):
        from facetrank.interfaces.api.access import ClaimNames
        from facetrank.interfaces.api.workers import beside

    given = os.environ.get("FACETRANK_TOKEN", "").strip()
    token = given or secrets.token_urlsafe(_SAFE_TOKEN_LENGTH)
    if len(token) < _SAFE_TOKEN_LENGTH and not is_loopback(host):
        raise ConfigError(
            f"other machines could guess FACETRANK_TOKEN; use {_SAFE_TOKEN_LENGTH} characters or "
            "more, or unset it"
        )
    claims = ClaimNames.of(
        roles=roles_claim, groups=groups_claim, tenant=tenant_claim, tier=tier_claim
    )
    options: dict[str, Any] = {"host": host, "port": port, "allowed_hosts": allow_host or []}
    options |= {"certificate": tls_cert, "private_key": tls_key, "has_peers": workers > 1}
    open_server = partial(_opened, target, token, (issuer, audience, jwks), claims, options)
    with open_server(run_jobs=jobs) as server:
        server.stop_on_signals()
        typer.echo(f"Serving {server.backend.store.location} at {server.url}")
        if not given:
            typer.echo(f"Admin token: {token}")
        if not (tls_cert or is_loopback(host)):
            typer.echo("warning: plain http shows tokens; put an https proxy in front", err=True)
        with beside(workers - 1, open_server, server.listener):
            server.run()


@contextmanager
def _opened(
    target: Target,
    token: str,
    issuer: tuple[str | None, str | None, str | None],
    claims: "ClaimNames",
    options: dict[str, Any],
    listener: socket.socket | None = None,
    run_jobs: bool = False,
) -> Iterator["Server"]:
    """A server with a backend of its own, from arguments that can go to another process."""
    from facetrank.interfaces.api.server import Server
    from facetrank.interfaces.api.tokens import Tokens, open_verifier

    tokens = Tokens(token, open_verifier(*issuer), claims)
    with closing(Backend.open(target.store, target.opensearch)) as backend:
        yield Server(backend, tokens, **options, run_jobs=run_jobs, listener=listener)
