"""Requests to one server: the token, timeouts, repeats, and problems turned into errors."""

import re
import time
from collections.abc import Mapping
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from facetrank.client.messages import PROBLEMS, Problem
from facetrank.errors import (
    AccessError,
    ConfigError,
    FacetrankError,
    RequestError,
    StoreError,
    UnavailableError,
    one_line,
)
from facetrank.model.caller import Caller

if TYPE_CHECKING:
    import httpx

Answer = TypeVar("Answer", bound=BaseModel)

_CONNECT_SECONDS = 5
_PAUSE_SECONDS = 2
_BUSY = (429, 502, 503, 504)  # as a gateway says it, with no problem of ours in the body
_TOKEN = re.compile(r"[!-~]+")


class MissingDocumentError(FacetrankError):
    """There is no such document. `Client.get` turns this into None."""


def is_loopback(host: str) -> bool:
    """Whether a host is this machine and no other."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def check_token(token: str) -> str:
    """A token that fits in a header. The error never shows it."""
    if not _TOKEN.fullmatch(token := token.strip()):
        raise AccessError(
            "the token is missing, or is not ASCII without spaces; check FACETRANK_TOKEN"
        )
    return token


def refuse_caller(caller: Caller | None) -> None:
    """Raise RequestError if one is given, since a server would answer as someone else."""
    if caller:
        raise RequestError("a server takes the caller from the token; leave `caller` out")


class Connection:
    """Sends requests, and repeats one for up to `patience` seconds while the server is busy."""

    def __init__(self, url: str, token: str, timeout: float, patience: float) -> None:
        import httpx  # only now, because `import facetrank` must stay quick

        try:
            address = httpx.URL(url)
        except (httpx.InvalidURL, UnicodeError):
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host or address.userinfo:
            raise ConfigError("the server's URL is not valid; write it as https://HOST[:PORT]")
        is_local = is_loopback(address.host)
        if address.scheme == "http" and not is_local:
            raise ConfigError(f"plain http would show the token on its way to {url}; use https")
        self._url, self._timeout, self._patience = url, timeout, patience
        # A transport of our own takes no proxy from the environment, which would see the token.
        direct = httpx.HTTPTransport(verify=address.scheme == "https") if is_local else None
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {check_token(token)}"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            transport=direct,
        )

    def close(self) -> None:
        """Close the connections."""
        self._http.close()

    def read(self, path: str, answer: type[Answer], **query: str) -> Answer:
        """GET something."""
        return self.send("GET", path, answer, query=query)

    def write(
        self,
        method: str,
        path: str,
        answer: type[Answer],
        body: object,
        headers: Mapping[str, str] | None = None,
        **query: str,
    ) -> Answer:
        """Change something, under a key that makes a repeat harmless."""
        keyed = {"Idempotency-Key": uuid4().hex, **(headers or {})}
        return self.send(method, path, answer, body, keyed, query)

    def send(
        self,
        method: str,
        path: str,
        answer: type[Answer],
        body: object = None,
        headers: Mapping[str, str] | None = None,
        query: Mapping[str, str] | None = None,
    ) -> Answer:
        """Send a request, and give its answer or raise the error that the server met."""
        import httpx

        try:
            request = self._http.build_request(
                method,
                path,
                params=query,
                content=None if body is None else to_json(body, fallback=_as_list),
                headers={"Content-Type": "application/json", **(headers or {})},
            )
        except (ValueError, httpx.InvalidURL) as error:
            raise RequestError(f"the request cannot be sent: {one_line(error)}") from error
        deadline = time.monotonic() + self._patience
        while not (response := self._exchange(request)).is_success:
            failure, pause = self._failure(response)
            if pause is None or time.monotonic() + pause >= deadline:
                raise failure
            time.sleep(pause)
        try:
            return answer.model_validate_json(response.content)
        except ValidationError as error:
            raise StoreError(f"{self._url} does not answer as facetrank; check the URL") from error

    def _exchange(self, request: "httpx.Request") -> "httpx.Response":
        import httpx

        try:
            return self._http.send(request)
        except httpx.ReadTimeout as error:
            raise UnavailableError(
                f"{self._url} did not answer within {self._timeout:g} s, and may still be "
                "working; try again, or raise the timeout"
            ) from error
        except httpx.HTTPError as error:
            raise UnavailableError(
                f"cannot reach {self._url} ({one_line(error)}); check the URL and the server"
            ) from error

    def _failure(self, response: "httpx.Response") -> tuple[FacetrankError, int | None]:
        """The error in a response, and the seconds after which a repeat may succeed."""
        header = response.headers.get("Retry-After", "")
        pause = max(int(header), 1) if header.isdecimal() else None
        try:
            problem = Problem.model_validate_json(response.content)
        except ValidationError:
            said = f"{self._url} answered {response.status_code} {response.reason_phrase}"
            if response.status_code in _BUSY:
                pause = pause or _PAUSE_SECONDS
                return UnavailableError(f"{said}; try again", pause), pause
            if response.status_code in (401, 403):
                return AccessError(f"{said}; the token may have expired, so get a new one"), None
            return StoreError(f"{said}; check the URL and the server"), None
        if problem.code == "no_such_document":
            return MissingDocumentError(problem.detail), None
        if problem.code == "unavailable":
            return UnavailableError(problem.detail, pause or _PAUSE_SECONDS), pause
        kind = PROBLEMS.get(problem.code, PROBLEMS["internal"]).error
        return kind(problem.detail), pause


def _as_list(value: Any) -> Any:
    """NumPy's arrays and numbers, as JSON holds them."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"a {type(value).__name__} is not text, a number or a list")
    return value.tolist()
